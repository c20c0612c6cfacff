//! Why evidence is impossible.

use nmrf_core::{Budget, Evidence, Goal, Meter, Model, Network, Weight, is_forbidden};

use super::with_factors;
use crate::pipeline::pipeline;
use crate::{Options, Technique};

/// Making a conflict minimal may take these ticks, this many passes over the tables, and this many
/// times the work of finding it. One test may take an eighth of that.
const LEAST_EFFORT: u64 = 1 << 28;
const PASSES: u64 = 1 << 12;
const REPEATS: u64 = 64;
/// Of more observations than this, those far from the conflict are set aside first, if it was found
/// within this many passes.
const MANY: (usize, u64) = (8, 64);

/// Observations and factors that no assignment satisfies together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// Observations that the model rules out together. Empty if it has no solution even without evidence.
    pub observations: Evidence,
    /// Factors whose zeros alone rule them out, in ascending order. Empty if only the cost cutoff is known to.
    pub factors: Vec<usize>,
    /// Whether the model is proved to have a solution without any one of the observations, and the
    /// other factors to allow the observations without any one of the factors.
    pub is_minimal: bool,
}

/// A minimal set of observations that conflict, or `None` unless `evidence` is proved impossible.
///
/// For `k` of `n` observations it takes about `2k log(n/k)` solves, most of which end at the first
/// solution. If those turn out far harder than the first, or the budget ends, the conflict still
/// holds but may not be minimal.
///
/// ```
/// use nmrf::{Budget, Evidence, Model, Table};
///
/// let mut model = Model::new();
/// let [a, b, c] = [model.add_variable(2)?, model.add_variable(2)?, model.add_variable(2)?];
/// let equal = model.add_factor(&[a, b], Table::probabilities(&[1.0, 0.0, 0.0, 1.0]))?;
/// let mut evidence = Evidence::new();
/// for (variable, state) in [(a, 0), (b, 1), (c, 1)] {
///     evidence.observe(&model, variable, state)?;
/// }
///
/// let conflict = nmrf::conflict(&model, &evidence, &Budget::default()).unwrap();
/// assert!(conflict.observations.iter().eq([(a, 0), (b, 1)]));
/// assert_eq!(conflict.factors, [equal]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// If `evidence` was made for a model with other variables.
pub fn conflict(model: &Model, evidence: &Evidence, budget: &Budget) -> Option<Conflict> {
    let (budget, mut all) = (budget.aside(), Vec::from_iter(evidence.iter()));
    let meter = &mut budget.meter();
    let problem = if model.cutoff().is_finite() {
        let (network, quantization) = Network::from_model(model, &Evidence::new());
        (network, quantization.goal())
    } else {
        only_zeros(model, &Evidence::new())
    };
    is_impossible(problem.clone(), &all, &Options::default(), meter)?.then_some(())?;
    // Tables of zeros alone always invite compiling, which costs more than finding one solution.
    let options = &Options::default().without(Technique::StableSet);
    let effort = LEAST_EFFORT + PASSES * problem.0.work() as u64 + REPEATS * meter.work();
    let is_plain = meter.work() <= MANY.1 * problem.0.work() as u64 && model.cutoff().is_infinite();
    meter.limited(effort, |meter| {
        let by_factors = |factors: &[usize], observed: &[(usize, usize)], meter: &mut Meter<'_>| {
            let part = only_zeros(&with_factors(model, factors.to_vec()), &Evidence::new());
            meter.count(16 * part.0.work());
            meter.limited(effort / 8, |meter| is_impossible(part, observed, options, meter))
        };
        let mut hard = hard_factors(model);
        // With everything observed a test is quick, and with half of it left out it is a whole solve.
        if is_plain && all.len() > MANY.0 {
            hard = minimize(hard, meter, |factors, meter| by_factors(factors, &all, meter)).0;
            let mut is_near = vec![false; model.variable_count()];
            hard.iter()
                .flat_map(|&own| model.graph().scope(own))
                .for_each(|&own| is_near[own] = true);
            all.retain(|&(variable, _)| is_near[variable]);
        }
        let count = all.len();
        let (observed, are_needed) = minimize(all, meter, |observed, meter| {
            meter.limited(effort / 8, |meter| {
                is_impossible(problem.clone(), observed, options, meter)
            })
        });
        let by_factors =
            |factors: &[usize], meter: &mut Meter<'_>| by_factors(factors, &observed, meter);
        if observed.len() < count {
            hard = hard_factors(model);
        }
        let verdict =
            if model.cutoff().is_finite() { by_factors(&hard, meter) } else { Some(true) };
        let (factors, is_least) = match verdict {
            Some(true) => minimize(hard, meter, by_factors),
            _ => (Vec::new(), verdict.is_some()),
        };
        let mut observations = Evidence::new();
        for &(variable, state) in &observed {
            observations.observe(model, variable, state).expect("a part of the evidence");
        }
        Some(Conflict { observations, factors, is_minimal: are_needed && is_least })
    })
}

/// The network in which all that is allowed scores the same, so that the first solution ends a search.
/// It may have solutions that the model's cutoff excludes.
pub(crate) fn only_zeros(model: &Model, evidence: &Evidence) -> (Network, Goal) {
    let (mut network, _) = Network::from_model(model, evidence);
    let flatten = |scores: &mut [Weight]| {
        scores.iter_mut().filter(|own| !is_forbidden(**own)).for_each(|own| *own = 0)
    };
    network.graph.map_tables(|score| if is_forbidden(score) { score } else { 0 });
    flatten(std::slice::from_mut(&mut network.constant));
    (0..network.variable_count()).for_each(|variable| flatten(network.unary_mut(variable)));
    (network, Goal::exact(-1))
}

fn hard_factors(model: &Model) -> Vec<usize> {
    let graph = model.graph();
    let tables = 0..graph.table_count();
    let is_hard = Vec::from_iter(tables.map(|table| graph.table(table).forbids_any()));
    (0..graph.factor_count()).filter(|&factor| is_hard[graph.table_index(factor)]).collect()
}

/// `None` if the meter stops before that is known.
pub(crate) fn is_impossible(
    (mut network, goal): (Network, Goal),
    observed: &[(usize, usize)],
    options: &Options,
    meter: &mut Meter<'_>,
) -> Option<bool> {
    observed.iter().for_each(|&(variable, state)| network.fix(variable, state));
    meter.count(4 * network.work());
    let found = pipeline(options).solve(network, goal, meter);
    if found.best.is_some() { Some(false) } else { goal.is_met_by(found.bound).then_some(true) }
}

/// Leaves out ever shorter runs of `items` while they still conflict. True if none can go then.
fn minimize<T: Copy>(
    mut items: Vec<T>,
    meter: &mut Meter<'_>,
    mut conflicts: impl FnMut(&[T], &mut Meter<'_>) -> Option<bool>,
) -> (Vec<T>, bool) {
    let (mut length, mut is_minimal) = (items.len(), true);
    while length > 0 {
        let mut start = 0;
        while start < items.len() {
            if meter.is_stopped() {
                return (items, false);
            }
            let end = items.len().min(start + length);
            let rest = [&items[..start], &items[end..]].concat();
            match conflicts(&rest, meter) {
                Some(true) => items = rest,
                verdict => {
                    is_minimal &= verdict.is_some() || length > 1;
                    start = end;
                }
            }
        }
        length = if length == 1 { 0 } else { length.div_ceil(2) };
    }
    (items, is_minimal)
}
