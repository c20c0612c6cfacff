//! `nmrf graph perfect`: Berge recognition.

use nmrf::graph::{polynomial, recognize};
use nmrf::report::PerfectionReport;

use super::input::GraphArgs;
use crate::output::{Output, print};
use crate::solve_args::SolveArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// How to decide
    #[arg(long, value_enum, default_value_t = Method::Auto)]
    method: Method,
    #[command(flatten)]
    solve: SolveArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Decompose, recognise classes, and search what is left
    Auto,
    /// The O(n^9) algorithm of Chudnovsky, Cornuéjols, Liu, Seymour and Vušković
    Polynomial,
}

pub fn run(args: &Args, out: &mut Output) -> anyhow::Result<()> {
    args.graph.for_each(&args.solve, out, |job, out| {
        let (answer, seconds) = job.solve(|budget| match args.method {
            Method::Auto => recognize(&job.input.graph, budget),
            Method::Polynomial => polynomial::recognize(&job.input.graph, budget),
        });
        let mut report = PerfectionReport::new(answer, job.input.first_vertex);
        if args.solve.json || !job.is_one_of_many {
            report.seconds = Some(seconds);
        }
        Ok(print(out, &report, args.solve.json)?)
    })
}
