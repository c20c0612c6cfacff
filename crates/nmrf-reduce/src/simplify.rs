//! All the cheap reductions, repeated while they pay.

use nmrf_core::{Meter, Network, Stopped, is_forbidden};

use crate::restrict::restrict_metered;
use crate::{
    Lift, drop_dominated, eliminate_cheap, merge_factors, propagate_zeros, substitute_functional,
};

/// A smaller network with the same best score, and the way back from it.
///
/// Each round takes a few passes over the tables, and another follows only if an eighth of the
/// states went, so the total time is linear. If the meter stops, the network is just less reduced.
pub fn simplify(mut network: Network, meter: &mut Meter<'_>) -> (Network, Lift) {
    let mut lift = Lift::default();
    loop {
        let states = network.unaries().len();
        network = restrict_metered(network, &mut lift, meter);
        if is_forbidden(network.constant) || rewrite_factors(&mut network, meter).is_err() {
            return (network, lift);
        }
        network = eliminate_cheap(network, &mut lift, meter);
        if drop_states(&mut network, meter).is_err() {
            return (network, lift);
        }
        network = restrict_metered(network, &mut lift, meter);
        if 8 * network.unaries().len() >= 7 * states {
            _ = merge_factors(&mut network, meter);
            return (network, lift);
        }
    }
}

fn rewrite_factors(network: &mut Network, meter: &mut Meter<'_>) -> Result<(), Stopped> {
    meter.tick(0)?;
    expand_small_pairs(network, meter)?;
    // A proof has no step for this.
    if !meter.is_logged() {
        substitute_functional(network, meter);
    }
    merge_factors(network, meter)
}

fn drop_states(network: &mut Network, meter: &mut Meter<'_>) -> Result<(), Stopped> {
    propagate_zeros(network, meter)?;
    drop_dominated(network, meter)
}

fn expand_small_pairs(network: &mut Network, meter: &mut Meter<'_>) -> Result<(), Stopped> {
    let mut room = (1 << 22) + network.graph.stored_entries();
    for factor in 0..network.graph.factor_count() {
        let (view, domains) = (network.graph.factor(factor), network.domains());
        let has_fast_path = view.table.as_dense().is_some() || view.table.as_potts().is_some();
        if has_fast_path {
            continue;
        }
        let &[first, second] = view.scope else { continue };
        let size = view.size(domains);
        let listed = domains[first] + domains[second] + view.listing_size(domains);
        if size <= room.min(meter.tuning().dense_enough * listed) {
            meter.tick(size / 2)?;
            room -= size;
            network.graph.unshare(factor);
        }
    }
    Ok(())
}
