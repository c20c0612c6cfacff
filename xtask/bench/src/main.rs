//! The suites of `cargo xtask bench`.

mod input;
mod options;
mod page;
mod peers;
mod plot;
mod run;
mod scaling;
mod suites;
mod table;
mod usage;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use clap::Parser;

use options::Options;
use peers::Peers;
use run::Run;
use suites::{SUITES, Suite};
use table::{Row, Table};

fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    // A reader such as `head` has seen all that it wants.
    if error.downcast_ref::<io::Error>().is_some_and(|own| own.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    note(format_args!("error: {error:#}"));
    ExitCode::FAILURE
}

fn run(options: &Options) -> anyhow::Result<()> {
    ensure!(!options.highs || cfg!(feature = "highs"), "this build is without HiGHS");
    if let Some(job) = &options.scaling_job {
        return scaling::work(options, job[0], job[1]);
    }
    let is_chosen = |suite: &&Suite| options.suites.iter().any(|name| name == suite.name);
    let chosen =
        Vec::from_iter(SUITES.iter().filter(|own| options.suites.is_empty() || is_chosen(own)));
    if options.list {
        return list(&chosen);
    }
    if options.draw {
        return chosen.iter().filter_map(|suite| suite.draw).try_for_each(|draw| draw());
    }
    let peers = options.peers.then(|| Peers::find(&options.python)).transpose()?;
    let (mut disagreements, mut inputs) = (Vec::new(), 0);
    for suite in chosen {
        let mut run = Run::new(suite, options, peers.as_ref())?;
        (suite.run)(&mut run)?;
        inputs += run.inputs();
        disagreements.extend(run.finish()?);
    }
    ensure!(inputs > 0, "there was no input to run on");
    ensure!(disagreements.is_empty(), "answers disagree:\n  {}", disagreements.join("\n  "));
    Ok(())
}

fn list(suites: &[&Suite]) -> anyhow::Result<()> {
    let mut table = Table::new([("Suite", 10), ("Measures", 66), ("Beside", 29)]);
    suites.iter().try_for_each(|suite| {
        let row = Row::default().text("Suite", suite.name).text("Measures", suite.about);
        Ok(table.push(row.text("Beside", suite.peers.join(", ")))?)
    })
}

/// The repository's folder of documentation.
fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
fn note(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}
