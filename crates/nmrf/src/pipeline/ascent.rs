//! Bounds a connected network by dual ascent, for as long as that is the best use of the time.

use std::sync::Arc;

use nmrf_core::{Goal, Meter, Network, Reparameterization, Stage, Weight};
use nmrf_map::Annealing;
use nmrf_message::DualAscent;
use nmrf_reduce::Planner;

use super::argument::Argument;
use super::{Answer, Pipeline};
use crate::Technique;

/// The fewest sweeps between two decodings. Their number is odd, so that decoding goes both ways in turn.
const SWEEPS: usize = 3;
/// Ascent has stalled when doubling its sweeps closes less than this fraction of the gap.
const LEAST_GAIN: Weight = 16;
/// The sweeps after which it may be said to stall.
const LEAST_SWEEPS: usize = 12;
/// While doubling the sweeps makes the gap this many times smaller, elimination is not even planned.
const QUICK_GAIN: Weight = 2;
/// The passes over its tables that eliminating a network may take, to go before any sweep.
const EARLY_PASSES: u64 = 24;

/// Once the budget has run out, a network of more work than this is not even decoded.
const LARGE: u64 = 1 << 25;
/// The passes of annealing that a network gets if its messages do not fit in memory.
const GUESSING_PASSES: u64 = 64;

/// Dual ascent on one network, with the best answer so far.
pub(super) struct Bounding {
    pub ascent: DualAscent,
    pub goal: Goal,
    pub answer: Answer,
}

impl Bounding {
    pub fn is_done(&self, meter: &mut Meter<'_>) -> bool {
        self.goal.is_met_by(self.answer.bound) || meter.is_stopped()
    }

    pub fn decode(&mut self, meter: &mut Meter<'_>) -> Vec<usize> {
        let (mut assignment, mut value) = self.ascent.decode(meter);
        if !self.goal.is_met_by(self.ascent.bound())
            && value < self.ascent.bound()
            && (value > self.goal.cutoff() || self.answer.best.is_none())
        {
            (assignment, value) = self.ascent.polish(assignment, meter);
        }
        self.answer.offer(&mut self.goal, value, || assignment.clone());
        self.answer.tighten(&self.goal, self.ascent.bound());
        assignment
    }

    /// Ends the ascent with its own answer.
    fn finish(mut self, meter: &mut Meter<'_>) -> Answer {
        let shifts = self.ascent.hand_over_log(meter);
        if let Some(log) = meter.log() {
            log.append(shifts);
        }
        self.answer
    }

    /// Ends the ascent with the network that it has made.
    pub fn into_network(self, meter: &mut Meter<'_>) -> (Network, Goal, Answer) {
        (
            self.ascent.into_state().into_network(self.goal.threshold(), meter.log()),
            self.goal,
            self.answer,
        )
    }

    fn choices(&self) -> usize {
        self.ascent.state().network.choices()
    }
}

