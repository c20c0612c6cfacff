//! All the cheap reductions, repeated while they pay.

use nmrf_core::{Meter, Network, is_forbidden};

use crate::{Lift, drop_dominated, eliminate_cheap, merge_factors, propagate_zeros, restrict};

/// A smaller network with the same best score, and the way back from it.
///
/// Each round takes a few passes over the tables, and another follows only if an eighth of the
/// states went, so the total time is linear. If the meter stops, the network is just less reduced.
pub fn simplify(mut network: Network, meter: &mut Meter<'_>) -> (Network, Lift) {
    let mut lift = Lift::default();
    loop {
        let states = network.unaries().len();
        network = restrict(network, &mut lift, meter.log());
        if is_forbidden(network.constant) || meter.is_stopped() {
            return (network, lift);
        }
        merge_factors(&mut network, meter.log());
        network = eliminate_cheap(network, &mut lift, meter);
        if propagate_zeros(&mut network, meter)
            .and_then(|()| drop_dominated(&mut network, meter))
            .is_err()
        {
            return (network, lift);
        }
        network = restrict(network, &mut lift, meter.log());
        if 8 * network.unaries().len() >= 7 * states {
            merge_factors(&mut network, meter.log());
            return (network, lift);
        }
    }
}
