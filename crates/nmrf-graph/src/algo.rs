//! The algorithms on petgraph's graphs, with answers in the caller's own node ids.
//!
//! Any of its graph types and adaptors will do. Directions are ignored, loops are dropped, and
//! parallel edges count once. Each call copies the graph, in `O(n + m)` time; to ask several
//! questions, or one that is not here, make a [`Labeled`] once.

use std::ops::{ControlFlow, RangeBounds};

use nmrf_core::{Budget, Stopped};
use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::{EdgeRef, IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable};

use crate::{Certificate, Class, CliqueCount, Graph, Hole, ModuleTree, NONE, Perfection, Piece};
use crate::{TwoJoin, mapped, mapped_sets};

/// A reference to a graph of petgraph's, or an adaptor of one.
pub trait Source: IntoNodeIdentifiers + IntoEdgeReferences + NodeIndexable {}

impl<G: IntoNodeIdentifiers + IntoEdgeReferences + NodeIndexable> Source for G {}

/// A [`Graph`], and the caller's id for each of its vertices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labeled<N> {
    graph: Graph,
    ids: Vec<N>,
}

impl<N: Copy> Labeled<N> {
    /// Copies `source`. The vertices are numbered in the order of its `node_identifiers`.
    pub fn new(source: impl Source<NodeId = N>) -> Self {
        let ids: Vec<_> = source.node_identifiers().collect();
        // Indices have gaps where nodes were removed or filtered out.
        let mut numbers = vec![NONE; source.node_bound()];
        ids.iter().enumerate().for_each(|(number, &id)| numbers[source.to_index(id)] = number);
        let number = |id| numbers[source.to_index(id)];
        let edges =
            source.edge_references().map(|edge| (number(edge.source()), number(edge.target())));
        Self { graph: Graph::from_edges(ids.len(), Vec::from_iter(edges).iter().copied()), ids }
    }

    /// The graph on numbered vertices.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The caller's id for `vertex`. Pass this to the `map` of any answer.
    pub fn id(&self, vertex: usize) -> N {
        self.ids[vertex]
    }

    /// Wraps a visitor of the caller's ids as a visitor of vertices.
    fn visitor<B>(&self, mut visit: impl FnMut(&[N]) -> B) -> impl FnMut(&[usize]) -> B {
        let mut named = Vec::new();
        move |vertices| {
            named.clear();
            named.extend(vertices.iter().map(|&vertex| self.id(vertex)));
            visit(&named)
        }
    }
}

impl Graph {
    /// This graph as petgraph's, with `weight(v)` on the node of index `v`.
    pub fn to_petgraph<N>(&self, weight: impl FnMut(usize) -> N) -> UnGraph<N, ()> {
        let mut graph = UnGraph::with_capacity(self.vertex_count(), self.edge_count());
        for weight in (0..self.vertex_count()).map(weight) {
            graph.add_node(weight);
        }
        for (u, v) in self.edges() {
            graph.add_edge(NodeIndex::new(u), NodeIndex::new(v), ());
        }
        graph
    }
}

/// Runs `task` on a copy of `source`, with the function that names its vertices.
fn with<G: Source, T>(source: G, task: impl FnOnce(&Graph, &dyn Fn(usize) -> G::NodeId) -> T) -> T {
    let labeled = Labeled::new(source);
    task(labeled.graph(), &|vertex| labeled.id(vertex))
}

/// Whether the graph is perfect, and why: see [`crate::recognize`].
pub fn recognize<G: Source>(source: G, budget: &Budget) -> Perfection<G::NodeId> {
    let budget = &budget.start();
    with(source, |graph, id| crate::recognize(graph, budget).map(id))
}

/// The certificate that the graph is in `class`: see [`Class::certify`].
///
/// # Errors
/// If the budget runs out.
pub fn certify<G: Source>(
    source: G,
    class: Class,
    budget: &Budget,
) -> Result<Option<Certificate<G::NodeId>>, Stopped> {
    let budget = &budget.start();
    with(source, |graph, id| Ok(class.certify(graph, budget)?.map(|c| c.map(id))))
}

