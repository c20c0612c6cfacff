use approx::assert_relative_eq;
use nmrf_core::{Evidence, Model, Number, Objective, Sense, Table, Unit};

fn weather() -> Model {
    let mut model = Model::new();
    model.add_named_variable("rain", ["no", "yes"]).unwrap();
    model.add_named_variable("level", ["1", "0", "high"]).unwrap();
    model.add_variable(2).unwrap();
    model
}

#[test]
fn each_kind_of_table_adds_its_score() {
    let mut model = weather();
    let dense =
        model.add_factor(&[1, 0], Table::probabilities(&[1.0, 2.0, 3.0, 4.0, 0.0, 6.0])).unwrap();
    model.add_shared_factor(&[1, 2], dense).unwrap();
    model.add_factor(&[0, 1], Table::potts(Unit::Cost, 0.0, 1.5)).unwrap();
    model
        .add_factor(&[2, 1], Table::sparse(Unit::LogPotential, 0.25, &[1, 2, 0, 1], &[7.0, 9.0]))
        .unwrap();
    model.add_factor(&[], Table::costs(&[10.0])).unwrap();
    assert_relative_eq!(model.score(&[1, 1, 0]), 12_f64.ln() + 9.0 - 10.0, epsilon = 1e-14);
    assert_relative_eq!(model.score(&[1, 0, 1]), 4_f64.ln() - 1.5 + 0.25 - 10.0, epsilon = 1e-14);
    assert_eq!(model.score(&[0, 2, 1]), f64::NEG_INFINITY);
}

#[test]
fn a_bayesian_network_is_normalised_and_acyclic() {
    let is_network = |first: (&[usize], &[f64]), second: &[f64]| {
        let mut model = nmrf_testkit::families::blank([2, 2]);
        model.add_factor(first.0, Table::probabilities(first.1)).unwrap();
        model.add_factor(&[0, 1], Table::probabilities(second)).unwrap();
        model.is_bayesian_network()
    };
    assert!(is_network((&[0], &[0.3, 0.7]), &[1.0, 0.0, 0.5, 0.5]));
    assert!(!is_network((&[0], &[0.3, 0.7]), &[0.2, 0.1, 0.1, 0.2]));
    assert!(!is_network((&[1, 0], &[0.5; 4]), &[0.5; 4]));
    assert!(!is_network((&[1], &[0.3, 0.7]), &[0.5; 4]));
}

#[test]
fn a_cutoff_forbids_its_own_cost() {
    let mut model = weather();
    model.add_factor(&[0], Table::costs(&[9.0, 10.0])).unwrap();
    model.set_cost_cutoff(10.0).unwrap();
    assert_eq!([model.score(&[0, 0, 0]), model.score(&[1, 0, 0])], [-9.0, f64::NEG_INFINITY]);
}

#[test]
fn mistakes_are_refused_and_change_nothing() {
    let mut model = weather();
    let unary = model.add_factor(&[0], Table::costs(&[0.0, 1.0])).unwrap();
    let errors = [
        model.add_variable(0),
        model.add_variable(usize::MAX),
        model.add_named_variable("rain", ["a"]),
        model.add_named_variable("wind", ["a", "a"]),
        model.add_factor(&[3], Table::costs(&[0.0])),
        model.add_factor(&[0, 0], Table::costs(&[0.0; 4])),
        model.add_factor(&[0, 1], Table::costs(&[0.0; 4])),
        model.add_factor(&[0], Table::probabilities(&[0.5, -0.1])),
        model.add_factor(&[0], Table::log_potentials(&[0.5, f64::NAN])),
        model.add_factor(&[0], Table::costs(&[0.5, f64::NEG_INFINITY])),
        model.add_factor(&[0], Table::potts(Unit::Cost, 0.0, 1.0)),
        model.add_factor(&[0, 1], Table::sparse(Unit::Cost, 0.0, &[0], &[1.0])),
        model.add_factor(&[0, 1], Table::sparse(Unit::Cost, 0.0, &[0, 3], &[1.0])),
        model.add_factor(&[0, 1], Table::sparse(Unit::Cost, 0.0, &[0, 1, 0, 1], &[1.0, 2.0])),
        model.add_shared_factor(&[1], unary),
        model.add_shared_factor(&[2], 5),
    ];
    insta::assert_snapshot!(errors.map(|result| result.unwrap_err().to_string()).join("\n"));
    assert_eq!((model.variable_count(), model.factor_count()), (3, 1));
}

