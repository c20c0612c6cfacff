//! A table on two variables whose entry says only whether their states are equal.

use super::{Exceptions, Kind, Marginalizer, Scores, Shape, WeightKind};
use crate::{FORBIDDEN, Weight, sum};

#[derive(Clone, Copy)]
pub(super) struct Potts<T> {
    pub same: T,
    pub different: T,
}

/// The number of states that both variables have.
fn diagonal(shape: Shape<'_>) -> usize {
    shape.states(0).min(shape.states(1))
}

impl<'a, T: Copy + 'a> Kind<'a, T> for Potts<T> {
    #[inline]
    fn scores(self) -> Scores<'a, T> {
        Scores { shared: [Some(self.same), Some(self.different)], listed: &[] }
    }

    #[inline]
    fn stored_size(self) -> usize {
        2
    }

    #[inline]
    fn entry(self, _: Shape<'_>, state: impl Fn(usize) -> usize) -> T {
        if state(0) == state(1) { self.same } else { self.different }
    }

    #[inline]
    fn along(
        self,
        shape: Shape<'_>,
        position: usize,
        state: impl Fn(usize) -> usize,
        mut visit: impl FnMut(usize, T),
    ) {
        let other = state(1 - position);
        for varied in 0..shape.states(position) {
            visit(varied, if varied == other { self.same } else { self.different });
        }
    }

    fn append_dense(self, shape: Shape<'_>, entries: &mut Vec<T>) {
        let start = entries.len();
        entries.resize(start + shape.size(), self.different);
        for state in 0..diagonal(shape) {
            entries[start + state * (shape.states(1) + 1)] = self.same;
        }
    }

    fn exceptions(self, shape: Shape<'_>) -> Option<Exceptions<'a, T>> {
        Some(Exceptions {
            default: self.different,
            arity: 2,
            tuples: (0..diagonal(shape)).flat_map(|state| [state; 2]).collect(),
            values: vec![self.same; diagonal(shape)].into(),
        })
    }

    fn listing_size(self, shape: Shape<'_>) -> usize {
        diagonal(shape)
    }
}

impl WeightKind for Potts<Weight> {
    #[inline]
    fn max_marginal(
        self,
        shape: Shape<'_>,
        offsets: &[Weight],
        position: usize,
        result: &mut [Weight],
        _: &mut Marginalizer,
    ) {
        let (rows, columns) = offsets.split_at(shape.states(0));
        let others = if position == 0 { columns } else { rows };
        let (mut best, mut second) = (FORBIDDEN, FORBIDDEN);
        for &offset in others {
            second = second.max(best.min(offset));
            best = best.max(offset);
        }
        let (paired, unpaired) = result.split_at_mut(others.len().min(result.len()));
        for (result, &offset) in paired.iter_mut().zip(others) {
            let best_different = if offset == best { second } else { best };
            *result = sum(self.same, offset).max(self.different + best_different);
        }
        unpaired.fill(sum(self.different, best));
    }
}
