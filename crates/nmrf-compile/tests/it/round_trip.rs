use approx::assert_abs_diff_eq;
use nmrf_compile::CompileError;
use nmrf_compile::solver::{Nmrf, Pruning};
use nmrf_core::{Budget, Evidence, Model, Network, Number, Status, Table, Unit};
use nmrf_testkit::Rng;
use nmrf_testkit::models::{Shape, best_score, random_evidence, random_model};

use crate::{Compiled, Form, binary_model, compile, compile_and_solve};

const NEVER: f64 = f64::NEG_INFINITY;

fn unpruned(model: &Model) -> Result<nmrf_compile::Compiled, CompileError> {
    let options = nmrf_compile::Options::default().with_pruning(false);
    nmrf_compile::compile(model, &Evidence::new(), &options, &Budget::default())
}

fn check(model: &Model, evidence: &Evidence, form: Form, seed: u64) {
    let Compiled { nmrf, graph, outcome } = compile_and_solve(model, evidence, form);
    match best_score(model, evidence) {
        None => assert_eq!(outcome.status(), Status::Infeasible, "{form:?}, seed {seed}"),
        Some(best) => {
            assert_eq!(outcome.status(), Status::Optimal, "{form:?}, seed {seed}");
            assert_abs_diff_eq!(outcome.value().unwrap().to_f64(), best, epsilon = 1e-8);
            let assignment = outcome.solution().unwrap();
            assert!(evidence.iter().all(|(variable, state)| assignment[variable] == state));
        }
    }
    assert!(graph.edge_count() <= nmrf.edge_bound());
    assert!(graph.edge_count() == nmrf.edge_bound() || !nmrf.is_edge_bound_exact());
    for u in (0..graph.vertex_count()).step_by(7) {
        assert!((0..graph.vertex_count()).all(|v| graph.has_edge(u, v) == nmrf.are_adjacent(u, v)));
    }
}

#[test]
fn compiling_solving_and_decoding_gives_the_map() {
    let shapes = [
        Shape { variables: 6, states: 3, factors: 7, arity: 3 },
        Shape { variables: 7, states: 2, factors: 12, arity: 3 },
        Shape { variables: 3, states: 10, factors: 3, arity: 2 },
    ];
    for seed in 0..2400 {
        let rng = &mut Rng::with_seed(seed);
        let model = random_model(rng, shapes[seed as usize % 3]);
        let evidence = random_evidence(rng, &model);
        check(&model, &evidence, Form::Pruned, seed);
        if seed % 4 == 0 {
            check(&model, &evidence, Form::Raw, seed);
        }
    }
}

#[test]
fn models_that_are_mostly_constraints_give_the_map() {
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let mut model = Model::new();
        (0..5).for_each(|_| _ = model.add_variable(rng.usize(2..=3)).unwrap());
        for factor in 0..9 {
            let arity = rng.usize(1..=3);
            let scope = rng.choose_multiple(0..5, arity);
            let scores: Vec<f64> = (0..nmrf_core::table_size(model.domains(), &scope))
                .map(|_| match factor % 2 {
                    0 => {
                        if rng.u8(..4) == 0 {
                            NEVER
                        } else {
                            0.0
                        }
                    }
                    _ => f64::from(rng.i8(-3..=3)),
                })
                .collect();
            model.add_factor(&scope, Table::log_potentials(&scores)).unwrap();
        }
        check(&model, &Evidence::new(), Form::Pruned, seed);
    }
}

#[test]
fn algorithm_1_has_a_vertex_for_every_entry() {
    let model = binary_model(3, &[(&[0], &[2.0, 4.0]), (&[0, 1], &[1.0, 3.0, 5.0, 2.0])]);
    let Compiled { nmrf, graph, outcome } = compile(&model, Form::Raw);
    let unpruned = unpruned(&model).unwrap();
    let (weights, offset) = (unpruned.weights(), unpruned.offset());
    let weights: Vec<_> = (0..6).map(|vertex| weights.get(vertex)).collect();
    assert_eq!((&weights[..], offset), (&[0, 2, 0, 2, 4, 1].map(Number::Integer)[..], 3.0));
    assert_eq!(nmrf.literals(4).collect::<Vec<_>>(), [(0, 1), (1, 0)]);
    assert_eq!((graph.edge_count(), nmrf.edge_bound()), (11, 11));
    assert!(nmrf.is_edge_bound_exact());
    // The last variable is in no factor.
    assert_eq!(outcome.solution().unwrap(), &[1, 0, 0]);
}

