//! A binary network whose tables only forbid pairs is a stable set problem on its own variables.
//! The solver for graphs suits that better than the one for tables, whether it is perfect or not.

use nmrf_compile::solver::{Pruning, Thresholds};
use nmrf_core::{Log, Meter, Stage, Stopped, Weight};
use nmrf_map::{Job, Next, Task};
use nmrf_mwss::solver::{Instance, Route, solve};
use nmrf_search::Listener;

use super::perfect::{only_forbids, solve_if_perfect};
use super::{conclude, graph_goal};

/// `None` unless the job's network is such a problem.
pub(super) fn solve_conflicts(job: &mut Job, meter: &mut Meter<'_>) -> Option<Next> {
    let network = job.network();
    let mut factors = 0..network.graph.factor_count();
    if !factors.all(|factor| only_forbids(network, factor)) || !network.is_binary_pairwise() {
        return None;
    }
    let thresholds = Thresholds::new(network, Pruning::RESIDUE, meter)?;
    let conflicts = thresholds.binary.conflicts()?;
    Some(Next::Task(Box::new(Search { thresholds, conflicts })))
}

struct Search {
    thresholds: Thresholds,
    conflicts: nmrf_compile::solver::Conflicts,
}

impl Task for Search {
    fn resume(
        &mut self,
        job: &mut Job,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) -> Result<Next, Stopped> {
        let Self { thresholds, conflicts } = &*self;
        let lift = |set: &[usize], bound| thresholds.lift(&conflicts.decode(set, bound));
        let (graph, weights, goal) = (&conflicts.graph, &conflicts.weights[..], graph_goal(job));
        let sets = solve_if_perfect(graph, weights, goal, meter).unwrap_or_else(|| {
            meter.visit(Stage::StableSet);
            let empty = lift(&[], 0).1;
            let listener = |value: Option<Weight>, bound: Weight| {
                listener(value.map(|value| empty + value), empty + bound);
            };
            let (options, mut route) = (nmrf_mwss::Options::default(), Route::default());
            let found =
                solve(Instance::new(graph, weights), &options, goal, &mut route, meter, &listener);
            for &stage in route.stages() {
                meter.visit(stage);
            }
            found.expect("the default method cannot fail")
        });
        let (assignment, bound) = lift(&sets.best.unwrap_or_default().0, sets.bound);
        Ok(conclude(job, assignment, bound, meter))
    }

    fn take_log(&mut self) -> Log {
        Log::default()
    }
}
