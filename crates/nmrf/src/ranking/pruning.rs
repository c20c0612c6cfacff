//! Drops the states that no assignment above a floor can have. Ties and runners-up all survive.

use nmrf_core::{Meter, Network, Reparameterization, Stage, Weight, is_forbidden};
use nmrf_message::DualAscent;
use nmrf_reduce::Subspace;

use super::search::Search;
use crate::Technique;

/// The sweeps between two looks at the progress of ascent.
const SWEEPS: usize = 4;
/// Ascent has stalled when those close less than this fraction of the gap.
const LEAST_GAIN: Weight = 32;
/// All bonuses together stay within the room that scores have.
const LARGEST_BONUSES: Weight = 1 << 54;
/// A solve with bonuses may take this many times the usual effort.
const PATIENCE: u64 = 32;
/// The most solves with bonuses for one subspace.
const ROUNDS: usize = 64;

/// Drops states by dual ascent, for as long as that pays.
pub(crate) fn drop_bounded(space: &mut Subspace, floor: Weight, meter: &mut Meter<'_>) {
    while Reparameterization::memory(&space.network) <= meter.budget().memory() {
        let (choices, mut ascent) = (space.choices(), DualAscent::new(space.network.clone()));
        loop {
            let before = ascent.bound();
            let swept = (0..SWEEPS).try_for_each(|_| ascent.sweep(floor, meter));
            let has_stalled =
                before - ascent.bound() <= (ascent.bound() - floor).abs() / LEAST_GAIN;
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

impl Search<'_> {
    pub(super) fn drop_bounded(&mut self, space: &mut Subspace, _: Weight, meter: &mut Meter<'_>) {
        if self.pool.is_full() && self.options.uses(Technique::DualAscent) {
            self.pipeline.visit(Stage::DualAscent);
            meter.limited(2 * self.effort, |meter| drop_bounded(space, self.pool.floor(), meter));
        }
    }

    /// Tests many states with one solve, where no assignment scores more than `bound`.
    ///
    /// Each suspect state gets a bonus of the distance from the floor to the bound. If still nothing
    /// passes the bound, no assignment above the floor has any of them. Otherwise the states of the
    /// one that does are no longer suspect. Bonuses are unary, so an easy model stays in its class.
    pub(super) fn drop_costly(
        &mut self,
        space: &mut Subspace,
        bound: Weight,
        meter: &mut Meter<'_>,
    ) {
        let (mut goal, floor) = (self.pool.goal(), self.pool.floor());
        // With a little room above the best assignment, a bound need not meet it exactly.
        goal.raise(bound + goal.round_down((bound - floor) / 8));
        let bonus = goal.cutoff() + goal.slack(goal.cutoff()) - floor;
        let variables = space.network.variable_count() as Weight;
        if !self.pool.is_full() || bonus.saturating_mul(variables) > LARGEST_BONUSES {
            return;
        }
        let losses = space.losses(meter).into_iter();
        let mut suspects = Vec::from_iter(losses.map(|own| own.is_some_and(|loss| loss >= bonus)));
        for _ in 0..ROUNDS {
            if 8 * suspects.iter().filter(|&&own| own).count() <= space.choices() {
                return;
            }
            let network = with_bonus(&space.network, &suspects, bonus);
            let effort = self.effort.saturating_mul(PATIENCE);
            let found = meter.limited(effort, |meter| self.solve(network, goal, meter));
            let Some((assignment, _)) = found.best else {
                if goal.is_met_by(found.bound) {
                    space.drop_states(|at| suspects[at]);
                    space.shrink(meter);
                }
                return;
            };
            self.pool.offer(space.network.score(&assignment), || space.changes(&assignment));
            for (variable, state) in assignment.into_iter().enumerate() {
                suspects[space.network.states(variable).start + state] = false;
            }
        }
    }
}

fn with_bonus(network: &Network, suspects: &[bool], bonus: Weight) -> Network {
    let mut network = network.clone();
    for variable in 0..network.variable_count() {
        let own = &suspects[network.states(variable)];
        network.add_unary(variable, own.iter().map(|&own| if own { bonus } else { 0 }));
        network.normalize_unary(variable);
    }
    network
}
