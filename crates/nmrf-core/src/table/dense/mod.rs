//! A table that stores an entry for every tuple.

mod vectors;

use pulp::Arch;

use super::{
    Exceptions, Kind, Marginalizer, Scores, Shape, TableBuffer, TableView, WeightKind, advance,
    table_size,
};
use crate::{Weight, sum};
use vectors::DenseMarginal;

/// Below this many entries, choosing vector instructions costs more than it saves.
const VECTOR_SIZE: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Dense<'a, T> {
    pub entries: &'a [T],
}

#[derive(Clone, Debug, Default)]
pub(super) struct DenseScratch {
    arch: Arch,
    before: Vec<Weight>,
    after: Vec<Weight>,
    folded: Vec<Weight>,
}

impl<'a, T: Copy> Kind<'a, T> for Dense<'a, T> {
    #[inline]
    fn scores(self) -> Scores<'a, T> {
        Scores { shared: [None; 2], listed: self.entries }
    }

    #[inline]
    fn stored_size(self) -> usize {
        self.entries.len()
    }

    #[inline]
    fn entry(self, shape: Shape<'_>, state: impl Fn(usize) -> usize) -> T {
        self.entries[shape.index(state)]
    }

    #[inline]
    fn along(
        self,
        shape: Shape<'_>,
        position: usize,
        state: impl Fn(usize) -> usize,
        mut visit: impl FnMut(usize, T),
    ) {
        let (mut start, mut stride) = (0, 0);
        for (at, &variable) in shape.scope.iter().enumerate() {
            start = start * shape.domains[variable] + if at == position { 0 } else { state(at) };
            stride = stride * shape.domains[variable] + usize::from(at == position);
        }
        for varied in 0..shape.states(position) {
            visit(varied, self.entries[start + varied * stride]);
        }
    }

    fn append_dense(self, _: Shape<'_>, entries: &mut Vec<T>) {
        entries.extend_from_slice(self.entries);
    }

    fn exceptions(self, _: Shape<'_>) -> Option<Exceptions<'a, T>> {
        None
    }

    fn listing_size(self, _: Shape<'_>) -> usize {
        self.entries.len()
    }

    /// Finds each row once, and not each entry.
    fn restrict<'b, 'k>(
        self,
        shape: Shape<'_>,
        kept: impl Fn(usize) -> &'k [u32],
        buffer: &'b mut TableBuffer<T>,
    ) -> TableView<'b, T> {
        let Some((&last, others)) = shape.scope.split_last() else {
            return buffer.list_kept(self, shape, kept);
        };
        let rows = Shape { scope: others, ..shape };
        let TableBuffer { entries, counter, .. } = buffer;
        entries.clear();
        counter.clear();
        counter.resize(others.len(), 0);
        loop {
            let row = rows.index(|position| kept(others[position])[counter[position]] as usize);
            let row = &self.entries[row * shape.domains[last]..];
            entries.extend(kept(last).iter().map(|&column| row[column as usize]));
            if !advance(counter, |position| kept(others[position]).len()) {
                return TableView::Dense(entries);
            }
        }
    }
}

impl WeightKind for Dense<'_, Weight> {
    #[inline]
    fn max_marginal(
        self,
        Shape { scope, domains }: Shape<'_>,
        offsets: &[Weight],
        position: usize,
        result: &mut [Weight],
        scratch: &mut Marginalizer,
    ) {
        let scratch = &mut scratch.dense;
        let start: usize = scope[..position].iter().map(|&variable| domains[variable]).sum();
        let (before, rest) = offsets.split_at(start);
        let (middle, after) = rest.split_at(result.len());
        let task = DenseMarginal {
            entries: self.entries,
            before: tuple_offsets(&scope[..position], domains, before, &mut scratch.before),
            middle,
            after: tuple_offsets(&scope[position + 1..], domains, after, &mut scratch.after),
            folded: &mut scratch.folded,
            result,
        };
        if self.entries.len() < VECTOR_SIZE {
            task.run_scalar()
        } else {
            scratch.arch.dispatch(task)
        }
    }
}

/// The total offset of every tuple over `scope`. Empty if `scope` is.
#[inline]
pub(crate) fn tuple_offsets<'a>(
    scope: &[usize],
    domains: &[usize],
    mut offsets: &'a [Weight],
    totals: &'a mut Vec<Weight>,
) -> &'a [Weight] {
    if scope.len() < 2 {
        return offsets;
    }
    let size = table_size(domains, scope);
    if totals.len() < size {
        totals.resize(size, 0);
    }
    totals[0] = 0;
    let mut filled = 1;
    for &variable in scope.iter().rev() {
        let last;
        (offsets, last) = offsets.split_at(offsets.len() - domains[variable]);
        let (first, others) = totals.split_at_mut(filled);
        for (block, &offset) in others.chunks_exact_mut(filled).zip(&last[1..]) {
            for (total, &rest) in block.iter_mut().zip(&*first) {
                *total = sum(rest, offset);
            }
        }
        for total in first {
            *total = sum(*total, last[0]);
        }
        filled *= last.len();
    }
    &totals[..size]
}
