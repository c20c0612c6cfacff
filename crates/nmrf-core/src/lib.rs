#![doc = include_str!("../README.md")]

mod bracket;
mod budget;
mod evidence;
mod factor_graph;
mod incidence;
pub mod limits;
mod log;
mod marginals;
mod model;
mod network;
mod outcome;
mod pool;
pub mod semiring;
mod weight;

pub use bracket::{Bracket, Goal};
pub use budget::{Budget, Interrupt, Meter, Progress, Stopped};
pub use evidence::{Evidence, EvidenceError};
pub use factor_graph::{Factor, FactorGraph, Scopes, TableView, advance, table_size};
pub use incidence::{Incidence, Slot};
pub use log::{Log, Step};
pub use marginals::{Marginals, Posterior};
pub use model::{Model, ModelError, Objective, Sense, Table, Unit};
pub use network::{
    FORBIDDEN, Marginalizer, Network, Quantization, Reparameterization, is_coarse, is_forbidden,
    sum,
};
pub use outcome::{Number, Outcome, RELATIVE_GAP, Route, Stage, Status};
#[doc(hidden)]
pub use pool::Crew;
pub use weight::{Scale, Weight, WeightError, Weights, accurate_sum};
