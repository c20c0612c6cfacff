//! A list of cliques: the constraint matrix of the linear relaxation of stable sets.

use std::ops::{ControlFlow, Range};

use nmrf_core::{Meter, Stopped, Weight};
use rustc_hash::FxHashSet;

use crate::Graph;
use crate::classes::{RootGraph, bipartite_root};
use crate::cliques::maximal_cliques_metered;

/// A 0-1 matrix with a row for each of some cliques and a column for each vertex.
///
/// With all maximal cliques this is Definition 1.11 of Jebara, "Perfect graphs and graphical modeling".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CliqueMatrix {
    order: usize,
    starts: Vec<usize>,
    members: Vec<u32>,
}

impl CliqueMatrix {
    /// No cliques, over `order` vertices.
    pub fn new(order: usize) -> Self {
        Self { order, starts: vec![0], members: Vec::new() }
    }

    /// All maximal cliques, or `None` if their sizes add up to more than `limit`.
    ///
    /// # Errors
    /// If the meter stops first.
    pub fn maximal(
        graph: &Graph,
        limit: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Self>, Stopped> {
        meter.tick(graph.edge_count())?;
        if let Some((root, _)) = bipartite_root(graph) {
            return Ok(Some(Self::stars(&root)).filter(|matrix| matrix.entries() <= limit));
        }
        let mut matrix = Self::new(graph.vertex_count());
        let listing = maximal_cliques_metered(graph, meter, |clique| {
            matrix.push(clique.iter().copied());
            if matrix.entries() > limit {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        Ok(listing.is_continue().then_some(matrix))
    }

    /// The maximal cliques of the line graph of a bipartite root, in linear time.
    fn stars(root: &RootGraph) -> Self {
        let mut ends = Self::new(root.order);
        root.ends.iter().for_each(|&pair| ends.push(pair));
        let (stars, mut matrix) = (ends.transposed(), Self::new(root.ends.len()));
        for (center, star) in stars.iter().enumerate() {
            // A lone edge is listed at its first end, and any other leaf not at all.
            let is_lone =
                |[first, second]: [usize; 2]| first == center && stars.clique(second).len() == 1;
            if star.len() > 1 || star.iter().any(|&edge| is_lone(root.ends[edge as usize])) {
                matrix.push(star.iter().map(|&edge| edge as usize));
            }
        }
        matrix
    }

    /// Maximal cliques, found greedily, such that every vertex is in one.
    ///
    /// # Errors
    /// If the meter stops first.
    pub fn covering_vertices(graph: &Graph, meter: &mut Meter<'_>) -> Result<Self, Stopped> {
        let mut matrix = Self::new(graph.vertex_count());
        let mut covered = vec![false; graph.vertex_count()];
        for vertex in 0..graph.vertex_count() {
            if !covered[vertex] {
                let clique = graph.grow_clique(vertex, |other| !covered[other], meter)?;
                clique.iter().for_each(|&member| covered[member] = true);
                matrix.push(clique);
            }
        }
        Ok(matrix)
    }

    /// Maximal cliques, found greedily, such that every vertex and every edge is in one.
    ///
    /// # Errors
    /// If the meter stops first.
    pub fn covering_edges(graph: &Graph, meter: &mut Meter<'_>) -> Result<Self, Stopped> {
        let mut matrix = Self::new(graph.vertex_count());
        let mut cliques_of = vec![Vec::new(); graph.vertex_count()];
        // For each vertex, the last one with which it was seen in a clique.
        let mut met = vec![usize::MAX; graph.vertex_count()];
        for vertex in 0..graph.vertex_count() {
            for &clique in &cliques_of[vertex] {
                meter.tick(matrix.clique(clique).len())?;
                matrix.clique(clique).iter().for_each(|&member| met[member as usize] = vertex);
            }
            while met[vertex] != vertex || graph.neighbors(vertex).any(|other| met[other] != vertex)
            {
                let clique = graph.grow_clique(vertex, |other| met[other] != vertex, meter)?;
                for &member in &clique {
                    met[member] = vertex;
                    cliques_of[member].push(matrix.len());
                }
                matrix.push(clique);
            }
        }
        Ok(matrix)
    }

    /// Adds a row with these distinct vertices.
    ///
    /// # Panics
    /// If a vertex is out of range.
    pub fn push(&mut self, clique: impl IntoIterator<Item = usize>) {
        self.members.extend(clique.into_iter().map(|vertex| {
            assert!(vertex < self.order, "there is no vertex {vertex}");
            vertex as u32
        }));
        self.starts.push(self.members.len());
    }

    /// Adds those of `cliques` that have no row yet. False if there is none.
    #[doc(hidden)]
    pub fn push_new(&mut self, cliques: Vec<Vec<usize>>) -> bool {
        if cliques.is_empty() {
            return false;
        }
        let sorted = |mut clique: Vec<usize>| {
            clique.sort_unstable();
            clique
        };
        let widened = |clique: &[u32]| clique.iter().map(|&vertex| vertex as usize).collect();
        let (mut known, before): (FxHashSet<_>, _) =
            (self.iter().map(widened).map(sorted).collect(), self.len());
        for clique in cliques.into_iter().map(sorted) {
            if known.insert(clique.clone()) {
                self.push(clique);
            }
        }
        self.len() > before
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.order
    }

    /// The number of cliques.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no cliques.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The total size of the cliques.
    pub fn entries(&self) -> usize {
        self.members.len()
    }

    /// Where the members of `clique` are among all entries.
    #[inline]
    #[doc(hidden)]
    pub fn span(&self, clique: usize) -> Range<usize> {
        self.starts[clique]..self.starts[clique + 1]
    }

    /// The vertices of `clique`.
    #[inline]
    pub fn clique(&self, clique: usize) -> &[u32] {
        &self.members[self.span(clique)]
    }

    /// The cliques in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|ends| &self.members[ends[0]..ends[1]])
    }

    /// The matrix whose row for each vertex lists the cliques that hold it, in ascending order.
    #[must_use]
    #[doc(hidden)]
    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.order + 1];
        self.members.iter().for_each(|&vertex| starts[vertex as usize] += 1);
        (0..self.order).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
        let mut members = vec![0; self.entries()];
        for clique in (0..self.len()).rev() {
            for &vertex in self.clique(clique) {
                starts[vertex as usize] -= 1;
                members[starts[vertex as usize]] = clique as u32;
            }
        }
        Self { order: self.len(), starts, members }
    }

    /// What is left of each clique in the subgraph [induced](Graph::induced) by `vertices`.
    /// Rows keep their numbers, so some may be empty.
    #[must_use]
    #[doc(hidden)]
    pub fn induced(&self, vertices: &[usize]) -> Self {
        let mut index = vec![None; self.order];
        vertices.iter().zip(0_u32..).for_each(|(&old, new)| index[old] = Some(new));
        let mut matrix = Self::new(vertices.len());
        for clique in self.iter() {
            matrix.members.extend(clique.iter().filter_map(|&old| index[old as usize]));
            matrix.starts.push(matrix.members.len());
        }
        matrix
    }

    /// An upper bound on the weight of every stable set, from any `price` for each clique: the
    /// prices, plus whatever weight of each vertex its cliques leave unpaid. It is exact arithmetic.
    pub fn bound(&self, weights: &[Weight], price: impl Fn(usize) -> Weight) -> Weight {
        let mut unpaid = weights.to_vec();
        let mut total: Weight = 0;
        for (index, clique) in self.iter().enumerate() {
            let price = price(index);
            if price > 0 {
                total = total.saturating_add(price);
                for &vertex in clique {
                    unpaid[vertex as usize] = unpaid[vertex as usize].saturating_sub(price);
                }
            }
        }
        unpaid.into_iter().fold(total, |total, rest| total.saturating_add(rest.max(0)))
    }
}
