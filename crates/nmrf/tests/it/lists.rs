//! Windows, counts, distant assignments and the best sets of a graph, against enumeration.

use std::collections::HashSet;

use nmrf::mwss::{SetList, best_cliques};
use nmrf::{BigUint, Budget, Model, Options, Selection, Status, Technique, Weights};
use nmrf_testkit::Rng;
use nmrf_testkit::budgets::random_budget;
use nmrf_testkit::graphs::{is_stable, random_graph, stable_sets};
use nmrf_testkit::models::{assignments, ranked_scores, satisfies};

use crate::enumeration::{instance, random_options};

fn tolerance(score: f64) -> f64 {
    1e-7 * score.abs().max(1.0)
}

/// A window whose edge is at a score if they are integers, and otherwise well between two.
fn random_window(rng: &mut Rng, model: &Model, scores: &[f64]) -> Option<f64> {
    let Some(&best) = scores.first() else { return Some(1.0) };
    let at = rng.usize(..scores.len().min(60));
    if model.graph().scores().all(|score| score.trunc() == score) {
        return Some(best - scores[at]);
    }
    let next = scores.get(at + 1).copied().unwrap_or(scores[at] - 1.0);
    let is_clear = scores[at] - next > 100.0 * tolerance(best).max(tolerance(next));
    is_clear.then(|| best - scores[at].midpoint(next))
}

#[test]
fn a_window_is_listed_and_counted_as_enumeration_does() {
    for seed in 0..1500 {
        let (model, evidence, mut rng) = instance(seed);
        let mut scores = ranked_scores(&model, &evidence);
        let Some(window) = random_window(&mut rng, &model, &scores) else { continue };
        let best = scores.first().copied().unwrap_or(0.0);
        scores.retain(|&score| best - score <= window);
        let wide = Options::default().without(Technique::DynamicProgramming);
        let runs = [
            (Options::default(), Budget::default()),
            (wide, Budget::default()),
            (random_options(&mut rng), random_budget(&mut rng)),
        ];
        for (options, budget) in runs {
            let count = nmrf::count_within(&model, &evidence, window, &options, &budget);
            let expected = (BigUint::from(scores.len()), true);
            assert_eq!((count.value, count.is_exact), expected, "seed {seed}");

            let most = if rng.bool() { Selection::MOST } else { rng.usize(1..40) };
            let selection = Selection::within(window).with_most(most);
            let top = nmrf::best_assignments(&model, &evidence, selection, &options, &budget);
            let expected = (scores.len().min(most), scores.len() <= most);
            assert_eq!((top.ranks.len(), top.is_exhaustive), expected, "seed {seed}");
            let mut seen = HashSet::new();
            for (rank, &score) in top.ranks.iter().zip(&scores) {
                let assignment = top.assignment(rank);
                let value = rank.outcome.value().unwrap().to_f64();
                assert!((model.score(&assignment) - value).abs() <= 1e-6 * tolerance(value));
                assert!((value - score).abs() <= tolerance(score), "seed {seed}");
                assert_eq!(rank.outcome.status(), Status::Optimal, "seed {seed}");
                assert!(satisfies(&evidence, &assignment) && seen.insert(assignment));
            }
        }
    }
}

#[test]
fn a_stopped_count_is_not_too_high_and_is_exact_only_if_it_is_right() {
    for seed in 0..600 {
        let (model, evidence, mut rng) = instance(seed);
        let scores = ranked_scores(&model, &evidence);
        let budget = Budget::default().with_tick_limit(1 << rng.u32(4..18));
        let options = random_options(&mut rng);
        let count = nmrf::count_within(&model, &evidence, f64::INFINITY, &options, &budget);
        let all = BigUint::from(scores.len());
        assert!(count.value == all || (count.value < all && !count.is_exact), "seed {seed}");
    }
}

#[test]
fn each_distant_assignment_is_the_best_that_is_far_from_those_before() {
    let distance = |a: &[usize], b: &[usize]| a.iter().zip(b).filter(|(a, b)| a != b).count();
    for seed in 0..400 {
        let (model, evidence, mut rng) = instance(seed);
        let (count, least) = (rng.usize(1..6), rng.usize(1..6));
        let (options, budget) = (Options::default(), Budget::default());
        let top = nmrf::diverse(&model, &evidence, count, least, &options, &budget).unwrap();
        let mut left = Vec::from_iter(assignments(model.domains()));
        left.retain(|candidate| {
            satisfies(&evidence, candidate) && model.score(candidate).is_finite()
        });
        for rank in &top.ranks {
            let assignment = top.assignment(rank);
            let best = left.iter().map(|candidate| model.score(candidate)).fold(f64::MIN, f64::max);
            assert!(left.contains(&assignment), "seed {seed}");
            assert!(best - model.score(&assignment) <= tolerance(best), "seed {seed}");
            assert_eq!(rank.outcome.status(), Status::Optimal, "seed {seed}");
            left.retain(|candidate| distance(candidate, &assignment) >= least);
        }
        assert!(top.ranks.len() == count || top.is_exhaustive, "seed {seed}");
        assert!(left.is_empty() || !top.is_exhaustive, "seed {seed}");
    }
}

#[test]
fn the_best_stable_sets_and_cliques_agree_with_enumeration() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let (order, density) = (rng.usize(..11), rng.f64());
        let graph = random_graph(rng, order, density);
        // Eighths add up exactly, but are not integers.
        let unit = if rng.bool() { 1.0 } else { 0.125 };
        let numbers = Vec::from_iter((0..order).map(|_| unit * f64::from(rng.i8(-1..5))));
        let weigh = |set: &[usize]| set.iter().map(|&vertex| numbers[vertex]).sum::<f64>();
        let mut sets = stable_sets(&graph);
        sets.retain(|set| set.iter().all(|&vertex| numbers[vertex] > 0.0));
        let mut expected = Vec::from_iter(sets.iter().map(|set| weigh(set)));
        expected.sort_by(|a, b| b.total_cmp(a));

        let selection = if rng.bool() {
            let (best, window) = (expected[0], unit * f64::from(rng.u8(..4)));
            expected.retain(|weight| best - weight <= window);
            Selection::within(window)
        } else {
            Selection::top(rng.usize(1..30))
        };
        let check = |list: SetList| {
            let found = Vec::from_iter(list.sets.iter().map(|set| set.solution().unwrap()));
            let weights = Vec::from_iter(found.iter().map(|set| weigh(set)));
            assert_eq!(weights, expected[..expected.len().min(selection.most())], "seed {seed}");
            assert!(found.iter().all(|set| is_stable(&graph, set)), "seed {seed}");
            assert_eq!(HashSet::<_>::from_iter(&found).len(), found.len(), "seed {seed}");
            let open = list.sets.iter().find(|set| set.status() != Status::Optimal);
            assert_eq!(open, None, "seed {seed}");
            if expected.len() != selection.most() {
                assert_eq!(list.is_exhaustive, expected.len() < selection.most(), "seed {seed}");
            }
        };
        let (weights, budget) = (Weights::from_reals(numbers.clone()).unwrap(), random_budget(rng));
        check(nmrf::best_stable_sets(&graph, &weights, selection, &budget).unwrap());
        check(best_cliques(&graph.complement(), &weights, selection, &budget));
    }
}
