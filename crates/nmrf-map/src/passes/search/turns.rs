//! The turns that the resumable methods take within one round.

use nmrf_core::{Meter, Stage, Weight};
use nmrf_search::{Engine, Findings, Listener};

use super::board::Board;

/// A method that keeps its state from round to round.
pub(super) struct Runner {
    pub stage: Stage,
    pub engine: Box<dyn Engine>,
    /// Each thread needs a copy of the engine's state.
    pub most_threads: usize,
    /// The ticks that are left of its turn.
    pub left: u64,
    /// Its bound, if it has run in this round.
    pub reached: Option<Weight>,
}

impl Runner {
    pub fn new(stage: Stage, engine: impl Engine + 'static) -> Self {
        Self { stage, engine: Box::new(engine), most_threads: usize::MAX, left: 0, reached: None }
    }
}

pub(super) struct Turns<'a> {
    /// The one that is nearest to a proof comes first.
    pub runners: Vec<&'a mut Runner>,
    /// The runner that has the best bound.
    pub leader: &'a mut Option<Stage>,
    pub board: &'a Board,
    pub listener: &'a Listener<'a>,
}

impl Turns<'_> {
    /// Gives each runner what is left of its turn. It looks at the board every `slice` ticks.
    pub fn take(&mut self, slice: u64, meter: &mut Meter<'_>) {
        for index in 0..self.runners.len() {
            while let left @ 1.. = self.runners[index].left
                && self.run(index, left.min(slice), meter)
            {}
        }
    }

    /// Lets the first runner go on until the meter stops.
    pub fn extend(&mut self, slice: u64, meter: &mut Meter<'_>) {
        while self.run(0, slice, meter) {}
    }

    /// False if there is no use in going on.
    fn run(&mut self, index: usize, work: u64, meter: &mut Meter<'_>) -> bool {
        if self.board.is_settled() || meter.is_stopped() {
            return false;
        }
        let Runner { stage, engine, most_threads, left, reached } = &mut *self.runners[index];
        meter.visit(*stage);
        let (listener, start) = (self.listener, meter.work());
        let mut own = Findings::new(self.board.goal(), Weight::MAX);
        let goes_on = meter.limited(work, |meter| {
            meter.narrowed(*most_threads, |meter| engine.advance(&mut own, meter, listener))
        });
        (*left, *reached) = (left.saturating_sub(meter.work() - start), Some(own.bracket.bound));
        if self.board.absorb(own.bracket) {
            *self.leader = Some(*stage);
        }
        goes_on
    }
}
