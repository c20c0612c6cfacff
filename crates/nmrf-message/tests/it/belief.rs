//! Belief propagation against enumeration, and against itself on other kinds of table.

use nmrf_core::{Budget, Evidence, Model, Table, Unit};
use nmrf_message::{BMatching, BeliefError, BeliefOptions, Schedule, max_product, sum_product};
use nmrf_testkit::Rng;
use nmrf_testkit::families::{add_dense, blank, grid_edges, spin_glass};
use nmrf_testkit::marginals::{assert_close, posterior, rescaled};
use nmrf_testkit::models::{Shape, best_score, random_evidence, random_model};

/// A random model without the factors that would close a cycle.
fn random_forest(rng: &mut Rng, round: usize) -> Model {
    let binary = Shape { variables: 9, states: 2, factors: 20, arity: 2 };
    let model = random_model(rng, [Shape::MIXED, Shape::PAIRWISE, binary][round % 3]);
    let mut trees = Vec::from_iter(0..model.variable_count());
    rescaled(&model, [1.0, 1.0, 40.0, 3000.0][round % 4], |scope| {
        let own = Vec::from_iter(scope.iter().map(|&variable| trees[variable]));
        let is_kept = (0..own.len()).all(|at| !own[..at].contains(&own[at]));
        trees
            .iter_mut()
            .filter(|tree| is_kept && own.contains(tree))
            .for_each(|tree| *tree = own[0]);
        is_kept
    })
}

#[test]
fn both_rules_are_exact_on_forests() {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
    let options = BeliefOptions::default().with_damping(0.5);
    for round in 0..900 {
        let model = random_forest(rng, round);
        let evidence = random_evidence(rng, &model);
        let sums = sum_product(&model, &evidence, &options, &budget).unwrap();
        assert!(sums.convergence.is_exact && sums.convergence.converged);
        assert_close(&sums.posterior, &posterior(&model, &evidence), 1e-9);

        let (maxima, best) = (
            max_product(&model, &evidence, &options, &budget).unwrap(),
            best_score(&model, &evidence),
        );
        assert_eq!(maxima.assignment.is_some(), best.is_some());
        if let Some((assignment, best)) = maxima.assignment.zip(best) {
            assert!(evidence.iter().all(|(variable, state)| assignment[variable] == state));
            assert!((model.score(&assignment) - best).abs() < 1e-8);
            assert!((maxima.max_marginals.log_z - best).abs() < 1e-8);
        }
    }
}

#[test]
fn on_cycles_a_zero_is_a_true_zero_and_nothing_is_nan() {
    let rng = &mut Rng::with_seed(2);
    for round in 0..400 {
        let model =
            rescaled(&random_model(rng, Shape::ALL[round % 3]), [1.0, 500.0][round % 2], |_| true);
        let evidence = random_evidence(rng, &model);
        let schedule = [Schedule::Residual, Schedule::Sweep][rng.usize(..2)];
        let options = BeliefOptions::default()
            .with_schedule(schedule)
            .with_damping([0.0, 0.4][rng.usize(..2)])
            .with_most_sweeps(30);
        let found = sum_product(&model, &evidence, &options, &Budget::default()).unwrap().posterior;
        match found.marginals {
            None => assert_eq!(best_score(&model, &evidence), None),
            Some(marginals) => {
                assert!(found.log_z.is_finite());
                assert!(marginals.iter().all(|own| (own.iter().sum::<f64>() - 1.0).abs() < 1e-12));
            }
        }
    }
}

#[test]
fn schedules_damping_and_kernels_reach_the_same_fixed_point() {
    let model =
        rescaled(&spin_glass(&mut Rng::with_seed(3), 4900, grid_edges(70), 1.0), 0.2, |_| true);
    // A third state anywhere rules out the kernel for binary models.
    let mut general = model.clone();
    let spare = general.add_variable(3).unwrap();
    general.add_factor(&[spare], Table::probabilities(&[0.5, 0.5, 0.0])).unwrap();
    let mut binary = model;
    binary.add_variable(2).unwrap();
    binary.add_factor(&[spare], Table::probabilities(&[0.5, 0.5])).unwrap();
    let run = |model: &Model, schedule, damping| {
        let options = BeliefOptions::default().with_schedule(schedule).with_damping(damping);
        let beliefs = sum_product(model, &Evidence::new(), &options, &Budget::default()).unwrap();
        assert!(beliefs.convergence.converged && !beliefs.convergence.is_exact);
        assert!(beliefs.convergence.residual <= options.tolerance);
        let marginals = beliefs.posterior.marginals.unwrap();
        Vec::from_iter(
            (0..spare).map(|variable| marginals[variable][1]).chain([beliefs.posterior.log_z]),
        )
    };
    let expected = run(&binary, Schedule::Sweep, 0.0);
    for (model, schedule, damping) in [
        (&binary, Schedule::Residual, 0.0),
        (&binary, Schedule::Residual, 0.5),
        (&general, Schedule::Residual, 0.0),
        (&general, Schedule::Sweep, 0.2),
    ] {
        assert!(
            run(model, schedule, damping).iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6)
        );
    }
}

