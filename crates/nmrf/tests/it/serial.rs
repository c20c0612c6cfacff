//! The feature `serde`, through JSON and through a format that does not describe itself.

use std::time::Duration;

use nmrf::graph::Graph;
use nmrf::{Budget, Evidence, Model, Objective, Options, Outcome, Sense, Table, Unit, Weights};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::varied_graph;
use nmrf_testkit::models::{Shape, random_evidence, random_model};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn copies<T: Serialize + DeserializeOwned>(original: &T) -> [T; 2] {
    let json = serde_json::to_value(original).unwrap();
    let bytes = postcard::to_allocvec(original).unwrap();
    [serde_json::from_value(json).unwrap(), postcard::from_bytes(&bytes).unwrap()]
}

#[track_caller]
fn assert_survives<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(original: &T) {
    for copy in copies(original) {
        assert_eq!(&copy, original);
    }
}

fn solve(model: &Model, evidence: &Evidence, budget: &Budget) -> Outcome<Vec<usize>> {
    nmrf::map(model, evidence, &Options::default(), budget)
}

/// Every kind of table and of name.
fn sample() -> Model {
    let mut model = Model::new();
    model.add_named_variable("a", ["no", "yes"]).unwrap();
    model.add_variable_with_name("b", 2).unwrap();
    model.add_variable(2).unwrap();
    model.add_factor(&[0], Table::costs(&[1.0, f64::INFINITY])).unwrap();
    model.add_factor(&[0, 1], Table::potts(Unit::Cost, f64::INFINITY, 2.0)).unwrap();
    model.add_factor(&[1, 2], Table::sparse(Unit::Cost, 4.0, &[1, 0], &[3.0])).unwrap();
    model.add_shared_factor(&[0, 2], 2).unwrap();
    model.set_cost_cutoff(50.0).unwrap();
    model.set_objective(Objective::Sum { sense: Sense::Min, decimals: 1 });
    model
}

#[test]
fn a_model_as_json() {
    let expected = json!({
        "variables": [
            {"name": "a", "states": 2, "state_names": ["no", "yes"]},
            {"name": "b", "states": 2, "state_names": null},
            {"name": null, "states": 2, "state_names": null},
        ],
        "factors": [
            {"scope": [0], "table": {"dense": [-1.0, null]}},
            {"scope": [0, 1], "table": {"potts": {"same": null, "different": -2.0}}},
            {"scope": [1, 2], "table": {"sparse": {"default": -4.0, "tuples": [1, 0], "values": [-3.0]}}},
            {"scope": [0, 2], "table": {"shared": 2}},
        ],
        "cutoff": -50.0,
        "objective": {"sum": {"sense": "min", "decimals": 1}},
        "from_probabilities": false,
    });
    assert_eq!(json!(sample()), expected);
    assert_eq!(json!(serde_json::from_str::<Model>(&expected.to_string()).unwrap()), expected);
}

#[test]
fn models_evidence_and_outcomes_survive() {
    let spent = Budget::default().with_time_limit(Duration::ZERO);
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let model = random_model(rng, Shape::ALL[seed as usize % 3]);
        let evidence = random_evidence(rng, &model);
        let outcome = solve(&model, &evidence, &Budget::default());
        for copy in copies(&model) {
            assert_eq!(copy.graph().stored_entries(), model.graph().stored_entries());
            for (factor, original) in copy.graph().factors().zip(model.graph().factors()) {
                assert_eq!((factor.scope, factor.table), (original.scope, original.table));
            }
            assert_eq!(solve(&copy, &evidence, &Budget::default()), outcome, "seed {seed}");
        }
        assert_survives(&evidence);
        assert_survives(&outcome);
        assert_survives(&solve(&model, &evidence, &spent));
        let names = Vec::from_iter(outcome.route().iter().map(|stage| stage.name()));
        assert_eq!(json!(outcome.route()), json!(names));
    }
}

