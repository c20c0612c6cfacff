//! A model's dual messages and solved cores, kept from one solve to the next.
//!
//! Between solves, the assignment loses nothing in any term outside the *core*, and is best in each
//! component of the core by itself. That proves it. A change disturbs a few terms: their variables
//! pass messages until they agree again, and those that will not join the core, as in the pipeline.

use std::collections::VecDeque;

use nmrf_core::{
    Evidence, FORBIDDEN, Goal, Meter, Model, Network, Outcome, Reparameterization, Rounding, Stage,
    Tolerance, Weight, is_forbidden,
};
use nmrf_map::Pipeline;
use nmrf_map::passes::{collect_boundary, early_order, surroundings};
use nmrf_message::DualAscent;
use nmrf_reduce::Planner;

use crate::binary::score_given;
use crate::pipeline::pipeline;
use crate::{Options, Technique};

/// The sweeps before the first solve: sequential ones, and then even ones, which break their ties.
const SWEEPS: usize = 20;
const SPREADS: usize = 4;
/// A variable that still disagrees after this many visits in one solve joins the core.
const VISITS: u8 = 24;
/// The most times that the core grows in one solve, and what part of the allowed gap each may use.
const ROUNDS: usize = 64;
const GAP_SHARE: usize = 4 * ROUNDS;

#[derive(Debug)]
pub(super) struct KeptMessages {
    ascent: DualAscent,
    rounding: Rounding,
    goal: Goal,
    has_zeros: bool,
    assignment: Vec<usize>,
    in_core: Vec<bool>,
    /// The variables whose terms may lose without the core accounting for it.
    disturbed: Vec<usize>,
    /// The gaps that solving the core has left, together.
    gap: Weight,
}

impl KeptMessages {
    /// `None` if the messages do not fit in memory, the model needs the care of the general solver, or
    /// eliminating it costs less than the first sweeps.
    pub fn new(
        (model, evidence): (&Model, &Evidence),
        options: &Options,
        meter: &mut Meter<'_>,
    ) -> Option<Self> {
        model.cutoff().is_infinite().then_some(())?;
        let (network, quantization) = Network::from_model(model, evidence);
        let fits = Reparameterization::memory(&network) <= meter.budget().memory();
        (fits && !quantization.is_coarse(&network, Tolerance::COARSE)).then_some(())?;
        if options.uses(Technique::DynamicProgramming)
            && early_order(&mut Planner::default(), &network, meter).is_some()
        {
            return None;
        }
        let has_zeros = network.graph.forbids_any();
        let (count, mut ascent) = (network.variable_count(), DualAscent::new(network));
        _ = (0..SWEEPS).try_for_each(|_| ascent.sweep(FORBIDDEN, meter));
        let assignment = ascent.decode(meter).0;
        _ = (0..SPREADS).try_for_each(|_| ascent.spread(FORBIDDEN, meter));
        Some(Self {
            ascent,
            rounding: quantization.fixed_point().with_more_terms(count),
            goal: quantization.fixed_point().goal(FORBIDDEN / 4),
            has_zeros,
            assignment,
            in_core: vec![false; count],
            disturbed: (0..count).collect(),
            gap: 0,
        })
    }

    /// Changes the unary scores of `variable`. False if the messages are of no further use.
    pub fn revise(&mut self, variable: usize, [old, new]: [&[f64]; 2]) -> bool {
        let revives = old.iter().zip(new).any(|(old, new)| old.is_infinite() && new.is_finite());
        if (revives && self.has_zeros) || !self.rounding.admits(old, new) {
            return false;
        }
        let round_up = self.rounding.scale().rounder();
        let [old, new] = [old, new].map(|own| Vec::from_iter(own.iter().copied().map(round_up)));
        self.disturbed.push(variable);
        self.ascent.revise(variable, [&old, &new], &mut nmrf_core::Budget::default().meter())
    }

    /// `None` if the relaxation is too loose for the messages to be worth keeping, or has no solution.
    pub fn solve(
        &mut self,
        (model, evidence): (&Model, &Evidence),
        options: &Options,
        meter: &mut Meter<'_>,
    ) -> Option<Outcome<Vec<usize>>> {
        if self.gap > self.goal.slack(self.ascent.bound()) / 2 {
            self.gap = 0;
            self.disturbed.extend((0..self.in_core.len()).filter(|&own| self.in_core[own]));
        }
        meter.visit(Stage::DualAscent);
        self.pass_messages(meter);
        (!is_forbidden(self.ascent.bound())).then_some(())?;
        let mut rounds = 0..ROUNDS;
        while !self.disturbed.is_empty() && !meter.is_stopped() {
            rounds.next()?;
            self.solve_core(pipeline(options), meter)?;
        }
        let loss = if self.disturbed.is_empty() { self.core_score() + self.gap } else { 0 };
        let score = score_given(model, evidence, &self.assignment);
        if self.rounding.is_coarse(score.to_f64()) {
            return None;
        }
        let best = Some((self.assignment.clone(), score));
        let bound = Some(self.ascent.bound() + loss).filter(|&bound| !is_forbidden(bound));
        Some(self.rounding.outcome(best, bound, meter.take_route()).with_work(meter.work()))
    }

