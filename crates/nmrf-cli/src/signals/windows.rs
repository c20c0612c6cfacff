//! The console's Ctrl-C, on Windows.

use super::{draft, stop_solver};

/// Answers Ctrl-C on a thread of its own, from now to the program's end.
pub fn listen() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(|| {
        if !stop_solver(true) {
            let _draft = draft::discard();
            std::process::exit(130);
        }
    })?)
}
