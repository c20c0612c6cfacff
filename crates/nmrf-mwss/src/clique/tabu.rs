//! Tabu search for a heavy clique, on the graph itself: a vertex is pushed in, and the members that it
//! does not see drop out. A step takes time in the degrees of a few vertices.
//!
//! # References
//!
//! Zhou, Hao and Goëffon, "PUSH: a generalized operator for the maximum vertex weight clique problem".

use std::sync::Arc;

use fastrand::Rng;
use nmrf_core::{Meter, Weight};
use nmrf_search::{Engine, Findings, Listener};

use super::neighborhoods::Cores;
use crate::greedy::weight_of;

/// The steps from one start.
const DEPTH: u64 = 2000;
/// A vertex that drops out stays out for this many steps, or up to twice as many.
const TENURE: u64 = 7;

pub(super) struct Tabu {
    cores: Arc<Cores>,
    members: Vec<usize>,
    /// For each vertex, what the clique would weigh if it were pushed in.
    promises: Vec<Weight>,
    /// The step from which it may be.
    allowed_from: Vec<u64>,
    step: u64,
    rng: Rng,
}

impl Engine for Tabu {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        while meter.tick(32).is_ok() && !findings.is_settled() {
            self.step += 1;
            let next = if self.step.is_multiple_of(DEPTH) { None } else { self.best_move(meter) };
            let vertex = next.unwrap_or_else(|| self.rng.usize(..self.promises.len()));
            let is_promising = self.cores.bounds[vertex] > findings.goal.cutoff();
            if next.is_some() || (is_promising && !self.members.contains(&vertex)) {
                self.push(vertex, meter);
            }
            findings.offer(weight_of(&self.members, &self.cores.weights), || self.members.clone());
        }
        true
    }
}

impl Tabu {
    pub fn new(cores: Arc<Cores>) -> Self {
        Self {
            members: Vec::new(),
            promises: cores.weights.clone(),
            allowed_from: vec![0; cores.weights.len()],
            step: 0,
            rng: Rng::with_seed(1),
            cores,
        }
    }

    /// A vertex that would displace at most one member sees one of any two.
    fn best_move(&mut self, meter: &mut Meter<'_>) -> Option<usize> {
        self.rng.shuffle(&mut self.members);
        let (mut best, mut most, mut ties) = (None, 0, 0);
        for &member in self.members.iter().take(2) {
            meter.count(self.cores.graph.degree(member));
            for vertex in self.cores.graph.neighbors(member) {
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
        let Self { cores, members, promises, allowed_from, step, rng } = self;
        let Cores { graph, weights, .. } = &**cores;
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
    use nmrf_core::{Budget, Goal};
    use nmrf_testkit::graphs::{heaviest_stable_weight, random_graph};

    use super::*;

    #[test]
    fn it_reaches_the_heaviest_clique_of_small_graphs() {
        for seed in 0..60 {
            let rng = &mut Rng::with_seed(seed);
            let graph = random_graph(rng, 40, 0.01 + 0.008 * seed as f64);
            let weights = Vec::from_iter((0..40).map(|_| rng.i64(1..=[1, 50][seed as usize % 2])));
            let cores = Cores {
                graph: graph.clone(),
                weights: weights.clone(),
                bounds: vec![Weight::MAX; 40],
            };
            let mut tabu = Tabu::new(Arc::new(cores));
            let mut findings = Findings::new(Goal::exact(0), Weight::MAX);
            Budget::default()
                .meter()
                .limited(1 << 21, |meter| tabu.advance(&mut findings, meter, &|_, _| {}));
            let (clique, value) = findings.bracket.best.unwrap();
            assert!(graph.is_clique(&clique) && weight_of(&clique, &weights) == value);
            assert_eq!(value, heaviest_stable_weight(&graph.complement(), &weights), "seed {seed}");
        }
    }
}
