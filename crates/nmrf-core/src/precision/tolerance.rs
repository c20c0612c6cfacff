//! The one rule for when a gap between a real value and its bound counts as closed.

/// With real weights, a solver leaves open a gap of at most this times `max(1, |value|)`.
pub const RELATIVE_GAP: f64 = 1e-9;

/// The share of the stake that may be left open. Proofs of version 1 need this much.
const OPEN: f64 = 1e-7;
/// The share that solvers do leave open, at most.
const AIM: f64 = 1e-8;
/// The share that rounding may excuse.
const EXCUSED: f64 = 1e-5;

/// How large a gap may be in a problem of real numbers, whatever their unit and their origin.
///
/// The *stake* of a problem is the number of its variables times its [grain](crate::Differences), the
/// typical size of the finest differences between its scores. Scaling the scores scales the stake.
/// Constants, penalties and terms that cancel leave it as it is. A gap is closed if it is at most
///
/// ```text
/// min(1e-9 * max(1, |value|), 1e-7 * stake) + min(rounding, 1e-5 * stake)
/// ```
///
/// The first term is for bounds that only converge, and the second for fixed point. As the grain is
/// taken from a sample, the stake counts for no more than ten times the largest of 1, `|value|` and the
/// least difference that was seen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tolerance {
    #[cfg_attr(feature = "serde", serde(with = "crate::serial::infinity_as_none"))]
    pub(super) grain: f64,
    /// The size of a few scores that are far below the grain, and may be negligible. Solvers try to
    /// tell them apart, but no status depends on them.
    #[cfg_attr(feature = "serde", serde(with = "crate::serial::infinity_as_none"))]
    pub(super) rare: f64,
    pub(super) variables: f64,
    /// The least and the largest difference that were seen.
    pub(super) least: f64,
    pub(super) largest: f64,
    /// What stands for the 1 above.
    pub(super) unit: f64,
    /// Whether the scores are logs of probabilities, which are too small to hide anything by cancelling.
    pub(super) is_natural: bool,
}

impl Default for Tolerance {
    /// For a problem whose differences are not known, so that only its value gives it a size.
    fn default() -> Self {
        Self {
            grain: f64::INFINITY,
            rare: f64::INFINITY,
            variables: 1.0,
            least: 0.0,
            largest: 0.0,
            unit: 1.0,
            is_natural: false,
        }
    }
}

impl Tolerance {
    /// A rounding of more than this share of the stake is worth solving again to avoid.
    pub const COARSE: f64 = 1e-7;

    /// The same for the weights of a graph. The empty set is their origin, so `|value|` needs no floor.
    #[must_use]
    pub fn for_graph(self) -> Self {
        Self { unit: 0.0, ..self }
    }

    /// The same for the logs of probabilities. They have a unit of their own, and many lie near 1, so that
    /// they differ at every scale. Their grain is their largest difference, up to one natural log.
    #[must_use]
    pub fn for_probabilities(self) -> Self {
        let grain = if self.largest > 0.0 { self.largest.min(1.0) } else { 1.0 };
        Self { grain, least: 0.0, is_natural: true, ..self }
    }

    /// The same with a grain of no more than `grain`.
    #[must_use]
    pub fn with_grain_at_most(self, grain: f64) -> Self {
        Self { grain: self.grain.min(grain), least: self.least.min(grain), ..self }
    }

    /// The typical size of the finest differences between scores. It is infinite if there are none.
    pub fn grain(self) -> f64 {
        self.grain
    }

    /// The stake, as it counts for a solution worth `value`.
    pub fn stake(self, value: f64) -> f64 {
        (self.variables * self.grain).min(10.0 * value.abs().max(self.unit).max(self.least))
    }

    /// The largest gap that is closed above `value`, if fixed point may overstate a value by `rounding`.
    pub fn allowed_gap(self, value: f64, rounding: f64) -> f64 {
        let stake = self.stake(value);
        (RELATIVE_GAP * value.abs().max(self.unit)).min(OPEN * stake)
            + rounding.min(EXCUSED * stake)
    }

    /// Whether `rounding` is [too coarse](Self::COARSE) for a solution worth `value`. It also is if it
    /// hides the fifth digit of the value: terms that cancel can keep the grain out of every table.
    pub fn is_coarse(self, value: f64, rounding: f64) -> bool {
        // An optimum of zero has no digits.
        let size = if value.abs() <= rounding { 1.0 } else { value.abs() };
        rounding > Self::COARSE * self.stake(value)
            || (!self.is_natural && rounding > EXCUSED * size)
    }

    /// Whether `rounding` is coarse, or hides the rare scores.
    pub(crate) fn is_worth_refining(self, value: f64, rounding: f64) -> bool {
        self.is_coarse(value, rounding) || rounding > EXCUSED * self.rare
    }

    /// The gap that solvers leave open at a value of zero, and the most that they leave at any.
    pub(crate) fn aim(self) -> [f64; 2] {
        [RELATIVE_GAP / 2.0 * self.unit, AIM * self.variables * self.grain.min(self.rare)]
    }
}
