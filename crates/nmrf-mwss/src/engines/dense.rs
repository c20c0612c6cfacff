//! Bit-parallel branch and bound, for graphs whose stable sets are small.
//!
//! A node spends what it may still gain on a greedy cover by cliques, each of which pays all its
//! members the same price. Unit propagation then finds groups of cliques that no stable set meets all
//! of, and what they overpay covers more vertices. Only those left uncovered are branched on.
//!
//! # References
//!
//! San Segundo, Rodríguez-Losada and Jiménez, "An exact bit-parallel algorithm for the maximum clique
//! problem". Jiang, Li, Liu and Manyà, "A two-stage MaxSAT reasoning approach for the maximum weight
//! clique problem".

use std::sync::Arc;

use nmrf_core::{Goal, Meter, Stage, Stopped, Weight};
use nmrf_graph::{BitMatrix, Bits, Graph, ranks};
use nmrf_search::{Bid, Engine, Evaluation, Problem, Role, Row, Search};

use super::cover::{Branch, Cover, Set};
use super::{Decision, GraphMethod};

/// The most vertices that the search takes.
pub(crate) const LARGEST: usize = 4096;

pub(super) const BIT_PARALLEL: GraphMethod = GraphMethod {
    row: Row {
        name: "bit-parallel",
        stage: Some(Stage::Search),
        role: Role::Search,
        proves: false,
    },
    bid: |component, _| {
        if component.order > LARGEST {
            return Err("the graph has too many vertices for a matrix");
        }
        let (depth, pairs) = (component.depth, component.order * component.order);
        let share = if component.is_shallow {
            1.0
        } else {
            (6.0 / depth) * (72.0 / depth).min(1.0).powi(2)
        };
        let warmup = if component.is_shallow { 0 } else { pairs as u64 };
        Ok(Bid::new(share, warmup, pairs / 2))
    },
    start: |component, findings, _, meter| {
        meter.count(component.passes(8) as usize + component.order * component.order / 2);
        Ok(of_graph(&component.input.graph, &component.input.weights, findings.goal))
    },
};

/// A search of `graph`.
fn of_graph(graph: &Graph, weights: &[Weight], goal: Goal) -> Box<dyn Engine> {
    let order = fewest_conflicts_first(graph, weights);
    let (ranks, mut conflicts) = (ranks(order.len(), &order), BitMatrix::new(order.len()));
    for (rank, &vertex) in order.iter().enumerate() {
        let row = conflicts.row_mut(rank);
        graph.neighbors(vertex).for_each(|other| row.add(ranks[other]));
    }
    of_matrix(&conflicts, order, weights, goal)
}

/// A search of the vertices `names`, whose edges are in `conflicts`. The last are branched on first.
pub(crate) fn of_matrix(
    conflicts: &BitMatrix,
    names: Vec<usize>,
    weights: &[Weight],
    goal: Goal,
) -> Box<dyn Engine> {
    // A constant width keeps sets in registers, and unrolls every loop over words.
    match conflicts.width() {
        0..=1 => Dense::<1>::search(conflicts, names, weights, goal),
        2 => Dense::<2>::search(conflicts, names, weights, goal),
        3..=4 => Dense::<4>::search(conflicts, names, weights, goal),
        5..=8 => Dense::<8>::search(conflicts, names, weights, goal),
        9..=16 => Dense::<16>::search(conflicts, names, weights, goal),
        _ => Dense::<{ LARGEST / 64 }>::search(conflicts, names, weights, goal),
    }
}

/// Fills the order from the back with the vertex that excludes the most weight of what is left.
fn fewest_conflicts_first(graph: &Graph, weights: &[Weight]) -> Vec<usize> {
    let mut left: Vec<usize> = (0..weights.len()).collect();
    let size = |vertex: usize| weights[vertex] as f64;
    let mut excluded: Vec<f64> = left.iter().map(|&v| graph.neighbors(v).map(size).sum()).collect();
    let whole = excluded.clone();
    for end in (1..left.len()).rev() {
        let key = |&v: &usize| (excluded[v], whole[v]);
        let worse =
            |best: usize, at: usize| if key(&left[at]) > key(&left[best]) { at } else { best };
        let at = (0..=end).fold(end, worse);
        left.swap(at, end);
        graph.neighbors(left[end]).for_each(|other| excluded[other] -= size(left[end]));
    }
    left
}

