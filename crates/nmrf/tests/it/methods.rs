//! The papers' methods on models, against the default solver and enumeration.

use approx::assert_abs_diff_eq;
use nmrf::graph::families;
use nmrf::lp::LpSolver;
use nmrf::mwss::{Method, Options};
use nmrf::sdp::SdpSolver;
use nmrf::{Budget, Evidence, Model, Outcome, Status, Table, map, map_by_stable_set};
use nmrf_testkit::Rng;
use nmrf_testkit::models::{Shape, best_score, random_evidence, random_model};
use nmrf_testkit::tractable::{associative_model, matching_model, tree_model};

fn all_options() -> Vec<Options> {
    let lp =
        LpSolver::available().map(|lp_solver| Options::from(Method::Lp).with_lp_solver(lp_solver));
    let others = Method::ALL.iter().copied().filter(|&method| method != Method::Lp);
    others.map(Options::from).chain(lp).collect()
}

fn solve(model: &Model, options: &Options) -> Outcome<Vec<usize>> {
    map_by_stable_set(model, &Evidence::new(), options, &Budget::default()).unwrap()
}

fn assert_every_method_solves(model: &Model, may_mplp_stall: bool, seed: u64) {
    let best = map(model, &Evidence::new(), &nmrf::Options::default(), &Budget::default());
    // The reference solver is slow, so it gets only the first model of each family.
    let reference =
        SdpSolver::available().filter(|&solver| solver == SdpSolver::Clarabel && seed == 0);
    let reference =
        reference.map(|sdp_solver| Options::from(Method::Sdp).with_sdp_solver(sdp_solver));
    for options in all_options().into_iter().chain(reference) {
        let outcome = solve(model, &options);
        let may_stall = options.method == Method::Mplp && may_mplp_stall;
        assert!(outcome.status() == Status::Optimal || may_stall, "seed {seed}, {options:?}");
        assert_abs_diff_eq!(
            outcome.value().unwrap().to_f64(),
            best.value().unwrap().to_f64(),
            epsilon = 1e-7
        );
    }
}

#[test]
fn every_method_solves_trees() {
    for seed in 0..40 {
        assert_every_method_solves(
            &tree_model(&mut Rng::with_seed(seed), 6, 2 + seed as usize % 2),
            seed % 2 == 1,
            seed,
        );
    }
}

#[test]
fn every_method_solves_associative_models() {
    for seed in 0..40 {
        let pairs = if seed % 2 == 0 { families::grid(3, 4) } else { families::complete(6) };
        assert_every_method_solves(
            &associative_model(&mut Rng::with_seed(seed), &pairs),
            false,
            seed,
        );
    }
}

#[test]
fn every_method_solves_matchings() {
    for seed in 0..40 {
        let (rng, side) = (&mut Rng::with_seed(seed), 2 + seed as usize % 4);
        let scores: Vec<f64> = (0..side * side).map(|_| rng.f64()).collect();
        assert_every_method_solves(&matching_model(side, &scores, -5.0), false, seed);
    }
}

#[test]
fn trees_with_zeros_are_proved_by_the_exact_methods() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut model = tree_model(rng, 5, 3);
        for factor in 5..9 {
            let zeros: Vec<f64> = (0..9).map(|_| f64::from(rng.u8(..3) > 0)).collect();
            let scope = model.graph().scope(factor).to_vec();
            model.add_factor(&scope, Table::probabilities(&zeros)).unwrap();
        }
        let wanted = if best_score(&model, &Evidence::new()).is_some() {
            Status::Optimal
        } else {
            Status::Infeasible
        };
        for options in
            all_options().iter().filter(|o| !matches!(o.method, Method::Mplp | Method::Cd2mp))
        {
            let outcome = solve(&model, options);
            assert_eq!(outcome.status(), wanted, "seed {seed}, {options:?}");
        }
    }
}

#[test]
fn a_junction_tree_can_leave_the_clique_lp_with_a_gap() {
    let mut model = Model::new();
    (0..3).for_each(|_| _ = model.add_variable(2).unwrap());
    let factors: [(&[usize], &[f64]); 5] = [
        (&[0], &[1.0, 0.0]),
        (&[0, 1], &[0.0, 0.0, 1.0, 0.0]),
        (&[1, 2], &[0.0, 1.0, 1.0, 0.0]),
        (&[0, 2], &[0.0, 0.0, 1.0, 0.0]),
        (&[0, 1, 2], &[0.0; 8]),
    ];
    factors.iter().for_each(|(scope, scores)| {
        _ = model.add_factor(scope, Table::log_potentials(scores)).unwrap()
    });
    let (budget, evidence) = (Budget::default(), Evidence::new());
    let meter = &mut budget.meter();
    let quantization = nmrf::solver::Network::from_model(&model, &evidence).1;
    let raw = nmrf::compile::solver::Nmrf::raw(&model, &evidence, &quantization, meter).unwrap();
    let (graph, weights) = (raw.graph(meter).unwrap(), raw.weights());
    let mut lp = nmrf::lp::CliqueLp::new(&graph, LpSolver::default(), meter).unwrap();
    let bound = raw.score_of(lp.solve(&weights, meter).unwrap().bound).unwrap();
    assert_abs_diff_eq!(quantization.scale().to_f64(bound), 2.5, epsilon = 1e-9);
    assert_eq!(best_score(&model, &evidence), Some(2.0));
}

#[test]
fn on_any_model_each_method_encloses_the_map() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let model = random_model(rng, Shape { variables: 5, states: 3, factors: 6, arity: 2 });
        let evidence = random_evidence(rng, &model);
        let best = best_score(&model, &evidence);
        for options in all_options() {
            let outcome =
                map_by_stable_set(&model, &evidence, &options, &Budget::default()).unwrap();
            let [value, bound] =
                [outcome.value(), outcome.bound()].map(|number| number.map(|n| n.to_f64()));
            let least = best.map(|best| best - 1e-8);
            assert!(
                bound >= least && value <= best.map(|best| best + 1e-8),
                "seed {seed}, {options:?}"
            );
            assert!(outcome.status() != Status::Optimal || value >= least);
        }
    }
}
