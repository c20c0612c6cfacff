//! The papers' methods for stable sets, side by side as graphs grow.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::Context;
use nmrf::graph::{CliqueMatrix, Graph, families};
use nmrf::lp::{CliqueLp, LpSolver};
use nmrf::message::stable::{MessagePassing, Scheme};
use nmrf::mwss::{Method, Options, stable_set};
use nmrf::{Budget, Interrupt, Status, Weights};
use nmrf_testkit::{Rng, graphs};

use super::graphs::inputs;
use super::plot::{Panel, log_log};
use super::table::{Table, seconds};
use super::{Bench, Suite, timed};

pub const METHODS: Suite = Suite {
    name: "methods",
    about: "seconds to prove a heaviest stable set, or the gap that is left; draws docs/convergence.svg",
    run: methods,
};

pub const SMOOTH: Suite = Suite {
    name: "smooth",
    about: "smoothing to a gap of 0.1% against the simplex method, on large matching problems",
    run: smooth,
};

/// Weights that are uniform between 0 and 1.
pub fn uniform_weights(graph: &Graph) -> Weights {
    let mut rng = Rng::with_seed(2);
    Weights::from_reals((0..graph.vertex_count()).map(|_| rng.f64()).collect())
        .expect("finite weights")
}

/// The line graph of a random bipartite graph of average degree ten.
fn matching(side: usize) -> Graph {
    graphs::random_line_of_bipartite(&mut Rng::with_seed(1), side, 10 * side)
}

fn methods(bench: &Bench) -> anyhow::Result<()> {
    type Family = (&'static str, fn(usize) -> Graph, &'static [usize]);
    let families: [Family; 4] = [
        ("grid", |side| families::grid(side, side), &[6, 18, 80]),
        ("matching", matching, &[10, 30, 500]),
        (
            "permutation",
            |order| graphs::random_permutation_graph(&mut Rng::with_seed(1), order),
            &[30, 100, 200],
        ),
        (
            "random (imperfect)",
            |order| graphs::random_graph(&mut Rng::with_seed(1), order, 0.2),
            &[30, 100],
        ),
    ];
    let generated = families
        .iter()
        .flat_map(|(name, make, sizes)| sizes.iter().map(|&size| (name.to_string(), make(size))));

    let lp = LpSolver::available()
        .map(|lp_solver| (lp_solver.name(), Options::from(Method::Lp).with_lp_solver(lp_solver)));
    let others = Method::ALL.iter().copied().filter(|&method| method != Method::Lp);
    let contenders: Vec<_> =
        lp.chain(others.map(|method| (method.name(), method.into()))).collect();
    let mut columns = vec![("input", 20), ("vertices", 0)];
    columns.extend(contenders.iter().map(|&(name, _)| (name, 9)));
    let table = Table::new(&columns);
    for (name, graph) in inputs(bench, generated)? {
        let weights = uniform_weights(&graph);
        let mut cells = vec![name, graph.vertex_count().to_string()];
        cells.extend(
            contenders
                .iter()
                .map(|(_, options)| attempt(&graph, &weights, options, &bench.budget())),
        );
        table.row(&cells.iter().map(|cell| cell as _).collect::<Vec<_>>());
    }
    draw_convergence()
}

fn attempt(graph: &Graph, weights: &Weights, options: &Options, budget: &Budget) -> String {
    let (Ok(outcome), time) = timed(|| stable_set(graph, weights, options, budget)) else {
        return "refused".to_owned();
    };
    match outcome.value().zip(outcome.bound()) {
        Some((value, bound)) if outcome.status() != Status::Optimal => {
            let percent = 100.0 * (bound.to_f64() / value.to_f64() - 1.0);
            if percent < 0.05 { format!("{percent:.0e}%") } else { format!("{percent:.1}%") }
        }
        _ => seconds(time),
    }
}

fn draw_convergence() -> anyhow::Result<()> {
    let budget = Budget::default();
    type Weighting = fn(&Graph) -> Weights;
    let cases: [(_, _, Weighting); 3] = [
        ("Grid, random weights", families::grid(30, 30), uniform_weights),
        ("Matching, random weights", matching(200), uniform_weights),
        ("10 x 15 rook's graph, equal weights", families::rook(10, 15), |_| Weights::ones(150)),
    ];
    let mut panels = Vec::new();
    for (title, graph, weigh) in cases {
        let (weights, meter) = (weigh(&graph), &mut budget.meter());
        let best = stable_set(&graph, &weights, &Method::Lp.into(), &budget)?;
        let best = best.value().context("a stable set")?.to_f64();
        let cliques = CliqueMatrix::maximal(&graph, usize::MAX, meter)?.context("the cliques")?;
        let mut lines = Vec::new();
        for (name, scheme) in
            [("mplp", Scheme::Mplp), ("cd2mp", Scheme::Cd2mp), ("smooth", Scheme::Smooth)]
        {
            let mut passing = MessagePassing::new(scheme, &cliques, weights.fixed());
            let (mut points, gap) =
                (Vec::new(), |bound| weights.scale().to_f64(bound) / best - 1.0);
            while passing.step(meter)? && points.last().is_none_or(|&(_, gap)| gap > 1e-9) {
                points.extend(passing.trace().last().map(|last| {
                    (last.work as f64 / cliques.entries() as f64, gap(passing.bound()))
                }));
            }
            lines.push((name, points));
        }
        panels.push(Panel { title, lines });
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/convergence.svg");
    Ok(std::fs::write(
        path,
        log_log(
            &panels,
            ("work, in passes over the cliques", 0..=5),
            ("bound / optimum - 1", -9..=0),
        ),
    )?)
}

fn smooth(bench: &Bench) -> anyhow::Result<()> {
    let simplex = format!("{} (s)", LpSolver::default());
    let table = Table::new(&[("input", 20), ("vertices", 0), ("smooth (s)", 0), (&simplex, 9)]);
    let generated =
        [1000, 10_000, 100_000].into_iter().map(|side| (format!("{side} a side"), matching(side)));
    for (name, graph) in inputs(bench, generated)? {
        let weights = uniform_weights(&graph);
        let budget = bench.budget();
        let mut lp = CliqueLp::new(&graph, LpSolver::default(), &mut budget.meter())?;
        // The simplex method is not charged for listing the cliques; smoothing is.
        let (solved, time) = timed(|| lp.solve(weights.fixed(), &mut bench.budget().meter()));
        let simplex = if solved.is_ok() { seconds(time) } else { format!("> {time:.0}") };
        let smooth =
            time_to_gap(&graph, &weights, bench.budget())?.map_or("never".to_owned(), seconds);
        table.row(&[&name, &graph.vertex_count(), &smooth, &simplex]);
    }
    Ok(())
}

/// When smoothing first holds a stable set within 0.1% of its bound.
fn time_to_gap(graph: &Graph, weights: &Weights, budget: Budget) -> anyhow::Result<Option<f64>> {
    let (interrupt, reached, start) =
        (Interrupt::default(), Arc::new(OnceLock::new()), Instant::now());
    let noted = reached.clone();
    let budget = budget.with_interrupt(interrupt.clone()).with_progress(move |progress| {
        if progress.value.is_some_and(|value| progress.bound <= 1.001 * value) {
            noted.get_or_init(|| start.elapsed().as_secs_f64());
            interrupt.trigger();
        }
    });
    _ = stable_set(graph, weights, &Method::Smooth.into(), &budget)?;
    Ok(reached.get().copied())
}
