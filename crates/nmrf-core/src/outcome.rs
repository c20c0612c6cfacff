//! The answer of a solver: its best solution, a bound, and how it got there.

use std::fmt;

use crate::{Route, Stage, StageStatistics};

/// With real weights, a gap of at most this times `max(1, |value|)` counts as closed.
pub const RELATIVE_GAP: f64 = 1e-9;

/// Rounding excuses no larger a gap than this times `max(1, |value|)`.
const COARSEST: f64 = 1e-4;

/// A value in the user's own terms: exact if all weights were integers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A sum of integers.
    Integer(i64),
    /// A sum of reals.
    Real(f64),
}

impl Number {
    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Real(value) => value,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Real(value) => value.fmt(f),
        }
    }
}

/// What an [`Outcome`] proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The bound meets the solution's value.
    Optimal,
    /// The solver stopped with a solution and a gap.
    Feasible,
    /// There is no solution.
    Infeasible,
    /// The solver stopped before it found a solution.
    Unknown,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Optimal => "optimal",
            Self::Feasible => "feasible",
            Self::Infeasible => "infeasible",
            Self::Unknown => "unknown",
        })
    }
}

/// Encloses the maximum of a problem. Its [`status`](Self::status) is derived from the two sides.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Outcome<S> {
    best: Option<(S, Number)>,
    bound: Option<Number>,
    rounding: f64,
    /// A smaller value is allowed the gap of one this large.
    unit: f64,
    route: Route,
    work: u64,
}

impl<S> Outcome<S> {
    /// The outcome with this best solution and its value, and this upper bound; a bound of `None`
    /// states that there is no solution. `rounding` is what the fixed-point weights may overstate.
    ///
    /// # Panics
    /// If the solution is better than the bound, which means a solver bug.
    pub fn new(
        best: Option<(S, Number)>,
        bound: Option<Number>,
        rounding: f64,
        route: Route,
    ) -> Self {
        let bound = match (&best, bound) {
            (None, bound) => bound,
            (Some(_), None) => panic!("an infeasible problem has a solution"),
            (Some((_, Number::Integer(value))), Some(Number::Integer(bound))) => {
                assert!(*value <= bound, "unsound bound: {bound} is below {value}");
                Some(Number::Integer(bound))
            }
            (Some((_, value)), Some(bound)) => {
                let (value, bound) = (value.to_f64(), bound.to_f64());
                assert!(
                    value - bound <= RELATIVE_GAP * value.abs().max(1.0) + rounding,
                    "unsound bound: {bound} is below {value}"
                );
                // The two sides were converted to floats separately.
                Some(Number::Real(bound.max(value)))
            }
        };
        Self { best, bound, rounding, unit: 1.0, route, work: 0 }
    }

    /// The same outcome for weights in units of the user's choosing, where no gap is small in itself.
    #[doc(hidden)]
    pub fn scale_free(self) -> Self {
        Self { unit: 0.0, ..self }
    }

    /// `Optimal` needs a gap of zero for integers, and otherwise a gap of at most
    /// [`RELATIVE_GAP`]` * max(1, |value|)` plus [`rounding`](Self::rounding). A rounding so coarse that it
    /// hides the fifth digit of the value proves nothing. The weights of a graph have no natural unit, so
    /// for them `|value|` stands in place of `max(1, |value|)`.
    pub fn status(&self) -> Status {
        let closed = match (self.value(), self.bound) {
            (_, None) => return Status::Infeasible,
            (None, _) => return Status::Unknown,
            (Some(Number::Integer(value)), Some(Number::Integer(bound))) => value == bound,
            (Some(value), Some(bound)) => {
                let size = value.to_f64().abs().max(self.unit);
                bound.to_f64() - value.to_f64()
                    <= RELATIVE_GAP * size + self.rounding.min(COARSEST * size)
            }
        };
        if closed { Status::Optimal } else { Status::Feasible }
    }

    /// The best solution found.
    pub fn solution(&self) -> Option<&S> {
        self.best.as_ref().map(|(solution, _)| solution)
    }

    /// The best solution found, to keep.
    pub fn into_solution(self) -> Option<S> {
        self.best.map(|(solution, _)| solution)
    }

    /// The solution's value, computed from the user's own numbers.
    pub fn value(&self) -> Option<Number> {
        self.best.as_ref().map(|&(_, value)| value)
    }

    /// No solution is better than this. `None` if there is no solution at all.
    pub fn bound(&self) -> Option<Number> {
        self.bound
    }

    /// The most by which rounding the input to fixed point can overstate a solution's value.
    pub fn rounding(&self) -> f64 {
        self.rounding
    }

    /// The stages that did work.
    pub fn route(&self) -> &[Stage] {
        self.route.stages()
    }

    /// For each technique that was tried, in that order: its work, and what it gained or why it declined.
    pub fn statistics(&self) -> &[StageStatistics] {
        self.route.statistics()
    }

    /// The same outcome, noting that it took `work` ticks.
    #[doc(hidden)]
    pub fn with_work(self, work: u64) -> Self {
        Self { work, ..self }
    }

    /// The ticks of work that a model's solver counted, each about a nanosecond's worth. Unlike a time,
    /// this is the same in every run on one thread. It is zero where work is not counted.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// This outcome, with the solution or the bound of an `earlier` one for the same problem if that is better.
    #[doc(hidden)]
    pub fn with_fallback(self, earlier: Self) -> Self {
        let value = |outcome: &Self| outcome.value().map(Number::to_f64);
        let best = if value(&self) >= value(&earlier) { self.best } else { earlier.best };
        let bounds = self.bound.into_iter().chain(earlier.bound);
        let is_infeasible = best.is_none() && bounds.clone().count() < 2;
        let bound =
            bounds.min_by(|a, b| a.to_f64().total_cmp(&b.to_f64())).filter(|_| !is_infeasible);
        let work = self.work + earlier.work;
        Self { unit: self.unit, work, ..Self::new(best, bound, self.rounding, self.route) }
    }

    /// The same outcome with its solution in another form.
    pub fn map<T>(self, convert: impl FnOnce(S) -> T) -> Outcome<T> {
        let best = self.best.map(|(solution, value)| (convert(solution), value));
        Outcome {
            best,
            bound: self.bound,
            rounding: self.rounding,
            unit: self.unit,
            route: self.route,
            work: self.work,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{Integer, Real};
    use super::*;

    fn status(value: Option<Number>, bound: Option<Number>) -> Status {
        Outcome::new(value.map(|value| ((), value)), bound, 0.0, Route::default()).status()
    }

    #[test]
    fn status_follows_from_value_and_bound() {
        let large = 1 << 60;
        assert_eq!(status(Some(Integer(large)), Some(Integer(large))), Status::Optimal);
        assert_eq!(status(Some(Integer(large)), Some(Integer(large + 1))), Status::Feasible);
        assert_eq!(status(Some(Real(-100.0)), Some(Real(-100.0 + 9e-8))), Status::Optimal);
        assert_eq!(status(Some(Real(-100.0)), Some(Real(-100.0 + 2e-7))), Status::Feasible);
        assert_eq!(status(None, Some(Real(0.0))), Status::Unknown);
        assert_eq!(status(None, None), Status::Infeasible);
    }

    #[test]
    #[should_panic(expected = "unsound bound")]
    fn a_bound_below_the_value_is_a_bug() {
        status(Some(Real(2.0)), Some(Real(1.0)));
    }
}
