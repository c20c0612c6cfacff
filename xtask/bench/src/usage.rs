//! Measures time and memory, of calls and of programs.

use std::env::consts::EXE_SUFFIX;
use std::num::NonZeroUsize;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use nmrf::Budget;

/// What each run may use.
#[derive(Clone, Copy)]
pub struct Limits {
    pub seconds: u32,
    pub threads: NonZeroUsize,
}

/// What the system has counted for some processes.
pub struct Usage {
    cpu_seconds: f64,
    /// The most that any one of them held.
    pub peak_bytes: u64,
}

#[derive(Clone, Copy)]
pub enum Whose {
    Own,
    /// All that have ended.
    Children,
}

impl Limits {
    /// The result of `task` on a fresh budget, and its seconds.
    pub fn time<T>(self, task: impl FnOnce(&Budget) -> T) -> (T, f64) {
        let limit = Duration::from_secs(self.seconds.into());
        let budget = Budget::default().with_time_limit(limit).with_threads(self.threads);
        self.clock(Whose::Own, || task(&budget.start()))
    }

    /// What `command` printed, unless that was redirected, and its seconds.
    pub fn time_program(self, command: &mut Command) -> anyhow::Result<(Vec<u8>, f64)> {
        let (output, seconds) = self.clock(Whose::Children, || command.output());
        let output = output.with_context(|| format!("cannot start {command:?}"))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{command:?} ended with {}: {}",
            output.status,
            complaint.trim()
        );
        Ok((output.stdout, seconds))
    }

    /// The flags that pass these limits to a program.
    pub fn flags(self) -> [String; 2] {
        [format!("--time-limit={}", self.seconds), format!("--threads={}", self.threads)]
    }

    /// CPU time is little disturbed by other work, but it is the time that a user waits only on one thread.
    fn clock<T>(self, whose: Whose, task: impl FnOnce() -> T) -> (T, f64) {
        let (before, start) = (usage(whose), Instant::now());
        let result = task();
        let waited = start.elapsed().as_secs_f64();
        let cpu = usage(whose).zip(before).filter(|_| self.threads.get() == 1);
        (result, cpu.map_or(waited, |(after, before)| after.cpu_seconds - before.cpu_seconds))
    }
}

/// The `nmrf` program that was built with this one.
pub fn nmrf() -> anyhow::Result<Command> {
    Ok(Command::new(std::env::current_exe()?.with_file_name(format!("nmrf{EXE_SUFFIX}"))))
}

#[cfg(unix)]
pub fn usage(whose: Whose) -> Option<Usage> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let who = match whose {
        Whose::Own => UsageWho::RUSAGE_SELF,
        Whose::Children => UsageWho::RUSAGE_CHILDREN,
    };
    let usage = getrusage(who).ok()?;
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    Some(Usage {
        cpu_seconds: (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6,
        peak_bytes: usage.max_rss() as u64 * unit,
    })
}

#[cfg(not(unix))]
pub fn usage(_: Whose) -> Option<Usage> {
    None
}

/// The result of `task` and, on Linux, the most memory that this process held while it ran.
pub fn with_peak<T>(task: impl FnOnce() -> T) -> (T, Option<u64>) {
    let reset = std::fs::write("/proc/self/clear_refs", "5");
    let result = task();
    let peak =
        reset.and_then(|()| std::fs::read_to_string("/proc/self/status")).ok().and_then(|text| {
            text.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()
        });
    (result, peak.map(|kilobytes| 1024 * kilobytes))
}
