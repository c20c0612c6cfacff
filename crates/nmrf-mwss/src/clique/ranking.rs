//! The heaviest cliques in order. Once a cell's best clique is listed, the rest of the cell is divided
//! by the first of that clique's vertices that they lack.
//!
//! # References
//!
//! Lawler, "A procedure for computing the K best solutions to discrete optimization problems and
//! its application to the shortest path problem".

use std::collections::BTreeMap;
use std::rc::Rc;

use nmrf_core::{Budget, Goal, Meter, Outcome, Route, Selection, Weight, Weights};
use nmrf_graph::Graph;

use super::search_cliques;
use crate::answer::sorted;
use crate::greedy::{positive, weight_of};

/// Stable sets or cliques, from the heaviest down.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SetList {
    /// Each has a bound on itself and on all that are not listed before it, so it is optimal if its rank is proved.
    pub sets: Vec<Outcome<Vec<usize>>>,
    /// Whether it is proved that there is no other set, or none within the window.
    pub is_exhaustive: bool,
}

impl SetList {
    /// The list of `sets`.
    #[doc(hidden)]
    pub fn new(sets: Vec<Outcome<Vec<usize>>>, is_exhaustive: bool) -> Self {
        Self { sets, is_exhaustive }
    }
}

/// The heaviest cliques among the vertices of positive weight, maximal or not. Each takes up to one
/// search for each vertex of an earlier one.
///
/// ```
/// use nmrf_mwss::graph::families;
/// use nmrf_mwss::{Budget, Selection, Weights, best_cliques};
///
/// let all = best_cliques(&families::hole(5), &Weights::ones(5), Selection::within(0.0), &Budget::default());
/// assert_eq!((all.sets.len(), all.is_exhaustive), (5, true));
/// ```
///
/// # Panics
/// If there is not one weight for each vertex.
pub fn best_cliques(
    graph: &Graph,
    weights: &Weights,
    selection: Selection,
    budget: &Budget,
) -> SetList {
    assert_eq!(weights.len(), graph.vertex_count(), "a weight for each vertex");
    let budget = budget.start().without_audience();
    let meter = &mut budget.meter();
    let mut queue = Queue {
        graph,
        weights: weights.fixed(),
        goal: weights.goal(),
        cells: BTreeMap::new(),
        made: 0,
    };
    let mut is_exhaustive = queue.solve(Vec::new(), positive(weights.fixed()), Weight::MAX, meter);
    let mut sets = Vec::new();
    // The best bound of the cells that there was no time for.
    let mut skipped = Weight::MIN;
    while let Some(((bound, _), cell)) = queue.cells.pop_last() {
        match cell {
            _ if queue.goal.is_met_by(bound) => break,
            _ if sets.len() == selection.most() => return SetList { sets, is_exhaustive: false },
            Cell::Unsolved { .. } if meter.is_stopped() => {
                (skipped, is_exhaustive) = (skipped.max(bound), false)
            }
            Cell::Unsolved { parent, lacks } => {
                let (forced, candidates) = parent.child(lacks, graph);
                if !queue.solve(forced, candidates, bound, meter) {
                    (skipped, is_exhaustive) = (skipped.max(bound), false);
                }
            }
            Cell::Solved(solved) => {
                let set = sorted([&solved.forced[..], &solved.best[..]].concat());
                if let Some(window) = selection.window().filter(|_| sets.is_empty()) {
                    queue.goal = weights.goal_within(weight_of(&set, weights.fixed()), window);
                }
                sets.push(weights.outcome(set, bound.max(skipped), Route::default()));
                for lacks in 0..solved.best.len() {
                    queue.push(bound, Cell::Unsolved { parent: Rc::clone(&solved), lacks });
                }
            }
        }
    }
    SetList { sets, is_exhaustive }
}

enum Cell {
    /// The cliques of `parent` that have its best's vertices before the one at `lacks`, and not that one.
    Unsolved {
        parent: Rc<Solved>,
        lacks: usize,
    },
    Solved(Rc<Solved>),
}

/// The cliques made of all of `forced` and some of `candidates`, of which `best` adds the most.
struct Solved {
    forced: Vec<usize>,
    candidates: Vec<usize>,
    best: Vec<usize>,
}

impl Solved {
    /// The forced vertices and the candidates of a child.
    fn child(&self, lacks: usize, graph: &Graph) -> (Vec<usize>, Vec<usize>) {
        let (kept, lacked) = (&self.best[..lacks], self.best[lacks]);
        let fits = |&vertex: &usize| {
            vertex != lacked && kept.iter().all(|&member| graph.has_edge(member, vertex))
        };
        ([&self.forced[..], kept].concat(), self.candidates.iter().copied().filter(fits).collect())
    }
}

struct Queue<'a> {
    graph: &'a Graph,
    weights: &'a [Weight],
    /// What a clique has to beat to be listed.
    goal: Goal,
    /// By their bound. Of equal bounds, the newest goes first.
    cells: BTreeMap<(Weight, usize), Cell>,
    made: usize,
}

impl Queue<'_> {
    fn push(&mut self, bound: Weight, cell: Cell) {
        self.made += 1;
        self.cells.insert((bound, self.made), cell);
    }

    /// Queues a cell with its best clique, if that is wanted. False if the meter stops first.
    fn solve(
        &mut self,
        forced: Vec<usize>,
        candidates: Vec<usize>,
        bound: Weight,
        meter: &mut Meter<'_>,
    ) -> bool {
        let banked = weight_of(&forced, self.weights);
        let weights = Vec::from_iter(candidates.iter().map(|&vertex| self.weights[vertex]));
        let cutoff = (self.goal.cutoff() - banked).max(-1);
        let mut goal = self.goal.for_part(cutoff, banked..=bound, 1).with_step(self.goal.step());
        let found = search_cliques(&self.graph.induced(&candidates), &weights, goal, meter);
        if let Some((members, value)) = found.best {
            goal.raise(value);
            let mut best = Vec::from_iter(members.into_iter().map(|at| candidates[at]));
            // The children leave out no clique only if this one cannot be extended.
            for &vertex in &candidates {
                if best.iter().all(|&member| self.graph.has_edge(member, vertex)) {
                    best.push(vertex);
                }
            }
            let solved = Solved { forced, candidates, best };
            self.push(bound.min(banked + found.bound), Cell::Solved(Rc::new(solved)));
        }
        goal.is_met_by(found.bound)
    }
}
