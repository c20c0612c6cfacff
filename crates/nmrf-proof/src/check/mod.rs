//! The checker. It takes the model, the evidence and the text of the proof, and calls no solver.

mod buckets;
mod cuts;
mod graph;
mod problem;
mod reader;
mod reduce;
mod rounding;
mod search;
mod steps;
mod table;

use std::io::BufRead;

use nmrf_core::{Budget, Evidence, Model, Number, Outcome, Route, Status, Step};

use crate::{CheckError, VERSION};
use reader::{Checked, Reader};
use rounding::Rounding;
use table::Score;

/// Replays `proof` on `model` and `evidence`, and returns the outcome that it establishes.
///
/// Nothing in the proof is trusted. The time is about that of one pass over the tables for each
/// step that rewrites them, plus that of the eliminations and lemmas that the proof asks for.
///
/// # Errors
/// If the proof does not establish its claim, cannot be read, or needs more than the budget.
///
/// # Panics
/// If `evidence` was made for a model with other variables.
pub fn check(
    model: &Model,
    evidence: &Evidence,
    mut proof: impl BufRead,
    budget: &Budget,
) -> Result<Outcome<Vec<usize>>, CheckError> {
    // The solver had its memory besides its own copies of the model.
    let room = budget.memory() / size_of::<Score>() + model.bytes() + (1 << 16);
    let reader = &mut Reader::new(&mut proof, budget.meter(), room);
    read_subject(model, evidence, reader)?;
    reader.expect("rounding")?;
    let (problem, rounding) = rounding::round(model, evidence, reader)?;
    reader.expect("claim")?;
    let word = reader.word().to_ascii_lowercase();
    let statuses = [Status::Optimal, Status::Feasible, Status::Unknown, Status::Infeasible];
    let Some(claim) = statuses.into_iter().find(|own| own.to_string().as_bytes() == word) else {
        return reader.reject("expected a status");
    };
    let has_bound = claim != Status::Infeasible;
    let bound =
        has_bound.then(|| reader.expect("at-most").and_then(|()| reader.number())).transpose()?;
    let has_solution = matches!(claim, Status::Optimal | Status::Feasible);
    let best = has_solution.then(|| read_solution(model, evidence, reader)).transpose()?;

    let shown = rounding.conclude(steps::replay(problem, 0, reader)?, model);
    let is_over = !reader.advance()?;
    reader
        .require(is_over, &format!("expected nothing after the last `{}`", Step::End.keyword()))?;
    reader.require(shown <= bound, "the steps do not show the bound that is claimed")?;
    reader.require(
        shown.is_some() || best.is_none(),
        "the solution is within rounding of the cutoff",
    )?;
    let outcome = rounding.outcome(best, bound, model);
    reader.require(
        claim != Status::Optimal || outcome.status() == claim,
        "the bound does not meet the solution",
    )?;
    Ok(outcome)
}

/// Soundness does not rest on these lines. They turn the commonest mistakes into clear messages.
fn read_subject(model: &Model, evidence: &Evidence, reader: &mut Reader<'_>) -> Checked {
    reader.expect("nmrf-proof")?;
    match reader.number()? {
        version if version > VERSION => return Err(CheckError::Version(version)),
        version => reader.require(version > 0, "expected a version")?,
    }
    reader.expect("model")?;
    let [variables, factors] = [reader.number()?, reader.number()?];
    if [variables, factors] != [model.variable_count(), model.factor_count()].map(|own| own as i64)
    {
        return reader.reject(format!(
            "the proof is for a model of {variables} variables and {factors} factors"
        ));
    }
    reader.expect("evidence")?;
    let mut observed = Vec::new();
    while reader.has_more() {
        observed.push((reader.number()? as usize, reader.number()? as usize));
    }
    let reason =
        format!("the proof was made with other evidence, on {} of the variables", observed.len());
    reader.require(evidence.iter().eq(observed), &reason)
}

fn read_solution(
    model: &Model,
    evidence: &Evidence,
    reader: &mut Reader<'_>,
) -> Checked<(Vec<usize>, f64)> {
    reader.expect("solution")?;
    let states =
        model.domains().iter().map(|&count| reader.index(count)).collect::<Checked<Vec<_>>>()?;
    let value = model.score(&states);
    reader.require(
        evidence.iter().all(|(own, state)| states[own] == state),
        "the solution goes against the evidence",
    )?;
    reader.require(value.is_finite(), "the model forbids the solution")?;
    reader.expect("value")?;
    let claimed = reader.real()?;
    reader.require(claimed == value, &format!("the solution scores {value} in this model"))?;
    Ok((states, value))
}

impl Rounding {
    /// The bound on the model, given one on the rounded problem. `None` if it has no solution.
    fn conclude(&self, bound: Score, model: &Model) -> Option<Score> {
        let grain = if self.is_exact { 1 << self.exponent } else { 1 };
        let left_out = self.left_out.map(|own| (own + (grain - 1)) & -grain);
        let margin = if self.is_exact { 0 } else { model.factor_count() as i128 + 2 };
        let cutoff =
            ((model.cutoff() * 2_f64.powi(self.exponent)).floor() as i128).saturating_add(margin);
        let bound =
            Some(bound).filter(|&own| i128::from(own) >= self.lowest && own > problem::HOPELESS);
        bound.max(left_out).filter(|&own| i128::from(own) > cutoff)
    }

    fn outcome(
        &self,
        best: Option<(Vec<usize>, f64)>,
        bound: Option<Score>,
        model: &Model,
    ) -> Outcome<Vec<usize>> {
        let unit = 2_f64.powi(-self.exponent);
        let value = |own: f64| match self.is_exact && own == own as i64 as f64 {
            true => Number::Integer(own as i64),
            false => Number::Real(own),
        };
        let bound = bound.map(|own| match self.is_exact {
            true => Number::Integer(own >> self.exponent),
            false => Number::Real(own as f64 * unit),
        });
        let rounding = if self.is_exact { 0.0 } else { model.factor_count() as f64 * unit };
        Outcome::new(
            best.map(|(states, own)| (states, value(own))),
            bound,
            rounding,
            Route::default(),
        )
    }
}
