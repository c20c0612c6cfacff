//! No answer depends on the tuning constants or on the threads. Drawing them at random lets inputs
//! that can be enumerated reach past every gate of size.

use std::collections::BTreeSet;

use nmrf::graph::Graph;
use nmrf::{
    Budget, EdgeWeights, Evidence, Grid, Model, Number, Options, Outcome, Solver, Status, Unit,
    Weights, mwss,
};
use nmrf_testkit::budgets::random_budget;
use nmrf_testkit::catalog::random_factors;
use nmrf_testkit::families::{banded, exclusions, spin_glass};
use nmrf_testkit::graphs::{chromatic_number, heaviest_stable_weight, is_stable, random_graph};
use nmrf_testkit::harmless::{Addition, with_addition};
use nmrf_testkit::marginals::{assert_close, posterior};
use nmrf_testkit::models::{best_banded_score, best_score, random_evidence, ranked_scores};
use nmrf_testkit::{Rng, tractable};

use crate::enumeration::{check, instance, random_options};

/// The techniques that have improved a solution or a bound in some run.
#[derive(Default)]
struct Winners(BTreeSet<String>);

impl Winners {
    fn note(&mut self, statistics: &[nmrf::StageStatistics]) {
        let winners = statistics.iter().filter(|row| row.solutions > 0 || row.bound_gain > 0.0);
        self.0.extend(winners.map(|row| row.name.to_string()));
    }

    fn include(&self, names: &[&str]) {
        let missing: Vec<_> = names.iter().filter(|&&name| !self.0.contains(name)).collect();
        assert!(missing.is_empty(), "{missing:?} never gained anything");
    }
}

/// A small model of a family, often with a few factors or states that take it out of that family.
fn nearly_structured(rng: &mut Rng) -> Model {
    let (order, density) = (rng.usize(6..=11), 0.4 + 0.6 * rng.f64());
    let graph = random_graph(rng, order, density);
    let mut model = match rng.u8(..6) {
        0 => spin_glass(rng, order, graph.edges().map(|(u, v)| [u, v]), 0.0),
        1 => spin_glass(rng, order, graph.edges().map(|(u, v)| [u, v]), 0.5),
        2 => tractable::associative_model(rng, &graph),
        3 => tractable::forbidden_pairs(rng, &graph),
        4 => exclusions(rng, 7, 3, 0.3),
        _ => random_factors(rng, 7, 3, 25, 2),
    };
    for _ in 0..rng.u8(..4) {
        // The addition spares a random assignment, so it may well change the optimum.
        let spared: Vec<usize> =
            model.domains().iter().map(|&states| rng.usize(..states)).collect();
        let addition = Addition::ALL[rng.usize(..Addition::ALL.len())];
        model = with_addition(rng, &model, &spared, addition);
    }
    model
}

fn require_optimum(
    model: &Model,
    evidence: &Evidence,
    best: Option<f64>,
    outcome: &Outcome<Vec<usize>>,
    seed: u64,
) {
    let expected = if best.is_some() { Status::Optimal } else { Status::Infeasible };
    assert_eq!(check(model, evidence, best, outcome, seed), expected, "seed {seed}: {outcome:?}");
}

#[test]
fn models_are_solved_and_proved_under_any_tuning() {
    let mut winners = Winners::default();
    for seed in 0..1500 {
        let (mut model, mut evidence, mut rng) = instance(seed);
        let best = match seed % 4 {
            0 => best_score(&model, &evidence),
            1 => {
                let width;
                ((model, width), evidence) = (banded(&mut rng), Evidence::new());
                best_banded_score(&model, width)
            }
            _ => {
                (model, evidence) = (nearly_structured(&mut rng), Evidence::new());
                best_score(&model, &evidence)
            }
        };
        for options in [Options::default(), random_options(&mut rng)] {
            let outcome = nmrf::map(&model, &evidence, &options, &random_budget(&mut rng));
            require_optimum(&model, &evidence, best, &outcome, seed);
            winners.note(outcome.statistics());
        }
        let (options, budget) = (random_options(&mut rng), random_budget(&mut rng));
        let proof = nmrf::map_with_proof(&model, &evidence, &options, &budget).1.to_bytes();
        let checked = nmrf::proof::check(&model, &evidence, &proof[..], &Budget::default());
        let checked = checked.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        require_optimum(&model, &evidence, best, &checked, seed);
    }
    winners.include(&[
        "relaxation",
        "conflict-graph",
        "other-passes",
        "core",
        "min-cut",
        "stable-set",
    ]);
    winners.include(&["arc-consistency", "cuts", "enumeration", "mini-buckets", "elimination"]);
    winners.include(&["annealing", "neighborhoods"]);
}

#[test]
fn a_stop_under_any_tuning_leaves_a_valid_answer_and_proof() {
    for seed in 0..800 {
        let rng = &mut Rng::with_seed(seed);
        let (model, evidence) = (nearly_structured(rng), Evidence::new());
        let best = best_score(&model, &evidence);
        let budget = |rng: &mut Rng| random_budget(rng).with_tick_limit(1 << rng.u32(8..18));
        check(
            &model,
            &evidence,
            best,
            &nmrf::map(&model, &evidence, &random_options(rng), &budget(rng)),
            seed,
        );
        let (outcome, proof) =
            nmrf::map_with_proof(&model, &evidence, &random_options(rng), &budget(rng));
        let checked =
            nmrf::proof::check(&model, &evidence, &proof.to_bytes()[..], &Budget::default());
        assert_eq!(
            checked.unwrap_or_else(|error| panic!("seed {seed}: {error}")).status(),
            outcome.status()
        );
    }
}

