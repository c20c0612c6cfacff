//! From a bound on the rounded problem to an outcome for the model.

use nmrf_core::{Model, Number, Outcome, Route, Status, Tolerance};

use super::head::{Claim, Solution};
use super::reader::{Checked, Reader};
use super::rounding::{Rounding, finest_error, power_of_two};
use super::score::{HOPELESS, Score};

/// Holds the `claim` against the `bound` that the steps gave.
pub fn judge(
    claim: Claim,
    bound: Score,
    model: &Model,
    rounding: &Rounding,
    reader: &Reader<'_>,
) -> Checked<Outcome<Vec<usize>>> {
    // `None`, for no solution, is below every other bound.
    let mut shown = bound_on_model(bound, model, rounding);
    reader.require(shown <= claim.bound, "the steps do not show the bound that is claimed")?;
    let tolerance = Tolerance::of_model(model);
    // At a coarse scale, being within rounding of the cutoff says nothing.
    if tolerance.is_coarse(model.cutoff(), rounding.error) {
        shown = bound_above_cutoff(bound, 0, model, rounding);
    }
    if shown.is_none() && claim.solution.is_some() {
        return reader.reject("the solution is within rounding of the cutoff");
    }
    let outcome = outcome(claim.solution, claim.bound.max(shown), model, rounding, tolerance);
    if claim.status == Status::Optimal && outcome.status() != Status::Optimal {
        reader.require(is_near(&outcome, rounding), "the bound does not meet the solution")?;
    }
    Ok(outcome)
}

/// The bound on the model's rounded scores, given one on the problem. `None` if it has no solution.
pub fn bound_on_model(bound: Score, model: &Model, rounding: &Rounding) -> Option<Score> {
    // A score that only its rounding lifts above the cutoff is not above it.
    let margin = if rounding.is_exact { 0 } else { model.factor_count() as i128 + 2 };
    bound_above_cutoff(bound, margin, model, rounding)
}

fn bound_above_cutoff(
    bound: Score,
    margin: i128,
    model: &Model,
    rounding: &Rounding,
) -> Option<Score> {
    let mut highest = None;
    if bound > HOPELESS && i128::from(bound) >= rounding.lowest {
        highest = Some(bound);
    }
    if let Some(left_out) = rounding.left_out {
        // An exact bound is rounded down to an integer, and what was left out need not be one.
        let grain = if rounding.is_exact { 1 << rounding.exponent } else { 1 };
        highest = highest.max(Some((left_out + (grain - 1)) & -grain));
    }
    let cutoff = (model.cutoff() * power_of_two(rounding.exponent)).floor() as i128;
    highest.filter(|&highest| i128::from(highest) > cutoff.saturating_add(margin))
}

/// The one place where a bound becomes an outcome, whose own rule then gives the status.
fn outcome(
    solution: Option<Solution>,
    bound: Option<Score>,
    model: &Model,
    rounding: &Rounding,
    tolerance: Tolerance,
) -> Outcome<Vec<usize>> {
    let route = Route::default();
    if rounding.is_exact && solution.as_ref().is_none_or(|solution| is_whole(solution, model)) {
        let best =
            solution.map(|solution| (solution.states, Number::Integer(solution.value as i64)));
        let bound = bound.map(|bound| Number::Integer(bound >> rounding.exponent));
        return Outcome::new(best, bound, 0.0, route);
    }
    let error = match &solution {
        Some(solution) => excused_error(solution.value, model, rounding, tolerance),
        None => rounding.error,
    };
    let best = solution.map(|Solution { states, .. }| {
        let score = model.fine_score(&states);
        (states, score)
    });
    Outcome::of_reals(best, bound.map(|bound| rounding.bound(bound)), error, tolerance, route)
}

/// How much of a gap above `value` may be put down to rounding.
///
/// A proof can make its scale coarse by keeping penalties that no better solution could afford. That
/// earns it nothing: where a solver would start again without them, their absence sets the scale that counts.
fn excused_error(value: f64, model: &Model, rounding: &Rounding, tolerance: Tolerance) -> f64 {
    if !tolerance.is_coarse(value, rounding.error) {
        return rounding.error;
    }
    // Solvers do not start again to gain only four bits.
    let finest = finest_error(model, value);
    if rounding.error > 16.0 * finest { finest } else { rounding.error }
}

/// Only a sum with entries that were left out can be a fraction, or too large for a float.
fn is_whole(solution: &Solution, model: &Model) -> bool {
    let (nearest, rest) = model.fine_score(&solution.states).split();
    nearest.fract() == 0.0 && rest == 0.0 && nearest.abs() < power_of_two(53)
}

/// Whether a writer of version 1 may have called this gap closed. Its proof is then valid, for the bound.
fn is_near(outcome: &Outcome<Vec<usize>>, rounding: &Rounding) -> bool {
    match (outcome.value(), outcome.bound()) {
        (Some(value), Some(Number::Real(bound))) => {
            let value = value.to_f64();
            bound - value <= 1e-9 * value.abs().max(1.0) + rounding.error
        }
        _ => false,
    }
}
