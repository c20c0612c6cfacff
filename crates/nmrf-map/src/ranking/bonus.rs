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
/// A solve with bonuses may take this many times the usual effort.
const PATIENCE: u64 = 8;
/// The most solves for one group of states, and the most of them that may find a poor assignment.
const ROUNDS: usize = 32;
const FALSE_ALARMS: usize = 4;
/// Fewer suspects are not worth a solve.
const FEWEST: usize = 4;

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
        (space, bound): (&mut Subspace, Weight),
        stride: &mut usize,
        meter: &mut Meter<'_>,
    ) -> Verdict {
        let losses = space.losses(meter);
        while self.pool.is_full() && !meter.is_stopped() {
            let (network, mut suspects) = (&space.network, vec![false; losses.len()]);
            let least = bound - self.pool.floor();
            self.groups += 1;
            for variable in
                (0..network.variable_count()).filter(|&own| is_drawn([own, self.groups], *stride))
            {
                let is_costly = |at: usize| losses[at].is_some_and(|loss| loss > least);
                network.states(variable).for_each(|at| suspects[at] = is_costly(at));
            }
            if count(&suspects) < FEWEST {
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
        for _ in 0..ROUNDS {
            let (mut goal, floor) = (self.pool.goal(), self.pool.floor());
            // With a little room above the best assignment, a bound need not meet it exactly.
            goal.raise(bound + goal.round_down((bound - floor).max(0) / 8));
            let bonus = goal.cutoff() + goal.slack(goal.cutoff()) - floor;
            let left = count(&suspects);
            let total = bonus.saturating_mul(left.min(space.network.variable_count()) as Weight);
            if 4 * left < first || false_alarms > FALSE_ALARMS || total > LARGEST_BONUSES {
                break;
            }
            let network = with_bonus(&space.network, &suspects, bonus);
            let effort = self.effort.saturating_mul(PATIENCE);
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
            let place =
                |variable: usize| space.network.states(variable).start + assignment[variable];
            let cleared =
                (0..assignment.len()).filter(|&own| std::mem::take(&mut suspects[place(own)]));
            match Vec::from_iter(cleared) {
                _ if score <= floor => false_alarms += 1,
                cleared if 2 * cleared.len() > first => return Verdict::Rival(cleared[0]),
                _ => {}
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
fn is_drawn([variable, group]: [usize; 2], stride: usize) -> bool {
    stride == 1
        || fastrand::Rng::with_seed(((group as u64) << 32) + variable as u64).u64(..stride as u64)
            == 0
}

fn count(suspects: &[bool]) -> usize {
    suspects.iter().filter(|&&own| own).count()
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
