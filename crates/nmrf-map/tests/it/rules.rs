//! Each bound, cut and pruning rule against enumeration: alone, and in random combinations.

use std::sync::Arc;

use nmrf_map::{
    ArcRules, Budget, CutRules, CutSearch, Engine, Findings, Goal, Network, Reparameterization,
    Search, SoftArcSearch,
};
use nmrf_testkit::Rng;
use nmrf_testkit::networks::best_weight;

use crate::{check_engine, instance};

/// Starts a search with the rules whose bits are set.
type Start<E> = fn(Arc<Network>, Goal, u8) -> Option<E>;

const ARC_RULES: u8 = 5;
const CUT_RULES: u8 = 4;
/// Without its cuts, the relaxation bounds next to nothing, and the search visits every assignment.
const MOST_ASSIGNMENTS: usize = 512;

fn switches<const RULES: usize>(bits: u8) -> [bool; RULES] {
    std::array::from_fn(|rule| bits >> rule & 1 == 1)
}

fn arc_search(network: Arc<Network>, goal: Goal, bits: u8) -> Option<impl Engine> {
    let [arcs, directional, existential, gap_pruning, leaves] = switches(bits);
    let rules = ArcRules { arcs, directional, existential, gap_pruning, leaves };
    let root = SoftArcSearch::with_rules(Reparameterization::new(Network::clone(&network)), rules);
    Some(Search::new(root, goal, network.constant))
}

fn cut_search(network: Arc<Network>, goal: Goal, bits: u8) -> Option<impl Engine> {
    let [triangles, cycles, cliques, reduced_costs] = switches(bits);
    let (rules, bound) = (CutRules { triangles, cycles, cliques, reduced_costs }, network.constant);
    let is_small = network.domains().iter().product::<usize>() <= MOST_ASSIGNMENTS;
    (is_small || (triangles && cliques))
        .then(|| Search::new(CutSearch::root_with(network, rules, false), goal, bound))
}

fn check_alone<E: Engine>(start: Start<E>, rules: u8) {
    for bits in std::iter::once(0).chain((0..rules).map(|rule| 1 << rule)) {
        check_engine(0..400, |network, goal| start(network, goal, bits));
    }
}

fn check_combinations<E: Engine>(start: Start<E>, rules: u8) {
    let mut rng = Rng::with_seed(0);
    check_engine(2000..2800, |network, goal| start(network, goal, rng.u8(..1 << rules)));
}

/// A rule that never applied would pass the other tests. So each must change the work of some proofs.
fn check_effects<E: Engine>(start: Start<E>, rules: u8) {
    let work = |seed, bits| {
        let ((network, mut goal), budget) = (instance(seed), Budget::default());
        goal.raise(best_weight(&network, &goal)?.1 - 1);
        let (mut findings, mut meter) = (Findings::new(goal, network.constant), budget.meter());
        start(network, goal, bits)?.advance(&mut findings, &mut meter, &|_, _| {});
        Some(meter.work())
    };
    for rule in 0..rules {
        let changes = (0..400).filter(|&seed| work(seed, 1 << rule) != work(seed, 0));
        assert_eq!(changes.take(10).count(), 10, "rule {rule}");
    }
}

#[test]
fn each_level_of_consistency_alone() {
    check_alone(arc_search, ARC_RULES);
    check_effects(arc_search, ARC_RULES);
}

#[test]
fn levels_of_consistency_in_combination() {
    check_combinations(arc_search, ARC_RULES);
}

#[test]
fn each_cut_and_reduced_costs_alone() {
    check_alone(cut_search, CUT_RULES);
    check_effects(cut_search, CUT_RULES);
}

#[test]
fn cuts_and_reduced_costs_in_combination() {
    check_combinations(cut_search, CUT_RULES);
}
