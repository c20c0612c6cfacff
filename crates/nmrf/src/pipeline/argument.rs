//! Chooses which of several attempts on one network goes into a proof.

use nmrf_core::{Log, Meter, Weight};

/// The attempt with the best bound so far: that bound, the size that the log had, and its own steps.
#[derive(Default)]
pub(super) struct Argument(Option<(Weight, usize, Log)>);

impl Argument {
    /// Notes that `steps`, after what has been logged so far, show `bound`.
    pub fn keep(&mut self, bound: Weight, steps: Log, meter: &mut Meter<'_>) {
        self.0 = meter.log().map(|log| (bound, log.size(), steps));
    }

    /// Ends the log with the attempt, unless later work has shown a better `bound`.
    pub fn conclude(self, bound: Weight, meter: &mut Meter<'_>) {
        if let Some(((_, size, steps), log)) = self.0.filter(|own| own.0 <= bound).zip(meter.log())
        {
            log.rewind(size);
            log.append(steps);
        }
    }
}
