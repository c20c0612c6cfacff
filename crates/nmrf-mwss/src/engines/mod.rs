//! The ways of solving one connected graph, which take turns and share what they find.

mod cover;
pub(crate) mod cutting;
pub(crate) mod dense;
pub(crate) mod elimination;
pub(crate) mod local;
pub(crate) mod perfect;
pub(crate) mod reducing;
#[cfg(all(test, feature = "_testkit"))]
mod tests;

use nmrf_core::{Bracket, Goal, Meter, Route, Weight};
use nmrf_graph::Graph;
pub(crate) use nmrf_search::Engine;
use nmrf_search::{Problem, Record, Search};

/// A graph whose weights are all positive.
pub(crate) struct Weighted {
    pub graph: Graph,
    pub weights: Vec<Weight>,
}

impl Weighted {
    pub fn induced(graph: &Graph, weights: &[Weight], vertices: &[usize]) -> Self {
        let weights = vertices.iter().map(|&vertex| weights[vertex]).collect();
        Self { graph: graph.induced(vertices), weights }
    }

    /// The ticks that one pass over the graph takes.
    pub fn size(&self) -> u64 {
        (self.weights.len() + 2 * self.graph.edge_count()) as u64
    }
}

/// One side of a branching on a vertex.
#[derive(Clone, Copy)]
pub(crate) enum Decision {
    Take(u32),
    Drop(u32),
}

impl Decision {
    pub fn both(vertex: u32) -> [Self; 2] {
        [Self::Take(vertex), Self::Drop(vertex)]
    }
}

/// The best set of a graph, which is kept even if it falls short of the goal, and a bound on all sets.
pub(crate) struct Standing {
    pub set: Vec<usize>,
    pub value: Weight,
    pub bound: Weight,
    pub goal: Goal,
    /// The stages that have improved the set or the bound.
    pub route: Route,
}

impl Standing {
    /// With only the empty set.
    pub fn new(mut goal: Goal, bound: Weight) -> Self {
        goal.raise(0);
        Self {
            set: Vec::new(),
            value: 0,
            bound: goal.round_down(bound),
            goal,
            route: Route::default(),
        }
    }

    pub fn offer(&mut self, set: Vec<usize>, value: Weight) {
        if value > self.value {
            (self.set, self.value) = (set, value);
            self.goal.raise(value);
        }
    }

    pub fn tighten(&mut self, bound: Weight) {
        self.bound = self.bound.min(self.goal.round_down(bound));
    }

    pub fn is_settled(&self) -> bool {
        self.goal.is_met_by(self.bound)
    }

    /// A branch-and-bound search of `problem` from here.
    pub fn drive(
        &self,
        problem: impl Problem<Solution = Vec<usize>> + 'static,
    ) -> Box<dyn Engine<Standing>> {
        Box::new(Search::new(problem, self.goal, self.bound))
    }
}

impl Record for Standing {
    type Solution = Vec<usize>;

    fn goal(&self) -> Goal {
        self.goal
    }

    fn absorb(&mut self, bracket: Bracket<Vec<usize>>) {
        bracket.best.into_iter().for_each(|(set, value)| self.offer(set, value));
        self.tighten(bracket.bound);
    }
}

/// Runs searches within the nodes of another, each on the one thread that has the node.
#[derive(Clone, Default)]
pub(crate) struct Nested {
    doublings: u32,
}

impl Nested {
    /// Among threads, `task` gets a meter of its own, with a limit that doubles whenever it is hit.
    pub fn run<T>(&mut self, meter: &mut Meter<'_>, task: impl FnOnce(&mut Meter<'_>) -> T) -> T {
        if meter.threads() == 1 {
            return task(meter);
        }
        let (budget, limit) = (meter.budget().aside(), 1 << (24 + self.doublings).min(62));
        let own = &mut budget.meter();
        let result = own.limited(limit, task);
        self.doublings += u32::from(own.work() >= limit);
        meter.count(own.work() as usize);
        result
    }
}
