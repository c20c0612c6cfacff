//! How a model's scores read in the terms of the file that it came from.

use std::fmt;

use crate::Number;

/// Whether a larger or a smaller value is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Sense {
    /// Larger is better.
    Max,
    /// Smaller is better.
    Min,
}

impl Sense {
    /// `"max"` or `"min"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Max => "max",
            Self::Min => "min",
        }
    }
}

/// Turns a score, which solvers always maximise, into the value that the model's author means.
///
/// ```
/// use nmrf_core::{Number, Objective, Sense};
///
/// let cents = Objective::Sum { sense: Sense::Min, decimals: 2 };
/// assert_eq!(cents.value(Number::Integer(-150)), Number::Real(1.5));
/// assert_eq!(cents.display(Number::Integer(-150)).to_string(), "1.50");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Objective {
    /// The value is the score: the natural log of the product of all factors.
    #[default]
    LogProduct,
    /// The value is a sum of costs or of rewards.
    Sum {
        /// For costs, which are minimised, the score is minus the value.
        sense: Sense,
        /// Scores count units of `10^-decimals`, so that decimal fractions are exact integers.
        decimals: u8,
    },
}

impl Objective {
    /// Which way the value is optimised.
    pub fn sense(self) -> Sense {
        match self {
            Self::LogProduct => Sense::Max,
            Self::Sum { sense, .. } => sense,
        }
    }

    /// The decimal places of the value that a score of one stands for.
    pub fn decimals(self) -> u8 {
        match self {
            Self::LogProduct => 0,
            Self::Sum { decimals, .. } => decimals,
        }
    }

    /// The score of a value of one, whatever the sense.
    pub fn scale(self) -> f64 {
        (0..self.decimals()).fold(1.0, |scale, _| scale * 10.0)
    }

    /// The value of `score`, or the nearest float if it has decimals.
    pub fn value(self, score: Number) -> Number {
        match self.signed(score) {
            whole if self.decimals() == 0 => whole,
            units => Number::Real(units.to_f64() / self.scale()),
        }
    }

    /// The score that has `value`.
    pub fn score(self, value: f64) -> f64 {
        self.signed(Number::Real(value * self.scale())).to_f64()
    }

    /// The value of `score` as text. That of an integer is exact, and has all its decimals.
    pub fn display(self, score: Number) -> impl fmt::Display {
        let decimals = usize::from(self.decimals());
        match self.signed(score) {
            Number::Integer(units) if decimals > 0 => {
                let digits = format!("{:01$}", units.unsigned_abs(), decimals + 1);
                let (whole, fraction) = digits.split_at(digits.len() - decimals);
                format!("{}{whole}.{fraction}", if units < 0 { "-" } else { "" })
            }
            _ => self.value(score).to_string(),
        }
    }

    fn signed(self, score: Number) -> Number {
        match (self.sense(), score) {
            (Sense::Max, _) => score,
            (Sense::Min, Number::Integer(units)) => Number::Integer(units.saturating_neg()),
            (Sense::Min, Number::Real(units)) => Number::Real(0.0 - units),
        }
    }
}
