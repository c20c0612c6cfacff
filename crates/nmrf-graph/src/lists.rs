//! Small helpers for lists of vertices.

/// Marks an empty slot in a table of vertices.
pub const NONE: usize = usize::MAX;

pub fn mapped<V: Copy, W>(vertices: &[V], name: impl Fn(V) -> W) -> Vec<W> {
    vertices.iter().map(|&vertex| name(vertex)).collect()
}

pub fn mapped_sets<V: Copy, W>(sets: &[Vec<V>], name: impl Fn(V) -> W) -> Vec<Vec<W>> {
    sets.iter().map(|set| mapped(set, &name)).collect()
}

/// The position in `order` of each vertex below `count`, or `usize::MAX`.
pub fn ranks(count: usize, order: &[usize]) -> Vec<usize> {
    let mut ranks = vec![NONE; count];
    order.iter().enumerate().for_each(|(rank, &vertex)| ranks[vertex] = rank);
    ranks
}

/// Whether `vertices` are distinct and below `count`.
pub fn are_distinct(count: usize, vertices: &[usize]) -> bool {
    let mut seen = vec![false; count];
    vertices.iter().all(|&vertex| vertex < count && !std::mem::replace(&mut seen[vertex], true))
}

/// The part that each vertex is in, provided that `parts` partition the vertices below `count`.
pub fn part_numbers(
    count: usize,
    parts: impl IntoIterator<Item: AsRef<[usize]>>,
) -> Option<Vec<usize>> {
    let mut numbers = vec![NONE; count];
    for (number, part) in parts.into_iter().enumerate() {
        for &vertex in part.as_ref() {
            *numbers.get_mut(vertex).filter(|slot| **slot == NONE)? = number;
        }
    }
    (!numbers.contains(&NONE)).then_some(numbers)
}

/// For each label below `count`, the positions that have it.
pub fn group(labels: &[usize], count: usize) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); count];
    labels.iter().enumerate().for_each(|(vertex, &label)| groups[label].push(vertex));
    groups
}

/// The vertices below `count` that are not in `set`.
pub fn others(count: usize, set: &[usize]) -> Vec<usize> {
    let mut is_other = vec![true; count];
    set.iter().filter(|&&vertex| vertex < count).for_each(|&vertex| is_other[vertex] = false);
    (0..count).filter(|&vertex| is_other[vertex]).collect()
}
