//! Evidence that a graph is in a class, and its check.

use nmrf_core::{Budget, Meter, Stopped};

use super::{Class, comparability, double_split, is_elimination_order, weakly_chordal};
use crate::decompose::contract_modules;
use crate::{Graph, mapped, mapped_sets, part_numbers};

/// Evidence that a graph is in a [`Class`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "class", rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Certificate<V = usize> {
    /// The vertices fall into two stable sets.
    Bipartite {
        /// One side.
        left: Vec<V>,
        /// The other side.
        right: Vec<V>,
    },
    /// The vertices are squares of a board, adjacent exactly when they share a row or a column.
    LineOfBipartite {
        /// The vertices of each row.
        rows: Vec<Vec<V>>,
        /// The vertices of each column.
        columns: Vec<Vec<V>>,
    },
    /// The vertices fall into two or more pairs of each kind, and each edge and non-edge together
    /// induce a path.
    DoubleSplit {
        /// Adjacent pairs, with no edge from one to another.
        edges: Vec<[V; 2]>,
        /// Non-adjacent pairs, with every edge from one to another.
        non_edges: Vec<[V; 2]>,
    },
    /// Each vertex's later neighbours form a clique.
    Chordal {
        /// A perfect elimination order.
        order: Vec<V>,
    },
    /// Pointing each edge forward is transitive.
    Comparability {
        /// A linear extension of the partial order.
        order: Vec<V>,
    },
    /// Shrinking each set in turn to its first vertex leaves one vertex.
    Cograph {
        /// Cliques or stable sets, whose members have the same other neighbours when their turn comes.
        twins: Vec<Vec<V>>,
    },
    /// When the edges are deleted in turn, no induced path of the complement longer than two joins
    /// the ends of the next.
    WeaklyChordal {
        /// All the edges.
        edges: Vec<[V; 2]>,
    },
}

impl<V: Copy> Certificate<V> {
    /// The class that this is evidence for.
    pub fn class(&self) -> Class {
        match self {
            Self::Bipartite { .. } => Class::Bipartite,
            Self::LineOfBipartite { .. } => Class::LineOfBipartite,
            Self::DoubleSplit { .. } => Class::DoubleSplit,
            Self::Chordal { .. } => Class::Chordal,
            Self::Comparability { .. } => Class::Comparability,
            Self::Cograph { .. } => Class::Cograph,
            Self::WeaklyChordal { .. } => Class::WeaklyChordal,
        }
    }

    /// The same certificate with its vertices renamed.
    pub fn map<W>(&self, name: impl Fn(V) -> W) -> Certificate<W> {
        let list = |vertices: &[V]| mapped(vertices, &name);
        let sets = |sets: &[Vec<V>]| mapped_sets(sets, &name);
        let pairs = |pairs: &[[V; 2]]| mapped(pairs, |pair| pair.map(&name));
        match self {
            Self::Bipartite { left, right } => {
                Certificate::Bipartite { left: list(left), right: list(right) }
            }
            Self::LineOfBipartite { rows, columns } => {
                Certificate::LineOfBipartite { rows: sets(rows), columns: sets(columns) }
            }
            Self::DoubleSplit { edges, non_edges } => {
                Certificate::DoubleSplit { edges: pairs(edges), non_edges: pairs(non_edges) }
            }
            Self::Chordal { order } => Certificate::Chordal { order: list(order) },
            Self::Comparability { order } => Certificate::Comparability { order: list(order) },
            Self::Cograph { twins } => Certificate::Cograph { twins: sets(twins) },
            Self::WeaklyChordal { edges } => Certificate::WeaklyChordal { edges: pairs(edges) },
        }
    }
}

impl Certificate {
    /// Whether this shows that `graph` is in the class.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn holds(&self, graph: &Graph, budget: &Budget) -> Result<bool, Stopped> {
        self.holds_metered(graph, &mut budget.meter())
    }

    /// [`holds`](Self::holds) as part of a larger task.
    pub(crate) fn holds_metered(&self, graph: &Graph, meter: &mut Meter) -> Result<bool, Stopped> {
        let count = graph.vertex_count();
        meter.tick(graph.work())?;
        Ok(match self {
            Self::Bipartite { left, right } => part_numbers(count, [left, right])
                .is_some_and(|sides| graph.edges().all(|(u, v)| sides[u] != sides[v])),
            Self::LineOfBipartite { rows, columns } => is_board(graph, rows, columns),
            Self::DoubleSplit { edges, non_edges } => double_split::holds(graph, edges, non_edges),
            Self::Chordal { order } => {
                order.len() == count && is_elimination_order(graph, order, meter)?
            }
            Self::Comparability { order } => comparability::is_transitive(graph, order, meter)?,
            Self::Cograph { twins } => {
                contract_modules(graph, twins).is_some_and(|primes| primes.is_empty())
            }
            Self::WeaklyChordal { edges } => weakly_chordal::holds(graph, edges, meter)?,
        })
    }
}

fn is_board(graph: &Graph, rows: &[Vec<usize>], columns: &[Vec<usize>]) -> bool {
    let numbers = |lines| part_numbers(graph.vertex_count(), lines);
    let (Some(row), Some(column)) = (numbers(rows), numbers(columns)) else { return false };
    (0..graph.vertex_count()).all(|u| {
        graph.degree(u) + 2 == rows[row[u]].len() + columns[column[u]].len()
            && graph.neighbors(u).all(|v| row[u] == row[v] || column[u] == column[v])
    })
}
