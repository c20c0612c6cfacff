//! Tables that are listed in another order than that of their scope.

use nmrf_core::advance;

use crate::TableOrder;

/// Copies `listed` to `table` in the standard order. `sizes` are the scope's numbers of states, and
/// `positions` its positions from the fastest in `listed` to the slowest.
pub(super) fn reorder(
    listed: &[f64],
    sizes: &[usize],
    positions: impl Iterator<Item = usize>,
    table: &mut Vec<f64>,
) {
    let mut axes = vec![(1, 0); sizes.len()];
    let mut stride = 1;
    for position in positions {
        axes[position] = (sizes[position], stride);
        stride *= sizes[position];
    }
    axes.retain(|&(size, _)| size > 1);
    let (row_size, row_stride) = axes.pop().unwrap_or((1, 1));
    let mut tuple = vec![0; axes.len()];
    table.clear();
    loop {
        let start: usize = tuple.iter().zip(&axes).map(|(state, axis)| state * axis.1).sum();
        table.extend(listed[start..].iter().step_by(row_stride).take(row_size));
        if !advance(&mut tuple, |axis| axes[axis].0) {
            return;
        }
    }
}

impl TableOrder {
    /// The positions of the scope of a `BAYES` table, from the fastest to the slowest.
    pub(super) fn positions(self, arity: usize) -> impl Iterator<Item = usize> {
        (0..arity).map(move |rank| match self {
            Self::Standard => arity - 1 - rank,
            Self::Pgmpy => rank,
            Self::Pyagrum => (rank + arity - 1) % arity,
        })
    }
}
