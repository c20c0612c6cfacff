//! The constants by which solvers divide their effort, each with its reason.
//!
//! No answer depends on them, only the time that it takes. A *pass* is one visit to every table of a
//! network, or to every edge of a graph.

macro_rules! tuning {
    ($($(#[$reason:meta])* $name:ident: $type:ty = $default:expr, or $others:expr;)*) => {
        /// The constants by which solvers divide their effort.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Tuning {
            $($(#[$reason])* pub $name: $type,)*
        }

        impl Tuning {
            /// The values that the benchmarks chose.
            pub const DEFAULT: Self = Self { $($name: $default,)* };

            /// Each constant at its default or at one of the values that let tiny inputs take the
            /// paths of large ones. `pick` returns an index below its argument.
            pub fn drawn(mut pick: impl FnMut(usize) -> usize) -> Self {
                Self { $($name: $others.get(pick($others.len() + 1)).copied().unwrap_or($default),)* }
            }
        }
    };
}

tuning! {
    // Recognising tractable families.

    /// A network with fewer states is solved sooner than it is compiled to a graph.
    fewest_compiled_states: usize = 64, or [0, 0];
    /// Recognising a perfect graph may take these ticks and some passes. Nearly all are told far sooner.
    recognition_effort: u64 = 1 << 26, or [0];
    /// The flow of roof duality may take this many passes over its arcs. One that is slower has found
    /// the couplings stronger than the unary scores, and would fix little.
    roof_passes: u64 = 12, or [0, 1000];
    /// A reduction that has removed one variable in this many is worth another round of the others.
    restart_fraction: usize = 8, or [1, 1000];

    // Components and blocks.

    /// The passes that a block gets before the whole network has a bound: enough for all but hard ones.
    early_fold_passes: u64 = 2000, or [4, 64];
    /// Before there is a bound, blocks are folded only if one variable in this many is outside the largest.
    early_fold_fraction: usize = 8, or [1, 1000];

    // Elimination.

    /// Elimination goes before any sweep of ascent if it takes no more than this many passes.
    early_elimination_passes: u64 = 24, or [0, 0];
    /// Elimination goes before any search if it takes no more than this many passes, which is what
    /// setting the engines up would.
    late_elimination_passes: u64 = 256, or [0, 0];

    // Dual ascent.

    /// The fewest sweeps between two decodings. Their number is odd, so that decoding goes both ways in turn.
    sweeps_per_decoding: usize = 3, or [1];
    /// Ascent may be said to stall after this many sweeps: messages need them to cross a neighbourhood.
    least_sweeps: usize = 12, or [1, 3];
    /// Ascent has stalled when doubling its sweeps closes less than one part in this many of the gap.
    stalled_gain: i64 = 16, or [1, 1024];
    /// While doubling the sweeps makes the gap this many times smaller, elimination is not even planned.
    quick_gain: i64 = 2, or [1];
    /// The core that ascent leaves is solved alone while it has no more than one variable in this many.
    core_fraction: usize = 3, or [2];
    /// A variable with more factors than this is a hub, whose neighbours have little to do with its trouble.
    hub_factors: usize = 8, or [0, 2];
}
