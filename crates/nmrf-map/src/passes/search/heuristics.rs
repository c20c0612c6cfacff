//! Improves the incumbent of a hard core: by annealing, and by solving easier problems exactly.

use std::sync::Arc;

use nmrf_core::{Goal, Meter, Network, Reparameterization, Weight, is_forbidden};

use super::board::Board;
use crate::{Annealing, Answer, Neighborhoods, Pipeline, Technique};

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
    pipeline: Pipeline,
    /// Each method's effort is halved this many times: once more each time that it finds nothing.
    fatigue: [u32; 3],
}

impl<'a> Heuristics<'a> {
    pub fn new(network: &'a Arc<Network>, pipeline: Pipeline) -> Self {
        Self {
            network,
            annealing: Annealing::new(Arc::clone(network)),
            neighborhoods: Neighborhoods::new(network),
            size: FIRST_SIZE,
            pipeline: pipeline.without(Technique::LocalSearch),
            fatigue: [1, 1, 2],
            penalty: penalty(network),
        }
    }

    /// Spends a part of `effort` on each method. Each tells whether it has improved the incumbent.
    pub fn improve(&mut self, board: &Board, effort: u64, meter: &mut Meter<'_>) {
        for (index, method) in [Self::anneal, Self::harden, Self::resolve].into_iter().enumerate() {
            let effort = effort >> self.fatigue[index];
            let gains = !board.is_settled()
                && meter.limited(effort, |meter| method(self, board, effort, meter));
            let change = if gains { -1 } else { 1 };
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
        let setup = 20_000 + 4 * network.work();
        let found = meter.aside(effort, |meter| self.pipeline.solve(network, goal, meter));
        meter.count(setup);
        found
    }

    /// Large penalties often stand for constraints. While the incumbent pays a few, they are made hard,
    /// so that propagation and conflicts guide a search.
    fn harden(&mut self, board: &Board, effort: u64, meter: &mut Meter<'_>) -> bool {
        let gap = self.network.constant - board.goal().cutoff();
        if !(gap / 16..gap).contains(&self.penalty) || self.penalty <= 2 {
            return false;
        }
        let cutoff = self.network.constant - self.penalty / 2;
        let hard = Reparameterization::new(self.network.clone()).into_network(cutoff, None);
        let found = self.solve_aside(hard, Goal::exact(cutoff), 4 * effort, meter).best;
        self.fatigue[1] -= 1;
        found.is_some_and(|(assignment, value)| board.offer(&assignment, value))
    }

    fn anneal(&mut self, board: &Board, _: u64, meter: &mut Meter<'_>) -> bool {
        let incumbent = board.answer().best;
        self.annealing.run(incumbent.as_ref().map(|(assignment, _)| &assignment[..]), meter);
        let best = self.annealing.best();
        board.offer(best, self.network.score(best))
    }

    /// Neighbourhoods grow while they are solved without a gain, and shrink when one takes too long.
    fn resolve(&mut self, board: &Board, effort: u64, meter: &mut Meter<'_>) -> bool {
        let mut assignment =
            board.answer().best.map_or_else(|| self.annealing.best().to_vec(), |(best, _)| best);
        let (mut value, mut gains) = (self.network.score(&assignment), false);
        while !meter.is_stopped() && !is_forbidden(value) && !board.is_settled() {
            if let Some(better) = board.better_than(value) {
                (assignment, value) = better;
            }
            let (variables, part) = self.neighborhoods.draw(&assignment, self.size as usize);
            let current: Vec<usize> =
                variables.iter().map(|&variable| assignment[variable]).collect();
            let score = part.score(&current);
            let mut own =
                board.goal().for_part(Weight::MIN, value..=value, 1).with_step(part.step());
            own.raise(score);
            let found = self.solve_aside(part, own, effort / SHARE, meter);
            if let Some((states, better)) = found.best {
                variables
                    .iter()
                    .zip(states)
                    .for_each(|(&variable, state)| assignment[variable] = state);
                value += better - score;
                gains |= board.offer(&assignment, value);
            } else {
                self.size = (self.size * if own.is_met_by(found.bound) { 1.04 } else { 0.8 })
                    .clamp(2.0, 2.0 + assignment.len() as f64 / 2.0);
            }
        }
        gains
    }
}

/// The loss that the worst hundredth of the allowed entries reach, if most entries lose far less. Otherwise zero.
fn penalty(network: &Network) -> Weight {
    let tables = network.graph.factors().flat_map(|factor| factor.table.scores());
    let mut losses: Vec<Weight> = tables
        .step_by(1 + 2 * (network.work() >> 14))
        .filter(|&entry| !is_forbidden(entry))
        .map(|entry| -entry)
        .collect();
    losses.sort_unstable();
    let quantile = |percent: usize| losses.get(losses.len() * percent / 100).copied().unwrap_or(0);
    if quantile(60) < quantile(99) / 32 { quantile(99) } else { 0 }
}
