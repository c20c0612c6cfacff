//! The k best assignments against enumeration.

use std::collections::HashSet;

use approx::assert_abs_diff_eq;
use nmrf::{Budget, Evidence, Model, Options, Outcome, Status, Table, Technique};
use nmrf_testkit::models::{ranked_scores, satisfies};
use nmrf_testkit::{Rng, families};

use crate::enumeration::{instance, random_options};

/// Checks all that a list claims, given the true scores from the best down. Returns how many ranks it proves.
fn check(
    (model, evidence): (&Model, &Evidence),
    scores: &[f64],
    list: &[Outcome<Vec<usize>>],
    seed: u64,
) -> usize {
    let (mut seen, mut unlisted, mut last) = (HashSet::new(), scores.to_vec(), f64::INFINITY);
    for ranked in list {
        let (assignment, value) = (ranked.solution().unwrap(), ranked.value().unwrap().to_f64());
        assert!(seen.insert(assignment) && satisfies(evidence, assignment), "seed {seed}");
        assert_eq!(model.score(assignment), value, "seed {seed}");
        assert!(std::mem::replace(&mut last, value) + 1e-8 >= value, "seed {seed}");
        let tolerance = 1e-7 * value.abs().max(1.0);
        assert!(ranked.bound().unwrap().to_f64() + tolerance >= unlisted[0], "seed {seed}");
        if ranked.status() == Status::Optimal {
            assert!(unlisted[0] - value <= tolerance, "seed {seed}: {value} for {}", unlisted[0]);
        }
        if let Some(at) = unlisted.iter().position(|&own| own <= value) {
            unlisted.remove(at);
        }
    }
    list.iter().filter(|ranked| ranked.status() == Status::Optimal).count()
}

fn check_top(
    problem: (&Model, &Evidence),
    scores: &[f64],
    count: usize,
    options: &Options,
    seed: u64,
) {
    let budget = Budget::default();
    let mut ranking = nmrf::ranking(problem.0, problem.1, options, &budget).top(count);
    let list = Vec::from_iter(ranking.by_ref());
    let expected = count.min(scores.len());
    assert_eq!([list.len(), check(problem, scores, &list, seed)], [expected; 2], "seed {seed}");
    if count > scores.len() {
        assert_eq!(ranking.rest().unwrap().status(), Status::Infeasible, "seed {seed}");
    } else if let (Some(rest), Some(next)) = (ranking.rest(), scores.get(count)) {
        assert!(
            rest.bound().unwrap().to_f64() + 1e-7 * next.abs().max(1.0) >= *next,
            "seed {seed}"
        );
    }
}

#[test]
fn the_best_agree_with_enumeration_by_every_route() {
    for seed in 0..900 {
        let (mut model, evidence, mut rng) = instance(seed);
        let mut scores = ranked_scores(&model, &evidence);
        if let Some(&score) = scores.get(rng.usize(..60)).filter(|_| seed % 4 == 0) {
            // Between two scores, unless they are integers, where the cutoff is exact.
            let is_exact = model.graph().scores().all(|score| score.trunc() == score);
            model.set_cost_cutoff(if is_exact { -score } else { 1e-6 - score }).unwrap();
            scores = ranked_scores(&model, &evidence);
        }
        let wide = Options::default().without(Technique::DynamicProgramming);
        for options in [Options::default(), wide, random_options(&mut rng)] {
            check_top((&model, &evidence), &scores, rng.usize(..25), &options, seed);
        }
    }
}

#[test]
fn the_iterator_lists_everything_once() {
    for seed in 0..150 {
        let (model, evidence, _) = instance(seed);
        let (scores, budget) = (ranked_scores(&model, &evidence), Budget::default());
        let options = Options::default();
        let list = Vec::from_iter(nmrf::ranking(&model, &evidence, &options, &budget).take(700));
        let expected = scores.len().min(700);
        assert_eq!([list.len(), check((&model, &evidence), &scores, &list, seed)], [expected; 2]);
    }
}

