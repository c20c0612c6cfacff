//! Tests many states with one solve, to drop those that no assignment above the floor can have.
//!
//! Each suspect state gets a bonus of the distance from the floor to the bound. If still nothing
//! passes the bound, all of them go. Otherwise the states of the assignment that does are no longer
//! suspect. Bonuses are unary, so an easy model stays in its class.
//!
//! A poor assignment can pass by collecting many bonuses. If that keeps happening, only every few
//! variables are tested at a time.

use nmrf_core::{Meter, Network, Weight};
use nmrf_reduce::Subspace;

use super::search::Search;

/// All bonuses together stay within the room that scores have.
const LARGEST_BONUSES: Weight = 1 << 54;

pub(super) enum Verdict {
    Dropped,
    /// A wanted assignment differs from the anchor in much of the subspace, and in this variable.
    Rival(usize),
    Failed,
}

impl Search {
    /// Tests ever sparser groups until one is dropped, where no assignment scores more than `bound`.
    /// A group has one variable in `stride`.
    pub(super) fn drop_costly(
        &mut self,
        space: &mut Subspace,
        bound: Weight,
        stride: &mut usize,
        meter: &mut Meter<'_>,
    ) -> Verdict {
        let losses = space.losses(meter);
        while self.pool.has_floor() && !meter.is_stopped() {
            let (network, mut suspects) = (&space.network, vec![false; losses.len()]);
            let least = bound - self.pool.floor();
            self.groups += 1;
            for variable in 0..network.variable_count() {
                if is_drawn(variable, self.groups, *stride) {
                    for state in network.states(variable) {
                        suspects[state] = losses[state].is_some_and(|loss| loss > least);
                    }
                }
            }
            if count(&suspects) < meter.tuning().fewest_suspects {
                break;
            }
            match self.test_group(space, bound, suspects, meter) {
                Verdict::Failed => *stride *= 4,
                verdict => {
                    *stride = stride.div_ceil(2);
                    return verdict;
                }
            }
        }
        Verdict::Failed
    }

    fn test_group(
        &mut self,
        space: &mut Subspace,
        bound: Weight,
        mut suspects: Vec<bool>,
        meter: &mut Meter<'_>,
    ) -> Verdict {
        let (first, mut false_alarms) = (count(&suspects), 0);
        for _ in 0..meter.tuning().bonus_rounds {
            let (mut goal, floor) = (self.pool.goal(), self.pool.floor());
            // With a little room above the best assignment, a bound need not meet it exactly.
            goal.raise(bound + goal.round_down((bound - floor).max(0) / 8));
            let bonus = goal.cutoff() + goal.slack(goal.cutoff()) - floor;
            let left = count(&suspects);
            let total = bonus.saturating_mul(left.min(space.network.variable_count()) as Weight);
            if 4 * left < first
                || false_alarms > meter.tuning().false_alarms
                || total > LARGEST_BONUSES
            {
                break;
            }
            let network = with_bonus(&space.network, &suspects, bonus);
            let effort = self.effort.saturating_mul(meter.tuning().bonus_patience);
            let found = meter.limited(effort, |meter| self.solve(network, goal, meter));
            let Some((assignment, _)) = found.best else {
                if !goal.is_met_by(found.bound) {
                    break;
                }
                space.drop_states(|at| suspects[at]);
                space.shrink(meter);
                return Verdict::Dropped;
            };
            let score = space.network.score(&assignment);
            self.pool.offer(score, || space.changes(&assignment));
            self.recombine(space, &assignment, meter);
            let mut cleared = Vec::new();
            for (variable, &state) in assignment.iter().enumerate() {
                let place = space.network.states(variable).start + state;
                if suspects[place] {
                    suspects[place] = false;
                    cleared.push(variable);
                }
            }
            if score <= floor {
                false_alarms += 1;
            } else if 2 * cleared.len() > first {
                return Verdict::Rival(cleared[0]);
            }
        }
        Verdict::Failed
    }

    /// Raises the floor with the best mixtures of the anchor and `other`, which may be many changes in one.
    fn recombine(&mut self, space: &Subspace, other: &[usize], meter: &mut Meter<'_>) {
        let mut is_kept = vec![false; space.network.unaries().len()];
        for (variable, &state) in space.anchor.iter().enumerate().chain(other.iter().enumerate()) {
            is_kept[space.network.states(variable).start + state] = true;
        }
        let mut mixtures = space.clone();
        mixtures.drop_states(|at| !is_kept[at]);
        mixtures.shrink(meter);
        self.offer_best(&mixtures, self.effort / 4, meter);
    }
}

/// Whether a variable is in a group. The draw is at random, as a stride could follow the model's own.
fn is_drawn(variable: usize, group: usize, stride: usize) -> bool {
    let seed = ((group as u64) << 32) + variable as u64;
    stride == 1 || fastrand::Rng::with_seed(seed).u64(..stride as u64) == 0
}

fn count(suspects: &[bool]) -> usize {
    suspects.iter().filter(|&&is_suspect| is_suspect).count()
}

fn with_bonus(network: &Network, suspects: &[bool], bonus: Weight) -> Network {
    let mut network = network.clone();
    for variable in 0..network.variable_count() {
        let states = suspects[network.states(variable)].iter();
        network.add_unary(variable, states.map(|&is_suspect| if is_suspect { bonus } else { 0 }));
        network.normalize_unary(variable);
    }
    network
}
