//! The kernel of variable elimination: multiplies dense tables and sums one variable out, in any semiring.
//!
//! The result is filled a block at a time. A block spans its fastest variables, so within one, each
//! input is a constant, a run of its table, or a fixed pattern of its entries.

use std::ops::Range;

use nmrf_core::semiring::{MaxSum, Semiring};
use nmrf_core::{FactorGraph, Meter, Stopped, advance};
use pulp::Arch;
use smallvec::SmallVec;

/// The entries of a block: few enough for the first-level cache.
const BLOCK: usize = 512;

/// The entries that are added up in registers at once.
const CHUNK: usize = 16;

#[derive(Clone, Debug)]
enum Access {
    Constant,
    Run,
    /// The offsets of the entries are in the bucket's `patterns`. They are copied into runs at `copy`,
    /// one for each state, which serve until the input's `base` changes.
    Pattern {
        offsets: usize,
        copy: usize,
    },
}

#[derive(Clone, Debug)]
struct Input {
    factor: usize,
    table: Range<usize>,
    /// The stride of the variable that is eliminated.
    stride: usize,
    /// Where the current block starts in the table.
    base: Option<usize>,
    access: Access,
}

impl Input {
    /// Where the entries for `state` start in the table, in the current block.
    #[inline(always)]
    fn start(&self, state: usize) -> usize {
        self.base.unwrap_or(0) + state * self.stride
    }
}

/// Where the variables of a block begin in the `scope` of a result, and the entries of a block.
fn block_of(domains: &[usize], scope: &[usize]) -> (usize, usize) {
    let (mut split, mut block) = (scope.len(), 1);
    while split > 0 && (split == scope.len() || block * domains[scope[split - 1]] <= BLOCK) {
        split -= 1;
        block *= domains[scope[split]];
    }
    (split, block)
}

/// About how many numbers a bucket holds for the inputs that it reads as patterns, if it sums `variable`
/// out of tables over `inputs`, for one over `scope`, and then distributes.
pub(crate) fn pattern_entries<'a>(
    domains: &[usize],
    variable: usize,
    inputs: impl Iterator<Item = &'a [usize]>,
    scope: &[usize],
) -> f64 {
    let (split, block) = block_of(domains, scope);
    let inner = &scope[split..];
    let patterns = inputs
        .filter(|input| !input.ends_with(inner) && input.iter().any(|other| inner.contains(other)));
    patterns.count() as f64 * block as f64 * (2 * domains[variable] + 1) as f64
}

#[derive(Default)]
pub(crate) struct Bucket<S: Semiring = MaxSum> {
    arch: Arch,
    /// Those that are constant within a block come first.
    inputs: Vec<Input>,
    constants: usize,
    /// For each input, its stride for each variable of the result.
    strides: Vec<usize>,
    patterns: Vec<u32>,
    /// The numbers of states of the result's variables that are not in a block.
    outer: Vec<usize>,
    counter: Vec<usize>,
    copies: Vec<S::Value>,
    /// What has been distributed to `copies` since their input's `base` changed.
    pending: Vec<S::Value>,
    block: Vec<S::Value>,
}

impl<S: Semiring> Bucket<S> {
    /// Adds to `graph` the table over `scope` that sums the product of `unary` and the dense
    /// `factors` over the states of `variable`, and returns the table's index.
    pub fn eliminate(
        &mut self,
        graph: &mut FactorGraph<S::Value>,
        (variable, unary): (usize, &[S::Value]),
        factors: &[usize],
        scope: &[usize],
        meter: &mut Meter<'_>,
    ) -> Result<usize, Stopped> {
        let size = self.prepare(graph, variable, factors, scope);
        let (mut block, mut result) = (std::mem::take(&mut self.block), Ok(()));
        // The table grows a block at a time, so that a stop does not wait for memory that is never used.
        let table = graph.push_dense(|stored| {
            stored.reserve(size * self.outer.iter().product::<usize>());
            self.arch.dispatch(
                #[inline(always)]
                || loop {
                    self.move_to_block(stored, unary.len(), size, scope.len());
                    block.clear();
                    block.resize(size, S::ZERO);
                    for (state, &entry) in unary.iter().enumerate() {
                        self.multiply::<true>(stored, (state, entry), &mut block);
                    }
                    stored.extend_from_slice(&block);
                    result = meter.tick(32 + size * (unary.len() + 1));
                    if result.is_err() || !self.advance() {
                        break;
                    }
                },
            );
        });
        self.block = block;
        result.map(|()| table)
    }

