//! Maximal stable sets and cliques, grown greedily.

use nmrf_core::{Meter, Stopped};

use crate::Graph;

impl Graph {
    /// A stable set that takes each of `order` unless it is adjacent to a vertex taken before.
    pub fn greedy_stable_set(&self, order: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut blocked = vec![false; self.vertex_count()];
        let mut set = Vec::new();
        for vertex in order {
            if !std::mem::replace(&mut blocked[vertex], true) {
                set.push(vertex);
                self.neighbors(vertex).for_each(|neighbor| blocked[neighbor] = true);
            }
        }
        set
    }

    /// For each vertex, whether it is one of `vertices` or adjacent to one.
    #[doc(hidden)]
    pub fn closed_neighborhood(&self, vertices: &[usize]) -> Vec<bool> {
        let mut marked = vec![false; self.vertex_count()];
        for &vertex in vertices {
            self.neighbors(vertex).chain([vertex]).for_each(|other| marked[other] = true);
        }
        marked
    }

    /// A maximal clique through `vertex`, grown by always adding the candidate of highest `rank`.
    /// The vertices are in the order in which they joined.
    #[doc(hidden)]
    pub fn grow_clique<R: PartialOrd>(
        &self,
        vertex: usize,
        rank: impl Fn(usize) -> R,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<usize>, Stopped> {
        let mut clique = vec![vertex];
        let mut candidates: Vec<usize> = self.neighbors(vertex).collect();
        let better =
            |best: usize, other: usize| if rank(other) > rank(best) { other } else { best };
        while let Some(next) = candidates.iter().copied().reduce(better) {
            meter.tick(8 * candidates.len())?;
            clique.push(next);
            candidates.retain(|&other| self.has_edge(next, other));
        }
        Ok(clique)
    }
}
