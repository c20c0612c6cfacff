//! Drops the needless states of the few variables that are unlike the rest.
//!
//! One such state can hide a tractable family, and the full simplification would spoil some families.

use nmrf_core::{Meter, Network, Stage};
use nmrf_reduce::{Lift, drop_dominated_in, restrict};

use crate::{Job, Next};

/// Compares the states of those variables in pairs, for a few passes' work.
pub fn trim(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    let fraction = meter.tuning().odd_fraction;
    let mut odd = widest_variables(job.network(), fraction);
    if odd.is_empty() {
        odd = softest_variables(job.network(), fraction);
    }
    if odd.is_empty() {
        return Next::Declined("no variable is unlike the rest");
    }
    let mut network = job.take_network(meter);
    let effort = meter.tuning().trimming_passes * network.work() as u64;
    if meter.limited(effort, |meter| drop_dominated_in(&mut network, &odd, meter)) == 0 {
        job.put_network(network);
        return Next::Continue;
    }
    meter.visit(Stage::Simplify);
    let mut lift = Lift::default();
    let rest = restrict(network, &mut lift, meter.log());
    job.reduce(rest, move |assignment| lift.apply(assignment));
    Next::Continue
}

/// The variables with more states than is usual, if all but one in `fraction` have the usual number.
fn widest_variables(network: &Network, fraction: usize) -> Vec<usize> {
    let mut domains = network.domains().to_vec();
    if domains.is_empty() {
        return Vec::new();
    }
    let middle = (domains.len() - 1) / 2;
    let usual = *domains.select_nth_unstable(middle).1;
    if domains.iter().filter(|&&states| states != usual).count() > domains.len() / fraction {
        return Vec::new();
    }
    (0..domains.len()).filter(|&variable| network.domains()[variable] > usual).collect()
}

/// The variables in several tables that do more than forbid, if only one table in `fraction` does.
fn softest_variables(network: &Network, fraction: usize) -> Vec<usize> {
    let most = network.graph.factor_count() / fraction;
    let soft = network.graph.factors().filter(|factor| !factor.table.only_forbids());
    let soft = Vec::from_iter(soft.take(most + 1));
    if soft.len() > most {
        return Vec::new();
    }
    let mut variables = Vec::from_iter(soft.iter().flat_map(|factor| factor.scope).copied());
    variables.sort_unstable();
    let runs = variables.chunk_by(|one, next| one == next);
    runs.filter(|run| run.len() > 1).map(|run| run[0]).collect()
}
