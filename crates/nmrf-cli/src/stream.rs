//! Prints a better solution while the solver goes on.

use std::io::Write;
use std::time::Instant;

use nmrf::report::describe_progress;
use nmrf::{Number, Objective, Outcome, Progress};
use serde::Serialize;

use crate::output::Output;

/// Prints `report` as a line of JSON, or else a line for people with the value and the bound of `found`.
pub fn print_found(
    out: &mut Output,
    found: &Outcome<Vec<usize>>,
    objective: Option<Objective>,
    began: Instant,
    report: Option<impl Serialize>,
) -> anyhow::Result<()> {
    if let Some(report) = report {
        serde_json::to_writer(&mut *out, &report).map_err(std::io::Error::from)?;
        writeln!(out)?;
    } else {
        let bound = found.bound().map_or(f64::NEG_INFINITY, Number::to_f64);
        let progress = Progress { value: found.value().map(Number::to_f64), bound };
        let seconds = began.elapsed().as_secs_f64();
        writeln!(out, "{seconds:7.2} s  {}", describe_progress(progress, objective))?;
    }
    Ok(out.flush()?)
}
