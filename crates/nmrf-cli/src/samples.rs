//! Answers each sample of evidence in turn, within the one deadline of the run.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use nmrf::report::Seconds;
use nmrf::{Budget, Model};
use serde::Serialize;

use crate::output::{Output, print};
use crate::solve_args::Session;
use crate::{note, signals};

/// After a stop, the samples of a small model go on getting hasty answers for this long.
const GRACE: Duration = Duration::from_millis(50);
/// The ticks for a pass over a model whose hasty answer takes a few milliseconds.
const SMALL_MODEL: usize = 1 << 17;

pub struct Samples<'a> {
    session: &'a Session,
    count: usize,
    as_json: bool,
    grace: Duration,
    /// When a sample first found the budget exhausted.
    stopped: Option<Instant>,
    /// The first sample that was not begun.
    first_skipped: Option<usize>,
    /// A failure to print must not cost the files, so it waits until they are written.
    printed: io::Result<()>,
}

impl<'a> Samples<'a> {
    pub fn new(session: &'a Session, model: &Model, count: usize, as_json: bool) -> Self {
        let graph = model.graph();
        let states: usize = model.domains().iter().sum();
        let pass = states + 8 * graph.slot_variables().len() + graph.stored_entries();
        let grace = if pass <= SMALL_MODEL { GRACE } else { Duration::ZERO };
        Self { session, count, as_json, grace, stopped: None, first_skipped: None, printed: Ok(()) }
    }

    /// Calls `solve` with the share of sample `index` in the time that is left, unless it is too
    /// late. The first sample is always solved.
    pub fn solve<T>(
        &mut self,
        index: usize,
        solve: impl FnOnce(&Budget) -> T,
    ) -> (Option<T>, Seconds) {
        if index > 0
            && self.session.budget.is_exhausted()
            && self.stopped.get_or_insert_with(Instant::now).elapsed() >= self.grace
        {
            self.first_skipped.get_or_insert(index);
            return (None, Seconds { read: self.session.read.as_secs_f64(), solve: 0.0 });
        }
        let share = 1.0 / (self.count - index) as f64;
        let (answer, seconds) = self.session.solve(|budget| solve(&budget.share(share)));
        (Some(answer), seconds)
    }

    /// Prints the `report` of sample `index`, with a heading if there are several.
    pub fn print(&mut self, out: &mut Output, index: usize, report: &(impl Display + Serialize)) {
        if self.can_print() {
            self.printed = self.try_print(out, index, report);
        }
    }

    fn try_print(
        &self,
        out: &mut Output,
        index: usize,
        report: &(impl Display + Serialize),
    ) -> io::Result<()> {
        if !self.as_json && self.count > 1 {
            let gap = if index > 0 { "\n" } else { "" };
            writeln!(out, "{gap}Sample {} of {}", index + 1, self.count)?;
        }
        print(out, report, self.as_json)?;
        // Skipped samples are not each worth a write.
        if self.first_skipped.is_none() || index + 1 == self.count { out.flush() } else { Ok(()) }
    }

    /// False once standard output has failed.
    pub fn can_print(&self) -> bool {
        self.printed.is_ok()
    }

    /// Says which samples were skipped, and returns any failure to print.
    pub fn finish(self) -> io::Result<()> {
        if let Some(index) = self.first_skipped {
            note(format_args!("note: stopped before sample {} of {}", index + 1, self.count));
        }
        self.printed
    }
}

/// Writes a result file with a line for each of `count` samples, of which `missing` have no answer.
/// If all are missing, the file is left alone for this `reason`.
pub fn write_results(
    path: &Path,
    count: usize,
    missing: usize,
    reason: &str,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let name = path.display();
    if missing > 0 && missing == count {
        note(format_args!("note: {name} is not written, as {reason}"));
        return Ok(());
    }
    signals::write_file(path, write)?;
    if missing > 0 {
        note(format_args!(
            "note: {name} has the line `0` for each sample without an answer: {missing} of {count}"
        ));
    }
    Ok(())
}
