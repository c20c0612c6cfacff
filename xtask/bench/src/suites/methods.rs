//! The papers' methods for stable sets: the clique LP, message passing and theta.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use nmrf::graph::{Graph, families};
use nmrf::lp::{CliqueLp, LpSolver};
use nmrf::mwss::{Method, Options, stable_set};
use nmrf::{Budget, Interrupt, Status, sdp};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{random_graph, random_line_of_bipartite, random_permutation_graph};

use crate::input::{Weighted, large, small};
use crate::peers::Answer;
use crate::run::Run;
use crate::table::{BLANK, Row};
use crate::usage::Limits;

/// The line graph of a random bipartite graph of average degree ten.
pub fn matching(rng: &mut Rng, side: usize) -> Graph {
    random_line_of_bipartite(rng, side, 10 * side)
}

pub fn side_by_side(run: &mut Run) -> anyhow::Result<()> {
    type Family = (&'static str, fn(&mut Rng, usize) -> Graph, &'static [usize]);
    let families: [Family; 4] = [
        ("Grid", |_, side| families::grid(side, side), &[6, 18, 80]),
        ("Matching", matching, &[10, 30, 500]),
        ("Permutation", random_permutation_graph, &[30, 100, 200]),
        ("Random (imperfect)", |rng, order| random_graph(rng, order, 0.2), &[30, 100]),
    ];
    let inputs = families.into_iter().flat_map(|(name, make, sizes)| {
        sizes.iter().map(move |&size| {
            small(name, move |rng| Weighted::reals(make(rng, size))).large_if(size > 30)
        })
    });
    let lp = LpSolver::available()
        .map(|solver| (solver.name(), Options::from(Method::Lp).with_lp_solver(solver)));
    let others = Method::ALL.iter().copied().filter(|&method| method != Method::Lp);
    let contenders = Vec::from_iter(lp.chain(others.map(|method| (method.name(), method.into()))));
    run.each(inputs, |input, limits| {
        let add = |row: Row, (name, options): &(&str, Options)| {
            row.number(name, attempt(input, options, limits))
        };
        Ok((contenders.iter().fold(Row::default(), add), None))
    })
}

fn attempt(Weighted { graph, weights }: &Weighted, options: &Options, limits: Limits) -> String {
    let (Ok(outcome), seconds) = limits.time(|budget| stable_set(graph, weights, options, budget))
    else {
        return "refused".to_owned();
    };
    match outcome.value().zip(outcome.bound()) {
        Some((value, bound)) if outcome.status() != Status::Optimal => {
            let percent = 100.0 * (bound.to_f64() / value.to_f64() - 1.0);
            if percent < 0.05 { format!("{percent:.0e}%") } else { format!("{percent:.1}%") }
        }
        _ => Answer::of(&outcome, seconds).cell(),
    }
}

pub fn smooth(run: &mut Run) -> anyhow::Result<()> {
    let inputs = [1000, 10_000, 100_000].map(|side| {
        small("Matching", move |rng| Weighted::reals(matching(rng, side))).large_if(side > 1000)
    });
    run.each(inputs, |input @ Weighted { graph, weights }, limits| {
        let smooth = limits.time(|budget| time_to_gap(input, budget.clone())).0?;
        // The simplex method is not charged for listing the cliques; smoothing is.
        let lp =
            limits.time(|budget| CliqueLp::new(graph, LpSolver::default(), &mut budget.meter())).0;
        let simplex = lp.map_or(BLANK.to_owned(), |mut lp| {
            let (solved, seconds) =
                limits.time(|budget| lp.solve(weights.fixed(), &mut budget.meter()));
            Answer::new([], solved.is_ok(), seconds).cell()
        });
        let row = Row::default().number("smooth (s)", smooth.cell());
        Ok((row.number(&format!("{} (s)", LpSolver::default()), simplex), None))
    })
}

/// When smoothing first holds a stable set within 0.1% of its bound.
fn time_to_gap(Weighted { graph, weights }: &Weighted, budget: Budget) -> anyhow::Result<Answer> {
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
    Ok(Answer::new([], reached.get().is_some(), reached.get().copied().unwrap_or_default()))
}

pub fn theta(run: &mut Run) -> anyhow::Result<()> {
    let random =
        [(100, 0.1), (100, 0.5), (300, 0.1), (300, 0.5), (500, 0.5)].map(|(order, density)| {
            small(format!("Random, density {density}"), move |rng| {
                random_graph(rng, order, density)
            })
            .large_if(order > 100)
        });
    let weighted = [
        small("Grid, weighted", |_| Weighted::reals(families::grid(17, 17))),
        large("Its complement, weighted", |_| Weighted::reals(families::grid(17, 17).complement())),
        large("Rook's graph, weighted", |_| Weighted::reals(families::rook(17, 17))),
        large("Permutation, weighted", |rng| Weighted::reals(random_permutation_graph(rng, 200))),
        large("Random, density 0.5, weighted", |rng| Weighted::reals(random_graph(rng, 150, 0.5))),
    ];
    let options = sdp::Options::default();
    run.each(random.into_iter().chain(weighted), |Weighted { graph, weights }, limits| {
        let (found, seconds) = limits.time(|budget| sdp::theta(graph, weights, &options, budget));
        let range = found.ok().map(|found| [found.lower, found.upper]);
        let is_complete =
            range.is_some_and(|[lower, upper]| upper - lower <= options.tolerance * upper);
        let [value, width] = range.map_or([BLANK; 2].map(str::to_owned), |[lower, upper]| {
            [format!("{upper:.6}"), format!("{:.0e}", upper / lower - 1.0)]
        });
        let answer = Answer { seconds, is_complete, ranges: Vec::from_iter(range) };
        Ok((Row::default().number("Theta", value).number("Width", width), Some(answer)))
    })
}
