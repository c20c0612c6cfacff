//! Why evidence is impossible.

use nmrf_core::{Budget, Evidence, Goal, Meter, Model, Network, Refiner, Weight, is_forbidden};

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
const MANY_OBSERVATIONS: usize = 8;
const FEW_PASSES: u64 = 64;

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
    let budget = budget.aside();
    let meter = &mut budget.meter();
    let (zeros, mut all) = (only_zeros(model, &Evidence::new()), Vec::from_iter(evidence.iter()));
    let has_cutoff = model.cutoff().is_finite();
    let conflicts = |observed: &[Observation], options: &Options, meter: &mut Meter<'_>| {
        if has_cutoff {
            misses_cutoff(model, &evidence_of(model, observed), options, meter)
        } else {
            is_impossible(zeros.clone(), observed, options, meter)
        }
    };
    if !conflicts(&all, &Options::default(), meter)? {
        return None;
    }
    // Tables of zeros alone always invite compiling, which costs more than finding one solution.
    let options = &Options::default().without(Technique::StableSet);
    let effort = LEAST_EFFORT + PASSES * zeros.work() as u64 + REPEATS * meter.work();
    let is_plain = meter.work() <= FEW_PASSES * zeros.work() as u64 && !has_cutoff;
    let by_factors = |factors: &[usize], observed: &[Observation], meter: &mut Meter<'_>| {
        let part = only_zeros(&with_factors(model, factors.to_vec()), &Evidence::new());
        meter.count(16 * part.work());
        meter.limited(effort / 8, |meter| is_impossible(part, observed, options, meter))
    };
    meter.limited(effort, |meter| {
        let mut hard = hard_factors(model);
        // With everything observed a test is quick, and with half of it left out it is a whole solve.
        if is_plain && all.len() > MANY_OBSERVATIONS {
            hard = minimize(hard, meter, |factors, meter| by_factors(factors, &all, meter)).0;
            let mut is_near = vec![false; model.variable_count()];
            for &variable in hard.iter().flat_map(|&factor| model.graph().scope(factor)) {
                is_near[variable] = true;
            }
            all.retain(|&(variable, _)| is_near[variable]);
        }
        let count = all.len();
        let (observed, are_needed) = minimize(all, meter, |observed, meter| {
            meter.limited(effort / 8, |meter| conflicts(observed, options, meter))
        });
        if observed.len() < count {
            hard = hard_factors(model);
        }
        let verdict = if has_cutoff { by_factors(&hard, &observed, meter) } else { Some(true) };
        let (factors, is_least) = match verdict {
            Some(true) => {
                minimize(hard, meter, |factors, meter| by_factors(factors, &observed, meter))
            }
            _ => (Vec::new(), verdict.is_some()),
        };
        let observations = evidence_of(model, &observed);
        Some(Conflict { observations, factors, is_minimal: are_needed && is_least })
    })
}

/// A variable and its state.
type Observation = (usize, usize);

fn evidence_of(model: &Model, observed: &[Observation]) -> Evidence {
    let mut evidence = Evidence::new();
    for &(variable, state) in observed {
        evidence.observe(model, variable, state).expect("a part of the evidence");
    }
    evidence
}

/// The network in which all that is allowed scores zero, so that the first solution ends a search.
/// It may have solutions that the model's cutoff excludes.
pub(crate) fn only_zeros(model: &Model, evidence: &Evidence) -> Network {
    let (mut network, _) = Network::from_model(model, evidence);
    let flatten = |score: Weight| if is_forbidden(score) { score } else { 0 };
    network.graph.map_tables(flatten);
    network.constant = flatten(network.constant);
    for variable in 0..network.variable_count() {
        for score in network.unary_mut(variable) {
            *score = flatten(*score);
        }
    }
    network
}

fn hard_factors(model: &Model) -> Vec<usize> {
    let graph = model.graph();
    let tables = 0..graph.table_count();
    let is_hard = Vec::from_iter(tables.map(|table| graph.table(table).forbids_any()));
    (0..graph.factor_count()).filter(|&factor| is_hard[graph.table_index(factor)]).collect()
}

/// Whether a network of [`only_zeros`] rules out `observed`. `None` if the meter stops before that is known.
pub(crate) fn is_impossible(
    mut network: Network,
    observed: &[Observation],
    options: &Options,
    meter: &mut Meter<'_>,
) -> Option<bool> {
    for &(variable, state) in observed {
        network.fix(variable, state);
    }
    meter.count(4 * network.work());
    let goal = Goal::exact(-1);
    let found = pipeline(options).solve(network, goal, meter);
    if found.best.is_some() { Some(false) } else { goal.is_met_by(found.bound).then_some(true) }
}

/// Whether no assignment that agrees with `evidence` is above the model's cutoff. `None` if the meter
/// stops, or rounding is too coarse to tell.
fn misses_cutoff(
    model: &Model,
    evidence: &Evidence,
    options: &Options,
    meter: &mut Meter<'_>,
) -> Option<bool> {
    let (network, quantization) = Refiner::new(model, evidence, meter.budget()).whole();
    meter.count(4 * network.work());
    let goal = quantization.goal();
    let found = pipeline(options).solve(network, goal, meter);
    match found.best {
        Some((assignment, _)) => model.score(&assignment).is_finite().then_some(false),
        None => goal.is_met_by(found.bound).then_some(true),
    }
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
