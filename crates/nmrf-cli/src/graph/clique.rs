//! `nmrf graph clique`: a maximum weight clique.

use nmrf::mwss::clique;
use nmrf::report::VertexSetReport;

use super::input::GraphArgs;
use crate::output::{Output, print};
use crate::solve_args::SolveArgs;
use crate::stats_args::StatsArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    solve: SolveArgs,
    #[command(flatten)]
    stats: StatsArgs,
}

pub fn run(args: &Args, out: &mut Output) -> anyhow::Result<()> {
    args.graph.for_each(&args.solve, out, |job, out| {
        let (graph, weights) = (&job.input.graph, &job.input.weights);
        let (outcome, seconds) = job.solve(|budget| clique(graph, weights, budget));
        let mut report = VertexSetReport::new(outcome, job.input.first_vertex);
        report.shows_statistics = args.stats.is_wanted;
        report.seconds = Some(seconds);
        Ok(print(out, &report, args.solve.json)?)
    })
}
