//! A box that holds every stationary point of the Bethe free energy.
//!
//! A message is monotone in those that it is made from, so belief propagation can be run on
//! intervals. They start as wide as messages can be, and hold every fixed point at every step. On
//! an attractive model their ends are the two runs that start from the least and greatest messages.

use nmrf_core::Meter;
use nmrf_core::semiring::{LogSum, Semiring};

use super::energy::{Coupling, sigmoid};
use crate::belief::schedule::{Kernel, Topology};
use crate::{BeliefOptions, Pairwise, Schedule};

/// For each variable, an interval that holds its pseudo-marginal at every fixed point of belief
/// propagation, and so at the Bethe optimum.
///
/// ```
/// use nmrf_message::{BetheBox, Budget, Evidence, Model, Pairwise, Table};
///
/// let mut model = Model::new();
/// let pair = [model.add_variable(2)?, model.add_variable(2)?];
/// model.add_factor(&pair, Table::probabilities(&[4.0, 1.0, 1.0, 2.0]))?;
/// let pairwise = Pairwise::new(&model, &Evidence::new())?;
///
/// // On a tree the box shrinks to the true marginals, where the Bethe score is log Z.
/// let point = BetheBox::new(&pairwise, 10, &mut Budget::default().meter()).corner(0);
/// assert!((point[0] - 3.0 / 8.0).abs() < 1e-9);
/// assert!((pairwise.bethe_score(&point) - 8_f64.ln()).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BetheBox {
    /// The least and the greatest log-odds of state 1, which do not saturate as probabilities do.
    pub logits: Vec<[f64; 2]>,
}

/// `N` messages along each arc, from its head, as log-odds.
struct Logits<'a, const N: usize> {
    model: &'a Pairwise,
    incoming: Vec<[f64; N]>,
}

impl BetheBox {
    /// The box after up to `sweeps` of tightening. It is valid after any number, and if the meter stops.
    pub fn new(model: &Pairwise, sweeps: usize, meter: &mut Meter<'_>) -> Self {
        let incoming = model.arcs.iter().map(|arc| [arc.weight.min(0.0), arc.weight.max(0.0)]);
        Self { logits: Logits { model, incoming: incoming.collect() }.settle(sweeps, meter) }
    }

    /// The most by which the Bethe optimum can score above any point in the box. In there, the slope
    /// along a variable is at most the total magnitude of its weights.
    pub fn spread(&self, model: &Pairwise) -> f64 {
        (0..self.logits.len()).map(|variable| self.spread_of(model, variable)).sum()
    }

    pub(super) fn spread_of(&self, model: &Pairwise, variable: usize) -> f64 {
        let [low, high] = self.logits[variable].map(sigmoid);
        (high - low).abs() * model.coupling(variable)
    }

    /// The pseudo-marginals at the lowest or highest corner of the box, by `end` 0 or 1.
    pub fn corner(&self, end: usize) -> Vec<f64> {
        self.logits.iter().map(|ends| sigmoid(ends[end])).collect()
    }
}

impl Pairwise {
    /// Where up to `sweeps` of belief propagation lead from the pseudo-marginals `q`. From near a
    /// minimum of the Bethe free energy, that is the minimum.
    pub fn polish(&self, q: &[f64], sweeps: usize, meter: &mut Meter<'_>) -> Vec<f64> {
        let mut incoming = Vec::with_capacity(self.arcs.len());
        for (variable, &own) in q.iter().enumerate() {
            incoming.extend(self.arcs[self.row(variable)].iter().map(|arc| {
                let table = Coupling::new(arc.weight).table(own, q[arc.head as usize]);
                // The likelier state of this end shows the other's odds with the least rounding.
                let row = usize::from(own > 0.5);
                let cavity = (table[2 * row + 1] / table[2 * row]).ln() - row as f64 * arc.weight;
                [message(cavity.clamp(-1e3, 1e3), arc.weight)]
            }));
        }
        let logits = Logits { model: self, incoming }.settle(sweeps, meter);
        logits.into_iter().map(|[logit]| sigmoid(logit)).collect()
    }
}

/// The message across an edge from a variable whose other log-odds add up to `cavity`.
#[inline]
fn message(cavity: f64, weight: f64) -> f64 {
    // Dividing through by the odds, when they are large, keeps the two terms from cancelling.
    let (base, cavity, weight) =
        if cavity > 0.0 { (weight, -cavity, -weight) } else { (0.0, cavity, weight) };
    base + (LogSum::plus(0.0, cavity + weight) - LogSum::plus(0.0, cavity))
}

impl<const N: usize> Logits<'_, N> {
    fn settle(mut self, most_sweeps: usize, meter: &mut Meter<'_>) -> Vec<[f64; N]> {
        if most_sweeps > 0 {
            let (schedule, damping, tolerance) = (Schedule::Sweep, 0.0, 1e-12);
            BeliefOptions { schedule, damping, tolerance, most_sweeps }.run(&mut self, meter);
        }
        (0..self.model.variable_count()).map(|variable| self.belief(variable)).collect()
    }

    fn belief(&self, variable: usize) -> [f64; N] {
        let incoming = &self.incoming[self.model.row(variable)];
        std::array::from_fn(|end| {
            self.model.fields[variable] + incoming.iter().map(|own| own[end]).sum::<f64>()
        })
    }
}

impl<const N: usize> Kernel for Logits<'_, N> {
    fn graph(&self) -> &impl Topology {
        self.model
    }

    fn send(&mut self, variable: usize, _: f64, mut changed: impl FnMut(usize, f64)) -> usize {
        let (belief, row) = (self.belief(variable), self.model.row(variable));
        for (index, arc) in row.clone().zip(&self.model.arcs[row.clone()]) {
            let mut new: [f64; N] = std::array::from_fn(|end| {
                message(belief[end] - self.incoming[index][end], arc.weight)
            });
            if arc.weight < 0.0 {
                new.reverse();
            }
            let old = std::mem::replace(&mut self.incoming[arc.reverse as usize], new);
            changed(
                arc.head as usize,
                old.iter().zip(new).map(|(old, new)| (old - new).abs()).sum(),
            );
        }
        2 + 16 * N * row.len()
    }
}
