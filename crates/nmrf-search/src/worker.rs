//! One thread's part of the search: take the best open node, dive from it, and give back the rest.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard};

use nmrf_core::{Goal, Meter, Stopped, Weight};

use crate::frontier::{Frontier, Node};
use crate::{Evaluation, Listener, Problem};

/// The ticks that it takes to fetch one decision of an open node and to apply it, at least.
const REPLAY_WORK: usize = 48;

/// Keeps the lock off the cache line of the flags, which every node reads.
#[repr(align(128))]
struct Apart<T>(T);

/// The frontier during a run, and the signals between its threads.
pub(crate) struct Shared<'a, P: Problem> {
    frontier: Apart<Mutex<&'a mut Frontier<P>>>,
    changed: Condvar,
    /// The frontier's cutoff, readable without the lock.
    cutoff: AtomicI64,
    /// A thread has no node, so dives should end early.
    hungry: AtomicBool,
    stopped: AtomicBool,
    /// The run ends with its first dive.
    is_brief: bool,
    listener: &'a Listener<'a>,
}

impl<'a, P: Problem> Shared<'a, P> {
    pub fn new(frontier: &'a mut Frontier<P>, listener: &'a Listener<'a>) -> Self {
        Self {
            cutoff: AtomicI64::new(frontier.goal.cutoff()),
            frontier: Apart(Mutex::new(frontier)),
            changed: Condvar::new(),
            hungry: AtomicBool::new(false),
            stopped: AtomicBool::new(false),
            is_brief: false,
            listener,
        }
    }

    /// Ends the run as soon as there is a node to spare.
    pub fn until_divided(self) -> Self {
        Self { hungry: AtomicBool::new(true), is_brief: true, ..self }
    }

    fn lock(&self) -> MutexGuard<'_, &'a mut Frontier<P>> {
        self.frontier.0.lock().expect("another search thread panicked")
    }

    fn offer(&self, solution: P::Solution, value: Weight) {
        if value > self.cutoff.load(Relaxed) {
            let frontier = &mut **self.lock();
            if frontier.bracket.offer(&mut frontier.goal, value, || solution) {
                self.cutoff.store(value, Relaxed);
                (self.listener)(Some(value), frontier.bracket.bound);
                if frontier.goal.is_met_by(frontier.ceiling) {
                    self.stopped.store(true, Relaxed);
                }
            }
        }
    }
}

/// Wakes the waiting threads when a worker ends, even by a panic.
struct Farewell<'a, 'b, P: Problem>(&'a Shared<'b, P>);

impl<P: Problem> Drop for Farewell<'_, '_, P> {
    fn drop(&mut self) {
        let _lock = self.0.frontier.0.lock();
        self.0.stopped.store(true, Relaxed);
        self.0.changed.notify_all();
    }
}

/// A decision on the way down from the node that a dive started at.
#[derive(Clone)]
struct Level<D> {
    taken: D,
    untried: Option<D>,
    /// The bound of the node that was divided.
    bound: Weight,
}

#[derive(Clone)]
pub(crate) struct Worker<P: Problem> {
    pub problem: P,
    decisions: Vec<P::Decision>,
    levels: Vec<Level<P::Decision>>,
    /// The bound of the current node.
    bound: Weight,
    /// The backtracks that a dive may make.
    patience: u64,
    /// The best bound of a node that this dive closed within the allowed gap.
    closed: Weight,
    replay_work: u64,
}

impl<P: Problem> Worker<P> {
    pub fn new(problem: P) -> Self {
        Self {
            problem,
            decisions: Vec::new(),
            levels: Vec::new(),
            bound: Weight::MAX,
            patience: 1,
            closed: Weight::MIN,
            replay_work: 0,
        }
    }

    /// Dives until no node is left or the meter stops.
    pub fn run(&mut self, shared: &Shared<'_, P>, meter: &mut Meter<'_>) {
        let _farewell = Farewell(shared);
        while let Some((node, goal, full)) = self.next_node(shared, meter) {
            let before = meter.work();
            self.decisions.iter().for_each(|&decision| self.problem.push(decision));
            let patience = if full { u64::MAX } else { self.patience };
            let complete = self.dive(node, goal, patience, shared, meter);
            (0..self.decisions.len() + self.levels.len()).for_each(|_| self.problem.pop());
            self.give_back(node, complete, shared);
            if shared.is_brief {
                return;
            }
            // Going back to a node is overhead: keep it between a fortieth and a twentieth of the work.
            let share = (meter.work() - before) / self.replay_work.max(1);
            if !complete && share < 20 {
                self.patience = self.patience.saturating_mul(2);
            } else if !complete && share >= 40 {
                self.patience = self.patience.div_ceil(2);
            }
        }
    }

