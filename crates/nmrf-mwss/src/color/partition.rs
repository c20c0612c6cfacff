//! The answer of a colouring or a cover.

use nmrf_core::{Route, StageStatistics, Status};

use super::greedy::count;

/// A partition of the vertices into stable sets or into cliques, and how far from least it may be.
///
/// It reads like an [`Outcome`](crate::Outcome), but is a minimum, and always has a solution.
#[derive(Clone, Debug)]
#[must_use]
pub struct Partition {
    pub(super) labels: Vec<usize>,
    pub(super) bound: usize,
    pub(super) witness: Vec<usize>,
    pub(super) route: Route,
}

impl Partition {
    /// The class of each vertex, from 0 and with no number left out.
    pub fn solution(&self) -> &[usize] {
        &self.labels
    }

    /// The number of classes.
    pub fn value(&self) -> usize {
        count(&self.labels)
    }

    /// No partition has fewer classes.
    pub fn bound(&self) -> usize {
        self.bound
    }

    /// Vertices, in ascending order, no two of which can share a class: a clique for a colouring, and
    /// a stable set for a cover. On a perfect graph, given time, there is one for each class.
    pub fn witness(&self) -> &[usize] {
        &self.witness
    }

    /// `Optimal` if the bound meets the value, and otherwise `Feasible`.
    pub fn status(&self) -> Status {
        if self.bound == self.value() { Status::Optimal } else { Status::Feasible }
    }

    /// For each technique that was tried: its work, and what it gained or why it declined.
    pub fn statistics(&self) -> &[StageStatistics] {
        self.route.statistics()
    }
}

/// Two partitions are equal if they say the same, however they were found.
impl PartialEq for Partition {
    fn eq(&self, other: &Self) -> bool {
        self.labels == other.labels && self.bound == other.bound && self.witness == other.witness
    }
}

impl Eq for Partition {}
