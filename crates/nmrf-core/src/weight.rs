//! Fixed-point weights: floats propose, integers prove.

use crate::{
    Differences, FORBIDDEN, Goal, Number, Outcome, Rounding, Route, Tolerance, accurate_sum,
};

/// A score in fixed point. Solvers prune and bound in this type alone, so their sums are exact.
pub type Weight = i64;

/// The power of two that turns the user's numbers into [`Weight`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scale {
    exponent: i32,
}

impl Scale {
    /// The finest scale at which `total` takes at most `bits` bits.
    pub fn fitting(total: f64, bits: u32) -> Self {
        const LARGEST: i32 = 1000;
        // The float's own exponent, as `log2` may round up, and differs between systems.
        let used = if total > 0.0 { (total.to_bits() >> 52) as i32 - 1022 } else { 0 };
        Self { exponent: (bits as i32 - used).clamp(-LARGEST, LARGEST) }
    }

    /// The weight of the number one, as a power of two.
    pub fn exponent(self) -> i32 {
        self.exponent
    }

    /// The number that a weight of one stands for.
    pub fn resolution(self) -> f64 {
        2f64.powi(-self.exponent)
    }

    /// The least weight that is not below `value`. Rounding up keeps upper bounds valid.
    pub fn round_up(self, value: f64) -> Weight {
        (value / self.resolution()).ceil() as Weight
    }

    /// [`round_up`](Self::round_up) for many scores, with negative infinity [`FORBIDDEN`].
    pub fn rounder(self) -> impl Fn(f64) -> Weight + Copy {
        let per_unit = 1.0 / self.resolution();
        move |score| {
            // `ceil` is a library call on processors that every build has to run on.
            let scaled = (score * per_unit).max(FORBIDDEN as f64);
            let whole = scaled as Weight;
            whole + Weight::from((whole as f64) < scaled)
        }
    }

    /// The number that `weight` stands for.
    pub fn to_f64(self, weight: Weight) -> f64 {
        weight as f64 * self.resolution()
    }

    /// An upper bound in the user's terms. If every solution is `integral`, it is rounded down.
    pub fn bound(self, weight: Weight, integral: bool) -> Number {
        if integral {
            Number::Integer(weight >> self.exponent)
        } else {
            Number::Real(self.to_f64(weight))
        }
    }
}

/// Why a list of weights was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WeightError {
    /// NaN or an infinity.
    #[error("weight {index} is {value}; weights must be finite")]
    NotFinite {
        /// The position in the list.
        index: usize,
        /// The weight.
        value: f64,
    },
    /// Sums could overflow.
    #[error("the weights add up to more than can be held exactly (2^60 for integers)")]
    TooLarge,
    /// No scale is fine enough.
    #[error(
        "the positive weights add up to less than 1e-280, which is too little to tell them apart"
    )]
    TooSmall,
}

/// The weights of a graph's vertices or edges: the user's numbers, and the same in fixed point.
///
/// The magnitudes in [`fixed`](Self::fixed) add up to at most 2^61, which leaves room for sums.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    fixed: Vec<Weight>,
    scale: Scale,
    /// Absent when `fixed` holds integers exactly.
    reals: Option<Vec<f64>>,
    tolerance: Tolerance,
}

impl Weights {
    const BITS: u32 = 60;

    /// `count` weights of one.
    pub fn ones(count: usize) -> Self {
        Self::from_integers(vec![1; count]).expect("a list in memory is shorter than 2^60")
    }

    /// Exact weights, whose magnitudes may add up to 2^60.
    ///
    /// # Errors
    /// If they add up to more.
    pub fn from_integers(mut values: Vec<i64>) -> Result<Self, WeightError> {
        let total: u128 = values.iter().map(|value| u128::from(value.unsigned_abs())).sum();
        if total > 1 << Self::BITS {
            return Err(WeightError::TooLarge);
        }
        let exponent = Scale::fitting(total as f64, Self::BITS).exponent.max(0);
        values.iter_mut().for_each(|value| *value <<= exponent);
        Ok(Self {
            fixed: values,
            scale: Scale { exponent },
            reals: None,
            tolerance: Tolerance::default(),
        })
    }