#[test]
fn evidence_prefers_names_to_indices() {
    let (model, mut evidence) = (weather(), Evidence::new());
    for (variable, state) in [("rain", "yes"), ("0", "1"), ("level", "0"), ("2", "0")] {
        evidence.observe_named(&model, variable, state).unwrap();
    }
    assert_eq!(evidence.iter().collect::<Vec<_>>(), [(0, 1), (1, 1), (2, 0)]);
    let mistakes =
        [("Rain", "no"), ("snow", "no"), ("rain", "maybe"), ("rain", "no"), ("7", "0"), ("2", "2")];
    let errors = mistakes.map(|(variable, state)| {
        evidence.observe_named(&model, variable, state).unwrap_err().to_string()
    });
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn where_names_are_numbers_no_index_is_guessed() {
    let mut model = Model::new();
    model.add_named_variable("1", ["1", "2", "3"]).unwrap();
    model.add_named_variable("2", ["-0.5", "much"]).unwrap();
    model.add_named_variable("age", ["<5", "5-12", "inf"]).unwrap();
    model.add_variable(2).unwrap();
    let variables = ["0", "1", "2", "3", "4", "age"].map(|label| model.variable_by_label(label));
    assert_eq!(variables, [None, Some(0), Some(1), Some(3), None, Some(2)]);
    let states = |variable| ["0", "1", "3"].map(|label| model.state_by_label(variable, label));
    assert_eq!(states(0), [None, Some(0), Some(2)]);
    assert_eq!(states(1), [None; 3]);
    assert_eq!(states(2), [Some(0), Some(1), None]);
    let refusal = |variable, state| {
        Evidence::new().observe_named(&model, variable, state).unwrap_err().to_string()
    };
    assert_eq!(refusal("1", "0"), "variable `1` has no state `0`; its states are 1, 2, 3");
    assert!(refusal("0", "1").ends_with("so it is not taken as an index"));
}

#[test]
fn a_directed_cycle_is_found_exactly_if_there_is_one() {
    let mut cyclic = 0;
    for seed in 0..500 {
        let mut rng = nmrf_testkit::Rng::with_seed(seed);
        let count = rng.usize(1..7);
        let mut model = nmrf_testkit::families::blank(vec![1; count]);
        let mut reaches = vec![vec![false; count]; count];
        let mut children: Vec<usize> = (0..count).collect();
        rng.shuffle(&mut children);
        for child in children {
            let mut scope: Vec<usize> =
                (0..count).filter(|&parent| parent != child && rng.u8(..4) == 0).collect();
            for &parent in &scope {
                reaches[parent][child] = true;
            }
            scope.push(child);
            model.add_factor(&scope, Table::probabilities(&[1.0])).unwrap();
        }
        for triple in nmrf_testkit::models::assignments(&[count; 3]) {
            let (via, from, to) = (triple[0], triple[1], triple[2]);
            reaches[from][to] |= reaches[from][via] && reaches[via][to];
        }
        let has_cycle = (0..count).any(|variable| reaches[variable][variable]);
        assert_eq!(model.is_bayesian_network(), !has_cycle);
        let cycle = model.directed_cycle().unwrap_or_default();
        assert_eq!(!cycle.is_empty(), has_cycle);
        for (&factor, &next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            let parents = model.graph().scope(next).split_last().unwrap().1;
            assert!(parents.contains(model.graph().scope(factor).last().unwrap()));
        }
        cyclic += usize::from(has_cycle);
    }
    assert!((100..400).contains(&cyclic), "{cyclic}");
}

#[test]
fn an_objective_gives_values_in_the_authors_terms() {
    let mut model = Model::new();
    model.add_variable_with_name("x", 2).unwrap();
    model.add_factor(&[0], Table::costs(&[-5.0, 1250.0])).unwrap();
    model.set_objective(Objective::Sum { sense: Sense::Min, decimals: 3 });
    let shown = |score| model.objective().display(Number::Integer(score)).to_string();
    assert_eq!([5, 0, -1250].map(shown), ["-0.005", "0.000", "1.250"]);
    assert_eq!(model.unscaled().score(&[1]), -1.25);
    assert_eq!((model.variable_label(0), model.state_label(0, 1)), ("x".into(), "1".into()));

    assert!(model.has_exact_sums());
    model.add_factor(&[0], Table::costs(&[0.0, 1e16])).unwrap();
    assert!(!model.has_exact_sums());
    model.set_cost_cutoff(1e6).unwrap();
    assert!(model.has_exact_sums());
}

#[test]
fn a_new_table_leaves_those_that_shared_the_old_one_alone() {
    let mut model = Model::new();
    let [a, b] = [(); 2].map(|()| model.add_variable(2).unwrap());
    let first = model.add_factor(&[a], Table::costs(&[1.0, 2.0])).unwrap();
    model.add_shared_factor(&[b], first).unwrap();
    let pair = model.add_factor(&[a, b], Table::potts(Unit::Cost, 0.0, 100.0)).unwrap();
    model.set_table(first, Unit::Cost, &[10.0, 20.0]).unwrap();
    model.set_table(pair, Unit::LogPotential, &[0.0, 0.0, 0.0, -0.5]).unwrap();
    assert_eq!([[0, 1], [1, 1]].map(|own| model.score(&own)), [-12.0, -22.5]);
    for (factor, numbers) in [(3, &[0.0; 2][..]), (first, &[0.0; 3]), (first, &[0.0, f64::NAN])] {
        assert!(model.set_table(factor, Unit::Cost, numbers).is_err());
    }
    assert_eq!(model.score(&[0, 1]), -12.0);
}
