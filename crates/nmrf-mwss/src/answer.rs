//! Between the user's weights and the solvers' fixed point: the goal on the way in, and the answer on the way out.

use nmrf_core::{Bracket, Budget, Goal, Meter, Outcome, Progress, Route, Weight, Weights};
use nmrf_search::{Engine, Findings, stream};

/// A listener that passes on to `budget` what it hears, in the user's terms.
pub(crate) fn reporter(weights: &Weights, budget: &Budget) -> impl Fn(Option<Weight>, Weight) {
    let real = |weight: Weight| weights.scale().to_f64(weight);
    move |value, bound| budget.report(Progress { value: value.map(real), bound: real(bound) })
}

pub(crate) fn goal_for(weights: &Weights) -> Goal {
    weights.goal()
}

pub(crate) fn set_of(bracket: Bracket<Vec<usize>>) -> Vec<usize> {
    bracket.best.map(|(set, _)| set).unwrap_or_default()
}

pub(crate) fn outcome(
    weights: &Weights,
    set: Vec<usize>,
    bound: Weight,
    meter: &mut Meter<'_>,
) -> Outcome<Vec<usize>> {
    let outcome = weights.outcome(sorted(set), bound, meter.take_route()).with_work(meter.work());
    meter.budget().report_solution(&outcome);
    outcome
}

/// Runs `search` for sets of `weights`, and tells the budget's listeners how it stands. `pass` is the size of the graph.
pub(crate) fn run_aloud(
    (mut search, mut findings): (impl Engine, Findings),
    weights: &Weights,
    pass: usize,
    meter: &mut Meter<'_>,
) -> Bracket<Vec<usize>> {
    let budget = &meter.budget().clone();
    stream(pass as u64, meter, &reporter(weights, budget), |meter, listener| {
        let goes_on = search.advance(&mut findings, meter, listener) && !findings.is_settled();
        if let Some((set, _)) =
            findings.bracket.best.as_ref().filter(|_| goes_on && budget.wants_solutions())
        {
            let bound = findings.bracket.bound;
            budget.report_solution(&weights.outcome(sorted(set.clone()), bound, Route::default()));
        }
        goes_on
    });
    bracket(goal_for(weights), findings.bracket)
}

/// What `found` is as an answer to `goal`: a set that falls short of it is left out.
pub(crate) fn bracket(mut goal: Goal, found: Bracket<Vec<usize>>) -> Bracket<Vec<usize>> {
    let mut bracket = Bracket::bounded(Weight::MAX);
    bracket.absorb(&mut goal, found);
    bracket.map(sorted)
}

pub(crate) fn sorted(mut set: Vec<usize>) -> Vec<usize> {
    set.sort_unstable();
    set
}
