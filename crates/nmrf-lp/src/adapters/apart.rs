//! Runs a solver whose steps cannot be interrupted.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use nmrf_core::{Budget, Stopped};

/// How often the caller looks at the budget while it waits.
const POLL: Duration = Duration::from_millis(10);

/// Runs `task` on a thread of its own while the caller sleeps, or here if no thread can start.
///
/// The task must begin no step that would pass the deadline, so that it ends first. Only an interrupt,
/// or a step far slower than expected, makes the caller leave; the thread then ends with that step.
pub(super) fn apart<T: Send + 'static>(
    task: impl FnOnce() -> T + Send + 'static,
    budget: &Budget,
) -> Result<T, Stopped> {
    // The task is handed over only once the thread runs, since a failed spawn would drop it.
    let (give_task, take_task) = mpsc::channel::<Box<dyn FnOnce() -> T + Send>>();
    let (give_result, take_result) = mpsc::channel();
    let serve = move || {
        if let Ok(task) = take_task.recv() {
            _ = give_result.send(task());
        }
    };
    let Ok(thread) = thread::Builder::new().spawn(serve) else { return Ok(task()) };
    _ = give_task.send(Box::new(task));
    loop {
        let result = take_result.recv_timeout(POLL);
        if let Err(RecvTimeoutError::Timeout) = result {
            if budget.is_exhausted() {
                return Err(Stopped);
            }
            continue;
        }
        if let Err(panic) = thread.join() {
            std::panic::resume_unwind(panic);
        }
        return Ok(result.expect("the thread sends unless it panics"));
    }
}
