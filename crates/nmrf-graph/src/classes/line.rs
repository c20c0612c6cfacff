//! Line graphs and their roots.
//!
//! The edges at one vertex of the root are a clique of the line graph. Once one such clique is
//! known, the rest of its component is forced, and there are at most three candidates for it.

use crate::{Graph, NONE, bipartition, components, ranks};

/// A graph whose edges are the vertices of another: its line graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootGraph {
    /// The number of vertices of the root.
    pub order: usize,
    /// For each vertex of the line graph, the edge of the root that it stands for.
    pub ends: Vec<[usize; 2]>,
}

impl RootGraph {
    /// The root as a graph.
    pub fn graph(&self) -> Graph {
        Graph::from_edges(self.order, self.ends.iter().map(|&[u, v]| (u, v)))
    }
}

/// The simple graph that `graph` is the line graph of, if any, in `O(n + m)` time.
///
/// The root is unique but for a triangle, which gets the star with three edges.
///
/// # References
///
/// Roussopoulos, "A max{m, n} algorithm for determining the graph H from its line graph G".
pub fn root_graph(graph: &Graph) -> Option<RootGraph> {
    let mut builder = Builder { ends: vec![[NONE; 2]; graph.vertex_count()], degrees: Vec::new() };
    for component in components(graph) {
        let known = builder.degrees.len();
        first_cliques(graph, component[0]).into_iter().find(|clique| {
            builder.degrees.truncate(known);
            component.iter().for_each(|&vertex| builder.ends[vertex] = [NONE; 2]);
            builder.spread(graph, clique).is_some()
                && component.iter().all(|&vertex| builder.explains(graph, vertex))
        })?;
    }
    Some(RootGraph { order: builder.degrees.len(), ends: builder.ends })
}

/// The bipartite [root](root_graph), if there is one, and the size `left` of its first side. Each
/// edge goes from an end below `left` to an end from `left` up.
pub fn bipartite_root(graph: &Graph) -> Option<(RootGraph, usize)> {
    let mut root = root_graph(graph)?;
    let sides = bipartition(&root.graph()).ok()?;
    let (right, left): (Vec<_>, Vec<_>) = (0..root.order).partition(|&vertex| sides[vertex]);
    let numbers = ranks(root.order, &[&left[..], &right].concat());
    for ends in &mut root.ends {
        let [u, v] = ends.map(|end| numbers[end]);
        *ends = [u.min(v), u.max(v)];
    }
    Some((root, left.len()))
}

/// Two adjacent vertices share an end with all their common neighbours but at most one, which
/// closes a triangle of the root and sees none of the others.
fn first_cliques(graph: &Graph, x: usize) -> Vec<Vec<usize>> {
    let Some(y) = graph.neighbors(x).next() else { return vec![vec![x]] };
    let common: Vec<_> = graph.neighbors(x).filter(|&v| graph.has_edge(y, v)).collect();
    let first = common.first().copied();
    let stranger = common.iter().copied().skip(1).find(|&v| !graph.has_edge(common[0], v));
    let without = |odd| common.iter().copied().filter(|&v| v != odd).chain([x, y]).collect();
    [NONE].into_iter().chain(first).chain(stranger).map(without).collect()
}

struct Builder {
    ends: Vec<[usize; 2]>,
    /// The degree of each vertex of the root so far.
    degrees: Vec<usize>,
}

impl Builder {
    /// Gives a second end to every vertex that `first` reaches. Fails if one would need a third.
    fn spread(&mut self, graph: &Graph, first: &[usize]) -> Option<()> {
        let (mut open, mut clique) = (Vec::new(), first.to_vec());
        loop {
            for &vertex in &clique {
                *self.ends[vertex].iter_mut().find(|end| **end == NONE)? = self.degrees.len();
            }
            self.degrees.push(clique.len());
            open.append(&mut clique);
            let mut waiting = std::iter::from_fn(|| open.pop());
            let Some(vertex) = waiting.find(|&v| self.ends[v][1] == NONE) else { return Some(()) };
            let known = self.ends[vertex][0];
            clique.extend(graph.neighbors(vertex).filter(|&v| !self.ends[v].contains(&known)));
            clique.push(vertex);
        }
    }

    /// Whether the neighbours of `vertex` are just those that share one end with it.
    fn explains(&self, graph: &Graph, vertex: usize) -> bool {
        let [u, v] = self.ends[vertex];
        v != NONE
            && graph.degree(vertex) + 2 == self.degrees[u] + self.degrees[v]
            && graph
                .neighbors(vertex)
                .all(|x| self.ends[x].contains(&u) || self.ends[x].contains(&v))
    }
}
