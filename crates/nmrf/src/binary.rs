//! A whole model that one or two cuts solve goes to them straight from its own tables.

use nmrf_compile::solver::BinaryNetwork;
use nmrf_core::{Budget, Evidence, Model, Outcome, Route, Stage, Status, is_forbidden};

use crate::arrays::{Rounding, is_fraction};
use crate::pipeline::perfect::RESIDUE;

/// Smaller models gain nothing by skipping the pipeline.
const FEWEST_VARIABLES: usize = 256;

/// `None` unless the model is large, loopy, binary, pairwise, and balanced or almost balanced.
pub(crate) fn map_by_cuts(
    model: &Model,
    evidence: &Evidence,
    budget: &Budget,
) -> Option<Outcome<Vec<usize>>> {
    let (graph, variables) = (model.graph(), model.variable_count());
    let pairs = graph.slot_variables().len().saturating_sub(graph.factor_count());
    (variables >= FEWEST_VARIABLES && 2 * pairs >= 3 * variables && model.cutoff().is_infinite())
        .then_some(())?;
    model.domains().iter().all(|&states| states == 2).then_some(())?;
    let (mut total, mut has_fractions) = (0.0, false);
    for factor in 0..graph.factor_count() {
        (graph.slots(factor).len() <= 2).then_some(())?;
        let stored = graph.stored(graph.table_index(factor)).iter().filter(|own| own.is_finite());
        total +=
            stored.clone().fold(0.0, |most, own| if own.abs() > most { own.abs() } else { most });
        has_fractions = has_fractions || stored.copied().any(is_fraction);
    }
    let rounding = Rounding::new(total, BinaryNetwork::BITS, graph.factor_count(), has_fractions);
    let mut binary =
        BinaryNetwork::from_model(model, rounding.scale, if has_fractions { RESIDUE } else { 0 })?;
    evidence.iter().for_each(|(variable, state)| binary.fix(variable, state == 1));
    let meter = &mut budget.meter();
    let balance =
        meter.limited(16 * (pairs + variables) as u64, |meter| binary.balance(meter)).ok()??;
    let cut = binary.cut(&balance, meter);
    drop(binary);
    let assignment = Vec::from_iter(cut.values.into_iter().map(usize::from));
    let score = model.score(&assignment);
    (!rounding.is_too_coarse(score)).then_some(())?;
    let is_allowed =
        score.is_finite() && evidence.iter().all(|(variable, state)| assignment[variable] == state);
    let mut route = Route::default();
    route.visit(Stage::MinCut);
    let bound = (!is_forbidden(cut.bound)).then(|| rounding.bound(cut.bound));
    let outcome = Outcome::new(
        is_allowed.then(|| (assignment, rounding.value(score))),
        bound,
        rounding.excess(),
        route,
    );
    let is_settled = matches!(outcome.status(), Status::Optimal | Status::Infeasible);
    (is_settled || meter.is_stopped()).then_some(outcome)
}
