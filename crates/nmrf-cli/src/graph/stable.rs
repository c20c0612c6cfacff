//! `nmrf graph stable`: a maximum weight stable set.

use std::io::Write;

use anyhow::ensure;
use nmrf::mwss::{Method, stable_set, stable_set_of_most_vertices};

use super::input::GraphArgs;
use super::vertices::answer;
use crate::method_args::MethodArgs;
use crate::solve_args::SolveArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// Of the heaviest sets, find one with the most vertices; only whole weights tie reliably
    #[arg(long)]
    most_vertices: bool,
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
    args.graph.for_each(&args.solve, out, |job, out| {
        let (graph, weights) = (&job.input.graph, &job.input.weights);
        let (found, seconds) = job.solve(|budget| {
            if args.most_vertices {
                let found = stable_set_of_most_vertices(graph, weights, budget);
                return Ok((found.outcome, Some(found.is_proved)));
            }
            stable_set(graph, weights, &options, budget).map(|outcome| (outcome, None))
        });
        let (outcome, most_vertices) = found?;
        Ok(answer(out, job, &args.solve, &outcome, most_vertices, seconds)?)
    })
}
