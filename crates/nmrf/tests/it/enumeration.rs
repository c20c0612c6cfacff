//! The solver against enumeration on seeded models.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use approx::assert_abs_diff_eq;
use nmrf::{Budget, Evidence, Model, Options, Outcome, Status, Technique};
use nmrf_testkit::Rng;
use nmrf_testkit::models::{Shape, best_score, random_evidence, random_model};

/// Checks whatever an outcome claims, and returns its status.
pub fn check(
    model: &Model,
    evidence: &Evidence,
    best: Option<f64>,
    outcome: &Outcome<Vec<usize>>,
    seed: u64,
) -> Status {
    if let (Some(assignment), Some(value)) = (outcome.solution(), outcome.value()) {
        assert_eq!(model.score(assignment), value.to_f64(), "seed {seed}");
        assert!(
            evidence.iter().all(|(variable, state)| assignment[variable] == state),
            "seed {seed}"
        );
    }
    assert!(
        outcome.bound().map(|bound| bound.to_f64() + 1e-12) >= best,
        "seed {seed}: {outcome:?} misses {best:?}"
    );
    if outcome.status() == Status::Optimal {
        assert_abs_diff_eq!(outcome.value().unwrap().to_f64(), best.unwrap(), epsilon = 1e-7);
    }
    outcome.status()
}

pub fn instance(seed: u64) -> (Model, Evidence, Rng) {
    let mut rng = Rng::with_seed(seed);
    let model = random_model(&mut rng, Shape::ALL[seed as usize % Shape::ALL.len()]);
    let evidence = random_evidence(&mut rng, &model);
    (model, evidence, rng)
}

pub fn random_options(rng: &mut Rng) -> Options {
    Technique::ALL.iter().copied().filter(|_| rng.bool()).fold(Options::default(), Options::without)
}

#[test]
fn every_combination_of_techniques_proves_the_optimum() {
    for seed in 0..3000 {
        let (model, evidence, mut rng) = instance(seed);
        let best = best_score(&model, &evidence);
        let expected = if best.is_some() { Status::Optimal } else { Status::Infeasible };
        for options in [Options::default(), random_options(&mut rng), random_options(&mut rng)] {
            let outcome = nmrf::map(&model, &evidence, &options, &Budget::default());
            assert_eq!(
                check(&model, &evidence, best, &outcome, seed),
                expected,
                "seed {seed}, {options:?}"
            );
        }
    }
}

#[test]
fn a_cutoff_excludes_its_own_score() {
    for seed in 0..600 {
        let (mut model, evidence, mut rng) = instance(seed);
        let Some(best) = best_score(&model, &evidence) else { continue };
        model.set_cost_cutoff(-best + f64::from(rng.i8(-1..=1))).unwrap();
        let best = best_score(&model, &evidence);
        let outcome = nmrf::map(&model, &evidence, &random_options(&mut rng), &Budget::default());
        let expected = if best.is_some() { Status::Optimal } else { Status::Infeasible };
        assert_eq!(check(&model, &evidence, best, &outcome, seed), expected, "seed {seed}");
    }
}

#[test]
fn progress_is_valid_and_never_worsens() {
    for seed in 0..600 {
        let (model, evidence, mut rng) = instance(seed);
        let reports = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&reports);
        let budget =
            Budget::default().with_progress(move |progress| heard.lock().unwrap().push(progress));
        _ = nmrf::map(&model, &evidence, &random_options(&mut rng), &budget);
        let (best, reports) = (best_score(&model, &evidence), reports.lock().unwrap());
        assert!(
            reports
                .iter()
                .all(|at| at.value.map(|value| value - 1e-9) <= best
                    && best <= Some(at.bound + 1e-9)),
            "seed {seed}"
        );
        assert!(
            reports
                .windows(2)
                .all(|pair| pair[0].value <= pair[1].value && pair[0].bound >= pair[1].bound)
        );
    }
}

#[test]
fn a_stop_at_any_step_leaves_a_valid_answer() {
    let mut stopped = 0;
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let model = nmrf_testkit::families::mixed_clusters(&mut rng, 4);
        let evidence = Evidence::new();
        let exact = nmrf::map(&model, &evidence, &Options::default(), &Budget::default());
        let threads = NonZeroUsize::new(rng.usize(1..3)).unwrap();
        let budget = Budget::default().with_tick_limit(rng.u64(..1 << 16)).with_threads(threads);
        let outcome = nmrf::map(&model, &evidence, &random_options(&mut rng), &budget);
        let status =
            check(&model, &evidence, exact.value().map(|value| value.to_f64()), &outcome, seed);
        stopped += usize::from(status == Status::Feasible);
    }
    assert!(stopped > 10, "only {stopped} runs were cut short");
}

/// Too large to enumerate, and so large enough for cores, components and blocks. Each variable has
/// few earlier neighbours, so that the testkit's own dynamic programme knows the answer.
#[test]
fn banded_models_agree_with_a_plain_dynamic_programme() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let (model, width) = nmrf_testkit::families::banded(&mut rng);
        let best = nmrf_testkit::models::best_banded_score(&model, width);
        let expected = if best.is_some() { Status::Optimal } else { Status::Infeasible };
        for options in [
            Options::default(),
            Options::default().without(Technique::DynamicProgramming),
            random_options(&mut rng),
        ] {
            let outcome = nmrf::map(&model, &Evidence::new(), &options, &Budget::default());
            assert_eq!(
                check(&model, &Evidence::new(), best, &outcome, seed),
                expected,
                "seed {seed}, {options:?}"
            );
        }
    }
}
