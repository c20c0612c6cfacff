//! Covers by the fewest cliques.

use nmrf_core::{Budget, Goal, Meter};
use nmrf_graph::{Graph, components, degeneracy_order};

use super::greedy::{UNCOLORED, count};
use super::{Partition, classes, color_metered};
use crate::answer::set_of;
use crate::search;

/// Bytes that colouring takes for each edge, with all its copies of the graph.
const EDGE_BYTES: usize = 128;
/// Setting up a larger complement cannot be stopped in good time, and gains nothing on a greedy cover.
const MOST_NON_EDGES: usize = 1 << 21;

/// A partition into the fewest cliques: a [colouring](crate::color) of the complement.
///
/// Each component is covered by the algorithm of its class if it has one, and otherwise through its
/// complement. If that has over two million edges or does not fit in memory, the cover is greedy and a stable set bounds it.
pub fn clique_cover(graph: &Graph, budget: &Budget) -> Partition {
    let meter = &mut budget.meter();
    let mut whole =
        Partition { labels: vec![0; graph.vertex_count()], bound: 0, witness: Vec::new() };
    let (mut pieces, mut used) = (components(graph), 0);
    pieces.sort_by_key(Vec::len);
    for vertices in pieces {
        let part = cover_connected(&graph.induced(&vertices), meter);
        vertices.iter().zip(&part.labels).for_each(|(&v, label)| whole.labels[v] = used + label);
        whole.witness.extend(part.witness.iter().map(|&at| vertices[at]));
        (used, whole.bound) = (used + part.value(), whole.bound + part.bound);
    }
    whole.witness.sort_unstable();
    whole
}

fn cover_connected(graph: &Graph, meter: &mut Meter<'_>) -> Partition {
    let direct = classes::cover(graph, meter);
    let fits = graph.non_edge_count() <= MOST_NON_EDGES.min(meter.budget().memory() / EDGE_BYTES);
    if direct.is_none() && fits && !meter.is_stopped() {
        return color_metered(&graph.complement(), meter, &|_, _| {});
    }
    let labels = renumbered(direct.unwrap_or_else(|| greedy_cover(graph)));
    let witness = set_of(search(graph, &vec![1; labels.len()], Goal::exact(-1), meter));
    Partition { labels, bound: witness.len(), witness }
}

fn greedy_cover(graph: &Graph) -> Vec<usize> {
    let mut labels = vec![UNCOLORED; graph.vertex_count()];
    for vertex in degeneracy_order(graph) {
        if labels[vertex] == UNCOLORED {
            let mut clique = vec![vertex];
            crate::clique::extend(graph, &mut clique, |other| labels[other] == UNCOLORED);
            clique.into_iter().for_each(|member| labels[member] = vertex);
        }
    }
    labels
}

/// The same classes, numbered from 0 with no gap.
fn renumbered(labels: Vec<usize>) -> Vec<usize> {
    let (mut numbers, mut fresh) = (vec![None; count(&labels)], 0..);
    let number = |label: usize| {
        numbers[label] = numbers[label].or_else(|| fresh.next());
        numbers[label]
    };
    labels.into_iter().filter_map(number).collect()
}