#[derive(Clone)]
struct Frame<const W: usize> {
    candidates: Set<W>,
    weight: Weight,
    taken: Option<u32>,
    /// Where the vertices still to be branched on are in the stack of branches, once that is known.
    branches: Option<(usize, usize)>,
    /// The height of that stack when the frame began.
    floor: usize,
}

#[derive(Clone)]
struct Dense<const W: usize> {
    cover: Cover<W>,
    names: Arc<[usize]>,
    frames: Vec<Frame<W>>,
    branches: Vec<Branch>,
}

impl<const W: usize> Dense<W> {
    fn search(
        conflicts: &BitMatrix,
        names: Vec<usize>,
        weights: &[Weight],
        goal: Goal,
    ) -> Box<dyn Engine> {
        let total = names.iter().map(|&vertex| weights[vertex]).sum();
        Box::new(Search::new(Self::new(conflicts, names, weights), goal, total))
    }

    fn new(conflicts: &BitMatrix, names: Vec<usize>, weights: &[Weight]) -> Self {
        let mut candidates = Set::EMPTY;
        (0..names.len()).for_each(|vertex| candidates.insert(vertex));
        Self {
            cover: Cover::new(conflicts, names.iter().map(|&vertex| weights[vertex]).collect()),
            names: names.into(),
            frames: vec![Frame { candidates, weight: 0, taken: None, branches: None, floor: 0 }],
            branches: Vec::new(),
        }
    }
}

impl<const W: usize> Problem for Dense<W> {
    type Decision = Decision;
    type Solution = Vec<usize>;

    #[inline]
    fn push(&mut self, decision: Decision) {
        let parent = &self.frames[self.frames.len() - 1];
        let mut frame = Frame { taken: None, floor: self.branches.len(), ..*parent };
        match decision {
            Decision::Take(vertex) => {
                frame.candidates = frame.candidates.minus(self.cover.row(vertex as usize));
                frame.candidates.remove(vertex as usize);
                frame.weight += self.cover.weight(vertex as usize);
                (frame.taken, frame.branches) = (Some(vertex), None);
            }
            Decision::Drop(vertex) => {
                frame.candidates.remove(vertex as usize);
                frame.branches = (frame.branches)
                    .filter(|&(start, end)| start < end && self.branches[end - 1].vertex == vertex)
                    .map(|(start, end)| (start, end - 1));
            }
        }
        self.frames.push(frame);
    }

    #[inline]
    fn pop(&mut self) {
        let frame = self.frames.pop().expect("the driver pops what it has pushed");
        self.branches.truncate(frame.floor);
    }

    fn evaluate(
        &mut self,
        threshold: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Evaluation<Self>, Stopped> {
        let frame = self.frames.last_mut().expect("the root stays");
        let weight = frame.weight;
        if weight > threshold && frame.candidates.is_empty() {
            let taken = self.frames.iter().filter_map(|frame| frame.taken);
            let set = taken.map(|vertex| self.names[vertex as usize]).collect();
            return Ok(Evaluation::Solved(set, weight));
        }
        let (start, end) = *frame.branches.get_or_insert_with(|| {
            let (start, budget) = (self.branches.len(), threshold.max(weight) - weight);
            meter.count(self.cover.list(&frame.candidates, weight, budget, &mut self.branches));
            (start, self.branches.len())
        });
        meter.count(16);
        Ok(match self.branches[start..end].last() {
            None => Evaluation::Pruned,
            Some(&Branch { vertex, bound }) => {
                Evaluation::Open { bound, children: Decision::both(vertex), found: None }
            }
        })
    }
}
