//! The assignments of a model from the most probable down.

use std::collections::HashSet;

use nmrf_core::{Budget, Evidence, Model, Network, Outcome, Quantization, Refiner, Rounding, Sum};
use nmrf_map::ranking::{Found, best_assignments};
use nmrf_reduce::Change;

use crate::Options;
use crate::pipeline::pipeline;
use crate::rescoring::Rescorer;

/// How many assignments the first search looks for, if it is not told, and the most if it is.
const FIRST_COUNT: usize = 8;
const LARGEST_FIRST_COUNT: usize = 1 << 17;
/// Each later search looks for this many times as many.
const GROWTH: usize = 8;

/// The assignments that agree with `evidence` and are not forbidden, from the most probable down.
///
/// They are distinct, and ties are all kept. Each comes with a bound on itself and all that have not
/// been listed before it, so its [`status`](Outcome::status) is `Optimal` exactly if its rank is proved.
/// Once the budget has run out, the list ends with the best that were found.
///
/// ```
/// use nmrf::{Budget, Evidence, Model, Options, Table};
///
/// let mut model = Model::new();
/// let [a, b] = [model.add_variable(2)?, model.add_variable(2)?];
/// model.add_factor(&[a, b], Table::probabilities(&[5.0, 0.0, 3.0, 4.0]))?;
///
/// let (evidence, options, budget) = (Evidence::new(), Options::default(), Budget::default());
/// let ranking = nmrf::ranking(&model, &evidence, &options, &budget);
/// let all: Vec<_> = ranking.map(|ranked| ranked.solution().unwrap().clone()).collect();
/// assert_eq!(all, [[0, 0], [1, 1], [1, 0]]);
/// # Ok::<(), nmrf::ModelError>(())
/// ```
///
/// # Panics
/// When advanced, if `evidence` or the options' start was made for a model with other variables.
pub fn ranking<'a>(
    model: &'a Model,
    evidence: &'a Evidence,
    options: &'a Options,
    budget: &Budget,
) -> Ranking<'a> {
    let budget = budget.start().without_solutions();
    Ranking {
        refiner: Refiner::new(model, evidence, &budget),
        problem: Problem { model, evidence, options, budget },
        limit: usize::MAX,
        count: FIRST_COUNT,
        first: None,
        ready: Vec::new(),
        listed: HashSet::new(),
        rest: None,
        is_finished: false,
    }
}

/// The iterator that [`ranking`] returns. It works in batches, each eight times the size of the last.
#[derive(Debug)]
#[must_use]
pub struct Ranking<'a> {
    problem: Problem<'a>,
    refiner: Refiner<'a>,
    limit: usize,
    /// How many assignments the next search looks for, the listed ones included.
    count: usize,
    /// What assignments are kept as changes to.
    first: Option<Vec<usize>>,
    /// The rest of the batch, best last.
    ready: Vec<Outcome<Vec<Change>>>,
    listed: HashSet<Vec<Change>>,
    rest: Option<Outcome<Vec<usize>>>,
    is_finished: bool,
}

#[derive(Clone, Debug)]
struct Problem<'a> {
    model: &'a Model,
    evidence: &'a Evidence,
    options: &'a Options,
    budget: Budget,
}

