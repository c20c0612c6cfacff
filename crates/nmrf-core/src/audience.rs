//! Who hears of a call's progress, and when they have heard enough.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Outcome, RELATIVE_GAP, Sum};

/// Where a running solver stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The value of the best solution so far.
    pub value: Option<f64>,
    /// No solution is better than this.
    pub bound: f64,
}

type SolutionListener = dyn Fn(&Outcome<Vec<usize>>) + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Audience {
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub solutions: Option<Arc<SolutionListener>>,
    pub gap: Option<f64>,
    pub target: Option<f64>,
    pub terms: Terms,
    /// `None` until a call begins.
    pub call: Option<Arc<Call>>,
}

/// How the numbers that a solver reports become the caller's.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub unit: f64,
    pub origin: f64,
    /// The most by which a value is overstated.
    pub excess: f64,
}

impl Default for Terms {
    fn default() -> Self {
        Self { unit: 1.0, origin: 0.0, excess: 0.0 }
    }
}

/// What has been heard of one call.
#[derive(Default)]
pub(crate) struct Call {
    is_enough: AtomicBool,
    best: Mutex<Option<Sum>>,
}

impl Audience {
    /// Whether it has to remember anything of a call, and none has begun.
    pub fn awaits_call(&self) -> bool {
        self.call.is_none() && (self.solutions.is_some() || self.gap.or(self.target).is_some())
    }

    pub fn has_heard_enough(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.is_enough.load(Ordering::Relaxed))
    }

    pub fn hear(&self, progress: Progress) {
        let Terms { unit, origin, excess } = self.terms;
        let value = progress.value.map(|value| origin + unit * value);
        let bound = origin + unit * progress.bound;
        if let Some(listener) = &self.progress {
            listener(Progress { value, bound });
        }
        if let (Some(call), Some(value)) = (&self.call, value)
            && self.is_enough(value - excess, bound)
        {
            call.is_enough.store(true, Ordering::Relaxed);
        }
    }

    fn is_enough(&self, value: f64, bound: f64) -> bool {
        // Colours are minimised, so their bound is below their number.
        let direction = if bound < value { -1.0 } else { 1.0 };
        let reaches =
            |target: f64| direction * (target - value) <= 1e-3 * RELATIVE_GAP * target.abs();
        self.gap.is_some_and(|gap| (bound - value).abs() <= gap * value.abs())
            || self.target.is_some_and(reaches)
    }

    /// Passes `outcome` on if its solution is the best of this call so far.
    pub fn hear_solution(&self, outcome: &Outcome<Vec<usize>>) {
        let (Some(listener), Some(call)) = (&self.solutions, &self.call) else { return };
        let Some(value) = outcome.fine_value() else { return };
        let mut best = call.best.lock().unwrap_or_else(PoisonError::into_inner);
        if best.is_none_or(|best| value.exceeds(best)) {
            *best = Some(value);
            listener(outcome);
        }
    }
}
