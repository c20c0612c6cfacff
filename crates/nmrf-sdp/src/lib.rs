#![doc = include_str!("../README.md")]

mod admm;
mod anderson;
mod certifier;
mod cone;
mod interior;
mod linalg;
mod native;
mod options;
#[cfg(feature = "clarabel-sdp")]
mod reference;
mod theta;

#[doc(no_inline)]
pub use nalgebra;
#[doc(no_inline)]
pub use nmrf_core;
pub use nmrf_core::{Budget, Interrupt, Number, Progress, WeightError, Weights};
#[doc(no_inline)]
pub use nmrf_graph::{self as graph, Graph};
pub use options::{Options, SdpSolver};
pub use theta::{Component, Theta, ThetaError, theta, theta_metered};