    fn next_node(
        &mut self,
        shared: &Shared<'_, P>,
        meter: &mut Meter<'_>,
    ) -> Option<(Node, Goal, bool)> {
        let mut frontier = shared.lock();
        while !meter.is_stopped() && !shared.stopped.load(Relaxed) {
            if let Some(node) = frontier.take(&mut self.decisions) {
                return Some((node, frontier.goal, !frontier.make_room(meter)));
            }
            if !frontier.is_busy() {
                break;
            }
            shared.hungry.store(true, Relaxed);
            frontier = shared.changed.wait(frontier).expect("another search thread panicked");
        }
        None
    }

    /// Searches below `start` depth first. False if it ends at a node that is still to be evaluated.
    fn dive(
        &mut self,
        start: Node,
        mut goal: Goal,
        mut patience: u64,
        shared: &Shared<'_, P>,
        meter: &mut Meter<'_>,
    ) -> bool {
        let mut started = Some(meter.work());
        loop {
            goal.raise(shared.cutoff.load(Relaxed));
            self.bound = self.levels.last().map_or(start.bound, |level| level.bound);
            let Ok(divided) = self.visit(&mut goal, shared, meter) else { return false };
            if let Some(before) = started.take() {
                meter.count(REPLAY_WORK * (1 + self.decisions.len()));
                self.replay_work = meter.work() - before;
            }
            if !divided {
                if !self.backtrack() {
                    return true;
                }
                patience -= 1;
            }
            let wanted = shared.hungry.load(Relaxed)
                && self.levels.iter().any(|level| level.untried.is_some());
            if patience == 0 || wanted || shared.stopped.load(Relaxed) {
                return false;
            }
        }
    }

    /// Evaluates the current node, and enters its first child if it has to be divided.
    fn visit(
        &mut self,
        goal: &mut Goal,
        shared: &Shared<'_, P>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stopped> {
        while !goal.is_met_by(self.bound) {
            meter.tick(1)?;
            let (bound, children, found) = match self.problem.evaluate(goal.threshold(), meter)? {
                Evaluation::Pruned => return Ok(false),
                Evaluation::Solved(solution, value) => (value, None, Some((solution, value))),
                Evaluation::Unfinished { bound, found } => (bound, None, found),
                Evaluation::Open { bound, children, found } => (bound, Some(children), found),
            };
            if let Some((solution, value)) = found {
                goal.raise(value);
                shared.offer(solution, value);
            }
            self.bound = self.bound.min(bound);
            if let Some([first, second]) = children.filter(|_| !goal.is_met_by(self.bound)) {
                self.problem.push(first);
                self.levels.push(Level { taken: first, untried: Some(second), bound: self.bound });
                return Ok(true);
            }
        }
        self.closed = self.closed.max(self.bound);
        Ok(false)
    }

    /// Moves to the deepest untried decision. False if there is none.
    fn backtrack(&mut self) -> bool {
        while let Some(level) = self.levels.last_mut() {
            self.problem.pop();
            if let Some(second) = level.untried.take() {
                (level.taken, self.bound) = (second, level.bound);
                self.problem.push(second);
                return true;
            }
            self.levels.pop();
        }
        false
    }

    /// Opens whatever the dive from `start` left unexplored.
    fn give_back(&mut self, start: Node, complete: bool, shared: &Shared<'_, P>) {
        let mut frontier = shared.lock();
        let mut node = start;
        for level in self.levels.drain(..) {
            if let Some(second) = level.untried {
                let sibling = frontier.child(node, second, level.bound);
                frontier.open(sibling);
            }
            node = frontier.child(node, level.taken, level.bound);
        }
        if !complete {
            frontier.open(Node { bound: self.bound, ..node });
        }
        frontier.close(self.closed);
        frontier.release(start);
        frontier.update_bound();
        (shared.listener)(frontier.bracket.value(), frontier.bracket.bound);
        if shared.hungry.swap(false, Relaxed) {
            shared.changed.notify_all();
        }
    }
}
