//! `nmrf graph clique`: a maximum weight clique.

use nmrf::mwss::clique;
use nmrf::report::VertexSetReport;

use super::input::GraphArgs;
use crate::output::{Output, print};
use crate::solve_args::SolveArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    solve: SolveArgs,
}

pub fn run(args: &Args, out: &mut Output) -> anyhow::Result<()> {
    args.graph.for_each(&args.solve, out, |job, out| {
        let (graph, weights) = (&job.input.graph, &job.input.weights);
        let (outcome, seconds) = job.solve(|budget| clique(graph, weights, budget));
        let mut report = VertexSetReport::new(outcome, job.input.first_vertex);
        report.seconds = Some(seconds);
        Ok(print(out, &report, args.solve.json)?)
    })
}
