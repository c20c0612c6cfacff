//! Looks for antiholes without building the complement of a large sparse graph.

use crate::{Graph, NONE};

/// The antihole of the edge with the fewest neighbours and an edge that it does not see, if there is one.
pub(super) fn distant_edges(graph: &Graph) -> Option<Vec<usize>> {
    let (u, v) = graph.edges().min_by_key(|&(u, v)| graph.degree(u) + graph.degree(v))?;
    let is_near = graph.closed_neighborhood(&[u, v]);
    let (x, y) = graph.edges().find(|&(x, y)| !is_near[x] && !is_near[y])?;
    Some(vec![u, x, v, y])
}

/// Sets of vertices such that each antihole of five or more lies within one of them.
///
/// Such an antihole has diameter two, so it is among the later vertices within two steps of its
/// first. Where those sets would have more pairs than the graph has, the only set is the whole.
pub(super) fn antihole_regions(graph: &Graph) -> impl Iterator<Item = Vec<usize>> {
    let count = graph.vertex_count();
    let later =
        move |vertex: usize, first: usize| graph.neighbors(vertex).filter(move |&own| own > first);
    let most_pairs = |first: usize| {
        (later(first, first).map(|near| graph.degree(near)).sum::<usize>() as f64).powi(2)
    };
    let is_sparse = (0..count).map(most_pairs).sum::<f64>() < (count as f64).powi(2);
    let mut seen_from = vec![NONE; count];
    let region = move |first: usize| {
        let reached = later(first, first).flat_map(|near| later(near, first).chain([near]));
        let fresh = reached.filter(|&own| std::mem::replace(&mut seen_from[own], first) != first);
        Vec::from_iter(fresh.chain([first]))
    };
    let whole = (!is_sparse).then(|| Vec::from_iter(0..count));
    (0..if is_sparse { count } else { 0 }).map(region).chain(whole).filter(|own| own.len() >= 5)
}
