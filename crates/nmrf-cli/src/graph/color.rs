//! `nmrf graph color`: a colouring with the fewest colours, or a cover by the fewest cliques.

use std::io::{self, Write};

use nmrf::Status;
use nmrf::mwss::{Partition, clique_cover, color};
use serde::Serialize;

use super::input::GraphArgs;
use super::vertices::list;
use crate::solve_args::SolveArgs;
use crate::{json, text};

/// The classes that are listed for people.
const MOST_CLASSES: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// Divide the vertices into the fewest cliques, not stable sets
    #[arg(long)]
    clique_cover: bool,
    #[command(flatten)]
    solve: SolveArgs,
}

#[derive(Serialize)]
struct Answer<'a> {
    status: String,
    value: usize,
    bound: usize,
    colors: &'a [usize],
    /// Vertices that all need different colours.
    witness: Vec<usize>,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    let solve = if args.clique_cover { clique_cover } else { color };
    args.graph.for_each(&args.solve, out, |job, out| {
        let (found, seconds) = job.solve(|budget| solve(&job.input.graph, budget));
        let first = job.input.first_vertex;
        let witness = found.witness().iter().map(|vertex| first + vertex).collect();
        if args.solve.json {
            let (status, value, bound) = (found.status().to_string(), found.value(), found.bound());
            let answer = Answer { status, value, bound, colors: found.solution(), witness };
            return Ok(json::write_line(out, answer, seconds)?);
        }
        let words = if args.clique_cover {
            ["Clique", "Cliques", "stable set"]
        } else {
            ["Colour", "Colours", "clique"]
        };
        describe(out, &found, &witness, first, words)?;
        Ok(text::times(out, seconds)?)
    })
}

fn describe(
    out: &mut impl Write,
    found: &Partition,
    witness: &[usize],
    first: usize,
    [class, classes, apart]: [&str; 3],
) -> io::Result<()> {
    let mut members = vec![Vec::new(); found.value()];
    (first..).zip(found.solution()).for_each(|(vertex, &label)| members[label].push(vertex));
    for (label, members) in members.iter().enumerate().take(MOST_CLASSES) {
        text::field(out, &format!("{class} {label}"), list(members))?;
    }
    if let hidden @ 1.. = members.len().saturating_sub(MOST_CLASSES) {
        text::field(out, "", format_args!("and {hidden} more; --json gives all"))?;
    }
    text::field(out, classes, members.len())?;
    let size = witness.len();
    let mut reason = format!("{size}, for this {apart}: {}", list(witness));
    if found.bound() > size {
        reason += &format!("; the solver raised that to {}", found.bound());
    }
    text::field(out, "At least", reason)?;
    text::status(out, found.status(), text::Ending::Stopped)?;
    if found.status() != Status::Optimal {
        text::field(out, "Bound", found.bound())?;
    }
    Ok(())
}
