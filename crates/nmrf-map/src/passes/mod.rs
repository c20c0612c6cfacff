//! The passes that need no solver for graphs. The facade has their order.

mod ascent;
mod core;
mod elimination;
mod fold;
mod roof;
mod search;
mod simplify;
mod split;

pub use ascent::ascend;
pub use core::{collect_boundary, surroundings};
pub(crate) use elimination::affordable_order;
pub use elimination::{early_order, eliminate_early, eliminate_late};
pub use roof::{fix_by_roof, roof_duality};
pub use search::search;
pub use simplify::simplify;
pub use split::split;
