//! One answer of `nmrf map`, as JSON and for people.

use std::io::{self, Write};

use nmrf::{Evidence, Model, Outcome};
use serde::Serialize;

use super::findings::Findings;
use super::top::Top;
use crate::solve_args::Seconds;
use crate::{json, text};

/// States without names are shown in rows of this many, up to a screenful.
const ROW: usize = 20;
const MOST_ROWS: usize = 25;

pub struct Answer<'a> {
    pub model: &'a Model,
    pub evidence: &'a Evidence,
    pub outcome: Outcome<Vec<usize>>,
    pub ending: text::Ending,
    pub findings: Findings,
    pub top: Option<Top>,
}

#[derive(Serialize)]
struct Fields<'a, S> {
    #[serde(flatten)]
    summary: json::Summary,
    sense: &'static str,
    assignment: Option<&'a Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<Option<serde_json::Map<String, serde_json::Value>>>,
    #[serde(flatten)]
    findings: &'a Findings,
    #[serde(skip_serializing_if = "Option::is_none")]
    solutions: Option<S>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exhaustive: Option<bool>,
}

impl Answer<'_> {
    pub fn json(&self) -> impl Serialize {
        let Self { model, outcome, findings, top, .. } = self;
        let named = |(variable, &state)| {
            (model.variable_label(variable), model.state_label(variable, state).into())
        };
        let states = model.has_names().then(|| {
            outcome.solution().map(|assignment| assignment.iter().enumerate().map(named).collect())
        });
        Fields {
            summary: json::Summary::in_terms_of(model.objective(), outcome),
            sense: model.objective().sense().name(),
            assignment: outcome.solution(),
            states,
            findings,
            solutions: top.as_ref().map(|top| top.json(model.objective(), self.log_z())),
            exhaustive: top.as_ref().map(|top| top.is_exhaustive),
        }
    }

    /// The log of the evidence's probability, if the posterior is known.
    fn log_z(&self) -> Option<f64> {
        Some(self.outcome.value()?.to_f64() - self.findings.log_posterior?)
    }

    pub fn describe(&self, out: &mut impl Write, seconds: Seconds) -> io::Result<()> {
        let Self { model, evidence, outcome, ending, findings, top } = self;
        if let Some(assignment) = outcome.solution().filter(|assignment| !assignment.is_empty()) {
            if model.has_names() {
                self.list_named(out, assignment)
            } else {
                self.list_rows(out, assignment)
            }?;
            writeln!(out)?;
        }
        text::status(out, outcome.status(), *ending)?;
        text::worth(out, (model, evidence), outcome)?;
        findings.describe(out, model, evidence)?;
        text::effort(out, Some(model.objective()), outcome, seconds)?;
        top.iter().try_for_each(|top| top.describe(out, model, self.log_z()))
    }

    /// A star for a variable that is proved although the whole is not.
    fn star(&self, variable: usize) -> Option<&'static str> {
        let is_proved = self.findings.proved.as_ref()?[variable];
        (is_proved && self.evidence.state(variable).is_none()).then_some("*")
    }

    fn list_named(&self, out: &mut impl Write, assignment: &[usize]) -> io::Result<()> {
        let label = |variable| self.model.variable_label(variable);
        let width = (0..assignment.len()).map(|own| label(own).chars().count()).max();
        let width = width.unwrap_or(0).min(40);
        assignment.iter().enumerate().try_for_each(|(variable, &state)| {
            let mark = self.evidence.state(variable).map(|_| "(observed)").or(self.star(variable));
            let mark = mark.map_or(String::new(), |mark| format!("  {mark}"));
            let state = self.model.state_label(variable, state);
            writeln!(out, "{:<width$}  {state}{mark}", label(variable))
        })
    }

    fn list_rows(&self, out: &mut impl Write, assignment: &[usize]) -> io::Result<()> {
        let width = assignment.iter().max().map_or(1, |state| state.to_string().len());
        let has_stars = (0..assignment.len()).any(|variable| self.star(variable).is_some());
        let blank = if has_stars { " " } else { "" };
        text::field(out, "Variables", "States")?;
        for (row, states) in assignment.chunks(ROW).take(MOST_ROWS).enumerate() {
            let word = |(state, own)| format!("{state:>width$}{}", self.star(own).unwrap_or(blank));
            let words = Vec::from_iter(states.iter().zip(row * ROW..).map(word));
            let range = format!("{}-{}", row * ROW, row * ROW + states.len() - 1);
            text::field(out, &range, words.join(" ").trim_end())?;
        }
        match assignment.len().saturating_sub(ROW * MOST_ROWS) {
            0 => Ok(()),
            rest => writeln!(out, "and {rest} more; --json and --output give all"),
        }
    }
}
