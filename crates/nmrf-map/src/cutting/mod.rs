//! Branch and cut on a network: a linear relaxation, tightened with odd-cycle and clique inequalities.

mod conflicts;
mod formulation;
mod reasons;
mod rounding;
mod separation;

use std::sync::Arc;

use nmrf_core::{Meter, Network, Stopped, Weight};
use nmrf_search::cuts::{BranchAndCut, Polytope, Relaxation};

use crate::Annealing;
use formulation::Formulation;
use separation::Separator;

/// The assignments of a network, as branch and cut sees them.
#[derive(Clone)]
pub struct CutSearch {
    network: Arc<Network>,
    formulation: Arc<Formulation>,
    separator: Separator,
    polisher: Annealing,
}

impl CutSearch {
    /// The table entries that [`root`](Self::root) has to look at, each of which may become a column.
    pub fn size(network: &Network) -> usize {
        Formulation::size(network)
    }

    /// The root of a search of `network`, which logs a proof if `is_logged`.
    pub fn root(network: Arc<Network>, is_logged: bool) -> BranchAndCut<Self> {
        let (formulation, relaxation) = Formulation::new(&network, is_logged);
        let columns = formulation.variable_columns() + formulation.pairs.len();
        let polytope = Self {
            polisher: Annealing::new(Arc::clone(&network)),
            network,
            formulation: Arc::new(formulation),
            separator: Separator::default(),
        };
        BranchAndCut::new(polytope, relaxation, columns)
    }

    fn nearest(&self, relaxation: &Relaxation, meter: &mut Meter<'_>) -> Vec<usize> {
        meter.count(32 * (self.formulation.variable_columns() + self.formulation.pairs.len()));
        rounding::round(&self.network, &self.formulation, relaxation)
    }

    fn scored(&self, assignment: Vec<usize>) -> (Vec<usize>, Weight) {
        let score = self.network.score(&assignment);
        (assignment, score)
    }
}

impl Polytope for CutSearch {
    type Solution = Vec<usize>;
    const SHIFT: u32 = 1;

    fn separate(
        &mut self,
        relaxation: &mut Relaxation,
        effort: u64,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        self.separator.separate(&self.network, &self.formulation, relaxation, effort, meter)
    }

    fn round(&mut self, relaxation: &Relaxation, meter: &mut Meter<'_>) -> (Vec<usize>, Weight) {
        self.scored(self.nearest(relaxation, meter))
    }

    fn guess(&mut self, relaxation: &Relaxation, meter: &mut Meter<'_>) -> (Vec<usize>, Weight) {
        let rounded = self.nearest(relaxation, meter);
        let polished = self.polisher.polish(&rounded, meter).to_vec();
        self.scored(polished)
    }
}
