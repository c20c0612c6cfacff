//! Berge recognition, and counting maximal cliques.

use nmrf::graph::{Graph, Perfection, count_maximal_cliques, families, recognize};
use nmrf::io::GraphFormat;
use nmrf_testkit::{Rng, graphs};

use super::table::{Table, seconds};
use super::{Bench, Suite, timed};

pub const PERFECT: Suite = Suite {
    name: "perfect",
    about: "Berge recognition of large shuffled graphs, with and without a long odd hole",
    run: perfect,
};

pub const CLIQUES: Suite =
    Suite { name: "cliques", about: "counting maximal cliques, dense and sparse", run: cliques };

/// The graphs of the corpus if there is one, and otherwise the `generated` ones.
pub fn inputs<'a>(
    bench: &Bench,
    generated: impl Iterator<Item = (String, Graph)> + 'a,
) -> anyhow::Result<Box<dyn Iterator<Item = (String, Graph)> + 'a>> {
    let Some(files) = bench.corpus_files(|path| GraphFormat::from_path(path).is_some())? else {
        return Ok(Box::new(generated));
    };
    Ok(Box::new(files.into_iter().filter_map(|(name, path)| {
        let read =
            nmrf::io::read_graph(path, None).inspect_err(|error| eprintln!("skipped: {error}"));
        Some((name, read.ok()?.graph))
    })))
}

pub fn header(results: &[(&str, usize)]) -> Table {
    Table::new(
        &[&[("input", 50), ("vertices", 0), ("edges", 8), ("solve (s)", 0)], results].concat(),
    )
}

fn perfect(bench: &Bench) -> anyhow::Result<()> {
    let table = header(&[("check (s)", 0), ("verdict", 24)]);
    let generated = graphs::perfect_benchmarks(1, 1000).map(|(name, graph, _)| (name, graph));
    for (name, graph) in inputs(bench, generated)? {
        let (answer, solve) = timed(|| recognize(&graph, &bench.budget()));
        let ((is_sound, verdict), check) = timed(|| match &answer {
            Perfection::Perfect(reason) => (
                reason.check(&graph, &nmrf::Budget::default()).is_ok(),
                format!("perfect, steps: {}", reason.steps.len()),
            ),
            Perfection::Imperfect(hole) => (
                hole.is_odd() && hole.holds(&graph),
                format!("{:?} of {}", hole.kind, hole.vertices.len()).to_lowercase(),
            ),
            Perfection::Unknown => (true, "unknown".to_owned()),
        });
        anyhow::ensure!(is_sound, "{name}: the evidence fails its check");
        let (vertices, edges) = (graph.vertex_count(), graph.edge_count());
        table.row(&[&name, &vertices, &edges, &seconds(solve), &seconds(check), &verdict]);
    }
    Ok(())
}

fn cliques(bench: &Bench) -> anyhow::Result<()> {
    type Generator = fn(&mut Rng) -> Graph;
    let generators: [(&str, Generator); 7] = [
        ("random, density 0.5", |rng| graphs::random_graph(rng, 300, 0.5)),
        ("random, density 0.9", |rng| graphs::random_graph(rng, 90, 0.9)),
        ("random, density 0.1", |rng| graphs::random_graph(rng, 3000, 0.1)),
        ("Moon-Moser", |_| families::complete_multipartite(&[3; 16])),
        ("rook's graph", |_| families::rook(100, 100)),
        ("preferential attachment", |rng| graphs::preferential_attachment(rng, 2_000_000, 5)),
        ("chordal", |rng| graphs::random_chordal(rng, 2_000_000, 0.8)),
    ];
    let generated =
        generators.iter().map(|(name, make)| (name.to_string(), make(&mut Rng::with_seed(1))));
    let table = header(&[("cliques", 12)]);
    for (name, graph) in inputs(bench, generated)? {
        let (count, solve) = timed(|| count_maximal_cliques(&graph, &bench.budget()));
        let count = format!("{}{}", if count.is_finished { "" } else { "> " }, count.value);
        table.row(&[&name, &graph.vertex_count(), &graph.edge_count(), &seconds(solve), &count]);
    }
    Ok(())
}
