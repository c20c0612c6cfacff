//! The JSON that all commands share.

use std::io::Write;

use nmrf::{Number, Objective, Outcome};
use serde::Serialize;
use serde_json::Value;

use crate::solve_args::Seconds;

/// The fields that every outcome has. Flatten it into a command's own object.
#[derive(Serialize)]
pub struct Summary {
    status: String,
    value: Value,
    bound: Value,
    rounding: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<Vec<&'static str>>,
}

impl Summary {
    pub fn new<S>(outcome: &Outcome<S>) -> Self {
        Self::in_terms_of(Objective::default(), outcome)
    }

    /// With scores as the values that they stand for.
    pub fn in_terms_of<S>(objective: Objective, outcome: &Outcome<S>) -> Self {
        let value = |score: Option<Number>| number(score.map(|score| objective.value(score)));
        Self {
            status: outcome.status().to_string(),
            value: value(outcome.value()),
            bound: value(outcome.bound()),
            rounding: outcome.rounding() / objective.scale(),
            route: Some(outcome.route().iter().map(|stage| stage.name()).collect()),
        }
    }

    /// For an outcome that no solver produced.
    pub fn without_route(self) -> Self {
        Self { route: None, ..self }
    }
}

/// Integers stay exact; a number that is absent or infinite is `null`.
pub fn number(number: Option<Number>) -> Value {
    match number {
        Some(Number::Integer(value)) => value.into(),
        Some(Number::Real(value)) => value.into(),
        None => Value::Null,
    }
}

/// Writes the fields of `answer`, and the times, as one object on one line.
pub fn write_line(
    out: &mut impl Write,
    answer: impl Serialize,
    seconds: Seconds,
) -> std::io::Result<()> {
    #[derive(Serialize)]
    struct Line<T> {
        #[serde(flatten)]
        answer: T,
        seconds: Seconds,
    }
    serde_json::to_writer(&mut *out, &Line { answer, seconds })?;
    writeln!(out)
}
