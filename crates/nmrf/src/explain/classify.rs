//! Finds the blocks, and the family of each, with the recognisers that the solver uses.

use nmrf_compile::solver::{MatchingModel, Thresholds};
use nmrf_compile::{Form, SignedGraph};
use nmrf_core::{Meter, Network, Weight};
use nmrf_graph::recognize_metered;
use nmrf_reduce::Planner;

use super::holes::{Verdict, examine};
use super::{Algorithm, Block, Class, MOST_EDGES, Obstruction, Open};
use crate::pipeline::perfect::RESIDUE;

/// A junction tree is small if elimination takes no more ticks than this, and this many passes.
const SMALL_WORK: f64 = (1 << 26) as f64;
const SMALL_PASSES: f64 = 256.0;

pub(super) fn blocks(open: &Open, meter: &mut Meter<'_>) -> Vec<Block> {
    let network = &open.network;
    let pieces = nmrf_graph::blocks(&nmrf_reduce::variable_graph(network));
    let mut owners = vec![0; network.variable_count()];
    for (at, piece) in pieces.iter().enumerate() {
        piece.interior().iter().for_each(|&variable| owners[variable] = at);
    }
    // Leaves come first, so a factor is in the first block that owns one of its variables.
    let mut factors = vec![Vec::new(); pieces.len()];
    for factor in 0..network.graph.factor_count() {
        let owner = network.graph.scope(factor).iter().map(|&variable| owners[variable]).min();
        factors[owner.unwrap_or(0)].push(factor);
    }
    let mut index = owners;
    let block = |(piece, factors): (&nmrf_graph::Piece, Vec<usize>)| {
        let mut members = piece.vertices().to_vec();
        members.sort_unstable();
        let variables = members.iter().map(|&member| open.variables[member]).collect();
        let mut block = Block {
            variables,
            class: Class::Tree,
            algorithm: Algorithm::DynamicProgramming,
            obstruction: None,
        };
        if factors.len() > 1 {
            members.iter().enumerate().for_each(|(own, &member)| index[member] = own);
            classify(&network.extract(&members, factors, &index), &mut block, meter);
        }
        if let Some(Obstruction::OddHole { vertices, .. }) = &mut block.obstruction {
            vertices
                .iter_mut()
                .flatten()
                .for_each(|own| *own = open.literal((members[own.0], own.1)));
        }
        block
    };
    pieces.iter().zip(factors).map(block).collect()
}

/// Fills in `block`, of which `network` is a copy. The literals of a hole are left in its numbers.
fn classify(network: &Network, block: &mut Block, meter: &mut Meter<'_>) {
    let thresholds = Thresholds::new(network, RESIDUE, meter);
    let signs = thresholds.as_ref().map(simple_signs);
    let by_cuts = thresholds.as_ref().zip(signs.as_ref()).and_then(|(thresholds, signs)| {
        by_signs(signs, thresholds.is_binary(), &block.variables, meter)
    });
    if let Some(found) =
        by_cuts.or_else(|| as_matching(network, meter).map(|own| (Class::Matching, own)))
    {
        (block.class, block.algorithm) = found;
        return;
    }
    // Where pairs are only forbidden, every triangle is frustrated, and it is holes that matter.
    let is_signed =
        thresholds.is_some_and(|own| own.is_binary() && own.binary.conflicts().is_none());
    let (verdict, is_narrow) = (examine(network, meter), is_narrow(network, meter));
    let is_wide = !is_narrow && !meter.is_stopped();
    block.obstruction = match (&verdict, signs.filter(|_| is_signed)) {
        (Verdict::Perfect, _) => None,
        (_, Some(signs)) if !meter.is_stopped() => {
            frustrated_cycle(&signs, &block.variables, meter)
        }
        (Verdict::Imperfect(hole), _) => Some(hole.clone()),
        _ => None,
    };
    (block.class, block.algorithm) = match verdict {
        Verdict::Perfect if is_narrow => (Class::Perfect, Algorithm::DynamicProgramming),
        Verdict::Perfect => (Class::Perfect, Algorithm::StableSet),
        _ if is_narrow => (Class::JunctionTree, Algorithm::DynamicProgramming),
        _ if is_wide && block.obstruction.is_some() => (Class::Hard, Algorithm::Search),
        _ => (Class::Unknown, Algorithm::Search),
    };
}

/// The signed graph of the couplings, in which two that force equality are one edge.
pub(super) fn simple_signs(thresholds: &Thresholds) -> SignedGraph {
    let mut edges = Vec::from_iter(thresholds.binary.signed_graph().edges());
    edges.sort_unstable_by_key(|edge| (edge.ends, edge.is_repulsive));
    edges.dedup();
    SignedGraph::new(thresholds.binary.variable_count(), edges.iter().copied())
}

fn by_signs(
    signs: &SignedGraph,
    is_binary: bool,
    variables: &[usize],
    meter: &mut Meter<'_>,
) -> Option<(Class, Algorithm)> {
    Some(match signs.form() {
        Some(Form::Balanced) if !is_binary => (Class::Submodular, Algorithm::MinCut),
        _ if !is_binary => return None,
        Some(Form::Balanced) => (Class::Signed(Form::Balanced), Algorithm::MinCut),
        Some(book) => (Class::Signed(book), Algorithm::DynamicProgramming),
        None => {
            let apex = variables[signs.balance(meter).ok()??.apex?];
            (Class::AlmostBalanced { apex }, Algorithm::TwoMinCuts)
        }
    })
}

fn as_matching(network: &Network, meter: &mut Meter<'_>) -> Option<Algorithm> {
    let model = MatchingModel::new(network, meter)?;
    match model.solve_bipartite(meter) {
        // Only its solution shows whether a penalty is high enough to act as a constraint.
        Some((_, bound)) => (bound < Weight::MAX).then_some(Algorithm::Matching),
        None => {
            let (graph, _) = model.line_graph(MOST_EDGES)?;
            let perfection =
                meter.limited(super::holes::EFFORT, |meter| recognize_metered(&graph, meter));
            perfection.is_perfect()?.then_some(Algorithm::StableSet)
        }
    }
}

fn is_narrow(network: &Network, meter: &mut Meter<'_>) -> bool {
    let most = SMALL_WORK + SMALL_PASSES * network.work() as f64;
    let mut planner = Planner::default();
    planner.advance(network, most, meter);
    planner.best().is_some_and(|plan| plan.work <= most)
}

fn frustrated_cycle(
    signs: &SignedGraph,
    variables: &[usize],
    meter: &mut Meter<'_>,
) -> Option<Obstruction> {
    let mut cycle = signs.shortest_frustrated_cycle(meter)?;
    let lowest = (0..cycle.len()).min_by_key(|&at| cycle[at])?;
    cycle.rotate_left(lowest);
    let repels = |at: usize| {
        signs.neighbors(cycle[at]).any(|own| own == (cycle[(at + 1) % cycle.len()], true))
    };
    Some(Obstruction::FrustratedCycle {
        variables: cycle.iter().map(|&own| variables[own]).collect(),
        repulsive: (0..cycle.len()).map(repels).collect(),
    })
}
