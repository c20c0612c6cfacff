#![doc = include_str!("../README.md")]

mod cut;
mod matching;

pub use cut::{Adjacency, Edge, INFINITE, Lattice, MinCut, Side, Topology};
pub use matching::{Bipartite, Matching};
pub use nmrf_core::{Budget, FORBIDDEN, Interrupt, Meter, Stopped, Weight};
