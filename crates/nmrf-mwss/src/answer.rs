//! Between the user's weights and the solvers' fixed point: the goal on the way in, and the answer on the way out.

use nmrf_core::{Bracket, Budget, Goal, Meter, Outcome, Progress, Weight, Weights};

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
    weights.outcome(sorted(set), bound, meter.take_route()).with_work(meter.work())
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
