//! The whole pipeline, through the facade.

mod enumeration;
mod explain;
mod faults;
mod marginals;
mod methods;
mod queries;
mod ranking;
mod reuse;
mod tractable;
