//! The best assignments found so far, and a bound on all the others.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use nmrf_core::{Goal, Weight};
use nmrf_reduce::Change;

/// Distinct assignments, each as its changes to the first that was found.
#[derive(Debug)]
pub struct Pool {
    /// Of equal scores, fewer changes come first.
    members: BTreeSet<(Reverse<Weight>, usize, Vec<Change>)>,
    capacity: usize,
    /// The goal of the whole network.
    goal: Goal,
    /// A bound on what was left out without being shown to score no more than the floor.
    skipped: Weight,
    /// Whether the goal's cutoff is the edge of a window, and so a floor from the start.
    is_window: bool,
}

impl Pool {
    pub(super) fn new(capacity: usize, goal: Goal) -> Self {
        Self { members: BTreeSet::new(), capacity, goal, skipped: Weight::MIN, is_window: false }
    }

    /// A pool for the assignments that beat `goal`, which is that of a window.
    pub(super) fn window(capacity: usize, goal: Goal) -> Self {
        Self { is_window: true, ..Self::new(capacity, goal) }
    }

    /// Whether the floor is high enough to be worth pruning by.
    pub(super) fn has_floor(&self) -> bool {
        self.is_window || self.is_full()
    }

    /// Whether nothing that beats the goal has been left out, for lack of time or of room.
    pub fn is_exhaustive(&self) -> bool {
        !self.is_full() && self.goal.is_met_by(self.skipped)
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether it has as many members as were asked for.
    pub fn is_full(&self) -> bool {
        self.members.len() >= self.capacity
    }

    /// Only assignments that score more than this are wanted. It never falls.
    pub fn floor(&self) -> Weight {
        match self.members.last().filter(|_| self.is_full()) {
            // Rounding parts scores that tie. To look for those that it favours would be in vain.
            Some(&(Reverse(least), ..)) => least + self.goal.slack(least) / 2,
            None => self.goal.cutoff(),
        }
    }

    /// The goal of finding the best assignment above the floor.
    pub fn goal(&self) -> Goal {
        let mut goal = self.goal;
        goal.raise(self.floor());
        goal
    }

    pub(super) fn offer(&mut self, score: Weight, changes: impl FnOnce() -> Vec<Change>) {
        if score > self.floor() {
            let changes = changes();
            self.members.insert((Reverse(score), changes.len(), changes));
            if self.members.len() > self.capacity {
                self.members.pop_last();
            }
        }
    }

    /// Notes that assignments which score at most `bound` are left out.
    pub fn skip(&mut self, bound: Weight) {
        self.skipped = self.skipped.max(bound);
    }

    /// No assignment outside the pool scores more.
    pub fn bound(&self) -> Weight {
        self.skipped.max(self.floor())
    }

    /// The members, best first.
    pub fn into_members(self) -> impl Iterator<Item = (Vec<Change>, Weight)> {
        self.members.into_iter().map(|(Reverse(score), _, changes)| (changes, score))
    }
}
