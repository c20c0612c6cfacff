#![doc = include_str!("../README.md")]

mod binary;
mod builder;
mod compiled;
mod conflicts;
mod edges;
mod error;
mod factorize;
mod listing;
mod matching;
mod nmrf;
mod prune;
mod raw;
mod signed;

pub use compiled::{Compiled, Options, compile};
pub use error::CompileError;
pub use factorize::{Factorization, log_sparse};
pub use nmrf::Literal;
use nmrf::Nmrf;
#[doc(no_inline)]
pub use nmrf_core;
pub use nmrf_core::{
    Budget, Evidence, EvidenceError, Interrupt, Meter, Model, ModelError, Number, Stopped, Table,
    Unit, WeightError, Weights,
};
#[doc(no_inline)]
pub use nmrf_graph::{self as graph, Graph};
pub use signed::{Balance, Form, SignedEdge, SignedGraph};

/// Compiling in fixed point, as a step of a larger solver.
///
/// An [`Nmrf`] is implicit: it holds the vertices and computes adjacency. The other types recognise
/// and solve the tractable families without building their NMRF. All work on a [`Network`](solver::Network).
pub mod solver {
    #[doc(no_inline)]
    pub use nmrf_core::{Bracket, Goal, Network, Quantization, Scale, Weight};

    pub use crate::binary::{BinaryNetwork, Cut, Persistency, Thresholds};
    pub use crate::conflicts::Conflicts;
    pub use crate::matching::MatchingModel;
    pub use crate::nmrf::Nmrf;
    pub use crate::prune::Pruning;
}