#[test]
fn oscillation_is_reported_and_damping_calms_it() {
    let pairs = (0..6).flat_map(|u| (0..u).map(move |v| [u, v]));
    let model = spin_glass(&mut Rng::with_seed(0), 6, pairs, 0.1);
    let converges = |scale, damping| {
        let options = BeliefOptions::default().with_damping(damping);
        let model = rescaled(&model, scale, |_| true);
        sum_product(&model, &Evidence::new(), &options, &Budget::default())
            .unwrap()
            .convergence
            .converged
    };
    assert!(
        (1..60)
            .map(|step| 0.1 * f64::from(step))
            .any(|scale| !converges(scale, 0.0) && converges(scale, 0.7))
    );
}

#[test]
fn huge_sparse_and_potts_tables_are_not_expanded() {
    const STATES: usize = 100_000;
    let mut model = blank([vec![2; 60], vec![STATES; 2]].concat());
    let scope = Vec::from_iter(0..60);
    model.add_factor(&scope, Table::sparse(Unit::Probability, 1.0, &[0; 60], &[0.0])).unwrap();
    scope
        .iter()
        .for_each(|&variable| add_dense(&mut model, &[variable], |state| [0.0, -900.0][state]));
    model.add_factor(&[60, 61], Table::potts(Unit::Probability, 3.0, 1.0)).unwrap();
    let found =
        sum_product(&model, &Evidence::new(), &BeliefOptions::default(), &Budget::default())
            .unwrap()
            .posterior;
    let expected = 60_f64.ln() - 900.0 + ((STATES * (STATES + 2)) as f64).ln();
    assert!((found.log_z - expected).abs() < 1e-8);
    assert!((found.marginals.unwrap()[7][1] - 1.0 / 60.0).abs() < 1e-12);
}

#[test]
fn b_matchings_that_converge_are_the_best() {
    let rng = &mut Rng::with_seed(4);
    for round in 0..600 {
        let (is_exact, has_ties) = (round % 2 == 0, round % 3 == 0);
        let (sizes, mut edges) = ([rng.usize(..5), rng.usize(..4)], Vec::new());
        let mut degrees =
            sizes.map(|size| Vec::from_iter((0..size).map(|_| usize::from(rng.u8(..20) == 0))));
        for (row, column) in
            (0..sizes[0]).flat_map(|row| (0..sizes[1]).map(move |column| (row, column)))
        {
            if rng.u8(..6) > 0 {
                edges.push((
                    row,
                    column,
                    if has_ties { f64::from(rng.i8(-1..2)) } else { rng.f64() - 0.3 },
                ));
                let is_used = usize::from(rng.bool());
                degrees[0][row] += is_used;
                degrees[1][column] += is_used;
            }
        }
        let value = |set: usize| {
            let (mut counts, mut total) = (sizes.map(|size| vec![0; size]), 0.0);
            for (_, &(row, column, weight)) in
                edges.iter().enumerate().filter(|(at, _)| set >> at & 1 == 1)
            {
                counts[0][row] += 1;
                counts[1][column] += 1;
                total += weight;
            }
            let fits = counts
                .iter()
                .flatten()
                .zip(degrees.iter().flatten())
                .all(|(count, most)| count <= most);
            (fits && (!is_exact || counts == degrees)).then_some(total)
        };
        let best = (0..1 << edges.len()).filter_map(value).reduce(f64::max);
        let problem = BMatching::new([&degrees[0], &degrees[1]], &edges).unwrap();
        let problem = if is_exact { problem } else { problem.at_most() };
        let found = problem
            .max_product(if has_ties || best.is_none() { 50 } else { 100_000 }, &Budget::default());
        assert!(found.converged || has_ties || best.is_none(), "round {round}");
        if found.converged {
            let chosen =
                (0..edges.len()).filter(|&at| found.pairs.contains(&(edges[at].0, edges[at].1)));
            assert!((value(chosen.map(|at| 1 << at).sum()).unwrap() - best.unwrap()).abs() < 1e-9);
            assert!((found.value - best.unwrap()).abs() < 1e-9);
        }
    }
}

