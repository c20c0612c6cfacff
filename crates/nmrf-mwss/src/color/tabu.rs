//! Tabu search for a colouring with one colour fewer, among those with clashes.
//!
//! It may also learn: in a local minimum, each clashing edge becomes heavier. That suits graphs with
//! structure, whose trouble lies in a few places, while the plain search suits random ones.
//!
//! # References
//!
//! Hertz and de Werra, "Using tabu search techniques for graph coloring". Galinier and Hao, "Hybrid
//! evolutionary algorithms for graph coloring". Morris, "The breakout method for escaping from local minima".

use fastrand::Rng;
use nmrf_core::{Meter, Stopped};
use nmrf_graph::Graph;

use super::greedy::count;

/// A step looks at the moves of no more clashing vertices than this.
const SAMPLE: usize = 128;
/// The most weight that may be added in all, so that no sum overflows.
const MOST_LEARNT: usize = 1 << 30;

pub(super) struct Tabu {
    colors: usize,
    labels: Vec<usize>,
    /// If it learns: for each vertex, the weight of the edge to each neighbour.
    weights: Option<Vec<Vec<i32>>>,
    learnt: usize,
    /// For each vertex and colour: the weight of the neighbours that have it, and the step from which it is allowed.
    around: Vec<i32>,
    allowed_from: Vec<u64>,
    /// Holds every vertex with a clash, and some that have lost theirs.
    suspects: Vec<usize>,
    is_suspect: Vec<bool>,
    clashes: i64,
    /// The fewest clashes so far, and the step that reached them.
    fewest: i64,
    last_gain: u64,
    step: u64,
    rng: Rng,
}

struct Move {
    vertex: usize,
    color: usize,
    /// What it adds to the weight of the clashes.
    change: i32,
}

impl Tabu {
    /// Starts from the colouring `labels`, with its last class spread over the others.
    pub fn new(graph: &Graph, labels: &[usize], learns: bool, meter: &mut Meter<'_>) -> Self {
        let (colors, mut rng) = (count(labels) - 1, Rng::with_seed(meter.work()));
        let spread = |&label: &usize| if label == colors { rng.usize(..colors) } else { label };
        let labels: Vec<usize> = labels.iter().map(spread).collect();
        let (mut around, mut clashes) = (vec![0; labels.len() * colors], 0);
        for (u, v) in graph.edges() {
            around[u * colors + labels[v]] += 1;
            around[v * colors + labels[u]] += 1;
            clashes += i64::from(labels[u] == labels[v]);
        }
        meter.count(around.len() + 4 * graph.edge_count());
        let ones = (0..labels.len()).map(|vertex| vec![1; graph.degree(vertex)]);
        Self {
            colors,
            weights: learns.then(|| ones.collect()),
            learnt: 0,
            allowed_from: vec![0; around.len()],
            around,
            suspects: (0..labels.len()).collect(),
            is_suspect: vec![true; labels.len()],
            labels,
            clashes,
            fewest: clashes,
            last_gain: 0,
            step: 0,
            rng,
        }
    }

    /// Goes on until there is no clash. `None` if `patience` steps in a row have not made them fewer.
    pub fn run(
        &mut self,
        graph: &Graph,
        patience: u64,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Vec<usize>>, Stopped> {
        while self.clashes > 0 {
            if self.step - self.last_gain > patience || self.learnt > MOST_LEARNT {
                return Ok(None);
            }
            meter.tick(32 + 2 * self.suspects.len().min(SAMPLE) * self.colors)?;
            self.step += 1;
            let Some(Move { vertex, color, change }) = self.best_move() else { continue };
            meter.count(3 * graph.degree(vertex));
            self.recolor(graph, vertex, color);
            if change >= 0 {
                self.learn(graph, meter);
            }
        }
        Ok(Some(self.labels.clone()))
    }

    fn best_move(&mut self) -> Option<Move> {
        // A move that is tabu is allowed if it leaves fewer clashes than ever, which weights do not show.
        let record = if self.weights.is_some() { i64::MIN } else { self.fewest - self.clashes };
        let (mut best, mut least, mut ties, mut at) = (None, i32::MAX, 0, 0);
        while at < self.suspects.len().min(SAMPLE) {
            if self.suspects.len() > SAMPLE {
                let other = self.rng.usize(at..self.suspects.len());
                self.suspects.swap(at, other);
            }
            let vertex = self.suspects[at];
            let (start, current) = (vertex * self.colors, self.labels[vertex]);
            let row = &self.around[start..][..self.colors];
            if row[current] == 0 {
                self.is_suspect[self.suspects.swap_remove(at)] = false;
                continue;
            }
            for (color, change) in row.iter().map(|&others| others - row[current]).enumerate() {
                if change <= least
                    && color != current
                    && (self.allowed_from[start + color] <= self.step || i64::from(change) < record)
                {
                    ties = if change < least { 1 } else { ties + 1 };
                    least = change;
                    if self.rng.u32(..ties) == 0 {
                        best = Some(Move { vertex, color, change });
                    }
                }
            }
            at += 1;
        }
        best
    }

    fn recolor(&mut self, graph: &Graph, vertex: usize, color: usize) {
        let old = std::mem::replace(&mut self.labels[vertex], color);
        let tenure = self.rng.u64(1..=10) + 3 * self.suspects.len() as u64 / 5;
        self.allowed_from[vertex * self.colors + old] = self.step + tenure;
        let weights = self.weights.as_ref().map(|weights| &weights[vertex]);
        for (place, other) in graph.neighbors(vertex).enumerate() {
            let weight = weights.map_or(1, |weights| weights[place]);
            self.around[other * self.colors + old] -= weight;
            self.around[other * self.colors + color] += weight;
            if self.labels[other] == old {
                self.clashes -= 1;
            } else if self.labels[other] == color {
                self.clashes += 1;
                if !self.is_suspect[other] {
                    self.is_suspect[other] = true;
                    self.suspects.push(other);
                }
            }
        }
        if self.clashes < self.fewest {
            self.fewest = self.clashes;
            self.last_gain = self.step;
        }
    }

    /// Makes each clashing edge heavier, at both its ends.
    fn learn(&mut self, graph: &Graph, meter: &mut Meter<'_>) {
        let Some(weights) = &mut self.weights else { return };
        for &vertex in &self.suspects {
            let color = self.labels[vertex];
            if self.around[vertex * self.colors + color] == 0 {
                continue;
            }
            meter.count(graph.degree(vertex));
            for (other, weight) in graph.neighbors(vertex).zip(&mut weights[vertex]) {
                if self.labels[other] == color {
                    *weight += 1;
                    self.around[vertex * self.colors + color] += 1;
                    self.learnt += 1;
                }
            }
        }
    }
}
