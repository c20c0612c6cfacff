//! Why a minimum cut was not found.

use nmrf_core::Stopped;

/// Why [`MinCut::solve`](super::MinCut::solve) found no minimum cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CutError {
    /// The budget ran out. The next solve goes on from there.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// An edge was given capacities that are not as [`Edge`](super::Edge) says.
    #[error(
        "the capacities of edge {}-{} add up to less than zero, or one is beyond INFINITE or -2^61",
        ends[0],
        ends[1]
    )]
    Edge {
        /// Its ends.
        ends: [usize; 2],
    },
    /// A terminal arc was given a capacity far beyond [`INFINITE`](super::INFINITE).
    #[error("a terminal capacity of node {node} is beyond INFINITE")]
    Terminal {
        /// The node at the arc's other end.
        node: usize,
    },
}

/// For callers whose capacities are known to be in range, so that only the budget can end a solve.
impl From<CutError> for Stopped {
    fn from(_: CutError) -> Self {
        Self
    }
}
