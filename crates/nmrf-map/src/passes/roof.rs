//! Fixes variables of a binary pairwise network by roof duality.

use nmrf_compile::solver::Thresholds;
use nmrf_core::{Gain, Meter, Network, Stage};

use crate::{Job, Next, Technique};

/// Starts the passes again if it fixes a good part of the variables.
pub fn roof_duality(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    let Some(thresholds) = job.take_thresholds(meter).filter(Thresholds::is_binary) else {
        return Next::Declined("the model is not binary and pairwise");
    };
    let mut network = job.take_network(meter);
    let fixed = fix_by_roof(&mut network, thresholds, meter);
    let is_worth_a_restart = meter.tuning().restart_fraction * fixed >= network.variable_count();
    job.put_network(network);
    if is_worth_a_restart && job.pipeline.uses(Technique::Simplification) {
        Next::Again
    } else {
        Next::Continue
    }
}

/// Fixes variables as some best assignment has them, and returns how many. `thresholds` is `network` as a binary one.
pub fn fix_by_roof(network: &mut Network, thresholds: Thresholds, meter: &mut Meter<'_>) -> usize {
    let exact = if thresholds.binary.is_exact() {
        Some(thresholds)
    } else {
        Thresholds::new(network, 0, meter)
    };
    let Some(thresholds) = exact else { return 0 };
    let arcs = 2 * network.graph.slot_variables().len() as u64;
    let effort = meter.tuning().roof_effort + meter.tuning().roof_passes * arcs;
    let Ok(roof) = meter.limited(effort, |meter| thresholds.binary.roof_dual(meter)) else {
        return 0;
    };
    let mut fixed = 0;
    for (variable, state) in thresholds.decode(|at| roof.values[at]).enumerate() {
        if let Some(state) = state
            && network.live_states(variable).count() > 1
        {
            network.fix(variable, state);
            network.normalize_unary(variable);
            fixed += 1;
        }
    }
    if fixed > 0 {
        meter.visit(Stage::RoofDuality);
        meter.credit(Gain::Removed(fixed));
    }
    fixed
}
