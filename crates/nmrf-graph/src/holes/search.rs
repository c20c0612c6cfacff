//! Exhaustive search for an odd hole, or for any hole of five or more vertices.
//!
//! From a root and one of its neighbours an induced path grows through the root's non-neighbours,
//! to be closed by another neighbour of the root. A step is taken only if the path can still be
//! closed after it, and a shortest way to close it is tried first. So a graph without long holes
//! takes `O(m n² / 64)` time. Where what is left is bipartite, the parity is known without a search.
//!
//! A root that is in no hole is deleted. The roots take turns, with growing shares of work, so that
//! one hard root does not hide an easy hole.

use std::cmp::Reverse;
use std::collections::VecDeque;

use nmrf_core::{Meter, Stopped};
use rustc_hash::FxHashSet;

use crate::{BitMatrix, BitSet, Bits};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Odd,
    Long,
}

impl Goal {
    fn accepts(self, length: usize) -> bool {
        length >= 5 && (self == Self::Long || length % 2 == 1)
    }
}

/// A search that can be stopped and taken up again.
pub(crate) struct HoleSearch {
    matrix: BitMatrix,
    goal: Goal,
    alive: BitSet,
    /// The roots still to search, each with the work that its next turn may take.
    turns: VecDeque<(usize, u64)>,
    /// For each root, the neighbours below this have been tried as the first step.
    tried: Vec<usize>,
    dead_ends: FxHashSet<State>,
    /// How many more dead ends may be remembered.
    room: usize,
}

/// All that matters about a path for how it can go on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    /// The vertices worth trying next.
    steps: BitSet,
    /// The vertices that see nothing of the path, and may follow a step.
    free: BitSet,
    /// The vertices that see only the root.
    closers: BitSet,
    is_odd: bool,
}

enum Outlook {
    /// These vertices close the path.
    Closed(Vec<usize>),
    Open(State),
    Dead,
}

impl HoleSearch {
    /// A search that uses up to `memory` bytes to remember dead ends.
    pub fn new(matrix: BitMatrix, goal: Goal, memory: usize) -> Self {
        let mut roots: Vec<_> = (0..matrix.order()).collect();
        roots.sort_by_cached_key(|&vertex| Reverse(matrix.row(vertex).size()));
        // Deleting a hub helps most, but a long hole is soonest found from its thinnest part.
        let thinnest = roots.len().min(8);
        roots.rotate_right(thinnest);
        let share = 1024 + 4 * matrix.work() as u64;
        Self {
            goal,
            alive: BitSet::full(matrix.order()),
            turns: roots.into_iter().map(|root| (root, share)).collect(),
            tried: vec![0; matrix.order()],
            dead_ends: FxHashSet::default(),
            room: memory / (320 + 24 * matrix.width()),
            matrix,
        }
    }

    /// The vertices of a hole in order, or `None` once there is proved to be none.
    pub fn run(&mut self, meter: &mut Meter) -> Result<Option<Vec<usize>>, Stopped> {
        while let Some(&(root, share)) = self.turns.front() {
            match meter.limited(share, |meter| self.through(root, meter)) {
                Ok(Some(hole)) => return Ok(Some(hole)),
                Ok(None) => self.alive.discard(root),
                Err(Stopped) => {
                    meter.tick(0)?;
                    self.turns.push_back((root, share.saturating_mul(4)));
                }
            }
            self.turns.pop_front();
        }
        Ok(None)
    }

    /// A hole through `root` among the vertices not yet deleted.
    pub fn through(
        &mut self,
        root: usize,
        meter: &mut Meter,
    ) -> Result<Option<Vec<usize>>, Stopped> {
        let free = self.alive.clone().minus(self.matrix.row(root)).without(root);
        let mut closers = self.alive.clone().and(self.matrix.row(root));
        for first in closers.clone().members() {
            closers.discard(first);
            if first >= self.tried[root] {
                let hole = self.extend(vec![root, first], &free, &closers, meter)?;
                if hole.is_some() {
                    return Ok(hole);
                }
                self.tried[root] = first + 1;
            }
        }
        Ok(None)
    }

