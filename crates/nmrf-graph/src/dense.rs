//! Searches on an adjacency matrix, a word of vertices at a time.

use nmrf_core::{Meter, Stopped};

use crate::{BitMatrix, BitSet, Bits, Graph};

impl BitMatrix {
    /// The adjacency matrix, unless a few of its size would not fit in the meter's budget.
    pub(crate) fn within(graph: &Graph, meter: &mut Meter) -> Result<Self, Stopped> {
        let bytes = Self::bytes(graph.vertex_count());
        if bytes > meter.room() / 8 {
            return Err(Stopped);
        }
        meter.tick(graph.work() + bytes / 8)?;
        Ok(Self::from(graph))
    }

    /// The ticks that one pass over the matrix costs.
    pub(crate) fn work(&self) -> usize {
        self.order() * self.width()
    }

    pub(crate) fn set(&self, members: impl IntoIterator<Item = usize>) -> BitSet {
        BitSet::of(self.order(), members)
    }

    /// The vertices that see at least one of `vertices`.
    pub(crate) fn seeing_any(&self, vertices: impl IntoIterator<Item = usize>) -> BitSet {
        vertices.into_iter().fold(self.set([]), |set, vertex| set.or(self.row(vertex)))
    }

    /// The vertices that see all of `vertices`.
    pub(crate) fn seeing_all(&self, vertices: impl IntoIterator<Item = usize>) -> BitSet {
        vertices.into_iter().fold(BitSet::full(self.order()), |set, v| set.and(self.row(v)))
    }

    /// Takes `start`, and what it reaches there, out of `within`. Returns the vertices taken, and
    /// all that see one of them.
    pub(crate) fn take_component(&self, start: usize, within: &mut [u64]) -> (BitSet, BitSet) {
        let (mut component, mut near) = (self.set([start]), BitSet::from(self.row(start)));
        within.discard(start);
        while near.meets(within) {
            for word in 0..within.len() {
                let fresh = near[word] & within[word];
                within[word] &= !fresh;
                component[word] |= fresh;
                [fresh].members().for_each(|bit| near.unite(self.row(64 * word + bit)));
            }
        }
        (component, near)
    }

    /// The components of `within`, each with the vertices that see some of it.
    pub(crate) fn components(&self, mut within: BitSet) -> impl Iterator<Item = (BitSet, BitSet)> {
        std::iter::from_fn(move || {
            let start = within.members().next()?;
            Some(self.take_component(start, &mut within))
        })
    }

    /// Shortest paths from `source` to every vertex, with their interiors in `passable`.
    pub(crate) fn paths_from(&self, source: usize, passable: &[u64]) -> Paths {
        let mut steps = vec![(Paths::UNREACHED, source as u32); self.order()];
        steps[source].0 = 0;
        let mut unreached = BitSet::full(self.order()).without(source);
        let (mut queue, mut at) = (Vec::with_capacity(self.order()), 0);
        queue.push(source);
        while let Some(&vertex) = queue.get(at) {
            at += 1;
            for next in self.row(vertex).common(&unreached) {
                steps[next] = (steps[vertex].0 + 1, vertex as u32);
                queue.extend(passable.has(next).then_some(next));
            }
            unreached.subtract(self.row(vertex));
        }
        Paths { steps }
    }
}

/// A tree of shortest paths from one source.
pub(crate) struct Paths {
    /// For each vertex, its distance and the vertex before it.
    steps: Vec<(u32, u32)>,
}

impl Paths {
    pub const UNREACHED: u32 = u32::MAX;

    pub fn distance(&self, vertex: usize) -> u32 {
        self.steps[vertex].0
    }

    /// The path from `vertex` back to the source, if there is one.
    pub fn back_from(&self, vertex: usize) -> Option<impl Iterator<Item = usize> + Clone> {
        let previous = |&v: &usize| (self.distance(v) > 0).then_some(self.steps[v].1 as usize);
        let is_reached = self.distance(vertex) != Self::UNREACHED;
        is_reached.then(move || std::iter::successors(Some(vertex), previous))
    }
}