#[test]
fn rankings_are_right_under_any_tuning() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (model, evidence) = (nearly_structured(rng), Evidence::new());
        let (options, budget) = (random_options(rng), random_budget(rng));
        let ranking = nmrf::ranking(&model, &evidence, &options, &budget).top(6);
        let values: Vec<f64> = ranking.map(|ranked| ranked.value().unwrap().to_f64()).collect();
        let mut expected = ranked_scores(&model, &evidence);
        expected.truncate(6);
        approx::assert_abs_diff_eq!(&values[..], &expected[..], epsilon = 1e-7);
    }
}

#[test]
fn the_other_questions_are_answered_under_any_tuning() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let model = nearly_structured(rng);
        let evidence = random_evidence(rng, &model);
        let (best, budget) = (best_score(&model, &evidence), random_budget(rng));

        let mut solver = Solver::new(model.clone(), Options::default());
        let plain = solver.solve(&budget);
        require_optimum(
            &model,
            &Evidence::new(),
            best_score(&model, &Evidence::new()),
            &plain,
            seed,
        );
        solver.set_evidence(&evidence).unwrap();
        require_optimum(&model, &evidence, best, &solver.solve(&budget), seed);

        // A large table would make a graph of millions of edges.
        if model.graph().factors().all(|factor| factor.size(model.domains()) < 200) {
            let compiled = nmrf::map_by_stable_set(&model, &evidence, &Default::default(), &budget);
            require_optimum(&model, &evidence, best, &compiled.unwrap(), seed);
        }
        assert_eq!(nmrf::conflict(&model, &evidence, &budget).is_some(), best.is_none());
        let sums = nmrf::marginals(&model, &evidence, &Default::default(), &budget).unwrap();
        assert_close(&sums.posterior, &posterior(&model, &evidence), 1e-9);

        let stopped = Budget::default().with_tick_limit(0);
        let hurried = nmrf::map(&model, &evidence, &Options::default(), &stopped);
        let proved = nmrf::proved_states(&model, &evidence, &hurried, &budget);
        let mut with_proved = evidence.clone();
        for variable in (0..proved.len()).filter(|&variable| proved[variable]) {
            with_proved.observe(&model, variable, hurried.solution().unwrap()[variable]).unwrap();
        }
        let kept = best_score(&model, &with_proved);
        approx::assert_abs_diff_eq!(kept.unwrap_or(0.0), best.unwrap_or(0.0), epsilon = 1e-7);
    }
}

#[test]
fn grids_are_solved_under_any_tuning() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let labels = rng.usize(2..=3);
        let costs = Vec::from_iter((0..9 * labels).map(|_| rng.f64()));
        let weights = EdgeWeights::Uniform(rng.f64() - 0.3);
        let grid = Grid::new(&[3, 3], labels, Unit::Cost, &costs, weights).unwrap();
        let (model, evidence) = (grid.to_model().unwrap(), Evidence::new());
        let best = best_score(&model, &evidence).unwrap();
        let outcome = grid.solve(&Options::default(), &random_budget(rng)).unwrap();
        assert_eq!(outcome.status(), Status::Optimal, "seed {seed}");
        approx::assert_abs_diff_eq!(outcome.value().unwrap().to_f64(), best, epsilon = 1e-7);
    }
}

/// One to three random components.
fn small_graph(rng: &mut Rng, most_vertices: usize) -> Graph {
    let pieces = rng.usize(1..=3);
    let mut graph = Graph::from_edges(0, []);
    for _ in 0..pieces {
        let (order, density) =
            (rng.usize(most_vertices / pieces / 2..=most_vertices / pieces), 0.2 + 0.6 * rng.f64());
        graph = graph.disjoint_union(&random_graph(rng, order, density));
    }
    graph
}

#[test]
fn stable_sets_and_cliques_are_right_under_any_tuning() {
    let mut winners = Winners::default();
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let graph = small_graph(rng, 34);
        let most = [1, 5, 1000][rng.usize(..3)];
        let integers: Vec<i64> =
            (0..graph.vertex_count()).map(|_| rng.i64(0..=most).max(1)).collect();
        let weights = Weights::from_integers(integers.clone()).unwrap();
        let best = Some(Number::Integer(heaviest_stable_weight(&graph, &integers)));

        let set =
            mwss::stable_set(&graph, &weights, &mwss::Options::default(), &random_budget(rng))
                .unwrap();
        let clique = mwss::clique(&graph.complement(), &weights, &random_budget(rng));
        for outcome in [set, clique] {
            assert_eq!((outcome.status(), outcome.value()), (Status::Optimal, best), "seed {seed}");
            assert!(is_stable(&graph, outcome.solution().unwrap()), "seed {seed}");
            winners.note(outcome.statistics());
        }
    }
    winners.include(&["bit-parallel", "struction", "local-search", "neighborhoods"]);
}

#[test]
fn colorings_and_covers_are_right_under_any_tuning() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let graph = small_graph(rng, 14);
        let coloring = mwss::color(&graph, &random_budget(rng));
        let cover = mwss::clique_cover(&graph.complement(), &random_budget(rng));
        for partition in [coloring, cover] {
            let labels = partition.solution();
            assert!(graph.edges().all(|(u, v)| labels[u] != labels[v]), "seed {seed}");
            assert!(graph.is_clique(partition.witness()), "seed {seed}");
            assert_eq!(
                (partition.status(), partition.value()),
                (Status::Optimal, chromatic_number(&graph))
            );
        }
    }
}
