//! Recognises the tractable families, and hands each to its own algorithm.
//!
//! Every recogniser stops at the first table that does not fit, so other models pay next to nothing.

use nmrf_compile::solver::{MatchingModel, Thresholds};
use nmrf_core::{Goal, Meter, Network, Stage, Weight};

use super::perfect::{RESIDUE, most_edges, own_goal};
use super::{Answer, Pipeline};
use crate::Technique;

/// Roof duality starts the pipeline again if it fixes one variable in this many.
const RESTART: usize = 8;
/// Its flow may take these ticks and passes over its arcs. One that is slower has found the
/// couplings stronger than the unary scores, and would fix little.
const ROOF_EFFORT: u64 = 1 << 15;
const ROOF_PASSES: u64 = 12;

/// The ticks that recognising a family may take.
fn patience(network: &Network) -> u64 {
    (1 << 16)
        + 64 * (network.graph.slot_variables().len() + network.unaries().len()) as u64
        + 16 * network.graph.stored_entries() as u64
}

/// Whether there are too many cycles for elimination to be the obvious way.
fn is_loopy(network: &Network) -> bool {
    let links = network.graph.slot_variables().len() - network.graph.factor_count();
    2 * links >= 3 * network.variable_count()
}

/// Takes in a solver's assignment and bound, and says whether nothing is left to do.
pub(super) fn accept(
    network: &Network,
    (assignment, bound): (Vec<usize>, Weight),
    (answer, goal): (&mut Answer, &mut Goal),
    meter: &mut Meter<'_>,
) -> bool {
    answer.offer(goal, network.score(&assignment), || assignment);
    answer.tighten(goal, bound);
    goal.is_met_by(answer.bound) || meter.is_stopped()
}

impl Pipeline<'_> {
    /// Solves the families that the reductions would spoil, or take long over.
    pub(super) fn solve_as_given(
        &mut self,
        network: &Network,
        mut goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Option<Answer> {
        let mut answer = Answer::bounded(network.constant.max(goal.cutoff()));
        let is_solved = is_loopy(network)
            && !goal.is_met_by(answer.bound)
            && self.solve_sparse(network, (&mut answer, &mut goal), meter);
        is_solved.then_some(answer)
    }

    /// Solves a simplified block as the family that it belongs to, or else as any other.
    pub(super) fn solve_block(
        &mut self,
        mut network: Network,
        mut goal: Goal,
        mut answer: Answer,
        meter: &mut Meter<'_>,
    ) -> Answer {
        let wants_cuts =
            [Technique::MinCut, Technique::RoofDuality].iter().any(|&own| self.options.uses(own));
        let thresholds = wants_cuts
            .then(|| {
                meter.limited(patience(&network), |meter| Thresholds::new(&network, RESIDUE, meter))
            })
            .flatten();
        let cut = thresholds.as_ref().and_then(|own| self.cut(&network, own, meter));
        if cut.is_some_and(|found| accept(&network, found, (&mut answer, &mut goal), meter))
            || self.solve_sparse(&network, (&mut answer, &mut goal), meter)
        {
            return answer;
        }
        let binary =
            thresholds.filter(|own| own.is_binary() && self.options.uses(Technique::RoofDuality));
        let fixed = binary.and_then(|own| self.fix_by_roof(&mut network, own, meter)).unwrap_or(0);
        if RESTART * fixed < network.variable_count()
            || !self.options.uses(Technique::Simplification)
        {
            return self.solve_connected(network, goal, answer, meter);
        }
        let found = self.solve(network, goal, meter);
        answer.absorb(&mut goal, found);
        answer
    }

    fn solve_sparse(
        &mut self,
        network: &Network,
        (answer, goal): (&mut Answer, &mut Goal),
        meter: &mut Meter<'_>,
    ) -> bool {
        self.match_up(network, *goal, meter)
            .is_some_and(|found| accept(network, found, (answer, goal), meter))
            || self.solve_as_stable_set(network, (answer, goal), meter)
    }

    fn cut(
        &mut self,
        network: &Network,
        thresholds: &Thresholds,
        meter: &mut Meter<'_>,
    ) -> Option<(Vec<usize>, Weight)> {
        self.options.uses(Technique::MinCut).then_some(())?;
        let binary = &thresholds.binary;
        let balance = meter.limited(patience(network), |meter| binary.balance(meter)).ok()??;
        self.route.visit(Stage::MinCut);
        Some(thresholds.lift(&binary.cut(&balance, meter)))
    }

    fn match_up(
        &mut self,
        network: &Network,
        goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Option<(Vec<usize>, Weight)> {
        self.options.uses(Technique::Matching).then_some(())?;
        let model = MatchingModel::new(network, meter)?;
        let found = model.solve_bipartite(meter).or_else(|| {
            let (graph, weights) = model.line_graph(most_edges(network, meter))?;
            let sets = self.solve_if_perfect(&graph, &weights, own_goal(network, goal), meter)?;
            Some(model.decode_stable_set(&sets.best?.0, sets.bound))
        })?;
        self.route.visit(Stage::Matching);
        Some(found)
    }

    /// The number of variables that were fixed, if any.
    pub(crate) fn fix_by_roof(
        &mut self,
        network: &mut Network,
        mut thresholds: Thresholds,
        meter: &mut Meter<'_>,
    ) -> Option<usize> {
        if !thresholds.binary.is_exact() {
            thresholds = Thresholds::new(network, 0, meter)?;
        }
        let effort = ROOF_EFFORT + ROOF_PASSES * 2 * network.graph.slot_variables().len() as u64;
        let roof = meter.limited(effort, |meter| thresholds.binary.roof_dual(meter)).ok()?;
        let mut fixed = 0;
        for (variable, state) in thresholds.decode(|at| roof.values[at]).enumerate() {
            if let Some(state) = state.filter(|_| network.live_states(variable).count() > 1) {
                network.fix(variable, state);
                network.normalize_unary(variable);
                fixed += 1;
            }
        }
        (fixed > 0).then(|| self.route.visit(Stage::RoofDuality))?;
        Some(fixed)
    }
}
