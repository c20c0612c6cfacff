#![doc = include_str!("../README.md")]
#![cfg_attr(not(feature = "lp"), allow(dead_code, reason = "only the adapters read a program"))]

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
