//! Chordal graphs and simplicial vertices.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nmrf_core::{Meter, Stopped};

use crate::paths::shortest_path;
use crate::{Graph, NONE, are_distinct, components, mapped, ranks};

/// An order in which each vertex's later neighbours form a clique, in near-linear time. Exactly the
/// chordal graphs have one.
///
/// # Errors
/// The vertices of a hole, in order.
///
/// # References
///
/// Tarjan and Yannakakis, "Simple linear-time algorithms to test chordality of graphs, test
/// acyclicity of hypergraphs, and selectively reduce acyclic hypergraphs".
pub fn perfect_elimination_order(graph: &Graph) -> Result<Vec<usize>, Vec<usize>> {
    let (order, _) = cardinality_search(graph, 0);
    let ranks = ranks(graph.vertex_count(), &order);
    match order.iter().rev().find(|&&vertex| !defers(graph, &ranks, vertex)) {
        None => Ok(order),
        Some(&vertex) => Err(hole_through(graph, &order[ranks[vertex]..])),
    }
}

/// Maximum cardinality search: an elimination order that ends at `start`, and the number of each
/// vertex's later neighbours.
pub(crate) fn cardinality_search(graph: &Graph, start: usize) -> (Vec<usize>, Vec<usize>) {
    let count = graph.vertex_count();
    // The vertices stay sorted by weight, and those of weight `w` end just before `ends[w]`.
    let mut order: Vec<_> = (0..count).filter(|&v| v != start).collect();
    order.extend((start < count).then_some(start));
    let mut places = ranks(count, &order);
    let (mut weights, mut ends) = (vec![0; count], vec![count; count]);
    for last in (0..count).rev() {
        for neighbor in graph.neighbors(order[last]) {
            if places[neighbor] < last {
                let end = &mut ends[weights[neighbor]];
                *end = last.min(*end) - 1;
                let displaced = order[*end];
                order.swap(*end, places[neighbor]);
                places.swap(displaced, neighbor);
                weights[neighbor] += 1;
            }
        }
    }
    (order, weights)
}

/// Whether the first later neighbour of `vertex` sees all the other later ones.
fn defers(graph: &Graph, ranks: &[usize], vertex: usize) -> bool {
    let later = graph.neighbors(vertex).filter(|&v| ranks[v] > ranks[vertex]);
    let first = later.clone().min_by_key(|&v| ranks[v]);
    first.is_none_or(|first| graph.sees_all(first, later.filter(|&v| v != first)))
}

/// Whether each of `order`, which need not be all the vertices, is simplicial once the earlier ones
/// are deleted.
pub(crate) fn is_elimination_order(
    graph: &Graph,
    order: &[usize],
    meter: &mut Meter,
) -> Result<bool, Stopped> {
    if !are_distinct(graph.vertex_count(), order) {
        return Ok(false);
    }
    let ranks = ranks(graph.vertex_count(), order);
    for &vertex in order {
        meter.tick(1 + graph.degree(vertex))?;
        let later = graph.neighbors(vertex).filter(|&v| ranks[v] > ranks[vertex]);
        let is_simplicial = if later.clone().any(|v| ranks[v] != NONE) {
            defers(graph, &ranks, vertex)
        } else {
            let later: Vec<_> = later.collect();
            meter.tick(later.len().pow(2) / 2)?;
            graph.is_clique(&later)
        };
        if !is_simplicial {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A hole through `order[0]`, given that it is in one and the rest is a perfect elimination order.
fn hole_through(graph: &Graph, order: &[usize]) -> Vec<usize> {
    let graph = graph.induced(order);
    let mut is_near = vec![false; order.len()];
    graph.neighbors(0).chain([0]).for_each(|vertex| is_near[vertex] = true);
    let far: Vec<_> = (0..order.len()).filter(|&vertex| !is_near[vertex]).collect();
    let strangers = components(&graph.induced(&far)).into_iter().find_map(|component| {
        let border = component.iter().flat_map(|&at| graph.neighbors(far[at]));
        let mut border = border.filter(|&vertex| is_near[vertex]);
        let first = border.clone().min()?;
        Some((first, border.find(|&other| other != first && !graph.has_edge(first, other))?))
    });
    let (u, v) = strangers.expect("some component attaches at two non-adjacent neighbours");
    let mut hole = shortest_path(&graph, &[u], |x| !is_near[x], |x| x == v).expect("it joins them");
    hole.push(0);
    mapped(&hole, |local| order[local])
}

/// Deletes simplicial vertices until none is left, and returns them in order.
pub(crate) fn simplicial_vertices(graph: &Graph, meter: &mut Meter) -> Result<Vec<usize>, Stopped> {
    let count = graph.vertex_count();
    let mut degrees: Vec<_> = (0..count).map(|vertex| graph.degree(vertex)).collect();
    // Low degrees first, so that a hub is not looked at again for each neighbour that goes.
    let mut queue: BinaryHeap<_> = (0..count).map(|v| Reverse((degrees[v], v))).collect();
    let (mut is_queued, mut is_gone) = (vec![true; count], vec![false; count]);
    let (mut order, mut near) = (Vec::new(), Vec::new());
    'queue: while let Some(Reverse((_, vertex))) = queue.pop() {
        if is_gone[vertex] {
            continue;
        }
        is_queued[vertex] = false;
        meter.tick(1 + graph.degree(vertex))?;
        near.clear();
        near.extend(graph.neighbors(vertex).filter(|&v| !is_gone[v]));
        if near.iter().any(|&v| degrees[v] < near.len()) {
            continue;
        }
        for at in 0..near.len() {
            meter.tick(near.len() - at)?;
            if !graph.sees_all(near[at], near[at + 1..].iter().copied()) {
                continue 'queue;
            }
        }
        // A neighbour with no neighbours outside this clique is simplicial too, with no second test.
        let twins = near.iter().copied().filter(|&v| degrees[v] == near.len());
        let batch = order.len();
        order.extend([vertex].into_iter().chain(twins));
        order[batch..].iter().for_each(|&gone| is_gone[gone] = true);
        for &neighbor in near.iter().filter(|&&v| !is_gone[v]) {
            degrees[neighbor] -= order.len() - batch;
            if !std::mem::replace(&mut is_queued[neighbor], true) {
                queue.push(Reverse((graph.degree(neighbor), neighbor)));
            }
        }
    }
    Ok(order)
}
