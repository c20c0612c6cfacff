//! Drops the states whose dual bound is not above a floor. Ties and runners-up all survive.

use nmrf_core::{Meter, Reparameterization, Stage, Weight, is_forbidden};
use nmrf_message::DualAscent;
use nmrf_reduce::Subspace;

use super::search::Search;
use crate::Technique;

/// Drops states by dual ascent, for as long as that pays.
pub fn drop_bounded(space: &mut Subspace, floor: Weight, meter: &mut Meter<'_>) {
    while Reparameterization::memory(&space.network) <= meter.room() {
        let (choices, mut ascent) = (space.choices(), DualAscent::new(space.network.clone()));
        loop {
            let before = ascent.bound();
            let swept =
                (0..meter.tuning().pruning_sweeps).try_for_each(|_| ascent.sweep(floor, meter));
            let has_stalled = before - ascent.bound()
                <= (ascent.bound() - floor).abs() / meter.tuning().pruning_gain;
            if swept.is_err() || has_stalled || 2 * ascent.state().network.choices() <= choices {
                break;
            }
        }
        let left = ascent.state().network.choices();
        // Moving scores into the tables hides their structure, which a small gain is not worth.
        if 8 * left >= 7 * choices {
            let unaries = ascent.state().network.unaries();
            space.drop_states(|at| is_forbidden(unaries[at]));
            return space.shrink(meter);
        }
        space.network = ascent.into_state().into_network(floor, None);
        space.shrink(meter);
    }
}

impl Search {
    pub(super) fn drop_bounded(&mut self, space: &mut Subspace, meter: &mut Meter<'_>) {
        if self.pool.has_floor() && self.pipeline.uses(Technique::DualAscent) {
            meter.visit(Stage::DualAscent);
            meter.limited(2 * self.effort, |meter| drop_bounded(space, self.pool.floor(), meter));
        }
    }
}
