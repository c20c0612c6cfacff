//! The k best assignments of a network, or all within a window of the best.

mod bonus;
mod pool;
mod pruning;
mod search;

pub use pool::Pool;
pub use pruning::drop_bounded;
pub use search::{Found, Window, best_assignments};
