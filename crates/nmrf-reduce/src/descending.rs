//! Lists the assignments of a narrow network from the best down.
//!
//! After exact elimination, an assignment scores the optimum less a loss for each variable, and each
//! variable has a state without loss whatever those before it do. So an assignment is known by its
//! last *sidetrack*, a choice other than that state, and by the assignment that it leaves there.
//!
//! # Complexity
//!
//! One elimination. Then each assignment takes a step for each variable, and reads only the buckets
//! in which it differs from the best.
//!
//! # References
//!
//! Nilsson, "An efficient algorithm for finding the M most probable configurations in probabilistic
//! expert systems". Eppstein, "Finding the k shortest paths".

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nmrf_core::{FORBIDDEN, Meter, Network, Stopped, Weight, is_forbidden};

use crate::MiniBuckets;

/// The assignment that follows the listed one `parent` up to `position`, takes `state` there, and
/// loses nothing further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Sidetrack {
    score: Weight,
    /// Of equal scores, those nearer to the best assignment come first.
    parent: Reverse<usize>,
    position: usize,
    state: usize,
}

/// The best assignments of a network, distinct and in descending order of score.
#[derive(Debug)]
pub struct Descending {
    buckets: MiniBuckets,
    /// The variables in the order in which they choose.
    order: Vec<usize>,
    /// For each variable, the positions whose losses depend on its state.
    readers: Vec<Vec<u32>>,
    best: Vec<usize>,
    /// For each position, the least loss of a sidetrack from the best assignment.
    least_losses: Vec<Weight>,
    /// The positions and states in which each listed assignment differs from the best.
    listed: Vec<Vec<(usize, usize)>>,
    candidates: BinaryHeap<Sidetrack>,
    /// How many more may be asked for, and a score that none of those has.
    wanted: usize,
    floor: Weight,
    assignment: Vec<usize>,
    is_stale: Vec<bool>,
    scores: Vec<Weight>,
}

impl Descending {
    /// Eliminates the variables in `order`, at the cost that its [`Plan`](crate::Plan) tells, in
    /// order to list at most `count` assignments that score more than `floor`.
    ///
    /// # Errors
    /// If the meter stops.
    pub fn new(
        network: &Network,
        order: &[usize],
        count: usize,
        floor: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stopped> {
        let buckets = MiniBuckets::new(network, order, usize::MAX, meter)?;
        let order = Vec::from_iter(order.iter().rev().copied());
        let mut readers = vec![Vec::new(); order.len()];
        for (position, &variable) in order.iter().enumerate() {
            let context = &buckets.nodes[variable].context;
            context.iter().for_each(|&other| readers[other].push(position as u32));
        }
        Ok(Self {
            buckets,
            readers,
            best: Vec::new(),
            least_losses: Vec::new(),
            listed: Vec::new(),
            candidates: BinaryHeap::new(),
            wanted: count,
            floor: floor.max(FORBIDDEN / 2),
            assignment: vec![0; order.len()],
            is_stale: vec![true; order.len()],
            scores: Vec::new(),
            order,
        })
    }

    /// The next assignment and its score. Its work is counted, but never cut short.
    pub fn next(&mut self, meter: &mut Meter<'_>) -> Option<(&[usize], Weight)> {
        self.wanted = self.wanted.checked_sub(1)?;
        let score = if self.listed.is_empty() {
            let score = Some(self.buckets.bound).filter(|&bound| bound > self.floor)?;
            self.complete(0, score, meter);
            self.best.clone_from(&self.assignment);
            self.listed.push(Vec::new());
            score
        } else {
            let sidetrack = self.candidates.pop()?;
            self.follow(sidetrack, meter);
            sidetrack.score
        };
        self.trim();
        Some((&self.assignment, score))
    }

    fn follow(&mut self, sidetrack: Sidetrack, meter: &mut Meter<'_>) {
        let Sidetrack { score, parent: Reverse(parent), position, state } = sidetrack;
        self.assignment.copy_from_slice(&self.best);
        self.is_stale.fill(false);
        let kept = self.listed[parent].iter().copied().take_while(|own| own.0 < position);
        for (position, state) in Vec::from_iter(kept.chain([(position, state)])) {
            self.choose(position, state);
        }
        self.complete(position + 1, score, meter);
        let choices = self.order.iter().enumerate();
        let changes = choices.filter(|&(_, &own)| self.assignment[own] != self.best[own]);
        self.listed.push(changes.map(|(at, &own)| (at, self.assignment[own])).collect());
    }

    fn choose(&mut self, position: usize, state: usize) {
        let variable = self.order[position];
        if std::mem::replace(&mut self.assignment[variable], state) != state {
            self.readers[variable].iter().for_each(|&own| self.is_stale[own as usize] = true);
        }
    }

    /// Chooses without loss from position `start` on, and notes the sidetracks on the way.
    fn complete(&mut self, start: usize, score: Weight, meter: &mut Meter<'_>) {
        meter.count(4 * self.order.len());
        let parent = Reverse(self.listed.len());
        for position in start..self.order.len() {
            if !self.is_stale[position] && score - self.least_losses[position] <= self.floor {
                continue;
            }
            let chosen = self.rate(self.order[position], meter);
            self.choose(position, chosen);
            let mut least = -FORBIDDEN;
            for (state, &own) in self.scores.iter().enumerate() {
                if state != chosen && !is_forbidden(own) {
                    let loss = self.scores[chosen] - own;
                    let sidetrack = Sidetrack { score: score - loss, parent, position, state };
                    self.candidates.extend((sidetrack.score > self.floor).then_some(sidetrack));
                    least = least.min(loss);
                }
            }
            self.least_losses.extend(self.listed.is_empty().then_some(least));
        }
    }

    /// Scores each state of `variable` given those before it, and returns the first of the best.
    fn rate(&mut self, variable: usize, meter: &mut Meter<'_>) -> usize {
        let scores = &mut self.scores;
        self.buckets.rate(variable, &self.assignment, scores, meter);
        (0..scores.len()).rev().max_by_key(|&state| scores[state]).expect("a variable has a state")
    }

    /// Forgets the candidates that cannot be asked for any more.
    fn trim(&mut self) {
        if self.wanted > 0 && self.candidates.len() / 2 >= self.wanted {
            let mut candidates = std::mem::take(&mut self.candidates).into_vec();
            self.floor =
                candidates.select_nth_unstable_by(self.wanted - 1, |a, b| b.cmp(a)).1.score;
            candidates.truncate(self.wanted);
            self.candidates = candidates.into();
        }
    }
}
