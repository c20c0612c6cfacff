//! The most probable assignment of a model.

use std::convert::Infallible;

use nmrf_core::{
    Budget, Evidence, Meter, Model, Network, Outcome, Quantization, Status, Weight, is_coarse,
};

use crate::binary::map_by_cuts;
use crate::pipeline::pipeline;
use crate::{Options, Technique};

/// A rounding of more than this fraction of the value is worth solving again to avoid.
pub(crate) const COARSE: f64 = 1e-7;

/// The most probable assignment that agrees with `evidence`, with a bound on how probable any can be.
///
/// The solution has a state for every variable, observed ones too, and its value is the natural log
/// of the product of all factors. If the budget runs out, the outcome has the best solution and
/// bound so far. With one thread, a run that ends by itself always gives the same answer.
///
/// # Panics
/// If `evidence` was made for a model with other variables.
pub fn map(
    model: &Model,
    evidence: &Evidence,
    options: &Options,
    budget: &Budget,
) -> Outcome<Vec<usize>> {
    let budget = &budget.start();
    if options.uses(Technique::MinCut)
        && let Some(outcome) = map_by_cuts(model, evidence, budget)
        && options.accepts(&outcome)
    {
        return outcome;
    }
    let Ok(outcome) = refined(model, evidence, budget, |network, quantization, budget| {
        Ok::<_, Infallible>(attempt(model, (network, quantization), options, &mut budget.meter()).0)
    });
    outcome
}

/// The pipeline's outcome for one network of `model`, and its bound in that network's scale.
pub(crate) fn attempt(
    model: &Model,
    (network, quantization): (Network, Quantization),
    options: &Options,
    meter: &mut Meter<'_>,
) -> (Outcome<Vec<usize>>, Weight) {
    let bracket = pipeline(options).solve_model(network, &quantization, options.start(), meter);
    let bound = bracket.bound;
    (quantization.outcome(model, bracket, meter.take_route()).with_work(meter.work()), bound)
}

/// Calls `solve` on the model's network, and again on finer ones while rounding is too coarse.
pub(crate) fn refined<E>(
    model: &Model,
    evidence: &Evidence,
    budget: &Budget,
    mut solve: impl FnMut(Network, Quantization, &Budget) -> Result<Outcome<Vec<usize>>, E>,
) -> Result<Outcome<Vec<usize>>, E> {
    let budget = &budget.start();
    let (network, quantization) = Network::from_model(model, evidence);
    // Huge penalties force a coarse scale, so first try to do without them.
    let mut outcome = match harden(model, evidence, (&network, &quantization)) {
        None => solve(network, quantization, budget)?,
        Some(hard) => {
            // That may find no solution in time, so a little of the time goes to one that pays penalties.
            let short = budget.clone().with_time_limit(budget.remaining().unwrap_or_default() / 8);
            let scouted = solve(network.clone(), quantization, &short)?;
            let attempt = solve(hard.0, hard.1, budget)?;
            let is_too_hard = attempt.status() == Status::Infeasible;
            if is_too_hard { solve(network, quantization, budget)? } else { attempt }
                .with_fallback(scouted)
        }
    };
    // A solution shows which penalties no better one can afford.
    while let Some(value) = outcome.value().map(|value| value.to_f64())
        && is_coarse(outcome.rounding(), value, COARSE)
        && !budget.is_exhausted()
        && let Some(finer) = finer_above(model, evidence, value, outcome.rounding())
    {
        let coarse = outcome;
        outcome = solve(finer.0, finer.1, budget)?;
        if outcome.status() != Status::Optimal {
            return Ok(outcome.with_fallback(coarse));
        }
    }
    Ok(outcome)
}

/// The network of the assignments that score `least` or more, if its rounding is far below `rounding`.
pub(crate) fn finer_above(
    model: &Model,
    evidence: &Evidence,
    least: f64,
    rounding: f64,
) -> Option<(Network, Quantization)> {
    Some(Network::from_model_above(model, evidence, least))
        .filter(|finer| finer.1.rounding() <= rounding / 16.0)
}

/// The network in which huge penalties are forbidden, if they have made the scale coarse.
pub(crate) fn harden(
    model: &Model,
    evidence: &Evidence,
    (network, quantization): (&Network, &Quantization),
) -> Option<(Network, Quantization)> {
    let is_needed = quantization.is_coarse(network, COARSE);
    is_needed.then(|| quantization.without_penalties(model, evidence, network.constant)).flatten()
}
