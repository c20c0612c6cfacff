//! Lists holes and antiholes.

use std::ops::{Bound, ControlFlow, RangeBounds};

use nmrf_core::{Budget, Meter, Stopped};

use crate::{Graph, blocks};

/// Calls `visit` once with each hole whose number of vertices is in `lengths`, until it breaks.
///
/// The vertices are in the order of the cycle, and the holes come in the same order on every run.
/// A path branches only where it can still be closed, so listing all lengths takes polynomial time
/// for each hole. The memory is `O(n + m)`.
///
/// ```
/// use std::ops::ControlFlow;
/// use nmrf_graph::{Budget, families, holes};
///
/// let mut squares = 0;
/// _ = holes(&families::grid(3, 3), 4..=4, &Budget::default(), |_| {
///     squares += 1;
///     ControlFlow::<()>::Continue(())
/// })?;
/// assert_eq!(squares, 4);
/// # Ok::<(), nmrf_graph::Stopped>(())
/// ```
///
/// # Errors
/// If the budget runs out.
pub fn holes<B>(
    graph: &Graph,
    lengths: impl RangeBounds<usize>,
    budget: &Budget,
    mut visit: impl FnMut(&[usize]) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stopped> {
    let meter = &mut budget.meter();
    let longest = match lengths.end_bound() {
        Bound::Included(&end) => end,
        Bound::Excluded(&end) => end.saturating_sub(1),
        Bound::Unbounded => usize::MAX,
    };
    let mut named = Vec::new();
    for piece in blocks(graph).iter().filter(|piece| piece.vertices().len() >= 4) {
        let block = graph.induced(piece.vertices());
        let flow = Lister::new(&block, longest).run(meter, &mut |hole: &[usize]| {
            named.clear();
            named.extend(hole.iter().map(|&local| piece.vertices()[local]));
            if lengths.contains(&hole.len()) { visit(&named) } else { ControlFlow::Continue(()) }
        })?;
        if flow.is_break() {
            return Ok(flow);
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// The [`holes`] of the complement.
///
/// # Errors
/// If the budget runs out, or the complement does not fit in its memory.
pub fn antiholes<B>(
    graph: &Graph,
    lengths: impl RangeBounds<usize>,
    budget: &Budget,
    visit: impl FnMut(&[usize]) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stopped> {
    let budget = &budget.start();
    holes(&graph.complement_within(&mut budget.meter())?, lengths, budget, visit)
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Free,
    /// A neighbour of the root that has not been the first step.
    Closer,
    Gone,
}

struct Lister<'a> {
    graph: &'a Graph,
    longest: usize,
    roles: Vec<Role>,
    degrees: Vec<usize>,
    /// How many vertices of the path, after the root, each vertex sees.
    touches: Vec<u32>,
    path: Vec<usize>,
    reached: Vec<bool>,
}

impl<'a> Lister<'a> {
    fn new(graph: &'a Graph, longest: usize) -> Self {
        let count = graph.vertex_count();
        Self {
            graph,
            longest,
            roles: vec![Role::Free; count],
            degrees: (0..count).map(|vertex| graph.degree(vertex)).collect(),
            touches: vec![0; count],
            path: Vec::new(),
            reached: vec![false; count],
        }
    }

    fn run<B>(
        &mut self,
        meter: &mut Meter,
        visit: &mut impl FnMut(&[usize]) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Stopped> {
        // Hubs go first, so that they are not scanned from every other root.
        let mut roots: Vec<_> = (0..self.graph.vertex_count()).collect();
        roots.sort_by_key(|&root| std::cmp::Reverse(self.degrees[root]));
        for root in roots {
            if self.roles[root] == Role::Gone {
                continue;
            }
            let near = self.graph.neighbors(root).filter(|&v| self.roles[v] == Role::Free);
            let near: Vec<_> = near.collect();
            near.iter().for_each(|&vertex| self.roles[vertex] = Role::Closer);
            self.roles[root] = Role::Gone;
            self.path = vec![root];
            for (at, &first) in near.iter().enumerate() {
                self.roles[first] = Role::Gone;
                let flow = self.walk(first, &near[at + 1..], meter, visit)?;
                if flow.is_break() {
                    return Ok(flow);
                }
            }
            near.iter().for_each(|&vertex| self.roles[vertex] = Role::Free);
            self.delete(root);
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Deletes `root`, and then every vertex that is left with one neighbour.
    fn delete(&mut self, root: usize) {
        let mut gone = vec![root];
        while let Some(vertex) = gone.pop() {
            for neighbor in self.graph.neighbors(vertex) {
                self.degrees[neighbor] -= 1;
                if self.degrees[neighbor] == 1 && self.roles[neighbor] == Role::Free {
                    self.roles[neighbor] = Role::Gone;
                    gone.push(neighbor);
                }
            }
        }
    }

    /// Visits the holes that start with the root and `first`.
    fn walk<B>(
        &mut self,
        first: usize,
        closers: &[usize],
        meter: &mut Meter,
        visit: &mut impl FnMut(&[usize]) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Stopped> {
        let (graph, mut stack) = (self.graph, vec![(first, 1)]);
        while let Some((vertex, length)) = stack.pop() {
            self.retreat(length);
            self.path.push(vertex);
            meter.tick(4 * graph.degree(vertex) + closers.len())?;
            graph.neighbors(vertex).for_each(|neighbor| self.touches[neighbor] += 1);
            let mut steps = Vec::new();
            for next in graph.neighbors(vertex).filter(|&next| self.touches[next] == 1) {
                if self.roles[next] == Role::Closer && length >= 2 {
                    self.path.push(next);
                    if let ControlFlow::Break(value) = visit(&self.path) {
                        return Ok(ControlFlow::Break(value));
                    }
                    self.path.pop();
                } else if self.roles[next] == Role::Free && length + 3 <= self.longest {
                    steps.push(next);
                }
            }
            if closers.iter().all(|&closer| self.touches[closer] > 0) {
                continue;
            } else if steps.len() > 1 {
                self.keep_closable(&mut steps, closers, meter)?;
            }
            stack.extend(steps.iter().rev().map(|&step| (step, length + 1)));
        }
        self.retreat(1);
        Ok(ControlFlow::Continue(()))
    }

    fn retreat(&mut self, length: usize) {
        for vertex in self.path.drain(length..) {
            self.graph.neighbors(vertex).for_each(|neighbor| self.touches[neighbor] -= 1);
        }
    }

    /// Keeps the steps from which a closer can be reached soon enough.
    fn keep_closable(
        &mut self,
        steps: &mut Vec<usize>,
        closers: &[usize],
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        let open = closers.iter().filter(|&&closer| self.touches[closer] == 0);
        let (mut queue, mut at): (Vec<_>, _) = (open.map(|&closer| (closer, 0)).collect(), 0);
        let mut unreached = steps.len();
        while unreached > 0
            && let Some(&(vertex, distance)) = queue.get(at)
        {
            at += 1;
            if self.touches[vertex] > 0 || self.path.len() + distance + 2 > self.longest {
                continue;
            }
            meter.tick(self.graph.degree(vertex))?;
            for next in self.graph.neighbors(vertex).filter(|&next| self.roles[next] == Role::Free)
            {
                if !std::mem::replace(&mut self.reached[next], true) {
                    unreached -= usize::from(steps.binary_search(&next).is_ok());
                    queue.push((next, distance + 1));
                }
            }
        }
        steps.retain(|&step| self.reached[step]);
        queue.iter().for_each(|&(vertex, _)| self.reached[vertex] = false);
        Ok(())
    }
}
