//! Ends a program that was told to stop while it waits for more input, which may never come.

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Duration;
use std::{mem, process, thread};

use super::lock;
use crate::note;
use crate::output::Output;

/// The time between two looks at the reader.
const PATIENCE: Duration = Duration::from_millis(200);

/// The answers so far, while the main thread reads.
static PARKED: Mutex<Option<Output>> = Mutex::new(None);

/// Calls `read` between two answers. If a signal finds it stuck, `out` is flushed and the program ends.
pub fn while_reading<T>(out: &mut Output, read: impl FnOnce() -> T) -> T {
    *lock(&PARKED) = Some(mem::replace(out, Output::with_capacity(0, io::stdout())));
    let result = read();
    *out = lock(&PARKED).take().expect("only the reader takes it back");
    result
}

/// Starts to watch the reader. A stopped command reads at most once more, so one that is seen
/// reading twice is stuck.
pub(super) fn watch() {
    // Without this thread, a second Ctrl-C still ends the program.
    _ = thread::Builder::new().spawn(|| {
        let mut was_reading = false;
        loop {
            let mut parked = lock(&PARKED);
            if was_reading && let Some(out) = &mut *parked {
                let is_flushed = out.flush().is_ok();
                note("note: stopped while reading");
                process::exit(if is_flushed { 0 } else { 2 });
            }
            was_reading = parked.is_some();
            drop(parked);
            thread::sleep(PATIENCE);
        }
    });
}
