//! The neighbourhood of some vertices, by breadth-first search.

use std::collections::HashSet;

/// The `seeds`, then other vertices in order of distance, up to `count` in all.
pub(crate) fn nearest<I: Iterator<Item = usize>>(
    seeds: &[usize],
    count: usize,
    neighbors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut seen = HashSet::new();
    let mut found: Vec<usize> =
        seeds.iter().copied().filter(|&seed| seen.insert(seed)).take(count).collect();
    let mut at = 0;
    while at < found.len() && found.len() < count {
        let unseen = neighbors(found[at]).filter(|&neighbor| seen.insert(neighbor));
        found.extend(unseen.take(count - found.len()));
        at += 1;
    }
    found
}
