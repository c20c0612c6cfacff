//! Solves a model again, more finely, where huge numbers have made the scale coarse.
//!
//! Two things make it finer. Entries that no good assignment can afford are forbidden, and what all
//! assignments pay is moved out of the tables by [rebasing](Rebased).

use std::sync::OnceLock;
use std::time::Duration;

use super::{Rounding, Tolerance};
use crate::{Budget, Evidence, Model, Network, Outcome, Quantization, Rebased, Rebasing, Status};

/// Makes the networks of a model, each as fine as what is known of its optimum allows.
#[derive(Debug)]
pub struct Refiner<'a> {
    model: &'a Model,
    evidence: &'a Evidence,
    budget: Budget,
    rebasing: Rebasing,
    /// Made when it is first needed. `None` if that is not allowed, or the budget ran out.
    rebased: OnceLock<Option<Rebased>>,
}

impl<'a> Refiner<'a> {
    /// The refiner of `model` given `evidence`. All its calls share `budget`, from now.
    pub fn new(model: &'a Model, evidence: &'a Evidence, budget: &Budget) -> Self {
        Self {
            model,
            evidence,
            budget: budget.start(),
            rebasing: Rebasing::Deep,
            rebased: OnceLock::new(),
        }
    }

    /// The same, but each network has the model's own tables, as a proof needs.
    #[must_use]
    pub fn without_rebasing(self) -> Self {
        Self { rebased: OnceLock::from(None), ..self }
    }

    /// The same, but each network has the model's own scopes, and so an NMRF of the same kind.
    #[must_use]
    pub fn without_elimination(self) -> Self {
        Self { rebasing: Rebasing::Shallow, ..self }
    }

    /// A network of all assignments.
    pub fn whole(&self) -> (Network, Quantization) {
        self.or_rebased(Network::from_model(self.model, self.evidence), None)
    }

    /// A network of the assignments that are at least as good as `assignment`.
    pub fn above(&self, assignment: &[usize]) -> (Network, Quantization) {
        self.near(assignment, 0.0)
    }

    /// A network of the assignments that score at most `window` less than `assignment`.
    pub fn near(&self, assignment: &[usize], window: f64) -> (Network, Quantization) {
        let least = self.model.score(assignment) - window;
        let plain = Network::from_model_above(self.model, self.evidence, least);
        self.or_rebased(plain, Some((assignment, window)))
    }

    /// The network [`above`](Self::above) `assignment`, if `rounding` is too coarse for that assignment
    /// and this one is much finer.
    pub fn finer(
        &self,
        rounding: &Rounding,
        assignment: &[usize],
    ) -> Option<(Network, Quantization)> {
        if !rounding.is_worth_refining(self.model.score(assignment)) {
            return None;
        }
        Some(self.above(assignment))
            .filter(|finer| finer.1.fixed_point().is_much_finer_than(rounding))
    }

    /// `plain`, unless it is coarse and the rebased model gives a much finer network.
    fn or_rebased(
        &self,
        plain: (Network, Quantization),
        above: Option<(&[usize], f64)>,
    ) -> (Network, Quantization) {
        let rounding = plain.1.fixed_point();
        let is_coarse = match above {
            Some((assignment, _)) => rounding.is_worth_refining(self.model.score(assignment)),
            None => plain.1.is_coarse(&plain.0, Tolerance::COARSE),
        };
        if !is_coarse {
            return plain;
        }
        let rebase = || {
            Rebased::new(self.model, self.evidence, self.rebasing, &mut self.budget.meter()).ok()
        };
        let Some(rebased) = self.rebased.get_or_init(rebase) else { return plain };
        let least = above.map_or(f64::NEG_INFINITY, |(assignment, window)| {
            rebased.model().score(assignment) - window
        });
        let finer = Network::from_rebased(rebased, self.evidence, least, rounding.tolerance());
        if finer.1.fixed_point().is_much_finer_than(&rounding) { finer } else { plain }
    }

    /// Calls `solve` on a network of the model, and again on finer ones while rounding is too coarse.
    /// The outcome is no worse than `start`.
    ///
    /// # Errors
    /// If `solve` fails.
    pub fn solve<E>(
        &self,
        start: Option<&[usize]>,
        mut solve: impl FnMut(Network, Quantization, &Budget) -> Result<Outcome<Vec<usize>>, E>,
    ) -> Result<Outcome<Vec<usize>>, E> {
        let mut attempt = |(network, quantization): (Network, Quantization), budget: &Budget| {
            let rounding = quantization.fixed_point();
            let outcome = solve(network, quantization, &rounding.reporting(budget))?;
            Ok((outcome, rounding))
        };
        let (network, quantization) = Network::from_model(self.model, self.evidence);
        // Huge penalties force a coarse scale, so first try to do without them.
        let hard = quantization.without_penalties(self.model, self.evidence, &network);
        let (mut outcome, mut rounding) = match hard {
            None => attempt(self.or_rebased((network, quantization), None), &self.budget)?,
            Some(hard) => {
                // That may find no solution in time, so a little of the time goes to one that pays penalties.
                let scouted = attempt((network.clone(), quantization), &self.scouting())?.0;
                let (mut outcome, mut rounding) = attempt(hard, &self.budget)?;
                if outcome.status() == Status::Infeasible {
                    let whole = self.or_rebased((network, quantization), None);
                    (outcome, rounding) = attempt(whole, &self.budget)?;
                }
                (outcome.with_fallback(scouted), rounding)
            }
        };
        outcome = outcome.no_worse_than(start, self.model, self.evidence);
        // A solution shows which penalties no better one can afford.
        while rounding.excess() > 0.0
            && !self.budget.is_exhausted()
            && let Some(solution) = outcome.solution()
            && outcome.value().is_some_and(|value| rounding.is_worth_refining(value.to_f64()))
            && let Some(finer) = self.finer(&rounding, solution)
        {
            let (found, finer_rounding) = attempt(finer, &self.budget)?;
            rounding = finer_rounding;
            // The solution is in the finer network, unless it is within rounding of the cutoff.
            if found.status() != Status::Infeasible {
                outcome = found.with_fallback(outcome);
            }
        }
        Ok(outcome)
    }

    /// Without a time limit, it is only what a solver finds before it first looks at the clock.
    fn scouting(&self) -> Budget {
        match self.budget.remaining() {
            Some(_) => self.budget.share(1.0 / 8.0),
            None => self.budget.clone().with_time_limit(Duration::ZERO),
        }
    }
}

impl Outcome<Vec<usize>> {
    /// This outcome for `model`, with `start` as its solution if that is better on the user's own numbers.
    /// Evidence overrides the start.
    ///
    /// # Panics
    /// If `start` is not an assignment of the model.
    #[doc(hidden)]
    pub fn no_worse_than(
        self,
        start: Option<&[usize]>,
        model: &Model,
        evidence: &Evidence,
    ) -> Self {
        let Some(start) = start else { return self };
        assert_eq!(
            start.len(),
            model.variable_count(),
            "the start is not an assignment of this model"
        );
        let mut start = start.to_vec();
        for (variable, state) in evidence.iter() {
            start[variable] = state;
        }
        let score = model.fine_score(&start);
        self.with_candidate(start, score)
    }
}
