//! Chooses an elimination order greedily, and tells what it will cost.
//!
//! # References
//!
//! Kask, Gelfand, Otten and Dechter, "Pushing the power of stochastic greedy ordering schemes for
//! inference in graphical models".

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nmrf_core::{FactorGraph, Meter, Network, Stopped, table_size};
use nmrf_graph::Graph;

/// An order in which to eliminate all variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The variables, first to be eliminated first.
    pub order: Vec<usize>,
    /// The ticks that elimination takes.
    pub work: f64,
    /// The entries of all the tables that it makes.
    pub entries: f64,
    /// The tuples of each variable's bucket.
    sizes: Vec<f64>,
}

impl Plan {
    /// The largest limit on the tuples of a bucket under which all buckets together have at most `total`.
    pub fn largest_within(&self, total: f64) -> usize {
        let within =
            |limit: &f64| self.sizes.iter().map(|size| size.min(*limit)).sum::<f64>() <= total;
        (0..80)
            .map(|half_bits| 2_f64.powf(f64::from(half_bits) / 2.0))
            .take_while(within)
            .last()
            .unwrap_or(1.0) as usize
    }
}

/// Tries one greedy order after another, and keeps the cheapest. It works in instalments.
#[derive(Default)]
pub struct Planner {
    graph: Option<Graph>,
    current: Option<Greedy>,
    attempts: u64,
    best: Option<Plan>,
}

impl std::fmt::Debug for Planner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Planner")
            .field("attempts", &self.attempts)
            .field("best", &self.best)
            .finish_non_exhaustive()
    }
}

impl Planner {
    /// The cheapest plan so far.
    pub fn best(&self) -> Option<&Plan> {
        self.best.as_ref()
    }

    /// Goes on with the current attempt on `network`, whose scopes and domains must be the same in
    /// every call. True if the attempt ended. It pauses if the meter stops, or while its plan would
    /// take more than `most_work`.
    pub fn advance(&mut self, network: &Network, most_work: f64, meter: &mut Meter<'_>) -> bool {
        self.advance_on(&network.graph, most_work, meter)
    }

    /// [`advance`](Self::advance) for any kind of entries, which it does not look at.
    pub(crate) fn advance_on<T>(
        &mut self,
        network: &FactorGraph<T>,
        most_work: f64,
        meter: &mut Meter<'_>,
    ) -> bool {
        let scopes = (0..network.factor_count()).map(|factor| network.scope(factor));
        if self.graph.is_none() {
            if scopes.clone().any(|scope| table_size(network.domains(), scope) as f64 > most_work)
                || meter.is_stopped()
            {
                return false;
            }
            meter.count(scopes.clone().map(|scope| 8 * scope.len() * scope.len()).sum());
            let pairs = scopes.flat_map(|scope| {
                (0..scope.len())
                    .flat_map(move |at| scope[..at].iter().map(move |&other| (scope[at], other)))
            });
            self.graph = Some(Graph::from_edges(network.domains().len(), pairs));
        }
        let graph = self.graph.as_ref().expect("just built");
        let greedy = self
            .current
            .get_or_insert_with(|| Greedy::new(graph, network.domains(), self.attempts));
        let to_beat = self.best.as_ref().map_or(f64::INFINITY, |best| best.work);
        match greedy.run(most_work.min(to_beat), meter) {
            Ok(true) => self.best = self.current.take().map(|greedy| greedy.plan),
            Ok(false) if to_beat <= most_work => self.current = None,
            _ => return false,
        }
        self.attempts += 1;
        true
    }
}

/// The graph as elimination fills it in, with each variable's score kept up to date.
struct Greedy {
    plan: Plan,
    neighbors: Vec<Vec<u32>>,
    vertices: Vec<Vertex>,
    /// How many vertices have been given their first score.
    scored: usize,
    heap: BinaryHeap<Reverse<(u64, u32)>>,
    /// Whether to go by the size of the new table, rather than by the edges that it adds.
    by_size: bool,
    marks: Vec<usize>,
    stamp: usize,
    changed: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Vertex {
    states: f64,
    weight: i64,
    /// The total weight of the neighbours.
    around: i64,
    /// The sum, over pairs of neighbours that are not adjacent, of the product of their weights.
    fill: i64,
    /// The logarithm of the number of states, and the same summed over the neighbours.
    bits: f32,
    bits_around: f32,
    noise: f32,
    key: Option<u64>,
    is_changed: bool,
}

impl Greedy {
    fn new(graph: &Graph, domains: &[usize], attempt: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(attempt);
        let vertex = |&states: &usize| Vertex {
            states: states as f64,
            weight: if attempt.is_multiple_of(3) { states.min(1 << 12) as i64 } else { 1 },
            bits: (states as f32).log2(),
            noise: if attempt < 3 { 1.0 } else { 1.0 + 0.5 * rng.f32() },
            ..Vertex::default()
        };
        let row = |vertex| graph.neighbors(vertex).map(|neighbor| neighbor as u32).collect();
        Self {
            plan: Plan {
                order: Vec::with_capacity(domains.len()),
                work: 0.0,
                entries: 0.0,
                sizes: Vec::new(),
            },
            scored: 0,
            heap: BinaryHeap::new(),
            neighbors: (0..domains.len()).map(row).collect(),
            vertices: domains.iter().map(vertex).collect(),
            by_size: attempt == 2,
            marks: vec![0; domains.len()],
            stamp: 0,
            changed: Vec::new(),
        }
    }

