//! Solves the outer blocks of a network once for each state of their cut variable.

use nmrf_core::{FORBIDDEN, Goal, Meter, Network, Stage, Weight};
use nmrf_graph::Graph;
use nmrf_reduce::Blocks;

use crate::{Answer, Job, Technique};

/// Folding may uncover new blocks again and again. This bounds the recursion.
const DEEPEST: usize = 32;

/// When blocks are folded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Folding {
    /// Before any bound is known: only if the outer blocks are a good part of the network, and only
    /// those that are quick to solve and hang on a variable of two states.
    Early,
    /// Between the turns of a search: all blocks that take no more than this many passes.
    Late(u64),
}

/// Whether the job's blocks may be folded. A proof has no step for that.
pub(super) fn may_fold(job: &Job, meter: &Meter<'_>) -> bool {
    job.folds < DEEPEST && !meter.is_logged() && job.pipeline.uses(Technique::Splitting)
}

/// Gives the job what folding leaves of its connected `network`, whose variable graph is `graph`.
///
/// # Errors
/// Gives the network back if no block was folded.
pub(super) fn fold(
    job: &mut Job,
    network: Network,
    graph: &Graph,
    folding: Folding,
    meter: &mut Meter<'_>,
) -> Result<(), Box<Network>> {
    if !may_fold(job, meter) {
        return Err(Box::new(network));
    }
    let (variables, constant) = (network.variable_count(), network.constant);
    let least_outside = match folding {
        Folding::Early => variables / meter.tuning().early_fold_fraction,
        Folding::Late(_) => 0,
    };
    let blocks = Blocks::new(network, graph, least_outside)?;
    // The leaves get half of the allowed gap, and the rest of the network the other half.
    let goal = job.findings.goal;
    let shares = 2 * blocks.outer_count();
    let goal = goal.for_part(goal.threshold() - constant, goal.cutoff()..=constant, shares);
    let mut slack = 0;
    let (rest, lift) = blocks.fold(|leaf| {
        let passes = match folding {
            Folding::Late(passes) => passes,
            Folding::Early if leaf.domains().last() == Some(&2) => meter.tuning().early_fold_passes,
            Folding::Early => return None,
        };
        let effort = passes.saturating_mul(leaf.work() as u64);
        let solved = meter.limited(effort, |meter| solve_leaf(job, &leaf, goal, meter))?;
        slack += solved.gap;
        Some(solved.best)
    });
    if lift.is_empty() {
        return Err(Box::new(rest));
    }
    meter.visit(Stage::Split);
    job.reduce(rest, move |assignment| lift.apply(assignment));
    job.concede(slack);
    job.credit_removed(variables, meter);
    job.folds += 1;
    Ok(())
}

struct SolvedLeaf {
    /// The best assignment and its score, for each state of the cut variable.
    best: Vec<(Vec<usize>, Weight)>,
    /// The most by which any of them may fall short.
    gap: Weight,
}

/// `None` if the meter stops first. The cut variable is the leaf's last.
fn solve_leaf(job: &Job, leaf: &Network, goal: Goal, meter: &mut Meter<'_>) -> Option<SolvedLeaf> {
    let cut = leaf.variable_count() - 1;
    let goal = goal.with_step(leaf.step());
    let mut solved = SolvedLeaf { best: Vec::new(), gap: 0 };
    for state in 0..leaf.domains()[cut] {
        let mut fixed = leaf.clone();
        fixed.fix(cut, state);
        let mut child = job.child(fixed, goal);
        child.folds += 1;
        let (mut goal, mut answer) = (goal, Answer::bounded(Weight::MAX));
        answer.absorb(&mut goal, child.solve(meter, &|_, _| {}));
        if !goal.is_met_by(answer.bound) {
            return None;
        }
        if let Some(value) = answer.value() {
            solved.gap = solved.gap.max(answer.bound - value);
        }
        solved.best.push(answer.best.unwrap_or((Vec::new(), FORBIDDEN)));
    }
    Some(solved)
}
