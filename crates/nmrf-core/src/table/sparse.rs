//! A table that lists some tuples, and has one entry for all others.

use std::cmp::{Ordering, Reverse};
use std::ops::Range;

use super::{Exceptions, Kind, Marginalizer, Scores, Shape, TableBuffer, TableView, WeightKind};
use crate::{FORBIDDEN, Weight, sum};

/// A restriction that keeps no more tuples than this is quicker as a dense table.
const SMALL_TABLE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Sparse<'a, T> {
    pub default: T,
    pub tuples: &'a [usize],
    pub values: &'a [T],
}

impl<'a, T> Sparse<'a, T> {
    #[inline]
    fn tuple(&self, shape: Shape<'_>, row: usize) -> &'a [usize] {
        &self.tuples[row * shape.arity()..][..shape.arity()]
    }
}

impl<'a, T: Copy> Kind<'a, T> for Sparse<'a, T> {
    #[inline]
    fn scores(self) -> Scores<'a, T> {
        Scores { shared: [Some(self.default), None], listed: self.values }
    }

    #[inline]
    fn stored_size(self) -> usize {
        1 + self.values.len()
    }

    #[inline]
    fn entry(self, shape: Shape<'_>, state: impl Fn(usize) -> usize) -> T {
        let (mut low, mut high) = (0, self.values.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.tuple(shape, middle).iter().copied().cmp((0..shape.arity()).map(&state)) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return self.values[middle],
            }
        }
        self.default
    }

    fn append_dense(self, shape: Shape<'_>, entries: &mut Vec<T>) {
        let start = entries.len();
        entries.resize(start + shape.size(), self.default);
        for (row, &value) in self.values.iter().enumerate() {
            let tuple = self.tuple(shape, row);
            entries[start + shape.index(|position| tuple[position])] = value;
        }
    }

    fn exceptions(self, shape: Shape<'_>) -> Option<Exceptions<'a, T>> {
        Some(Exceptions {
            default: self.default,
            arity: shape.arity(),
            tuples: self.tuples.into(),
            values: self.values.into(),
        })
    }

    fn listing_size(self, _: Shape<'_>) -> usize {
        self.values.len()
    }

    fn restricted_size(self, _: usize) -> usize {
        self.values.len()
    }

    fn restrict<'b, 'k>(
        self,
        shape: Shape<'_>,
        kept: impl Fn(usize) -> &'k [u32],
        buffer: &'b mut TableBuffer<T>,
    ) -> TableView<'b, T> {
        let counts = shape.scope.iter().map(|&variable| kept(variable).len());
        let arity = counts.clone().filter(|&count| count > 1).count();
        let size = counts.fold(1, usize::saturating_mul);
        if arity < 2 || size <= SMALL_TABLE.max(self.values.len()) {
            return buffer.list_kept(self, shape, kept);
        }
        let TableBuffer { entries, tuples, .. } = buffer;
        entries.clear();
        tuples.clear();
        'rows: for (row, &value) in self.values.iter().enumerate() {
            for (&variable, &state) in shape.scope.iter().zip(self.tuple(shape, row)) {
                let Ok(renumbered) = kept(variable).binary_search(&(state as u32)) else {
                    tuples.truncate(entries.len() * arity);
                    continue 'rows;
                };
                if kept(variable).len() > 1 {
                    tuples.push(renumbered);
                }
            }
            entries.push(value);
        }
        TableView::Sparse { default: self.default, tuples, values: entries }
    }
}

impl WeightKind for Sparse<'_, Weight> {
    fn max_marginal(
        self,
        shape: Shape<'_>,
        offsets: &[Weight],
        position: usize,
        result: &mut [Weight],
        scratch: &mut Marginalizer,
    ) {
        scratch.sparse.max_marginal(self, shape, offsets, position, result);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct SparseScratch {
    /// The nodes at the current depth: their tuples, and the offsets of their common prefix.
    nodes: Vec<(Range<usize>, Weight)>,
    children: Vec<(Range<usize>, Weight)>,
    /// The best total offset from each depth on.
    suffixes: Vec<Weight>,
    states: Vec<usize>,
    is_child: Vec<bool>,
}

impl SparseScratch {
    /// The listed tuples form a trie. Every other tuple follows it to some node and then takes a
    /// state that the node has no child for, after which it is free. So the best of them is found
    /// node by node.
    fn max_marginal(
        &mut self,
        Sparse { default, tuples, values }: Sparse<'_, Weight>,
        Shape { scope, domains }: Shape<'_>,
        mut offsets: &[Weight],
        position: usize,
        result: &mut [Weight],
    ) {
        let arity = scope.len();
        self.find_suffixes(scope, domains, offsets, position);
        self.nodes.clear();
        self.nodes.push((0..values.len(), 0));
        result.fill(FORBIDDEN);
        // The best tuple that leaves the trie before `position`, where it may then take any state.
        let mut anywhere = FORBIDDEN;
        for (depth, &variable) in scope.iter().enumerate() {
            let layer;
            (layer, offsets) = offsets.split_at(domains[variable]);
            let state_of = |tuple: usize| tuples[tuple * arity + depth];
            self.states.clear();
            self.states.extend(0..layer.len());
            self.is_child.resize(layer.len(), false);
            if depth == position {
                self.nodes.sort_unstable_by_key(|&(_, prefix)| Reverse(prefix));
            } else {
                self.states.sort_unstable_by_key(|&state| Reverse(layer[state]));
            }
            for (listed, prefix) in self.nodes.drain(..) {
                let first_child = self.children.len();
                for tuple in listed.clone() {
                    let state = state_of(tuple);
                    if !std::mem::replace(&mut self.is_child[state], true) {
                        let offset = if depth == position { 0 } else { layer[state] };
                        self.children.push((tuple..tuple, sum(prefix, offset)));
                    }
                    self.children.last_mut().expect("just pushed").0.end += 1;
                }
                let leaving = sum(sum(prefix, default), self.suffixes[depth + 1]);
                if depth == position {
                    // Nodes come best first, so the first that lacks a state settles it.
                    self.states.retain(|&state| {
                        if !self.is_child[state] {
                            result[state] = leaving;
                        }
                        self.is_child[state]
                    });
                } else if let Some(&state) =
                    self.states.iter().find(|&&state| !self.is_child[state])
                {
                    let best = if depth < position {
                        &mut anywhere
                    } else {
                        &mut result[tuples[listed.start * arity + position]]
                    };
                    *best = (*best).max(leaving + layer[state]);
                }
                for (child, _) in &self.children[first_child..] {
                    self.is_child[state_of(child.start)] = false;
                }
            }
            std::mem::swap(&mut self.nodes, &mut self.children);
        }
        for (leaf, total) in &self.nodes {
            let best = &mut result[tuples[leaf.start * arity + position]];
            *best = (*best).max(total + values[leaf.start]);
        }
        for best in result {
            *best = (*best).max(anywhere);
        }
    }

    fn find_suffixes(
        &mut self,
        scope: &[usize],
        domains: &[usize],
        mut offsets: &[Weight],
        position: usize,
    ) {
        self.suffixes.clear();
        self.suffixes.resize(scope.len() + 1, 0);
        for (depth, &variable) in scope.iter().enumerate().rev() {
            let layer;
            (offsets, layer) = offsets.split_at(offsets.len() - domains[variable]);
            let best = if depth == position {
                0
            } else {
                layer.iter().copied().fold(FORBIDDEN, Weight::max)
            };
            self.suffixes[depth] = sum(self.suffixes[depth + 1], best);
        }
    }
}
