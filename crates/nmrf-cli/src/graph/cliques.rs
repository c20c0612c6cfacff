//! `nmrf graph cliques`: streams or counts the maximal cliques.

use std::io::{self, Write};
use std::ops::ControlFlow;

use nmrf::Budget;
use nmrf::graph::{CliqueCount, Graph, count_maximal_cliques, maximal_cliques};
use nmrf::report::CliqueCountReport;

use super::input::{GraphArgs, Job};
use crate::note;
use crate::output::{Output, print};
use crate::solve_args::SolveArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// Only count them
    #[arg(long)]
    count: bool,
    /// Stop after this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    solve: SolveArgs,
}

pub fn run(args: &Args, out: &mut Output) -> anyhow::Result<()> {
    args.graph.for_each(&args.solve, out, |job, out| {
        let graph = &job.input.graph;
        let (count, seconds) = match (args.count, args.limit) {
            (false, _) => job.solve_quietly(|budget| list(args, job, budget, out)),
            (true, None) => job.solve(|budget| Ok(count_maximal_cliques(graph, budget))),
            (true, limit) => job.solve(|budget| visit_up_to(graph, limit, budget, |_| Ok(()))),
        };
        let mut report = CliqueCountReport::new(count?);
        if args.solve.json || !job.is_one_of_many {
            report.seconds = Some(seconds);
        }
        if args.count {
            print(out, &report, args.solve.json)?;
        } else if args.solve.json {
            // The cliques have been streamed into the start of the same object.
            writeln!(out, "{}", &serde_json::to_string(&report)?[1..])?;
        } else if !report.complete {
            out.flush()?;
            note(format_args!("note: stopped after {} cliques", report.value));
        }
        Ok(())
    })
}

/// Prints each clique in ascending order: as a line, or as an item of the JSON field `cliques`.
fn list(args: &Args, job: &Job, budget: &Budget, out: &mut Output) -> io::Result<CliqueCount> {
    let [start, mut open, between, close, end] = match args.solve.json {
        true => [r#"{"cliques":["#, "[", ",", "]", "],"],
        false => ["", "", " ", "\n", ""],
    };
    let (mut sorted, mut line, mut digits) = (Vec::new(), String::new(), itoa::Buffer::new());
    out.write_all(start.as_bytes())?;
    let count = visit_up_to(&job.input.graph, args.limit, budget, |clique| {
        clique.clone_into(&mut sorted);
        sorted.sort_unstable();
        open.clone_into(&mut line);
        for vertex in &sorted {
            line.push_str(digits.format(vertex + job.input.first_vertex));
            line.push_str(between);
        }
        line.pop();
        line.push_str(close);
        if args.solve.json {
            open = ",[";
        }
        out.write_all(line.as_bytes())
    })?;
    out.write_all(end.as_bytes())?;
    Ok(count)
}

/// The count is complete if there is no clique beyond the limit.
fn visit_up_to(
    graph: &Graph,
    limit: Option<u64>,
    budget: &Budget,
    mut visit: impl FnMut(&[usize]) -> io::Result<()>,
) -> io::Result<CliqueCount> {
    let mut value = 0;
    let flow = maximal_cliques(graph, budget, |clique| {
        if Some(value) == limit {
            return ControlFlow::Break(None);
        }
        value += 1;
        visit(clique).map_or_else(|error| ControlFlow::Break(Some(error)), ControlFlow::Continue)
    });
    match flow {
        Ok(ControlFlow::Break(Some(error))) => Err(error),
        flow => Ok(CliqueCount { value, is_finished: flow.is_ok_and(|flow| flow.is_continue()) }),
    }
}
