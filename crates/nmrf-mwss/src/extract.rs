//! Extracts a stable set from a relaxation, in a way that survives ties.
//!
//! At a tie, a relaxation returns a mixture of the heaviest sets, and no threshold recovers one of
//! them. So some vertices of the rounded set are taken, and the rest of the graph is relaxed again.
//! The new bound tells whether the optimum is still within reach. If it is, twice as many are taken
//! next; if not, half as many; and a single vertex that fails is dropped. On a perfect graph with an
//! exact relaxation this ends at the optimum, whatever the rounding does, after `O(n)` relaxations
//! at worst and usually none.

use nmrf_core::{Bracket, Goal, Meter, Weight};
use nmrf_search::Listener;

use crate::answer::sorted;
use crate::greedy::weight_of;
use crate::relax::{Failure, Part, Relaxed, Request};
use crate::{Instance, Method, MethodError, Options};

/// A run that ends with a gap looks for a better set until it has taken this many ticks in all.
const CHEAP_WORK: u64 = 1 << 24;

pub(crate) fn extract(
    instance: Instance<'_>,
    options: &Options,
    goal: Goal,
    meter: &mut Meter<'_>,
    listener: &Listener<'_>,
) -> Result<Bracket<Vec<usize>>, MethodError> {
    let mut dive = Dive {
        options,
        goal,
        cheap_until: meter.work() + CHEAP_WORK,
        bracket: Bracket::bounded(Weight::MAX),
        listener,
    };
    let mut part = Part::new(instance);
    loop {
        let known = dive.bracket.value().unwrap_or(0);
        let request = Request { options, goal: dive.goal, known, is_rough: false, listener };
        let relaxed = match part.relax(&request, meter) {
            Ok(relaxed) => relaxed,
            Err(Failure::Stopped) => part.guess(),
            Err(Failure::Refused(error)) => return Err(error),
        };
        let rounded = weight_of(&relaxed.set, &part.weights).max(known);
        let root = Node { part, relaxed, taken: Vec::new(), banked: 0 };
        dive.offer(&root);
        dive.bracket.tighten(&dive.goal, root.bound());
        // Whatever ends the dive early, the answer so far stands.
        _ = dive.run(&root, meter);
        // Smoothing goes only as far as the best set warrants, so a far better one is worth another run.
        let bound = dive.bracket.bound;
        let has_gained = bound - dive.goal.cutoff() < (bound - rounded) / 4;
        if options.method != Method::Smooth || !has_gained || !dive.is_worth_going_on(&root, meter)
        {
            return Ok(dive.bracket);
        }
        part = root.part;
    }
}

/// Some vertices that have been taken, and what is left of the graph.
struct Node<'a> {
    part: Part<'a>,
    relaxed: Relaxed,
    taken: Vec<usize>,
    banked: Weight,
}

impl Node<'_> {
    fn bound(&self) -> Weight {
        self.banked + self.relaxed.bound
    }
}

enum Move {
    /// Takes this many from the front of the rounded set.
    Take(usize),
    /// Drops the first vertex of the rounded set.
    Drop,
}

struct Dive<'a> {
    options: &'a Options,
    goal: Goal,
    cheap_until: u64,
    bracket: Bracket<Vec<usize>>,
    listener: &'a Listener<'a>,
}

