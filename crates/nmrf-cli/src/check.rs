//! `nmrf check`: replays a proof against the original file.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{anyhow, bail, ensure};
use nmrf::proof::{CheckError, StableSetModel};
use nmrf::{Budget, Evidence, Model, Number, Objective, Outcome, Status};
use serde::Serialize;

use crate::format::Format;
use crate::model_args::GivenArgs;
use crate::solve_args::{Seconds, SolveArgs};
use crate::{json, note, paths, text};

#[derive(clap::Args)]
pub struct Args {
    /// The model or graph that was solved
    file: PathBuf,
    /// The file that --proof wrote; `-` is standard input
    proof: PathBuf,
    /// The format of the model or graph, whatever its name says
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    given: GivenArgs,
    #[command(flatten)]
    solve: SolveArgs,
}

/// What a valid proof establishes.
struct Verdict {
    outcome: Outcome<Vec<usize>>,
    /// `None` for a graph, whose solution lists vertices.
    problem: Option<(Model, Evidence)>,
}

impl Verdict {
    fn objective(&self) -> Option<Objective> {
        self.problem.as_ref().map(|(model, _)| model.objective())
    }
}

#[derive(Serialize)]
struct Answer<'a> {
    valid: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(flatten)]
    summary: Option<json::Summary>,
    #[serde(flatten)]
    solution: serde_json::Map<String, serde_json::Value>,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let (began, mut read) = (Instant::now(), 0.0);
    let verdict =
        args.replay(&args.solve.limits(began), || read = began.elapsed().as_secs_f64())?;
    let seconds = Seconds { read, solve: began.elapsed().as_secs_f64() - read };
    let name = args.proof.display();
    let verdict = match verdict {
        Ok(verdict) => Ok(verdict),
        Err(error @ CheckError::Invalid { .. }) => Err(format!("{name}: {error}")),
        Err(error @ CheckError::Exhausted { what, .. }) => {
            bail!("{name}: {error}; raise --{what}-limit")
        }
        Err(error) => bail!("{name}: {error}"),
    };
    let printed = match &verdict {
        _ if args.solve.json => json::write_line(out, Answer::new(&verdict), seconds),
        Ok(verdict) => describe(out, verdict, seconds),
        Err(_) => text::field(out, "Proof", "NOT VALID"),
    };
    let printed = printed.and_then(|()| out.flush());
    // Whatever becomes of standard output, a proof that fails must not exit with success.
    let Err(reason) = verdict else { return Ok(printed.map(|()| ExitCode::SUCCESS)?) };
    note(format_args!("error: {reason}"));
    Ok(ExitCode::from(1))
}

impl Args {
    /// Reads the model or graph, calls `done_reading`, and checks the proof.
    fn replay(
        &self,
        budget: &Budget,
        done_reading: impl FnOnce(),
    ) -> anyhow::Result<Result<Verdict, CheckError>> {
        paths::check([&self.file, &self.proof].into_iter().chain(&self.given.evidence), [])?;
        ensure!(
            self.format.or(Format::from_path(&self.file)).is_some()
                || Format::from_path(&self.proof).is_none(),
            "{}: the model or graph comes first, and then the proof",
            self.proof.display()
        );
        let proof = nmrf::io::read_text(&self.proof)?;
        let check = |model: &Model, evidence: &Evidence| {
            done_reading();
            nmrf::proof::check(model, evidence, proof, budget)
        };
        match Format::choose(self.format, &self.file, "--format")? {
            Format::Model(format) => {
                let (model, mut samples) =
                    self.given.read(&self.file, Some(format), budget.clone())?;
                ensure!(
                    samples.len() == 1,
                    "a proof is for one sample of evidence, and there are {}",
                    samples.len()
                );
                let evidence = samples.remove(0);
                let outcome = check(&model, &evidence);
                Ok(outcome.map(|outcome| Verdict { outcome, problem: Some((model, evidence)) }))
            }
            Format::Graph(format) => {
                ensure!(
                    self.given.is_empty(),
                    "evidence and table orders are for models, not graphs"
                );
                let input = nmrf::io::read_graph(&self.file, Some(format))?;
                let problem = StableSetModel::new(&input.weights, input.graph.edges())
                    .map_err(|error| anyhow!("{}: {error}", self.file.display()))?;
                let numbered =
                    |set: Vec<usize>| set.iter().map(|own| own + input.first_vertex).collect();
                let verdict = |outcome| Verdict {
                    outcome: problem.decode(&outcome).map(numbered),
                    problem: None,
                };
                Ok(check(problem.model(), &Evidence::new()).map(verdict))
            }
        }
    }
}

impl<'a> Answer<'a> {
    fn new(verdict: &'a Result<Verdict, String>) -> Self {
        let mut solution = serde_json::Map::new();
        let summary = verdict.as_ref().ok().map(|verdict| {
            let (outcome, objective) = (&verdict.outcome, verdict.objective());
            solution.extend(objective.map(|own| ("sense".to_owned(), own.sense().name().into())));
            let key = if objective.is_some() { "assignment" } else { "vertices" };
            solution.insert(key.to_owned(), outcome.solution().cloned().into());
            json::Summary::in_terms_of(objective.unwrap_or_default(), outcome).without_route()
        });
        let reason = verdict.as_ref().err().map(String::as_str);
        Self { valid: verdict.is_ok(), reason, summary, solution }
    }
}

fn describe(out: &mut impl Write, verdict: &Verdict, seconds: Seconds) -> io::Result<()> {
    let Verdict { outcome, problem } = verdict;
    text::field(out, "Proof", "valid")?;
    let meaning = match outcome.status() {
        Status::Optimal => "nothing is better than its solution",
        Status::Infeasible => "there is no solution",
        Status::Feasible | Status::Unknown => "nothing is better than its bound",
    };
    text::field(out, "Status", format_args!("{}: {meaning}", outcome.status()))?;
    let terms = verdict.objective().unwrap_or_default();
    match (problem, outcome.value()) {
        (Some((model, evidence)), _) => text::worth(out, (model, evidence), outcome)?,
        (None, Some(value)) => text::field(out, "Weight", text::number(value))?,
        (None, None) => {}
    }
    if let Some(bound) = outcome.bound().filter(|_| outcome.status() != Status::Optimal) {
        text::field(out, "Bound", text::value(terms, bound))?;
    }
    match terms.value(Number::Real(outcome.rounding())).to_f64().abs() {
        0.0 => text::field(out, "Rounding", "none")?,
        most => {
            text::field(out, "Rounding", format_args!("moves no value by more than {most:.1e}"))?
        }
    }
    let [read, check] = [seconds.read, seconds.solve].map(text::duration);
    text::field(out, "Time", format_args!("{read} reading, {check} checking"))
}
