//! Finds the k best assignments of a network.
//!
//! A narrow subspace is listed by dynamic programming. In a wider one, the neighbours of its best
//! assignment set a floor, and the states that no assignment above the floor can have are dropped.
//! If it is still too wide, it is split into cells, which are solved only when their bound comes up.
//!
//! # References
//!
//! Lawler, "A procedure for computing the K best solutions to discrete optimization problems and
//! its application to the shortest path problem".

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use nmrf_core::{
    Bracket, Budget, FORBIDDEN, Goal, Incidence, Meter, Network, Quantization, Stage, Weight,
};
use nmrf_reduce::{BigUint, Descending, Planner, Subspace, count_above};

use super::bonus::Verdict;
use super::pool::Pool;
use crate::passes::affordable_order;
use crate::{Pipeline, Technique};

/// The ticks that elimination may take once the budget has run out.
const SPARE_EFFORT: u64 = 1 << 20;

/// A subspace whose assignments are told apart by the first of `variables` that leaves the anchor.
struct Split {
    space: Subspace,
    variables: Vec<usize>,
}

/// The assignments of a split that first leave its anchor at `index`. Past the end, they never do.
struct Cell {
    split: Rc<Split>,
    index: usize,
    /// The best of them, once it is known.
    best: Option<Vec<usize>>,
}

impl Cell {
    fn restrict(&self, network: &mut Network) {
        let Split { space, variables } = &*self.split;
        for &variable in &variables[..self.index] {
            network.fix(variable, space.anchor[variable]);
        }
        if let Some(&variable) = variables.get(self.index) {
            network.unary_mut(variable)[space.anchor[variable]] = FORBIDDEN;
        }
    }
}

/// What a search found.
#[derive(Debug)]
pub struct Found {
    /// What the pool's members are changes to.
    pub reference: Vec<usize>,
    /// The best assignments.
    pub pool: Pool,
}

pub(super) struct Search {
    pub pipeline: Pipeline,
    pub pool: Pool,
    /// If assignments are counted and not listed: those of the subspaces that are done.
    count: Option<BigUint>,
    /// The ticks that one solve is reckoned to take.
    pub effort: u64,
    /// How many groups of states have been drawn for a test.
    pub groups: usize,
    /// By their bound. Of equal bounds, the newest goes first.
    cells: BTreeMap<(Weight, usize), Cell>,
    made: usize,
}

/// The `count` best assignments of `network`, or the best that the meter allows.
pub fn best_assignments(
    pipeline: Pipeline,
    network: Network,
    quantization: &Quantization,
    count: usize,
    warm_start: Option<&[usize]>,
    meter: &mut Meter<'_>,
) -> Found {
    let start = meter.work();
    let Bracket { best, bound } =
        pipeline.solve_model(network.clone(), quantization, warm_start, meter, &|_| {});
    let pool = Pool::new(count, quantization.goal());
    let mut search = Search::new(pipeline, pool, &network, meter.work() - start, meter);
    let reference = best.as_ref().map(|best| best.0.clone()).unwrap_or_default();
    match best {
        Some((assignment, score)) => {
            search.pool.offer(score, Vec::new);
            meter.in_units(quantization.scale().resolution(), |meter| {
                let space = Subspace::new(network, assignment);
                meter.book("ranking", |meter| search.run(space, bound, meter));
            });
        }
        None => search.pool.skip(bound),
    }
    Found { reference, pool: search.pool }
}

/// The assignments of a network that beat a goal, given one of the best.
#[derive(Debug)]
pub struct Window {
    /// The solver for parts of it.
    pub pipeline: Pipeline,
    /// The network, with the best assignment as its anchor.
    pub space: Subspace,
    /// What an assignment has to beat.
    pub goal: Goal,
    /// No assignment scores more.
    pub bound: Weight,
    /// The ticks that finding the best took.
    pub solve_work: u64,
}

impl Window {
    /// The best `most` of them, as changes to the anchor.
    pub fn list(self, most: usize, meter: &mut Meter<'_>) -> Pool {
        self.search(most, None, meter).pool
    }

    /// How many there are, and whether that is all of them: the meter may stop first.
    pub fn count(self, meter: &mut Meter<'_>) -> (BigUint, bool) {
        let search = self.search(usize::MAX, Some(BigUint::ZERO), meter);
        (search.count.unwrap_or_default(), search.pool.is_exhaustive())
    }

