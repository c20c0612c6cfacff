//! Solves only the variables that dual ascent leaves undecided.
//!
//! No residual is positive, so leaving out factors gives a relaxation. The core starts as the
//! variables of the terms in which the decoded assignment is not best. If the core's own optimum
//! fits the rest at no loss, it is optimal for the whole; otherwise the core grows.
//!
//! # References
//!
//! Savchynskyy, Kappes, Swoboda and Schnörr, "Global MAP-optimality by shrinking the combinatorial
//! search area with convex relaxation".

use nmrf_core::{Meter, Reparameterization, Step};
use nmrf_message::DualAscent;

use super::Pipeline;
use super::argument::Argument;
use super::ascent::Bounding;
use super::parts::log_part;
use super::progress::Frame;

/// The sweeps that break the ties which sequential ascent leaves.
const SPREADS: usize = 2;

impl Pipeline<'_> {
    /// Stops when the goal is met, the meter stops, or the core has a third of the variables.
    pub(super) fn solve_core(
        &mut self,
        bounding: &mut Bounding,
        argument: &mut Argument,
        meter: &mut Meter<'_>,
    ) {
        let threshold = bounding.goal.threshold();
        if (0..SPREADS).try_for_each(|_| bounding.ascent.spread(threshold, meter)).is_err() {
            return;
        }
        let mut assignment = bounding.decode(meter);
        let mut in_core = vec![false; assignment.len()];
        while !bounding.is_done(meter) && grow(bounding, &assignment, &mut in_core, meter) {
            let core: Vec<usize> =
                (0..in_core.len()).filter(|&variable| in_core[variable]).collect();
            if 3 * core.len() > in_core.len() {
                return;
            }
            let factors = collect_boundary(&mut bounding.ascent, &core, &in_core);
            let outer = self.reporter.enter(Frame { value: None, bound: Some(0) });
            let (found, steps) = meter.apart(|meter| {
                let (state, goal) = (bounding.ascent.state(), bounding.goal);
                meter.log().into_iter().for_each(|log| log_part(log, &core, &factors));
                let relaxation = state.extract(&core, &factors, goal.threshold(), meter.log());
                self.solve(relaxation, goal, meter)
            });
            self.reporter.leave(outer);
            if let Some((states, _)) = &found.best {
                core.iter()
                    .zip(states)
                    .for_each(|(&variable, &state)| assignment[variable] = state);
                let (polished, value) = bounding.ascent.polish(assignment.clone(), meter);
                bounding.answer.offer(&mut bounding.goal, value, || polished);
            }
            let before = bounding.answer.bound;
            bounding.answer.tighten(&bounding.goal, found.bound);
            if meter.is_logged() && bounding.answer.bound < before {
                let mut log = bounding.ascent.hand_over_log(meter);
                log.step(Step::Split).append(steps).step(Step::End).step(Step::End);
                argument.keep(bounding.answer.bound, log, meter);
            }
            self.report(&bounding.answer, meter);
        }
    }
}

/// Adds the variables of the terms in which `assignment` loses, and their neighbours. False if that adds none.
fn grow(
    bounding: &Bounding,
    assignment: &[usize],
    in_core: &mut [bool],
    meter: &mut Meter<'_>,
) -> bool {
    let state = bounding.ascent.state();
    let graph = &state.network.graph;
    meter.count(graph.slot_variables().len());
    let is_inside = |factor: usize| graph.scope(factor).iter().all(|&variable| in_core[variable]);
    let factors = (0..graph.factor_count())
        .filter(|&factor| !is_inside(factor) && state.residual(factor, assignment) < 0);
    let variables = (0..assignment.len()).filter(|&variable| {
        !in_core[variable] && state.network.unary(variable)[assignment[variable]] < 0
    });
    let seeds: Vec<usize> =
        factors.flat_map(|factor| graph.scope(factor).iter().copied()).chain(variables).collect();
    let mut is_seed = vec![false; assignment.len()];
    for &seed in seeds.iter().filter(|&&seed| !std::mem::replace(&mut is_seed[seed], true)) {
        in_core[seed] = true;
        surroundings(state, seed).for_each(|neighbor| in_core[neighbor] = true);
    }
    !seeds.is_empty()
}

/// The variables that join the core along with `seed`, with repeats.
pub(crate) fn surroundings(state: &Reparameterization, seed: usize) -> impl Iterator<Item = usize> {
    // A hub's neighbours are most of the model, and have little to do with the hub's own trouble.
    let slots = Some(state.incidence.of(seed)).filter(|slots| slots.len() <= 8).unwrap_or_default();
    slots.iter().flat_map(|slot| state.network.graph.scope(slot.factor())).copied()
}

/// Moves what the factors that leave the core know into it, and returns the factors inside it.
pub(crate) fn collect_boundary(
    ascent: &mut DualAscent,
    core: &[usize],
    in_core: &[bool],
) -> Vec<usize> {
    let mut inside = Vec::new();
    for &variable in core {
        for index in 0..ascent.state().incidence.of(variable).len() {
            let state = ascent.state();
            let slot = state.incidence.of(variable)[index];
            if !state.network.graph.scope(slot.factor()).iter().all(|&member| in_core[member]) {
                ascent.collect_slot(slot.factor(), slot.position());
            } else if slot.position() == 0 {
                inside.push(slot.factor());
            }
        }
    }
    inside
}
