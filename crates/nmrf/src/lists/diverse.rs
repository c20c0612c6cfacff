//! Good assignments that lie apart. Each is the best of those that are far enough from all before it.
//!
//! For each earlier assignment, a chain of further variables counts the changes from it, up to the distance.
//!
//! # References
//!
//! Batra, Yadollahpour, Guzman-Rivera and Shakhnarovich, "Diverse M-best solutions in Markov random
//! fields". Ruffini and others, "Guaranteed diversity and optimality in cost function network based
//! computational protein design methods".

use nmrf_core::{Budget, Evidence, Model, ModelError, Network, Status, Table, Unit};
use nmrf_graph::Graph;
use nmrf_reduce::variable_graph;

use crate::ranking::difference;
use crate::report::Top;
use crate::{Options, Selection};

/// Up to `count` assignments, every two of which differ in `distance` variables or more.
///
/// The first is the best. Each later one is the best of those that are so far from all before it, and
/// is optimal if that is proved. They share a time limit evenly.
///
/// ```
/// use nmrf::{Budget, Evidence, Model, Options, Table};
///
/// let mut model = Model::new();
/// for cost in [1.0, 2.0, 3.0] {
///     let variable = model.add_variable(2)?;
///     model.add_factor(&[variable], Table::costs(&[0.0, cost]))?;
/// }
/// let apart = nmrf::diverse(&model, &Evidence::new(), 3, 2, &Options::default(), &Budget::default())?;
/// let all = Vec::from_iter(apart.ranks.iter().map(|rank| apart.assignment(rank)));
/// assert_eq!(all, [[0, 0, 0], [1, 1, 0], [1, 0, 1]]);
/// # Ok::<(), nmrf::ModelError>(())
/// ```
///
/// # Errors
/// If the chains do not fit in the budget's memory, or pass the limits of a model.
///
/// # Panics
/// If `evidence` or the options' start was made for a model with other variables.
pub fn diverse(
    model: &Model,
    evidence: &Evidence,
    count: usize,
    distance: usize,
    options: &Options,
    budget: &Budget,
) -> Result<Top, ModelError> {
    if distance <= 1 {
        return Ok(super::best_assignments(
            model,
            evidence,
            Selection::top(count),
            options,
            budget,
        ));
    }
    let budget = budget.start().without_audience();
    let share = |listed: usize| budget.share(1.0 / count.saturating_sub(listed).max(1) as f64);
    let best = crate::map(model, evidence, options, &share(0));
    let Some(first) = best.solution() else {
        let is_exhaustive = best.status() == Status::Infeasible;
        return Ok(Top::new(best, Vec::new(), is_exhaustive).apart());
    };
    let chain = chain_order(model, evidence);
    let options = options.clone().without_start();
    let (mut extended, mut last) = (model.clone(), first.clone());
    let (mut others, mut is_exhaustive) = (Vec::new(), distance > chain.len());
    while 1 + others.len() < count && !is_exhaustive && !budget.is_exhausted() {
        keep_away(&mut extended, &chain, &last, distance, model.bytes() + budget.memory() / 4)?;
        let next = crate::map(&extended, evidence, &options, &share(1 + others.len()));
        is_exhaustive = next.status() == Status::Infeasible;
        let Some(states) = next.solution() else { break };
        last = states[..model.variable_count()].to_vec();
        others.push(next.map(|_| difference(first, &last)));
    }
    Ok(Top::new(best, others, is_exhaustive).apart())
}

/// The variables that can change, depth first, so that a chain follows the model and widens it little.
fn chain_order(model: &Model, evidence: &Evidence) -> Vec<usize> {
    let graph: Graph = variable_graph(&Network::from_model(model, evidence).0);
    let mut is_seen = vec![false; graph.vertex_count()];
    let mut stack = Vec::from_iter((0..graph.vertex_count()).rev());
    let mut order = Vec::new();
    while let Some(vertex) = stack.pop() {
        if !is_seen[vertex] {
            is_seen[vertex] = true;
            order.push(vertex);
            stack.extend(graph.neighbors(vertex).rev().filter(|&neighbor| !is_seen[neighbor]));
        }
    }
    order.retain(|&at| {
        at < model.variable_count() && model.domains()[at] > 1 && evidence.state(at).is_none()
    });
    order
}

/// Forbids the assignments that differ from `assignment` in fewer than `distance` of the variables in `chain`.
fn keep_away(
    model: &mut Model,
    chain: &[usize],
    assignment: &[usize],
    distance: usize,
    most_bytes: usize,
) -> Result<(), ModelError> {
    // A counter's states are the counts that are possible so far, and that can still reach the distance.
    let counts = |seen: usize| distance.saturating_sub(chain.len() - seen)..=seen.min(distance);
    let mut counter = model.add_variable(1)?;
    for (seen, &variable) in chain.iter().enumerate() {
        let (before, after) = (counts(seen), counts(seen + 1));
        let next = model.add_variable(after.clone().count())?;
        let mut tuples = Vec::new();
        for (state_before, count) in before.enumerate() {
            for state in 0..model.domains()[variable] {
                let count = distance.min(count + usize::from(state != assignment[variable]));
                if after.contains(&count) {
                    tuples.extend([state_before, state, count - after.start()]);
                }
            }
        }
        let zeros = vec![0.0; tuples.len() / 3];
        let table = Table::sparse(Unit::LogPotential, f64::NEG_INFINITY, &tuples, &zeros);
        model.add_factor(&[counter, variable, next], table)?;
        if model.bytes() > most_bytes {
            return Err(ModelError::TooLarge {
                what: "bytes for the distances",
                limit: most_bytes,
            });
        }
        counter = next;
    }
    Ok(())
}