#[test]
fn graphs_weights_and_their_outcomes_survive() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let graph = varied_graph(rng, seed as usize % 15);
        let vertices = 0..graph.vertex_count();
        let weights = if rng.bool() {
            Weights::from_integers(vertices.map(|_| rng.i64(-9..1 << 55)).collect())
        } else {
            Weights::from_reals(vertices.map(|_| (rng.f64() - 0.2) * 1e-30).collect())
        };
        let weights = weights.unwrap();
        assert_survives(&graph);
        assert_survives(&weights);
        assert_survives(&nmrf::mwss::clique(&graph, &weights, &Budget::default()));
    }
}

/// Why `original` is refused once `value` stands at `place`.
fn refusal<T: Serialize + DeserializeOwned>(original: &T, place: &str, value: Value) -> String {
    let mut json = json!(original);
    *json.pointer_mut(place).unwrap() = value;
    serde_json::from_value::<T>(json).err().expect("it is refused").to_string()
}

#[test]
fn what_the_constructors_refuse_is_refused() {
    let (model, graph) = (sample(), Graph::from_edges(2, [(0, 1)]));
    let outcome = solve(&model, &Evidence::new(), &Budget::default());
    let refusals = [
        refusal(&model, "/variables/0/states", json!(3)),
        refusal(&model, "/variables/1/name", json!("a")),
        refusal(&model, "/variables/2/states", json!(u64::MAX)),
        refusal(&model, "/factors/0/table/dense", json!([1])),
        refusal(&model, "/factors/1/table/potts", json!({"same": 1})),
        refusal(&model, "/factors/2/table/sparse/tuples/0", json!(2)),
        refusal(&model, "/factors/3/table/shared", json!(3)),
        refusal(&graph, "/vertices", json!(1)),
        refusal(&graph, "/vertices", json!(u32::MAX)),
        refusal(&Weights::ones(2), "/integers/0", json!(i64::MAX)),
        refusal(&Evidence::new(), "", json!([[0, 1], [0, 0]])),
        refusal(&outcome, "/bound/integer", json!(-11)),
        refusal(&outcome, "/bound/integer", json!(0)),
        refusal(&outcome, "/bound", json!(null)),
    ];
    insta::assert_snapshot!(refusals.join("\n"));
    assert!(refusal(&model, "/factors/0/table/dense/0", json!(1e300)).contains("at most 1e290"));

    let evidence: Evidence = serde_json::from_str("[[2, 1]]").unwrap();
    assert!(evidence.check(&model).is_ok() && evidence.check(&Model::new()).is_err());
}

/// Reads `original` with each of its bytes changed in several ways. Returns how many were refused.
fn read_damaged<T: Serialize + DeserializeOwned>(original: &T, and_use: impl Fn(T)) -> usize {
    let bytes = postcard::to_allocvec(original).unwrap();
    let mut refused = 0;
    for at in 0..bytes.len() {
        for byte in [0, 1, 2, 3, 0x7f, 0x80, 0xff] {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            match postcard::from_bytes(&damaged) {
                Ok(copy) => and_use(copy),
                Err(_) => refused += 1,
            }
        }
    }
    refused
}

#[test]
fn damaged_bytes_are_refused_or_fit_for_use() {
    let (model, budget) = (sample(), &Budget::default());
    let outcome = solve(&model, &Evidence::new(), budget);
    let graph = varied_graph(&mut Rng::with_seed(1), 6);
    let weights = Weights::from_reals(vec![0.5, 1.0, 2.0, -1.0, 0.0, 3.0]).unwrap();
    let refused = [
        read_damaged(&model, |model| _ = solve(&model, &Evidence::new(), budget)),
        read_damaged(&outcome, |outcome| _ = outcome.status()),
        read_damaged(&graph, |graph| _ = nmrf::mwss::color(&graph, budget)),
        read_damaged(&weights, |weights| {
            _ = nmrf::mwss::clique(&Graph::from_edges(weights.len(), []), &weights, budget);
        }),
    ];
    assert!(refused.iter().all(|&count| count > 0));
}
