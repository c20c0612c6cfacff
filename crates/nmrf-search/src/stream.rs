//! Pauses a run whenever it has a better solution, so that its owner can lift that and pass it on.

use std::sync::atomic::{AtomicI64, Ordering};

use nmrf_core::{Interrupt, Meter, Weight};

use crate::Listener;

/// Calls `resume` until that returns false or the meter stops.
///
/// If the budget wants solutions, a turn ends soon after `resume` has told its listener of a better
/// value, but not before a few times `pass` ticks. Otherwise there is only one turn.
pub fn stream(
    pass: u64,
    meter: &mut Meter<'_>,
    listener: &Listener<'_>,
    mut resume: impl FnMut(&mut Meter<'_>, &Listener<'_>) -> bool,
) {
    if !meter.budget().wants_solutions() {
        resume(meter, listener);
        return;
    }
    let best = AtomicI64::new(Weight::MIN);
    let least_turn = meter.tuning().streaming_passes * pass;
    loop {
        let signal = Interrupt::default();
        let watch = |value: Option<Weight>, bound: Weight| {
            listener(value, bound);
            if value.is_some_and(|value| best.fetch_max(value, Ordering::Relaxed) < value) {
                signal.trigger();
            }
        };
        let goes_on = meter.until_signal(signal.clone(), least_turn, |meter| resume(meter, &watch));
        if !goes_on || !signal.is_triggered() || meter.is_stopped() {
            return;
        }
    }
}
