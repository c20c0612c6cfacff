//! What `nmrf graph stable` and `nmrf graph clique` share: their flags, their stream and their printing.

use std::time::Instant;

use nmrf::report::VertexSetReport;
use nmrf::{Budget, Objective, Outcome};

use super::input::Job;
use crate::control_args::{ListArgs, StopArgs};
use crate::output::{Output, print};
use crate::solve_args::SolveArgs;
use crate::stats_args::StatsArgs;
use crate::stream::print_found;

#[derive(clap::Args)]
pub struct SetArgs {
    #[command(flatten)]
    pub list: ListArgs,
    #[command(flatten)]
    pub solve: SolveArgs,
    #[command(flatten)]
    stop: StopArgs,
    #[command(flatten)]
    stats: StatsArgs,
}

impl SetArgs {
    /// Prints the report that `solve` makes for `job`.
    pub fn answer(
        &self,
        job: &Job,
        out: &mut Output,
        solve: impl FnOnce(&Budget) -> anyhow::Result<VertexSetReport>,
    ) -> anyhow::Result<()> {
        let (began, first_vertex) = (Instant::now(), job.input.first_vertex);
        let hear = |found: Outcome<Vec<usize>>, _| {
            let report = self.solve.json.then(|| VertexSetReport::new(found.clone(), first_vertex));
            print_found(out, &found, None, began, report)
        };
        let ((report, heard), seconds) = job.solve(|budget| {
            let budget = self.stop.apply(budget.clone(), Objective::default());
            self.list.streaming(&budget, hear, solve)
        });
        let mut report = report?;
        heard?;
        report.shows_statistics = self.stats.is_wanted;
        report.seconds = Some(seconds);
        Ok(print(out, &report, self.solve.json)?)
    }
}
