//! Improves the incumbent of a hard core: by annealing, and by solving easier problems exactly.

use std::sync::Arc;

use nmrf_core::{Budget, Goal, Meter, Network, Reparameterization, Weight, is_forbidden};
use nmrf_map::{Annealing, Neighborhoods};

use super::{Answer, Pipeline};
use crate::{Options, Technique};

/// The free variables of the first neighbourhood.
const FIRST_SIZE: f64 = 12.0;
/// A neighbourhood may take this fraction of the current effort.
const SHARE: u64 = 8;
const MOST_FATIGUE: u32 = 5;

pub(super) struct Heuristics<'a> {
    network: &'a Network,
    annealing: Annealing,
    neighborhoods: Neighborhoods<'a>,
    size: f64,
    penalty: Weight,
    /// The neighbourhoods' solver does not search neighbourhoods in turn, and is no part of the proof.
    options: Options,
    budget: Budget,
    /// Each method's effort is halved this many times: once more each time that it finds nothing.
    fatigue: [u32; 3],
}

impl<'a> Heuristics<'a> {
    pub fn new(network: &'a Arc<Network>, options: &Options, budget: &Budget) -> Self {
        Self {
            network,
            annealing: Annealing::new(Arc::clone(network)),
            neighborhoods: Neighborhoods::new(network),
            size: FIRST_SIZE,
            options: options.clone().without(Technique::LocalSearch),
            budget: budget.aside(),
            fatigue: [1, 1, 2],
            penalty: penalty(network),
        }
    }

    /// Spends a part of `effort` on each method.
    pub fn improve(
        &mut self,
        answer: &mut Answer,
        goal: &mut Goal,
        effort: u64,
        meter: &mut Meter<'_>,
    ) {
        for (index, method) in [Self::anneal, Self::harden, Self::resolve].into_iter().enumerate() {
            let (before, effort) = (goal.cutoff(), effort >> self.fatigue[index]);
            if !goal.is_met_by(answer.bound) {
                meter.limited(effort, |meter| method(self, answer, goal, effort, meter));
            }
            let change = if goal.cutoff() > before { -1 } else { 1 };
            self.fatigue[index] =
                self.fatigue[index].saturating_add_signed(change).clamp(1, MOST_FATIGUE);
        }
    }

    fn solve_aside(
        &self,
        network: Network,
        goal: Goal,
        effort: u64,
        meter: &mut Meter<'_>,
    ) -> Answer {
        let (mut aside, setup) = (self.budget.meter(), 20_000 + 4 * network.work());
        let found = aside.limited(effort, |aside| {
            Pipeline::new(&self.options, None).solve(network, goal, aside)
        });
        meter.count(aside.work() as usize + setup);
        found
    }

    /// Large penalties often stand for constraints. While the incumbent pays a few, they are made hard,
    /// so that propagation and conflicts guide a search.
    fn harden(&mut self, answer: &mut Answer, goal: &mut Goal, effort: u64, meter: &mut Meter<'_>) {
        let gap = self.network.constant - goal.cutoff();
        if (gap / 16..gap).contains(&self.penalty) && self.penalty > 2 {
            let (cutoff, mut own) =
                (self.network.constant - self.penalty / 2, Answer::bounded(Weight::MAX));
            let hard = Reparameterization::new(self.network.clone()).into_network(cutoff, None);
            own.best = self.solve_aside(hard, Goal::exact(cutoff), 4 * effort, meter).best;
            answer.absorb(goal, own);
            self.fatigue[1] -= 1;
        }
    }

    fn anneal(&mut self, answer: &mut Answer, goal: &mut Goal, _: u64, meter: &mut Meter<'_>) {
        self.annealing.run(answer.best.as_ref().map(|(assignment, _)| &assignment[..]), meter);
        let best = self.annealing.best();
        answer.offer(goal, self.network.score(best), || best.to_vec());
    }

    /// Neighbourhoods grow while they are solved without a gain, and shrink when one takes too long.
    fn resolve(
        &mut self,
        answer: &mut Answer,
        goal: &mut Goal,
        effort: u64,
        meter: &mut Meter<'_>,
    ) {
        let mut assignment =
            answer.best.as_ref().map_or(self.annealing.best(), |(best, _)| best).to_vec();
        let mut value = self.network.score(&assignment);
        while !meter.is_stopped() && !is_forbidden(value) {
            let (variables, part) = self.neighborhoods.draw(&assignment, self.size as usize);
            let current: Vec<usize> =
                variables.iter().map(|&variable| assignment[variable]).collect();
            let score = part.score(&current);
            let mut own = goal.for_part(Weight::MIN, value..=value, 1).with_step(part.step());
            own.raise(score);
            let found = self.solve_aside(part, own, effort / SHARE, meter);
            if let Some((states, better)) = found.best {
                variables
                    .iter()
                    .zip(states)
                    .for_each(|(&variable, state)| assignment[variable] = state);
                value += better - score;
                answer.offer(goal, value, || assignment.clone());
            } else {
                self.size = (self.size * if own.is_met_by(found.bound) { 1.04 } else { 0.8 })
                    .clamp(2.0, 2.0 + assignment.len() as f64 / 2.0);
            }
        }
    }
}

/// The loss that the worst hundredth of the allowed entries reach, if most entries lose far less. Otherwise zero.
fn penalty(network: &Network) -> Weight {
    let tables = (0..network.graph.factor_count())
        .flat_map(|factor| network.graph.stored(network.graph.table_index(factor)));
    let mut losses: Vec<Weight> = tables
        .step_by(1 + 2 * (network.work() >> 14))
        .filter(|&&entry| !is_forbidden(entry))
        .map(|entry| -entry)
        .collect();
    losses.sort_unstable();
    let quantile = |percent: usize| losses.get(losses.len() * percent / 100).copied().unwrap_or(0);
    if quantile(60) < quantile(99) / 32 { quantile(99) } else { 0 }
}
