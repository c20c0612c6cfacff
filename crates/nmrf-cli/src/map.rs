//! `nmrf map`: the most probable assignment.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use nmrf::mwss::Method;
use nmrf::{Evidence, Model, Objective, Options, Outcome};
use serde::Serialize;

use crate::method_args::MethodArgs;
use crate::model_args::ModelArgs;
use crate::solve_args::{Seconds, SolveArgs};
use crate::{json, note, text};

/// States without names are shown in rows of this many, up to a screenful.
const ROW: usize = 20;
const MOST_ROWS: usize = 25;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Also write the assignment as a UAI result file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    solve: SolveArgs,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    let (began, options) = (Instant::now(), args.method.options()?);
    args.output.iter().try_for_each(nmrf::io::check_writable)?;
    let (model, samples, session) = args.model.start(&args.solve, began)?;
    let (mut assignments, mut printed) = (Vec::new(), Ok(()));
    for (index, evidence) in samples.iter().enumerate() {
        let (outcome, seconds) =
            session.solve_share(samples.len() - index, |budget| match options.method {
                Method::Auto => Ok(nmrf::map(&model, evidence, &Options::default(), budget)),
                _ => nmrf::map_by_stable_set(&model, evidence, &options, budget),
            });
        let outcome = outcome?;
        printed = printed.and_then(|()| {
            if args.solve.json {
                json::write_line(out, Answer::new(&model, &outcome), seconds)?;
            } else {
                text::sample(out, index, samples.len())?;
                describe(out, &model, evidence, &outcome, seconds)?;
            }
            out.flush()
        });
        assignments.extend(outcome.solution().filter(|_| args.output.is_some()).cloned());
    }
    match &args.output {
        Some(path) if assignments.len() < samples.len() => {
            note(format_args!("note: {} is not written, as a solution is missing", path.display()))
        }
        Some(path) => {
            nmrf::io::write_atomically(path, |file| nmrf::io::write_mpe(file, &assignments))?
        }
        None => {}
    }
    Ok(printed?)
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    summary: json::Summary,
    sense: &'static str,
    assignment: Option<&'a Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<Option<serde_json::Map<String, serde_json::Value>>>,
}

impl<'a> Answer<'a> {
    fn new(model: &Model, outcome: &'a Outcome<Vec<usize>>) -> Self {
        let named = |(variable, &state)| {
            (model.variable_label(variable), model.state_label(variable, state).into())
        };
        let states = model.has_names().then(|| {
            outcome.solution().map(|assignment| assignment.iter().enumerate().map(named).collect())
        });
        Self {
            summary: json::Summary::in_terms_of(model.objective(), outcome),
            sense: model.objective().sense().name(),
            assignment: outcome.solution(),
            states,
        }
    }
}

fn describe(
    out: &mut impl Write,
    model: &Model,
    evidence: &Evidence,
    outcome: &Outcome<Vec<usize>>,
    seconds: Seconds,
) -> io::Result<()> {
    if let Some(assignment) = outcome.solution().filter(|assignment| !assignment.is_empty()) {
        if model.has_names() {
            list_named(out, model, evidence, assignment)
        } else {
            list_rows(out, assignment)
        }?;
        writeln!(out)?;
    }
    text::status(out, outcome.status())?;
    if model.objective() != Objective::LogProduct {
        text::sum(out, model.objective(), outcome.value())?;
    } else if let Some(value) = outcome.value() {
        let meaning =
            match (model.is_bayesian_network() && value.to_f64() <= 0.0, evidence.is_empty()) {
                (true, true) => "",
                (true, false) => " (jointly with the evidence)",
                (false, _) => " (not normalised: the product of all factors)",
            };
        text::field(out, "Probability", text::exponential(value.to_f64()) + meaning)?;
        text::field(out, "Natural log", text::number(value))?;
    } else if outcome.bound().is_none() {
        let given = if evidence.is_empty() { "" } else { " that agrees with the evidence" };
        text::field(out, "Probability", format_args!("0 for every assignment{given}"))?;
    }
    text::effort_in_terms_of(out, model.objective(), outcome, seconds)
}

fn list_named(
    out: &mut impl Write,
    model: &Model,
    evidence: &Evidence,
    assignment: &[usize],
) -> io::Result<()> {
    let width = (0..assignment.len())
        .map(|variable| model.variable_label(variable).chars().count())
        .max()
        .unwrap_or(0)
        .min(40);
    assignment.iter().enumerate().try_for_each(|(variable, &state)| {
        let mark = if evidence.state(variable).is_some() { "  (observed)" } else { "" };
        writeln!(
            out,
            "{:<width$}  {}{mark}",
            model.variable_label(variable),
            model.state_label(variable, state)
        )
    })
}

fn list_rows(out: &mut impl Write, assignment: &[usize]) -> io::Result<()> {
    let width = assignment.iter().max().map_or(1, |state| state.to_string().len());
    text::field(out, "Variables", "States")?;
    for (row, states) in assignment.chunks(ROW).take(MOST_ROWS).enumerate() {
        let words: Vec<String> = states.iter().map(|state| format!("{state:>width$}")).collect();
        text::field(
            out,
            &format!("{}-{}", row * ROW, row * ROW + states.len() - 1),
            words.join(" "),
        )?;
    }
    match assignment.len().saturating_sub(ROW * MOST_ROWS) {
        0 => Ok(()),
        rest => writeln!(out, "and {rest} more; --json and --output give all"),
    }
}
