//! What holds with any set of features. It is a test of its own, since the others need the defaults.

use nmrf::mwss::{self, LpError, Method, MethodError, ThetaError};
use nmrf::{Budget, Evidence, Number, Options, Status, Weights};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{PerfectClass, heaviest_stable_weight, varied_graph};
use nmrf_testkit::models::{Shape, best_score, random_model};

#[test]
fn a_method_is_an_error_exactly_if_it_is_compiled_out() {
    for graph in [nmrf::graph::families::hole(5), nmrf::graph::families::edgeless(5)] {
        for &method in Method::ALL {
            let found =
                mwss::stable_set(&graph, &Weights::ones(5), &method.into(), &Budget::default());
            let expected = match method {
                Method::Lp if !cfg!(feature = "lp") => {
                    Some(MethodError::Lp(LpError::Unavailable(Default::default())))
                }
                Method::Sdp if !cfg!(feature = "sdp") => {
                    Some(MethodError::Sdp(ThetaError::CompiledOut))
                }
                _ => None,
            };
            assert_eq!(found.err(), expected);
        }
    }
}

#[test]
fn stable_sets_cliques_and_colourings_are_exact() {
    let budget = Budget::default();
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let graph = if seed % 2 == 0 {
            varied_graph(rng, 14)
        } else {
            PerfectClass::Composite.sample(rng, 14)
        };
        let numbers: Vec<i64> = (0..graph.vertex_count()).map(|_| rng.i64(-1..9)).collect();
        let best = Some(Number::Integer(heaviest_stable_weight(&graph, &numbers)));
        let weights = Weights::from_integers(numbers).unwrap();
        let set = mwss::stable_set(&graph, &weights, &Default::default(), &budget).unwrap();
        let clique = mwss::clique(&graph.complement(), &weights, &budget);
        assert_eq!([set.value(), set.bound(), clique.value(), clique.bound()], [best; 4]);
        assert_eq!(mwss::color(&graph, &budget).status(), Status::Optimal);
    }
}

#[test]
fn models_are_solved_exactly() {
    let (evidence, budget) = (Evidence::new(), Budget::default());
    for seed in 0..150 {
        let model = random_model(&mut Rng::with_seed(seed), Shape::ALL[seed as usize % 3]);
        let direct = nmrf::map(&model, &evidence, &Options::default(), &budget);
        let compiled = nmrf::map_by_stable_set(&model, &evidence, &Default::default(), &budget);
        for outcome in [direct, compiled.unwrap()] {
            match best_score(&model, &evidence) {
                None => assert_eq!(outcome.status(), Status::Infeasible),
                Some(best) => {
                    assert_eq!(outcome.status(), Status::Optimal);
                    assert!((outcome.value().unwrap().to_f64() - best).abs() < 1e-6, "seed {seed}");
                }
            }
        }
    }
}
