//! Posteriors, conflicts, proved states and warm starts against enumeration.

use std::time::Duration;

use approx::assert_abs_diff_eq;
use nmrf::{Budget, Evidence, Model, Options, Outcome, Status, Table};
use nmrf_testkit::models::{assignments, best_score, random_evidence, satisfies};
use nmrf_testkit::{Rng, families, marginals};

use crate::enumeration::{check, instance, random_options};

fn solve(model: &Model, evidence: &Evidence) -> Outcome<Vec<usize>> {
    nmrf::map(model, evidence, &Options::default(), &Budget::default())
}

fn no_time() -> Budget {
    Budget::default().with_time_limit(Duration::ZERO)
}

#[test]
fn the_posterior_is_the_joint_over_the_evidence() {
    let mut answered = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let variables = rng.usize(..8);
        let model = families::bayesian_network(rng, variables, 3);
        let evidence = random_evidence(rng, &model);
        let outcome = solve(&model, &evidence);
        let found = nmrf::log_posterior(&model, &evidence, &outcome, &Budget::default());
        assert_eq!(found.is_some(), outcome.value().is_some(), "seed {seed}");
        if let (Some(found), Some(value)) = (found, outcome.value()) {
            let log_z = marginals::posterior(&model, &evidence).log_z;
            assert_abs_diff_eq!(found, value.to_f64() - log_z, epsilon = 1e-9);
            answered += 1;
        }
    }
    assert!(answered > 200);
}

#[test]
fn there_is_no_posterior_for_other_models_or_at_a_high_price() {
    let (rng, mut evidence, budget) = (&mut Rng::with_seed(1), Evidence::new(), Budget::default());
    let image = families::rings(rng, 3, 2, 0.5);
    assert_eq!(nmrf::log_posterior(&image, &evidence, &solve(&image, &evidence), &budget), None);

    // Any two of forty causes have a common effect, so observing all effects ties them all together.
    let mut wide = families::blank([2; 40]);
    (0..40).for_each(|cause| _ = wide.add_factor(&[cause], Table::probabilities(&[0.9, 0.1])));
    for (u, v) in (0..40).flat_map(|u| (0..u).map(move |v| (u, v))) {
        let (effect, table) =
            (wide.add_variable(2).unwrap(), [0.9, 0.1, 0.5, 0.5, 0.5, 0.5, 0.3, 0.7]);
        wide.add_factor(&[u, v, effect], Table::probabilities(&table)).unwrap();
    }
    for (observed, is_affordable) in [(45, true), (wide.variable_count(), false)] {
        (40..observed).for_each(|effect| evidence.observe(&wide, effect, 0).unwrap());
        let found = nmrf::log_posterior(&wide, &evidence, &solve(&wide, &evidence), &budget);
        assert_eq!(found.is_some(), is_affordable);
    }
}

#[test]
fn conflicts_are_impossible_and_minimal() {
    let (mut with_observations, mut without, mut by_cutoff) = (0, 0, 0);
    for seed in 0..900 {
        let (mut model, mut evidence, mut rng) = instance(seed);
        if let Some(best) = best_score(&model, &Evidence::new()).filter(|_| seed % 4 == 0) {
            model.set_cost_cutoff(2.55 - best).unwrap();
        }
        for (variable, &states) in model.domains().iter().enumerate().filter(|_| seed % 5 > 0) {
            _ = rng.bool().then(|| evidence.observe(&model, variable, rng.usize(..states)));
        }
        let found = nmrf::conflict(&model, &evidence, &Budget::default());
        assert_eq!(found.is_none(), best_score(&model, &evidence).is_some(), "seed {seed}");
        let Some(nmrf::Conflict { observations, factors, is_minimal, .. }) = found else {
            continue;
        };
        assert!(is_minimal && best_score(&model, &observations).is_none(), "seed {seed}");
        for (variable, state) in observations.iter() {
            let mut fewer = observations.clone();
            assert_eq!(
                (fewer.forget(variable), evidence.state(variable)),
                (Some(state), Some(state))
            );
            assert!(best_score(&model, &fewer).is_some(), "seed {seed}");
        }
        let allow = |factors: &[usize]| {
            assignments(model.domains()).filter(|own| satisfies(&observations, own)).any(|own| {
                factors
                    .iter()
                    .all(|&at| model.graph().factor(at).at(model.domains(), &own).is_finite())
            })
        };
        if factors.is_empty() {
            assert!(allow(&Vec::from_iter(0..model.factor_count())), "seed {seed}");
            by_cutoff += 1;
        } else {
            let without = |at: usize| [&factors[..at], &factors[at + 1..]].concat();
            assert!(
                !allow(&factors) && (0..factors.len()).all(|at| allow(&without(at))),
                "seed {seed}"
            );
        }
        *if observations.is_empty() { &mut without } else { &mut with_observations } += 1;
    }
    assert!(with_observations > 50 && without > 20 && by_cutoff > 20);
}

#[test]
fn one_best_assignment_has_all_proved_states() {
    let (mut some, mut not_all) = (0, 0);
    for seed in 0..1500 {
        let (mut model, mut evidence, mut rng) = instance(seed);
        if seed % 4 == 0 {
            let pairs = Vec::from_iter(families::grid_edges(3));
            (model, evidence) = (families::spin_glass(&mut rng, 9, pairs, 1.0), Evidence::new());
        }
        let start = Vec::from_iter(model.domains().iter().map(|&states| rng.usize(..states)));
        let outcome =
            nmrf::map(&model, &evidence, &Options::default().with_start(&start), &no_time());
        let proved = nmrf::proved_states(&model, &evidence, &outcome, &Budget::default());
        let Some(solution) = outcome.solution() else {
            assert!(!proved.contains(&true));
            continue;
        };
        let mut fixed = Evidence::new();
        for variable in (0..proved.len()).filter(|&variable| proved[variable]) {
            fixed.observe(&model, variable, solution[variable]).unwrap();
        }
        assert!(evidence.iter().all(|(variable, _)| proved[variable]), "seed {seed}");
        let [best, kept] = [&evidence, &fixed].map(|own| best_score(&model, own).unwrap());
        assert_abs_diff_eq!(best, kept, epsilon = 1e-7);
        if outcome.status() == Status::Feasible {
            some += usize::from(fixed.iter().len() > evidence.iter().len());
            not_all += usize::from(proved.contains(&false));
        }
    }
    assert!(some > 200 && not_all > 200, "{some} with some proved, {not_all} without all");
}

#[test]
fn a_start_keeps_the_answer_exact_and_is_never_lost() {
    for seed in 0..900 {
        let (model, evidence, mut rng) = instance(seed);
        let (best, cold) = (best_score(&model, &evidence), solve(&model, &evidence));
        let random = Vec::from_iter(model.domains().iter().map(|&states| rng.usize(..states)));
        for mut start in [random].into_iter().chain(cold.solution().cloned()) {
            let options = random_options(&mut rng).with_start(&start);
            let outcome = nmrf::map(&model, &evidence, &options, &Budget::default());
            assert_eq!(
                check(&model, &evidence, best, &outcome, seed),
                cold.status(),
                "seed {seed}"
            );

            let hurried = nmrf::map(&model, &evidence, &options, &no_time());
            check(&model, &evidence, best, &hurried, seed);
            evidence.iter().for_each(|(variable, state)| start[variable] = state);
            let value = hurried.value().map_or(f64::NEG_INFINITY, |value| value.to_f64());
            assert!(value + 1e-9 >= model.score(&start), "seed {seed}");
        }
    }
}
