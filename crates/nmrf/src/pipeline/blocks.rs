//! Solves the outer blocks of a network once for each state of their cut variable.

use nmrf_core::{FORBIDDEN, Goal, Meter, Network, Stage, Weight};
use nmrf_graph::Graph;
use nmrf_reduce::Blocks;

use super::progress::Frame;
use super::{Answer, Pipeline};

/// Folding may uncover new blocks again and again. This bounds the recursion.
const DEEPEST: usize = 32;
/// The passes over its tables that a block gets before the whole network has had dual ascent.
const EARLY_PASSES: u64 = 2000;

/// When blocks are folded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Folding {
    /// Before any bound is known: only if the outer blocks are a good part of the network, and only
    /// those that are quick to solve and hang on a variable of two states.
    Early,
    /// Between the rounds of a search: all blocks that take no more than this many passes.
    Late(u64),
}

impl Pipeline<'_> {
    /// Whether blocks may be folded here. A proof has no step for that.
    pub(super) fn may_fold(&self, meter: &Meter<'_>) -> bool {
        self.depth < DEEPEST && !meter.is_logged() && self.options.uses(crate::Technique::Splitting)
    }

    /// The answer for a connected `network`, or the network itself if no block was folded.
    pub(super) fn solve_by_blocks(
        &mut self,
        network: Network,
        graph: Graph,
        goal: Goal,
        folding: Folding,
        meter: &mut Meter<'_>,
    ) -> Result<Answer, Box<Network>> {
        if !self.may_fold(meter) {
            return Err(Box::new(network));
        }
        let least_outside =
            if folding == Folding::Early { network.variable_count() / 8 } else { 0 };
        let (constant, blocks) =
            (network.constant, Blocks::new(network, &{ graph }, least_outside)?);
        let leaf_goal = goal.for_part(
            goal.threshold() - constant,
            goal.cutoff()..=constant,
            2 * blocks.outer_count(),
        );
        self.depth += 1;
        let (outer, mut slack) = (self.reporter.enter(Frame { value: None, bound: None }), 0);
        let (rest, lift) = blocks.fold(|leaf| {
            let cut = leaf.variable_count() - 1;
            let effort = match folding {
                Folding::Late(passes) => passes.saturating_mul(leaf.work() as u64),
                Folding::Early if leaf.domains()[cut] == 2 => EARLY_PASSES * leaf.work() as u64,
                Folding::Early => return None,
            };
            meter.limited(effort, |meter| self.solve_leaf(&leaf, leaf_goal, &mut slack, meter))
        });
        self.reporter.leave(outer);
        let result = if lift.is_empty() {
            Err(Box::new(rest))
        } else {
            self.route.visit(Stage::Split);
            // The rest gets half of the allowed gap, as the leaves may have used the other half.
            let outer = self.reporter.enter(Frame { value: Some(0), bound: Some(slack) });
            let answer =
                self.solve(rest, goal.less(slack), meter).map(|assignment| lift.apply(assignment));
            self.reporter.leave(outer);
            Ok(Answer::bounded(Weight::MAX)
                .merged(goal, Answer { bound: answer.bound + slack, ..answer }))
        };
        self.depth -= 1;
        result
    }

    /// The best assignment for each state of the last variable. Adds the gap that it leaves to `slack`.
    fn solve_leaf(
        &mut self,
        leaf: &Network,
        goal: Goal,
        slack: &mut Weight,
        meter: &mut Meter<'_>,
    ) -> Option<Vec<(Vec<usize>, Weight)>> {
        let cut = leaf.variable_count() - 1;
        let (goal, mut gap) = (goal.with_step(leaf.step()), 0);
        let solve_state = |state| {
            let mut fixed = leaf.clone();
            fixed.fix(cut, state);
            let (mut goal, mut answer) = (goal, Answer::bounded(Weight::MAX));
            let found = self.solve(fixed, goal, meter);
            answer.absorb(&mut goal, found);
            gap = gap.max(answer.value().map_or(0, |value| answer.bound - value));
            goal.is_met_by(answer.bound).then(|| answer.best.unwrap_or((Vec::new(), FORBIDDEN)))
        };
        let best = (0..leaf.domains()[cut]).map(solve_state).collect::<Option<_>>()?;
        *slack += gap;
        Some(best)
    }
}