    /// True if the plan is complete; false if the next step would take it past `most_work`.
    fn run(&mut self, most_work: f64, meter: &mut Meter<'_>) -> Result<bool, Stopped> {
        let count = self.vertices.len();
        // Scoring a dense graph takes cubic time, and is in vain if no step is affordable.
        if self.scored < count && (0..count).all(|vertex| self.table_size(vertex) > most_work) {
            return Ok(false);
        }
        while self.scored < count {
            meter.tick(16)?;
            self.score(self.scored, meter);
            self.scored += 1;
        }
        loop {
            meter.tick(1)?;
            meter.count(16 * self.changed.len());
            for index in self.changed.drain(..) {
                let vertex = &mut self.vertices[index];
                let fill = if self.by_size { 0.0 } else { vertex.fill as f32 * vertex.noise };
                let bits = vertex.bits_around.max(0.0) + vertex.bits * vertex.noise;
                // Non-negative floats order as their bits do.
                let key = u64::from(fill.to_bits()) << 32 | u64::from(bits.to_bits());
                (vertex.key, vertex.is_changed) = (Some(key), false);
                self.heap.push(Reverse((key, index as u32)));
            }
            let Some(&Reverse((key, vertex))) = self.heap.peek() else { return Ok(true) };
            let vertex = vertex as usize;
            if self.vertices[vertex].key == Some(key) {
                let size = self.table_size(vertex);
                let work = self.plan.work + size * self.vertices[vertex].states;
                if work > most_work {
                    return Ok(false);
                }
                self.plan.order.push(vertex);
                self.plan.sizes.push(size * self.vertices[vertex].states);
                (self.plan.work, self.plan.entries) = (work, self.plan.entries + size);
                self.eliminate(vertex, meter);
            }
            self.heap.pop();
        }
    }

    fn table_size(&self, vertex: usize) -> f64 {
        self.neighbors[vertex]
            .iter()
            .map(|&neighbor| self.vertices[neighbor as usize].states)
            .product()
    }

    fn mark_neighbors(&mut self, vertex: usize) {
        self.stamp += 1;
        self.neighbors[vertex]
            .iter()
            .for_each(|&neighbor| self.marks[neighbor as usize] = self.stamp);
    }

    fn touch(vertices: &mut [Vertex], changed: &mut Vec<usize>, vertex: usize) {
        if !std::mem::replace(&mut vertices[vertex].is_changed, true) {
            changed.push(vertex);
        }
    }

    fn score(&mut self, vertex: usize, meter: &mut Meter<'_>) {
        self.mark_neighbors(vertex);
        let of = |&other: &u32| &self.vertices[other as usize];
        let around: i64 = self.neighbors[vertex].iter().map(|other| of(other).weight).sum();
        let bits_around = self.neighbors[vertex].iter().map(|other| of(other).bits).sum();
        let mut fill = 0;
        for neighbor in &self.neighbors[vertex] {
            let others = &self.neighbors[*neighbor as usize];
            meter.count(others.len());
            let common = others.iter().filter(|&&other| self.marks[other as usize] == self.stamp);
            fill += of(neighbor).weight
                * (around
                    - of(neighbor).weight
                    - common.map(|other| of(other).weight).sum::<i64>());
        }
        self.vertices[vertex] =
            Vertex { around, bits_around, fill: fill / 2, ..self.vertices[vertex] };
        Self::touch(&mut self.vertices, &mut self.changed, vertex);
    }

    fn eliminate(&mut self, vertex: usize, meter: &mut Meter<'_>) {
        let clique = self.neighbors[vertex].clone();
        // It stays out of the heap from here on.
        self.vertices[vertex].is_changed = true;
        for (at, &first) in clique.iter().enumerate() {
            if self.vertices[vertex].fill == 0 {
                break;
            }
            self.mark_neighbors(first as usize);
            for &second in &clique[..at] {
                if self.marks[second as usize] != self.stamp {
                    meter.count(2 * self.neighbors[second as usize].len());
                    self.join(first as usize, second as usize);
                }
            }
        }
        let gone = self.vertices[vertex];
        self.vertices[vertex].key = None;
        for member in clique.into_iter().map(|member| member as usize) {
            let own = &mut self.vertices[member];
            own.around -= gone.weight;
            own.bits_around -= gone.bits;
            own.fill -= gone.weight * (own.around - (gone.around - own.weight));
            meter.count(self.neighbors[member].len());
            self.neighbors[member].retain(|&other| other as usize != vertex);
            Self::touch(&mut self.vertices, &mut self.changed, member);
        }
    }

    /// Adds an edge. The neighbours of `first` are marked.
    fn join(&mut self, first: usize, second: usize) {
        let pair = self.vertices[first].weight * self.vertices[second].weight;
        let mut common = 0;
        for other in self.neighbors[second].iter().map(|&other| other as usize) {
            if self.marks[other] == self.stamp {
                common += self.vertices[other].weight;
                self.vertices[other].fill -= pair;
                Self::touch(&mut self.vertices, &mut self.changed, other);
            }
        }
        for (own, other) in [(first, second), (second, first)] {
            let Vertex { weight, bits, .. } = self.vertices[other];
            self.neighbors[own].push(other as u32);
            let own = &mut self.vertices[own];
            own.fill += weight * (own.around - common);
            own.around += weight;
            own.bits_around += bits;
        }
        self.marks[second] = self.stamp;
    }
}