impl Pipeline<'_> {
    pub(super) fn solve_connected(
        &mut self,
        network: Network,
        goal: Goal,
        answer: Answer,
        meter: &mut Meter<'_>,
    ) -> Answer {
        let size = network.work() as u64;
        let room = meter.budget().memory().max(16 * network.graph.stored_entries());
        if Reparameterization::memory(&network) > room || (size > LARGE && meter.is_stopped()) {
            return answer.merged(goal, guess(network, goal, meter));
        }
        let mut planner = Planner::default();
        if let Some(order) = self.early_order(&mut planner, &network, meter) {
            // If that is stopped it has no solution, which decoding the messages can still give.
            let (found, steps) =
                meter.apart(|meter| self.eliminate(network.clone(), order, goal, meter));
            if found.best.is_some() || goal.is_met_by(found.bound) {
                if let Some(log) = meter.log() {
                    log.append(steps);
                }
                return answer.merged(goal, found);
            }
        }
        let ascent = DualAscent::new(network).logged(meter.is_logged());
        let mut argument = Argument::default();
        let answer = self.ascend(Bounding { ascent, goal, answer }, planner, &mut argument, meter);
        argument.conclude(answer.bound, meter);
        answer
    }

    /// An order whose elimination costs no more than a few sweeps, for a network with few factors
    /// of a high order. Such are Bayesian networks, which are often narrow, and loose for ascent.
    pub(crate) fn early_order<'p>(
        &self,
        planner: &'p mut Planner,
        network: &Network,
        meter: &mut Meter<'_>,
    ) -> Option<&'p [usize]> {
        let (factors, slots) = (network.graph.factor_count(), network.graph.slot_variables().len());
        let is_likely = factors <= 2 * network.variable_count() && 2 * slots >= 5 * factors;
        (is_likely && self.options.uses(Technique::DynamicProgramming)).then_some(())?;
        let effort = EARLY_PASSES * network.work() as u64;
        meter
            .limited(effort / 2, |meter| planner.advance(network, effort as f64, meter))
            .then_some(())?;
        // No better order would repay the search for it.
        meter.limited(0, |meter| self.affordable_order(planner, network, effort, meter))
    }

    fn ascend(
        &mut self,
        mut bounding: Bounding,
        mut planner: Planner,
        argument: &mut Argument,
        meter: &mut Meter<'_>,
    ) -> Answer {
        let size = bounding.ascent.state().network.work() as u64;
        let choices = bounding.choices();
        let (mut sweeps, mut checkpoint) = (0, (SWEEPS, bounding.ascent.bound()));
        while self.options.uses(Technique::DualAscent) {
            self.route.visit(Stage::DualAscent);
            let threshold = bounding.goal.threshold();
            let batch = SWEEPS.max(sweeps / 5) | 1;
            _ = (0..batch).try_for_each(|_| bounding.ascent.sweep(threshold, meter));
            sweeps += batch;
            bounding.decode(meter);
            self.report(&bounding.answer, meter);
            if bounding.is_done(meter) {
                return bounding.finish(meter);
            }
            if 3 * bounding.choices() < 2 * choices && self.options.uses(Technique::Simplification)
            {
                let (network, goal, answer) = bounding.into_network(meter);
                return answer.merged(goal, self.solve(network, goal, meter));
            }
            if sweeps < checkpoint.0 {
                continue;
            }
            let (effort, bound) = (sweeps as u64 * size, bounding.ascent.bound());
            let is_slow = (checkpoint.1 - bound) / QUICK_GAIN < bound - bounding.goal.cutoff();
            if is_slow
                && let Some(order) = self.affordable_order(
                    &mut planner,
                    &bounding.ascent.state().network,
                    2 * effort,
                    meter,
                )
            {
                let (network, goal, answer) = bounding.into_network(meter);
                return answer.merged(goal, self.eliminate(network, order, goal, meter));
            }
            let stalled = sweeps >= LEAST_SWEEPS
                && checkpoint.1 - bound <= (bound - bounding.goal.cutoff()) / LEAST_GAIN;
            if sweeps >= LEAST_SWEEPS && self.options.uses(Technique::CoreSolving) {
                meter.limited(if stalled { u64::MAX } else { effort }, |meter| {
                    self.solve_core(&mut bounding, argument, meter)
                });
            }
            if stalled || bounding.is_done(meter) {
                break;
            }
            checkpoint = (2 * sweeps, bound);
        }
        if bounding.answer.best.is_none() {
            bounding.decode(meter);
        }
        let is_done = bounding.is_done(meter);
        let best = (&mut bounding.answer, &mut bounding.goal);
        if is_done || self.solve_stalled(bounding.ascent.state(), best, meter) {
            bounding.finish(meter)
        } else {
            self.search(bounding, planner, argument, meter)
        }
    }

    pub(super) fn report(&self, answer: &Answer, meter: &Meter<'_>) {
        self.reporter.report(answer.value(), answer.bound, meter.budget());
    }
}

/// An answer without messages: each variable's best state, annealed if there is time.
fn guess(network: Network, mut goal: Goal, meter: &mut Meter<'_>) -> Answer {
    let mut assignment =
        Vec::from_iter((0..network.variable_count()).map(|own| network.best_state(own)));
    let network = Arc::new(network);
    if !meter.is_stopped() {
        let mut annealing = Annealing::new(Arc::clone(&network));
        meter.limited(GUESSING_PASSES * network.work() as u64, |meter| {
            annealing.run(Some(&assignment), meter)
        });
        assignment = annealing.best().to_vec();
    }
    let mut answer = Answer::bounded(network.constant);
    answer.offer(&mut goal, network.score(&assignment), || assignment.clone());
    answer
}
