//! The Bethe free energy of a binary pairwise model, and the meshes on which it is minimised.

mod bounds;
mod energy;
mod mesh;

pub use bounds::BetheBox;
pub use mesh::Mesh;
