//! Finds violated clique inequalities: of statements that exclude each other, at most one is true.
//!
//! # References
//!
//! Padberg, "On the facial structure of set packing polyhedra".

use nmrf_core::{Meter, Stopped};
use nmrf_graph::{BitMatrix, BitSet, Bits};

/// Calls `found` with maximal cliques of `conflicts` whose `values` add up to more than `1 + margin`.
///
/// Each grows greedily from a vertex that no earlier one holds, so if an edge is violated, a clique is found.
///
/// # Complexity
///
/// For each vertex with a positive value: a pass over those vertices, and a row of the matrix for each member of its clique.
///
/// # Errors
///
/// If the meter stops.
pub fn separate_cliques(
    conflicts: &BitMatrix,
    values: &[f64],
    margin: f64,
    meter: &mut Meter<'_>,
    mut found: impl FnMut(&[usize]),
) -> Result<(), Stopped> {
    let mut support: Vec<usize> =
        (0..values.len()).filter(|&vertex| values[vertex] > 0.0).collect();
    support.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    let (mut clique, mut used) = (Vec::new(), vec![false; values.len()]);
    for &seed in &support {
        if used[seed] {
            continue;
        }
        let mut candidates = BitSet::new(values.len()).or(conflicts.row(seed));
        clique.clear();
        clique.push(seed);
        for &vertex in &support {
            if candidates.has(vertex) {
                candidates = candidates.and(conflicts.row(vertex));
                clique.push(vertex);
            }
        }
        if clique.iter().map(|&vertex| values[vertex]).sum::<f64>() > 1.0 + margin {
            clique.iter().for_each(|&vertex| used[vertex] = true);
            // Vertices of value zero cost nothing now, and keep the next point from slipping past.
            while let Some(vertex) = { candidates.members().next() } {
                candidates = candidates.and(conflicts.row(vertex));
                clique.push(vertex);
            }
            found(&clique);
        }
        meter.tick(support.len() + clique.len() * conflicts.width())?;
    }
    Ok(())
}
