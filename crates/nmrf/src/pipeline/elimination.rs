//! Decides when dynamic programming is the cheaper way, and runs it.

use nmrf_core::{Goal, Log, Meter, Network, Stage, Weight, limits};
use nmrf_reduce::{Lift, Plan, Planner};

use super::{Answer, Pipeline};
use crate::Technique;

/// Beyond the entries that fit in the caches, each costs this many ticks more, for fresh memory.
const PAGING: f64 = 8.0;
const CACHED: f64 = 4e6;

impl Pipeline<'_> {
    /// Looks for better plans with a fraction of `effort`, and returns an order whose elimination
    /// takes no more than `effort` and fits in memory.
    pub(crate) fn affordable_order<'p>(
        &self,
        planner: &'p mut Planner,
        network: &Network,
        effort: u64,
        meter: &mut Meter<'_>,
    ) -> Option<&'p [usize]> {
        if !self.options.uses(Technique::DynamicProgramming) {
            return None;
        }
        let most_entries =
            (meter.budget().memory() / size_of::<Weight>()).min(limits::ENTRIES) as f64;
        let (start, fits) = (meter.work(), |plan: &&Plan| {
            plan.work + PAGING * (plan.entries - CACHED).max(0.0) <= effort as f64
                && plan.entries <= most_entries
        });
        meter.limited(effort / 8, |meter| {
            // Further attempts pay only while they cost little beside the plan that they might improve.
            while planner
                .best()
                .is_none_or(|plan| plan.work > 32.0 * (meter.work() - start + 1000) as f64)
                && planner.advance(network, 64.0 * effort as f64, meter)
            {}
        });
        planner.best().filter(fits).map(|plan| &plan.order[..])
    }

    pub(super) fn eliminate(
        &mut self,
        network: Network,
        order: &[usize],
        mut goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Answer {
        self.route.visit(Stage::DynamicProgramming);
        let mut lift = Lift::default();
        let rest = nmrf_reduce::eliminate(network, order, &mut lift, meter);
        let mut answer = Answer::bounded(goal.round_down(rest.constant).max(goal.cutoff()));
        if rest.variable_count() == 0 {
            answer.offer(&mut goal, rest.constant, || lift.apply(Vec::new()));
        }
        answer
    }
}

/// Looks for better orders until the meter stops, among those that mini-buckets could use with `effort`.
pub(super) fn plan_for_mini_buckets(
    network: &Network,
    planner: &mut Planner,
    effort: u64,
    meter: &mut Meter<'_>,
) {
    // Mini-buckets that are this much smaller than the exact ones bound no better than dual ascent.
    while planner.advance(network, 1e6 * effort as f64, meter) {}
}

/// Spends `effort` on mini-buckets along `plan`, and on the search that they guide. Their steps are not logged, but returned.
pub(super) fn search_with_mini_buckets(
    network: &Network,
    plan: &Plan,
    goal: Goal,
    effort: u64,
    meter: &mut Meter<'_>,
) -> (Answer, Log) {
    let room = (meter.budget().memory() / size_of::<Weight>() / 4).min(limits::ENTRIES) as f64;
    let largest = plan.largest_within((effort as f64 / 4.0).min(room));
    let search =
        |meter: &mut Meter<'_>| nmrf_map::and_or_search(network, &plan.order, largest, goal, meter);
    meter.apart(|meter| meter.limited(effort, search))
}
