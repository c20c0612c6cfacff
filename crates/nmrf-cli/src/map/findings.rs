//! What `nmrf map` adds to an answer: its posterior, its proved states, or why there is none.

use std::io::{self, Write};
use std::time::Duration;

use nmrf::{Budget, Conflict, Evidence, Model, Outcome, Status};
use serde::Serialize;

use crate::text;

/// After a stop, the findings may take this fraction of the solver's time again, and at least so long.
const GRACE: (u32, Duration) = (20, Duration::from_millis(20));
/// A person is shown no more of a conflict's factors than this.
const MOST_FACTORS: usize = 12;

#[derive(Serialize)]
pub struct Findings {
    #[serde(skip_serializing_if = "Option::is_none")]
    posterior: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_posterior: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proved: Option<Vec<bool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<Clash>,
}

#[derive(Serialize)]
struct Clash {
    observations: Vec<(usize, usize)>,
    factors: Vec<usize>,
    minimal: bool,
}

impl Findings {
    /// The findings for an `outcome` that took the time `spent` out of `budget`.
    pub fn new(
        (model, evidence): (&Model, &Evidence),
        outcome: &Outcome<Vec<usize>>,
        (spent, budget): (Duration, &Budget),
    ) -> Self {
        let grace = Budget::default()
            .with_memory_limit(budget.memory())
            .with_time_limit((spent / GRACE.0).max(GRACE.1))
            .start();
        let budget = if budget.is_exhausted() { &grace } else { budget };
        let proved = (outcome.status() == Status::Feasible)
            .then(|| nmrf::proved_states(model, evidence, outcome, budget));
        let log_posterior = (!evidence.is_empty())
            .then(|| nmrf::log_posterior(model, evidence, outcome, budget))
            .flatten();
        let conflict = (outcome.status() == Status::Infeasible)
            .then(|| nmrf::conflict(model, evidence, budget))
            .flatten()
            .map(|Conflict { observations, factors, is_minimal, .. }| Clash {
                observations: observations.iter().collect(),
                factors,
                minimal: is_minimal,
            });
        Self { posterior: log_posterior.map(f64::exp), log_posterior, proved, conflict }
    }

    pub fn describe(
        &self,
        out: &mut impl Write,
        model: &Model,
        evidence: &Evidence,
    ) -> io::Result<()> {
        if let Some(log) = self.log_posterior {
            text::field(out, "Posterior", text::exponential(log) + " (given the evidence)")?;
        }
        if let Some(proved) = &self.proved {
            let observed = evidence.iter().len();
            let count = proved.iter().filter(|&&own| own).count() - observed;
            let kind = if observed > 0 { "unobserved " } else { "" };
            let mark =
                if count > 0 { ", marked *: one best assignment has all their states" } else { "" };
            let all = proved.len() - observed;
            text::field(out, "Proved", format_args!("{count} of {all} {kind}variables{mark}"))?;
        }
        self.conflict.iter().try_for_each(|clash| clash.describe(out, model, evidence))
    }
}

impl Clash {
    fn describe(&self, out: &mut impl Write, model: &Model, evidence: &Evidence) -> io::Result<()> {
        let observations = text::states(model, self.observations.iter().copied());
        let doubt = if self.minimal { "" } else { " (stopped before proving that all are needed)" };
        if !self.observations.is_empty() {
            text::field(out, "Conflict", observations + doubt)?;
        } else if !evidence.is_empty() {
            text::field(out, "Conflict", "the model has no solution even without the evidence")?;
        }
        let scope = |&factor: &usize| {
            let labels = model.graph().scope(factor).iter().map(|&own| model.variable_label(own));
            format!("({})", Vec::from_iter(labels).join(", "))
        };
        let scopes = Vec::from_iter(self.factors.iter().take(MOST_FACTORS).map(scope)).join(", ");
        let cause = match self.factors.len() {
            0 if self.minimal => "the limit on the total".to_owned(),
            0 => return Ok(()),
            1 => format!("the factor on {scopes}"),
            2..=MOST_FACTORS => format!("the factors on {scopes}"),
            count => format!("the factors on {scopes}, and {} more", count - MOST_FACTORS),
        };
        text::field(out, "Ruled out by", cause)
    }
}
