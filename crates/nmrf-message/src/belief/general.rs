//! Belief propagation on any factor graph.
//!
//! What is kept is the message from each variable to each factor, as logarithms whose largest is
//! zero. A visit to a variable works out the messages from its factors, and its answers to them.

use nmrf_core::semiring::{LEAST_SAFE_LOG, LogMax, LogSum, Semiring, SumProduct, exp};
use nmrf_core::{
    Evidence, Factor, FactorGraph, Incidence, Marginals, Meter, Model, Posterior, Slot, Unit,
};
use pulp::Arch;

use super::factors::{Inbox, Scratch};
use super::schedule::{Kernel, Topology};

const NEVER: f64 = f64::NEG_INFINITY;
/// On a cycle, a message may fall without end. It stops here, so that only a true zero is one.
const LOWEST: f64 = -1e295;
/// A pass over a factor takes the square of its scope, so once the budget has run out, beliefs do
/// without those on more variables than this.
const LONGEST_LATE_SCOPE: usize = 256;
/// The ticks for each number of a table that is not dense, whose message is put together from slabs.
const SLAB_WORK: usize = 16;

/// Sum-product or max-product, on logarithms.
pub(super) trait Rule: Semiring<Value = f64> {
    /// Whether messages are quicker to work out on probabilities.
    const IS_SUM: bool;
}

impl Rule for LogSum {
    const IS_SUM: bool = true;
}

impl Rule for LogMax {
    const IS_SUM: bool = false;
}

/// The factors on two or more variables that are not observed.
pub(super) struct Links {
    /// Their scopes, on the model's tables less each one's best entry.
    scores: FactorGraph<f64>,
    incidence: Incidence,
    is_observed: Vec<bool>,
    count: usize,
}

pub(super) struct Messages<S> {
    links: Links,
    /// The exponentials of the tables, for sum-product.
    tables: FactorGraph<f64>,
    /// The least finite entry of each table.
    table_floors: Vec<f64>,
    /// A change in a message below this level is no change that a table could bring to light.
    negligible: f64,
    constant: f64,
    /// The sum of all other factors, for each state. Any table of that shape will do to hold it.
    unaries: Marginals,
    /// For each slot: where its message starts, and the least finite entry of that.
    starts: Vec<usize>,
    floors: Vec<f64>,
    logs: Vec<f64>,
    probabilities: Vec<f64>,
    /// For the current variable: its unary scores and then each factor's message, and running sums.
    received: Vec<f64>,
    sums: Vec<f64>,
    scratch: Scratch,
    arch: Arch,
    rule: std::marker::PhantomData<S>,
}

impl Topology for Links {
    fn variable_count(&self) -> usize {
        self.is_observed.len()
    }

    fn links(&self) -> usize {
        self.count
    }

    fn degree(&self, variable: usize) -> usize {
        self.slots(variable).len()
    }

    fn neighbors(&self, variable: usize, is_crossed: &mut Vec<bool>, mut visit: impl FnMut(usize)) {
        is_crossed.resize(self.scores.factor_count(), false);
        for &slot in self.slots(variable) {
            if !std::mem::replace(&mut is_crossed[slot.factor()], true) {
                self.others(slot).for_each(&mut visit);
            }
        }
    }
}

impl Links {
    /// An observed variable never has anything new to say, so it cuts the cycles through it.
    #[inline]
    fn slots(&self, variable: usize) -> &[Slot] {
        if self.is_observed[variable] { &[] } else { self.incidence.of(variable) }
    }

    #[inline]
    fn others(&self, slot: Slot) -> impl Iterator<Item = usize> {
        let scope = self.scores.scope(slot.factor());
        scope
            .iter()
            .copied()
            .filter(move |&own| own != scope[slot.position()] && !self.is_observed[own])
    }

    #[inline]
    fn index(&self, slot: Slot) -> usize {
        self.scores.slots(slot.factor()).start + slot.position()
    }
}

