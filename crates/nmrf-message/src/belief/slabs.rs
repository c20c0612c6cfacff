//! The message from a table that is a default and some exceptions, in time near what is listed.
//!
//! The tuples between two listed ones are a few *slabs*: a prefix, a range of the next variable's
//! states, and any states after that. The sum over a slab is a product of sums.

use std::marker::PhantomData;
use std::ops::Range;

use nmrf_core::Exceptions;
use nmrf_core::semiring::Semiring;

use super::factors::Inbox;

/// The sums over ranges of states are held in a binary tree for each variable, since nothing may be
/// subtracted. With `n` states, node `n + s` is state `s`, and node `i` is over nodes `2i` and `2i + 1`.
pub(super) struct Slabs<S> {
    /// The trees end to end. That of `position` gathers the result, and the others hold the messages.
    nodes: Vec<f64>,
    starts: Vec<usize>,
    /// For each depth, the sum over all tuples of the variables from there on, bar `position`.
    suffixes: Vec<f64>,
    position: usize,
    semiring: PhantomData<S>,
}

impl<S: Semiring<Value = f64>> Slabs<S> {
    pub fn new(scope: &[usize], inbox: Inbox<'_>, position: usize) -> Self {
        let mut nodes = vec![S::ZERO; 2 * inbox.messages.len()];
        let mut starts = Vec::with_capacity(scope.len() + 1);
        let mut start = 0;
        for (depth, &variable) in scope.iter().enumerate() {
            let states = inbox.domains[variable];
            starts.push(start);
            if depth != position {
                let tree = &mut nodes[start..start + 2 * states];
                tree[states..].copy_from_slice(&inbox.messages[start / 2..][..states]);
                for node in (1..states).rev() {
                    tree[node] = S::plus(tree[2 * node], tree[2 * node + 1]);
                }
            }
            start += 2 * states;
        }
        starts.push(start);
        let mut suffixes = vec![S::ONE; scope.len() + 1];
        for depth in (0..scope.len()).rev() {
            let total = if depth == position { S::ONE } else { nodes[starts[depth] + 1] };
            suffixes[depth] = S::times(suffixes[depth + 1], total);
        }
        Self { nodes, starts, suffixes, position, semiring: PhantomData }
    }

    /// Fills `result` with the message.
    pub fn add_up(mut self, table: &Exceptions<'_, f64>, result: &mut [f64]) {
        let mut listed = table.iter().peekable();
        if listed.peek().is_none() {
            self.add_to_node(1, S::times(table.default, self.suffixes[0]));
        }
        // The depth at which each tuple parts from the one before it, and from the next.
        let mut left = None;
        while let Some((tuple, value)) = listed.next() {
            let next = listed.peek().map(|&(next, _)| next);
            let right = next.map(|next| tuple.iter().zip(next).take_while(|(a, b)| a == b).count());
            let mut weight = S::ONE;
            for (depth, &state) in tuple.iter().enumerate() {
                let unlisted = S::times(table.default, weight);
                if left.is_none_or(|left| depth > left) {
                    self.add_slab(tuple, depth, 0..state, unlisted);
                }
                if right.is_none_or(|right| depth >= right) {
                    let end = match next {
                        Some(next) if right == Some(depth) => next[depth],
                        _ => self.states(depth),
                    };
                    self.add_slab(tuple, depth, state + 1..end, unlisted);
                }
                if depth != self.position {
                    weight = S::times(
                        weight,
                        self.nodes[self.starts[depth] + self.states(depth) + state],
                    );
                }
            }
            self.add_to_node(result.len() + tuple[self.position], S::times(value, weight));
            left = right;
        }
        let tree = &mut self.nodes[self.starts[self.position]..][..2 * result.len()];
        for node in 2..tree.len() {
            tree[node] = S::plus(tree[node], tree[node / 2]);
        }
        result.copy_from_slice(&tree[result.len()..]);
    }

    fn states(&self, depth: usize) -> usize {
        (self.starts[depth + 1] - self.starts[depth]) / 2
    }

    /// Adds `weight` to the result of every state under `node`.
    fn add_to_node(&mut self, node: usize, weight: f64) {
        let sum = &mut self.nodes[self.starts[self.position] + node];
        *sum = S::plus(*sum, weight);
    }

    fn add_slab(&mut self, prefix: &[usize], depth: usize, states: Range<usize>, weight: f64) {
        if S::is_zero(weight) || states.is_empty() {
            return;
        }
        let (weight, count) = (S::times(weight, self.suffixes[depth + 1]), self.states(depth));
        if depth == self.position {
            return cover(count, states, |node| self.add_to_node(node, weight));
        }
        let mut total = S::ZERO;
        cover(count, states, |node| total = S::plus(total, self.nodes[self.starts[depth] + node]));
        let node = if depth < self.position {
            1
        } else {
            self.states(self.position) + prefix[self.position]
        };
        self.add_to_node(node, S::times(weight, total));
    }
}

/// Visits the few nodes that are over just `states`, in the tree of a variable with `count`.
#[inline]
fn cover(count: usize, states: Range<usize>, mut visit: impl FnMut(usize)) {
    let (mut low, mut high) = (count + states.start, count + states.end);
    while low < high {
        if low % 2 == 1 {
            visit(low);
            low += 1;
        }
        if high % 2 == 1 {
            high -= 1;
            visit(high);
        }
        (low, high) = (low / 2, high / 2);
    }
}
