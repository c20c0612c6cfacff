//! New graphs from old. Each takes time about linear in its input and its result.

use nmrf_core::{Meter, Stopped};
use rustc_hash::FxHashMap;

use crate::{BitSet, Bits, Graph};

impl Graph {
    /// The subgraph on `vertices`, in which vertex `i` stands for `vertices[i]`.
    ///
    /// The time does not grow with the rest of the graph, so cutting a graph into many small
    /// pieces is cheap. A permutation of all the vertices renumbers the graph.
    ///
    /// # Panics
    /// If a vertex is repeated or is not in the graph.
    pub fn induced(&self, vertices: &[usize]) -> Self {
        if self.vertex_count() <= 64 * vertices.len() {
            let mut index = vec![u32::MAX; self.vertex_count()];
            for (new, &old) in vertices.iter().enumerate() {
                assert!(index[old] == u32::MAX, "vertex {old} is repeated");
                index[old] = new as u32;
            }
            self.induced_by(vertices, |old| Some(index[old]).filter(|&new| new != u32::MAX))
        } else {
            let index: FxHashMap<_, _> = vertices.iter().copied().zip(0..).collect();
            assert!(index.len() == vertices.len(), "a vertex is repeated");
            self.induced_by(vertices, |old| index.get(&old).copied())
        }
    }

    fn induced_by(&self, vertices: &[usize], index: impl Fn(usize) -> Option<u32>) -> Self {
        Self::from_rows(vertices.len(), |new, row| {
            let old = vertices[new];
            // A hub shared by many small pieces must not be scanned for each.
            if self.degree(old) > 16 * vertices.len() {
                row.extend((0..).zip(vertices).filter(|x| self.has_edge(old, *x.1)).map(|x| x.0));
            } else {
                row.extend(self.neighbors(old).filter_map(&index));
            }
        })
    }

    /// The number of pairs of vertices that are not adjacent: the edges of the complement.
    pub fn non_edge_count(&self) -> usize {
        self.vertex_count() * self.vertex_count().saturating_sub(1) / 2 - self.edge_count()
    }

    /// The graph whose edges are this one's [non-edges](Self::non_edge_count).
    pub fn complement(&self) -> Self {
        self.complement_while(|_| true)
    }

    /// `goes_on` is told the work of each row. Once it says no, the rows stay empty and the graph is of no use.
    fn complement_while(&self, mut goes_on: impl FnMut(usize) -> bool) -> Self {
        let all = BitSet::full(self.vertex_count());
        let mut others = all.clone();
        Self::from_rows(self.vertex_count(), |vertex, row| {
            if !goes_on(self.vertex_count()) {
                return;
            }
            others.copy_from_slice(&all);
            others.discard(vertex);
            for neighbor in self.neighbors(vertex) {
                others.discard(neighbor);
            }
            row.extend(others.members().map(|other| other as u32));
        })
    }

    /// The number of edges that the [line graph](Self::line_graph) has.
    pub fn line_edge_count(&self) -> usize {
        let degrees = (0..self.vertex_count()).map(|vertex| self.degree(vertex));
        degrees.map(|degree| degree * degree.saturating_sub(1) / 2).sum()
    }

    /// The line graph: vertex `i` is the `i`th of [`edges`](Self::edges), and two are adjacent if
    /// they share an end.
    pub fn line_graph(&self) -> Self {
        let edges: Vec<_> = self.edges().collect();
        let mut incident = vec![Vec::new(); self.vertex_count()];
        for (edge, &(u, v)) in edges.iter().enumerate() {
            incident[u].push(edge as u32);
            incident[v].push(edge as u32);
        }
        Self::from_rows(edges.len(), |edge, row| {
            let (u, v) = edges[edge];
            row.extend(incident[u].iter().chain(&incident[v]).filter(|&&e| e as usize != edge));
        })
    }

    /// This graph beside `other`, whose vertices are numbered after this one's.
    pub fn disjoint_union(&self, other: &Self) -> Self {
        let shift = self.vertex_count();
        let shifted = other.edges().map(|(u, v)| (u + shift, v + shift));
        Self::from_edges(shift + other.vertex_count(), self.edges().chain(shifted))
    }

    /// Adds a last vertex, adjacent to `vertex` and its neighbours. This keeps a graph perfect
    /// (Lovász's replication lemma).
    pub fn replicate(&self, vertex: usize) -> Self {
        self.substitute(vertex, &Self::from_edges(2, [(0, 1)]))
    }

    /// Replaces `vertex` by `inner`, all of it adjacent to the neighbours of `vertex`. The result is
    /// perfect exactly when both graphs are.
    ///
    /// The first vertex of `inner` takes the number `vertex`, and the others follow this graph's.
    ///
    /// # Panics
    /// If `inner` has no vertices.
    pub fn substitute(&self, vertex: usize, inner: &Self) -> Self {
        assert!(inner.vertex_count() > 0, "the substituted graph is empty");
        let shift = self.vertex_count() - 1;
        let place = move |v| if v == 0 { vertex } else { v + shift };
        let within = inner.edges().map(|(u, v)| (place(u), place(v)));
        let across = (1..inner.vertex_count())
            .flat_map(|v| self.neighbors(vertex).map(move |neighbor| (place(v), neighbor)));
        Self::from_edges(shift + inner.vertex_count(), self.edges().chain(within).chain(across))
    }

    /// Identifies each pair `(vertex here, vertex of other)` of `shared`. The result is perfect
    /// exactly when both graphs are. The other vertices of `other` follow this graph's, in order.
    ///
    /// Returns `None` unless the shared vertices are a clique in both graphs.
    pub fn glue(&self, other: &Self, shared: &[(usize, usize)]) -> Option<Self> {
        let (here, there): (Vec<_>, Vec<_>) = shared.iter().copied().unzip();
        if !self.is_clique(&here) || !other.is_clique(&there) {
            return None;
        }
        let mut places = vec![None; other.vertex_count()];
        shared.iter().for_each(|&(u, v)| places[v] = Some(u));
        let mut fresh = self.vertex_count()..;
        let places: Vec<_> =
            places.iter().flat_map(|place| place.or_else(|| fresh.next())).collect();
        let added = other.edges().map(|(u, v)| (places[u], places[v]));
        Some(Self::from_edges(fresh.start, self.edges().chain(added)))
    }

    /// Whether `vertices` are distinct vertices of the graph, every two of them adjacent.
    pub fn is_clique(&self, vertices: &[usize]) -> bool {
        let mut sorted = vertices.to_vec();
        sorted.sort_unstable();
        sorted.last().is_none_or(|&last| last < self.vertex_count())
            && (0..sorted.len()).all(|at| self.sees_all(sorted[at], sorted[..at].iter().copied()))
    }

    /// The complement, unless it is too large for the meter's budget.
    pub(crate) fn complement_within(&self, meter: &mut Meter) -> Result<Self, Stopped> {
        // Eight bytes an edge, and as much again while the rows grow.
        if self.non_edge_count() > meter.room() / 16 {
            return Err(Stopped);
        }
        let complement = self.complement_while(|work| meter.tick(work).is_ok());
        meter.tick(0)?;
        Ok(complement)
    }
}