impl<S: Rule> Messages<S> {
    pub fn new(model: &Model, evidence: &Evidence) -> Self {
        let domains = model.domains();
        let observed = Vec::from_iter(
            (0..domains.len()).map(|own| evidence.state(own).or((domains[own] == 1).then_some(0))),
        );
        let (mut scores, mut constant) = (model.graph().clone(), 0.0);
        let free = |factor: usize| {
            model.graph().scope(factor).iter().copied().filter(|&own| observed[own].is_none())
        };
        let mut unaries = Marginals::zeros(domains);
        for (index, factor) in
            model.graph().factors().enumerate().filter(|&(own, _)| free(own).nth(1).is_none())
        {
            let entry =
                |state| factor.entry(domains, |at| observed[factor.scope[at]].unwrap_or(state));
            match free(index).next() {
                Some(own) => unaries[own]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(state, score)| *score += entry(state)),
                None => constant += entry(0),
            }
        }
        scores.retain_factors(|factor| free(factor).nth(1).is_some());
        let (mut table_floors, mut tables) = (Vec::new(), FactorGraph::default());
        for (table, uses) in scores.table_uses().into_iter().enumerate() {
            let [least, best] = scores.table(table).allowed_range().unwrap_or([NEVER; 2]);
            let shifted =
                |score: f64| if score == NEVER { NEVER } else { (score - best).max(LOWEST) };
            scores.map_table(table, shifted);
            let floor = if least == NEVER { 0.0 } else { shifted(least) };
            constant += if uses > 0 { f64::from(uses) * best } else { 0.0 };
            table_floors.push(if uses > 0 { floor } else { 0.0 });
            if S::IS_SUM {
                tables.push_converted(scores.table(table), |from, to| {
                    to.extend(from.iter().map(|&score| exp(score)))
                });
            }
        }
        let (mut starts, mut logs) = (vec![0], Vec::new());
        for &variable in scores.slot_variables() {
            let allows = |state| observed[variable].is_none_or(|own| own == state);
            logs.extend(
                (0..domains[variable]).map(|state| if allows(state) { 0.0 } else { NEVER }),
            );
            starts.push(logs.len());
        }
        for (variable, state) in evidence.iter() {
            unaries[variable].fill(NEVER);
            unaries[variable][state] = 0.0;
        }
        let count = (0..model.factor_count()).map(|own| free(own).count().saturating_sub(1)).sum();
        let is_observed = observed.iter().map(Option::is_some).collect();
        let lowest_unary = unaries.iter().map(|own| normalize(&mut own.to_vec()).1);
        Self {
            negligible: 4.0 * table_floors.iter().copied().chain(lowest_unary).fold(0.0, f64::min)
                - 50.0,
            floors: vec![0.0; starts.len() - 1],
            probabilities: logs.iter().filter(|_| S::IS_SUM).map(|&log| exp(log)).collect(),
            links: Links { incidence: Incidence::new(&scores), scores, is_observed, count },
            tables,
            table_floors,
            constant,
            unaries,
            starts,
            logs,
            received: Vec::new(),
            sums: Vec::new(),
            scratch: Scratch::default(),
            arch: Arch::new(),
            rule: std::marker::PhantomData,
        }
    }

    /// Fills `received` for `variable`, and `sums` with the total of each row and all after it.
    /// Factors on more than `longest` variables say nothing. Returns the ticks that this took.
    #[inline(always)]
    fn receive(&mut self, variable: usize, longest: usize) -> usize {
        let (graph, slots) = (&self.links.scores, self.links.slots(variable));
        let (domains, states, mut work) = (graph.domains(), graph.domains()[variable], 0);
        self.received.clear();
        self.received.extend_from_slice(&self.unaries[variable]);
        self.received.resize(states * (1 + slots.len()), 0.0);
        // Rows of probabilities from this one on are waiting for their logarithms.
        let mut waiting = 1;
        for (row, slot) in (1..).zip(slots) {
            let (scope, table) = (graph.slots(slot.factor()), graph.table_index(slot.factor()));
            if scope.len() > longest {
                self.received[row * states..][..states].fill(1.0);
                continue;
            }
            let messages = self.starts[scope.start]..self.starts[scope.end];
            let per_number = if graph.table(table).as_dense().is_some() { 1 } else { SLAB_WORK };
            work += 16 + messages.len() + per_number * graph.table(table).stored_size();
            let floor = self.table_floors[table] + self.floors[scope.clone()].iter().sum::<f64>();
            let (earlier, result) = self.received[..(row + 1) * states].split_at_mut(row * states);
            // Long scopes could overflow instead, which only sparse tables are able to have.
            if S::IS_SUM && floor >= LEAST_SAFE_LOG && scope.len() <= 32 {
                let factor =
                    Factor { scope: graph.scope(slot.factor()), table: self.tables.table(table) };
                let inbox = Inbox { domains, messages: &self.probabilities[messages] };
                self.scratch.message::<SumProduct>(factor, inbox, slot.position(), result);
            } else {
                let inbox = Inbox { domains, messages: &self.logs[messages] };
                self.scratch.message::<S>(
                    graph.factor(slot.factor()),
                    inbox,
                    slot.position(),
                    result,
                );
                take_logarithms(&mut earlier[waiting * states..]);
                waiting = row + 1;
            }
        }
        take_logarithms(&mut self.received[waiting * states..]);
        self.sums.clear();
        self.sums.extend_from_slice(&self.received);
        self.sums.resize(self.received.len() + states, 0.0);
        (0..self.received.len()).rev().for_each(|at| self.sums[at] += self.sums[at + states]);
        work
    }

    /// The beliefs, and the Bethe estimate.
    ///
    /// Where messages have settled, that is `Σ ln Zᵥ - Σ (arity - 1) ln Z_f`, which the last small changes
    /// hardly move. Elsewhere that sum can be anything, so it is the beliefs' own score and entropy.
    pub fn posterior(&mut self, has_settled: bool, meter: &mut Meter<'_>) -> Posterior {
        let mut marginals = Marginals::zeros(self.links.scores.domains());
        let (mut log_z, mut joint) = (self.constant, Vec::new());
        for variable in 0..self.links.variable_count() {
            let is_late = !has_settled && meter.is_stopped();
            let longest = if is_late { LONGEST_LATE_SCOPE } else { usize::MAX };
            let work = self.receive(variable, longest);
            meter.count(work);
            let belief = &self.sums[..marginals[variable].len()];
            let total = belief.iter().copied().fold(NEVER, S::plus);
            if total == NEVER || log_z == NEVER {
                return Posterior::IMPOSSIBLE;
            }
            marginals.set_from_scores(variable, belief);
            let is_by_beliefs = S::IS_SUM && !has_settled;
            let entropy = if is_by_beliefs { entropy(&marginals[variable]) } else { 0.0 };
            let mut share =
                if is_by_beliefs { mean(belief, &self.unaries[variable]) + entropy } else { total };
            let rows = self.received.chunks_exact(belief.len()).skip(1);
            for (row, &slot) in rows.zip(self.links.slots(variable)) {
                if self.links.scores.scope(slot.factor()).len() > longest {
                    continue;
                }
                let sent = &self.logs[self.starts[self.links.index(slot)]..];
                joint.clear();
                joint.extend(row.iter().zip(sent).map(|(from, to)| from + to));
                let total = joint.iter().copied().fold(NEVER, S::plus);
                if total == NEVER {
                    return Posterior::IMPOSSIBLE;
                }
                let others = self.links.others(slot).count() as f64;
                share += if is_by_beliefs {
                    total / (others + 1.0) - mean(&joint, sent) - entropy
                } else {
                    -total * others / (others + 1.0)
                };
            }
            log_z += share;
        }
        if log_z == NEVER {
            Posterior::IMPOSSIBLE
        } else {
            Posterior { log_z, marginals: Some(marginals) }
        }
    }

    /// Gives each variable of `order` in turn its best state, and tells its factors so.
    pub fn decode(mut self, order: &[usize], meter: &mut Meter<'_>) -> Option<Vec<usize>> {
        let mut assignment = vec![0; order.len()];
        for &variable in order {
            let longest = if meter.is_stopped() { LONGEST_LATE_SCOPE } else { usize::MAX };
            let work = self.receive(variable, longest);
            meter.count(work);
            let states = 0..self.unaries[variable].len();
            let best = states.rev().max_by(|&a, &b| self.sums[a].total_cmp(&self.sums[b]))?;
            if self.sums[best] == NEVER {
                return None;
            }
            assignment[variable] = best;
            for index in self.links.slots(variable).iter().map(|&slot| self.links.index(slot)) {
                self.logs[self.starts[index]..self.starts[index + 1]].fill(NEVER);
                self.logs[self.starts[index] + best] = 0.0;
            }
        }
        Some(assignment)
    }

    #[inline(always)]
    fn answer(&mut self, variable: usize, damping: f64, mut changed: impl FnMut(usize, f64)) {
        let states = self.unaries[variable].len();
        let (earlier, rows) = self.received.split_at_mut(states);
        for (row, &slot) in self.links.slots(variable).iter().enumerate() {
            // The sum of the later rows becomes the message.
            let new = &mut self.sums[(row + 2) * states..][..states];
            for ((new, earlier), own) in
                new.iter_mut().zip(&mut *earlier).zip(&rows[row * states..])
            {
                *new += *earlier;
                *earlier += own;
            }
            let index = self.links.index(slot);
            self.floors[index] = normalize(new).1;
            let (old, mut change) = (&mut self.logs[self.starts[index]..][..states], 0.0);
            for (old, &new) in old.iter_mut().zip(&*new) {
                let [from, to] = [*old, new].map(|log| LogMax::plus(log, self.negligible));
                let is_new_zero = new == NEVER && *old != NEVER;
                change = LogMax::plus(change, if is_new_zero { 1.0 } else { (to - from).abs() });
                *old = if damping > 0.0 { damping * *old + (1.0 - damping) * new } else { new };
            }
            if damping > 0.0 {
                self.floors[index] = normalize(old).1;
            }
            if S::IS_SUM {
                let probabilities = &mut self.probabilities[self.starts[index]..];
                for (probability, &log) in probabilities.iter_mut().zip(&*old) {
                    *probability = exp(log);
                }
            }
            self.links.others(slot).for_each(|other| changed(other, change));
        }
    }
}

