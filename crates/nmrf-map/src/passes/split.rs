//! Solves independent components apart.

use std::collections::VecDeque;

use nmrf_core::{Log, Meter, Stage, Weight};
use nmrf_reduce::Components;

use nmrf_core::Stopped;
use nmrf_search::Listener;

use super::fold::{Folding, fold};
use crate::{Answer, Job, Next, Task};

/// Solves components apart, or else folds the outer blocks.
pub fn split(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    if meter.is_stopped() {
        return Next::Declined("the budget has run out");
    }
    let network = job.take_network(meter);
    let (constant, variables) = (network.constant, network.variable_count());
    let graph = nmrf_reduce::variable_graph(&network);
    let network = match Components::new(network, &graph) {
        Ok(parts) => {
            let (parts, log) = (Some(parts), Log::default());
            return Next::Task(Box::new(Split { parts, constant, variables, log }));
        }
        Err(network) => *network,
    };
    match fold(job, network, &graph, Folding::Early, meter) {
        Ok(()) => Next::Again,
        Err(network) => {
            job.put_network(*network);
            Next::Declined("the model is connected, and has no small blocks")
        }
    }
}

struct Split {
    parts: Option<Components>,
    constant: Weight,
    variables: usize,
    log: Log,
}

impl Task for Split {
    fn resume(
        &mut self,
        job: &mut Job,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) -> Result<Next, Stopped> {
        let (found, log) = meter.apart(|meter| self.solve(job, meter, listener));
        self.log = log;
        job.findings.absorb(found);
        Ok(Next::Done)
    }

    fn take_log(&mut self) -> Log {
        std::mem::take(&mut self.log)
    }
}

/// The passes over its tables that a part gets in a round. Each round starts afresh, so they grow
/// steeply: the first only bounds every part, and the second solves all but the hard ones.
fn passes(round: u32) -> u64 {
    if round == 0 { 16 } else { 8_u64.saturating_pow(round).saturating_mul(512) }
}
/// A part may always take this many ticks.
const LEAST_EFFORT: u64 = 1 << 22;

/// The sum of the parts' brackets. Wide enough for any number of infeasible ones.
struct Totals {
    value: i128,
    unsolved: usize,
    bound: i128,
}

impl Totals {
    fn count(&mut self, answer: &Answer, sign: i128) {
        self.value += sign * i128::from(answer.value().unwrap_or(0));
        self.unsolved =
            self.unsolved.wrapping_add_signed(sign as isize * isize::from(answer.best.is_none()));
        self.bound += sign * i128::from(answer.bound);
    }

    fn value(&self) -> Option<Weight> {
        (self.unsolved == 0).then(|| narrow(self.value))
    }
}

fn narrow(total: i128) -> Weight {
    total.max(nmrf_core::FORBIDDEN.into()) as Weight
}

/// Opens the proof of a part.
pub(super) fn log_part(log: &mut Log, variables: &[usize], factors: &[usize]) {
    log.open_part(variables, factors);
}

impl Split {
    /// Solves the parts, smallest first.
    fn solve(&mut self, job: &Job, meter: &mut Meter<'_>, listener: &Listener<'_>) -> Answer {
        let mut parts = self.parts.take().expect("components are solved once");
        let (constant, variables, mut goal) = (self.constant, self.variables, job.findings.goal);
        meter.visit(Stage::Split);
        let count = parts.variables().len();
        let mut answers: Vec<Answer> = vec![Answer::bounded(0); count];
        let mut totals = Totals { value: constant.into(), unsolved: count, bound: constant.into() };
        let mut proofs = vec![None; if meter.is_logged() { count } else { 0 }];
        let mut queue: VecDeque<_> = (0..count).map(|index| (index, 0)).collect();
        while let Some((index, round)) = queue.pop_front()
            && !goal.is_met_by(narrow(totals.bound))
        {
            let mut proof = Log::default();
            if meter.is_logged() {
                log_part(&mut proof, &parts.variables()[index], parts.factors(index));
            }
            let network = if queue.is_empty() { parts.take(index) } else { parts.copy(index) };
            let range = totals.value().unwrap_or(goal.cutoff())..=narrow(totals.bound);
            let answer = &mut answers[index];
            totals.count(answer, -1);
            let mut own = goal
                .for_part(goal.threshold() - narrow(totals.bound), range, count)
                .with_step(network.step());
            answer.value().into_iter().for_each(|value| _ = own.raise(value));
            let (other_value, other_bound) = (totals.value(), narrow(totals.bound));
            let listener = |value: Option<Weight>, bound: Weight| {
                let value = value.zip(other_value).map(|(value, rest)| value.saturating_add(rest));
                listener(value, bound.saturating_add(other_bound));
            };
            let is_limited = !queue.is_empty();
            let effort = if is_limited {
                LEAST_EFFORT.max(passes(round).saturating_mul(network.work() as u64))
            } else {
                u64::MAX
            };
            let mut child = job.child(network, own);
            child.position = job.position;
            child.settle();
            let solve = |meter: &mut Meter<'_>| child.solve(meter, &listener);
            let ((found, steps), before) =
                (meter.apart(|meter| meter.limited(effort, solve)), answer.bound);
            answer.absorb(&mut own, found);
            if meter.is_logged() && answer.bound < before {
                proof.append(steps).end();
                proofs[index] = Some(proof);
            }
            queue.extend(
                (is_limited && !own.is_met_by(answer.bound) && !meter.is_stopped())
                    .then_some((index, round + 1)),
            );
            totals.count(answer, 1);
        }
        if let Some(log) = meter.log() {
            proofs.into_iter().flatten().fold(log.open_split(), Log::append).end();
        }
        let mut whole = Answer::bounded(constant.max(goal.cutoff()));
        if let Some(value) = totals.value() {
            whole.offer(&mut goal, value, || {
                let mut assignment = vec![0; variables];
                for (members, (states, _)) in
                    parts.variables().iter().zip(answers.iter().flat_map(|answer| &answer.best))
                {
                    members
                        .iter()
                        .zip(states)
                        .for_each(|(&variable, &state)| assignment[variable] = state);
                }
                assignment
            });
        }
        whole.tighten(&goal, narrow(totals.bound));
        whole
    }
}
