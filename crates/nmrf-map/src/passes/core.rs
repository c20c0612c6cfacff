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

use nmrf_core::{Log, Meter, Reparameterization, Stopped};
use nmrf_message::DualAscent;
use nmrf_search::{Engine, Listener};

use super::ascent::decode;
use crate::Job;

/// A factor on more variables is a hub, too: it joins a core only if it loses itself.
const LONGEST_SCOPE: usize = 32;

pub(super) struct CoreSolver {
    /// Best outside the core, and the last solution of the core inside it.
    assignment: Vec<usize>,
    in_core: Vec<bool>,
    attempt: Option<Attempt>,
}

/// The work on one size of core.
struct Attempt {
    variables: Vec<usize>,
    job: Job,
    /// The steps that lead from the whole network's log to this job's network.
    opening: Log,
}

impl CoreSolver {
    /// `None` if the meter stops.
    pub fn new(job: &mut Job, meter: &mut Meter<'_>) -> Option<Self> {
        let (ascent, findings) = job.ascent(meter);
        for _ in 0..meter.tuning().spreads {
            ascent.spread(findings.goal.threshold(), meter).ok()?;
        }
        let assignment = decode(job, meter);
        Some(Self { in_core: vec![false; assignment.len()], assignment, attempt: None })
    }

    /// Ends when the goal is met, or the core is too much of the whole to be worth solving alone.
    pub fn advance(
        &mut self,
        job: &mut Job,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) -> Result<(), Stopped> {
        meter.book("core", |meter| {
            while !job.findings.is_settled() {
                meter.tick(0)?;
                if self.attempt.is_none() {
                    self.attempt = self.grow(job, meter);
                }
                let Some(attempt) = &mut self.attempt else { break };
                if attempt.advance(job, &mut self.assignment, meter, listener) {
                    job.keep_argument(meter, || self.take_log());
                    self.attempt = None;
                }
            }
            Ok(())
        })
    }

    /// The steps that show the bound of the present core.
    pub fn take_log(&mut self) -> Log {
        let Some(Attempt { mut job, mut opening, .. }) = self.attempt.take() else {
            return Log::default();
        };
        opening.append(job.take_log()).end().end();
        opening
    }

    /// The next larger core, unless there is none or it is too large.
    fn grow(&mut self, job: &mut Job, meter: &mut Meter<'_>) -> Option<Attempt> {
        let (ascent, findings) = job.ascent(meter);
        let goal = findings.goal;
        let seeds = self.losers(ascent.state(), meter);
        if seeds.is_empty() {
            return None;
        }
        for seed in seeds {
            self.in_core[seed] = true;
            for neighbor in surroundings(ascent.state(), seed, meter) {
                self.in_core[neighbor] = true;
            }
        }
        let all = 0..self.in_core.len();
        let variables: Vec<usize> = all.filter(|&variable| self.in_core[variable]).collect();
        if meter.tuning().core_fraction * variables.len() > self.in_core.len() {
            return None;
        }
        let factors = collect_boundary(ascent, &variables, &self.in_core);
        let mut opening = ascent.hand_over_log(meter);
        let log = meter.is_logged().then(|| {
            opening.open_split();
            opening.open_part(&variables, &factors);
            &mut opening
        });
        let relaxation = ascent.state().extract(&variables, &factors, goal.threshold(), log);
        Some(Attempt { variables, job: job.child(relaxation, goal), opening })
    }

    /// The variables of the terms outside the core in which the assignment loses, each once.
    fn losers(&self, state: &Reparameterization, meter: &mut Meter<'_>) -> Vec<usize> {
        let Self { assignment, in_core, .. } = self;
        let graph = &state.network.graph;
        meter.count(graph.slot_variables().len());
        let mut loses = vec![false; assignment.len()];
        for factor in 0..graph.factor_count() {
            let scope = graph.scope(factor);
            let is_inside = scope.iter().all(|&variable| in_core[variable]);
            if !is_inside && state.residual(factor, assignment) < 0 {
                for &variable in scope {
                    loses[variable] = true;
                }
            }
        }
        for (variable, &chosen) in assignment.iter().enumerate() {
            loses[variable] |= !in_core[variable] && state.network.unary(variable)[chosen] < 0;
        }
        (0..loses.len()).filter(|&variable| loses[variable]).collect()
    }
}

impl Attempt {
    /// Works on the core, and hands `whole` what that shows. True once the core is solved.
    fn advance(
        &mut self,
        whole: &mut Job,
        assignment: &mut [usize],
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) -> bool {
        let is_over = self.job.work(meter, &|_, bound| listener(None, bound));
        let found = self.job.answer();
        let (ascent, findings) = whole.ascent(meter);
        let before = findings.standing();
        if let Some((states, _)) = found.best {
            for (&variable, state) in self.variables.iter().zip(states) {
                assignment[variable] = state;
            }
            let (polished, value) = ascent.polish(assignment.to_vec(), meter);
            findings.offer(value, || polished);
        }
        findings.tighten(found.bound);
        findings.credit_since(before, meter);
        findings.report(listener);
        is_over
    }
}

/// The variables that join a core along with `seed`, with repeats.
pub fn surroundings<'a>(
    state: &'a Reparameterization,
    seed: usize,
    meter: &Meter<'_>,
) -> impl Iterator<Item = usize> + use<'a> {
    let slots = state.incidence.of(seed);
    let slots = if slots.len() > meter.tuning().hub_factors { &[] } else { slots };
    let scopes = slots.iter().map(|slot| state.network.graph.scope(slot.factor()));
    scopes.filter(|scope| scope.len() <= LONGEST_SCOPE).flatten().copied()
}

/// Moves what the factors that leave the core know into it, and returns the factors inside it.
pub fn collect_boundary(ascent: &mut DualAscent, core: &[usize], in_core: &[bool]) -> Vec<usize> {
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