    fn search(self, most: usize, count: Option<BigUint>, meter: &mut Meter<'_>) -> Search {
        let Self { pipeline, mut space, goal, bound, solve_work } = self;
        let pool = Pool::window(most, goal);
        let mut search =
            Search { count, ..Search::new(pipeline, pool, &space.network, solve_work, meter) };
        search.pool.offer(space.network.score(&space.anchor), Vec::new);
        meter.book("ranking", |meter| {
            search.drop_bounded(&mut space, meter);
            search.run(space, bound, meter);
        });
        search
    }
}

impl Search {
    fn new(
        pipeline: Pipeline,
        pool: Pool,
        network: &Network,
        solve_work: u64,
        meter: &Meter<'_>,
    ) -> Self {
        let passes = meter.tuning().ranking_passes * network.work() as u64;
        let effort = solve_work + meter.tuning().ranking_effort + passes;
        Self { pipeline, pool, count: None, effort, groups: 0, cells: BTreeMap::new(), made: 0 }
    }

    fn run(&mut self, mut space: Subspace, bound: Weight, meter: &mut Meter<'_>) {
        space.shrink(meter);
        if meter.is_stopped() {
            // The budget went on the first assignment. Its neighbours cost next to nothing.
            let spare = Budget::default().with_memory_limit(meter.room());
            self.effort = SPARE_EFFORT;
            spare.meter().limited(32 * SPARE_EFFORT, |meter| self.sample(&space, meter));
        }
        self.refine(space, bound, meter);
        while let Some(((bound, _), cell)) = self.cells.pop_last() {
            if self.gives_up(bound, meter) {
                return;
            }
            self.visit(cell, bound, meter);
        }
    }

    /// Whether assignments that score at most `bound` are left out, as needless or for lack of time.
    fn gives_up(&mut self, bound: Weight, meter: &mut Meter<'_>) -> bool {
        let gives_up = self.pool.goal().is_met_by(bound) || meter.is_stopped();
        if gives_up {
            self.pool.skip(bound);
        }
        gives_up
    }

    fn push(&mut self, bound: Weight, cell: Cell) {
        self.made += 1;
        self.cells.insert((bound, self.made), cell);
    }

    fn visit(&mut self, mut cell: Cell, bound: Weight, meter: &mut Meter<'_>) {
        if let Some(best) = cell.best.take() {
            let mut space = cell.split.space.clone();
            cell.restrict(&mut space.network);
            space.anchor = best;
            space.shrink(meter);
            return self.refine(space, bound, meter);
        }
        let mut network = cell.split.space.network.clone();
        cell.restrict(&mut network);
        let found = self.solve(network, self.pool.goal(), meter);
        let bound = bound.min(found.bound);
        let Some((best, score)) = found.best else { return self.pool.skip(bound) };
        self.pool.offer(score, || cell.split.space.changes(&best));
        self.push(bound, Cell { best: Some(best), ..cell });
    }