    fn extend(
        &mut self,
        mut path: Vec<usize>,
        free: &[u64],
        closers: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Vec<usize>>, Stopped> {
        let mut stack: Vec<(State, BitSet, u64)> = Vec::new();
        loop {
            let (free, closers) =
                stack.last().map_or((free, closers), |top| (&top.0.free, &top.0.closers));
            match self.look_ahead(&path, free, closers, meter)? {
                Outlook::Closed(rest) => return Ok(Some([path, rest].concat())),
                Outlook::Open(state) if !self.dead_ends.contains(&state) => {
                    let untried = state.steps.clone();
                    stack.push((state, untried, meter.work()));
                }
                _ => {}
            }
            loop {
                let depth = stack.len();
                let Some((_, untried, _)) = stack.last_mut() else { return Ok(None) };
                let step = untried.members().next();
                if let Some(step) = step {
                    untried.discard(step);
                    path.truncate(depth + 1);
                    path.push(step);
                    break;
                }
                // Only what was costly is worth its memory.
                if let Some((state, _, start)) = stack.pop()
                    && self.room > 0
                    && meter.work() - start > 8 * self.matrix.work() as u64
                {
                    self.room -= 1;
                    self.dead_ends.insert(state);
                }
            }
        }
    }

    /// What can follow `path`, given the free vertices and closers from before its last step.
    fn look_ahead(
        &self,
        path: &[usize],
        free: &[u64],
        closers: &[u64],
        meter: &mut Meter,
    ) -> Result<Outlook, Stopped> {
        let (matrix, end) = (&self.matrix, self.matrix.row(path[path.len() - 1]));
        meter.tick(8 + 2 * matrix.width())?;
        if closers.is_subset(end) || !free.meets(end) {
            return Ok(Outlook::Dead);
        }
        let (next, closers) = (BitSet::from(free).and(end), BitSet::from(closers).minus(end));
        if self.goal.accepts(path.len() + 2) {
            let close = |step| Some(vec![step, matrix.row(step).common(&closers).next()?]);
            if let Some(rest) = next.members().find_map(close) {
                return Ok(Outlook::Closed(rest));
            }
        }
        meter.tick(64 + free.size() * (2 + matrix.width()))?;
        let (mut steps, mut useful) = (matrix.set([]), matrix.set([]));
        for (component, near) in matrix.components(BitSet::from(free).minus(end)) {
            let exits = near.clone().and(&closers);
            for step in near.common(&next).filter(|&step| !exits.is_subset(matrix.row(step))) {
                steps.add(step);
                useful.unite(&component);
            }
        }
        if steps.is_clear() {
            return Ok(Outlook::Dead);
        }
        meter.tick(64 + useful.size() * (2 + matrix.width()))?;
        let state = State { steps, free: useful, closers, is_odd: path.len() % 2 == 1 };
        Ok(self.close_shortest(path.len(), state))
    }

    /// Searches breadth first from the closers, for a step whose shortest way back will do.
    fn close_shortest(&self, length: usize, mut state: State) -> Outlook {
        let matrix = &self.matrix;
        let (mut unreached, mut unrated) = (state.free.clone(), state.steps.clone());
        let (mut layer, mut promising) = (state.closers.clone(), matrix.set([]));
        let (mut depth, mut is_bipartite) = (0, true);
        while !layer.is_clear() {
            let near = matrix.seeing_any(layer.members());
            if self.goal.accepts(length + depth + 2) {
                if let Some(step) = near.common(&unrated).next() {
                    return Outlook::Closed(self.way_back(step, &state));
                }
                promising.unite(&near);
            }
            unrated.subtract(&near);
            is_bipartite &= depth == 0 || !near.meets(&layer);
            layer = near.and(&unreached);
            unreached.subtract(&layer);
            depth += 1;
        }
        if is_bipartite && self.goal == Goal::Odd {
            state.steps.intersect(&promising);
        }
        if state.steps.is_clear() { Outlook::Dead } else { Outlook::Open(state) }
    }

    fn way_back(&self, step: usize, state: &State) -> Vec<usize> {
        let paths = self.matrix.paths_from(step, &state.free);
        let closer = state.closers.members().min_by_key(|&closer| paths.distance(closer));
        let way = closer.and_then(|closer| paths.back_from(closer));
        let mut way: Vec<_> = way.expect("the step was reached from a closer").collect();
        way.reverse();
        way
    }
}