    /// The way back. Multiplies the dense `factors` by the table of the factor `outside`, whose
    /// scope is their other variables. That product is added up for each state of `variable` in
    /// `marginal`, and for each entry of each factor that `place` gives a start in `sums`.
    pub fn distribute(
        &mut self,
        graph: &FactorGraph<S::Value>,
        (variable, marginal): (usize, &mut [S::Value]),
        (factors, outside): (&[usize], usize),
        (place, sums): (impl Fn(usize) -> Option<usize>, &mut [S::Value]),
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        let (scope, stored) = (graph.scope(outside), graph.dense_storage());
        let size = self.prepare(graph, variable, factors, scope);
        let places: SmallVec<[_; 8]> = (self.inputs.iter().enumerate())
            .filter_map(|(index, input)| Some((index, place(input.factor)?)))
            .collect();
        self.pending.clear();
        self.pending.resize(self.copies.len(), S::ZERO);
        let mut block = std::mem::take(&mut self.block);
        let result = self.arch.dispatch(
            #[inline(always)]
            || {
                for weights in graph.dense(graph.table_index(outside)).chunks_exact(size) {
                    meter.tick(32 + size * (marginal.len() + 1))?;
                    if weights.iter().any(|&weight| !S::is_zero(weight)) {
                        self.move_to_block(stored, marginal.len(), size, scope.len());
                        for (state, own) in marginal.iter_mut().enumerate() {
                            block.clear();
                            block.extend_from_slice(weights);
                            if self.multiply::<false>(stored, (state, S::ONE), &mut block) {
                                *own = S::plus(*own, self.spread(&block, state, &places, sums));
                            }
                        }
                    }
                    let is_last = !self.advance();
                    for &(index, place) in &places {
                        if is_last || self.inputs[index].base != Some(self.base(index, scope.len()))
                        {
                            self.flush(index, (marginal.len(), size), &mut sums[place..]);
                        }
                    }
                }
                Ok(())
            },
        );
        self.block = block;
        result
    }

    #[inline(always)]
    fn advance(&mut self) -> bool {
        advance(&mut self.counter, |position| self.outer[position])
    }

    #[inline(always)]
    fn base(&self, index: usize, arity: usize) -> usize {
        let strides = &self.strides[index * arity..];
        self.counter.iter().zip(strides).map(|(state, stride)| state * stride).sum()
    }

    #[inline(always)]
    fn move_to_block(&mut self, stored: &[S::Value], states: usize, block: usize, arity: usize) {
        for index in 0..self.inputs.len() {
            let (base, input) = (self.base(index, arity), &mut self.inputs[index]);
            if input.base.replace(base) != Some(base)
                && let Access::Pattern { offsets, copy } = input.access
            {
                for state in 0..states {
                    let entries = &stored[input.table.clone()][input.start(state)..];
                    let run = self.copies[copy + state * block..][..block].iter_mut();
                    run.zip(&self.patterns[offsets..])
                        .for_each(|(entry, &offset)| *entry = entries[offset as usize]);
                }
            }
        }
    }

    /// Adds to `block`, or else multiplies it by, the product of `entry` and the inputs at `state`.
    /// If that is plainly zero throughout, this is false and does nothing.
    #[inline(always)]
    fn multiply<const ADDS: bool>(
        &self,
        stored: &[S::Value],
        (state, entry): (usize, S::Value),
        block: &mut [S::Value],
    ) -> bool {
        let run = |input: &Input| match input.access {
            Access::Pattern { copy, .. } => &self.copies[copy + state * block.len()..],
            _ => &stored[input.table.start + input.start(state)..],
        };
        let (constants, varying) = self.inputs.split_at(self.constants);
        let constant = constants.iter().fold(entry, |total, input| S::times(total, run(input)[0]));
        if S::is_zero(constant) {
            return false;
        }
        let runs: SmallVec<[&[S::Value]; 8]> = varying.iter().map(run).collect();
        let (chunks, rest) = block.as_chunks_mut::<CHUNK>();
        for (index, chunk) in chunks.iter_mut().enumerate() {
            let mut totals = [constant; CHUNK];
            for run in &runs {
                let entries = &run[index * CHUNK..][..CHUNK];
                for lane in 0..CHUNK {
                    totals[lane] = S::times(totals[lane], entries[lane]);
                }
            }
            for lane in 0..CHUNK {
                let (own, total) = (chunk[lane], totals[lane]);
                chunk[lane] = if ADDS { S::plus(own, total) } else { S::times(own, total) };
            }
        }
        for (index, own) in (chunks.len() * CHUNK..).zip(rest) {
            let total = runs.iter().fold(constant, |total, run| S::times(total, run[index]));
            *own = if ADDS { S::plus(*own, total) } else { S::times(*own, total) };
        }
        true
    }