#[test]
fn a_stable_set_may_not_skip_a_factor_with_a_zero() {
    let model = binary_model(
        2,
        &[(&[0], &[0.0, 1.0]), (&[1], &[0.0, 2.0]), (&[0, 1], &[0.0, 0.0, 0.0, NEVER])],
    );
    for form in [Form::Raw, Form::Pruned] {
        assert_eq!(compile(&model, form).outcome.solution().unwrap(), &[0, 1]);
    }
    let raw = compile(&model, Form::Raw).nmrf;
    assert_eq!((raw.required().len(), raw.required().next()), (1, Some(4..7)));
    assert_eq!(unpruned(&model).unwrap().weights().get(4), Number::Integer(4));
}

#[test]
fn scores_that_drown_the_others_are_refused() {
    let model = binary_model(2, &[(&[0], &[0.0, 0.5]), (&[0, 1], &[0.0, -1e30, 0.25, 0.0])]);
    assert!(matches!(unpruned(&model), Err(CompileError::Coarse { .. })));
}

#[test]
fn too_many_edges_are_refused_before_they_are_built() {
    let rng = &mut Rng::with_seed(0);
    let mut model = Model::new();
    (0..60).for_each(|_| _ = model.add_variable(21).unwrap());
    let scores: Vec<f64> = (0..441).map(|_| rng.f64()).collect();
    model.add_factor(&[0, 1], Table::log_potentials(&scores)).unwrap();
    for (u, v) in (2..60).flat_map(|v| (0..v).map(move |u| (u, v))) {
        model.add_shared_factor(&[u, v], 0).unwrap();
    }
    let budget = Budget::default();
    let network = Network::from_model(&model, &Evidence::new()).0;
    let nmrf = Nmrf::pruned(&network, &Pruning::default(), &mut budget.meter()).unwrap();
    assert!(nmrf.vertex_count() > 700_000 && nmrf.are_adjacent(2000, 2001));
    let refusal = nmrf.graph(&mut budget.meter()).unwrap_err();
    assert!(
        matches!(refusal, CompileError::TooLarge { what: "edges", count, .. } if count > 1 << 32)
    );
}

#[test]
fn a_table_too_large_to_expand_is_refused() {
    let mut model = binary_model(60, &[]);
    let scope: Vec<usize> = (0..60).collect();
    model.add_factor(&scope, Table::sparse(Unit::Cost, 0.0, &[0; 60], &[1.0])).unwrap();
    let network = Network::from_model(&model, &Evidence::new()).0;
    let refusal = Nmrf::pruned(&network, &Pruning::default(), &mut Budget::default().meter());
    assert!(matches!(refusal, Err(CompileError::TooLarge { count, .. }) if count == 1 << 60));
}

#[test]
fn a_cutoff_sets_the_weight_that_a_solution_needs() {
    let shape = Shape { variables: 3, states: 2, factors: 4, arity: 2 };
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let mut model = random_model(&mut rng, shape);
        if model.graph().scores().any(|score| score != score.round()) {
            continue;
        }
        model.set_cost_cutoff(rng.i8(-4..=2).into()).unwrap();
        let options = nmrf_compile::Options::default().with_pruning(rng.bool());
        let none = Evidence::new();
        let compiled = nmrf_compile::compile(&model, &none, &options, &Budget::default()).unwrap();
        let sets = nmrf_testkit::graphs::stable_sets(compiled.graph()).into_iter();
        let heaviest = sets.map(|set| compiled.weights().total(set).to_f64()).fold(0.0, f64::max);
        let is_feasible = heaviest >= compiled.feasible_from().unwrap();
        assert_eq!(is_feasible, best_score(&model, &none).is_some(), "seed {seed}");
    }
}
