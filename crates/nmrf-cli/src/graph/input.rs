//! The arguments that name a file of graphs, and the loop that answers for each graph in it.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use nmrf::Budget;
use nmrf::io::{GraphFormat, Graphs, WeightedGraph};
use nmrf::report::Seconds;

use crate::output::Output;
use crate::solve_args::{Session, SolveArgs};
use crate::{note, signals};

#[derive(clap::Args)]
pub struct GraphArgs {
    /// A DIMACS, METIS, graph6 or sparse6 file, which may end in .gz, .xz or .bz2; `-` is standard input
    pub file: PathBuf,
    /// The file's format, whatever its name says: dimacs, metis, graph6 or sparse6
    #[arg(long)]
    format: Option<GraphFormat>,
}

/// One graph of a file, ready to be solved.
pub struct Job<'a> {
    pub input: WeightedGraph,
    /// Whether the file's format may hold other graphs too.
    pub is_one_of_many: bool,
    session: &'a Session,
}

impl Job<'_> {
    /// Times `solve`, and shows its progress unless the graph is one of many.
    pub fn solve<T>(&self, solve: impl FnOnce(&Budget) -> T) -> (T, Seconds) {
        if self.is_one_of_many { self.solve_quietly(solve) } else { self.session.solve(solve) }
    }

    /// Times `solve` with no progress line, so that it may print.
    pub fn solve_quietly<T>(&self, solve: impl FnOnce(&Budget) -> T) -> (T, Seconds) {
        let start = Instant::now();
        let result = solve(&self.session.budget);
        let read = self.session.read.as_secs_f64();
        (result, Seconds { read, solve: start.elapsed().as_secs_f64() })
    }
}

impl GraphArgs {
    pub fn open(&self) -> anyhow::Result<Graphs<'static>> {
        Ok(nmrf::io::read_graphs(&self.file, self.format)?)
    }

    /// Calls `answer` for each graph as it is read, until the budget that they share runs out.
    pub fn for_each(
        &self,
        solve: &SolveArgs,
        out: &mut Output,
        mut answer: impl FnMut(&Job, &mut Output) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut began = Instant::now();
        let mut graphs = self.open()?.with_budget(&solve.limits(began));
        let (is_one_of_many, mut session) = (graphs.format().holds_many(), None::<Session>);
        let mut flushed = began;
        for index in 0_usize.. {
            let Some(input) = signals::while_reading(out, || graphs.next()) else { break };
            let input = input?;
            let session = match &mut session {
                None => session.insert(solve.start(began)),
                Some(session) if session.budget.is_exhausted() => {
                    note(format_args!("note: stopped before graph {}", index + 1));
                    break;
                }
                Some(session) => session,
            };
            session.read = began.elapsed();
            if index > 0 && !solve.json {
                writeln!(out)?;
            }
            answer(&Job { input, is_one_of_many, session }, out)?;
            began = Instant::now();
            // Slow answers appear as they come; quick ones are not each worth a write.
            if (began - flushed).as_millis() >= 20 {
                out.flush()?;
                flushed = began;
            }
        }
        if session.is_none() {
            note(format_args!("note: the input has no graph"));
        }
        Ok(())
    }
}
