//! Keeps the fields of a factor that lists few tuples up to date, in time that does not grow with its length.

use nmrf_core::{Network, Weight};

/// A listed tuple, and how far an assignment is from it.
#[derive(Clone, Debug)]
struct Tuple {
    /// The state at each position, by its place among all states.
    states: Box<[usize]>,
    /// Its entry, less the default.
    excess: Weight,
    /// How many positions differ, and their exclusive or, which names a sole one.
    misses: usize,
    missed: usize,
}

impl Tuple {
    /// A state gains the excess if it would complete the tuple.
    fn add_to(&self, fields: &mut [Weight], sign: Weight) {
        let completing = match self.misses {
            0 => &self.states[..],
            1 => &self.states[self.missed..=self.missed],
            _ => &[],
        };
        for &state in completing {
            fields[state] += sign * self.excess;
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Clauses(Vec<Tuple>);

impl Clauses {
    /// Adds the factor's part to `fields`, unless a look at its rows is the quicker way.
    pub fn new(
        network: &Network,
        factor: usize,
        assignment: &[usize],
        penalty: Weight,
        fields: &mut [Weight],
    ) -> Option<Self> {
        let (view, domains) = (network.graph.factor(factor), network.domains());
        let arity = view.scope.len();
        if arity < 3 || view.listing_size(domains) > 4 * arity * arity {
            return None;
        }
        let exceptions = view.exceptions(domains)?;
        let mut tuples = Vec::new();
        for (states, entry) in exceptions.iter() {
            let place =
                |position: usize| network.states(view.scope[position]).start + states[position];
            let misses =
                (0..arity).filter(|&position| assignment[view.scope[position]] != states[position]);
            let tuple = Tuple {
                states: (0..arity).map(place).collect(),
                excess: entry.max(penalty) - exceptions.default.max(penalty),
                misses: misses.clone().count(),
                missed: misses.fold(0, |bits, position| bits ^ position),
            };
            tuple.add_to(fields, 1);
            tuples.push(tuple);
        }
        Some(Self(tuples))
    }

    /// Moves the variable at `position` from one state to another, by their places. Returns the ticks.
    pub fn change(
        &mut self,
        position: usize,
        old: usize,
        new: usize,
        fields: &mut [Weight],
    ) -> usize {
        let mut work = 4 * self.0.len();
        for tuple in &mut self.0 {
            let listed = tuple.states[position];
            if listed == old || listed == new {
                tuple.add_to(fields, -1);
                if tuple.misses <= 1 {
                    work += tuple.states.len();
                }
                tuple.misses = if listed == old { tuple.misses + 1 } else { tuple.misses - 1 };
                tuple.missed ^= position;
                tuple.add_to(fields, 1);
            }
        }
        work
    }
}
