//! The order in which variables send their messages.
//!
//! A variable's *residual* is how much the messages to it have changed since it last sent its own.
//! Residuals are sorted only by their exponent, so the residual schedule costs `O(1)` an update.

use nmrf_core::{Meter, Stopped};

use super::BeliefOptions;
use crate::Pairwise;

/// The order of the updates. Both skip the variables whose messages have converged.
///
/// # References
///
/// Elidan, McGraw and Koller, "Residual belief propagation: informed scheduling for asynchronous
/// message passing". Sutton and McCallum, "Improved dynamic schedules for belief propagation".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// The variables whose incoming messages have changed most go first.
    Residual,
    /// The variables in order, then in reverse, and so on.
    Sweep,
}

impl Schedule {
    /// Every schedule.
    pub const ALL: &[Self] = &[Self::Residual, Self::Sweep];

    /// The schedule's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Residual => "residual",
            Self::Sweep => "sweep",
        }
    }
}

/// How a run of belief propagation ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Convergence {
    /// Whether every residual fell to the tolerance.
    pub converged: bool,
    /// Whether the factor graph has no cycle and both passes ended, which makes the answer exact, unless
    /// huge scores have drowned small ones.
    pub is_exact: bool,
    /// The largest change that a variable has yet to pass on, in natural logs.
    pub residual: f64,
    /// The messages that were computed, each from one variable through one factor.
    pub updates: u64,
}

/// A factor graph, seen from its variables.
pub(crate) trait Topology {
    fn variable_count(&self) -> usize;

    /// The factors on two or more variables, each counted once for every variable beyond its first.
    fn links(&self) -> usize;

    /// The messages that a visit to `variable` sends.
    fn degree(&self, variable: usize) -> usize;

    /// Calls `visit` with the other variables of the factors of `variable`. It may leave out the factors
    /// that it has marked in `is_crossed` before, so that a long scope is gone through once.
    fn neighbors(&self, variable: usize, is_crossed: &mut Vec<bool>, visit: impl FnMut(usize));
}

impl Topology for Pairwise {
    fn variable_count(&self) -> usize {
        self.fields.len()
    }

    fn links(&self) -> usize {
        self.arcs.len() / 2
    }

    #[inline]
    fn degree(&self, variable: usize) -> usize {
        self.row(variable).len()
    }

    fn neighbors(&self, variable: usize, _: &mut Vec<bool>, visit: impl FnMut(usize)) {
        self.arcs[self.row(variable)].iter().map(|arc| arc.head as usize).for_each(visit);
    }
}

/// Messages, and the rule that updates them.
pub(crate) trait Kernel {
    fn graph(&self) -> &impl Topology;

    /// Sends the messages of `variable`, and tells `changed` how far each is from its old value,
    /// before damping, for each variable that it reaches. Returns the ticks that this took.
    fn send(&mut self, variable: usize, damping: f64, changed: impl FnMut(usize, f64)) -> usize;
}

/// A breadth-first order of all variables.
pub(super) struct Forest {
    pub order: Vec<usize>,
    trees: usize,
}

impl Forest {
    pub fn new(graph: &impl Topology) -> Self {
        let mut is_new = vec![true; graph.variable_count()];
        let mut is_crossed = Vec::new();
        let (mut order, mut trees, mut done) = (Vec::with_capacity(is_new.len()), 0, 0);
        for root in 0..is_new.len() {
            if std::mem::take(&mut is_new[root]) {
                order.push(root);
                trees += 1;
            }
            while let Some(&variable) = order.get(done) {
                done += 1;
                graph.neighbors(variable, &mut is_crossed, |neighbor| {
                    if std::mem::take(&mut is_new[neighbor]) {
                        order.push(neighbor);
                    }
                });
            }
        }
        Self { order, trees }
    }
}

/// The levels of residuals, each a factor of 16 above the one before.
const LEVELS: usize = 32;

/// A run in progress.
struct Run<'a, K> {
    kernel: &'a mut K,
    options: BeliefOptions,
    residuals: Vec<f64>,
    updates: u64,
}

impl BeliefOptions {
    pub(crate) fn run(&self, kernel: &mut impl Kernel, meter: &mut Meter<'_>) -> Convergence {
        let (graph, count) = (kernel.graph(), kernel.graph().variable_count());
        let forest = (graph.links() < count.max(1)).then(|| Forest::new(graph));
        let forest = forest.filter(|forest| graph.links() + forest.trees == count);
        let mut run =
            Run { kernel, options: *self, residuals: vec![f64::INFINITY; count], updates: 0 };
        let result = match (&forest, self.schedule) {
            (Some(forest), _) => run.two_passes(&forest.order, meter),
            (None, Schedule::Sweep) => run.sweeps(meter),
            (None, Schedule::Residual) => run.largest_first(meter),
        };
        let residual = run.residuals.into_iter().fold(0.0, f64::max);
        Convergence {
            converged: residual <= self.tolerance.max(0.0),
            is_exact: result.is_ok() && forest.is_some(),
            residual,
            updates: run.updates,
        }
    }
}

