//! The exact solver: reduce, split into components, and give each turns until it is settled.

use std::collections::VecDeque;
use std::sync::Mutex;

use nmrf_core::{Bracket, Goal, Meter, Route, Stage, Weight};
use nmrf_graph::{Graph, components};
use nmrf_search::Listener;

use crate::answer::bracket;
use crate::engines::{Engine, Standing, Weighted};
use crate::grain::Grain;
use crate::portfolio::Portfolio;
use crate::{Kernel, Rule};

/// With so many open components for each thread, each thread takes components of its own.
const PARTS_PER_THREAD: usize = 4;

/// A heaviest stable set, in ascending order, by exact search. Vertices of weight zero or less are
/// left out. The positive weights may add up to 2^61.
///
/// The graph is reduced to a [`Kernel`]. On each component of that, local search, bit-parallel
/// search, branch and cut, branch and reduce, variable elimination and the methods for perfect
/// graphs take turns. The time is exponential at worst.
///
/// # Panics
/// If there is not one weight for each vertex.
pub fn search(
    graph: &Graph,
    weights: &[Weight],
    goal: Goal,
    meter: &mut Meter<'_>,
) -> Bracket<Vec<usize>> {
    search_aloud(graph, weights, goal, &mut Route::default(), meter, &|_, _| {})
}

/// [`search`], telling `listener` how it stands, and `route` what did the work.
pub(crate) fn search_aloud(
    graph: &Graph,
    weights: &[Weight],
    goal: Goal,
    route: &mut Route,
    meter: &mut Meter<'_>,
    listener: &Listener<'_>,
) -> Bracket<Vec<usize>> {
    let (grain, weights, own_goal) = Grain::new(weights, goal);
    let mut standing = Standing::new(own_goal, weights.iter().sum());
    let listener = |value: Option<Weight>, bound| {
        listener(value.map(|value| grain.restore(value)), grain.restore(bound));
    };
    Solver::new(graph, &weights, Rule::GENTLE, own_goal, meter).advance(
        &mut standing,
        meter,
        &listener,
    );
    follow(route, &standing.route);
    bracket(goal, standing.set, grain.restore(standing.value), grain.restore(standing.bound))
}

fn follow(route: &mut Route, further: &Route) {
    further.stages().iter().for_each(|&stage| route.visit(stage));
}

struct Part {
    vertices: Vec<usize>,
    portfolio: Portfolio,
}

/// A kernel, and the work on its components.
pub(crate) struct Solver {
    kernel: Kernel,
    /// The components that are not settled, next first.
    open: VecDeque<Part>,
    /// The best sets of the others.
    settled: Vec<usize>,
    value: Weight,
    bound: Weight,
    route: Route,
}

impl Solver {
    pub fn new(
        graph: &Graph,
        weights: &[Weight],
        rules: &[Rule],
        goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Self {
        let kernel = Kernel::new(graph, weights, rules, meter);
        let mut pieces = components(kernel.graph());
        pieces.sort_by_key(Vec::len);
        let least = kernel.offset() + kernel.weights().iter().max().unwrap_or(&0);
        let own_goal =
            (goal.for_part(-1, least.max(goal.cutoff())..=Weight::MAX, pieces.len().max(1)))
                .with_step(goal.step());
        let mut route = Route::default();
        if kernel.weights().len() < weights.iter().filter(|&&weight| weight > 0).count() {
            route.visit(Stage::Simplify);
        }
        if pieces.len() > 1 {
            route.visit(Stage::Split);
        }
        let part = |vertices: Vec<usize>| {
            let input = Weighted::induced(kernel.graph(), kernel.weights(), &vertices);
            let is_reduced = rules.contains(&Rule::Struction);
            Part { vertices, portfolio: Portfolio::new(input, own_goal, is_reduced, meter) }
        };
        let open: VecDeque<Part> = pieces.into_iter().map(part).collect();
        let standings = || open.iter().map(|part| &part.portfolio.standing);
        let value = kernel.offset() + standings().map(|own| own.value).sum::<Weight>();
        let bound = kernel.offset() + standings().map(|own| own.bound).sum::<Weight>();
        Self { kernel, open, settled: Vec::new(), value, bound, route }
    }

    /// The order of the largest component, before any turn.
    pub fn largest_part(&self) -> usize {
        self.open.back().map_or(0, |part| part.vertices.len())
    }

    /// Gives components turns until `goal` is met, none is left to take, or the meter stops.
    fn work(shared: &Mutex<&mut Self>, goal: Goal, meter: &mut Meter<'_>, listener: &Listener<'_>) {
        let lock = || shared.lock().expect("another thread panicked");
        while !meter.is_stopped() {
            let mut all = lock();
            if goal.is_met_by(all.bound) {
                return;
            }
            let Some(mut part) = all.open.pop_front() else { return };
            let Standing { value, bound, .. } = part.portfolio.standing;
            let (other_value, other_bound) = (all.value - value, all.bound - bound);
            drop(all);
            // A set of this component that is no heavier cannot make up the cutoff.
            part.portfolio.standing.goal.raise(goal.cutoff() - other_bound);
            if part.portfolio.is_open() {
                part.portfolio.take_turn(meter, &|found, most| {
                    let found = found.map_or(value, |found| found.max(value));
                    listener(Some(other_value + found), other_bound + most.min(bound));
                });
            }
            let (mut all, standing) = (lock(), &part.portfolio.standing);
            all.value += standing.value - value;
            all.bound += standing.bound - bound;
            follow(&mut all.route, &standing.route);
            listener(Some(all.value), all.bound);
            if part.portfolio.is_open() {
                all.open.push_back(part);
            } else {
                all.settled.extend(part.best());
                if standing.route.stages().is_empty() {
                    all.route.visit(Stage::Greedy);
                }
            }
        }
    }

    /// Runs [`work`](Self::work) on each of the meter's threads.
    fn spread(
        shared: &Mutex<&mut Self>,
        goal: Goal,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) {
        let work = |meter: &mut Meter<'_>| Self::work(shared, goal, meter, listener);
        if meter.threads() == 1 {
            return work(meter);
        }
        meter.join(|meter| Self::spread(shared, goal, meter, listener), work);
    }
}

impl Part {
    fn best(&self) -> impl Iterator<Item = usize> {
        self.portfolio.standing.set.iter().map(|&at| self.vertices[at])
    }
}

impl Engine<Standing> for Solver {
    fn advance(
        &mut self,
        standing: &mut Standing,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) -> bool {
        let (goal, mut effort) = (standing.goal, 1 << 22);
        while !self.open.is_empty() && !goal.is_met_by(self.bound) && !meter.is_stopped() {
            if self.open.len() >= PARTS_PER_THREAD * meter.threads() && meter.threads() > 1 {
                let shared = &Mutex::new(&mut *self);
                meter.limited(effort, |meter| Self::spread(shared, goal, meter, listener));
                effort = effort.saturating_mul(2);
            } else {
                Self::work(&Mutex::new(self), goal, meter, listener);
            }
        }
        if self.value > standing.value || self.bound < standing.bound {
            follow(&mut standing.route, &self.route);
        }
        if self.value > standing.value {
            let set = self.settled.iter().copied().chain(self.open.iter().flat_map(Part::best));
            standing.offer(self.kernel.lift(set), self.value);
        }
        standing.tighten(self.bound);
        !self.open.is_empty()
    }
}
