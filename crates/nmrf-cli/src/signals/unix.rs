//! The signals of Unix.

use std::ffi::c_int;
use std::{mem, process, ptr, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::{SOLVER, draft, stop_solver};

/// Answers signals on a thread of its own, from now to the program's end.
pub fn listen() -> anyhow::Result<()> {
    // What `nohup` has ignored stays ignored. SIGINT does not, since a shell ignores it for every
    // job that a script puts in the background.
    let others = [SIGTERM, SIGHUP, SIGXCPU, SIGQUIT, SIGXFSZ];
    let heard = others.into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGINT]);
    let started = Signals::new(heard).and_then(|mut signals| {
        thread::Builder::new().spawn(move || signals.forever().for_each(respond))
    });
    started.map_err(|error| anyhow::anyhow!("cannot listen for signals: {error}"))?;
    Ok(())
}

fn respond(signal: c_int) {
    match signal {
        // The write that passed the limit on a file's size fails, and is reported like any other.
        SIGXFSZ => {}
        SIGQUIT => end(signal),
        _ if stop_solver(signal == SIGINT) => {}
        _ => end(signal),
    }
}

fn end(signal: c_int) -> ! {
    let draft = draft::discard();
    let has_begun = SOLVER.get().is_some() || draft.is_some();
    // Only death by the signal ends a shell's loop too. The first process of a container is immune.
    if (signal == SIGQUIT || !has_begun) && process::id() != 1 {
        _ = emulate_default_handler(signal);
    }
    process::exit(128 + signal)
}

#[allow(unsafe_code, reason = "signal-hook cannot tell what a signal did before")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and a call without a new action only fills in the old.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
