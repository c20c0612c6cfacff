#![doc = include_str!("../README.md")]

mod bracket;
mod budget;
mod evidence;
mod factor_graph;
mod incidence;
pub mod limits;
mod log;
mod marginals;
mod memory;
mod meter;
mod model;
mod network;
mod outcome;
mod pool;
mod route;
pub mod semiring;
mod tuning;
mod weight;

pub use bracket::{Bracket, Goal};
pub use budget::{Budget, Interrupt, Progress};
pub use evidence::{Evidence, EvidenceError};
pub use factor_graph::{Factor, FactorGraph, Scopes, TableView, advance, table_size};
pub use incidence::{Incidence, Slot};
pub use log::{Log, Step};
pub use marginals::{Marginals, Posterior};
pub use memory::Claim;
pub use meter::{Gain, Meter, Stopped};
pub use model::{Model, ModelError, Objective, Sense, Table, Unit};
pub use network::{
    FORBIDDEN, Marginalizer, Network, Quantization, Reparameterization, is_coarse, is_forbidden,
    sum,
};
pub use outcome::{Number, Outcome, RELATIVE_GAP, Status};
#[doc(hidden)]
pub use pool::Crew;
pub use route::{Route, Stage, StageStatistics};
#[doc(hidden)]
pub use tuning::Tuning;
pub use weight::{Scale, Weight, WeightError, Weights, accurate_sum};
