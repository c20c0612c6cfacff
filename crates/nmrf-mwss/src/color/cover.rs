//! Covers by the fewest cliques.

use std::collections::VecDeque;

use nmrf_core::{Budget, Goal, Meter};
use nmrf_graph::{Graph, components, degeneracy_order};

use super::greedy::{UNCOLORED, count};
use super::{Partition, classes, color_metered};
use crate::answer::set_of;
use crate::search;

/// The work that each component gets at first.
const FIRST_TURN: u64 = 1 << 22;
/// Bytes that colouring takes for each edge, with all its copies of the graph.
const EDGE_BYTES: usize = 128;
/// Setting up a larger complement cannot be stopped in good time, and gains nothing on a greedy cover.
const MOST_NON_EDGES: usize = 1 << 21;

/// A partition into the fewest cliques: a [colouring](crate::color) of the complement.
///
/// Each component is covered by the algorithm of its class if it has one, and otherwise through its
/// complement. If that has over two million edges or does not fit in memory, the cover is greedy and
/// a stable set bounds it. Components take turns, so a hard one does not keep the others waiting.
///
/// ```
/// use nmrf_mwss::graph::families;
/// use nmrf_mwss::{Budget, clique_cover};
///
/// let cover = clique_cover(&families::rook(3, 4), &Budget::default());
/// assert_eq!((cover.value(), cover.witness().len()), (3, 3));
/// ```
pub fn clique_cover(graph: &Graph, budget: &Budget) -> Partition {
    let budget = &budget.start();
    let mut pieces = components(graph);
    pieces.sort_by_key(Vec::len);
    let parts = cover_in_turns(graph, &pieces, &mut budget.meter());
    let mut whole =
        Partition { labels: vec![0; graph.vertex_count()], bound: 0, witness: Vec::new() };
    let mut used = 0;
    for (vertices, part) in pieces.iter().zip(parts) {
        vertices.iter().zip(&part.labels).for_each(|(&v, label)| whole.labels[v] = used + label);
        whole.witness.extend(part.witness.iter().map(|&at| vertices[at]));
        (used, whole.bound) = (used + part.value(), whole.bound + part.bound);
    }
    whole.witness.sort_unstable();
    whole
}

/// A turn starts afresh, so that only one complement is held at a time. Turns grow geometrically,
/// and the last component that is open gets all the work, so that wastes a constant factor at most.
pub(super) fn cover_in_turns(
    graph: &Graph,
    pieces: &[Vec<usize>],
    meter: &mut Meter<'_>,
) -> Vec<Partition> {
    let mut parts: Vec<Partition> = Vec::with_capacity(pieces.len());
    let mut open = VecDeque::from_iter((0..pieces.len()).map(|at| (at, FIRST_TURN)));
    while let Some((at, turn)) = open.pop_front() {
        let own = graph.induced(&pieces[at]);
        let limit = if open.is_empty() { u64::MAX } else { turn };
        let (found, is_cut_short) =
            meter.limited(limit, |meter| (cover_connected(&own, meter), meter.is_stopped()));
        match parts.get_mut(at) {
            Some(part) => part.absorb(found),
            None => parts.push(found),
        }
        if is_cut_short && parts[at].witness.len() < parts[at].value() && !meter.is_stopped() {
            open.push_back((at, turn.saturating_mul(3)));
        }
        if parts.len() == pieces.len() && meter.is_stopped() {
            break;
        }
    }
    parts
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
