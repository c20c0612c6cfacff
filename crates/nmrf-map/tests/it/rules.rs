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
type Start<E> = fn(Arc<Network>, Goal, u8) -> E;

const RULES: u8 = 4;

fn switches(bits: u8) -> [bool; RULES as usize] {
    std::array::from_fn(|rule| bits >> rule & 1 == 1)
}

fn arc_search(network: Arc<Network>, goal: Goal, bits: u8) -> impl Engine {
    let [arcs, directional, existential, gap_pruning] = switches(bits);
    let rules = ArcRules { arcs, directional, existential, gap_pruning };
    let root = SoftArcSearch::with_rules(Reparameterization::new(Network::clone(&network)), rules);
    Search::new(root, goal, network.constant)
}

fn cut_search(network: Arc<Network>, goal: Goal, bits: u8) -> impl Engine {
    let [triangles, cycles, cliques, reduced_costs] = switches(bits);
    let (rules, bound) = (CutRules { triangles, cycles, cliques, reduced_costs }, network.constant);
    Search::new(CutSearch::root_with(network, rules, false), goal, bound)
}

fn check_alone<E: Engine>(start: Start<E>) {
    for bits in std::iter::once(0).chain((0..RULES).map(|rule| 1 << rule)) {
        check_engine(0..240, |network, goal| Some(start(network, goal, bits)));
    }
}

fn check_combinations<E: Engine>(start: Start<E>) {
    let mut rng = Rng::with_seed(0);
    check_engine(2000..2800, |network, goal| Some(start(network, goal, rng.u8(..1 << RULES))));
}

/// A rule that never applied would pass the other tests. So each must change the work of some proofs.
fn check_effects<E: Engine>(start: Start<E>) {
    let work = |seed, bits| {
        let ((network, mut goal), budget) = (instance(seed), Budget::default());
        goal.raise(best_weight(&network, &goal)?.1 - 1);
        let (mut findings, mut meter) = (Findings::new(goal, network.constant), budget.meter());
        start(network, goal, bits).advance(&mut findings, &mut meter, &|_, _| {});
        Some(meter.work())
    };
    for rule in 0..RULES {
        let changes = (0..240).filter(|&seed| work(seed, 1 << rule) != work(seed, 0));
        assert_eq!(changes.take(10).count(), 10, "rule {rule}");
    }
}

#[test]
fn each_level_of_consistency_alone() {
    check_alone(arc_search);
    check_effects(arc_search);
}

#[test]
fn levels_of_consistency_in_combination() {
    check_combinations(arc_search);
}

#[test]
fn each_cut_and_reduced_costs_alone() {
    check_alone(cut_search);
    check_effects(cut_search);
}

#[test]
fn cuts_and_reduced_costs_in_combination() {
    check_combinations(cut_search);
}
