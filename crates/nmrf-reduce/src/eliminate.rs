//! Variable elimination: replaces the factors of a variable by their maximum over its states.
//!
//! # References
//!
//! Dechter, "Bucket elimination: a unifying framework for reasoning".

use std::collections::VecDeque;

use nmrf_core::{Marginalizer, Meter, Network, Stopped, Weight, table_size};

use crate::Lift;
use crate::bucket::Bucket;
use crate::lift::{Elimination, Record};
use crate::restrict::restrict_metered;

const END: u32 = u32::MAX;
/// An elimination of this much work is cheap whatever it replaces.
const SMALL_WORK: usize = 128;
/// A larger one is cheap if it costs no more than this many passes over the factors that it replaces.
const CHEAP_PASSES: usize = 6;

/// Eliminates the variables of `order` in turn, and returns the rest of the network. That includes
/// those that were not reached, if the meter stops. [`Plan`](crate::Plan) tells the cost beforehand.
pub fn eliminate(
    network: Network,
    order: &[usize],
    lift: &mut Lift,
    meter: &mut Meter<'_>,
) -> Network {
    let mut rank = vec![usize::MAX; network.variable_count()];
    order.iter().enumerate().for_each(|(position, &variable)| rank[variable] = position);
    let mut eliminator = Eliminator::new(network);
    for &variable in order {
        eliminator.gather(variable, usize::MAX, usize::MAX);
        // The next variable to go changes slowest, so that the rest of the table is read in runs.
        eliminator.scope.sort_unstable_by_key(|&other| rank[other]);
        if eliminator.eliminate(variable, meter).is_err() {
            break;
        }
    }
    eliminator.finish(lift, meter)
}

/// Eliminates variables for as long as that makes no factor of a higher order and costs little.
/// Trees and series-parallel networks vanish, in linear time.
pub fn eliminate_cheap(network: Network, lift: &mut Lift, meter: &mut Meter<'_>) -> Network {
    let mut queue: VecDeque<usize> = (0..network.variable_count()).collect();
    let mut queued = vec![true; network.variable_count()];
    let mut eliminator = Eliminator::new(network);
    while let Some(variable) = queue.pop_front() {
        queued[variable] = false;
        if meter.tick(1).is_err() {
            break;
        }
        if eliminator.gather(variable, meter.tuning().longest_bucket, 8)
            && eliminator.is_cheap(variable)
        {
            if eliminator.eliminate(variable, meter).is_err() {
                break;
            }
            queue.extend(
                eliminator
                    .scope
                    .iter()
                    .filter(|&&other| !std::mem::replace(&mut queued[other], true)),
            );
        }
    }
    eliminator.finish(lift, meter)
}

struct Eliminator {
    network: Network,
    /// The slots of each variable as a linked list: its first slot, and each slot's factor and successor.
    first: Vec<u32>,
    links: Vec<(u32, u32)>,
    consumed: Vec<bool>,
    record: Elimination,
    /// The factors of the current variable, and their other variables.
    factors: Vec<usize>,
    scope: Vec<usize>,
    in_scope: Vec<bool>,
    bucket: Bucket,
    marginalizer: Marginalizer,
    offsets: Vec<Weight>,
    marginal: Vec<Weight>,
}

impl Eliminator {
    fn new(network: Network) -> Self {
        let mut eliminator = Self {
            first: vec![END; network.variable_count()],
            links: Vec::with_capacity(network.graph.slot_variables().len()),
            consumed: Vec::with_capacity(network.graph.factor_count()),
            record: Elimination::default(),
            factors: Vec::new(),
            scope: Vec::new(),
            in_scope: vec![false; network.variable_count()],
            bucket: Bucket::default(),
            marginalizer: Marginalizer::default(),
            offsets: Vec::new(),
            marginal: Vec::new(),
            network,
        };
        (0..eliminator.network.graph.factor_count()).for_each(|factor| eliminator.link(factor));
        eliminator
    }

    fn link(&mut self, factor: usize) {
        self.consumed.push(false);
        for &variable in self.network.graph.scope(factor) {
            let next = std::mem::replace(&mut self.first[variable], self.links.len() as u32);
            self.links.push((factor as u32, next));
        }
    }

