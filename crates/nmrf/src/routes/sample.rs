//! A small piece of a network, whose NMRF usually shows at once that the whole one's is not perfect.

use nmrf_compile::solver::Nmrf;
use nmrf_core::{Incidence, Meter, Network};
use nmrf_graph::recognize_metered;

use super::perfect::{PRUNING, is_sparse, only_forbids};

/// The entries of a sample's tables, at the least and at the most.
const ENTRIES: [usize; 2] = [256, 2048];
const MOST_VARIABLES: usize = 256;
/// A sample whose NMRF has more edges is taken to be too dense for the whole to be built.
const MOST_EDGES: usize = 1 << 15;

/// Some variables around a busy one, with all the factors among them.
pub(super) struct Sample {
    pub network: Network,
    pub variables: Vec<usize>,
    /// Whether each variable has all its factors here, and whether all its forbidden pairs.
    is_enclosed: Vec<bool>,
    has_all_edges: Vec<bool>,
}

impl Sample {
    pub fn new(whole: &Network, incidence: &Incidence) -> Self {
        let (variables, factors) = ball(whole, incidence);
        let mut index = vec![usize::MAX; whole.variable_count()];
        variables.iter().enumerate().for_each(|(own, &variable)| index[variable] = own);
        let factors_of = |variable| incidence.of(variable).iter().map(|slot| slot.factor());
        // Counted from the sample's side, as a scope may be far longer than the sample.
        let mut inside = vec![0_u32; whole.graph.factor_count()];
        for factor in variables.iter().flat_map(|&variable| factors_of(variable)) {
            inside[factor] += 1;
        }
        let is_whole = |factor: usize| inside[factor] as usize == whole.graph.scope(factor).len();
        let hides_edges =
            |factor: usize| inside[factor] > 1 && !is_whole(factor) && only_forbids(whole, factor);
        Self {
            is_enclosed: variables.iter().map(|&own| factors_of(own).all(is_whole)).collect(),
            has_all_edges: variables.iter().map(|&own| !factors_of(own).any(hides_edges)).collect(),
            network: whole.extract(&variables, factors, &index),
            variables,
        }
    }

    /// Whether the NMRF is small and shows no odd hole or antihole, among the vertices that are
    /// sure to be as they are in the whole.
    pub fn may_be_perfect(&self, meter: &mut Meter<'_>) -> bool {
        let nmrf = Nmrf::pruned(&self.network, &PRUNING, meter).ok();
        let Some(nmrf) = nmrf.filter(|own| own.edge_bound() <= MOST_EDGES) else { return false };
        // Sparse tables pass nothing on to the unary scores.
        let is_unshifted = is_sparse(&self.network);
        let is_sure = |&vertex: &usize| {
            let mut variables = nmrf.literals(vertex).map(|(variable, _)| variable);
            (is_unshifted
                || variables.clone().count() > 1
                || variables.clone().all(|own| self.is_enclosed[own]))
                && variables.all(|own| self.has_all_edges[own])
        };
        let sure = Vec::from_iter((0..nmrf.vertex_count()).filter(is_sure));
        nmrf.graph(meter).is_ok_and(|graph| {
            let graph = graph.induced(&sure);
            meter.limited(1 << 20, |meter| recognize_metered(&graph, meter)).is_perfect()
                != Some(false)
        })
    }
}

fn ball(network: &Network, incidence: &Incidence) -> (Vec<usize>, Vec<usize>) {
    let graph = &network.graph;
    let size = |&index: &usize| {
        let factor = graph.factor(index);
        if factor.table.as_dense().is_some() || factor.table.as_potts().is_some() {
            factor.size(graph.domains()).min(1 << 30)
        } else {
            factor.listing_size(graph.domains()) * factor.scope.len()
        }
    };
    let entries = graph.stored_entries().max(graph.slot_variables().len());
    let mut room = (entries / 16).clamp(ENTRIES[0], ENTRIES[1]);
    let center = (0..network.variable_count()).max_by_key(|&own| incidence.of(own).len());
    let (mut variables, mut factors) = (Vec::from_iter(center), Vec::new());
    let [mut is_inside, mut is_listed] = [(); 2].map(|()| vec![false; network.variable_count()]);
    for at in 0..MOST_VARIABLES {
        let Some(&variable) = variables.get(at) else { break };
        (is_inside[variable], is_listed[variable]) = (true, true);
        let own = incidence.of(variable).iter().map(|slot| slot.factor());
        let closed = own.clone().filter(|&own| graph.scope(own).iter().all(|&own| is_inside[own]));
        let closed = Vec::from_iter(closed);
        let entries: usize = closed.iter().map(size).sum();
        // One table, even a large one, tells whether the tables can be made sparse.
        if entries > room && (!factors.is_empty() || entries > 1 << 16) {
            variables.truncate(at);
            break;
        }
        room = room.saturating_sub(entries);
        factors.extend(closed);
        let spare = MOST_VARIABLES - variables.len();
        let neighbors = own.flat_map(|factor| graph.scope(factor));
        variables.extend(
            neighbors.filter(|&&own| !std::mem::replace(&mut is_listed[own], true)).take(spare),
        );
    }
    (variables, factors)
}
