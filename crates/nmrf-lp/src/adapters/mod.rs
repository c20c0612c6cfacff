//! The solvers behind [`LinearProgram`](crate::LinearProgram).

mod clarabel;
#[cfg(feature = "highs")]
mod highs;
mod microlp;

use std::fmt;

use nmrf_core::Meter;

use crate::program::{Data, Edits};
use crate::{LpError, Solution};

/// A linear programming solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LpSolver {
    /// A simplex method in pure Rust.
    #[cfg_attr(not(feature = "highs"), default)]
    Microlp,
    /// An interior point method in pure Rust. It has no warm start, and at a tie it returns a
    /// mixture of the optimal vertices.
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
        Self::ALL.iter().copied().filter(|&solver| solver != Self::Highs || cfg!(feature = "highs"))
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
            Self::Microlp => Ok(Box::new(microlp::Microlp::default())),
            Self::Clarabel => Ok(Box::new(clarabel::Clarabel)),
            #[cfg(feature = "highs")]
            Self::Highs => Ok(Box::new(highs::Highs::default())),
            #[cfg(not(feature = "highs"))]
            Self::Highs => Err(LpError::Unavailable(self)),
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
    /// is not called again after an error.
    fn solve(
        &mut self,
        data: &Data,
        edits: Option<&Edits>,
        meter: &mut Meter<'_>,
    ) -> Result<Solution, LpError>;
}
