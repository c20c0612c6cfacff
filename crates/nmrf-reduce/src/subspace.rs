//! Some of a network's assignments, as a smaller network in which each keeps its score.

use nmrf_core::{Diagram, FORBIDDEN, Meter, Network, Weight, is_forbidden, sum};

use crate::lift::Restriction;
use crate::{Lift, merge_factors, propagate_zeros, restrict};

/// A variable and a state of the original network.
pub type Change = (u32, u32);

/// The assignments that are left as states are dropped, with the way back to the original network.
///
/// Unlike [`simplify`](crate::simplify), it loses no tie and no runner-up by itself. Assignments go
/// back as their changes to a *reference*, so that a small subspace of a large network is cheap.
#[derive(Clone, Debug)]
pub struct Subspace {
    /// The variables that have several states left. States may be forbidden in it, and scores moved.
    pub network: Network,
    /// An assignment of `network`. It follows the network as that shrinks, for as long as it can.
    pub anchor: Vec<usize>,
    /// What each state of `network` stands for, and whether the reference has it.
    origins: Vec<(Change, bool)>,
    /// The variables that have only one state left, if that is not the reference's.
    settled: Vec<Change>,
}

impl Subspace {
    /// All assignments of `network`, with `reference` as the anchor.
    pub fn new(network: Network, reference: Vec<usize>) -> Self {
        let mut origins = Vec::with_capacity(network.unaries().len());
        for (variable, (&states, &chosen)) in network.domains().iter().zip(&reference).enumerate() {
            let origin = |state| ((variable as u32, state as u32), state == chosen);
            origins.extend((0..states).map(origin));
        }
        Self { network, anchor: reference, origins, settled: Vec::new() }
    }

    /// The states that have not been dropped, beyond one for each variable.
    pub fn choices(&self) -> usize {
        self.network.choices()
    }

    /// Where an assignment of the network differs from the reference, in ascending order.
    pub fn changes(&self, assignment: &[usize]) -> Vec<Change> {
        let origin = |(variable, state)| self.origins[self.network.states(variable).start + state];
        let changed = assignment.iter().copied().enumerate().map(origin).filter(|origin| !origin.1);
        let mut changes =
            Vec::from_iter(changed.map(|origin| origin.0).chain(self.settled.clone()));
        changes.sort_unstable();
        changes
    }

    /// The original variables that some assignment of the subspace may change, with repeats.
    pub fn changeable(&self) -> impl Iterator<Item = usize> {
        let changes = self.origins.iter().map(|origin| &origin.0).chain(&self.settled);
        changes.map(|&(variable, _)| variable as usize)
    }

    /// Forbids the states that `is_dropped` accepts, by their place among all [`Network::unaries`].
    pub fn drop_states(&mut self, is_dropped: impl Fn(usize) -> bool) {
        for variable in 0..self.network.variable_count() {
            let states = self.network.states(variable).zip(self.network.unary_mut(variable));
            for (place, score) in states {
                if is_dropped(place) {
                    *score = FORBIDDEN;
                }
            }
        }
    }

    /// Propagates zeros, and removes the dropped states and the variables with one state left.
    pub fn shrink(&mut self, meter: &mut Meter<'_>) {
        self.remove_dropped(meter);
        // Stopping early only leaves more states.
        _ = propagate_zeros(&mut self.network, meter);
        self.remove_dropped(meter);
        _ = merge_factors(&mut self.network, meter);
    }

    fn remove_dropped(&mut self, meter: &mut Meter<'_>) {
        meter.count(self.network.work());
        let (domains, mut lift) = (self.network.domains().to_vec(), Lift::default());
        self.network = restrict(std::mem::take(&mut self.network), &mut lift, None);
        let Some(restriction) = lift.last_restriction() else { return };
        self.follow(restriction, &domains);
        // Tables were cut down where they lay, and every later copy would carry the gaps along.
        let graph = &self.network.graph;
        let used: usize = graph.used_tables().map(|table| table.stored_size()).sum();
        if 2 * used < graph.stored_entries() {
            self.network.graph =
                graph.extract(graph.domains().to_vec(), 0..graph.factor_count(), |variable| {
                    variable
                });
        }
    }

    fn follow(&mut self, restriction: &Restriction, domains: &[usize]) {
        let (origins, anchor) =
            (std::mem::take(&mut self.origins), std::mem::take(&mut self.anchor));
        let mut start = 0;
        for (variable, (&states, state)) in domains.iter().zip(anchor).enumerate() {
            let origin = |&state: &u32| origins[start + state as usize];
            match restriction.kept(variable) {
                [only] => self.settled.extend((!origin(only).1).then_some(origin(only).0)),
                kept => {
                    self.origins.extend(kept.iter().map(origin));
                    self.anchor.push(kept.binary_search(&(state as u32)).unwrap_or(0));
                }
            }
            start += states;
        }
    }

    /// For each state, what the anchor loses by changing to it alone. That is at least
    /// `-FORBIDDEN` if the change is forbidden, and `None` for the anchor's and the dropped states.
    pub fn losses(&self, meter: &mut Meter<'_>) -> Vec<Option<Weight>> {
        let (network, anchor) = (&self.network, &self.anchor);
        let mut scores = network.unaries().to_vec();
        for factor in network.graph.factors() {
            if let Some(diagram) = Diagram::new(factor, network.domains()) {
                self.add_changes(factor.scope, diagram, &mut scores, meter);
                continue;
            }
            for (position, &variable) in factor.scope.iter().enumerate() {
                let scores = &mut scores[network.states(variable)];
                meter.count(8 + 2 * scores.len());
                factor.along(
                    network.domains(),
                    position,
                    |at| anchor[factor.scope[at]],
                    |state, entry| scores[state] = sum(scores[state], entry),
                );
            }
        }
        let mut losses = vec![None; scores.len()];
        for (variable, &current) in anchor.iter().enumerate() {
            let start = network.states(variable).start;
            for state in network.live_states(variable).filter(|&state| state != current) {
                let (changed, held) = (scores[start + state], scores[start + current]);
                losses[start + state] =
                    Some(if is_forbidden(changed) { -FORBIDDEN } else { held - changed });
            }
        }
        losses
    }

    /// Adds to the score of each state of a long factor its entry, with all others at the anchor.
    fn add_changes(
        &self,
        scope: &[usize],
        mut diagram: Diagram,
        scores: &mut [Weight],
        meter: &mut Meter<'_>,
    ) {
        let mut offsets = vec![0; diagram.offsets(scope.len() - 1).end];
        for (position, &variable) in scope.iter().enumerate() {
            diagram.fix(&mut offsets, position, self.anchor[variable]);
        }
        let mut entries = Vec::new();
        for (position, &variable) in scope.iter().enumerate() {
            entries.resize(self.network.domains()[variable], 0);
            meter.count(diagram.max_marginal(&offsets, position, &mut entries));
            for (score, &entry) in scores[self.network.states(variable)].iter_mut().zip(&entries) {
                *score = sum(*score, entry);
            }
        }
    }
}
