//! What Ctrl-C does: it stops the solver if there is one, and otherwise ends the program tidily.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nmrf::Interrupt;

struct State {
    is_handled: bool,
    solver: Option<Interrupt>,
    /// The unfinished file that is being written.
    draft: Option<PathBuf>,
}

static STATE: Mutex<State> = Mutex::new(State { is_handled: false, solver: None, draft: None });

/// From now on the first Ctrl-C triggers `interrupt`, and only the second ends the program.
pub fn stop_with(interrupt: Interrupt) -> anyhow::Result<()> {
    state().solver = Some(interrupt);
    handle()
}

/// Replaces the file at `path` once `write` is done. If Ctrl-C comes first, no draft is left behind.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    watch_draft(|note| nmrf::io::write_atomically_noting_draft(path, note, write))
}

/// Calls `write` with a function that it tells of its draft, so that the draft can be removed.
pub fn watch_draft<T>(
    write: impl FnOnce(fn(&Path)) -> Result<T, nmrf::io::Error>,
) -> anyhow::Result<T> {
    handle()?;
    let written = write(|draft| state().draft = Some(draft.to_owned()));
    state().draft = None;
    Ok(written?)
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn handle() -> anyhow::Result<()> {
    if !std::mem::replace(&mut state().is_handled, true) {
        ctrlc::set_handler(respond)?;
    }
    Ok(())
}

fn respond() {
    // The lock is held to the end, so that the writer cannot report its draft as missing.
    let state = state();
    if let Some(solver) = state.solver.as_ref().filter(|solver| !solver.is_triggered()) {
        return solver.trigger();
    }
    if let Some(draft) = &state.draft {
        _ = std::fs::remove_file(draft);
    }
    std::process::exit(130);
}
