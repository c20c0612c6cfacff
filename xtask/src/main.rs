//! The workspace's own tasks, run as `cargo xtask`.

mod check;
mod release;
mod shell;
mod workspace;

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use clap::Parser;

use shell::{Run, cargo, note};
use workspace::Workspace;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Builds and runs the benchmark suites; `bench --help` says how
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Checks the crates' layering and packaging, and that default features need no system package
    Check,
    /// Checks, packages and tries out every crate, then tags and publishes them
    Release(release::Args),
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        note(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

fn run(task: Task) -> anyhow::Result<ExitCode> {
    let workspace = Workspace::load(Path::new("."))?;
    match task {
        Task::Bench { arguments } => return bench(&workspace, &arguments),
        Task::Check => check::run(&workspace)?,
        Task::Release(args) => release::run(&workspace, &args)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The suites time the program too, so both are built, side by side and from the same libraries.
fn bench(workspace: &Workspace, arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let mut build = cargo(&workspace.root, "build --release -p nmrf-bench -p nmrf-cli");
    if arguments.iter().any(|argument| argument == "--highs") {
        build.args(["--features", "highs"]);
    }
    build.run()?;
    let suites = workspace.target.join(format!("release/nmrf-bench{EXE_SUFFIX}"));
    let status = Command::new(suites).args(arguments).status()?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}