    pub fn solve(
        &mut self,
        network: Network,
        goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Bracket<Vec<usize>> {
        meter.count(2 * network.work());
        self.pipeline.solve(network, goal, meter)
    }

    /// Lists or splits a subspace whose anchor is its best assignment.
    fn refine(&mut self, mut space: Subspace, bound: Weight, meter: &mut Meter<'_>) {
        let (start, mut stride) = (meter.work(), 1);
        let (mut planned, mut sampled) = (usize::MAX, usize::MAX);
        loop {
            let (choices, effort) = (space.choices(), self.effort + (meter.work() - start) / 2);
            let has_shrunk = choices < planned;
            planned = choices;
            if self.gives_up(bound, meter)
                || (has_shrunk && self.list(&space, bound, effort, meter))
            {
                return;
            }
            if choices < sampled - sampled / 4 {
                sampled = choices;
                self.sample(&space, meter);
                if !self.pool.goal().is_met_by(bound) {
                    self.drop_bounded(&mut space, meter);
                }
                continue;
            }
            match self.drop_costly(&mut space, bound, &mut stride, meter) {
                Verdict::Dropped => {}
                Verdict::Rival(variable) => return self.split(space, vec![variable], bound, meter),
                Verdict::Failed => return self.condition(space, bound, meter),
            }
        }
    }

    /// Splits on the variables that have the most factors, unless eliminating all is less work.
    fn condition(&mut self, space: Subspace, bound: Weight, meter: &mut Meter<'_>) {
        let count = space.network.variable_count().div_ceil(meter.tuning().split_fraction);
        // Each new cell may cost a solve.
        let effort = self.effort.saturating_mul(count as u64);
        if self.gives_up(bound, meter) || self.list(&space, bound, effort, meter) {
            return;
        }
        let incidence = Incidence::new(&space.network.graph);
        let mut variables = Vec::from_iter(0..space.network.variable_count());
        variables.sort_by_key(|&variable| Reverse(incidence.of(variable).len()));
        variables.truncate(count);
        self.split(space, variables, bound, meter);
    }

    fn split(
        &mut self,
        space: Subspace,
        variables: Vec<usize>,
        bound: Weight,
        meter: &mut Meter<'_>,
    ) {
        meter.visit(Stage::Search);
        let count = variables.len();
        let (anchor, split) = (space.anchor.clone(), Rc::new(Split { space, variables }));
        for index in 0..=count {
            let best = (index == count).then(|| anchor.clone());
            self.push(bound, Cell { split: Rc::clone(&split), index, best });
        }
    }

    /// Whether `space` was dealt with, as eliminating it takes no more than `effort`.
    fn list(
        &mut self,
        space: &Subspace,
        bound: Weight,
        effort: u64,
        meter: &mut Meter<'_>,
    ) -> bool {
        if self.count.is_some() {
            return self.add_count(space, effort, meter).is_some();
        }
        let Some(rest) = self.offer_best(space, effort, meter) else { return false };
        self.pool.skip(rest.min(bound));
        true
    }

    /// Counts the wanted assignments of `space`, unless it is too wide or the meter stops.
    fn add_count(&mut self, space: &Subspace, effort: u64, meter: &mut Meter<'_>) -> Option<()> {
        let order = self.order(&space.network, effort, meter)?;
        let more = count_above(&space.network, &order, self.pool.floor(), meter).ok()?;
        meter.visit(Stage::DynamicProgramming);
        *self.count.as_mut()? += more;
        Some(())
    }

    /// An order in which eliminating `network` takes no more than `effort`, and fits in memory.
    fn order(&self, network: &Network, effort: u64, meter: &mut Meter<'_>) -> Option<Vec<usize>> {
        if network.variable_count() == 0 {
            return Some(Vec::new());
        }
        let sizes = network.graph.factors().map(|factor| factor.size(network.domains()));
        let fits = sizes.fold(0, usize::saturating_add) <= meter.room() / (2 * size_of::<Weight>());
        if !fits || !self.pipeline.uses(Technique::DynamicProgramming) {
            return None;
        }
        affordable_order(&mut Planner::default(), network, effort, meter).map(<[usize]>::to_vec)
    }

    /// Offers the pool the best of `space`, unless it is too wide, and bounds what a stop left out.
    pub fn offer_best(
        &mut self,
        space: &Subspace,
        effort: u64,
        meter: &mut Meter<'_>,
    ) -> Option<Weight> {
        if self.count.is_some() {
            return None;
        }
        let network = &space.network;
        let order = self.order(network, effort, meter)?;
        let (count, floor) = (self.pool.capacity(), self.pool.floor());
        let Ok(mut descending) = Descending::new(network, &order, count, floor, meter) else {
            return Some(network.constant);
        };
        meter.visit(Stage::DynamicProgramming);
        while let Some((assignment, score)) = descending.next(meter)
            && score > self.pool.floor()
        {
            self.pool.offer(score, || space.changes(assignment));
            if meter.is_stopped() {
                return Some(score);
            }
        }
        Some(Weight::MIN)
    }

    /// Raises the floor with the best of a narrow subspace around the anchor: that of the states
    /// which cost least when they change alone.
    fn sample(&mut self, space: &Subspace, meter: &mut Meter<'_>) {
        if self.count.is_some() {
            return;
        }
        let few = self.pool.capacity().saturating_mul(4).saturating_add(64);
        for mut count in [few.min(space.choices() / 2), space.choices() / 2] {
            let mut part = space.clone();
            while !meter.is_stopped() {
                keep_cheapest(&mut part, count, meter);
                if self.offer_best(&part, self.effort / 2, meter).is_some() || count == 0 {
                    break;
                }
                count = count.min(part.choices()) / 2;
            }
            // Where tables have zeros, few states can change alone.
            if self.pool.is_full() || few >= space.choices() / 2 {
                return;
            }
        }
    }
}

/// Leaves the anchor and the `count` states that it loses least by changing to.
fn keep_cheapest(space: &mut Subspace, count: usize, meter: &mut Meter<'_>) {
    let losses = space.losses(meter);
    let mut ranked =
        Vec::from_iter(losses.iter().zip(0..).filter_map(|(&loss, at)| Some((loss?, at))));
    if count < ranked.len() {
        let first_dropped: (Weight, usize) = *ranked.select_nth_unstable(count).1;
        space.drop_states(|at| losses[at].is_some_and(|loss| (loss, at) >= first_dropped));
        space.shrink(meter);
    }
}
