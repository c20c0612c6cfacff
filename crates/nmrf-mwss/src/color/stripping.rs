//! Colours a perfect graph by stripping off, again and again, a stable set that meets every largest clique.
//!
//! Weigh each vertex by how many of some largest cliques hold it. In a perfect graph a heaviest stable
//! set then meets them all. If it misses another, that one joins the list. The cliques that join are
//! linearly independent, so each colour takes at most `n` stable sets and `n` cliques.
//!
//! # References
//!
//! Grötschel, Lovász and Schrijver, "Geometric algorithms and combinatorial optimization", section 9.4.

use std::cmp::Reverse;

use nmrf_core::{Bracket, Goal, Meter, Weight};
use nmrf_graph::Graph;

use super::greedy::UNCOLORED;
use crate::answer::set_of;
use crate::clique::search_cliques;
use crate::search;

pub(super) struct Stripping {
    labels: Vec<usize>,
    /// The colours still to be used, which is the size of a largest clique of what is uncoloured.
    left: usize,
    /// Some cliques of that size.
    cliques: Vec<Vec<usize>>,
    /// A stable set that meets them all, if one has been found.
    set: Option<Vec<usize>>,
    is_imperfect: bool,
}

impl Stripping {
    pub fn new(order: usize, largest_clique: Vec<usize>) -> Self {
        Self {
            labels: vec![UNCOLORED; order],
            left: largest_clique.len(),
            cliques: vec![largest_clique],
            set: None,
            is_imperfect: false,
        }
    }

    /// Goes on towards a colouring. `None` if the meter stops, or the graph turns out not to be perfect.
    pub fn run(&mut self, graph: &Graph, meter: &mut Meter<'_>) -> Option<Vec<usize>> {
        while self.left > 0 {
            if self.is_imperfect || meter.is_stopped() {
                return None;
            }
            match self.set.take() {
                None => self.find_set(graph, meter),
                Some(set) => self.try_set(graph, set, meter),
            }
        }
        Some(self.labels.clone())
    }

    fn find_set(&mut self, graph: &Graph, meter: &mut Meter<'_>) {
        let mut weights = vec![0; self.labels.len()];
        self.cliques.iter().flatten().for_each(|&vertex| weights[vertex] += 1);
        let wanted = self.cliques.len() as Weight;
        let Bracket { best, bound } = search(graph, &weights, Goal::exact(wanted - 1), meter);
        self.is_imperfect = bound < wanted;
        // Vertices of high degree are the likeliest to be in the cliques that are not listed.
        self.set = best.map(|(set, _)| {
            let mut rest: Vec<usize> =
                (0..weights.len()).filter(|&vertex| self.labels[vertex] == UNCOLORED).collect();
            rest.sort_by_key(|&vertex| Reverse(graph.degree(vertex)));
            graph.greedy_stable_set(set.into_iter().chain(rest))
        });
    }

    /// Makes `set` a colour class, or lists a largest clique that it misses.
    fn try_set(&mut self, graph: &Graph, set: Vec<usize>, meter: &mut Meter<'_>) {
        let mut ones: Vec<Weight> =
            self.labels.iter().map(|&at| (at == UNCOLORED).into()).collect();
        set.iter().for_each(|&vertex| ones[vertex] = 0);
        let smaller = self.left as Weight - 1;
        let found = search_cliques(graph, &ones, Goal::exact(smaller), meter);
        if found.best.is_some() {
            self.cliques.push(set_of(found));
        } else if found.bound > smaller {
            self.set = Some(set);
        } else {
            self.left -= 1;
            set.iter().for_each(|&vertex| self.labels[vertex] = self.left);
            for clique in &mut self.cliques {
                clique.retain(|&vertex| self.labels[vertex] == UNCOLORED);
            }
            self.cliques.sort_unstable();
            self.cliques.dedup();
        }
    }
}