/// Streams the maximal cliques: see [`crate::maximal_cliques`].
///
/// # Errors
/// If the budget runs out.
pub fn maximal_cliques<G: Source, B>(
    source: G,
    budget: &Budget,
    visit: impl FnMut(&[G::NodeId]) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stopped> {
    let budget = &budget.start();
    let labeled = Labeled::new(source);
    crate::maximal_cliques(labeled.graph(), budget, labeled.visitor(visit))
}

/// Counts the maximal cliques: see [`crate::count_maximal_cliques`].
pub fn count_maximal_cliques(source: impl Source, budget: &Budget) -> CliqueCount {
    let budget = &budget.start();
    crate::count_maximal_cliques(Labeled::new(source).graph(), budget)
}

/// Streams the holes: see [`crate::holes`].
///
/// # Errors
/// If the budget runs out.
pub fn holes<G: Source, B>(
    source: G,
    lengths: impl RangeBounds<usize>,
    budget: &Budget,
    visit: impl FnMut(&[G::NodeId]) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stopped> {
    let budget = &budget.start();
    let labeled = Labeled::new(source);
    crate::holes(labeled.graph(), lengths, budget, labeled.visitor(visit))
}

/// A hole, unless the graph is chordal: see [`crate::find_hole`].
pub fn find_hole<G: Source>(source: G) -> Option<Hole<G::NodeId>> {
    with(source, |graph, id| crate::find_hole(graph).map(|hole| hole.map(id)))
}

/// An odd hole: see [`crate::find_odd_hole`].
///
/// # Errors
/// If the budget runs out.
pub fn find_odd_hole<G: Source>(
    source: G,
    budget: &Budget,
) -> Result<Option<Hole<G::NodeId>>, Stopped> {
    let budget = &budget.start();
    with(source, |graph, id| Ok(crate::find_odd_hole(graph, budget)?.map(|h| h.map(id))))
}

/// An odd antihole: see [`crate::find_odd_antihole`].
///
/// # Errors
/// If the budget runs out.
pub fn find_odd_antihole<G: Source>(
    source: G,
    budget: &Budget,
) -> Result<Option<Hole<G::NodeId>>, Stopped> {
    let budget = &budget.start();
    with(source, |graph, id| Ok(crate::find_odd_antihole(graph, budget)?.map(|hole| hole.map(id))))
}

/// The connected components: see [`crate::components`].
pub fn components<G: Source>(source: G) -> Vec<Vec<G::NodeId>> {
    with(source, |graph, id| mapped_sets(&crate::components(graph), id))
}

/// The blocks and the block tree: see [`crate::blocks`].
pub fn blocks<G: Source>(source: G) -> Vec<Piece<G::NodeId>> {
    with(source, |graph, id| crate::blocks(graph).iter().map(|piece| piece.map(id)).collect())
}

/// The decomposition by clique cutsets: see [`crate::atoms`].
///
/// # Errors
/// If the budget runs out.
pub fn atoms<G: Source>(source: G, budget: &Budget) -> Result<Vec<Piece<G::NodeId>>, Stopped> {
    let budget = &budget.start();
    with(source, |graph, id| {
        Ok(crate::atoms(graph, budget)?.iter().map(|piece| piece.map(id)).collect())
    })
}

/// The modular decomposition: see [`ModuleTree`].
///
/// # Errors
/// If the budget runs out.
pub fn modules<G: Source>(source: G, budget: &Budget) -> Result<ModuleTree<G::NodeId>, Stopped> {
    let budget = &budget.start();
    with(source, |graph, id| Ok(ModuleTree::new(graph, budget)?.map(id)))
}

/// A 2-join: see [`crate::find_two_join`].
///
/// # Errors
/// If the budget runs out.
pub fn find_two_join<G: Source>(
    source: G,
    budget: &Budget,
) -> Result<Option<TwoJoin<G::NodeId>>, Stopped> {
    let budget = &budget.start();
    with(source, |graph, id| Ok(crate::find_two_join(graph, budget)?.map(|j| j.map(id))))
}

/// The complement, with each edge once. A node's weight is the id that it has in `source`.
pub fn complement<G: Source>(source: G) -> UnGraph<G::NodeId, ()> {
    with(source, |graph, id| graph.complement().to_petgraph(id))
}

/// The line graph. A node's weight is the two ends of the edge that it stands for.
pub fn line_graph<G: Source>(source: G) -> UnGraph<[G::NodeId; 2], ()> {
    with(source, |graph, id| {
        let ends = mapped(&Vec::from_iter(graph.edges()), |(u, v)| [id(u), id(v)]);
        graph.line_graph().to_petgraph(|edge| ends[edge])
    })
}

/// The graph that `source` is the line graph of, if any. An edge's weight is the node that it stands for.
pub fn root_graph<G: Source>(source: G) -> Option<UnGraph<(), G::NodeId>> {
    with(source, |graph, id| {
        let edges = crate::root_graph(graph)?.ends.into_iter().enumerate();
        Some(UnGraph::from_edges(edges.map(|(vertex, [u, v])| (u as u32, v as u32, id(vertex)))))
    })
}
