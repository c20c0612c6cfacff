//! The unit in which the exact solver counts weights.

use nmrf_core::{Goal, Weight};

/// Weights that are multiples of a unit, and add up to fewer than this many, are counted in it.
const MOST_UNITS: Weight = 1 << 48;

/// Restates weights with a common `unit` as multiples of a large power of two. Bounds then round down
/// to whole units, and the multipliers of cuts can be fractions of one.
pub(crate) struct Grain {
    unit: Weight,
    shift: u32,
}

impl Grain {
    pub fn new(weights: &[Weight], goal: Goal) -> (Self, Vec<Weight>, Goal) {
        let weights = weights.iter().map(|&weight| weight.max(0));
        let (unit, total) = (weights.clone().fold(0, gcd).max(1), weights.clone().sum::<Weight>());
        if total / unit >= MOST_UNITS {
            return (Self { unit: 1, shift: 0 }, weights.collect(), goal);
        }
        // Structions may raise the total, so it is left well below the limit.
        let shift = (total / unit + 1).leading_zeros() - 8;
        let cutoff = goal.threshold().clamp(-1, total).div_euclid(unit) << shift;
        let weights = weights.map(|weight| (weight / unit) << shift).collect();
        (Self { unit, shift }, weights, Goal::exact(cutoff).with_step(1 << shift))
    }

    pub fn restore(&self, weight: Weight) -> Weight {
        (weight >> self.shift) * self.unit
    }
}

fn gcd(mut divisor: Weight, mut other: Weight) -> Weight {
    while divisor != 0 {
        (divisor, other) = (other % divisor, divisor);
    }
    other
}
