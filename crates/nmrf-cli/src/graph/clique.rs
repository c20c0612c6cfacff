//! `nmrf graph clique`: a maximum weight clique.

use std::io::Write;

use nmrf::mwss::clique;

use super::input::GraphArgs;
use super::vertices::answer;
use crate::solve_args::SolveArgs;
use crate::text::Ending;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    solve: SolveArgs,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    args.graph.for_each(&args.solve, out, |job, out| {
        let (graph, weights) = (&job.input.graph, &job.input.weights);
        let (outcome, seconds) = job.solve(|budget| clique(graph, weights, budget));
        Ok(answer(out, job, &args.solve, (&outcome, Ending::Stopped), None, seconds)?)
    })
}
