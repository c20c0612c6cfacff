//! Runs other programs and touches files, with errors that say which.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

/// The cargo that started this task, with these space-separated arguments.
pub fn cargo(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(folder).args(words.split(' '));
    command
}

/// Git, with these space-separated arguments.
pub fn git(folder: &Path, words: &str) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(words.split(' '));
    command
}

pub trait Run {
    /// Runs the command to a successful end, and returns what it printed unless that was redirected.
    fn read(&mut self) -> anyhow::Result<String>;

    /// The same, but the user sees what it prints.
    fn run(&mut self) -> anyhow::Result<()>;
}

impl Run for Command {
    fn read(&mut self) -> anyhow::Result<String> {
        let words = [self.get_program()].into_iter().chain(self.get_args());
        let line = Vec::from_iter(words.map(|word| word.to_string_lossy())).join(" ");
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start `{line}`"))?;
        ensure!(output.status.success(), "`{line}` failed with {}", output.status);
        Ok(String::from_utf8(output.stdout)?)
    }

    fn run(&mut self) -> anyhow::Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }
}

pub fn read(path: &Path) -> anyhow::Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, and makes the folders above it.
pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    let folders = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let written = folders.and_then(|()| std::fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}
