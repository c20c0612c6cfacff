#![doc = include_str!("../README.md")]

pub mod cuts;
mod driver;
mod engine;
mod frontier;
mod problem;
mod worker;

pub use driver::{Listener, Search};
pub use engine::{Engine, Findings, Record};
pub use nmrf_core;
pub use nmrf_core::{Bracket, Budget, Goal, Interrupt, Log, Meter, Stopped, Weight};
pub use problem::{Evaluation, Problem};
