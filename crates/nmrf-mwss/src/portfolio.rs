//! Divides the work on one component among the engines, by what suits its size and density.

use std::sync::Arc;

use nmrf_core::{Goal, Meter, Stage, Weight};
use nmrf_search::Listener;

use crate::Rule;
use crate::dispatch::solve_by_class;
use crate::engines::cutting::StableSets;
use crate::engines::elimination::Elimination;
use crate::engines::local::LocalSearch;
use crate::engines::perfect::Theta;
use crate::engines::reducing::BranchAndReduce;
use crate::engines::{Engine, Standing, Weighted, dense};
use crate::greedy::{quick_answer, weight_of};
use crate::search::Solver;

/// The shortest turn.
const LEAST_TURN: u64 = 1 << 17;
/// Bytes that the cuts take, at most, for each vertex and each end of an edge.
const CUT_BYTES: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// The algorithms for classes of perfect graphs.
    Classes,
    /// All the reductions, and a portfolio for each component of what they leave.
    Struction,
    Local,
    Dense,
    Cuts,
    Reduce,
    Elimination,
    Theta,
}

impl Kind {
    fn stage(self) -> Stage {
        match self {
            Self::Classes => Stage::PerfectClass,
            Self::Struction => Stage::Simplify,
            Self::Local => Stage::LocalSearch,
            Self::Dense | Self::Reduce => Stage::Search,
            Self::Cuts => Stage::Cuts,
            Self::Elimination => Stage::DynamicProgramming,
            Self::Theta => Stage::SemidefiniteProgram,
        }
    }
}

struct Seat {
    kind: Kind,
    engine: Option<Box<dyn Engine<Standing>>>,
    /// The engine's work is kept in proportion to this.
    share: f64,
    /// Its work so far, and what it takes before it is of any use.
    spent: u64,
    warmup: u64,
    /// The bound that its last turn lowered the standing to.
    bound: Weight,
}

impl Seat {
    fn due(&self) -> f64 {
        (self.spent + self.warmup) as f64 / self.share
    }
}

/// A connected graph, and the engines at work on it.
pub(crate) struct Portfolio {
    input: Arc<Weighted>,
    pub standing: Standing,
    seats: Vec<Seat>,
}

impl Portfolio {
    /// `is_reduced` says that all the rules have been applied to `input`.
    pub fn new(input: Weighted, goal: Goal, is_reduced: bool, meter: &mut Meter<'_>) -> Self {
        let (set, bound) = quick_answer(&input.graph, &input.weights);
        meter.count(16 * input.size() as usize);
        let (mut standing, value) = (Standing::new(goal, bound), weight_of(&set, &input.weights));
        standing.offer(set, value);
        Self { seats: seats(&input, is_reduced, meter), input: Arc::new(input), standing }
    }

    pub fn is_open(&self) -> bool {
        !self.standing.is_settled() && !self.seats.is_empty()
    }

    /// Gives one turn to the engine that is furthest behind its share.
    pub fn take_turn(&mut self, meter: &mut Meter<'_>, listener: &Listener<'_>) {
        let by_due = |a: &usize, b: &usize| self.seats[*a].due().total_cmp(&self.seats[*b].due());
        let Some(at) = (0..self.seats.len()).min_by(by_due) else { return };
        let (before, value, bound) = (meter.work(), self.standing.value, self.standing.bound);
        let engine = self.seats[at].engine.take().or_else(|| self.start(at, meter));
        let seat = &mut self.seats[at];
        let restarts = matches!(seat.kind, Kind::Classes | Kind::Theta);
        let turn = if restarts { 3 * seat.spent } else { seat.spent / 2 };
        seat.engine = engine.and_then(|mut engine| {
            let turn = turn.max(seat.warmup).max(engine.least_turn()).max(LEAST_TURN);
            let goes_on =
                meter.limited(turn, |meter| engine.advance(&mut self.standing, meter, listener));
            goes_on.then_some(engine)
        });
        seat.spent += meter.work() - before;
        if self.standing.bound < bound {
            seat.bound = self.standing.bound;
        }
        if self.standing.bound < bound || self.standing.value > value {
            self.standing.route.visit(seat.kind.stage());
        }
        if seat.engine.is_none() {
            self.seats.remove(at);
        } else {
            self.review(at, self.standing.value > value);
        }
        if self.standing.is_settled() {
            self.seats = Vec::new();
        }
    }

