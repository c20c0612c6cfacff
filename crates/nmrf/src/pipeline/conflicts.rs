//! A binary network whose tables only forbid pairs is a stable set problem on its own variables.
//! The solver for graphs suits that better than the one for tables, whether it is perfect or not.

use nmrf_compile::solver::Thresholds;
use nmrf_core::{Goal, Meter, Network, Stage, Weight};
use nmrf_mwss::solver::{Instance, solve};

use super::perfect::{RESIDUE, only_forbids, own_goal};
use super::{Answer, Pipeline};

impl Pipeline<'_> {
    /// An assignment and a bound, if `network` is such a problem.
    pub(super) fn solve_conflicts(
        &mut self,
        network: &Network,
        goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Option<(Vec<usize>, Weight)> {
        let mut factors = 0..network.graph.factor_count();
        (factors.all(|own| only_forbids(network, own)) && network.is_binary_pairwise())
            .then_some(())?;
        let thresholds = Thresholds::new(network, RESIDUE, meter)?;
        let conflicts = thresholds.binary.conflicts()?;
        let lift = |set: &[usize], bound| thresholds.lift(&conflicts.decode(set, bound));
        let (graph, weights, own) =
            (&conflicts.graph, &conflicts.weights[..], own_goal(network, goal));
        let sets = self.solve_if_perfect(graph, weights, own, meter).or_else(|| {
            self.route.visit(Stage::StableSet);
            let (reporter, budget, empty) =
                (&self.reporter, &meter.budget().clone(), lift(&[], 0).1);
            let listener = |value: Option<Weight>, bound: Weight| {
                reporter.report(value.map(|own| empty + own), empty + bound, budget);
            };
            let options = nmrf_mwss::Options::default();
            solve(Instance::new(graph, weights), &options, own, &mut self.route, meter, &listener)
                .ok()
        });
        sets.map(|Answer { best, bound }| lift(&best.unwrap_or_default().0, bound))
    }
}
