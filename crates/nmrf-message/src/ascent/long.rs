//! The diagrams of a network's long factors, such as clauses.

use nmrf_core::{Diagram, Network};

/// Stands for a factor without a diagram.
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct LongFactors {
    /// The place of each factor among the diagrams. It ends with the last one that has any.
    places: Vec<u32>,
    /// Each diagram with its factor.
    pub diagrams: Vec<(usize, Diagram)>,
}

impl LongFactors {
    pub fn new(network: &Network) -> Self {
        let mut long = Self::default();
        for (index, factor) in network.graph.factors().enumerate() {
            if let Some(diagram) = Diagram::new(factor, network.domains()) {
                long.places.resize(index, NONE);
                long.places.push(long.diagrams.len() as u32);
                long.diagrams.push((index, diagram));
            }
        }
        long
    }

    /// Where the diagram of `factor` is, if it has one.
    #[inline]
    pub fn place(&self, factor: usize) -> Option<usize> {
        self.places.get(factor).filter(|&&place| place != NONE).map(|&place| place as usize)
    }

    #[inline]
    pub fn diagram(&mut self, factor: usize) -> Option<&mut Diagram> {
        let place = self.place(factor)?;
        Some(&mut self.diagrams[place].1)
    }
}