    /// Moves work away from engines that have stalled, and towards cuts that bound well.
    fn review(&mut self, at: usize, has_improved: bool) {
        let (seat, Standing { value, bound, .. }) = (&mut self.seats[at], &self.standing);
        match seat.kind {
            Kind::Classes => seat.share = seat.share.min(2.0),
            Kind::Local if has_improved => seat.share = (2.0 * seat.share).min(4.0),
            Kind::Local => seat.share = (0.8 * seat.share).max(0.25),
            Kind::Cuts if seat.bound == *bound && bound - value < value / 32 => {
                seat.share = seat.share.max(16.0);
            }
            _ => {}
        }
    }

    /// The engine for a seat, unless it has done its all by starting.
    fn start(&mut self, at: usize, meter: &mut Meter<'_>) -> Option<Box<dyn Engine<Standing>>> {
        let (input, standing) = (&self.input, &mut self.standing);
        let Weighted { graph, weights } = &**input;
        meter.count(8 * input.size() as usize);
        Some(match self.seats[at].kind {
            Kind::Classes => Box::new(Classes(Arc::clone(input))),
            Kind::Struction => return self.reduce_further(at, meter),
            Kind::Local => Box::new(LocalSearch::new(Arc::clone(input))),
            Kind::Dense => dense::of_graph(graph, weights, standing),
            Kind::Cuts => standing.drive(StableSets::root(input, meter)),
            Kind::Reduce => standing.drive(BranchAndReduce::new(Arc::clone(input))),
            Kind::Elimination => Box::new(Elimination::new(input)),
            Kind::Theta => Box::new(Theta(Arc::clone(input))),
        })
    }

    /// Structions hide odd holes from the cuts and spoil perfection, so their kernel is only a rival
    /// to this graph, and only if it is much smaller.
    fn reduce_further(
        &mut self,
        at: usize,
        meter: &mut Meter<'_>,
    ) -> Option<Box<dyn Engine<Standing>>> {
        let Weighted { graph, weights } = &*self.input;
        let solver = Solver::new(graph, weights, Rule::ALL, self.standing.goal, meter);
        let left = solver.largest_part() as f64 / weights.len() as f64;
        self.seats[at].share = (2.0 / left.powi(2)).min(512.0);
        (left < 0.6).then(|| Box::new(solver) as _)
    }
}

struct Classes(Arc<Weighted>);

impl Engine<Standing> for Classes {
    fn advance(
        &mut self,
        standing: &mut Standing,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        if let Some((set, value)) = solve_by_class(&self.0.graph, &self.0.weights, meter) {
            standing.offer(set, value);
            standing.tighten(value);
        }
        meter.is_stopped()
    }
}

fn seats(input: &Weighted, is_reduced: bool, meter: &Meter<'_>) -> Vec<Seat> {
    let (order, size) = (input.weights.len() as u64, input.size());
    let degree = (size - order) as f64 / order as f64;
    // About the size of a stable set, which is the depth of the bit-parallel search.
    let depth = order as f64 * (degree + 2.0).ln() / (degree + 2.0);
    let is_shallow = order as usize <= dense::LARGEST && depth < 36.0;
    let memory = (meter.budget().memory() / meter.threads()) as u64;
    let share = |applies: bool, share: f64| if applies { share } else { 0.0 };
    let dense = if is_shallow { 16.0 } else { share(depth < 96.0, 48.0 / depth) };
    let cuts = if is_shallow { 0.5 } else { 8.0 };
    let reduce = if is_shallow { 0.25 } else { 1.0 };
    let struction = if is_shallow && degree > 16.0 { 1.0 } else { 32.0 };
    let is_narrow = degree < 32.0 && Elimination::takes(input) && CUT_BYTES * size < memory;
    [
        (Kind::Classes, if is_shallow { order as f64 / 128.0 } else { 32.0 }, 256 * size),
        (Kind::Struction, share(!is_reduced && degree < 64.0, struction), 64 * size),
        (Kind::Local, 2.0, 16 * size),
        (Kind::Dense, share(order as usize <= dense::LARGEST, dense), 0),
        (Kind::Cuts, share(CUT_BYTES * size < memory, cuts), 128 * size),
        (Kind::Reduce, share(degree < 24.0 && 16 * order * size < memory, reduce), 512 * size),
        (Kind::Elimination, share(is_narrow, 0.5), 64 * size),
        (Kind::Theta, share(!is_reduced && order <= 2048, 1.0), 16 * order.min(2048).pow(3)),
    ]
    .into_iter()
    .filter(|&(_, share, _)| share > 0.0)
    .map(|(kind, share, warmup)| Seat { kind, engine: None, share, spent: 0, warmup, bound: -1 })
    .collect()
}