/// Too large to enumerate. Elimination alone gives the scores, and the pruning has to agree with it.
#[test]
fn pruning_and_splitting_agree_with_elimination() {
    for seed in 0..60 {
        let (rng, evidence, budget) =
            (&mut Rng::with_seed(seed), Evidence::new(), Budget::default());
        let model = match seed % 3 {
            0 => families::banded(rng).0,
            1 => families::spin_glass(rng, 36, families::grid_edges(6), 0.3),
            _ => families::rings(rng, 5, 3, 0.4),
        };
        let (options, count) = (Options::default(), rng.usize(2..20));
        let list = nmrf::ranking(&model, &evidence, &options, &budget).top(count + 1);
        let scores = Vec::from_iter(list.map(|ranked| ranked.value().unwrap().to_f64()));
        let wide = options.without(Technique::DynamicProgramming);
        check_top((&model, &evidence), &scores, count, &wide, seed);
    }
}

#[test]
fn a_wide_model_with_nothing_but_ties_is_listed_at_once() {
    let mut model = families::blank([2; 60]);
    for (u, v) in (0..60).flat_map(|u| (0..u).map(move |v| (u, v))) {
        model.add_factor(&[u, v], Table::probabilities(&[0.3, 0.3, 0.3, 0.0])).unwrap();
    }
    let scores = [model.score(&[0; 60]); 61];
    for count in [20, 100] {
        check_top((&model, &Evidence::new()), &scores, count, &Options::default(), 0);
    }
}

#[test]
fn huge_penalties_do_not_blur_the_order() {
    for seed in 0..100 {
        let (mut model, evidence, mut rng) = instance(seed);
        let Some(&states) = model.domains().first() else { continue };
        let penalties = Vec::from_iter((0..states).map(|own| if own == 1 { 1e18 } else { 0.0 }));
        model.add_factor(&[0], Table::costs(&penalties)).unwrap();
        let scores = ranked_scores(&model, &evidence);
        // Those that pay a penalty which the best avoid cannot be told apart.
        let unblurred = scores.iter().take_while(|&score| scores[0] - score < 1e9).count();
        let count = rng.usize(1..30).min(unblurred.max(1));
        check_top((&model, &evidence), &scores, count, &Options::default(), seed);
    }
}

#[test]
fn a_stop_at_any_step_labels_every_rank_honestly() {
    let (mut unproved, mut partly_proved) = (0, 0);
    for seed in 0..500 {
        let (model, evidence, mut rng) = instance(seed);
        let budget = Budget::default().with_tick_limit(rng.u64(..1 << 14));
        let options = Options::default().without(Technique::DynamicProgramming);
        let list = Vec::from_iter(nmrf::ranking(&model, &evidence, &options, &budget).take(80));
        let proved = check((&model, &evidence), &ranked_scores(&model, &evidence), &list, seed);
        unproved += usize::from(proved < list.len());
        partly_proved += usize::from((1..list.len()).contains(&proved));
    }
    assert!(unproved > 10 && partly_proved > 10, "{unproved} and {partly_proved} were cut short");
}

#[test]
fn asking_for_five_of_four_gives_four() {
    let mut model = families::blank([2; 3]);
    model.add_factor(&[0, 1, 2], Table::probabilities(&[1., 0., 0., 1., 0., 1., 1., 0.])).unwrap();
    for (variable, weight) in [2.0, 3.0, 5.0].into_iter().enumerate() {
        model.add_factor(&[variable], Table::probabilities(&[1.0, weight])).unwrap();
    }
    let (evidence, options, budget) = (Evidence::new(), Options::default(), Budget::default());
    let list = Vec::from_iter(nmrf::ranking(&model, &evidence, &options, &budget).top(5));
    let expected = [([0, 1, 1], 15.0), ([1, 0, 1], 10.0), ([1, 1, 0], 6.0), ([0, 0, 0], 1.0)];
    assert_eq!(list.len(), 4);
    for (ranked, (assignment, weight)) in list.iter().zip(expected) {
        assert_eq!(ranked.solution().unwrap(), &assignment);
        assert_abs_diff_eq!(ranked.value().unwrap().to_f64().exp(), weight, epsilon = 1e-9);
    }
}
