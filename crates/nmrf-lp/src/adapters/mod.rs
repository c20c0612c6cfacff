//! The solvers behind [`LinearProgram`](crate::LinearProgram).

#[cfg(feature = "lp")]
mod apart;
#[cfg(feature = "lp")]
mod clarabel;
#[cfg(feature = "highs")]
mod highs;
#[cfg(feature = "lp")]
mod microlp;

use std::fmt;

use nmrf_core::Meter;

use crate::program::{Data, Edits};
use crate::{LpError, Solution};

/// A step is begun only if there is time for this many like the last.
#[cfg(feature = "lp")]
const MARGIN: f64 = 2.0;

/// A linear programming solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LpSolver {
    /// A simplex method in pure Rust. Like Clarabel, it needs the default feature `lp`.
    #[cfg_attr(not(feature = "highs"), default)]
    Microlp,
    /// An interior point method in pure Rust. It has no warm start, and at a tie it returns a
    /// mixture of the optimal vertices. Where it does not converge, microlp decides.
    Clarabel,
    /// HiGHS's simplex method. It needs the feature `highs`, and is then the default.
    #[cfg_attr(feature = "highs", default)]
    Highs,
}

impl LpSolver {
    /// Every solver, built in or not.
    pub const ALL: &[Self] = &[Self::Microlp, Self::Clarabel, Self::Highs];

    /// The solvers that are built in.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|solver| solver.check().is_ok())
    }

    /// Whether the solver is built in.
    ///
    /// # Errors
    /// If it is not.
    pub fn check(self) -> Result<(), LpError> {
        let is_built_in = match self {
            Self::Microlp | Self::Clarabel => cfg!(feature = "lp"),
            Self::Highs => cfg!(feature = "highs"),
        };
        if is_built_in { Ok(()) } else { Err(LpError::Unavailable(self)) }
    }

    pub(crate) fn feature(self) -> &'static str {
        if self == Self::Highs { "highs" } else { "lp" }
    }

    /// The solver's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Microlp => "microlp",
            Self::Clarabel => "clarabel",
            Self::Highs => "highs",
        }
    }

    pub(crate) fn adapter(self) -> Result<Box<dyn Adapter>, LpError> {
        match self {
            #[cfg(feature = "lp")]
            Self::Microlp => Ok(Box::new(microlp::Microlp::default())),
            #[cfg(feature = "lp")]
            Self::Clarabel => Ok(Box::new(clarabel::Clarabel)),
            #[cfg(feature = "highs")]
            Self::Highs => Ok(Box::new(highs::Highs::default())),
            #[cfg(not(feature = "highs"))]
            _ => Err(LpError::Unavailable(self)),
        }
    }
}

impl fmt::Display for LpSolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

pub(crate) trait Adapter {
    /// Solves a valid program. There are `edits` unless this is the adapter's first call, and it
    /// is not called again after an error. `Unbounded` may stand for a program that is infeasible.
    fn solve(
        &mut self,
        data: &Data,
        edits: Option<&Edits>,
        meter: &mut Meter<'_>,
    ) -> Result<Solution, LpError>;
}
