//! All the cheap reductions, repeated while they pay.

use nmrf_core::{Meter, Network, TableView, is_forbidden};

use crate::{
    Lift, drop_dominated, eliminate_cheap, merge_factors, propagate_zeros, restrict,
    substitute_functional,
};

/// A sparse pair is quicker as a dense one that has no more entries than this for each state and listed tuple.
const DENSE_ENOUGH: usize = 8;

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
        expand_small_pairs(&mut network);
        // A proof has no step for this.
        if !meter.is_logged() {
            substitute_functional(&mut network, meter);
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

fn expand_small_pairs(network: &mut Network) {
    let mut room = (1 << 22) + network.graph.stored_entries();
    for factor in 0..network.graph.factor_count() {
        let view = network.graph.factor(factor);
        if let (&[first, second], TableView::Sparse { values, .. }) = (view.scope, view.table) {
            let [rows, columns] = [first, second].map(|own| network.domains()[own]);
            if rows * columns <= room.min(DENSE_ENOUGH * (rows + columns + values.len())) {
                room -= rows * columns;
                network.graph.unshare(factor);
            }
        }
    }
}
