//! The plots of the docs.

use anyhow::{Context, ensure};
use nmrf::Budget;
use nmrf::graph::{CliqueMatrix, families};
use nmrf::message::stable::{MessagePassing, Scheme};
use nmrf::mwss::{Method, stable_set};
use nmrf_testkit::Rng;

use super::methods::matching;
use crate::input::Weighted;
use crate::plot::{Panel, log_log};
use crate::{docs, page};

/// Files proved against time, from the tables of the search's page, which may be of several runs.
pub fn proved() -> anyhow::Result<()> {
    /// Just inside the axis, where the lines end.
    const END: f64 = 9.99;
    let folder = docs().join("benchmarks");
    let races = races(&std::fs::read_to_string(folder.join("search.md"))?);
    ensure!(
        !races.is_empty(),
        "docs/benchmarks/search.md has no table of files beside a peer to plot"
    );
    let line = |side: usize| {
        let mut times =
            Vec::from_iter(races.iter().map(|race| race[side]).filter(|own| own.is_finite()));
        times.sort_by(f64::total_cmp);
        let end = (END, times.len() as f64);
        times.into_iter().zip((1..).map(f64::from)).chain([end]).collect()
    };
    let panel =
        Panel { title: "hard models", lines: vec![("nmrf", line(0)), ("best peer", line(1))] };
    page::write(
        &folder.join("proved.svg"),
        &log_log(&[panel], ("seconds", -3..=1), ("files proved", 0..=2)),
    )
}

/// Our seconds and the best peer's, for each file in a table that has both. Open is infinite.
fn races(page: &str) -> Vec<[f64; 2]> {
    let (mut races, mut titles) = (Vec::new(), Vec::new());
    for line in page.lines() {
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        if !line.starts_with('|') || cells.contains(&"nmrf (s)") {
            titles = cells;
        } else if line.starts_with("| `") {
            let best = |is_ours: bool| {
                let own = titles.iter().zip(&cells).filter(|(title, _)| {
                    title.ends_with("(s)") && (**title == "nmrf (s)") == is_ours
                });
                own.map(|(_, cell)| cell.parse().unwrap_or(f64::INFINITY)).reduce(f64::min)
            };
            races.extend(best(true).zip(best(false)).map(<[f64; 2]>::from));
        }
    }
    races
}

/// The gap of each scheme of message passing against its counted work.
pub fn convergence() -> anyhow::Result<()> {
    let cases = [
        ("Grid, random weights", Weighted::reals(families::grid(30, 30))),
        ("Matching, random weights", Weighted::reals(matching(&mut Rng::with_seed(1), 200))),
        ("10 x 15 rook's graph, equal weights", families::rook(10, 15).into()),
    ];
    let panels = cases.iter().map(|(title, input)| convergence_panel(title, input));
    let panels = panels.collect::<anyhow::Result<Vec<_>>>()?;
    let picture = log_log(
        &panels,
        ("work, in passes over the cliques", 0..=5),
        ("bound / optimum - 1", -9..=0),
    );
    page::write(&docs().join("convergence.svg"), &picture)
}

fn convergence_panel(
    title: &'static str,
    Weighted { graph, weights }: &Weighted,
) -> anyhow::Result<Panel> {
    let budget = Budget::default();
    let meter = &mut budget.meter();
    let best = stable_set(graph, weights, &Method::Lp.into(), &budget)?;
    let best = best.value().context("a stable set")?.to_f64();
    let cliques = CliqueMatrix::maximal(graph, usize::MAX, meter)?.context("the cliques")?;
    let mut lines = Vec::new();
    for (name, scheme) in
        [("mplp", Scheme::Mplp), ("cd2mp", Scheme::Cd2mp), ("smooth", Scheme::Smooth)]
    {
        let mut passing = MessagePassing::new(scheme, &cliques, weights.fixed());
        let (mut points, gap) = (Vec::new(), |bound| weights.scale().to_f64(bound) / best - 1.0);
        while passing.step(meter)? && points.last().is_none_or(|&(_, gap)| gap > 1e-9) {
            let passes =
                passing.trace().last().map(|last| last.work as f64 / cliques.entries() as f64);
            points.extend(passes.map(|passes| (passes, gap(passing.bound()))));
        }
        lines.push((name, points));
    }
    Ok(Panel { title, lines })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_files_beside_peers_are_plotted() {
        let page = "| Input | Variables | nmrf (s) | a (s) | b (s) |\n|---|--:|--:|--:|--:|\n\
            | `x` | 7 | 0.5 | open | 3.0 |\n| `y` | 8 | open | 2.0 | 4.0 |\n| Generated | 9 | 1 | 1 | 1 |\n\n\
            | Input | nmrf (s) |\n| `z` | 1.0 |\n\n| File | One (s) | Two (s) |\n| `x` | 1 | 2 |\n";
        assert_eq!(super::races(page), [[0.5, 3.0], [f64::INFINITY, 2.0]]);
    }
}
