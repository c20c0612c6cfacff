#![doc = include_str!("../README.md")]

mod adapters;
mod cliques;
mod program;

pub use adapters::LpSolver;
pub use cliques::{CliqueLp, Relaxation, violated_cliques};
#[doc(no_inline)]
pub use nmrf_core;
pub use nmrf_core::{Budget, Interrupt, Meter, Stopped, Weight};
#[doc(no_inline)]
pub use nmrf_graph::{self as graph, Graph};
pub use program::{LinearProgram, LpError, Solution};
