//! `nmrf check`: replays a proof against the original file.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{anyhow, bail, ensure};
use nmrf::proof::{CheckError, StableSetModel};
use nmrf::report::{CheckReport, Seconds};
use nmrf::{Budget, Evidence, Model, Outcome};

use crate::format::Format;
use crate::model_args::GivenArgs;
use crate::output::{Output, print};
use crate::solve_args::SolveArgs;
use crate::{note, paths};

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
enum Verdict {
    Model { model: Box<Model>, evidence: Evidence, outcome: Outcome<Vec<usize>> },
    Graph { outcome: Outcome<Vec<usize>>, first_vertex: usize },
}

pub fn run(args: &Args, out: &mut Output) -> anyhow::Result<ExitCode> {
    let (began, mut read) = (Instant::now(), 0.0);
    let verdict =
        args.replay(&args.solve.limits(began), || read = began.elapsed().as_secs_f64())?;
    let seconds = Seconds { read, solve: began.elapsed().as_secs_f64() - read };
    let name = args.proof.display();
    let mut report = match &verdict {
        Ok(Verdict::Model { model, evidence, outcome }) => {
            CheckReport::of_model(model, evidence, outcome.clone())
        }
        Ok(Verdict::Graph { outcome, first_vertex }) => {
            CheckReport::of_graph(outcome.clone(), *first_vertex)
        }
        Err(error @ CheckError::Invalid { .. }) => CheckReport::invalid(format!("{name}: {error}")),
        Err(error @ CheckError::Exhausted { what, .. }) => {
            bail!("{name}: {error}; raise --{what}-limit")
        }
        Err(error) => bail!("{name}: {error}"),
    };
    report.seconds = Some(seconds);
    let printed = print(out, &report, args.solve.json).and_then(|()| out.flush());
    // Whatever becomes of standard output, a proof that fails must not exit with success.
    let Err(reason) = report.verdict else { return Ok(printed.map(|()| ExitCode::SUCCESS)?) };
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
                Ok(outcome.map(|outcome| Verdict::Model {
                    model: Box::new(model),
                    evidence,
                    outcome,
                }))
            }
            Format::Graph(format) => {
                ensure!(
                    self.given.is_empty(),
                    "evidence and table orders are for models, not graphs"
                );
                let input = nmrf::io::read_graph(&self.file, Some(format))?;
                let problem = StableSetModel::new(&input.weights, input.graph.edges())
                    .map_err(|error| anyhow!("{}: {error}", self.file.display()))?;
                let verdict = |outcome| Verdict::Graph {
                    outcome: problem.decode(&outcome),
                    first_vertex: input.first_vertex,
                };
                Ok(check(problem.model(), &Evidence::new()).map(verdict))
            }
        }
    }
}
