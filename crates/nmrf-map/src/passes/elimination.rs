//! Decides when dynamic programming is the cheaper way, and runs it.

use nmrf_core::{Meter, Network, Stage};
use nmrf_reduce::{Lift, Plan, Planner};
use nmrf_search::elimination_ticks;

use crate::{Job, Next, Technique};

const TOO_WIDE: Next = Next::Declined("no order of elimination is cheap enough");

/// Eliminates a network whose order is cheap enough to go before any sweep.
pub fn eliminate_early(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    let mut planner = std::mem::take(&mut job.planner);
    if let Some(order) = early_order(&mut planner, job.network(), meter) {
        eliminate(job, order, meter);
        // If that was stopped there is no solution yet, which the next passes can still give.
        return Next::Continue;
    }
    job.planner = planner;
    TOO_WIDE
}

/// Eliminates a network if that costs no more than setting up a search would.
pub fn eliminate_late(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    let network = job.take_network(meter);
    let effort = meter.tuning().late_elimination_passes * network.work() as u64;
    job.put_network(network);
    if eliminate_within(job, effort, meter) { Next::Done } else { TOO_WIDE }
}

/// Eliminates the network if that takes no more than `effort`, and tells whether it did.
pub(crate) fn eliminate_within(job: &mut Job, effort: u64, meter: &mut Meter<'_>) -> bool {
    if !job.pipeline.uses(Technique::DynamicProgramming) {
        return false;
    }
    let mut planner = std::mem::take(&mut job.planner);
    if let Some(order) = affordable_order(&mut planner, job.network(), effort, meter) {
        eliminate(job, order, meter);
        return true;
    }
    job.planner = planner;
    false
}

fn eliminate(job: &mut Job, order: &[usize], meter: &mut Meter<'_>) {
    meter.visit(Stage::DynamicProgramming);
    let mut lift = Lift::default();
    let rest = nmrf_reduce::eliminate(job.take_network(meter), order, &mut lift, meter);
    job.reduce(rest, move |assignment| lift.apply(assignment));
    job.credit_removed(order.len(), meter);
}

/// An order whose elimination costs no more than a few sweeps, for a network with few factors
/// of a high order, such as a Bayesian network, or with a hub. Both are often narrow, and loose for ascent.
pub fn early_order<'p>(
    planner: &'p mut Planner,
    network: &Network,
    meter: &mut Meter<'_>,
) -> Option<&'p [usize]> {
    let factors = network.graph.factor_count();
    let slots = network.graph.slot_variables().len();
    let has_high_orders = factors <= 2 * network.variable_count() && 2 * slots >= 5 * factors;
    if !has_high_orders && !has_hub(network, meter.tuning().hub_degree) {
        return None;
    }
    let effort = meter.tuning().early_elimination_passes * network.work() as u64;
    if !meter.limited(effort / 2, |meter| planner.advance(network, effort as f64, meter)) {
        return None;
    }
    // No better order would repay the search for it.
    planner.best().filter(|plan| is_affordable(plan, effort, meter)).map(|plan| &plan.order[..])
}

/// Whether a variable has over `ratio` times the factors of an average one.
fn has_hub(network: &Network, ratio: usize) -> bool {
    let slots = network.graph.slot_variables();
    let mut degrees = vec![0; network.variable_count()];
    for &variable in slots {
        degrees[variable] += 1;
    }
    degrees
        .into_iter()
        .max()
        .is_some_and(|most| most * network.variable_count() > ratio * slots.len())
}

/// Looks for better plans with a fraction of `effort`, and returns an order whose elimination
/// takes no more than `effort` and fits in memory.
pub(crate) fn affordable_order<'p>(
    planner: &'p mut Planner,
    network: &Network,
    effort: u64,
    meter: &mut Meter<'_>,
) -> Option<&'p [usize]> {
    let start = meter.work();
    meter.limited(effort / 8, |meter| {
        // Further attempts pay only while they cost little beside the plan that they might improve.
        while planner
            .best()
            .is_none_or(|plan| plan.work > 32.0 * (meter.work() - start + 1000) as f64)
            && planner.advance(network, 64.0 * effort as f64, meter)
        {}
    });
    planner.best().filter(|plan| is_affordable(plan, effort, meter)).map(|plan| &plan.order[..])
}

fn is_affordable(plan: &Plan, effort: u64, meter: &Meter<'_>) -> bool {
    elimination_ticks(plan, meter).is_some_and(|ticks| ticks <= effort)
}
