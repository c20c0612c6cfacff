//! Improves the incumbent by solving neighbourhoods of it exactly. They grow while they are solved
//! without a gain, and shrink when one takes too long.

use std::sync::Arc;

use nmrf_core::{Meter, Stage, Weight, is_forbidden};
use nmrf_search::{Engine, Findings, Listener, Role, Row};

use super::{CoreMethod, HardCore};
use crate::neighborhood::Sampler;
use crate::{Annealing, Technique};

/// The row of the search of [`Neighborhoods`](crate::Neighborhoods).
pub const NEIGHBORHOODS: CoreMethod = CoreMethod {
    row: Row {
        name: "neighborhoods",
        stage: Some(Stage::LocalSearch),
        role: Role::Heuristic,
        proves: true,
    },
    bid: |core, meter| {
        // On spins, annealing finds as much in less time.
        let share = meter.tuning().neighborhood_share * (-2.0 * core.spin_likeness()).exp2();
        core.bid(Technique::LocalSearch, share, Annealing::memory(&core.network), meter)
    },
    start: |core, _, _, meter| {
        let (sampler, size) = (Sampler::new(&core.network), meter.tuning().first_neighborhood);
        Ok(Box::new(NeighborhoodSearch { core: Arc::clone(core), sampler, size, current: None }))
    },
};

struct NeighborhoodSearch {
    core: Arc<HardCore>,
    sampler: Sampler,
    /// How many variables are freed.
    size: f64,
    /// The assignment that is being improved, and its score. It may fall short of the goal.
    current: Option<(Vec<usize>, Weight)>,
}

impl NeighborhoodSearch {
    /// The incumbent, unless this search has something better, and its score. Failing both, what annealing finds.
    fn take_start(&mut self, findings: &Findings, meter: &mut Meter<'_>) -> (Vec<usize>, Weight) {
        let network = &self.core.network;
        let incumbent = findings.bracket.best.as_ref().map(|(assignment, _)| &assignment[..]);
        // The network lacks the states that cannot beat the incumbent, so it may forbid the incumbent itself.
        let rescored = incumbent.map(|assignment| (assignment.to_vec(), network.score(assignment)));
        let starts = [self.current.take(), rescored].into_iter().flatten();
        if let Some((assignment, value)) = starts.max_by_key(|&(_, value)| value)
            && !is_forbidden(value)
        {
            return (assignment, value);
        }
        let mut annealing = Annealing::new(Arc::clone(network));
        meter.limited(meter.work_left() / 2, |meter| annealing.run(incumbent, meter));
        (annealing.best().to_vec(), network.score(annealing.best()))
    }
}

impl Engine for NeighborhoodSearch {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let effort = meter.work_left() / meter.tuning().neighborhoods_per_turn;
        let (mut assignment, mut value) = self.take_start(findings, meter);
        while !meter.is_stopped() && !is_forbidden(value) && !findings.is_settled() {
            let (variables, part) =
                self.sampler.draw(&self.core.network, &assignment, self.size as usize);
            let states: Vec<usize> =
                variables.iter().map(|&variable| assignment[variable]).collect();
            let score = part.score(&states);
            let mut goal =
                findings.goal.for_part(Weight::MIN, value..=value, 1).with_step(part.step());
            goal.raise(score);
            let found = self.core.solve_aside(part, goal, effort, meter);
            if let Some((states, better)) = found.best {
                for (&variable, state) in variables.iter().zip(states) {
                    assignment[variable] = state;
                }
                value += better - score;
                findings.offer(value, || assignment.clone());
            } else {
                let growth = if goal.is_met_by(found.bound) { 1.04 } else { 0.8 };
                self.size = (self.size * growth).clamp(2.0, 2.0 + assignment.len() as f64 / 2.0);
            }
        }
        self.current = Some((assignment, value));
        true
    }
}
