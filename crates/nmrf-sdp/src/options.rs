//! How theta is to be computed.

use std::fmt;

use crate::ThetaError;

/// A way of solving the semidefinite program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SdpSolver {
    /// The interior point method on each component where that is cheap. Elsewhere ADMM, and the
    /// interior point method if ADMM stalls.
    #[default]
    Native,
    /// An interior point method, in time cubic in the number of edges or of non-edges, whichever is less.
    Interior,
    /// The alternating direction method of multipliers, with one eigendecomposition a step.
    Admm,
    /// Clarabel, whose memory grows as the fourth power of the order. It needs the feature `clarabel-sdp`.
    Clarabel,
}

impl SdpSolver {
    /// Every solver, built in or not.
    pub const ALL: &[Self] = &[Self::Native, Self::Interior, Self::Admm, Self::Clarabel];

    /// The solvers that are built in.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|solver| solver.check().is_ok())
    }

    /// Whether the solver is built in.
    ///
    /// # Errors
    /// If it is not.
    pub fn check(self) -> Result<(), ThetaError> {
        if self == Self::Clarabel && !cfg!(feature = "clarabel-sdp") {
            return Err(ThetaError::Unavailable);
        }
        if cfg!(feature = "sdp") { Ok(()) } else { Err(ThetaError::CompiledOut) }
    }

    /// The solver's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Interior => "interior",
            Self::Admm => "admm",
            Self::Clarabel => "clarabel",
        }
    }

    /// The least memory in which it solves a component of `order` vertices.
    #[cfg(feature = "sdp")]
    pub(crate) fn bytes(self, order: usize) -> usize {
        let square = order.saturating_mul(order);
        square.saturating_mul(if self == Self::Clarabel {
            square.saturating_mul(14)
        } else {
            crate::native::BYTES_PER_ENTRY
        })
    }
}

impl fmt::Display for SdpSolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How [`theta`](crate::theta()) is computed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The solver.
    pub solver: SdpSolver,
    /// It stops once the interval is at most this wide, relative to its lower end. Rounding limits
    /// that to about `1e-15` times the square of a component's order.
    pub tolerance: f64,
}

impl Default for Options {
    /// The native solver, to six digits.
    fn default() -> Self {
        Self { solver: SdpSolver::Native, tolerance: 1e-6 }
    }
}

impl Options {
    /// Sets the [`solver`](Self::solver).
    #[must_use]
    pub fn with_solver(self, solver: SdpSolver) -> Self {
        Self { solver, ..self }
    }

    /// Sets the [`tolerance`](Self::tolerance).
    #[must_use]
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }
}
