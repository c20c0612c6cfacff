//! Runs that end at a gap or a target, and the stream of better solutions.

use std::sync::{Arc, Mutex};

use nmrf::graph::Graph;
use nmrf::{Budget, Evidence, Model, Options, Outcome, Status, Weights, mwss};
use nmrf_testkit::Rng;
use nmrf_testkit::budgets::random_budget;
use nmrf_testkit::catalog::random_factors;
use nmrf_testkit::graphs::{heaviest_stable_weight, is_stable, random_graph};
use nmrf_testkit::models::{best_score, satisfies};

use crate::enumeration::{instance, random_options};

type Found = Outcome<Vec<usize>>;

/// Far more than any of these runs needs, and far less than a proof would.
const TICKS: u64 = 1 << 33;

fn streamed(budget: Budget, solve: impl FnOnce(&Budget) -> Found) -> (Found, Vec<Found>) {
    let stream = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&stream);
    let answer =
        solve(&budget.with_solutions(move |found| heard.lock().unwrap().push(found.clone())));
    let stream = stream.lock().unwrap().clone();
    let values = Vec::from_iter(stream.iter().map(value));
    assert!(values.is_sorted(), "{values:?}");
    assert_eq!(stream.last().map(value), answer.solution().map(|_| value(&answer)));
    (answer, stream)
}

fn value(found: &Found) -> f64 {
    found.value().unwrap().to_f64()
}

fn bound(found: &Found) -> f64 {
    found.bound().unwrap().to_f64()
}

/// Too dense to prove.
fn hard_model() -> Model {
    random_factors(&mut Rng::with_seed(1), 90, 4, 1500, 2)
}

fn hard_graph() -> Graph {
    random_graph(&mut Rng::with_seed(1), 700, 0.1)
}

#[test]
fn a_stream_has_true_values_and_bounds() {
    for seed in 0..1200 {
        let (model, evidence, mut rng) = instance(seed);
        let (options, best) = (random_options(&mut rng), best_score(&model, &evidence));
        let solve = |budget: &Budget| nmrf::map(&model, &evidence, &options, budget);
        for found in streamed(random_budget(&mut rng), solve).1 {
            let (assignment, best) = (found.solution().unwrap(), best.unwrap());
            assert!(satisfies(&evidence, assignment), "seed {seed}");
            assert_eq!(model.score(assignment), value(&found), "seed {seed}");
            assert!(bound(&found) >= best - 1e-9 * best.abs().max(1.0), "seed {seed}");
        }
    }
}

#[test]
fn a_stream_of_sets_has_true_weights_and_bounds() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (order, density) = (rng.usize(..24), rng.f64());
        let graph = random_graph(rng, order, density);
        let numbers = Vec::from_iter((0..order).map(|_| rng.i64(-2..20)));
        let best = heaviest_stable_weight(&graph, &numbers) as f64;
        let (weights, options) = (Weights::from_integers(numbers).unwrap(), Default::default());
        let stable =
            |budget: &Budget| mwss::stable_set(&graph, &weights, &options, budget).unwrap();
        let clique = |budget: &Budget| mwss::clique(&graph.complement(), &weights, budget);
        let sets = streamed(random_budget(rng), stable).1;
        for found in sets.iter().chain(&streamed(random_budget(rng), clique).1) {
            let set = found.solution().unwrap();
            assert!(is_stable(&graph, set) && bound(found) >= best, "seed {seed}");
            assert_eq!(Some(weights.total(set.iter().copied())), found.value(), "seed {seed}");
        }
    }
}

#[test]
fn an_early_end_has_met_the_gap_or_the_target() {
    for seed in 0..1200 {
        let (model, evidence, mut rng) = instance(seed);
        let Some(best) = best_score(&model, &evidence) else { continue };
        let (options, slack) = (random_options(&mut rng), 1e-9 * best.abs().max(1.0));
        let (gap, target) = (rng.f64(), best + 2.0 - 8.0 * rng.f64());
        let near = nmrf::map(&model, &evidence, &options, &random_budget(&mut rng).with_gap(gap));
        let is_near = bound(&near) - value(&near) <= gap * value(&near).abs() + slack;
        assert!(is_near || near.status() == Status::Optimal, "seed {seed}: {near:?}");
        assert!(bound(&near) + slack >= best, "seed {seed}");

        let budget = random_budget(&mut rng).with_target(target);
        let good = nmrf::map(&model, &evidence, &options, &budget);
        assert!(value(&good) + slack >= target || good.status() == Status::Optimal, "seed {seed}");
        assert!(bound(&good) + slack >= best, "seed {seed}");
    }
}

#[test]
fn a_hard_model_streams_and_ends_early_in_each_call() {
    let (model, evidence, options) = (hard_model(), Evidence::new(), Options::default());
    let solve = |budget: &Budget| nmrf::map(&model, &evidence, &options, budget);
    let (stopped, stream) = streamed(Budget::default().with_tick_limit(1 << 27), solve);
    assert!(stopped.status() == Status::Feasible && stream.len() > 1);

    let gap = 1.1 * (bound(&stopped) / value(&stopped) - 1.0);
    let limited = Budget::default().with_tick_limit(TICKS);
    for budget in [limited.clone().with_target(value(&stopped)), limited.with_gap(gap)] {
        let [first, second] = [solve(&budget), solve(&budget)];
        assert!(first.work() < 1 << 29 && first.status() == Status::Feasible);
        assert_eq!(first.solution(), second.solution());
    }
}

#[test]
fn hard_graphs_end_at_a_target() {
    let (graph, weights) = (hard_graph(), Weights::ones(700));
    let budget = Budget::default().with_tick_limit(TICKS);
    let aiming = |target| budget.clone().with_target(target);
    let set = mwss::stable_set(&graph, &weights, &Default::default(), &aiming(52.0)).unwrap();
    let clique = mwss::clique(&graph.complement(), &weights, &aiming(52.0));
    assert!(value(&set) >= 52.0 && value(&clique) >= 52.0);
    assert!(mwss::color(&graph, &aiming(19.0)).value() <= 19);
    assert!(mwss::clique_cover(&graph.complement(), &aiming(19.0)).value() <= 19);
    assert!(!budget.is_exhausted());
}
