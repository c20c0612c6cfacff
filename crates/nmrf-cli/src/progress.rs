//! Shows how a solver stands on standard error: as one line that changes, or as lines for a log.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use nmrf::report::describe_progress;
use nmrf::{Budget, Objective};

use crate::note;

/// The time between two lines of a log, at the least.
const INTERVAL: Duration = Duration::from_millis(500);

/// Calls `solve`, with a line on the terminal that is cleared afterwards. A graph has no `objective`.
pub fn on_terminal<T>(
    budget: &Budget,
    objective: Option<Objective>,
    solve: impl FnOnce(&Budget) -> T,
) -> T {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3}  {wide_msg}")
        .expect("a valid template");
    let line = ProgressBar::new_spinner().with_style(style).with_message("solving");
    line.enable_steady_tick(Duration::from_millis(100));
    let shown = line.clone();
    let answer = solve(&budget.clone().with_progress(move |progress| {
        shown.set_message(describe_progress(progress, objective));
    }));
    line.finish_and_clear();
    answer
}

/// Calls `solve`, and writes a line now and then if the value or the bound has changed.
pub fn in_lines<T>(
    budget: &Budget,
    objective: Option<Objective>,
    solve: impl FnOnce(&Budget) -> T,
) -> T {
    let (began, latest) = (Instant::now(), Arc::new(Mutex::new(None)));
    let noted = Arc::clone(&latest);
    let budget = budget.clone().with_progress(move |progress| {
        *noted.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
    });
    let (running, receiver) = mpsc::channel::<()>();
    let write_lines = move || {
        let mut written = None;
        loop {
            let is_over = receiver.recv_timeout(INTERVAL) != Err(RecvTimeoutError::Timeout);
            let progress = *latest.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(progress) = progress.filter(|_| progress != written) {
                let seconds = began.elapsed().as_secs_f64();
                note(format_args!("{seconds:7.1} s  {}", describe_progress(progress, objective)));
                written = Some(progress);
            }
            if is_over {
                return;
            }
        }
    };
    thread::scope(|scope| {
        if let Err(error) = thread::Builder::new().spawn_scoped(scope, write_lines) {
            note(format_args!("note: cannot show progress: {error}"));
        }
        let answer = solve(&budget);
        drop(running);
        answer
    })
}
