//! Why theta was not computed.

/// Why theta was not computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ThetaError {
    /// A component does not fit in the budget's memory.
    #[error(
        "the semidefinite program of a component of {vertices} vertices needs {} MB; the limit is {} MB",
        bytes.div_ceil(1 << 20),
        limit >> 20
    )]
    TooLarge {
        /// The order of the largest component.
        vertices: usize,
        /// The memory that it would take.
        bytes: usize,
        /// The budget's memory.
        limit: usize,
    },
    /// The solver's feature was not enabled.
    #[error("Clarabel's semidefinite cone is not built in; build with `--features clarabel-sdp`")]
    Unavailable,
    /// The default feature `sdp` is off.
    #[error("the theta function is not built in; build with `--features sdp`")]
    CompiledOut,
}