    /// Visits the disturbed variables and those that they disturb in turn. Some stay disturbed.
    fn pass_messages(&mut self, meter: &mut Meter<'_>) {
        let mut queue = Queue { members: VecDeque::new(), has: vec![false; self.in_core.len()] };
        self.disturbed.drain(..).for_each(|variable| queue.push(variable));
        let mut visits = vec![0; self.in_core.len()];
        while let Some(variable) = queue.pop() {
            if self.in_core[variable] {
                self.take_components(vec![variable]).into_iter().for_each(|own| queue.push(own));
            }
            if visits[variable] == VISITS || meter.is_stopped() {
                self.disturbed.push(variable);
                continue;
            }
            visits[variable] += 1;
            let current = self.assignment[variable];
            self.assignment[variable] = self.ascent.visit(variable, current, meter);
            self.disagreeing(variable, |_| true).for_each(|own| queue.push(own));
        }
    }

    /// The variables of those factors of `variable` that are `wanted` and lose, with repeats.
    fn disagreeing(
        &self,
        variable: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let state = self.ascent.state();
        let factors = state.incidence.of(variable).iter().map(|slot| slot.factor());
        let losing =
            factors.filter(move |&own| wanted(own) && state.residual(own, &self.assignment) < 0);
        losing.flat_map(|factor| state.network.graph.scope(factor)).copied()
    }

    /// Takes the components of the core that hold `seeds` out of it, and returns their variables.
    fn take_components(&mut self, mut members: Vec<usize>) -> Vec<usize> {
        let (state, mut done) = (self.ascent.state(), 0);
        members.retain(|&seed| std::mem::take(&mut self.in_core[seed]));
        while let Some(&variable) = members.get(done) {
            done += 1;
            let slots = state.incidence.of(variable).iter();
            let neighbors = slots.flat_map(|slot| state.network.graph.scope(slot.factor()));
            members.extend(neighbors.filter(|&&own| std::mem::take(&mut self.in_core[own])));
        }
        members
    }

    fn is_inside(&self, factor: usize) -> bool {
        self.ascent.state().network.graph.scope(factor).iter().all(|&own| self.in_core[own])
    }

    /// Adds the disturbed variables to the core, and solves their components. That may disturb others.
    fn solve_core(&mut self, pipeline: Pipeline, meter: &mut Meter<'_>) -> Option<()> {
        let mut seeds = std::mem::take(&mut self.disturbed);
        seeds.sort_unstable();
        seeds.dedup();
        let around = seeds.iter().flat_map(|&seed| surroundings(self.ascent.state(), seed, meter));
        seeds.extend(Vec::from_iter(around));
        seeds.iter().for_each(|&seed| self.in_core[seed] = true);
        let mut open = self.take_components(seeds);
        open.sort_unstable();
        open.iter().for_each(|&variable| self.in_core[variable] = true);
        (3 * open.len() <= self.in_core.len()).then_some(())?;

        let factors = collect_boundary(&mut self.ascent, &open, &self.in_core);
        let (floor, bound) = (self.goal.cutoff(), self.ascent.bound());
        let goal = self.goal.for_part(floor, bound..=bound, GAP_SHARE);
        let found =
            pipeline.solve(self.ascent.state().extract(&open, &factors, floor, None), goal, meter);
        if let Some((states, _)) = &found.best {
            open.iter().zip(states).for_each(|(&own, &state)| self.assignment[own] = state);
        }
        if meter.is_stopped() {
            self.disturbed = open;
            return Some(());
        }
        self.gap += found.bound - found.value()?;
        let leaving = |&own: &usize| self.disagreeing(own, |factor| !self.is_inside(factor));
        self.disturbed = open.iter().flat_map(leaving).collect();
        Some(())
    }

    /// What the terms inside the core score.
    fn core_score(&self) -> Weight {
        let state = self.ascent.state();
        let score = |variable: usize| {
            let firsts = state.incidence.of(variable).iter().filter(|slot| slot.position() == 0);
            let residuals = firsts.map(|slot| state.residual(slot.factor(), &self.assignment));
            let inside = residuals.sum::<Weight>();
            state.network.unary(variable)[self.assignment[variable]] + inside
        };
        (0..self.in_core.len()).filter(|&variable| self.in_core[variable]).map(score).sum()
    }
}

/// First in, first out, with no variable in it twice.
struct Queue {
    members: VecDeque<usize>,
    has: Vec<bool>,
}

impl Queue {
    fn push(&mut self, variable: usize) {
        self.members
            .extend((!std::mem::replace(&mut self.has[variable], true)).then_some(variable));
    }

    fn pop(&mut self) -> Option<usize> {
        self.members.pop_front().inspect(|&variable| self.has[variable] = false)
    }
}
