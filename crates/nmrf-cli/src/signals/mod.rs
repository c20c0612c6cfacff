//! What a signal does: it stops the solver if there is one, and otherwise ends the program tidily.

mod draft;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod platform;
mod stall;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
pub use draft::discard_without_waiting;
pub use draft::{check_writable, write_file, write_model};
use nmrf::Interrupt;
pub use platform::listen;
pub use stall::while_reading;

/// A Ctrl-C this soon after the first signal is its echo. `timeout`, for one, signals both the
/// program and its process group.
const ECHO: Duration = Duration::from_millis(250);

static SOLVER: OnceLock<Interrupt> = OnceLock::new();
static FIRST_SIGNAL: OnceLock<Instant> = OnceLock::new();

/// From now on a signal triggers `interrupt`, and the program goes on to print and write its answer.
pub fn stop_with(interrupt: Interrupt) {
    assert!(SOLVER.set(interrupt).is_ok(), "a command has one solving phase");
}

/// Stops the solver. False if the program has to end instead: there is no answer to wait for, or
/// a person insists.
fn stop_solver(is_ctrl_c: bool) -> bool {
    let Some(solver) = SOLVER.get() else { return false };
    let first = FIRST_SIGNAL.get_or_init(|| {
        solver.trigger();
        let now = Instant::now();
        stall::watch();
        now
    });
    !is_ctrl_c || first.elapsed() < ECHO
}

fn lock<T>(mutex: &'static Mutex<T>) -> MutexGuard<'static, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
