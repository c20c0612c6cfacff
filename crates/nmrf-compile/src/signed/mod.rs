//! Signed graphs: the attractive and repulsive edges of a binary pairwise model.
//!
//! A cycle is *frustrated* if it has an odd number of repulsive edges.

mod forms;

use nmrf_core::{Meter, Stopped};

pub use forms::Form;
pub(crate) use forms::with_perfect_enodes;

const UNSEEN: u32 = u32::MAX;

/// An edge of a [`SignedGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SignedEdge {
    /// Two different vertices.
    pub ends: [usize; 2],
    /// Whether the ends would rather differ.
    pub is_repulsive: bool,
}

/// A graph whose edges are attractive or repulsive.
///
/// ```
/// use nmrf_compile::{Budget, Form, SignedEdge, SignedGraph};
///
/// let edges = [[0, 1], [1, 2], [0, 2]].map(|ends| SignedEdge { ends, is_repulsive: true });
/// let triangle = SignedGraph::new(3, edges);
/// assert_eq!(triangle.form(), Some(Form::T { m: 1, n: 0 }));
/// let cycle = triangle.shortest_frustrated_cycle(&mut Budget::default().meter());
/// assert_eq!(cycle.map(|cycle| cycle.len()), Some(3));
/// ```
///
/// # References
///
/// Harary, "On the notion of balance of a signed graph". Weller, "Revisiting the limits of MAP
/// inference by MWSS on perfect graphs".
#[derive(Clone, Debug)]
pub struct SignedGraph {
    starts: Vec<u32>,
    /// Twice the neighbour, plus one for a repulsive edge.
    neighbors: Vec<u32>,
}

/// Which vertices to flip so that every edge is attractive, but for those at the apex.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Balance {
    /// Whether each vertex is flipped.
    pub flips: Vec<bool>,
    /// A vertex that is on every frustrated cycle, if there are any.
    pub apex: Option<usize>,
}

/// A breadth-first forest, with the parity of the repulsive edges on the way to each vertex.
struct Forest {
    parents: Vec<u32>,
    flips: Vec<bool>,
    order: Vec<u32>,
}

impl SignedGraph {
    /// The graph on `order` vertices with these edges.
    ///
    /// # Panics
    /// If an edge names a vertex that is not below `order`.
    pub fn new(order: usize, edges: impl IntoIterator<Item = SignedEdge, IntoIter: Clone>) -> Self {
        let edges = edges.into_iter();
        let mut starts = vec![0_u32; order + 1];
        edges.clone().flat_map(|edge| edge.ends).for_each(|end| starts[..order][end] += 1);
        (0..order).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
        let mut neighbors = vec![0; starts[order] as usize];
        for SignedEdge { ends: [u, v], is_repulsive } in edges {
            for (from, to) in [(u, v), (v, u)] {
                starts[from] -= 1;
                neighbors[starts[from] as usize] = 2 * to as u32 + u32::from(is_repulsive);
            }
        }
        Self { starts, neighbors }
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Every edge once, smaller end first.
    pub fn edges(&self) -> impl Iterator<Item = SignedEdge> + Clone {
        (0..self.vertex_count()).flat_map(|u| {
            let later = self.neighbors(u).filter(move |&(v, _)| u < v);
            later.map(move |(v, is_repulsive)| SignedEdge { ends: [u, v], is_repulsive })
        })
    }

    /// The neighbours of `vertex`, and whether it repels each.
    #[inline]
    pub fn neighbors(&self, vertex: usize) -> impl ExactSizeIterator<Item = (usize, bool)> + Clone {
        let row = &self.neighbors[self.starts[vertex] as usize..self.starts[vertex + 1] as usize];
        row.iter().map(|&own| (own as usize / 2, own % 2 == 1))
    }

    /// The balance of a graph that is *balanced*, with no frustrated cycle, or *almost balanced*,
    /// with one vertex on all of them.
    ///
    /// A balanced graph takes linear time. Otherwise each vertex that is tried as the apex takes as
    /// much, and the frustrated cycle that avoids it rules out most others.
    ///
    /// # Errors
    /// If the meter stops first.
    pub fn balance(&self, meter: &mut Meter<'_>) -> Result<Option<Balance>, Stopped> {
        let (mut apex, mut candidates) = (None, Vec::new());
        loop {
            let mut forest = Forest::new(self.vertex_count());
            let mut roots = (0..self.vertex_count()).filter(|&root| Some(root) != apex);
            let is_kept = |vertex| Some(vertex) != apex;
            let cycle = roots.find_map(|root| forest.grow(self, root, is_kept, usize::MAX));
            meter.tick(forest.work(self))?;
            let Some(mut cycle) = cycle else {
                return Ok(Some(Balance { flips: forest.flips, apex }));
            };
            if apex.is_none() {
                candidates = cycle;
                candidates.sort_by_key(|&vertex| self.neighbors(vertex).len());
            } else {
                cycle.sort_unstable();
                candidates.retain(|vertex| cycle.binary_search(vertex).is_ok());
            }
            apex = candidates.pop();
            if apex.is_none() {
                return Ok(None);
            }
        }
    }

    /// The vertices, in order, of a frustrated cycle with the fewest edges, in `O(n m)` time at
    /// worst. If the meter stops, it is the shortest found so far.
    pub fn shortest_frustrated_cycle(&self, meter: &mut Meter<'_>) -> Option<Vec<usize>> {
        let mut forest = Forest::new(self.vertex_count());
        let mut roots = 0..self.vertex_count();
        let mut best = roots.find_map(|root| forest.grow(self, root, |_| true, usize::MAX))?;
        for root in 0..self.vertex_count() {
            if meter.tick(forest.work(self)).is_err() {
                break;
            }
            forest.order.drain(..).for_each(|vertex| forest.parents[vertex as usize] = UNSEEN);
            let cycle = forest.grow(self, root, |vertex| vertex >= root, best.len() / 2);
            best = cycle.filter(|cycle| cycle.len() < best.len()).unwrap_or(best);
        }
        Some(best)
    }
}

impl Forest {
    fn new(order: usize) -> Self {
        Self { parents: vec![UNSEEN; order], flips: vec![false; order], order: Vec::new() }
    }

