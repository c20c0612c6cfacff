//! Hubs and long clauses cost the whole solver no more than linear time.

use nmrf::{Budget, Evidence, Model, Options, Status, Table, Unit};
use nmrf_testkit::Rng;
use nmrf_testkit::awkward::{
    Family, WITH_HUBS, add_clause, huge_domains, long_clause, with_long_factors,
};
use nmrf_testkit::families::{add_dense, blank};
use nmrf_testkit::models::ranked_scores;

fn ticks(model: &Model) -> u64 {
    let outcome = nmrf::map(model, &Evidence::new(), &Options::default(), &Budget::default());
    assert_eq!(outcome.status(), Status::Optimal);
    outcome.work()
}

/// A ring in which neighbours like to agree and most like the state 0, with a clause on all of it.
fn ring_with_clause(rng: &mut Rng, variables: usize) -> Model {
    let mut model = blank(vec![2; variables]);
    for variable in 0..variables {
        add_dense(&mut model, &[variable], |state| -((state * rng.usize(1..90)) as f64));
        add_dense(&mut model, &[variable, (variable + 1) % variables], |at| {
            [0.0, -3.0, -3.0, 0.0][at]
        });
    }
    add_clause(&mut model, &Vec::from_iter(0..variables), f64::INFINITY);
    model
}

#[test]
fn ticks_grow_as_the_model_does() {
    let clauses: [(&str, Family); 2] = [("clause", long_clause), ("ring", ring_with_clause)];
    for (name, family) in WITH_HUBS.into_iter().chain(clauses) {
        let [small, large] = [500, 8000].map(|size| ticks(&family(&mut Rng::with_seed(2), size)));
        assert!(large <= 2 * 16 * small, "{name}: {small} ticks, and then {large}");
    }
}

#[test]
fn a_clause_of_any_length_is_never_listed() {
    for length in 10..40 {
        let mut model = long_clause(&mut Rng::with_seed(3), 60);
        add_clause(&mut model, &Vec::from_iter(0..length), 5.0);
        assert!(ticks(&model) < 1 << 21, "{length} literals");
    }
}

#[test]
fn sparse_tables_on_huge_domains_are_checked_without_listing_them() {
    let ring = huge_domains(&mut Rng::with_seed(4), 10_000);
    let mut chain = blank([10_000; 4]);
    for variable in 0..4 {
        add_dense(&mut chain, &[variable], |state| -((state * (variable + 3) % 9973) as f64) - 1.0);
    }
    for variable in 0..3 {
        chain.add_factor(&[variable, variable + 1], Table::potts(Unit::Cost, 9.0, 0.0)).unwrap();
    }
    let (evidence, budget) = (Evidence::new(), Budget::default().with_memory_limit(16 << 20));
    for model in [ring, chain] {
        let (_, proof) = nmrf::map_with_proof(&model, &evidence, &Options::default(), &budget);
        let checked = nmrf::proof::check(&model, &evidence, &proof.to_bytes()[..], &budget);
        assert_eq!(checked.unwrap().status(), Status::Optimal);
    }
}

#[test]
fn long_factors_are_solved_ranked_and_proved() {
    let (evidence, budget) = (Evidence::new(), Budget::default());
    // Elimination would solve models this small before anything else saw them.
    let options = Options::default().without(nmrf::Technique::DynamicProgramming);
    for seed in 0..150 {
        let model = with_long_factors(&mut Rng::with_seed(seed));
        let expected = ranked_scores(&model, &evidence);
        let outcome = nmrf::map(&model, &evidence, &options, &budget);
        assert_eq!(
            outcome.value().map(|value| value.to_f64()),
            expected.first().copied(),
            "seed {seed}"
        );
        let (proved, proof) = nmrf::map_with_proof(&model, &evidence, &options, &budget);
        let checked =
            nmrf::proof::check(&model, &evidence, &proof.to_bytes()[..], &budget).unwrap();
        assert_eq!(
            (proved.value(), checked.status()),
            (outcome.value(), outcome.status()),
            "seed {seed}"
        );
        let ranked = nmrf::ranking(&model, &evidence, &options, &budget).top(5);
        let values = Vec::from_iter(ranked.map(|ranked| ranked.value().unwrap().to_f64()));
        assert_eq!(values, expected[..expected.len().min(5)], "seed {seed}");
    }
}
