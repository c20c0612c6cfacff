#![doc = include_str!("../README.md")]

pub mod cuts;
mod driver;
mod elimination;
mod engine;
mod findings;
mod frontier;
mod offset;
mod parts;
mod problem;
mod scheduler;
mod stream;
mod worker;

pub use driver::{Listener, Search};
pub use elimination::{Elimination, elimination_ticks};
pub use engine::{Engine, Outlook};
pub use findings::Findings;
pub use nmrf_core;
pub use nmrf_core::{Bracket, Budget, Goal, Interrupt, Log, Meter, Stopped, Weight};
pub use offset::Offset;
pub use parts::{Division, Parts, Total};
pub use problem::{Evaluation, Problem};
pub use scheduler::{Bid, Declined, Method, Role, Row, Scheduler};
pub use stream::stream;
