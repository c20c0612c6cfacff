//! Counts the assignments of a narrow network that score more than a floor, without listing them.
//!
//! After exact elimination, an assignment scores the optimum less a loss for each variable, which depends
//! only on that variable's context. A pass down the elimination tree finds the contexts that a wanted
//! assignment can reach. A pass back up counts the assignments below each, by their total loss.
//!
//! # Complexity
//!
//! One elimination. Then, for each context that is reached, about the square of the number of distinct
//! losses that are allowed. For the best assignments alone, that is one.

use nmrf_core::{Claim, Meter, Network, Stopped, Weight, is_forbidden};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::MiniBuckets;

/// About the bytes of one context, or of one count.
const ENTRY_BYTES: usize = 96;

/// How many assignments have each loss, in ascending order of that.
type Histogram = Vec<(Weight, BigUint)>;

/// How many assignments of `network` score more than `floor`. It eliminates the variables in `order`.
///
/// # Errors
/// If the meter stops, or the counts do not fit in its memory.
pub fn count_above(
    network: &Network,
    order: &[usize],
    floor: Weight,
    meter: &mut Meter<'_>,
) -> Result<BigUint, Stopped> {
    let buckets = MiniBuckets::new(network, order, usize::MAX, meter)?;
    if buckets.bound <= floor || is_forbidden(buckets.bound) {
        return Ok(BigUint::ZERO);
    }
    let mut counter = Counter::new(&buckets, buckets.bound - floor - 1, meter)?;
    for &variable in order.iter().rev() {
        counter.reach_children(variable, meter)?;
    }
    let mut total = vec![(0, BigUint::from(1_u8))];
    for &variable in order {
        counter.count_subtree(variable, meter)?;
        if buckets.nodes[variable].context.is_empty() {
            total = product(&total, &counter.histograms[variable][&0], counter.allowance, meter)?;
        }
    }
    Ok(total.into_iter().map(|(_, count)| count).sum())
}

struct Counter<'a> {
    buckets: &'a MiniBuckets,
    /// The most that a wanted assignment loses.
    allowance: Weight,
    children: Vec<Vec<usize>>,
    /// For each variable, by the index of its context: the least that is lost on the way there.
    reached: Vec<FxHashMap<usize, Weight>>,
    /// Likewise, the assignments of its subtree.
    histograms: Vec<FxHashMap<usize, Histogram>>,
    assignment: Vec<usize>,
    scores: Vec<Weight>,
    memory: Claim,
}

impl<'a> Counter<'a> {
    fn new(
        buckets: &'a MiniBuckets,
        allowance: Weight,
        meter: &Meter<'_>,
    ) -> Result<Self, Stopped> {
        let count = buckets.nodes.len();
        let (mut children, mut reached) =
            (vec![Vec::new(); count], vec![FxHashMap::default(); count]);
        for (variable, node) in buckets.nodes.iter().enumerate() {
            match node.context.first() {
                Some(&parent) => children[parent].push(variable),
                None => _ = reached[variable].insert(0, 0),
            }
        }
        Ok(Self {
            buckets,
            allowance,
            children,
            reached,
            histograms: vec![FxHashMap::default(); count],
            assignment: vec![0; count],
            scores: Vec::new(),
            memory: meter.claim(0).ok_or(Stopped)?,
        })
    }

    fn reach_children(&mut self, variable: usize, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        let contexts = std::mem::take(&mut self.reached[variable]);
        self.hold(contexts.len())?;
        for (&context, &lost) in &contexts {
            for (state, loss) in self.choices(variable, context, lost, meter)? {
                self.assignment[variable] = state;
                for &child in &self.children[variable] {
                    let index = self.context_index(child);
                    let least = self.reached[child].entry(index).or_insert(Weight::MAX);
                    *least = (lost + loss).min(*least);
                }
            }
        }
        self.reached[variable] = contexts;
        Ok(())
    }

    fn count_subtree(&mut self, variable: usize, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        for (context, lost) in std::mem::take(&mut self.reached[variable]) {
            let mut terms = Vec::new();
            for (state, loss) in self.choices(variable, context, lost, meter)? {
                self.assignment[variable] = state;
                let mut below = vec![(loss, BigUint::from(1_u8))];
                for &child in &self.children[variable] {
                    let histogram = &self.histograms[child][&self.context_index(child)];
                    below = product(&below, histogram, self.allowance - lost, meter)?;
                }
                terms.append(&mut below);
            }
            let histogram = merged(terms);
            self.hold(histogram.len())?;
            self.histograms[variable].insert(context, histogram);
        }
        for &child in &self.children[variable] {
            let freed: usize =
                std::mem::take(&mut self.histograms[child]).values().map(Vec::len).sum();
            self.memory.resize(self.memory.bytes() - ENTRY_BYTES * freed);
        }
        Ok(())
    }

    /// Sets the context of `variable`, and returns the states that it can afford there after `lost`, with their losses.
    fn choices(
        &mut self,
        variable: usize,
        mut context: usize,
        lost: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<(usize, Weight)>, Stopped> {
        let members = &self.buckets.nodes[variable].context;
        meter.tick(64 + 8 * members.len() * (1 + self.children[variable].len()))?;
        for &member in members.iter().rev() {
            let states = self.buckets.graph.domains()[member];
            self.assignment[member] = context % states;
            context /= states;
        }
        self.buckets.rate(variable, &self.assignment, &mut self.scores, meter);
        let best = *self.scores.iter().max().expect("a variable has a state");
        let allowed = self.scores.iter().enumerate().filter(|&(_, &score)| !is_forbidden(score));
        let losses = allowed.map(|(state, score)| (state, best - score));
        Ok(losses.filter(|&(_, loss)| loss <= self.allowance - lost).collect())
    }

    fn context_index(&self, variable: usize) -> usize {
        let domains = self.buckets.graph.domains();
        let members = self.buckets.nodes[variable].context.iter();
        members.fold(0, |index, &member| index * domains[member] + self.assignment[member])
    }

    fn hold(&mut self, entries: usize) -> Result<(), Stopped> {
        if self.memory.resize(self.memory.bytes() + ENTRY_BYTES * entries) {
            Ok(())
        } else {
            Err(Stopped)
        }
    }
}

/// The pairs of an assignment from each side that lose at most `most` together.
fn product(
    left: &Histogram,
    right: &Histogram,
    most: Weight,
    meter: &mut Meter<'_>,
) -> Result<Histogram, Stopped> {
    let mut terms = Vec::new();
    let mut merged_size = right.len();
    for (loss, count) in left {
        for (other_loss, other_count) in right.iter().take_while(|(other, _)| loss + other <= most)
        {
            meter.tick(32 + (count.bits() + other_count.bits()) as usize / 32)?;
            terms.push((loss + other_loss, count * other_count));
        }
        if terms.len() > 2 * merged_size + 1024 {
            terms = merged(terms);
            merged_size = terms.len();
            if ENTRY_BYTES * merged_size > meter.room() {
                return Err(Stopped);
            }
        }
    }
    Ok(merged(terms))
}

/// Adds up the counts of equal losses.
fn merged(mut terms: Histogram) -> Histogram {
    terms.sort_by_key(|&(loss, _)| loss);
    let mut histogram: Histogram = Vec::new();
    for (loss, count) in terms {
        match histogram.last_mut() {
            Some((last, total)) if *last == loss => *total += count,
            _ => histogram.push((loss, count)),
        }
    }
    histogram
}
