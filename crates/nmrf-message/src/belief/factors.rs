//! The message from a factor to one of its variables, in any semiring, for each kind of table.
//!
//! Nothing is subtracted or divided, so zeros and tiny entries are safe.

use nmrf_core::Factor;
use nmrf_core::semiring::Semiring;

use super::slabs::Slabs;

#[derive(Default)]
pub(super) struct Scratch {
    before: Vec<f64>,
    after: Vec<f64>,
    entries: Vec<f64>,
}

/// What a factor has received: a number for each state of each variable of its scope, end to end.
#[derive(Clone, Copy)]
pub(super) struct Inbox<'a> {
    pub domains: &'a [usize],
    pub messages: &'a [f64],
}

impl Scratch {
    /// For each state of the variable at `position`, sums the entries with that state, each times
    /// the messages of its other states.
    #[inline(always)]
    pub fn message<S: Semiring<Value = f64>>(
        &mut self,
        factor: Factor<'_, f64>,
        inbox: Inbox<'_>,
        position: usize,
        result: &mut [f64],
    ) {
        let start = factor.scope[..position].iter().map(|&variable| inbox.domains[variable]).sum();
        let (before, after) = (&inbox.messages[..start], &inbox.messages[start + result.len()..]);
        result.fill(S::ZERO);
        let entries = if let Some(entries) = factor.table.as_dense() {
            entries
        } else if let Some(entries) = factor.table.as_potts() {
            return potts::<S>(entries, if position == 0 { after } else { before }, result);
        } else if let Some(exceptions) = factor.exceptions(inbox.domains) {
            return Slabs::<S>::new(factor.scope, inbox, position).add_up(&exceptions, result);
        } else {
            self.entries.clear();
            factor.append_dense(inbox.domains, &mut self.entries);
            &self.entries
        };
        let (earlier, later) = (&factor.scope[..position], &factor.scope[position + 1..]);
        let before = tuples::<S>(earlier, inbox.domains, before, &mut self.before);
        let after = tuples::<S>(later, inbox.domains, after, &mut self.after);
        dense::<S>(entries, before, after, result);
    }
}

/// The product of the messages of each tuple over `scope`.
#[inline(always)]
fn tuples<'a, S: Semiring<Value = f64>>(
    scope: &[usize],
    domains: &[usize],
    mut messages: &'a [f64],
    products: &'a mut Vec<f64>,
) -> &'a [f64] {
    if scope.len() == 1 {
        return messages;
    }
    products.clear();
    products.push(S::ONE);
    for &variable in scope.iter().rev() {
        let (own, filled);
        ((messages, own), filled) =
            (messages.split_at(messages.len() - domains[variable]), products.len());
        (1..own.len()).for_each(|_| products.extend_from_within(..filled));
        for (block, &message) in products.chunks_exact_mut(filled).zip(own) {
            block.iter_mut().for_each(|product| *product = S::times(*product, message));
        }
    }
    products
}

#[inline(always)]
fn dense<S: Semiring<Value = f64>>(
    entries: &[f64],
    before: &[f64],
    after: &[f64],
    result: &mut [f64],
) {
    for (index, &weight) in before.iter().enumerate().filter(|&(_, &weight)| !S::is_zero(weight)) {
        let block = &entries[index * result.len() * after.len()..];
        if let [last] = *after {
            for (own, &entry) in result.iter_mut().zip(block) {
                *own = S::plus(*own, S::times(S::times(weight, last), entry));
            }
            continue;
        }
        for (state, own) in result.iter_mut().enumerate() {
            let row = &block[state * after.len()..][..after.len()];
            *own = S::plus(*own, S::times(weight, dot::<S>(row, after)));
        }
    }
}

#[inline(always)]
fn dot<S: Semiring<Value = f64>>(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let rest = left_rest.iter().zip(right_rest).map(|(&left, &right)| S::times(left, right));
    let total = rest.fold(S::ZERO, S::plus);
    if left.is_empty() {
        return total;
    }
    let mut lanes = [S::ZERO; 4];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..4 {
            lanes[lane] = S::plus(lanes[lane], S::times(left[lane], right[lane]));
        }
    }
    lanes.into_iter().fold(total, S::plus)
}

/// Linear time, from the sums of the states before and after each one.
#[inline(always)]
fn potts<S: Semiring<Value = f64>>([same, different]: [f64; 2], other: &[f64], result: &mut [f64]) {
    let message = |state: usize| other.get(state).copied().unwrap_or(S::ZERO);
    let mut earlier = S::ZERO;
    for (state, own) in result.iter_mut().enumerate() {
        (*own, earlier) = (earlier, S::plus(earlier, message(state)));
    }
    let mut later = other.iter().skip(result.len()).copied().fold(S::ZERO, S::plus);
    for (state, own) in result.iter_mut().enumerate().rev() {
        *own = S::plus(S::times(same, message(state)), S::times(different, S::plus(*own, later)));
        later = S::plus(later, message(state));
    }
}
