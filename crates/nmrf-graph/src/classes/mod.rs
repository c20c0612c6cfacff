//! Classes of perfect graphs, each recognised with a certificate.

mod bipartite;
mod certificate;
mod chordal;
mod comparability;
mod double_split;
mod line;
mod weakly_chordal;

use std::fmt;

use nmrf_core::{Budget, Meter, Stopped};

use crate::{Graph, ModuleTree, group, mapped};
pub use bipartite::bipartition;
pub use certificate::Certificate;
pub use chordal::perfect_elimination_order;
pub(crate) use chordal::{cardinality_search, is_elimination_order, simplicial_vertices};
pub(crate) use comparability::orient_prime;
pub use comparability::{transitive_orientation, transitive_orientation_metered};
pub use line::{RootGraph, bipartite_root, root_graph};

/// A class of perfect graphs. The complements of its graphs are perfect too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// No odd cycle.
    Bipartite,
    /// The line graph of a bipartite graph.
    LineOfBipartite,
    /// The last basic class of the strong perfect graph theorem: see [`Certificate::DoubleSplit`].
    DoubleSplit,
    /// No hole.
    Chordal,
    /// The edges can be oriented transitively.
    Comparability,
    /// No induced path on four vertices.
    Cograph,
    /// No hole or antihole on five or more vertices.
    WeaklyChordal,
}

impl Class {
    /// Every class.
    pub const ALL: &[Self] = &[
        Self::Bipartite,
        Self::LineOfBipartite,
        Self::DoubleSplit,
        Self::Chordal,
        Self::Comparability,
        Self::Cograph,
        Self::WeaklyChordal,
    ];

    /// The certificate that `graph` is in this class, if it is.
    ///
    /// The time is near-linear, except as [`transitive_orientation`] says, and for weakly chordal
    /// graphs, which take `O(m² n² / 64)` at worst.
    ///
    /// ```
    /// use nmrf_graph::{Budget, Class, families};
    ///
    /// let (rook, budget) = (families::rook(3, 3), Budget::default());
    /// assert_eq!(Class::Chordal.certify(&rook, &budget)?, None);
    /// let certificate = Class::LineOfBipartite.certify(&rook, &budget)?.unwrap();
    /// assert!(certificate.holds(&rook, &budget)?);
    /// # Ok::<(), nmrf_graph::Stopped>(())
    /// ```
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn certify(self, graph: &Graph, budget: &Budget) -> Result<Option<Certificate>, Stopped> {
        self.certify_metered(graph, &mut budget.meter())
    }

    /// [`certify`](Self::certify) as part of a larger task.
    pub(crate) fn certify_metered(
        self,
        graph: &Graph,
        meter: &mut Meter,
    ) -> Result<Option<Certificate>, Stopped> {
        meter.tick(graph.work())?;
        Ok(match self {
            Self::Bipartite => bipartition(graph).ok().map(|sides| {
                let (right, left) = (0..sides.len()).partition(|&vertex| sides[vertex]);
                Certificate::Bipartite { left, right }
            }),
            Self::LineOfBipartite => bipartite_root(graph).map(|(root, left)| {
                let rows = group(&mapped(&root.ends, |ends| ends[0]), left);
                let columns = group(&mapped(&root.ends, |ends| ends[1] - left), root.order - left);
                Certificate::LineOfBipartite { rows, columns }
            }),
            Self::DoubleSplit => double_split::find(graph),
            Self::Chordal => {
                let (order, _) = cardinality_search(graph, 0);
                is_elimination_order(graph, &order, meter)?
                    .then_some(Certificate::Chordal { order })
            }
            Self::Comparability => transitive_orientation_metered(graph, meter)?
                .map(|order| Certificate::Comparability { order }),
            Self::Cograph => {
                let tree = ModuleTree::new_metered(graph, meter)?;
                tree.is_cograph().then(|| Certificate::Cograph { twins: tree.contractions() })
            }
            Self::WeaklyChordal => weakly_chordal::co_pair_order(graph, meter)?
                .map(|edges| Certificate::WeaklyChordal { edges }),
        })
    }

    /// The certificate that the complement of `graph` is in this class, if it is.
    ///
    /// # Errors
    /// If the budget runs out, or the complement does not fit in its memory.
    pub fn certify_complement(
        self,
        graph: &Graph,
        budget: &Budget,
    ) -> Result<Option<Certificate>, Stopped> {
        let meter = &mut budget.meter();
        match self {
            // These certificates read the same in the complement, or the count of edges rules it out.
            Self::Cograph => self.certify_metered(graph, meter),
            Self::Bipartite if graph.non_edge_count() > graph.vertex_count().pow(2) / 4 => Ok(None),
            _ => self.certify_metered(&graph.complement_within(meter)?, meter),
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bipartite => "bipartite graph",
            Self::LineOfBipartite => "line graph of a bipartite graph",
            Self::DoubleSplit => "double split graph",
            Self::Chordal => "chordal graph",
            Self::Comparability => "comparability graph",
            Self::Cograph => "cograph",
            Self::WeaklyChordal => "weakly chordal graph",
        })
    }
}
