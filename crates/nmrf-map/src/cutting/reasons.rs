//! Says what the columns and cuts of a relaxation are in the terms of a proof: states, factors and cells.

use nmrf_core::{CycleLink, Log, Network, table_size};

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
        let [first, second] = [0, 1].map(|end| CycleLink {
            states: [None, Some(self.column_states[self.pairs[pair][end] as usize])],
            factor: None,
            odd: signs[end] > 0,
        });
        log.cycle([first, second, self.pair_link(pair, signs[2] > 0)]);
    }

    fn pair_link(&self, pair: usize, odd: bool) -> CycleLink {
        let states = self.pairs[pair].map(|column| Some(self.column_states[column as usize]));
        CycleLink { states, factor: Some(self.pair_factors[pair]), odd }
    }

    /// The links of a proof that one link of a cycle stands for.
    pub fn cycle_links(
        &self,
        network: &Network,
        source: Source,
        mut odd: bool,
    ) -> impl Iterator<Item = CycleLink> {
        let mut detours = [None; 2];
        let link = match source {
            Source::Pair(pair) => self.pair_link(pair, odd),
            Source::Conflict(pair) => {
                // The cycle passes through the second of two states, so a link leads on to the first.
                for (detour, literal) in detours.iter_mut().zip(pair) {
                    if !literal.positive {
                        let state = self.state_of(literal);
                        let states = [Some(state), Some(state + 1)];
                        *detour = Some(CycleLink { states, factor: None, odd: true });
                        odd = !odd;
                    }
                }
                let states = pair.map(|literal| Some(self.state_of(literal)));
                CycleLink { states, factor: None, odd }
            }
            Source::Tuples(index, statements) => {
                let factor = self.tuples[index].factor;
                let scope = network.graph.scope(factor);
                let states = statements.map(|(position, state)| {
                    Some(network.states(scope[position]).start + state as usize)
                });
                CycleLink { states, factor: Some(factor), odd }
            }
        };
        detours.into_iter().flatten().chain([link])
    }
}
