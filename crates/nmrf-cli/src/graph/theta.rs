//! `nmrf graph theta`: the weighted Lovász theta function.

use std::io::{self, Write};

use nmrf::sdp::{Options, theta};
use serde::Serialize;

use super::input::GraphArgs;
use crate::method_args::SdpArgs;
use crate::solve_args::SolveArgs;
use crate::{json, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// The width of the interval, relative to theta
    #[arg(long, default_value = "1e-6", value_parser = parse_tolerance, allow_negative_numbers = true)]
    tolerance: f64,
    #[command(flatten)]
    sdp: SdpArgs,
    #[command(flatten)]
    solve: SolveArgs,
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    let tolerance =
        text.parse().ok().filter(|&tolerance: &f64| tolerance > 0.0 && tolerance <= 1.0);
    tolerance.ok_or("expected a number above 0 and at most 1, such as 1e-4")
}

#[derive(Serialize)]
struct Answer {
    lower: f64,
    upper: f64,
    /// Whether the interval is as narrow as was asked.
    converged: bool,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    let options = Options::default().with_solver(args.sdp.solver()?).with_tolerance(args.tolerance);
    args.graph.for_each(&args.solve, out, |job, out| {
        let (found, seconds) = job.solve(|budget| theta(&job.input.graph, &job.input.weights, &options, budget));
        let (lower, upper) = found.map(|found| (found.lower, found.upper)).map_err(|error| {
            anyhow::anyhow!("{error}; raise --memory-limit, or bound the stable sets with `graph stable --method smooth`")
        })?;
        let answer = Answer { lower, upper, converged: upper - lower <= args.tolerance * lower };
        if args.solve.json {
            json::write_line(out, answer, seconds)?;
        } else {
            describe(out, &answer)?;
            text::times(out, seconds)?;
        }
        Ok(())
    })
}

fn describe(out: &mut impl Write, &Answer { lower, upper, converged }: &Answer) -> io::Result<()> {
    let width = if upper > 0.0 { (upper - lower) / upper } else { 0.0 };
    // Only digits that the interval fixes, give or take the last.
    let digits = (-width.max(1e-12).log10()).floor().max(1.0) as usize;
    let middle: f64 = format!("{:.*e}", digits - 1, lower.midpoint(upper)).parse().unwrap_or(upper);
    if converged {
        text::field(out, "Theta", format_args!("{middle:?}"))?;
    } else {
        text::field(
            out,
            "Status",
            "time or floating-point precision ran out before the tolerance",
        )?;
    }
    // Shortened ends would no longer be sure.
    text::field(out, "At least", format_args!("{lower:?}"))?;
    text::field(out, "At most", format_args!("{upper:?}"))
}
