//! What the exact methods have in common, so that they can take turns on one network.

use nmrf_core::{Bracket, Goal, Log, Meter};
use nmrf_search::{Listener, Problem, Search};

/// An exact method that works in instalments.
pub trait Engine {
    /// Goes on until `goal` is met or the meter stops. The goal's cutoff may have risen since the last call.
    fn advance(
        &mut self,
        goal: Goal,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) -> Bracket<Vec<usize>>;

    /// The bytes that the log of a proof takes.
    fn log_size(&mut self) -> usize {
        0
    }

    /// The steps that show the bound, if they were logged. The method cannot go on afterwards.
    fn take_log(&mut self) -> Log {
        Log::default()
    }
}

impl<P: Problem<Solution = Vec<usize>>> Engine for Search<P> {
    fn advance(
        &mut self,
        goal: Goal,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) -> Bracket<Vec<usize>> {
        self.raise(goal.cutoff());
        self.run(meter, listener);
        self.bracket().clone()
    }

    fn log_size(&mut self) -> usize {
        Search::log_size(self)
    }

    fn take_log(&mut self) -> Log {
        Search::take_log(self)
    }
}
