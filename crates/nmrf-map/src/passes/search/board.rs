//! What the methods of a round share, whichever thread they are on.

use std::sync::{Mutex, MutexGuard};

use nmrf_core::{Goal, Weight};
use nmrf_search::Findings;

use crate::Answer;

/// The goal, the incumbent and the bound of a hard core.
pub(super) struct Board(Mutex<Findings>);

impl Board {
    pub fn new(goal: Goal, bracket: Answer) -> Self {
        Self(Mutex::new(Findings { goal, bracket }))
    }

    fn lock(&self) -> MutexGuard<'_, Findings> {
        self.0.lock().expect("another search thread panicked")
    }

    pub fn goal(&self) -> Goal {
        self.lock().goal
    }

    pub fn bound(&self) -> Weight {
        self.lock().bracket.bound
    }

    pub fn answer(&self) -> Answer {
        self.lock().bracket.clone()
    }

    pub fn is_settled(&self) -> bool {
        let findings = self.lock();
        findings.goal.is_met_by(findings.bracket.bound)
    }

    /// The incumbent, if it scores more than `value`.
    pub fn better_than(&self, value: Weight) -> Option<(Vec<usize>, Weight)> {
        self.lock().bracket.best.as_ref().filter(|best| best.1 > value).cloned()
    }

    /// True if `assignment` is the new incumbent.
    pub fn offer(&self, assignment: &[usize], value: Weight) -> bool {
        let Findings { goal, bracket } = &mut *self.lock();
        bracket.offer(goal, value, || assignment.to_vec())
    }

    /// True if `found` lowers the bound.
    pub fn absorb(&self, found: Answer) -> bool {
        let mut findings = self.lock();
        let before = findings.bracket.bound;
        findings.absorb(found);
        findings.bracket.bound < before
    }
}
