//! Prints the answers that are sets of vertices.

use std::io::{self, Write};

use nmrf::Outcome;
use serde::Serialize;

use super::input::Job;
use crate::solve_args::{Seconds, SolveArgs};
use crate::{json, text};

/// A list for people stops after about a screenful.
const MOST_VERTICES: usize = 300;

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    summary: json::Summary,
    vertices: &'a [usize],
    /// With --most-vertices, whether that is proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    most_vertices: Option<bool>,
}

/// Prints a set of vertices with its weight and bound.
pub fn answer(
    out: &mut impl Write,
    job: &Job,
    solve: &SolveArgs,
    (outcome, ending): (&Outcome<Vec<usize>>, text::Ending),
    most_vertices: Option<bool>,
    seconds: Seconds,
) -> io::Result<()> {
    let vertices: Vec<usize> =
        outcome.solution().into_iter().flatten().map(|at| at + job.input.first_vertex).collect();
    let answer =
        Answer { summary: json::Summary::new(outcome), vertices: &vertices, most_vertices };
    if solve.json {
        json::write_line(out, answer, seconds)
    } else {
        describe(out, &answer, (outcome, ending), seconds)
    }
}

fn describe(
    out: &mut impl Write,
    answer: &Answer,
    (outcome, ending): (&Outcome<Vec<usize>>, text::Ending),
    seconds: Seconds,
) -> io::Result<()> {
    let count = answer.vertices.len();
    text::field(out, "Vertices", list(answer.vertices))?;
    let remark = match answer.most_vertices {
        None => "",
        Some(true) => " (no heaviest set has more)",
        Some(false) => " (stopped before proving that no heaviest set has more)",
    };
    text::field(out, "Size", format_args!("{count}{remark}"))?;
    text::status(out, outcome.status(), ending)?;
    outcome.value().map_or(Ok(()), |value| text::field(out, "Weight", text::number(value)))?;
    text::effort(out, None, outcome, seconds)
}

/// Numbers for people: as many as fit on a screen.
pub fn list(numbers: &[usize]) -> String {
    let mut words: Vec<String> = numbers.iter().take(MOST_VERTICES).map(usize::to_string).collect();
    let hidden = numbers.len() - words.len();
    words.extend((hidden > 0).then(|| format!("and {hidden} more; --json gives all")));
    if words.is_empty() { "none".to_owned() } else { words.join(" ") }
}