impl Ranking<'_> {
    /// The first `count` assignments. That is faster than [`take`](Iterator::take), as it sizes the batches.
    pub fn top(self, count: usize) -> Self {
        Self { limit: count, count: count.min(LARGEST_FIRST_COUNT), ..self }
    }

    /// Once the iterator has ended, an outcome without a solution for all assignments that it did not
    /// list. It is `Infeasible` if there are proved to be none, and otherwise has a bound on them.
    pub fn rest(&self) -> Option<&Outcome<Vec<usize>>> {
        self.rest.as_ref().filter(|_| self.ready.is_empty())
    }

    fn refill(&mut self) {
        let budget = self.problem.budget.clone();
        let count = self.count.max(self.listed.len() + 1).min(self.limit);
        self.count = count.saturating_mul(GROWTH);
        let (network, quantization) = self.refiner.whole();
        self.is_finished = self.search(network, &quantization, count);
        let mut rounding = quantization.fixed_point();
        // Huge numbers force a coarse scale. The leading assignments may be able to do without them.
        while !budget.is_exhausted()
            && let Some(leading) = self.coarsely_ranked(&rounding)
        {
            let last = &self.ready[self.ready.len() - leading];
            let (least, assignment) = (value_of(last), self.assignment_of(last));
            let Some((network, quantization)) = self.refiner.finer(&rounding, &assignment) else {
                break;
            };
            let (coarse, rest) = (std::mem::take(&mut self.ready), self.rest.take());
            self.search(network, &quantization, self.listed.len() + leading);
            rounding = quantization.fixed_point();
            // The finer network lacks the poorer assignments, so it says nothing of the end of the list.
            let poorer =
                self.ready.iter().take_while(|ranked| least.exceeds(value_of(ranked))).count();
            self.ready.drain(..poorer.min(self.ready.len().saturating_sub(1)));
            (self.rest, self.is_finished, self.count) = (rest, budget.is_exhausted(), count);
            if self.is_finished || self.ready.is_empty() {
                self.ready = coarse;
                break;
            }
        }
        if self.listed.is_empty() {
            self.lead_with_start(count);
        }
    }

    /// If `rounding` is too coarse for the next assignment: how many of the batch are about as good.
    fn coarsely_ranked(&self, rounding: &Rounding) -> Option<usize> {
        let next = value_of(self.ready.last()?);
        if !rounding.is_coarse(next.to_f64()) {
            return None;
        }
        let reach = 4.0 * rounding.excess() + 1024.0 * rounding.tolerance().stake(next.to_f64());
        Some(
            self.ready
                .iter()
                .rev()
                .take_while(|ranked| next.minus(value_of(ranked)) <= reach)
                .count(),
        )
    }

    /// Puts the options' start first, if rounding has hidden that it is better than all of the batch.
    fn lead_with_start(&mut self, count: usize) {
        let Problem { model, evidence, options, .. } = self.problem;
        let (Some(best), Some(first), Some(_)) = (self.ready.last(), &self.first, options.start())
        else {
            return;
        };
        let whole = best.clone().map(|changes| changed(first, &changes));
        let leader = whole.no_worse_than(options.start(), model, evidence);
        if value_of(&leader).exceeds(value_of(best)) {
            self.ready.push(leader.map(|assignment| difference(first, &assignment)));
            self.ready.drain(..self.ready.len().saturating_sub(count));
        }
    }

    fn assignment_of(&self, ranked: &Outcome<Vec<Change>>) -> Vec<usize> {
        let (first, changes) =
            self.first.as_ref().zip(ranked.solution()).expect("a batch has solutions");
        changed(first, changes)
    }

    /// Makes the next batch from the `count` best of `network`. True if no batch can follow.
    fn search(&mut self, network: Network, quantization: &Quantization, count: usize) -> bool {
        let Problem { model, options, budget, .. } = self.problem.clone();
        let budget = quantization.fixed_point().reporting(&budget);
        let meter = &mut budget.meter();
        let Found { reference, pool } = best_assignments(
            pipeline(options),
            network,
            quantization,
            count,
            options.start(),
            meter,
        );
        let route = meter.take_route();
        let (bound, is_full) = (pool.bound(), pool.is_full());
        let mut members = pool.into_members().peekable();
        if members.peek().is_some() {
            let first = self.first.get_or_insert_with(|| reference.clone());
            let offset = difference(first, &reference);
            let mut rescorer = Rescorer::new(model, reference);
            for (changes, score) in members {
                let value = rescorer.score(&changes);
                let changes = composed(first, &offset, changes);
                if value.to_f64().is_finite() && !self.listed.contains(&changes) {
                    let best = Some((changes, value));
                    let ranked = quantization.scored_outcome(best, bound.max(score), route.clone());
                    self.ready.push(ranked.with_work(meter.work()));
                }
            }
        }
        // The user's own numbers have the last word on the order.
        self.ready.sort_by(|a, b| {
            value_of(b).split().partial_cmp(&value_of(a).split()).expect("values are finite")
        });
        self.ready.truncate(count - self.listed.len());
        self.ready.reverse();
        self.rest = Some(quantization.scored_outcome(None, bound, route).with_work(meter.work()));
        !is_full || budget.is_exhausted()
    }
}

impl Ranking<'_> {
    /// The next assignment as its changes to the [`reference`](Self::reference), in ascending order.
    pub(crate) fn next_changes(&mut self) -> Option<Outcome<Vec<Change>>> {
        if self.listed.len() >= self.limit {
            return None;
        }
        if self.ready.is_empty() && !self.is_finished {
            self.refill();
        }
        let ranked = self.ready.pop()?;
        self.listed.extend(ranked.solution().cloned());
        Some(ranked)
    }

    /// An assignment that is about as good as the best. It is empty until one has been listed.
    pub(crate) fn reference(&self) -> &[usize] {
        self.first.as_deref().unwrap_or_default()
    }
}

impl Iterator for Ranking<'_> {
    type Item = Outcome<Vec<usize>>;

    fn next(&mut self) -> Option<Self::Item> {
        let ranked = self.next_changes()?;
        Some(ranked.map(|changes| changed(self.reference(), &changes)))
    }
}

fn value_of<S>(ranked: &Outcome<S>) -> Sum {
    ranked.fine_value().expect("a batch has solutions")
}

pub(crate) fn changed(reference: &[usize], changes: &[Change]) -> Vec<usize> {
    let mut assignment = reference.to_vec();
    for &(variable, state) in changes {
        assignment[variable as usize] = state as usize;
    }
    assignment
}

/// Where `base`, after the `earlier` changes and then the `later`, differs from what it was.
pub(crate) fn composed(base: &[usize], earlier: &[Change], mut later: Vec<Change>) -> Vec<Change> {
    if earlier.is_empty() {
        return later;
    }
    later.extend_from_slice(earlier);
    later.sort_by_key(|&(variable, _)| variable);
    later.dedup_by_key(|&mut (variable, _)| variable);
    later.retain(|&(variable, state)| base[variable as usize] != state as usize);
    later
}

pub(crate) fn difference(reference: &[usize], assignment: &[usize]) -> Vec<Change> {
    let pairs = reference.iter().zip(assignment).zip(0..);
    pairs.filter(|((a, b), _)| a != b).map(|((_, &state), at)| (at, state as u32)).collect()
}
