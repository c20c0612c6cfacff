//! Checks of the skew partitions and M-joins of the strong perfect graph theorem.
//!
//! # References
//!
//! Chudnovsky, Robertson, Seymour and Thomas, "The strong perfect graph theorem".

use nmrf_core::{Budget, Meter, Stopped};

use crate::holes::has_odd_hole_through;
use crate::{Graph, co_components, components, others, part_numbers};

/// Whether `cutset` and the other vertices form a skew partition: the others are not connected, and
/// `cutset` is not connected in the complement. Takes `O(n + m)` time.
pub fn is_skew_partition(graph: &Graph, cutset: &[usize]) -> bool {
    let rest = others(graph.vertex_count(), cutset);
    rest.len() + cutset.len() == graph.vertex_count()
        && components(&graph.induced(&rest)).len() > 1
        && co_components(&graph.induced(cutset)).len() > 1
}

/// Whether `cutset` gives a [skew partition](is_skew_partition) that is balanced: no odd induced
/// path of three or more edges has its ends in `cutset` and its interior outside, and no such path
/// of the complement has its ends outside and its interior in `cutset`.
///
/// # Errors
/// If the budget runs out. The search for the paths is exponential at worst.
pub fn is_balanced_skew_partition(
    graph: &Graph,
    cutset: &[usize],
    budget: &Budget,
) -> Result<bool, Stopped> {
    let meter = &mut budget.meter();
    Ok(is_skew_partition(graph, cutset)
        && !has_odd_path(graph, cutset, meter)?
        && !has_odd_path(
            &graph.complement_within(meter)?,
            &others(graph.vertex_count(), cutset),
            meter,
        )?)
}

/// A new vertex that sees all of `ends` closes each such path into an odd hole.
fn has_odd_path(graph: &Graph, ends: &[usize], meter: &mut Meter) -> Result<bool, Stopped> {
    let apex = graph.vertex_count();
    let spokes = ends.iter().map(|&end| (end, apex));
    has_odd_hole_through(&Graph::from_edges(apex + 1, graph.edges().chain(spokes)), apex, meter)
}

/// Whether `[A, B, C, D, E, F]` is an M-join, in `O(n + m)` time.
///
/// The six sets are not empty and partition the vertices. Each vertex of `A` has a neighbour and a
/// non-neighbour in `B`, and the other way round. Of these two sets, `C` sees all of `A` and none of
/// `B`, `D` all of `B` and none of `A`, `E` none of either, and `F` all of both.
pub fn is_m_join(graph: &Graph, sets: [&[usize]; 6]) -> bool {
    let Some(set_of) = part_numbers(graph.vertex_count(), sets) else { return false };
    let fits = |side: usize, vertex: usize| {
        let mut seen = [0; 6];
        graph.neighbors(vertex).for_each(|neighbor| seen[set_of[neighbor]] += 1);
        (1..sets[1 - side].len()).contains(&seen[1 - side])
            && [2 + side, 5].iter().all(|&set| seen[set] == sets[set].len())
            && [3 - side, 4].iter().all(|&set| seen[set] == 0)
    };
    sets.iter().all(|set| !set.is_empty())
        && (0..2).all(|side| sets[side].iter().all(|&vertex| fits(side, vertex)))
}
