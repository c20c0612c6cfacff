//! The model and its fixed-point form.

mod model;
mod network;
mod tables;
