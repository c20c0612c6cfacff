//! Looks for the elimination order with the cheapest tree, for a small part of what that will cost.

use nmrf_core::{FactorGraph, Incidence, Meter};

use super::tree::Tree;
use crate::Planner;

/// Planning may take one tick for this many tuples of the best tree so far.
const TUPLES_PER_TICK: f64 = 12.0;
/// Further attempts do not make up for missing the memory by more than this factor.
const HOPELESS: f64 = 4096.0;
/// A part of this many variables is tried first, so that a huge wide model is given up quickly.
const PROBE: usize = 1 << 13;
/// A variable in more factors than this is a hub.
const HUB: usize = 256;

/// The best tree that is found. It may need more than `room` entries, or a little over `limit` tuples.
pub(super) fn best_tree(
    shape: &FactorGraph<()>,
    (room, limit): (f64, f64),
    meter: &mut Meter<'_>,
) -> Option<Tree> {
    let incidence = Incidence::new(shape);
    let (peeled, is_left) = peel(shape, &incidence);
    let core = sweep(shape, &incidence, &is_left);
    let most_work = (HOPELESS * room.max(1e6)).min(8.0 * limit);
    let tree = |rest: &[usize]| Tree::new(shape, [&peeled, rest].concat(), most_work);
    if core.is_empty() {
        return tree(&[]);
    }
    let swept = tree(&core);
    let advance =
        |planner: &mut Planner, part: &_, meter: &mut _| planner.advance_on(part, most_work, meter);
    if swept.is_none()
        && core.len() > 4 * PROBE
        && !advance(&mut Planner::default(), &induced(shape, &core[core.len() - PROBE..]), meter)
    {
        return None;
    }
    let (part, start, mut planner) = (induced(shape, &core), meter.work(), Planner::default());
    let mut work = swept.as_ref().map_or(f64::INFINITY, |tree| tree.work);
    while TUPLES_PER_TICK * ((meter.work() - start) as f64 + 1000.0) < work.min(4.0 * room.max(1e4))
        && advance(&mut planner, &part, meter)
    {
        work = planner.best().map_or(work, |plan| plan.work.min(work));
    }
    let mut order = match planner.best() {
        Some(plan) => Vec::from_iter(plan.order.iter().map(|&at| core[at])),
        None => return swept,
    };
    let mut greedy = tree(&order);
    // If a hub goes before its last neighbours, each of its many messages is copied out over their states.
    let is_hub = |variable: &usize| incidence.of(*variable).len() > HUB;
    if !order.is_sorted_by_key(is_hub) {
        order.sort_by_key(is_hub);
        if let (Some(planned), Some(late)) = (&greedy, tree(&order))
            && 1.5 * late.entries() < planned.entries()
            && late.work < 2.0 * planned.work
        {
            greedy = Some(late);
        }
    }
    let cost = |tree: &Tree| (tree.entries().max(room), tree.work);
    [greedy, swept].into_iter().flatten().reduce(|a, b| if cost(&b) < cost(&a) { b } else { a })
}

/// The variables that can go one by one while sharing a single factor with the rest, and whether
/// each variable is left. That adds no fill, and takes linear time even around a hub.
fn peel(shape: &FactorGraph<()>, incidence: &Incidence) -> (Vec<usize>, Vec<bool>) {
    let mut sizes = Vec::from_iter((0..shape.factor_count()).map(|own| shape.scope(own).len()));
    let variables = 0..shape.domains().len();
    let degree = |own| incidence.of(own).iter().filter(|slot| sizes[slot.factor()] > 1).count();
    let mut degrees = Vec::from_iter(variables.clone().map(degree));
    let mut is_left = Vec::from_iter(shape.domains().iter().map(|&states| states > 1));
    let mut peeled = Vec::from_iter(variables.filter(|&own| is_left[own] && degrees[own] <= 1));
    let mut done = 0;
    while let Some(&variable) = peeled.get(done) {
        (done, is_left[variable]) = (done + 1, false);
        for factor in incidence.of(variable).iter().map(|slot| slot.factor()) {
            sizes[factor] -= 1;
            if sizes[factor] == 1
                && let Some(&last) = shape.scope(factor).iter().find(|&&own| is_left[own])
            {
                degrees[last] -= 1;
                peeled.extend((degrees[last] == 1).then_some(last));
            }
        }
    }
    (peeled, is_left)
}

/// The variables that are left, from the far end of each component back to where a breadth-first
/// search began. On lattices that is much narrower than a greedy order.
fn sweep(shape: &FactorGraph<()>, incidence: &Incidence, is_left: &[bool]) -> Vec<usize> {
    let mut order = Vec::from_iter((0..is_left.len()).filter(|&own| is_left[own]));
    // The second search starts from the far ends that the first has found.
    for _ in 0..2 {
        let (mut is_new, mut is_used) = (is_left.to_vec(), vec![false; shape.factor_count()]);
        let mut done = 0;
        for root in std::mem::take(&mut order) {
            order.extend(std::mem::take(&mut is_new[root]).then_some(root));
            while let Some(&variable) = order.get(done) {
                done += 1;
                for factor in incidence.of(variable).iter().map(|slot| slot.factor()) {
                    if !std::mem::replace(&mut is_used[factor], true) {
                        let scope = shape.scope(factor).iter();
                        order.extend(scope.filter(|&&other| std::mem::take(&mut is_new[other])));
                    }
                }
            }
        }
        order.reverse();
    }
    order
}

/// The factors cut down to `variables`, which are numbered in that order.
fn induced(shape: &FactorGraph<()>, variables: &[usize]) -> FactorGraph<()> {
    let (mut part, mut index) = (FactorGraph::default(), vec![None; shape.domains().len()]);
    variables.iter().for_each(|&own| index[own] = Some(part.push_variable(shape.domains()[own])));
    for factor in 0..shape.factor_count() {
        let scope = shape.scope(factor).iter().filter_map(|&own| index[own]);
        if scope.clone().nth(1).is_some() {
            part.push_factor(scope, 0);
        }
    }
    part
}