    /// Any finite weights. They stay exact if all are integers that [`Self::from_integers`] takes.
    ///
    /// # Errors
    /// If a weight is not finite, or the total is too large or too small to scale.
    pub fn from_reals(values: Vec<f64>) -> Result<Self, WeightError> {
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            return Err(WeightError::NotFinite { index, value: values[index] });
        }
        let total: f64 = values.iter().map(|value| value.abs()).sum();
        if !total.is_finite() {
            return Err(WeightError::TooLarge);
        }
        if values.iter().all(|value| value.fract() == 0.0)
            && let Ok(exact) =
                Self::from_integers(values.iter().map(|&value| value as i64).collect())
        {
            return Ok(exact);
        }
        // No heaviest set takes a negative weight, so a huge one must not coarsen the scale.
        let gain: f64 = values.iter().map(|value| value.max(0.0)).sum();
        if 0.0 < gain && gain < 1e-280 {
            return Err(WeightError::TooSmall);
        }
        let least = if gain > 0.0 { -gain } else { f64::MIN };
        let scale =
            Scale::fitting(values.iter().map(|value| value.max(least).abs()).sum(), Self::BITS);
        let fix = |&value: &f64| {
            scale.round_up(value.max(least)).min(if value < 0.0 { -1 } else { Weight::MAX })
        };
        let fixed = values.iter().map(fix).collect();
        Ok(Self { fixed, scale, tolerance: tolerance_of(&values), reals: Some(values) })
    }

    /// How many weights there are.
    pub fn len(&self) -> usize {
        self.fixed.len()
    }

    /// Whether there are no weights.
    pub fn is_empty(&self) -> bool {
        self.fixed.is_empty()
    }

    /// The weights in fixed point, rounded up. A negative real stays negative, but is raised to where
    /// it no more than cancels all positive ones together.
    pub fn fixed(&self) -> &[Weight] {
        &self.fixed
    }

    /// The scale of [`fixed`](Self::fixed).
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// Whether all weights are integers, held exactly.
    pub fn is_integral(&self) -> bool {
        self.reals.is_none()
    }

    /// The user's number at `index`.
    pub fn get(&self, index: usize) -> Number {
        self.total([index])
    }

    /// The sum of the user's numbers at `indices`.
    pub fn total(&self, indices: impl IntoIterator<Item = usize>) -> Number {
        match &self.reals {
            Some(reals) => {
                Number::Real(accurate_sum(indices.into_iter().map(|index| reals[index])))
            }
            None => self.bound(indices.into_iter().map(|index| self.fixed[index]).sum()),
        }
    }

    /// A fixed-point upper bound on a sum of these weights, in the user's terms.
    pub fn bound(&self, weight: Weight) -> Number {
        self.scale.bound(weight, self.is_integral())
    }

    /// The most by which a fixed-point sum of distinct weights overstates the user's.
    pub fn rounding(&self) -> f64 {
        self.fixed_point().excess()
    }

    /// The rule for the gap between a sum of these weights and its bound.
    pub fn tolerance(&self) -> Tolerance {
        self.tolerance
    }

    /// The goal of finding a heaviest set, within a gap that counts as closed.
    #[doc(hidden)]
    pub fn goal(&self) -> Goal {
        self.fixed_point().goal(-1)
    }

    /// The goal of listing all sets that are at most `window` lighter than the weight `best`.
    #[doc(hidden)]
    pub fn goal_within(&self, best: Weight, window: f64) -> Goal {
        self.fixed_point().goal_within(-1, best, window)
    }

    /// The outcome with `set`, weighed on the user's own numbers, and this bound in fixed point.
    #[doc(hidden)]
    pub fn outcome(&self, set: Vec<usize>, bound: Weight, route: Route) -> Outcome<Vec<usize>> {
        let Some(reals) = &self.reals else {
            let value = self.total(set.iter().copied());
            return Outcome::new(Some((set, value)), Some(self.bound(bound)), 0.0, route);
        };
        let value = set.iter().map(|&index| reals[index]).collect();
        self.fixed_point().outcome(Some((set, value)), Some(bound), route)
    }

    fn fixed_point(&self) -> Rounding {
        Rounding::new(self.scale, self.is_integral(), self.len(), self.tolerance)
    }
}

/// Taking a vertex competes with leaving it, so each positive weight is a difference.
fn tolerance_of(weights: &[f64]) -> Tolerance {
    let mut differences = Differences::default();
    for index in Differences::positions(weights.len(), 512) {
        differences.add([weights[index].max(0.0)]);
    }
    differences.tolerance(weights.len()).for_graph()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_exact_up_to_the_limit_and_refused_beyond() {
        let weights = Weights::from_integers(vec![(1 << 60) - 1, -1]).unwrap();
        assert_eq!(weights.total([0, 1]), Number::Integer((1 << 60) - 2));
        assert_eq!(weights.rounding(), 0.0);
        assert_eq!(Weights::from_integers(vec![1 << 60, 1]), Err(WeightError::TooLarge));
        assert_eq!(Weights::from_integers(vec![i64::MIN; 3]), Err(WeightError::TooLarge));
    }

    #[test]
    fn reals_round_up_by_less_than_the_reported_rounding() {
        for values in [vec![0.7, -0.1, 1e-30, 0.0], vec![1e300, 0.5], vec![1e-270, -3e-271]] {
            let weights = Weights::from_reals(values.clone()).unwrap();
            for (&value, &fixed) in values.iter().zip(weights.fixed()) {
                let excess = weights.scale().to_f64(fixed) - value;
                assert!((0.0..=weights.rounding()).contains(&excess), "{value} became {fixed}");
            }
        }
        assert!(Weights::from_reals(vec![2.5, -1e20]).unwrap().rounding() < 1e-15);
        assert_eq!(Weights::from_reals(vec![0.5, -1e-30]).unwrap().fixed()[1], -1);
        assert_eq!(Weights::from_reals(vec![1e-305]), Err(WeightError::TooSmall));
        assert!(Weights::from_reals(vec![2.0, -3.0]).unwrap().is_integral());
        assert!(Weights::from_reals(vec![1.0, f64::NAN]).is_err());
    }
}