    /// Finds the factors and the neighbours of `variable`. False if there are more than asked for.
    fn gather(&mut self, variable: usize, most_factors: usize, most_neighbors: usize) -> bool {
        self.scope.drain(..).for_each(|other| self.in_scope[other] = false);
        self.factors.clear();
        let (mut previous, mut slot) = (END, self.first[variable]);
        while slot != END {
            let (factor, next) = self.links[slot as usize];
            if self.consumed[factor as usize] {
                *if previous == END {
                    &mut self.first[variable]
                } else {
                    &mut self.links[previous as usize].1
                } = next;
            } else {
                previous = slot;
                self.factors.push(factor as usize);
                for &other in self.network.graph.scope(factor as usize) {
                    if other != variable && !std::mem::replace(&mut self.in_scope[other], true) {
                        self.scope.push(other);
                    }
                    if self.factors.len() > most_factors || self.scope.len() > most_neighbors {
                        return false;
                    }
                }
            }
            slot = next;
        }
        true
    }

    fn is_cheap(&self, variable: usize) -> bool {
        let graph = &self.network.graph;
        let arity = self.factors.iter().map(|&factor| graph.scope(factor).len()).max().unwrap_or(0);
        let work =
            table_size(graph.domains(), &self.scope).saturating_mul(graph.domains()[variable]);
        let replaced: usize = self.factors.iter().map(|&factor| graph.stored_size(factor)).sum();
        self.is_leaf()
            || (self.scope.len() <= arity && work <= SMALL_WORK.max(CHEAP_PASSES * replaced))
    }

    fn is_leaf(&self) -> bool {
        self.factors.len() <= 1 && self.scope.len() <= 1
    }

    /// Eliminates `variable`, whose factors have been gathered. If stopped, it changes no score.
    fn eliminate(&mut self, variable: usize, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        meter.tick(self.network.domains()[variable])?;
        self.network.normalize_unary(variable);
        if !self.is_leaf() {
            self.replace_bucket(variable, meter)?;
        } else if let [factor] = self.factors[..] {
            meter.count(self.network.factor_work(factor));
            self.fold_leaf(variable, factor);
        }
        if let Some(log) = meter.log() {
            log.eliminate(variable, &self.scope);
        }
        let start = self.record.factors.len();
        self.record.factors.extend(&self.factors);
        self.record.buckets.push((variable, start..self.record.factors.len()));
        self.record.unaries.extend(self.network.unary(variable));
        self.factors.iter().for_each(|&factor| self.consumed[factor] = true);
        self.network.unary_mut(variable).fill(0);
        self.network.fix(variable, 0);
        Ok(())
    }

    /// Any kind of table will do here, so a chain of Potts tables is never expanded.
    fn fold_leaf(&mut self, variable: usize, factor: usize) {
        let (view, neighbor) = (self.network.graph.factor(factor), self.scope[0]);
        self.offsets.clear();
        view.scope.iter().for_each(|&member| self.offsets.extend(self.network.unary(member)));
        self.marginal.resize(self.network.domains()[neighbor], 0);
        let position = usize::from(view.scope[0] == variable);
        self.marginalizer.max_marginal(
            view,
            self.network.domains(),
            &self.offsets,
            position,
            &mut self.marginal,
        );
        self.network.add_unary(neighbor, self.marginal.iter().copied());
    }

    fn replace_bucket(&mut self, variable: usize, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        for &factor in &self.factors {
            let view = self.network.graph.factor(factor);
            if view.table.as_dense().is_none() {
                meter.tick(view.size(self.network.domains()) / 2)?;
                self.network.graph.unshare(factor);
            }
        }
        self.offsets.clear();
        self.offsets.extend(self.network.unary(variable));
        let graph = &mut self.network.graph;
        let table = self.bucket.maximize(
            graph,
            variable,
            &self.offsets,
            &self.factors,
            &self.scope,
            meter,
        )?;
        if let [neighbor] = self.scope[..] {
            self.marginal.clear();
            self.marginal.extend(graph.dense(table));
            self.network.add_unary(neighbor, self.marginal.iter().copied());
        } else {
            let factor = graph.push_factor(self.scope.iter().copied(), table);
            self.link(factor);
        }
        Ok(())
    }

    fn finish(self, lift: &mut Lift, meter: &mut Meter<'_>) -> Network {
        let Self { mut network, mut record, consumed, .. } = self;
        if record.buckets.is_empty() {
            return network;
        }
        let domains = network.domains().to_vec();
        if consumed.iter().all(|&consumed| consumed) {
            record.graph =
                std::mem::replace(&mut network.graph, nmrf_core::FactorGraph::new(domains));
        } else {
            record.graph =
                network.graph.extract(domains, record.factors.iter().copied(), |variable| variable);
            record.factors = (0..record.factors.len()).collect();
            network.graph.retain_factors(|factor| !consumed[factor]);
        }
        lift.push(Record::Elimination(Box::new(record)));
        restrict_metered(network, lift, meter)
    }
}
