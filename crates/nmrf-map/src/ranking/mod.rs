//! The k best assignments of a network.

mod bonus;
mod pool;
mod pruning;
mod search;

pub use pool::Pool;
pub use pruning::drop_bounded;
pub use search::{Found, best_assignments};
