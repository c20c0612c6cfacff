//! The probability of an answer given the evidence.

use nmrf_core::semiring::exp;
use nmrf_core::{Budget, Evidence, Model, Outcome};
use nmrf_reduce::JunctionTree;

use super::with_factors;

/// The ticks that log Z may always take, and how many for each table entry, which is about what
/// reading one takes.
const LEAST_EFFORT: u64 = 1 << 22;
const ENTRY_EFFORT: u64 = 16;
/// The most by which leaving out tables may change log Z: in a first attempt, which is cut short, and in the second.
const TOLERANCES: [f64; 2] = [1e-10, 1e-5];

/// The natural log of the probability of `outcome`'s solution given `evidence`.
///
/// It is `None` unless `model` is a Bayesian network, or if the probability of the evidence would take
/// much more [work](Outcome::work) than the outcome did. It is exact but for rounding; in a large network
/// whose rows only nearly sum to one, that rounding of the tables may move it by up to 1e-5.
/// [`marginals`](crate::marginals()) has no such limit. All assignments of a [ranking](crate::ranking())
/// differ from their values by the same amount, so one call serves them all.
///
/// # Panics
/// If `evidence` was made for a model with other variables.
pub fn log_posterior<S>(
    model: &Model,
    evidence: &Evidence,
    outcome: &Outcome<S>,
    budget: &Budget,
) -> Option<f64> {
    let budget = &budget.start();
    let value = outcome.value()?.to_f64();
    if model.cutoff().is_finite() || !model.is_bayesian_network() {
        return None;
    }
    let effort =
        LEAST_EFFORT + ENTRY_EFFORT * model.graph().stored_entries() as u64 + outcome.work();
    let meter = &mut budget.meter();
    let mut log_z = |tolerance, effort: u64| {
        let (factors, barren) = relevant_factors(model, evidence, tolerance);
        let part = with_factors(model, factors);
        meter.limited(effort, |meter| {
            let tree = JunctionTree::within(&part, evidence, effort as f64 / 2.0, meter).ok()?;
            Some(tree.log_z(meter).ok()? - barren)
        })
    };
    let is_small = ENTRY_EFFORT * model.graph().stored_entries() as u64 <= LEAST_EFFORT / 16;
    let strict = if is_small { log_z(TOLERANCES[0], LEAST_EFFORT / 8) } else { None };
    let log_z = strict.or_else(|| log_z(TOLERANCES[1], effort))?;
    Some((value - log_z).min(0.0))
}

/// The tables that do not sum out to one, give or take `room` in all, and what the variables of the others add to log Z once
/// their tables are gone. A variable sums out if it is not observed and its children all do.
fn relevant_factors(model: &Model, evidence: &Evidence, mut room: f64) -> (Vec<usize>, f64) {
    let (graph, count) = (model.graph(), model.variable_count());
    let (mut tables, mut children) = (vec![0; count], vec![0; count]);
    for factor in 0..count {
        let (&child, parents) = graph.scope(factor).split_last().expect("a table has a child");
        tables[child] = factor;
        for &parent in parents {
            children[parent] += 1;
        }
    }
    let mut leaves = Vec::from_iter((0..count).filter(|&variable| children[variable] == 0));
    let (mut is_relevant, mut barren) = (vec![true; count], 0.0);
    while let Some(leaf) = leaves.pop() {
        let (factor, states) = (graph.factor(tables[leaf]), model.domains()[leaf]);
        let Some(scores) = factor.table.as_dense() else { continue };
        // Published tables are rounded, and their rows may miss one.
        let miss = |row: &[f64]| (row.iter().map(|&score| exp(score)).sum::<f64>() - 1.0).abs();
        let error = scores.chunks_exact(states).map(miss).fold(0.0, f64::max);
        if evidence.state(leaf).is_none() && error <= room {
            is_relevant[tables[leaf]] = false;
            room -= error;
            barren += (states as f64).ln();
            for &parent in &factor.scope[..factor.scope.len() - 1] {
                children[parent] -= 1;
                if children[parent] == 0 {
                    leaves.push(parent);
                }
            }
        }
    }
    ((0..count).filter(|&factor| is_relevant[factor]).collect(), barren)
}
