//! Decomposition by clique cutsets.
//!
//! The clique minimal separators of a graph are the minimal separators of any minimal triangulation
//! that are cliques of the graph. MCS-M finds such a triangulation, whose edges we never store.

use nmrf_core::{Budget, Meter, Stopped};

use crate::classes::{cardinality_search, is_elimination_order};
use crate::{BitMatrix, BitSet, Bits, Graph, NONE, Piece, blocks, mapped};

/// The atoms, leaves first: the maximal connected induced subgraphs that have no clique cutset.
///
/// Takes `O(n m)` time in each block, and near-linear time in a chordal one.
///
/// ```
/// use nmrf_graph::{Budget, atoms, families};
///
/// // Two squares that share an edge.
/// let pieces = atoms(&families::grid(2, 3), &Budget::default())?;
/// assert_eq!((pieces.len(), pieces[0].separator()), (2, &[1, 4][..]));
/// # Ok::<(), nmrf_graph::Stopped>(())
/// ```
///
/// # Errors
/// If the budget runs out.
///
/// # References
///
/// Berry, Pogorelcnik and Simonet, "An introduction to clique minimal separator decomposition".
pub fn atoms(graph: &Graph, budget: &Budget) -> Result<Vec<Piece>, Stopped> {
    atoms_metered(graph, &mut budget.meter())
}

/// [`atoms`] as part of a larger task.
#[doc(hidden)]
pub fn atoms_metered(graph: &Graph, meter: &mut Meter) -> Result<Vec<Piece>, Stopped> {
    let mut sets = Vec::new();
    meter.tick(graph.work())?;
    for block in blocks(graph) {
        let vertices = block.vertices();
        if vertices.len() <= 3 {
            sets.push(vertices.to_vec());
            continue;
        }
        // The search starts at the cut vertex, which puts that in the block's last atom.
        let (block, start) = (graph.induced(vertices), vertices.len() - 1);
        let (mut order, mut weights) = cardinality_search(&block, start);
        if !is_elimination_order(&block, &order, meter)? {
            (order, weights) = minimal_order(&block, start, meter)?;
        }
        let found = split(&block, &order, &weights, meter)?;
        sets.extend(found.iter().map(|atom| mapped(atom, |local| vertices[local])));
    }
    Ok(Piece::link(graph.vertex_count(), sets))
}

/// MCS-M: an elimination order with minimal fill, and each vertex's later degree once filled.
fn minimal_order(
    graph: &Graph,
    start: usize,
    meter: &mut Meter,
) -> Result<(Vec<usize>, Vec<usize>), Stopped> {
    let count = graph.vertex_count();
    let mut order: Vec<_> = (0..count).collect();
    order.swap(start, count - 1);
    let (mut weights, mut buckets) = (vec![0; count], vec![Vec::new(); count + 1]);
    let matrix = (BitMatrix::bytes(count) <= 4 * graph.work()).then(|| BitMatrix::from(graph));
    let (mut unnumbered, mut fresh) = (BitSet::full(count), Vec::new());
    for round in (1..count).rev() {
        meter.tick(2 * round)?;
        let heaviest = (0..=round).max_by_key(|&at| weights[order[at]]).unwrap_or(round);
        order.swap(heaviest, round);
        let vertex = order[round];
        unnumbered.discard(vertex);
        buckets[0].push(vertex);
        let (mut unreached, mut left) = (unnumbered.clone(), round);
        // Bucket `b` holds the ends of paths from `vertex` whose other weights are all below `b`.
        for bound in 0..=weights[vertex] + 1 {
            while left > 0
                && let Some(end) = buckets[bound].pop()
            {
                match matrix.as_ref().filter(|matrix| matrix.width() < graph.degree(end)) {
                    Some(matrix) => fresh.extend(matrix.row(end).common(&unreached)),
                    None => fresh.extend(graph.neighbors(end).filter(|&next| unreached.has(next))),
                }
                meter
                    .tick(graph.degree(end).min(matrix.as_ref().map_or(NONE, BitMatrix::width)))?;
                left -= fresh.len();
                for next in fresh.drain(..) {
                    unreached.discard(next);
                    weights[next] += usize::from(weights[next] >= bound);
                    buckets[weights[next].max(bound)].push(next);
                }
            }
            buckets[bound].clear();
        }
    }
    Ok((order, weights))
}

/// Cuts a connected graph at each minimal separator of the triangulation that is a clique.
fn split(
    graph: &Graph,
    order: &[usize],
    weights: &[usize],
    meter: &mut Meter,
) -> Result<Vec<Vec<usize>>, Stopped> {
    let ranks = crate::ranks(graph.vertex_count(), order);
    let mut removed = vec![false; order.len()];
    let (mut seen_from, mut atoms) = (vec![NONE; order.len()], Vec::new());
    let starts = order.windows(2).filter(|pair| weights[pair[0]] <= weights[pair[1]]);
    'starts: for start in starts.map(|pair| pair[0]) {
        let (mut inside, mut separator, mut at) = (vec![start], Vec::new(), 0);
        seen_from[start] = start;
        while let Some(&vertex) = inside.get(at) {
            at += 1;
            meter.tick(graph.degree(vertex))?;
            for next in graph.neighbors(vertex).filter(|&next| !removed[next]) {
                if std::mem::replace(&mut seen_from[next], start) == start {
                    continue;
                } else if ranks[next] < ranks[start] {
                    inside.push(next);
                } else if separator.iter().all(|&other| graph.has_edge(next, other)) {
                    meter.tick(separator.len())?;
                    separator.push(next);
                } else {
                    continue 'starts;
                }
            }
        }
        inside.iter().for_each(|&vertex| removed[vertex] = true);
        inside.append(&mut separator);
        atoms.push(inside);
    }
    atoms.push((0..order.len()).filter(|&vertex| !removed[vertex]).collect());
    Ok(atoms)
}
