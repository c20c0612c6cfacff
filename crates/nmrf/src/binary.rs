//! A whole model that one or two cuts solve goes to them straight from its own tables.

use nmrf_compile::Balance;
use nmrf_compile::solver::{BinaryNetwork, Pruning};
use nmrf_core::{Budget, Evidence, Meter, Model, Outcome, Route, Stage, Status};

use crate::arrays::{Rounding, is_fraction};

/// Smaller models gain nothing by skipping the pipeline.
const FEWEST_VARIABLES: usize = 256;

/// `None` unless the model is large, loopy, binary, pairwise, and balanced or almost balanced.
pub(crate) fn map_by_cuts(
    model: &Model,
    evidence: &Evidence,
    budget: &Budget,
) -> Option<Outcome<Vec<usize>>> {
    is_large_and_loopy(model).then_some(())?;
    let meter = &mut budget.meter();
    let (mut binary, balance, rounding) = balanced(model, BinaryNetwork::BITS, meter)?;
    evidence.iter().for_each(|(variable, state)| binary.fix(variable, state == 1));
    let cut = binary.cut(&balance, meter);
    drop(binary);
    let assignment = Vec::from_iter(cut.values.into_iter().map(usize::from));
    let score = score_given(model, evidence, &assignment);
    let outcome = rounding.outcome((assignment, score), cut.bound, by_cut())?;
    let is_settled = matches!(outcome.status(), Status::Optimal | Status::Infeasible);
    (is_settled || meter.is_stopped()).then(|| outcome.with_work(meter.work()))
}

pub(crate) fn is_large_and_loopy(model: &Model) -> bool {
    let variables = model.variable_count();
    variables >= FEWEST_VARIABLES && 2 * pairs(model) >= 3 * variables
}

fn pairs(model: &Model) -> usize {
    model.graph().slot_variables().len().saturating_sub(model.factor_count())
}

/// The model with its total in `bits` bits, if it is binary, pairwise, and balanced or almost balanced.
pub(crate) fn balanced(
    model: &Model,
    bits: u32,
    meter: &mut Meter<'_>,
) -> Option<(BinaryNetwork, Balance, Rounding)> {
    let graph = model.graph();
    (model.cutoff().is_infinite() && model.domains().iter().all(|&states| states == 2))
        .then_some(())?;
    let (mut total, mut has_fractions) = (0.0, false);
    for factor in 0..graph.factor_count() {
        (graph.slots(factor).len() <= 2).then_some(())?;
        let stored = graph.factor(factor).table.scores().filter(|own| own.is_finite());
        total +=
            stored.clone().fold(0.0, |most, own| if own.abs() > most { own.abs() } else { most });
        has_fractions = has_fractions || stored.clone().any(is_fraction);
    }
    let rounding = Rounding::new(total, bits, graph.factor_count(), has_fractions);
    let binary = BinaryNetwork::from_model(
        model,
        rounding.scale,
        if has_fractions { Pruning::RESIDUE } else { 0 },
    )?;
    let effort = 16 * (pairs(model) + model.variable_count()) as u64 + 1024;
    let balance = meter.limited(effort, |meter| binary.balance(meter)).ok()??;
    Some((binary, balance, rounding))
}

/// The model's score, or negative infinity if `assignment` goes against `evidence`.
pub(crate) fn score_given(model: &Model, evidence: &Evidence, assignment: &[usize]) -> f64 {
    let agrees = evidence.iter().all(|(variable, state)| assignment[variable] == state);
    if agrees { model.score(assignment) } else { f64::NEG_INFINITY }
}

pub(crate) fn by_cut() -> Route {
    let mut route = Route::default();
    route.visit(Stage::MinCut);
    route
}
