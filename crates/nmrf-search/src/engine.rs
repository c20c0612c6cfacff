//! What methods have in common, so that they can take turns on one problem.

use nmrf_core::{Bracket, Gain, Goal, Log, Meter, Weight, is_forbidden};

use crate::{Listener, Problem, Search};

/// Where the engines at work on one problem keep what they find.
pub trait Record {
    /// A solution of the problem.
    type Solution;

    /// What is still wanted.
    fn goal(&self) -> Goal;

    /// Takes in an engine's best solution and its bound.
    fn absorb(&mut self, found: Bracket<Self::Solution>);
}

/// The plainest [`Record`]: a bracket, and the goal that its solution has raised.
#[derive(Clone, Debug)]
pub struct Findings<S = Vec<usize>> {
    /// What is still wanted.
    pub goal: Goal,
    /// The best solution that beat the goal, and the bound.
    pub bracket: Bracket<S>,
}

impl<S> Findings<S> {
    /// No solution yet, and none that scores more than `bound`.
    pub fn new(goal: Goal, bound: Weight) -> Self {
        Self { goal, bracket: Bracket::bounded(bound) }
    }

    /// Whether the bound leaves nothing worth looking for.
    pub fn is_settled(&self) -> bool {
        self.goal.is_met_by(self.bracket.bound)
    }

    /// Keeps `solution`, and returns true, if it beats the goal's cutoff.
    pub fn offer(&mut self, value: Weight, solution: impl FnOnce() -> S) -> bool {
        self.bracket.offer(&mut self.goal, value, solution)
    }

    /// Takes in a bound on the solutions that beat the goal's cutoff. True if it is better.
    pub fn tighten(&mut self, bound: Weight) -> bool {
        let before = self.bracket.bound;
        self.bracket.tighten(&self.goal, bound);
        self.bracket.bound < before
    }

    /// Takes in another solver's best solution and its bound.
    pub fn absorb(&mut self, found: Bracket<S>) {
        self.bracket.absorb(&mut self.goal, found);
    }

    /// Tells `listener` the value and the bound.
    pub fn report(&self, listener: &Listener<'_>) {
        listener(self.bracket.value(), self.bracket.bound);
    }

    /// The value and the bound, without the solution.
    pub fn standing(&self) -> Bracket<()> {
        Bracket { best: self.bracket.value().map(|value| ((), value)), bound: self.bracket.bound }
    }

    /// Books what has improved since an earlier [`standing`](Self::standing) to the technique whose turn it is.
    pub fn credit_since(&self, before: Bracket<()>, meter: &mut Meter<'_>) {
        if self.bracket.value() > before.value() {
            meter.credit(Gain::Solution);
        }
        let bound = self.bracket.bound;
        if bound < before.bound && before.bound < Weight::MAX && !is_forbidden(bound) {
            meter.credit(Gain::Bound(before.bound - bound));
        }
    }
}

impl<S> Record for Findings<S> {
    type Solution = S;

    fn goal(&self) -> Goal {
        self.goal
    }

    fn absorb(&mut self, found: Bracket<S>) {
        self.bracket.absorb(&mut self.goal, found);
    }
}

/// A method that works in instalments, and shares a record of type `R` with others.
pub trait Engine<R = Findings>: Send {
    /// Works until the record's goal is met or the meter stops. The goal may have risen since the last turn.
    ///
    /// False if a further turn would be of no use.
    fn advance(&mut self, record: &mut R, meter: &mut Meter<'_>, listener: &Listener<'_>) -> bool;

    /// The work that the next turn needs, if it has a task that cannot be resumed.
    fn least_turn(&self) -> u64 {
        0
    }

    /// The bytes that the log of a proof takes.
    fn log_size(&mut self) -> usize {
        0
    }

    /// The steps that show the bound, if they were logged. The method cannot go on afterwards.
    fn take_log(&mut self) -> Log {
        Log::default()
    }
}

impl<P: Problem<Solution: Clone>, R: Record<Solution = P::Solution>> Engine<R> for Search<P> {
    fn advance(&mut self, record: &mut R, meter: &mut Meter<'_>, listener: &Listener<'_>) -> bool {
        self.raise(record.goal().cutoff());
        self.run(meter, listener);
        record.absorb(self.bracket().clone());
        !self.is_finished()
    }

    fn log_size(&mut self) -> usize {
        Search::log_size(self)
    }

    fn take_log(&mut self) -> Log {
        Search::take_log(self)
    }
}
