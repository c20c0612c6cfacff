//! The general claim: a network whose pruned NMRF is perfect is solved as a stable set.
//!
//! Compiling costs more than a sweep of ascent. So it comes first only if the tables are sparse as
//! they are given, and otherwise once ascent has stalled; and a sample is compiled before the whole.

use nmrf_compile::solver::{Nmrf, Pruning};
use nmrf_core::{
    Bracket, Goal, Incidence, Meter, Network, Reparameterization, Stage, TableView, Weight,
    is_forbidden,
};
use nmrf_graph::{Graph, Perfection, recognize_metered};

use super::sample::Sample;
use super::tractable::accept;
use super::{Answer, Pipeline};
use crate::Technique;

/// What rounding may leave of a sum of entries that cancel.
pub(crate) const RESIDUE: Weight = Pruning::RESIDUE;
/// A network with fewer states is solved sooner than it is compiled.
const FEWEST_STATES: usize = 64;

/// How the solver prunes: by closed forms alone.
pub(crate) const PRUNING: Pruning = Pruning { residue: RESIDUE, lp_entries: 0 };

/// The edges of the largest graph that is worth building for `network`.
pub(super) fn most_edges(network: &Network, meter: &Meter<'_>) -> usize {
    ((1 << 22) + 16 * network.work()).min(meter.budget().memory() / 64)
}

/// The goal for a stable set problem whose weights differ from the scores by a constant.
pub(super) fn own_goal(network: &Network, goal: Goal) -> Goal {
    goal.for_part(-1, goal.cutoff().min(network.constant)..=network.constant, 1)
}

pub(super) fn only_forbids(network: &Network, factor: usize) -> bool {
    let stored = network.graph.stored(network.graph.table_index(factor));
    let mut allowed = stored.iter().copied().filter(|&entry| !is_forbidden(entry));
    let first = allowed.next();
    allowed.all(|entry| Some(entry) == first)
}

/// Whether nearly every table only forbids, or rewards a single entry.
pub(super) fn is_sparse(network: &Network) -> bool {
    let has_one_entry = |factor: usize| {
        let stored = network.graph.stored(network.graph.table_index(factor));
        let least = stored.iter().min();
        !matches!(network.graph.factor(factor).table, TableView::Potts { .. })
            && stored.iter().filter(|&entry| Some(entry) != least).nth(1).is_none()
    };
    // A few tables spread over the network speak for all.
    let factors = (0..network.graph.factor_count()).step_by(network.graph.factor_count() / 32 + 1);
    factors.filter(|&own| !only_forbids(network, own) && !has_one_entry(own)).nth(3).is_none()
}

impl Pipeline<'_> {
    /// Tries the network that ascent began with, less the states that it has dropped.
    pub(super) fn solve_stalled(
        &mut self,
        state: &Reparameterization,
        best: (&mut Answer, &mut Goal),
        meter: &mut Meter<'_>,
    ) -> bool {
        if !self.may_compile(&state.network) || is_sparse(&state.network) {
            return false;
        }
        let mut sample = Sample::new(&state.network, &state.incidence);
        unshift(state, &mut sample.network, &sample.variables);
        sample.may_be_perfect(meter) && {
            let mut network = state.network.clone();
            unshift(state, &mut network, &Vec::from_iter(0..state.network.variable_count()));
            self.compile_and_solve(&network, best, meter)
        }
    }

    /// Whether solving `network` as a stable set met the goal.
    pub(super) fn solve_as_stable_set(
        &mut self,
        network: &Network,
        best: (&mut Answer, &mut Goal),
        meter: &mut Meter<'_>,
    ) -> bool {
        if !self.may_compile(network) {
            return false;
        }
        if let Some(found) = self.solve_conflicts(network, *best.1, meter) {
            return accept(network, found, best, meter);
        }
        is_sparse(network)
            && Sample::new(network, &Incidence::new(&network.graph)).may_be_perfect(meter)
            && self.compile_and_solve(network, best, meter)
    }

    fn may_compile(&self, network: &Network) -> bool {
        self.options.uses(Technique::StableSet) && network.unaries().len() >= FEWEST_STATES
    }

    fn compile_and_solve(
        &mut self,
        network: &Network,
        (answer, goal): (&mut Answer, &mut Goal),
        meter: &mut Meter<'_>,
    ) -> bool {
        let mut attempt = || {
            let nmrf = Nmrf::pruned(network, &PRUNING, meter).ok()?;
            (nmrf.edge_bound() <= most_edges(network, meter)).then_some(())?;
            let graph = nmrf.graph(meter).ok()?;
            let sets =
                self.solve_if_perfect(&graph, &nmrf.weights(), nmrf.goal(network, *goal), meter)?;
            Some(nmrf.lift(network, *goal, sets))
        };
        attempt().is_some_and(|found| {
            answer.absorb(goal, found);
            goal.is_met_by(answer.bound)
        })
    }

    pub(super) fn solve_if_perfect(
        &mut self,
        graph: &Graph,
        weights: &[Weight],
        goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Option<Bracket<Vec<usize>>> {
        let effort = (1 << 26) + 256 * (graph.vertex_count() + graph.edge_count()) as u64;
        let perfection = meter.limited(effort, |meter| recognize_metered(graph, meter));
        matches!(perfection, Perfection::Perfect(_)).then(|| self.route.visit(Stage::StableSet))?;
        nmrf_mwss::solver::solve_perfect(graph, weights, goal, meter)
    }
}

/// Gives `part`, which is `state` on `variables`, the unary scores that go with its tables.
fn unshift(state: &Reparameterization, part: &mut Network, variables: &[usize]) {
    for (own, &variable) in variables.iter().enumerate() {
        for &slot in state.incidence.of(variable) {
            let scores = part.unary_mut(own).iter_mut().zip(&state.shifts[state.slot_shifts(slot)]);
            scores
                .filter(|(score, _)| !is_forbidden(**score))
                .for_each(|(score, shift)| *score += shift);
        }
        part.normalize_unary(own);
    }
}
