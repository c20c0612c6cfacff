//! The report of the Lovász theta function.

use std::fmt::{self, Display, Formatter};

use super::text::field;
use super::{Seconds, summary};

/// What `nmrf graph theta` prints.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ThetaReport {
    /// Theta is at least this.
    pub lower: f64,
    /// Theta is at most this.
    pub upper: f64,
    /// Whether the interval is as narrow as was asked.
    pub converged: bool,
    /// The times, for the caller to set.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub seconds: Option<Seconds>,
}

impl ThetaReport {
    /// The report of an interval whose width, relative to theta, was to be at most `tolerance`.
    pub fn new(lower: f64, upper: f64, tolerance: f64) -> Self {
        Self { lower, upper, converged: upper - lower <= tolerance * lower, seconds: None }
    }

    /// Theta with only the digits that the interval fixes, give or take the last.
    pub fn value(&self) -> f64 {
        let Self { lower, upper, .. } = *self;
        let width = if upper > 0.0 { (upper - lower) / upper } else { 0.0 };
        let digits = (-width.max(1e-12).log10()).floor().max(1.0) as usize;
        format!("{:.*e}", digits - 1, lower.midpoint(upper)).parse().unwrap_or(upper)
    }
}

impl Display for ThetaReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.converged {
            field(f, "Theta", format_args!("{:?}", self.value()))?;
        } else {
            field(f, "Status", "time or floating-point precision ran out before the tolerance")?;
        }
        // Shortened ends would no longer be sure.
        field(f, "At least", format_args!("{:?}", self.lower))?;
        field(f, "At most", format_args!("{:?}", self.upper))?;
        summary::write_times(f, self.seconds, "solving")
    }
}
