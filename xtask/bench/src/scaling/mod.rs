//! Time and peak memory of each command and entry point, on a tiny input, a usual one and one ten
//! times that. Each measurement has a process of its own, so that no peak hides another.

mod cases;
mod commands;
mod graphs;
mod inputs;
mod models;

use std::io::{self, Write};
use std::process::Command;

use anyhow::Context;

use crate::options::Options;
use crate::run::Run;
use crate::table::{BLANK, Row, Table, count, figure};
use crate::usage::Limits;
use cases::{Case, Cases, Cost};

const TINY: usize = 16;

fn all_cases() -> Vec<Case> {
    let mut cases = Cases::default();
    commands::add(&mut cases);
    models::add(&mut cases);
    graphs::add(&mut cases);
    cases.0
}

pub fn run(run: &mut Run) -> anyhow::Result<()> {
    let (options, limits) = (run.options, run.limits);
    let mut cases = Vec::from_iter(all_cases().into_iter().enumerate());
    cases.retain(|(_, case)| options.corpus.is_none() && options.wants(&case.name));
    let widest =
        |text: fn(&Case) -> &str| cases.iter().map(|(_, own)| text(own).len()).max().unwrap_or(0);
    run.table = Table::new([("Call", widest(|own| &own.name)), ("Input", widest(|own| own.input))]);
    let folder = tempfile::tempdir()?;
    for (index, case) in &cases {
        let measure = |size: usize| {
            let folder = folder.path().join(format!("{}, {size}", case.input));
            std::fs::create_dir_all(&folder)?;
            (case.prepare)(size, &folder)?;
            let mut worker = Command::new(std::env::current_exe()?);
            worker
                .current_dir(folder)
                .arg("--scaling-job")
                .args([index, &size].map(usize::to_string));
            let (printed, _) = limits.time_program(worker.args(limits.flags()))?;
            anyhow::Ok(serde_json::from_slice::<Cost>(&printed)?)
        };
        let cost = |size| {
            measure(size)
                .with_context(|| format!("{} on {}, of size {size}", case.name, case.input))
        };
        let (tiny, usual) = (cost(TINY)?, cost(case.usual)?);
        let tenfold = options.wants_large().then(|| cost(10 * case.usual)).transpose()?;
        run.table.push(row(case, tiny, usual, tenfold))?;
    }
    Ok(())
}

fn row(case: &Case, tiny: Cost, usual: Cost, tenfold: Option<Cost>) -> Row {
    let at_least = |cost: Cost| if cost.ran_out { "> " } else { "" };
    let time = |cost: Cost| format!("{}{}", at_least(cost), figure(1e3 * cost.seconds));
    let memory = |cost: Cost| {
        cost.peak_bytes.map_or(BLANK.to_owned(), |own| format!("{:.0}", own as f64 / 1e6))
    };
    let row = Row::default()
        .text("Call", &case.name)
        .text("Input", case.input)
        .number("Usual size", count(case.usual));
    let row = row.number("Tiny (ms)", time(tiny)).number("Usual (ms)", time(usual));
    let Some(tenfold) = tenfold else { return row.number("Usual (MB)", memory(usual)) };
    let growth = format!("{}{:.1}", at_least(tenfold), tenfold.seconds / usual.seconds);
    let row = row.number("Tenfold (ms)", time(tenfold)).number("Growth", growth);
    row.number("Usual (MB)", memory(usual)).number("Tenfold (MB)", memory(tenfold))
}

/// The worker's side: measures one case in the current folder, and prints the cost.
pub fn work(options: &Options, index: usize, size: usize) -> anyhow::Result<()> {
    let limits =
        Limits { seconds: options.time_limit.context("no time limit")?, threads: options.threads };
    let cost = (all_cases().get(index).context("no such case")?.measure)(size, limits)?;
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&cost)?)?)
}
