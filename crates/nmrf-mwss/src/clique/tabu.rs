//! Tabu search for a heavy clique, on the graph itself: a vertex is pushed in, and the members that it
//! does not see drop out. A step takes time in the degrees of a few vertices.
//!
//! # References
//!
//! Zhou, Hao and Goëffon, "PUSH: a generalized operator for the maximum vertex weight clique problem".

use fastrand::Rng;
use nmrf_core::{Meter, Weight};
use nmrf_graph::Graph;

use crate::greedy::weight_of;

/// The steps from one start.
const DEPTH: u64 = 2000;
/// A vertex that drops out stays out for this many steps, or up to twice as many.
const TENURE: u64 = 7;

pub(super) struct Tabu<'a> {
    graph: &'a Graph,
    weights: &'a [Weight],
    /// For each vertex, a bound on the cliques that it is the last of.
    bounds: &'a [Weight],
    members: Vec<usize>,
    /// For each vertex, what the clique would weigh if it were pushed in.
    promises: Vec<Weight>,
    /// The step from which it may be.
    allowed_from: Vec<u64>,
    step: u64,
    rng: Rng,
}

impl<'a> Tabu<'a> {
    pub fn new(graph: &'a Graph, weights: &'a [Weight], bounds: &'a [Weight]) -> Self {
        Self {
            graph,
            weights,
            bounds,
            members: Vec::new(),
            promises: weights.to_vec(),
            allowed_from: vec![0; weights.len()],
            step: 0,
            rng: Rng::with_seed(1),
        }
    }

    /// The best clique that it meets before the meter stops, if that weighs more than `known`.
    pub fn improve(
        &mut self,
        mut known: Weight,
        meter: &mut Meter<'_>,
    ) -> Option<(Vec<usize>, Weight)> {
        let mut best = None;
        while meter.tick(32).is_ok() {
            self.step += 1;
            let next = if self.step.is_multiple_of(DEPTH) { None } else { self.best_move(meter) };
            let vertex = next.unwrap_or_else(|| self.rng.usize(..self.weights.len()));
            if next.is_some() || (self.bounds[vertex] > known && !self.members.contains(&vertex)) {
                self.push(vertex, meter);
            }
            if let value = weight_of(&self.members, self.weights)
                && value > known
            {
                (known, best) = (value, Some((self.members.clone(), value)));
            }
        }
        best
    }

    /// A vertex that would displace at most one member sees one of any two.
    fn best_move(&mut self, meter: &mut Meter<'_>) -> Option<usize> {
        self.rng.shuffle(&mut self.members);
        let (mut best, mut most, mut ties) = (None, 0, 0);
        for &member in self.members.iter().take(2) {
            meter.count(self.graph.degree(member));
            for vertex in self.graph.neighbors(member) {
                let promise = self.promises[vertex];
                if promise >= most && self.allowed_from[vertex] <= self.step {
                    (ties, most) = (if promise > most { 1 } else { ties + 1 }, promise);
                    if self.rng.u32(..ties) == 0 {
                        best = Some(vertex);
                    }
                }
            }
        }
        best
    }

    fn push(&mut self, vertex: usize, meter: &mut Meter<'_>) {
        let Self { graph, weights, members, promises, allowed_from, step, rng, .. } = self;
        let mut tell_neighbors = |member: usize, change: Weight| {
            graph.neighbors(member).for_each(|other| promises[other] += change);
            meter.count(graph.degree(member));
        };
        for member in members.extract_if(.., |member| !graph.has_edge(vertex, *member)) {
            tell_neighbors(member, -weights[member]);
            allowed_from[member] = *step + rng.u64(TENURE..=2 * TENURE);
        }
        tell_neighbors(vertex, weights[vertex]);
        allowed_from[vertex] = u64::MAX;
        members.push(vertex);
    }
}

#[cfg(all(test, feature = "_testkit"))]
mod tests {
    use nmrf_core::Budget;
    use nmrf_testkit::graphs::{heaviest_stable_weight, random_graph};

    use super::*;

    #[test]
    fn it_reaches_the_heaviest_clique_of_small_graphs() {
        for seed in 0..60 {
            let rng = &mut Rng::with_seed(seed);
            let graph = random_graph(rng, 40, 0.01 + 0.008 * seed as f64);
            let weights = Vec::from_iter((0..40).map(|_| rng.i64(1..=[1, 50][seed as usize % 2])));
            let mut tabu = Tabu::new(&graph, &weights, &[Weight::MAX; 40]);
            let found = Budget::default().meter().limited(1 << 21, |meter| tabu.improve(0, meter));
            let (clique, value) = found.unwrap();
            assert!(graph.is_clique(&clique) && weight_of(&clique, &weights) == value);
            assert_eq!(value, heaviest_stable_weight(&graph.complement(), &weights), "seed {seed}");
        }
    }
}
