//! Budgets under which tiny inputs take the paths of large ones.

use std::num::NonZeroUsize;

use nmrf_core::{Budget, Tuning};

use crate::Rng;

/// No limit, random tuning constants, and one thread or two.
pub fn random_budget(rng: &mut Rng) -> Budget {
    let threads = NonZeroUsize::new(rng.usize(1..=2)).expect("not zero");
    Budget::default().with_tuning(Tuning::drawn(|count| rng.usize(..count))).with_threads(threads)
}
