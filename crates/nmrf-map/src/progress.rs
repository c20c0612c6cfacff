//! Tells a budget's listener of each improvement, in the user's units.

use std::sync::Mutex;

use nmrf_core::{Budget, Progress, Scale, Weight};

pub(crate) struct Reporter {
    scale: Scale,
    budget: Budget,
    /// The value and the bound that were last reported.
    best: Mutex<(Option<Weight>, Weight)>,
}

impl Reporter {
    pub fn new(scale: Scale, budget: Budget) -> Self {
        Self { scale, budget, best: Mutex::new((None, Weight::MAX)) }
    }

    pub fn report(&self, value: Option<Weight>, bound: Weight) {
        let mut best = self.best.lock().expect("a progress listener panicked");
        let value = value.max(best.0);
        let bound = bound.min(best.1);
        if (value, bound) != *best {
            *best = (value, bound);
            self.budget.report(Progress {
                value: value.map(|value| self.scale.to_f64(value)),
                bound: self.scale.to_f64(bound),
            });
        }
    }
}