impl<K: Kernel> Run<'_, K> {
    /// Sends the messages of `variable`, and tells `raised` of each new residual.
    #[inline(always)]
    fn visit(
        &mut self,
        variable: usize,
        mut raised: impl FnMut(usize, f64),
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        let (residuals, damping, mut largest) =
            (&mut self.residuals[..], self.options.damping, 0.0);
        let work = self.kernel.send(variable, damping, |other, change| {
            residuals[other] += change;
            raised(other, residuals[other]);
            largest = if change > largest { change } else { largest };
        });
        // Damped messages have some way still to go.
        residuals[variable] = if damping > 0.0 { damping * largest } else { 0.0 };
        raised(variable, residuals[variable]);
        self.updates += self.kernel.graph().degree(variable) as u64;
        meter.tick(work)
    }

    fn two_passes(&mut self, order: &[usize], meter: &mut Meter<'_>) -> Result<(), Stopped> {
        self.options.damping = 0.0;
        order.iter().rev().chain(order).try_for_each(|&own| self.visit(own, |_, _| {}, meter))?;
        self.residuals.clear();
        Ok(())
    }

    fn sweeps(&mut self, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        let count = self.residuals.len();
        for sweep in 0..self.options.most_sweeps {
            if self.residuals.iter().all(|&residual| residual <= self.options.tolerance) {
                break;
            }
            meter.tick(count)?;
            for step in 0..count {
                let variable = if sweep % 2 == 0 { step } else { count - 1 - step };
                if self.residuals[variable] > self.options.tolerance {
                    self.visit(variable, |_, _| {}, meter)?;
                }
            }
        }
        Ok(())
    }

    /// Each level is a set of bits. The highest is gone through in the order of the variables, which
    /// keeps memory access local, and lets a hub wait for all its neighbours.
    fn largest_first(&mut self, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        let mut queue = Levels::new(self.residuals.len(), self.options.tolerance);
        (0..self.residuals.len()).for_each(|variable| queue.raise(variable, f64::INFINITY));
        // With a limit for each variable, a part that never settles cannot starve the others.
        let mut visits =
            vec![self.options.most_sweeps.min(u32::MAX as usize) as u32; self.residuals.len()];
        while let Some(level) = queue.pop_highest() {
            let mut from = 0;
            while let Some(variable) = queue.take(level, from) {
                from = variable + 1;
                // It stays in the levels that it has passed through, but is visited from one.
                if queue.level(self.residuals[variable]) >= level && visits[variable] > 0 {
                    visits[variable] -= 1;
                    self.visit(variable, |other, residual| queue.raise(other, residual), meter)?;
                }
            }
        }
        Ok(())
    }
}

/// The variables at each level of residual. Level 0 holds those that have converged.
struct Levels {
    /// The bits of the least residual above the tolerance, less one level.
    origin: i64,
    /// For each word of variables, its bits at each level; and the same for each word of words.
    members: Vec<[u64; LEVELS]>,
    summary: Vec<[u64; LEVELS]>,
    /// A bit for each level that has gained a variable since it was last gone through.
    occupied: u32,
}

impl Levels {
    const SHIFT: u32 = 54;

    fn new(count: usize, tolerance: f64) -> Self {
        Self {
            origin: tolerance.max(0.0).to_bits() as i64 + 1 - (1 << Self::SHIFT),
            members: vec![[0; LEVELS]; count / 64 + 1],
            summary: vec![[0; LEVELS]; count / 4096 + 1],
            occupied: 0,
        }
    }

    #[inline(always)]
    fn level(&self, residual: f64) -> usize {
        let above = (residual.to_bits() as i64).saturating_sub(self.origin);
        (above >> Self::SHIFT).clamp(0, LEVELS as i64 - 1) as usize
    }

    #[inline(always)]
    fn raise(&mut self, variable: usize, residual: f64) {
        let level = self.level(residual);
        self.occupied |= 1 << level;
        self.members[variable / 64][level] |= 1 << (variable % 64);
        self.summary[variable / 4096][level] |= 1 << (variable / 64 % 64);
    }

    fn pop_highest(&mut self) -> Option<usize> {
        let level = (self.occupied & !1).checked_ilog2()?;
        self.occupied ^= 1 << level;
        Some(level as usize)
    }

    /// Removes the first variable of `level` that is at least `from`.
    #[inline(always)]
    fn take(&mut self, level: usize, from: usize) -> Option<usize> {
        let mut word = from / 64;
        let mut bits = self.members[word][level] & u64::MAX << (from % 64);
        while bits == 0 {
            word += 1;
            let later = self.summary.get(word / 64)?[level] >> (word % 64);
            if later == 0 {
                word |= 63;
            } else {
                word += later.trailing_zeros() as usize;
                bits = self.members[word][level];
            }
        }
        self.members[word][level] ^= bits & bits.wrapping_neg();
        self.summary[word / 64][level] ^= u64::from(self.members[word][level] == 0) << (word % 64);
        Some(64 * word + bits.trailing_zeros() as usize)
    }
}