    fn work(&self, graph: &SignedGraph) -> usize {
        self.order.len() * (1 + graph.neighbors.len() / graph.starts.len())
    }

    /// Adds a tree of at most `levels` levels below `root`, unless that has been seen. It stops at
    /// the first level with a frustrated cycle, and returns the one that is nearest to the root.
    fn grow(
        &mut self,
        graph: &SignedGraph,
        root: usize,
        is_kept: impl Fn(usize) -> bool,
        levels: usize,
    ) -> Option<Vec<usize>> {
        if self.parents[root] != UNSEEN {
            return None;
        }
        self.parents[root] = root as u32;
        let mut start = self.order.len();
        self.order.push(root as u32);
        for _ in 0..levels {
            let level = start..self.order.len();
            let mut clashes = Vec::new();
            for at in level.clone() {
                let u = self.order[at] as usize;
                for (v, is_repulsive) in graph.neighbors(u).filter(|&(v, _)| is_kept(v)) {
                    if self.parents[v] == UNSEEN {
                        (self.parents[v], self.flips[v]) = (u as u32, self.flips[u] ^ is_repulsive);
                        self.order.push(v as u32);
                    } else if self.flips[v] != self.flips[u] ^ is_repulsive {
                        clashes.push([u, v]);
                    }
                }
            }
            if let Some(first) = clashes.first() {
                // An edge within the level closes a shorter cycle than one to the next.
                let mut peers = self.order[level].to_vec();
                peers.sort_unstable();
                let is_flat = |ends: &&[usize; 2]| peers.binary_search(&(ends[1] as u32)).is_ok();
                return Some(self.cycle(*clashes.iter().find(is_flat).unwrap_or(first)));
            }
            start = level.end;
            if start == self.order.len() {
                break;
            }
        }
        None
    }

    /// The cycle that an edge closes.
    fn cycle(&self, ends: [usize; 2]) -> Vec<usize> {
        let parent =
            |&vertex: &usize| Some(self.parents[vertex] as usize).filter(|&up| up != vertex);
        let [mut down, mut up] =
            ends.map(|end| Vec::from_iter(std::iter::successors(Some(end), parent)));
        let shared = down.iter().rev().zip(up.iter().rev()).take_while(|(a, b)| a == b).count();
        down.truncate(down.len() + 1 - shared);
        up.truncate(up.len() - shared);
        down.into_iter().rev().chain(up).collect()
    }
}
