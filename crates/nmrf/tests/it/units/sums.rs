//! Marginals, for which only constants and penalties are a disguise: a score has a unit.

use nmrf::{Accuracy, Budget, Evidence, Inference, MarginalMethod, Table};
use nmrf_testkit::families::blank;

use super::disguise::{Case, Disguise, cases, in_units};

/// The largest error of a probability.
fn error(case: &Case, found: &Inference) -> f64 {
    let ranked = case.ranked();
    let weight = |score: i128| in_units(score - ranked[0].0, 1.0).exp();
    let total: f64 = ranked.iter().map(|(score, _)| weight(*score)).sum();
    let log_z = in_units(ranked[0].0, 1.0) + total.ln();
    let mut worst = (found.posterior.log_z - log_z).abs() / log_z.abs().max(1.0);
    for (variable, distribution) in found.posterior.marginals.as_ref().unwrap().iter().enumerate() {
        for (state, probability) in distribution.iter().enumerate() {
            let having = ranked.iter().filter(|(_, states)| states[variable] == state);
            let expected = having.map(|(score, _)| weight(*score)).sum::<f64>() / total;
            worst = worst.max((probability - expected).abs());
        }
    }
    worst
}

#[test]
fn marginals_that_are_called_exact_are() {
    for case in cases(30).filter(|case| case.unit == 1.0) {
        for method in [MarginalMethod::Auto, MarginalMethod::BeliefPropagation] {
            let found =
                nmrf::marginals(&case.model, &case.evidence, &method.into(), &Budget::default())
                    .unwrap();
            assert!(found.is_exact() || method != MarginalMethod::Auto, "{case}");
            assert!(!found.is_exact() || error(&case, &found) < 1e-6, "{case} by {method}");
        }
    }
}

#[test]
fn penalties_that_cannot_be_moved_out_are_owned_up_to() {
    // The long clause keeps variables from being eliminated beforehand, and the junction tree never sees it.
    let mut model = blank([2; 30]);
    model.add_factor(&[0], Table::log_potentials(&[0.0, 2.0])).unwrap();
    for pair in [[0, 1], [1, 2], [0, 2]] {
        model.add_factor(&pair, Table::log_potentials(&[-1e20, 0.0, 0.0, -1e20])).unwrap();
    }
    let rest = Vec::from_iter(3..30);
    for &variable in &rest {
        model.add_factor(&[variable], Table::probabilities(&[0.0, 1.0])).unwrap();
    }
    model.add_factor(&rest, Table::sparse(nmrf::Unit::Cost, 0.0, &[0; 27], &[1.0])).unwrap();
    let found =
        nmrf::marginals(&model, &Evidence::new(), &Default::default(), &Budget::default()).unwrap();
    assert!(matches!(found.accuracy, Accuracy::Rounded { error } if error > 1.0));
    assert!(!found.is_exact());
}

#[test]
fn a_constant_moves_the_bethe_interval_and_nothing_else() {
    let solve = |constant: f64| {
        let mut model = blank([2; 3]);
        model.add_factor(&[0], Table::log_potentials(&[constant, constant + 1.0])).unwrap();
        for pair in [[0, 1], [1, 2], [0, 2]] {
            model.add_factor(&pair, Table::log_potentials(&[0.5, 0.0, 0.0, 0.5])).unwrap();
        }
        nmrf::marginals(&model, &Evidence::new(), &MarginalMethod::Bethe.into(), &Budget::default())
            .unwrap()
    };
    let (plain, shifted) = (solve(0.0), solve(1e12));
    let Accuracy::Bethe { interval: [low, high] } = shifted.accuracy else { panic!("{shifted:?}") };
    assert!((low..=high).contains(&(1e12 + plain.posterior.log_z)) && high - low < 0.02);
    assert!(
        plain.posterior.marginals.unwrap().distance(&shifted.posterior.marginals.unwrap()) < 1e-6
    );
}

#[test]
fn belief_propagation_is_not_moved_by_what_cancels() {
    for case in cases(10).filter(|case| case.unit == 1.0 && case.disguise == Disguise::Cancel) {
        let options = MarginalMethod::BeliefPropagation.into();
        let found =
            nmrf::marginals(&case.model, &case.evidence, &options, &Budget::default()).unwrap();
        assert!(error(&case, &found) < 0.1, "{case}");
    }
}
