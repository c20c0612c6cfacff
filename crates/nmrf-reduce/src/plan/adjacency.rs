//! The graph as elimination fills it in.
//!
//! Each question about two vertices takes time in proportion to the one with fewer neighbours. Over
//! all the edges of a narrow graph that is linear, whatever hubs it has.
//!
//! # References
//!
//! Chiba and Nishizeki, "Arboricity and subgraph listing algorithms".

use nmrf_graph::Graph;
use rustc_hash::FxHashMap;

/// A look-up in a hash table takes about as long as going through this many neighbours.
const PROBE: usize = 8;
/// A vertex with no more neighbours than this is never a hub.
const FEW: usize = 64;

pub(super) struct Adjacency {
    rows: Vec<Vec<u32>>,
    /// For each hub, where each neighbour is in its row.
    places: FxHashMap<usize, FxHashMap<u32, u32>>,
    /// The neighbours of `marked` have the current `stamp`.
    marks: Vec<usize>,
    stamp: usize,
    marked: Option<usize>,
    /// The ticks that have not been handed to the meter.
    pub work: usize,
}

impl Adjacency {
    pub fn new(graph: &Graph) -> Self {
        Self {
            rows: (0..graph.vertex_count()).map(|vertex| graph.row(vertex).to_vec()).collect(),
            places: FxHashMap::default(),
            marks: vec![0; graph.vertex_count()],
            stamp: 0,
            marked: None,
            work: 0,
        }
    }

    pub fn row(&self, vertex: usize) -> &[u32] {
        &self.rows[vertex]
    }

    /// Whether `questions` look-ups among the neighbours of `vertex` beat going through them all.
    fn is_hub(&self, vertex: usize, questions: usize) -> bool {
        self.rows[vertex].len() > FEW + PROBE * questions
    }

    fn index(&mut self, hub: usize) {
        self.places.entry(hub).or_insert_with(|| {
            self.work += PROBE * self.rows[hub].len();
            self.rows[hub].iter().copied().zip(0..).collect()
        });
    }

    fn mark(&mut self, vertex: usize) {
        if self.marked != Some(vertex) {
            self.marked = Some(vertex);
            self.stamp += 1;
            for &neighbor in &self.rows[vertex] {
                self.marks[neighbor as usize] = self.stamp;
            }
        }
    }

    /// Replaces `strangers` by those of `candidates` that are no neighbours of `vertex`.
    pub fn find_strangers(&mut self, vertex: usize, candidates: &[u32], strangers: &mut Vec<u32>) {
        strangers.clear();
        if self.is_hub(vertex, candidates.len()) {
            self.index(vertex);
            self.work += PROBE * candidates.len();
            let places = &self.places[&vertex];
            strangers.extend(candidates.iter().filter(|other| !places.contains_key(other)));
        } else {
            self.mark(vertex);
            strangers.extend(
                candidates.iter().filter(|&&other| self.marks[other as usize] != self.stamp),
            );
        }
    }

    /// Calls `visit` with each common neighbour. It is quickest if `first` is that of the last call.
    pub fn visit_common(&mut self, first: usize, second: usize, mut visit: impl FnMut(usize)) {
        for (hub, other) in [(first, second), (second, first)] {
            if self.is_hub(hub, self.rows[other].len()) {
                self.index(hub);
                self.work += PROBE * self.rows[other].len();
                let places = &self.places[&hub];
                for &common in self.rows[other].iter().filter(|vertex| places.contains_key(vertex))
                {
                    visit(common as usize);
                }
                return;
            }
        }
        self.mark(first);
        self.work += self.rows[second].len();
        for &neighbor in &self.rows[second] {
            if self.marks[neighbor as usize] == self.stamp {
                visit(neighbor as usize);
            }
        }
    }

    /// Makes `neighbor` one of `vertex`, but not the other way round.
    pub fn link(&mut self, vertex: usize, neighbor: usize) {
        if let Some(places) = self.places.get_mut(&vertex) {
            places.insert(neighbor as u32, self.rows[vertex].len() as u32);
        }
        if self.marked == Some(vertex) {
            self.marks[neighbor] = self.stamp;
        }
        self.rows[vertex].push(neighbor as u32);
    }

    /// Takes `gone` out of the row of `vertex`. Nothing may be asked about `gone` any more.
    pub fn unlink(&mut self, vertex: usize, gone: usize) {
        if self.is_hub(vertex, self.rows[gone].len()) {
            self.index(vertex);
        }
        let row = &mut self.rows[vertex];
        let Some(places) = self.places.get_mut(&vertex) else {
            self.work += row.len();
            return row.retain(|&neighbor| neighbor as usize != gone);
        };
        self.work += 2 * PROBE;
        let place = places.remove(&(gone as u32)).expect("a neighbour");
        row.swap_remove(place as usize);
        if let Some(&moved) = row.get(place as usize) {
            places.insert(moved, place);
        }
    }
}
