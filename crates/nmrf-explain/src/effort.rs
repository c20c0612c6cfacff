//! What an explanation may spend, and the ticks of the passes that cannot stop half way.

use nmrf_core::{FactorGraph, Meter, Stopped};

/// Edges that must be listed to be counted are listed up to about this many.
pub(crate) const MOST_EDGES: usize = 1 << 22;
/// The ticks that Berge recognition may take: some seconds.
pub(crate) const RECOGNITION: u64 = 1 << 31;
/// A pass this short is made even after a stop, so that a small model is always split into blocks.
const SHORT_PASS: usize = 1 << 20;

/// Counts a pass over the scopes and tables of `graph`, and refuses a long one after a stop.
pub(crate) fn pass<T: Copy>(graph: &FactorGraph<T>, meter: &mut Meter<'_>) -> Result<(), Stopped> {
    let places = graph.domains().len() + graph.slot_variables().len();
    let states: usize = graph.domains().iter().sum();
    spend(16 * places + states + graph.stored_entries(), meter)
}

/// Counts `work` that cannot stop half way, and refuses much of it after a stop.
pub(crate) fn spend(work: usize, meter: &mut Meter<'_>) -> Result<(), Stopped> {
    match meter.tick(work) {
        Err(Stopped) if work > SHORT_PASS => Err(Stopped),
        _ => Ok(()),
    }
}
