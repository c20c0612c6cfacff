//! Logs what a reparameterisation does. Shifts are written only when a step needs them, so that most
//! of those that are soon changed again never are.

use super::{Reparameterization, is_forbidden};
use crate::{Log, Weight, Witness};

#[derive(Clone, Debug)]
pub(super) struct Journal {
    log: Log,
    /// The factor and position of each slot whose shifts the log does not have yet.
    stale: Vec<(u32, u32)>,
    is_stale: Vec<bool>,
}

impl Reparameterization {
    /// Keeps a log for a proof from now on, if `wanted`. Nothing may have been moved yet.
    #[must_use]
    pub fn logged(mut self, wanted: bool) -> Self {
        self.journal = wanted.then(|| {
            let is_stale = vec![false; self.network.graph.slot_variables().len()];
            Box::new(Journal { log: Log::default(), stale: Vec::new(), is_stale })
        });
        self
    }

    /// The log, if one is kept. It may lack the latest shifts.
    #[inline]
    pub fn log(&mut self) -> Option<&mut Log> {
        self.journal.as_mut().map(|journal| &mut journal.log)
    }

    /// The log, if one is kept, with all shifts so far.
    #[inline]
    pub fn current_log(&mut self) -> Option<&mut Log> {
        let mut journal = self.journal.take()?;
        self.write_shifts(&journal.stale, &mut journal.log);
        for (factor, position) in journal.stale.drain(..) {
            let slot = self.network.graph.slots(factor as usize).start + position as usize;
            journal.is_stale[slot] = false;
        }
        Some(&mut self.journal.insert(journal).log)
    }

    /// The shifts that the log lacks, for an argument that may be given up.
    pub fn pending_shifts(&self) -> Log {
        let mut log = Log::default();
        self.journal.iter().for_each(|journal| self.write_shifts(&journal.stale, &mut log));
        log
    }

    /// Logs that the states of `variable` that score `least` or less are about to be dropped.
    #[inline]
    pub fn log_drops(&mut self, variable: usize, least: Weight) {
        let is_doomed = |score: Weight| score <= least && !is_forbidden(score);
        if self.journal.is_none() || !self.network.unary(variable).iter().copied().any(is_doomed) {
            return;
        }
        self.current_log();
        if let Some(journal) = &mut self.journal {
            let unary = self.network.unary(variable);
            let doomed = (0..unary.len()).filter(|&state| is_doomed(unary[state]));
            journal.log.drop_states(variable, Witness::None, doomed);
        }
    }

    /// Notes that a slot is about to change. `collected` tells that the marginal is the slot's.
    #[cold]
    pub(super) fn log_move(&mut self, factor: usize, position: usize, collected: bool) {
        let Some(journal) = &mut self.journal else { return };
        let slot = self.network.graph.slots(factor).start + position;
        if !std::mem::replace(&mut journal.is_stale[slot], true) {
            journal.stale.push((factor as u32, position as u32));
        }
        let variable = self.network.graph.scope(factor)[position];
        let unary = self.network.unary(variable);
        let unsupported = (0..if collected { unary.len() } else { 0 })
            .filter(|&state| is_forbidden(self.marginal[state]) && !is_forbidden(unary[state]));
        if unsupported.clone().next().is_some() {
            journal.log.drop_states(variable, Witness::Factor(factor), unsupported);
        }
    }

    fn write_shifts(&self, slots: &[(u32, u32)], log: &mut Log) {
        for (factor, position) in slots.iter().map(|&(factor, at)| (factor as usize, at as usize)) {
            let unary = self.network.unary(self.network.graph.scope(factor)[position]);
            let shifts = self.shifts[self.position_shifts(factor, position)].iter().zip(unary);
            let live = shifts.filter(|(_, score)| !is_forbidden(**score)).map(|(&shift, _)| shift);
            log.shift(factor, position, live);
        }
    }
}
