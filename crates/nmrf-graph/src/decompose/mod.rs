//! Ways to take a graph apart.

mod atoms;
mod blocks;
mod components;
mod modules;
mod partitions;
mod piece;
mod refine;
mod two_join;

pub use atoms::{atoms, atoms_metered};
pub use blocks::blocks;
pub use components::{co_components, components};
pub(crate) use modules::contract_modules;
pub use modules::{ModuleKind, ModuleTree};
pub use partitions::{is_balanced_skew_partition, is_m_join, is_skew_partition};
pub use piece::Piece;
pub(crate) use refine::Partition;
pub(crate) use two_join::resume_two_join;
pub use two_join::{JoinSide, TwoJoin, find_two_join};
