use approx::assert_abs_diff_eq;
use nmrf_compile::log_sparse;
use nmrf_core::Budget;
use nmrf_testkit::Rng;
use nmrf_testkit::models::assignments;

/// The entries above zero that are left, after checking that the parts add up.
fn nonzeros(shape: &[usize], scores: &[f64]) -> Vec<(usize, f64)> {
    let parts = log_sparse(shape, scores, &Budget::default()).unwrap();
    for ((tuple, &score), &left) in assignments(shape).zip(scores).zip(&parts.table) {
        if score.is_finite() {
            let terms: f64 = tuple.iter().zip(&parts.unaries).map(|(&state, own)| own[state]).sum();
            assert_abs_diff_eq!(parts.constant + terms + left, score, epsilon = 1e-10);
            assert!(left >= 0.0);
        } else {
            assert_eq!(left, score);
        }
    }
    let rounded = parts.table.iter().map(|left| (left * 1e9).round() / 1e9).enumerate();
    rounded.filter(|&(index, _)| parts.table[index] > 0.0).collect()
}

/// Adds a random term for each state of each variable.
fn disguised(rng: &mut Rng, shape: &[usize], scores: &[f64]) -> Vec<f64> {
    let terms: Vec<Vec<f64>> =
        shape.iter().map(|&states| (0..states).map(|_| rng.f64() * 9.0).collect()).collect();
    let added = assignments(shape)
        .map(|tuple| tuple.iter().zip(&terms).map(|(&state, own)| own[state]).sum::<f64>());
    added.zip(scores).map(|(added, score)| added + score).collect()
}

#[test]
fn an_associative_pair_keeps_one_entry() {
    assert_eq!(nonzeros(&[2, 2], &[1.0, 0.0, 0.0, 1.0]), [(0, 2.0)]);
    assert_eq!(nonzeros(&[2, 2], &[0.0, 1.0, 1.0, 0.0]), [(1, 2.0)]);
}

#[test]
fn large_entries_are_left_alone() {
    for score in [300.0, 501.0] {
        assert_eq!(nonzeros(&[2, 2], &[score, 0.0, 0.0, 0.0]), [(0, score)]);
    }
}

#[test]
fn the_matching_table_keeps_its_reciprocal_entry() {
    for side in 2..=6 {
        for special in 0..side * side {
            let entry = |index: usize| match (
                index / side == special / side,
                index % side == special % side,
            ) {
                (true, true) => 1.0,
                (false, false) => 0.0,
                _ => -5.0,
            };
            let left = nonzeros(&[side, side], &(0..side * side).map(entry).collect::<Vec<_>>());
            // With two states, the opposite corner does as well.
            assert!(left == [(special, 11.0)] || (side == 2 && left == [(3 - special, 11.0)]));
        }
    }
}

#[test]
fn pn_potts_factors_are_found_behind_unary_terms() {
    for (arity, labels) in [(2, 3), (2, 6), (3, 2), (3, 3), (4, 3), (5, 2)] {
        let shape = vec![labels; arity];
        let entry = |tuple: Vec<usize>| {
            if tuple.iter().all(|&state| state == tuple[0]) { 1.0 + tuple[0] as f64 } else { 0.0 }
        };
        let scores: Vec<f64> = assignments(&shape).map(entry).collect();
        let plain = nonzeros(&shape, &scores);
        assert_eq!(plain.len(), labels);
        assert_eq!(nonzeros(&shape, &disguised(&mut Rng::with_seed(1), &shape, &scores)), plain);
    }
}

#[test]
fn a_few_scattered_entries_are_found_behind_unary_terms() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let shape = [&[9, 8][..], &[4, 5, 4]][seed as usize % 2];
        let mut scores = vec![0.0; shape.iter().product()];
        for index in rng.choose_multiple(0..scores.len(), 4) {
            scores[index] = 0.5 + rng.f64();
        }
        assert!(nonzeros(shape, &disguised(rng, shape, &scores)).len() <= 4, "seed {seed}");
    }
}

#[test]
fn any_table_adds_up_again() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let shape: Vec<usize> = (0..rng.usize(..=3)).map(|_| rng.usize(1..=4)).collect();
        let zeros = [0.0, 0.3][seed as usize % 2];
        let entry = |_| if rng.f64() < zeros { f64::NEG_INFINITY } else { rng.f64() * 20.0 - 10.0 };
        let scores: Vec<f64> = assignments(&shape).map(entry).collect();
        assert!(nonzeros(&shape, &scores).len() < scores.len());
    }
}

#[test]
fn a_bad_table_is_refused() {
    let refusal = |scores| log_sparse(&[2], scores, &Budget::default()).unwrap_err().to_string();
    assert_eq!(refusal(&[0.0]), "expected 2 entries, found 1");
    assert_eq!(refusal(&[0.0, f64::NAN]), "NaN is not a log-potential");
}
