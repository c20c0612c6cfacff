//! The choice of method.

use std::fmt;

use nmrf_core::Stage;
use nmrf_lp::{LpError, LpSolver};
use nmrf_sdp::{SdpSolver, ThetaError};

/// A way of finding a heaviest stable set. All but the first are polynomial for a given list of
/// cliques, and may end with a gap if the graph is not perfect.
///
/// Floats cannot tell sets apart whose weights agree to many digits. So if `Lp`, `Sdp` or `Smooth`
/// leaves a gap below a millionth, a limited exact search tries to close it, and the route says so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Exact on every graph.
    #[default]
    Auto,
    /// The clique LP. Exact on perfect graphs. It needs the default feature `lp`.
    Lp,
    /// The Lovász theta function. Exact on perfect graphs, and lists no cliques. It needs the default feature `sdp`.
    Sdp,
    /// MPLP message passing, which can stall even on perfect graphs.
    Mplp,
    /// CD2MP message passing, which can stall too.
    Cd2mp,
    /// Message passing with annealed smoothing, which converges to the clique LP.
    Smooth,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] =
        &[Self::Auto, Self::Lp, Self::Sdp, Self::Mplp, Self::Cd2mp, Self::Smooth];

    /// The method's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Lp => "lp",
            Self::Sdp => "sdp",
            Self::Mplp => "mplp",
            Self::Cd2mp => "cd2mp",
            Self::Smooth => "smooth",
        }
    }

    /// What the method is called in a route.
    pub(crate) fn stage(self) -> Stage {
        match self {
            Self::Auto => Stage::Search,
            Self::Lp => Stage::LinearProgram,
            Self::Sdp => Stage::SemidefiniteProgram,
            Self::Mplp | Self::Cd2mp | Self::Smooth => Stage::MessagePassing,
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How a stable set problem is solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The method.
    pub method: Method,
    /// The solver behind [`Method::Lp`].
    pub lp_solver: LpSolver,
    /// The solver behind [`Method::Sdp`].
    pub sdp_solver: SdpSolver,
}

impl Options {
    /// Sets the [`method`](Self::method).
    #[must_use]
    pub fn with_method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets the [`lp_solver`](Self::lp_solver).
    #[must_use]
    pub fn with_lp_solver(self, lp_solver: LpSolver) -> Self {
        Self { lp_solver, ..self }
    }

    /// Sets the [`sdp_solver`](Self::sdp_solver).
    #[must_use]
    pub fn with_sdp_solver(self, sdp_solver: SdpSolver) -> Self {
        Self { sdp_solver, ..self }
    }

    /// Whether the method's solver is built in.
    pub(crate) fn check(&self) -> Result<(), MethodError> {
        match self.method {
            Method::Lp => self.lp_solver.check().map_err(MethodError::Lp),
            Method::Sdp => self.sdp_solver.check().map_err(MethodError::Sdp),
            _ => Ok(()),
        }
    }
}

impl From<Method> for Options {
    fn from(method: Method) -> Self {
        Self { method, ..Self::default() }
    }
}

/// Why a method gave no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MethodError {
    /// The problem does not fit in the budget's memory. Nothing large has been allocated.
    #[error("too large for method {method}: {size}; use method {instead}")]
    TooLarge {
        /// The method that was asked for.
        method: Method,
        /// The problem's size and needs, in words.
        size: String,
        /// A method that needs less.
        instead: Method,
    },
    /// The LP solver is not built in, or failed.
    #[error(transparent)]
    Lp(LpError),
    /// The SDP solver is not built in.
    #[error(transparent)]
    Sdp(ThetaError),
}
