//! What a solver is asked for and what it returns, in fixed point.

use crate::Weight;

/// Which solutions are wanted, and how close a bound must come to count as a proof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    cutoff: Weight,
    /// Whether someone holds a solution worth `cutoff`. Only then may a small gap be left open.
    held: bool,
    /// Every score is a multiple of this.
    step: Weight,
    slack: Slack,
}

/// The gap that may be left open above a solution: a share of its distance from zero, between two limits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Slack {
    pub least: Weight,
    pub most: Weight,
    pub relative: f64,
    /// What the user's value has beyond a score.
    pub origin: f64,
}

impl Goal {
    /// The best solution that scores more than `cutoff`, with a gap of zero.
    pub fn exact(cutoff: Weight) -> Self {
        Self { cutoff, held: false, step: 1, slack: Slack::default() }
    }

    pub(crate) fn with_slack(self, slack: Slack) -> Self {
        debug_assert!(slack.least <= slack.most);
        Self { slack, ..self }
    }

    /// The same goal for a problem all of whose scores are multiples of `step`, a power of two.
    #[must_use]
    pub fn with_step(self, step: Weight) -> Self {
        assert!(step.count_ones() == 1, "a step is a power of two");
        Self { step, ..self }
    }

    /// The goal for one of `parts` terms of a sum whose maximum lies in `total`. They share the allowed gap.
    #[must_use]
    pub fn for_part(
        self,
        cutoff: Weight,
        total: std::ops::RangeInclusive<Weight>,
        parts: usize,
    ) -> Self {
        let zero = -self.slack.origin as Weight;
        let nearest_to_zero = zero.max(*total.start()).min(*total.end());
        let share = self.slack(nearest_to_zero) / parts as Weight;
        Self::exact(cutoff).with_slack(Slack { least: share, most: share, ..Slack::default() })
    }

    /// The goal for a problem whose bound will be raised by `slack`, out of the allowed gap.
    #[must_use]
    pub fn less(self, slack: Weight) -> Self {
        if slack == 0 {
            return self;
        }
        let Slack { least, most, relative, origin } = self.slack;
        let half = Slack { least: least / 2, most: most / 2, relative: relative / 2.0, origin };
        Self { cutoff: self.cutoff - slack, slack: half, ..self }
    }

    /// Notes that a solution worth `value` is held. False if that is no improvement.
    #[inline]
    pub fn raise(&mut self, value: Weight) -> bool {
        let improves = value > self.cutoff;
        if improves {
            (self.cutoff, self.held) = (value, true);
        }
        improves
    }

    /// Wants nothing that cannot meet `whole`, the goal of a sum whose other terms are `rest` at most.
    pub fn follow(&mut self, whole: &Self, rest: Weight) {
        let needed = self.round_down(whole.threshold().saturating_sub(rest));
        if needed > self.threshold() {
            (self.cutoff, self.held) = (needed, whole.held);
        }
    }

    /// Only solutions that score more than this are wanted.
    pub fn cutoff(&self) -> Weight {
        self.cutoff
    }

    /// The largest bound that rules out every wanted solution.
    #[inline]
    pub fn threshold(&self) -> Weight {
        self.round_down(self.cutoff) + (self.step - 1)
    }

    /// The largest score that a solution can have under `bound`.
    #[inline]
    pub fn round_down(&self, bound: Weight) -> Weight {
        bound & -self.step
    }

    /// Whether `bound` leaves nothing worth looking for.
    #[inline]
    pub fn is_met_by(&self, bound: Weight) -> bool {
        bound <= self.threshold() || (self.held && bound <= self.cutoff + self.slack(self.cutoff))
    }

    /// Every score is a multiple of this.
    pub fn step(&self) -> Weight {
        self.step
    }

    /// The gap that may be left open above a solution worth `value`.
    #[inline]
    pub fn slack(&self, value: Weight) -> Weight {
        let Slack { least, most, relative, origin } = self.slack;
        ((relative * (value as f64 + origin).abs()) as Weight).max(least).min(most)
    }
}

/// Encloses the maximum of a problem between a solution and a bound.
///
/// A solver may leave out solutions that do not beat its [`Goal`]'s cutoff; its bound is then at least the cutoff.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Bracket<S> {
    /// The best solution found, and its score.
    pub best: Option<(S, Weight)>,
    /// No solution scores more.
    pub bound: Weight,
}

impl<S> Bracket<S> {
    /// No solution, and this bound.
    pub fn bounded(bound: Weight) -> Self {
        Self { best: None, bound }
    }

    /// The score of the best solution.
    pub fn value(&self) -> Option<Weight> {
        self.best.as_ref().map(|&(_, value)| value)
    }

    /// Keeps `solution` if it beats the goal's cutoff, which then rises to `value`.
    pub fn offer(&mut self, goal: &mut Goal, value: Weight, solution: impl FnOnce() -> S) -> bool {
        let improves = goal.raise(value);
        if improves {
            self.best = Some((solution(), value));
        }
        improves
    }

    /// Takes in a bound on the solutions that beat the goal's cutoff.
    pub fn tighten(&mut self, goal: &Goal, bound: Weight) {
        self.bound = self.bound.min(goal.round_down(bound).max(goal.cutoff()));
    }

    /// Takes in another solver's answer to the same problem and goal.
    pub fn absorb(&mut self, goal: &mut Goal, other: Self) {
        if let Some((solution, value)) = other.best {
            self.offer(goal, value, || solution);
        }
        self.tighten(goal, other.bound);
    }

    /// This answer and a later one to `goal`, as one.
    pub fn merged(mut self, mut goal: Goal, later: Self) -> Self {
        self.absorb(&mut goal, later);
        self
    }

    /// The same bracket with its solution in another form.
    pub fn map<T>(self, convert: impl FnOnce(S) -> T) -> Bracket<T> {
        Bracket {
            best: self.best.map(|(solution, value)| (convert(solution), value)),
            bound: self.bound,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rounding, Scale, Tolerance};

    #[test]
    fn a_bound_between_two_steps_rules_out_the_upper_one() {
        let mut goal = Goal::exact(-100).with_step(8);
        assert!(goal.raise(-16) && !goal.raise(-16));
        assert!(goal.is_met_by(-9) && !goal.is_met_by(-8));
        assert_eq!(goal.round_down(-9), -16);
    }

    #[test]
    fn a_gap_is_allowed_only_above_a_solution() {
        let mut goal =
            Rounding::new(Scale::fitting(1.0, 50), false, 1, Tolerance::default()).goal(0);
        assert!(!goal.is_met_by(2));
        goal.raise(1);
        assert!(goal.is_met_by(1000) && !goal.is_met_by(1 << 30));
    }
}