    /// Adds `block` to the sums of the inputs in `places`, and returns its total.
    #[inline(always)]
    fn spread(
        &mut self,
        block: &[S::Value],
        state: usize,
        places: &[(usize, usize)],
        sums: &mut [S::Value],
    ) -> S::Value {
        let total = total::<S>(block);
        for &(index, place) in places {
            let input = &self.inputs[index];
            let (to, from) = match input.access {
                Access::Constant => (&mut sums[place + input.start(state)..], &[total][..]),
                Access::Run => (&mut sums[place + input.start(state)..], block),
                Access::Pattern { copy, .. } => {
                    (&mut self.pending[copy + state * block.len()..], block)
                }
            };
            for (to, &from) in to.iter_mut().zip(from) {
                *to = S::plus(*to, from);
            }
        }
        total
    }

    /// Moves what is pending for an input to its `sums`.
    #[inline(always)]
    fn flush(&mut self, index: usize, (states, block): (usize, usize), sums: &mut [S::Value]) {
        let input = &mut self.inputs[index];
        let (Access::Pattern { offsets, copy }, Some(_)) = (&input.access, input.base) else {
            return;
        };
        for state in 0..states {
            let sums = &mut sums[input.start(state)..];
            let run = self.pending[copy + state * block..][..block].iter_mut();
            for (entry, &offset) in run.zip(&self.patterns[*offsets..]) {
                let entry = std::mem::replace(entry, S::ZERO);
                sums[offset as usize] = S::plus(sums[offset as usize], entry);
            }
        }
        input.base = None;
    }

    /// Works out how each input is read, and returns the size of a block.
    fn prepare(
        &mut self,
        graph: &FactorGraph<S::Value>,
        variable: usize,
        factors: &[usize],
        scope: &[usize],
    ) -> usize {
        let domains = graph.domains();
        let (split, block) = block_of(domains, scope);
        self.outer.clear();
        self.outer.extend(scope[..split].iter().map(|&outer| domains[outer]));
        self.counter.clear();
        self.counter.resize(split, 0);
        self.inputs.clear();
        self.strides.clear();
        self.patterns.clear();
        let is_constant = |factor: &&usize| {
            !graph.scope(**factor).iter().any(|other| scope[split..].contains(other))
        };
        self.constants = factors.iter().filter(is_constant).count();
        let mut copied = 0;
        for factor in factors
            .iter()
            .filter(is_constant)
            .chain(factors.iter().filter(|factor| !is_constant(factor)))
        {
            let factor = *factor;
            let own = graph.scope(factor);
            let stride_of = |wanted: usize| match own.iter().position(|&other| other == wanted) {
                Some(position) => nmrf_core::table_size(domains, &own[position + 1..]),
                None => 0,
            };
            self.strides.extend(scope.iter().map(|&other| stride_of(other)));
            let inner = &self.strides[self.strides.len() - (scope.len() - split)..];
            let access = if self.inputs.len() < self.constants {
                Access::Constant
            } else if own.ends_with(&scope[split..]) {
                Access::Run
            } else {
                let start = self.patterns.len();
                self.patterns.push(0);
                for (&other, &stride) in scope[split..].iter().zip(inner).rev() {
                    let filled = start..self.patterns.len();
                    for state in 1..domains[other] {
                        let end = self.patterns.len();
                        self.patterns.extend_from_within(filled.clone());
                        self.patterns[end..]
                            .iter_mut()
                            .for_each(|offset| *offset += (state * stride) as u32);
                    }
                }
                copied += block * domains[variable];
                Access::Pattern { offsets: start, copy: copied - block * domains[variable] }
            };
            let table = graph.dense_range(graph.table_index(factor));
            self.inputs.push(Input {
                factor,
                table,
                stride: stride_of(variable),
                base: None,
                access,
            });
        }
        self.copies.resize(copied, S::ZERO);
        block
    }
}

/// The sum of `entries`, in an order that vectorises.
#[inline(always)]
pub(crate) fn total<S: Semiring>(entries: &[S::Value]) -> S::Value {
    let (chunks, rest) = entries.as_chunks::<CHUNK>();
    let total = rest.iter().copied().fold(S::ZERO, S::plus);
    let Some((&(mut lanes), chunks)) = chunks.split_first() else { return total };
    for chunk in chunks {
        for lane in 0..CHUNK {
            lanes[lane] = S::plus(lanes[lane], chunk[lane]);
        }
    }
    for width in [CHUNK / 2, CHUNK / 4] {
        for lane in 0..width {
            lanes[lane] = S::plus(lanes[lane], lanes[lane + width]);
        }
    }
    lanes[..CHUNK / 4].iter().copied().fold(total, S::plus)
}
