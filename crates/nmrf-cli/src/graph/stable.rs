//! `nmrf graph stable`: a maximum weight stable set.

use anyhow::ensure;
use nmrf::mwss::{Method, stable_set, stable_set_of_most_vertices};
use nmrf::report::{Ending, VertexSetReport};

use super::input::GraphArgs;
use crate::method_args::MethodArgs;
use crate::output::{Output, print};
use crate::paths;
use crate::proof_args::ProofArgs;
use crate::solve_args::SolveArgs;
use crate::stats_args::StatsArgs;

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
    #[command(flatten)]
    stats: StatsArgs,
}

pub fn run(args: &Args, out: &mut Output) -> anyhow::Result<()> {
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
                let (outcome, argument) = nmrf::stable_set_with_proof(graph, weights, budget)?;
                proof = Some(argument);
                return Ok((outcome, None));
            }
            if args.most_vertices {
                let found = stable_set_of_most_vertices(graph, weights, budget);
                return Ok((found.outcome, Some(found.is_proved)));
            }
            anyhow::Ok((stable_set(graph, weights, &options, budget)?, None))
        });
        let (outcome, most_vertices) = found?;
        let mut report = VertexSetReport::new(outcome, job.input.first_vertex);
        report.ending = Ending::of(options.method, job.budget());
        report.has_most_vertices = most_vertices;
        report.shows_statistics = args.stats.is_wanted;
        report.seconds = Some(seconds);
        Ok(print(out, &report, args.solve.json)?)
    });
    let is_missing = args.proof.is_wanted() && proof.is_none();
    args.proof.write(proof).and(printed)?;
    ensure!(!is_missing, "--proof needs a file of one graph, and this has none");
    Ok(())
}
