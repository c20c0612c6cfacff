//! The message from a factor to one of its variables, in any semiring, for each kind of table.
//!
//! Nothing is subtracted or divided, so zeros and tiny entries are safe.

use nmrf_core::semiring::Semiring;
use nmrf_core::{Factor, TableView};

#[derive(Default)]
pub(super) struct Scratch {
    before: Vec<f64>,
    after: Vec<f64>,
    listed: Vec<f64>,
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
        let start = factor.scope[..position].iter().map(|&own| inbox.domains[own]).sum();
        let (before, after) = (&inbox.messages[..start], &inbox.messages[start + result.len()..]);
        result.fill(S::ZERO);
        match factor.table {
            TableView::Potts { same, different } => {
                potts::<S>([same, different], if position == 0 { after } else { before }, result);
            }
            TableView::Sparse { default, tuples, values } => {
                Sparse::<S>::new(factor.scope, inbox, position, result)
                    .add(default, tuples, values);
            }
            table => {
                let entries = table.as_dense().unwrap_or_else(|| {
                    self.listed.clear();
                    factor.append_dense(inbox.domains, &mut self.listed);
                    &self.listed
                });
                let (earlier, later) = (&factor.scope[..position], &factor.scope[position + 1..]);
                let before = tuples::<S>(earlier, inbox.domains, before, &mut self.before);
                let after = tuples::<S>(later, inbox.domains, after, &mut self.after);
                dense::<S>(entries, before, after, result);
            }
        }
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

/// The tuples between two listed ones are a few *slabs*: a prefix, a range of the next variable's
/// states, and any states after that. The sum over a slab is a product of sums.
struct Sparse<'a, S> {
    messages: Vec<&'a [f64]>,
    /// For each depth, the sum over all tuples of the variables from there on, bar `position`.
    suffixes: Vec<f64>,
    position: usize,
    result: &'a mut [f64],
    /// What every state gets.
    shared: f64,
    semiring: std::marker::PhantomData<S>,
}

impl<'a, S: Semiring<Value = f64>> Sparse<'a, S> {
    fn new(scope: &[usize], mut inbox: Inbox<'a>, position: usize, result: &'a mut [f64]) -> Self {
        let take =
            |&own: &usize| inbox.messages.split_off(..inbox.domains[own]).unwrap_or_default();
        let messages = Vec::from_iter(scope.iter().map(take));
        let mut suffixes = vec![S::ONE; scope.len() + 1];
        for depth in (0..scope.len()).rev() {
            let total = messages[depth].iter().copied().fold(S::ZERO, S::plus);
            suffixes[depth] =
                S::times(suffixes[depth + 1], if depth == position { S::ONE } else { total });
        }
        Self { messages, suffixes, position, result, shared: S::ZERO, semiring: Default::default() }
    }

    fn add(mut self, default: f64, tuples: &[usize], values: &[f64]) {
        let arity = self.messages.len();
        let tuple = |index: usize| tuples.get(index.wrapping_mul(arity)..)?.get(..arity);
        if values.is_empty() {
            self.shared = S::times(default, self.suffixes[0]);
        }
        for (index, (own, &value)) in tuples.chunks_exact(arity).zip(values).enumerate() {
            let fork = |other: &[usize]| own.iter().zip(other).take_while(|(a, b)| a == b).count();
            let (previous, next) = (index.checked_sub(1).and_then(tuple), tuple(index + 1));
            let (left, right) = (previous.map(fork), next.map(fork));
            let mut weight = S::ONE;
            for (depth, &state) in own.iter().enumerate() {
                let unlisted = S::times(default, weight);
                if left.is_none_or(|left| depth > left) {
                    self.add_slab(own, depth, 0..state, unlisted);
                }
                if right.is_none_or(|right| depth >= right) {
                    let next = next.filter(|_| right == Some(depth));
                    let end = next.map_or(self.messages[depth].len(), |next| next[depth]);
                    self.add_slab(own, depth, state + 1..end, unlisted);
                }
                if depth != self.position {
                    weight = S::times(weight, self.messages[depth][state]);
                }
            }
            let total = &mut self.result[own[self.position]];
            *total = S::plus(*total, S::times(value, weight));
        }
        self.result.iter_mut().for_each(|own| *own = S::plus(*own, self.shared));
    }

    fn add_slab(
        &mut self,
        prefix: &[usize],
        depth: usize,
        states: std::ops::Range<usize>,
        weight: f64,
    ) {
        if S::is_zero(weight) {
            return;
        }
        let weight = S::times(weight, self.suffixes[depth + 1]);
        if depth == self.position {
            return self.result[states].iter_mut().for_each(|own| *own = S::plus(*own, weight));
        }
        let total = self.messages[depth][states].iter().copied().fold(S::ZERO, S::plus);
        let own = if depth < self.position {
            &mut self.shared
        } else {
            &mut self.result[prefix[self.position]]
        };
        *own = S::plus(*own, S::times(weight, total));
    }
}
