//! Stable sets, cliques and colourings.

use nmrf::graph::{Graph, families};
use nmrf::io::GraphFormat;
use nmrf::mwss::{Options, clique, color, stable_set};
use nmrf::{Budget, Outcome, Weights};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{
    PerfectClass, mycielskian, preferential_attachment, random_geometric, random_graph,
};

use super::graphs::{header, inputs};
use super::table::seconds;
use super::{Bench, Suite, timed};

pub const STABLE: Suite =
    Suite { name: "stable", about: "heaviest stable sets, sparse and dense", run: stable_sets };
pub const CLIQUE: Suite =
    Suite { name: "clique", about: "heaviest cliques, dense and sparse", run: cliques };
pub const COLOR: Suite = Suite {
    name: "color",
    about: "least colourings, of perfect graphs and others",
    run: colorings,
};

/// A name, a graph, and the largest of its random weights.
type Case = (&'static str, fn(&mut Rng) -> Graph, i64);
type Solver = fn(&Graph, &Weights, &Budget) -> anyhow::Result<Outcome<Vec<usize>>>;

fn stable_sets(bench: &Bench) -> anyhow::Result<()> {
    let cases: [Case; 6] = [
        ("geometric, weighted", |rng| random_geometric(rng, 1_000_000, 8.0), 200),
        ("preferential attachment", |rng| preferential_attachment(rng, 1_000_000, 2), 1),
        ("grid, weighted", |_| families::grid(500, 500), 200),
        ("random, degree 6, weighted", |rng| random_graph(rng, 300, 0.02), 200),
        ("random, density 0.1", |rng| random_graph(rng, 150, 0.1), 1),
        ("composite perfect, weighted", |rng| PerfectClass::Composite.sample(rng, 1000), 200),
    ];
    weighted(bench, &cases, |graph, weights, budget| {
        Ok(stable_set(graph, weights, &Options::default(), budget)?)
    })
}

fn cliques(bench: &Bench) -> anyhow::Result<()> {
    let cases: [Case; 5] = [
        ("random, density 0.8, weighted", |rng| random_graph(rng, 200, 0.8), 200),
        ("random, density 0.5", |rng| random_graph(rng, 500, 0.5), 1),
        ("random, density 0.1", |rng| random_graph(rng, 5000, 0.1), 1),
        ("geometric, weighted", |rng| random_geometric(rng, 200_000, 40.0), 200),
        ("preferential attachment", |rng| preferential_attachment(rng, 1_000_000, 5), 1),
    ];
    weighted(bench, &cases, |graph, weights, budget| Ok(clique(graph, weights, budget)))
}

fn weighted(bench: &Bench, cases: &[Case], solve: Solver) -> anyhow::Result<()> {
    let table = header(&[("value", 14), ("bound", 14)]);
    let run = |name: &str, graph: &Graph, weights: &Weights| {
        let (outcome, time) = timed(|| solve(graph, weights, &bench.budget()));
        let outcome = outcome?;
        let [value, bound] = [outcome.value(), outcome.bound()]
            .map(|number| number.map_or_else(String::new, |number| number.to_string()));
        let (vertices, edges) = (graph.vertex_count(), graph.edge_count());
        table.row(&[&name, &vertices, &edges, &seconds(time), &value, &bound]);
        Ok(())
    };
    if let Some(files) = bench.corpus_files(|path| GraphFormat::from_path(path).is_some())? {
        return files.into_iter().try_for_each(|(name, path)| {
            let input = nmrf::io::read_graph(path, None)?;
            run(&name, &input.graph, &input.weights)
        });
    }
    cases.iter().try_for_each(|&(name, make, most)| {
        let rng = &mut Rng::with_seed(1);
        let graph = make(rng);
        let weights = (0..graph.vertex_count()).map(|_| rng.i64(1..=most)).collect();
        run(name, &graph, &Weights::from_integers(weights)?)
    })
}

fn colorings(bench: &Bench) -> anyhow::Result<()> {
    let rng = &mut Rng::with_seed(1);
    let others = [
        ("random, density 0.5", random_graph(rng, 60, 0.5)),
        ("Mycielski", (0..3).fold(families::hole(5), |graph, _| mycielskian(&graph))),
        ("geometric", random_geometric(rng, 200_000, 12.0)),
    ];
    let perfect = (0..20).flat_map(|seed| {
        let graph = PerfectClass::Composite.sample(&mut Rng::with_seed(seed), 200);
        let complement = (format!("composite perfect {seed}, complement"), graph.complement());
        [(format!("composite perfect {seed}"), graph), complement]
    });
    let generated = others.into_iter().map(|(name, graph)| (name.to_owned(), graph)).chain(perfect);
    let table = header(&[("colours", 0), ("bound", 0), ("clique", 0)]);
    for (name, graph) in inputs(bench, generated)? {
        let (found, time) = timed(|| color(&graph, &bench.budget()));
        let (vertices, edges) = (graph.vertex_count(), graph.edge_count());
        let (count, bound, clique) = (found.value(), found.bound(), found.witness().len());
        table.row(&[&name, &vertices, &edges, &seconds(time), &count, &bound, &clique]);
    }
    Ok(())
}
