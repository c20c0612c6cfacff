//! The driver and the scheduler, on problems that are made for them.

mod driver;
mod scheduler;
