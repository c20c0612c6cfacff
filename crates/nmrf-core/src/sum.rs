//! Sums of floats that keep their small terms.

/// A sum held in two floats, so with twice the digits of one: Neumaier's compensated sum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sum {
    high: f64,
    low: f64,
}

/// The float nearest to `left + right`, and exactly what that leaves out.
#[inline]
fn two_sum(left: f64, right: f64) -> (f64, f64) {
    let sum = left + right;
    let rest = if left.abs() >= right.abs() { (left - sum) + right } else { (right - sum) + left };
    (sum, rest)
}

impl Sum {
    /// Adds `term`.
    #[inline]
    pub fn add(&mut self, term: f64) {
        let (high, rest) = two_sum(self.high, term);
        self.high = high;
        self.low += rest;
    }

    /// The nearest float, and what that leaves out.
    #[inline]
    pub fn split(self) -> (f64, f64) {
        if self.high.is_finite() { two_sum(self.high, self.low) } else { (self.high, 0.0) }
    }

    /// The nearest float.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.split().0
    }

    /// The least float that is not below the sum.
    pub fn round_up(self) -> f64 {
        let (nearest, rest) = self.split();
        if rest > 0.0 { nearest.next_up() } else { nearest }
    }

    /// Whether this is the larger sum, also where both have the same nearest float.
    #[inline]
    pub fn exceeds(self, other: Self) -> bool {
        self.split() > other.split()
    }

    /// The two sums together, rounded up, and the most by which that overstates them.
    #[inline]
    pub fn plus(self, other: Self) -> (Self, f64) {
        let (high, carry) = two_sum(self.high, other.high);
        if !high.is_finite() {
            return (high.into(), 0.0);
        }
        let (lows, first_error) = two_sum(self.low, other.low);
        let (mut low, second_error) = two_sum(lows, carry);
        let mut excess = 0.0;
        if first_error != 0.0 || second_error != 0.0 {
            let error = first_error.abs() + second_error.abs();
            let raised = (low + 2.0 * error).next_up();
            excess = (raised - low) + error;
            low = raised;
        }
        let (high, low) = two_sum(high, low);
        (Self { high, low }, excess)
    }

    /// This sum less `other`, to the precision of the difference and not of the two.
    pub fn minus(self, other: Self) -> f64 {
        let (left, right) = (self.split(), other.split());
        accurate_sum([left.0, -right.0, left.1, -right.1])
    }
}

impl std::ops::Neg for Sum {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl From<f64> for Sum {
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl FromIterator<f64> for Sum {
    #[inline]
    fn from_iter<I: IntoIterator<Item = f64>>(terms: I) -> Self {
        let mut sum = Self::default();
        for term in terms {
            sum.add(term);
        }
        sum
    }
}

/// The float nearest to a [`Sum`], whose error does not grow with the number of terms.
///
/// Proofs of version 1 state values that were added up in this way, so it cannot change.
pub fn accurate_sum(terms: impl IntoIterator<Item = f64>) -> f64 {
    Sum::from_iter(terms).to_f64()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_keep_small_terms() {
        assert_eq!(accurate_sum([1e20, 1.0, -1e20]), 1.0);
        assert_eq!(accurate_sum([1.0, f64::NEG_INFINITY, 2.0]), f64::NEG_INFINITY);
        let [less, more] = [1.0, 3.0].map(|small| Sum::from_iter([1e20, small]));
        assert!(more.exceeds(less) && !less.exceeds(more) && !less.exceeds(less));
        assert_eq!(more.minus(less), 2.0);
        assert_eq!((less.to_f64(), less.round_up()), (1e20, 1e20_f64.next_up()));
    }

    #[test]
    fn what_two_floats_cannot_hold_is_rounded_up() {
        let large = Sum::from_iter([1e40, 1e20]);
        for small in [1.0, -1.0] {
            let (sum, excess) = large.plus(small.into());
            assert!((small..=small + excess).contains(&sum.minus(large)));
        }
        assert_eq!(Sum::from(1e20).plus(1.0.into()), (Sum::from_iter([1e20, 1.0]), 0.0));
    }
}
