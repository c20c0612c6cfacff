//! The cheap exact reductions.

use nmrf_core::{Meter, Stage};

use crate::{Job, Next};

/// Replaces the network by a smaller one with the same best score.
pub fn simplify(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    let variables = job.network().variable_count();
    let (rest, lift) = nmrf_reduce::simplify(job.take_network(meter), meter);
    if !lift.is_empty() {
        meter.visit(Stage::Simplify);
    }
    job.reduce(rest, move |assignment| lift.apply(assignment));
    job.credit_removed(variables, meter);
    Next::Continue
}