impl<S: Rule> Kernel for Messages<S> {
    fn graph(&self) -> &impl Topology {
        &self.links
    }

    fn send(&mut self, variable: usize, damping: f64, changed: impl FnMut(usize, f64)) -> usize {
        self.arch.dispatch(
            #[inline(always)]
            || {
                let work = self.receive(variable, usize::MAX);
                self.answer(variable, damping, changed);
                work + 8
            },
        )
    }
}

/// The mean of `values` under the distribution that is proportional to the exponentials of `logs`.
fn mean(logs: &[f64], values: &[f64]) -> f64 {
    let best = logs.iter().copied().fold(NEVER, LogMax::plus);
    let (mut sum, mut total) = (0.0, 0.0);
    for (&log, &value) in logs.iter().zip(values) {
        let weight = exp(log - best);
        if weight > 0.0 {
            sum += weight * value;
            total += weight;
        }
    }
    sum / total
}

fn entropy(probabilities: &[f64]) -> f64 {
    probabilities.iter().filter(|&&p| p > 0.0).map(|&p| -p * p.ln()).sum()
}

#[inline(always)]
fn take_logarithms(probabilities: &mut [f64]) {
    if !probabilities.is_empty() {
        Unit::Probability.convert_to_scores(probabilities);
    }
}

/// Subtracts the best score from all. Returns it, and the least finite score that results.
#[inline(always)]
fn normalize(scores: &mut [f64]) -> (f64, f64) {
    let (best, mut floor) = (scores.iter().copied().fold(NEVER, LogMax::plus), 0.0);
    for score in scores {
        let shifted = if *score == NEVER { 0.0 } else { LogMax::plus(*score - best, LOWEST) };
        floor = if shifted < floor { shifted } else { floor };
        *score = if *score == NEVER { NEVER } else { shifted };
    }
    (best, floor)
}