impl Dive<'_> {
    fn run(&mut self, root: &Node<'_>, meter: &mut Meter<'_>) -> Result<(), Failure> {
        // What some stable set weighs if the graph is perfect.
        let promise = self.goal.round_down(root.relaxed.reach + self.goal.step() - 1);
        let (mut deepest, mut batch) = (None, root.relaxed.sure.max(1));
        while let node = deepest.as_ref().unwrap_or(root)
            && promise <= node.bound()
            && self.is_worth_going_on(node, meter)
        {
            batch = batch.min(node.relaxed.set.len());
            let taken = self.child(node, Move::Take(batch), Some(promise), meter)?;
            if taken.bound() >= promise {
                batch = taken.relaxed.sure.max(2 * batch);
                deepest = Some(taken);
            } else if batch > 1 {
                batch /= 2;
            } else {
                let dropped = self.child(node, Move::Drop, Some(promise), meter)?;
                if dropped.bound() < promise {
                    break;
                }
                deepest = Some(dropped);
            }
        }
        // The relaxation is not tight. Go on for a good set all the same.
        self.descend(deepest.as_ref().unwrap_or(root), meter)?;
        self.backtrack(root, meter)
    }

    /// Tries each first vertex both ways, depth first, for as long as the whole run is cheap.
    fn backtrack(&mut self, root: &Node<'_>, meter: &mut Meter<'_>) -> Result<(), Failure> {
        let (mut open, mut popped) = (Vec::new(), None);
        while meter.work() < self.cheap_until {
            let node = popped.as_ref().unwrap_or(root);
            if self.is_worth_going_on(node, meter) {
                for step in [Move::Drop, Move::Take(1)] {
                    open.push(self.child(node, step, None, meter)?);
                }
            }
            let Some(next) = open.pop() else { break };
            popped = Some(next);
        }
        Ok(())
    }

    /// Takes the sure vertices and a fifth of the others, again and again, without looking back.
    fn descend(&mut self, start: &Node<'_>, meter: &mut Meter<'_>) -> Result<(), Failure> {
        let mut deepest = None;
        while let node = deepest.as_ref().unwrap_or(start)
            && self.is_worth_going_on(node, meter)
        {
            let Relaxed { set, sure, .. } = &node.relaxed;
            let batch = sure + (set.len() - sure).div_ceil(5);
            deepest = Some(self.child(node, Move::Take(batch), None, meter)?);
        }
        Ok(())
    }

    fn is_worth_going_on(&self, node: &Node<'_>, meter: &mut Meter<'_>) -> bool {
        !node.relaxed.set.is_empty()
            && !self.goal.is_met_by(node.bound().min(self.bracket.bound))
            && !meter.is_stopped()
    }

    /// With a `promise` to keep, the child is relaxed precisely, but no further than it takes to break it.
    fn child(
        &mut self,
        node: &Node<'_>,
        step: Move,
        promise: Option<Weight>,
        meter: &mut Meter<'_>,
    ) -> Result<Node<'static>, Failure> {
        let Node { part, relaxed, .. } = node;
        let (taken, gone) = match step {
            Move::Take(count) => {
                (&relaxed.set[..count], part.graph.closed_neighborhood(&relaxed.set[..count]))
            }
            Move::Drop => {
                (&[][..], (0..part.weights.len()).map(|at| at == relaxed.set[0]).collect())
            }
        };
        let banked = node.banked + weight_of(taken, &part.weights);
        let taken =
            node.taken.iter().copied().chain(taken.iter().map(|&at| part.vertices[at])).collect();
        let mut part = part.without(&gone);
        let cutoff = promise.map_or(self.goal.cutoff(), |promise| promise - 1) - banked;
        let goal = self.goal.for_part(
            cutoff,
            self.goal.cutoff().min(self.bracket.bound)..=self.bracket.bound,
            2,
        );
        let request = Request {
            options: self.options,
            goal: goal.with_step(self.goal.step()),
            known: 0,
            is_rough: promise.is_none(),
            listener: &|_, _| {},
        };
        let relaxed = part.relax(&request, meter)?;
        let child = Node { part, relaxed, taken, banked };
        self.offer(&child);
        Ok(child)
    }

    fn offer(&mut self, node: &Node<'_>) {
        let Node { part, relaxed, taken, banked } = node;
        let set = || {
            sorted(
                relaxed
                    .set
                    .iter()
                    .map(|&at| part.vertices[at])
                    .chain(taken.iter().copied())
                    .collect(),
            )
        };
        if self.bracket.offer(&mut self.goal, banked + weight_of(&relaxed.set, &part.weights), set)
        {
            (self.listener)(self.bracket.value(), self.bracket.bound);
        }
    }
}
