//! Says what the columns and cuts of a relaxation are in the terms of a proof: states, factors and cells.

use nmrf_core::{Log, Network, Step, table_size};

use super::formulation::{Formulation, Literal};
use super::separation::Source;

/// The first cell of each factor. Cells are all states, and then the entries of each table in turn.
pub(super) fn first_cells(network: &Network) -> Vec<usize> {
    let scopes = (0..network.graph.factor_count()).map(|factor| network.graph.scope(factor));
    let sizes = scopes.map(|scope| table_size(network.domains(), scope));
    sizes
        .scan(network.unaries().len(), |next, size| Some(std::mem::replace(next, *next + size)))
        .collect()
}

impl Formulation {
    /// The first and the last cell that each column stands for.
    pub fn cells(&self, network: &Network) -> Vec<[usize; 2]> {
        let (starts, domains) = (first_cells(network), network.domains());
        let mut cells = Vec::from_iter(self.column_states.iter().map(|&state| [state; 2]));
        cells
            .extend(self.pair_factors.iter().map(|&factor| [1, 2].map(|own| starts[factor] + own)));
        for tuples in &self.tuples {
            let scope = network.graph.scope(tuples.factor);
            cells.extend(self.listed(tuples, scope.len()).map(|(_, states)| {
                let entry = scope
                    .iter()
                    .zip(states)
                    .fold(0, |at, (&own, &state)| at * domains[own] + state as usize);
                [starts[tuples.factor] + entry; 2]
            }));
        }
        cells
    }

    fn state_of(&self, literal: Literal) -> usize {
        self.column_states[literal.column as usize] - usize::from(!literal.positive)
    }

    /// The cycle through a pair and a statement that is always false.
    pub fn log_triangle(&self, pair: usize, signs: [i32; 3], log: &mut Log) {
        log.step(Step::Cycle);
        for (column, sign) in self.pairs[pair].into_iter().zip(signs) {
            let state = self.column_states[column as usize];
            log.optional(None).indices([state]).optional(None).indices([usize::from(sign > 0)]);
        }
        self.log_pair(pair, signs[2] > 0, log);
    }

    fn log_pair(&self, pair: usize, odd: bool, log: &mut Log) {
        log.indices(self.pairs[pair].map(|column| self.column_states[column as usize]));
        log.indices([self.pair_factors[pair], odd.into()]);
    }

    /// Adds one link to the line of a cycle.
    pub fn log_link(&self, network: &Network, source: Source, mut odd: bool, log: &mut Log) {
        match source {
            Source::Pair(pair) => self.log_pair(pair, odd, log),
            Source::Conflict(pair) => {
                // The cycle passes through the second of two states, so a link leads on to the first.
                for state in
                    pair.into_iter().filter(|own| !own.positive).map(|own| self.state_of(own))
                {
                    log.indices([state, state + 1]).optional(None).indices([1]);
                    odd = !odd;
                }
                log.indices(pair.map(|own| self.state_of(own)))
                    .optional(None)
                    .indices([odd.into()]);
            }
            Source::Tuples(index, statements) => {
                let factor = self.tuples[index].factor;
                let first =
                    |position: usize| network.states(network.graph.scope(factor)[position]).start;
                log.indices(statements.map(|(position, state)| first(position) + state as usize));
                log.indices([factor, odd.into()]);
            }
        }
    }
}
