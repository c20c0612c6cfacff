//! `nmrf map`: the most probable assignment.

mod answer;
mod findings;
mod top;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use nmrf::mwss::Method;
use nmrf::proof::Proof;
use nmrf::{Budget, Evidence, Model, Options};

use crate::method_args::MethodArgs;
use crate::model_args::ModelArgs;
use crate::proof_args::ProofArgs;
use crate::solve_args::SolveArgs;
use crate::{ctrl_c, json, note, paths, text};
use answer::Answer;
use findings::Findings;
use top::Top;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// List the K best assignments in order, each as its difference from the best
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..=1_000_000), allow_negative_numbers = true, conflicts_with = "proof")]
    top: Option<u32>,
    /// Start from the assignment in a UAI result file, such as --output writes, or in a solution file of toulbar2
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Also write the assignment as a UAI result file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    proof: ProofArgs,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    solve: SolveArgs,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    let (began, options) = (Instant::now(), args.method.options()?);
    ensure!(
        options.method == Method::Auto || (args.top.is_none() && args.start.is_none()),
        "--top and --start need --method auto"
    );
    paths::check(args.model.paths(), args.output.iter().chain(&args.proof.proof))?;
    // The answer may replace the start, so that one run goes on from the last.
    paths::check(args.model.paths().chain(&args.start), &args.proof.proof)?;
    args.proof.prepare(options.method)?;
    let (model, samples, session) = args.model.start(&args.solve, began)?;
    ensure!(!args.proof.is_wanted() || samples.len() == 1, "--proof needs one sample of evidence");
    let starts = args.starts(&model, samples.len())?;
    let (mut assignments, mut printed) = (Vec::new(), Ok(()));
    for (index, (evidence, start)) in samples.iter().zip(starts.iter().cycle()).enumerate() {
        let (answer, seconds) = session.solve_share(samples.len() - index, |budget| {
            args.answer((&model, evidence), (&options, start), budget)
        });
        let (answer, proof) = answer?;
        printed = printed.and_then(|()| {
            if args.solve.json {
                json::write_line(out, answer.json(), seconds)?;
            } else {
                text::sample(out, index, samples.len())?;
                answer.describe(out, seconds)?;
            }
            out.flush()
        });
        args.proof.write(proof)?;
        assignments.extend(answer.outcome.solution().filter(|_| args.output.is_some()).cloned());
    }
    match &args.output {
        Some(path) if assignments.len() < samples.len() => {
            note(format_args!("note: {} is not written, as a solution is missing", path.display()))
        }
        Some(path) => ctrl_c::write_file(path, |file| nmrf::io::write_mpe(file, &assignments))?,
        None => {}
    }
    Ok(printed?)
}

impl Args {
    /// The options for all of the `samples` of evidence, or for each in turn.
    fn starts(&self, model: &Model, samples: usize) -> anyhow::Result<Vec<Options>> {
        let Some(path) = &self.start else { return Ok(vec![Options::default()]) };
        let starts = nmrf::io::read_mpe(path, model)?;
        ensure!(
            starts.len() == 1 || starts.len() == samples,
            "{}: expected one assignment, or one for each of the {samples} samples of evidence; found {}",
            path.display(),
            starts.len()
        );
        Ok(starts.iter().map(|start| Options::default().with_start(start)).collect())
    }

    fn answer<'a>(
        &self,
        (model, evidence): (&'a Model, &'a Evidence),
        (method, options): (&nmrf::mwss::Options, &Options),
        budget: &Budget,
    ) -> anyhow::Result<(Answer<'a>, Option<Proof>)> {
        let (began, mut proof) = (Instant::now(), None);
        let (outcome, top) = match (self.top, method.method) {
            (Some(count), _) => {
                let ranking = nmrf::ranking(model, evidence, options, budget);
                let (outcome, top) = Top::new(ranking.top(count as usize));
                (outcome, Some(top))
            }
            (None, Method::Auto) if self.proof.is_wanted() => {
                let (outcome, own) = nmrf::map_with_proof(model, evidence, options, budget);
                proof = Some(own);
                (outcome, None)
            }
            (None, Method::Auto) => (nmrf::map(model, evidence, options, budget), None),
            (None, _) => (nmrf::map_by_stable_set(model, evidence, method, budget)?, None),
        };
        let ending = text::Ending::of(method.method, budget);
        let findings = Findings::new((model, evidence), &outcome, (began.elapsed(), budget));
        Ok((Answer { model, evidence, outcome, ending, findings, top }, proof))
    }
}
