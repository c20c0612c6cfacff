#![doc = include_str!("../README.md")]

mod and_or;
mod annealing;
mod consistency;
mod cutting;
mod neighborhood;
mod spins;

pub use and_or::and_or_search;
pub use annealing::Annealing;
pub use consistency::{ArcRules, Narrowing, SoftArcSearch};
pub use cutting::{CutRules, CutSearch};
pub use neighborhood::Neighborhoods;
pub use nmrf_core;
pub use nmrf_core::{
    Bracket, Budget, Evidence, Goal, Interrupt, Meter, Model, ModelError, Network,
    Reparameterization, Stopped, Table, Unit, Weight,
};
pub use nmrf_search;
pub use nmrf_search::{Engine, Findings, Search};
pub use spins::SpinSearch;