#[test]
fn bad_options_and_edges_are_refused() {
    let (model, evidence, budget) = (Model::new(), Evidence::new(), Budget::default());
    let options = BeliefOptions::default();
    let refusal = sum_product(&model, &evidence, &options.with_damping(1.0), &budget);
    assert_eq!(refusal, Err(BeliefError::Damping(1.0)));
    let refusal = max_product(&model, &evidence, &options.with_tolerance(-1.0), &budget);
    assert_eq!(refusal, Err(BeliefError::Tolerance(-1.0)));
    for edge in [(0, 1, 1.0), (0, 0, f64::NAN)] {
        assert_eq!(BMatching::new([&[1]; 2], &[edge]).unwrap_err(), BeliefError::Edge(0));
    }
}

/// Clauses on three variables, on which messages fall without end.
fn clauses(rng: &mut Rng, variables: usize) -> Model {
    let mut model = blank(vec![2; variables]);
    let mut order = Vec::from_iter(0..variables);
    for _ in 0..5 * variables {
        rng.shuffle(&mut order);
        // All ones is always allowed.
        let (arity, mut table) = (rng.usize(2..=3), [1.0; 8]);
        table[rng.usize(..(1 << arity) - 1)] = 0.0;
        model.add_factor(&order[..arity], Table::probabilities(&table[..1 << arity])).unwrap();
    }
    model
}

#[test]
fn an_estimate_of_log_z_stays_within_the_trivial_bounds() {
    let rng = &mut Rng::with_seed(7);
    for round in 0..60 {
        let model = clauses(rng, 30);
        let options = BeliefOptions::default().with_most_sweeps([0, 3, 200][round % 3]);
        let beliefs = sum_product(&model, &Evidence::new(), &options, &Budget::default()).unwrap();
        let log_z = beliefs.posterior.log_z;
        assert!((0.0..=30.0 * 2_f64.ln() + 1e-9).contains(&log_z), "{log_z} in round {round}");
    }
}

/// A chain of sparse tables that list a few tuples for each state, or the same in dense tables.
fn sparse_chain(states: usize, is_dense: bool) -> Model {
    let (mut rng, mut model) = (Rng::with_seed(3), blank([states; 3]));
    for pair in [[0, 1], [2, 1]] {
        let mut tuples =
            Vec::from_iter((0..3 * states).map(|_| [rng.usize(..states), rng.usize(..states)]));
        tuples.sort_unstable();
        tuples.dedup();
        let values = Vec::from_iter(tuples.iter().map(|_| 4.0 * rng.f64()));
        if is_dense {
            let entry = |at: usize| {
                tuples.binary_search(&[at / states, at % states]).map_or(0.5, |row| values[row])
            };
            add_dense(&mut model, &pair, entry);
        } else {
            model
                .add_factor(
                    &pair,
                    Table::sparse(Unit::LogPotential, 0.5, &tuples.concat(), &values),
                )
                .unwrap();
        }
    }
    model
}

#[test]
fn a_sparse_table_of_many_states_is_never_listed() {
    let solve = |model: &Model, budget: &Budget| {
        sum_product(model, &Evidence::new(), &BeliefOptions::default(), budget).unwrap()
    };
    for states in [37, 64, 101] {
        let [sparse, dense] = [false, true]
            .map(|is_dense| solve(&sparse_chain(states, is_dense), &Budget::default()));
        assert_close(&sparse.posterior, &dense.posterior, 1e-10);
    }
    // Its tables have 10^10 entries each.
    let budget = Budget::default().with_tick_limit(1 << 26);
    assert!(solve(&sparse_chain(100_000, false), &budget).convergence.is_exact);
}

#[test]
fn messages_that_outgrow_the_memory_limit_are_refused() {
    let mut model = blank([1000; 25]);
    for pair in grid_edges(5) {
        model.add_factor(&pair, Table::potts(Unit::Cost, 0.0, 1.0)).unwrap();
    }
    let solve = |bytes| {
        let budget = Budget::default().with_memory_limit(bytes);
        sum_product(&model, &Evidence::new(), &BeliefOptions::default(), &budget)
    };
    let Err(BeliefError::Memory { bytes }) = solve(1 << 16) else { panic!("it fitted") };
    assert!(solve(bytes).is_ok());
}
