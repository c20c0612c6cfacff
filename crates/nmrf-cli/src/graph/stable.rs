//! `nmrf graph stable`: a maximum weight stable set.

use std::io::Write;

use anyhow::ensure;
use nmrf::mwss::{Method, stable_set, stable_set_of_most_vertices};

use super::input::GraphArgs;
use super::vertices::answer;
use crate::method_args::MethodArgs;
use crate::paths;
use crate::proof_args::ProofArgs;
use crate::solve_args::SolveArgs;
use crate::text::Ending;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// Of the heaviest sets, find one with the most vertices; only whole weights tie reliably
    #[arg(long, conflicts_with = "proof")]
    most_vertices: bool,
    #[command(flatten)]
    proof: ProofArgs,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    solve: SolveArgs,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    let options = args.method.options()?;
    ensure!(
        !args.most_vertices || options.method == Method::Auto,
        "--most-vertices needs --method auto"
    );
    paths::check([&args.graph.file], &args.proof.proof)?;
    args.proof.prepare(options.method)?;
    let mut proof = None;
    let printed = args.graph.for_each(&args.solve, out, |job, out| {
        ensure!(proof.take().is_none(), "--proof needs a file of one graph");
        let (graph, weights) = (&job.input.graph, &job.input.weights);
        let (found, seconds) = job.solve(|budget| {
            if args.proof.is_wanted() {
                let (outcome, own) = nmrf::stable_set_with_proof(graph, weights, budget)?;
                proof = Some(own);
                return Ok((outcome, None));
            }
            if args.most_vertices {
                let found = stable_set_of_most_vertices(graph, weights, budget);
                return Ok((found.outcome, Some(found.is_proved)));
            }
            anyhow::Ok((stable_set(graph, weights, &options, budget)?, None))
        });
        let (outcome, most_vertices) = found?;
        let ending = Ending::of(options.method, job.budget());
        Ok(answer(out, job, &args.solve, (&outcome, ending), most_vertices, seconds)?)
    });
    let is_missing = args.proof.is_wanted() && proof.is_none();
    args.proof.write(proof).and(printed)?;
    ensure!(!is_missing, "--proof needs a file of one graph, and this has none");
    Ok(())
}
