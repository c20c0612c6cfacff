//! `optimal` and `exact` mean the same in any units, and whatever constants and penalties are added.

mod arrays;
mod disguise;
mod sums;

use nmrf::mwss::Method;
use nmrf::{Budget, Evidence, Model, Options, Outcome, Solver, Status, Table, Unit};
use nmrf_testkit::Rng;
use nmrf_testkit::families::{add_dense, bayesian_network, blank, grid_edges};

use disguise::{Case, Disguise, UNITS, cases};

fn stopped() -> Budget {
    Budget::default().with_time_limit(std::time::Duration::ZERO)
}

/// Too little memory to eliminate variables before solving, as for a wide model.
fn cramped() -> Budget {
    Budget::default().with_memory_limit(1 << 10)
}

/// Returns whether the outcome is optimal, which it may only be if it is.
#[track_caller]
fn is_rightly_optimal(case: &Case, outcome: &Outcome<Vec<usize>>, best: i128) -> bool {
    let is_optimal = outcome.status() == Status::Optimal;
    assert_ne!(outcome.status(), Status::Infeasible, "{case}");
    if is_optimal {
        case.assert_reaches(outcome.solution().unwrap(), best);
    }
    is_optimal
}

#[test]
fn narrow_models_are_solved_in_every_disguise() {
    for case in cases(8) {
        let outcome =
            nmrf::map(&case.model, &case.evidence, &Options::default(), &Budget::default());
        assert!(is_rightly_optimal(&case, &outcome, case.ranked()[0].0), "{case}");
    }
}

#[test]
fn a_few_small_scores_count_among_penalties_of_which_one_is_paid() {
    for seed in 0..40 {
        let rng = &mut nmrf_testkit::Rng::with_seed(seed);
        let unit = [1.0, 1e-12][seed as usize % 2];
        let mut model = nmrf_testkit::families::blank([2; 300]);
        let mut repel = |pair: [usize; 2], penalty: f64| {
            let table = nmrf::Table::potts(nmrf::Unit::Cost, unit * penalty, 0.0);
            model.add_factor(&pair, table).unwrap();
        };
        for variable in 1..300 {
            repel([variable - 1, variable], 1e14 * (1.0 + rng.f64()));
        }
        repel([0, 2], 3e13);
        let (variable, state) = (rng.usize(..300), rng.usize(..2));
        nmrf_testkit::families::add_dense(&mut model, &[variable], |at| {
            if at == state { 0.7 * unit } else { 0.0 }
        });
        let outcome = nmrf::map(&model, &Evidence::new(), &Options::default(), &Budget::default());
        assert_eq!(outcome.solution().unwrap()[variable], state, "seed {seed}");
    }
}

#[test]
fn wide_models_are_solved_unless_they_pay_penalties_on_cycles() {
    for case in cases(6) {
        let outcome = nmrf::map(&case.model, &case.evidence, &Options::default(), &cramped());
        let is_optimal = is_rightly_optimal(&case, &outcome, case.ranked()[0].0);
        use Disguise::{AllPaid, Cancel, Constant, Plain, Shift};
        assert!(
            is_optimal || !matches!(case.disguise, Plain | Constant | Shift | AllPaid | Cancel),
            "{case}"
        );
    }
}

#[test]
fn the_stable_set_methods_call_nothing_worse_optimal() {
    let mut proved = 0;
    for case in cases(2) {
        let method = [Method::Auto, Method::Lp][case.seed as usize % 2];
        let found = nmrf::map_by_stable_set(
            &case.model,
            &case.evidence,
            &method.into(),
            &Budget::default(),
        );
        if let Ok(outcome) = found {
            proved += usize::from(is_rightly_optimal(&case, &outcome, case.ranked()[0].0));
        }
    }
    assert!(proved >= 63, "{proved}");
}

#[test]
fn ranks_that_are_called_optimal_are_right() {
    for case in cases(4) {
        let (options, ranked) = (Options::default(), case.ranked());
        let budget = if case.seed % 4 == 0 { cramped() } else { Budget::default() };
        let mut left = ranked.clone();
        let listed =
            Vec::from_iter(nmrf::ranking(&case.model, &case.evidence, &options, &budget).take(12));
        assert_eq!(listed.len(), ranked.len().min(12), "{case}");
        for (rank, outcome) in listed.iter().enumerate() {
            let is_optimal = is_rightly_optimal(&case, outcome, left[0].0);
            // Those that pay a penalty which the best avoid have no finer scale.
            let is_near = disguise::in_units(ranked[0].0 - left[0].0, case.unit) < 100.0;
            assert!(is_optimal || !is_near || case.seed % 4 == 0, "rank {rank} of {case}");
            let place = left.iter().position(|(_, states)| Some(states) == outcome.solution());
            left.remove(place.expect("no assignment is listed twice"));
        }
    }
}

#[test]
fn the_checker_agrees_with_the_solver_and_with_nothing_worse() {
    for case in cases(4) {
        let (model, evidence, budget) = (&case.model, &case.evidence, Budget::default());
        let (outcome, proof) = nmrf::map_with_proof(model, evidence, &Options::default(), &budget);
        let ranked = case.ranked();
        let is_optimal = is_rightly_optimal(&case, &outcome, ranked[0].0);
        assert!(is_optimal || case.disguise != Disguise::Plain, "{case}");
        let text = String::from_utf8(proof.to_bytes()).unwrap();
        let checked = nmrf::proof::check(model, evidence, text.as_bytes(), &budget).unwrap();
        assert_eq!(checked.status(), outcome.status(), "{case}");

        let worse = &ranked[1].1;
        let swap = |line: &str| match line.split(' ').next() {
            Some("claim") => "claim optimal".to_owned(),
            Some("solution") => {
                worse.iter().fold("solution".into(), |line, state| format!("{line} {state}"))
            }
            Some("value") => format!("value {:e}", model.score(worse)),
            _ => line.to_owned(),
        };
        let forged = Vec::from_iter(text.lines().map(swap)).join("\n");
        if let Ok(checked) = nmrf::proof::check(model, evidence, forged.as_bytes(), &budget) {
            is_rightly_optimal(&case, &checked, ranked[0].0);
        }
    }
}

#[test]
fn proved_states_are_those_of_a_best_assignment() {
    let mut stars = 0;
    for case in cases(6) {
        let (model, evidence, ranked) = (&case.model, &case.evidence, case.ranked());
        let start = &ranked[case.seed as usize % ranked.len()].1;
        let outcome = nmrf::map(model, evidence, &Options::default().with_start(start), &stopped());
        let budget = if case.seed % 2 == 0 { cramped() } else { Budget::default() };
        let proved = nmrf::proved_states(model, evidence, &outcome, &budget);
        let solution = outcome.solution().unwrap();
        let agrees =
            |states: &[usize]| (0..states.len()).all(|v| !proved[v] || states[v] == solution[v]);
        let (_, best) = ranked.iter().find(|(_, states)| agrees(states)).unwrap();
        case.assert_reaches(best, ranked[0].0);
        if outcome.status() == Status::Feasible {
            stars += proved.iter().filter(|&&is_proved| is_proved).count();
        }
    }
    assert!(stars > 100, "{stars}");
}

#[test]
fn a_start_is_never_made_worse() {
    for case in cases(3) {
        let (model, evidence) = (&case.model, &case.evidence);
        let (best, start) = case.ranked().swap_remove(0);
        let options = Options::default().with_start(&start);
        for budget in [stopped(), cramped()] {
            let outcomes = [
                nmrf::map(model, evidence, &options, &budget),
                nmrf::map_with_proof(model, evidence, &options, &budget).0,
                nmrf::ranking(model, evidence, &options, &budget).top(2).next().unwrap(),
            ];
            for outcome in outcomes {
                assert_eq!(case.score(outcome.solution().unwrap()), best, "{case}");
            }
        }
    }
}

#[test]
fn a_kept_solver_follows_changes_of_any_size() {
    for mut case in cases(3) {
        let mut rng = Rng::with_seed(case.seed);
        let mut solver = Solver::new(case.model.clone(), Options::default());
        solver.set_evidence(&case.evidence).unwrap();
        for _ in 0..3 {
            let outcome = solver.solve(&Budget::default());
            assert!(is_rightly_optimal(&case, &outcome, case.ranked()[0].0), "{case}");
            let variable = rng.usize(..case.model.variable_count());
            let scores =
                Vec::from_iter((0..case.model.domains()[variable]).map(|_| case.unit * rng.f64()));
            solver.set_unary(variable, Unit::LogPotential, &scores).unwrap();
            case.model = solver.model().clone();
        }
    }
}

#[test]
fn a_cutoff_rules_out_only_what_is_below_it() {
    let mut refuted = 0;
    for mut case in cases(3) {
        let ranked = case.ranked();
        let best = case.model.score(&ranked[0].1);
        // The cutoff is one float, so it cannot be set this near to a huge value.
        if best.abs() > 1e13 * case.unit {
            continue;
        }
        for margin in [-0.05, 0.05] {
            case.model.set_cost_cutoff(-(best + margin * case.unit)).unwrap();
            let (model, evidence, budget) = (&case.model, &case.evidence, Budget::default());
            let outcome = nmrf::map(model, evidence, &Options::default(), &budget);
            let conflict = nmrf::conflict(model, evidence, &budget);
            let (logged, proof) =
                nmrf::map_with_proof(model, evidence, &Options::default(), &budget);
            let checked =
                nmrf::proof::check(model, evidence, &proof.to_bytes()[..], &budget).unwrap();
            assert_eq!(checked.status(), logged.status(), "{case}");
            if margin < 0.0 {
                is_rightly_optimal(&case, &outcome, ranked[0].0);
                is_rightly_optimal(&case, &checked, ranked[0].0);
                assert_eq!(conflict, None, "{case}");
            } else {
                assert_eq!(outcome.solution(), None, "{case}");
                refuted +=
                    usize::from(conflict.is_some() && outcome.status() == Status::Infeasible);
            }
        }
    }
    assert!(refuted > 100, "{refuted}");
}

fn attractive_grid(side: usize, unit: f64, shift: f64) -> Model {
    let (mut rng, mut model) = (Rng::with_seed(1), blank(vec![2; side * side]));
    for variable in 0..side * side {
        add_dense(&mut model, &[variable], |_| unit * (shift + f64::from(rng.u8(..)) / 64.0));
    }
    for pair in grid_edges(side) {
        model
            .add_factor(
                &pair,
                Table::potts(Unit::LogPotential, unit * shift, unit * (shift - 0.75)),
            )
            .unwrap();
    }
    model
}

#[test]
fn large_models_that_go_to_a_cut_keep_their_optimum() {
    let (plain, evidence) = (attractive_grid(20, 1.0, 0.0), Evidence::new());
    let solve =
        |model: &Model| nmrf::map(model, &evidence, &Options::default(), &Budget::default());
    let best = plain.score(solve(&plain).solution().unwrap());
    for unit in [2_f64.powi(-50), 1.0, 2_f64.powi(50)] {
        for shift in [0.0, 1e13] {
            let model = attractive_grid(20, unit, shift);
            let kept = Solver::new(model.clone(), Options::default()).solve(&Budget::default());
            for outcome in [solve(&model), kept] {
                assert_eq!(outcome.status(), Status::Optimal);
                assert_eq!(plain.score(outcome.solution().unwrap()), best, "{unit} {shift}");
            }
        }
    }
}

#[test]
fn progress_includes_what_was_moved_out_of_the_tables() {
    let seen = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let log = seen.clone();
    let budget =
        Budget::default().with_progress(move |progress| log.lock().unwrap().push(progress.bound));
    let model = attractive_grid(6, 1.0, 1e13);
    let options = Options::default().with_start(&[0; 36]);
    let value = nmrf::map(&model, &Evidence::new(), &options, &budget).value().unwrap().to_f64();
    let seen = seen.lock().unwrap();
    assert!(!seen.is_empty() && seen.iter().all(|bound| (bound / value - 1.0).abs() < 1e-9));
}

#[test]
fn ordinary_models_stay_optimal() {
    let solve = |model: &Model| nmrf::map(model, &Evidence::new(), &Options::default(), &cramped());
    // Rare faults on a ring of parts, whose probabilities are all near 0 or 1 but for one.
    let mut faults = blank([2; 12]);
    for part in 0..12 {
        let rate = 1e-13 * (1 + part) as f64;
        faults.add_factor(&[part], Table::probabilities(&[1.0 - rate, rate])).unwrap();
        faults
            .add_factor(
                &[part, (part + 1) % 12],
                Table::probabilities(&[1.0, 1.0 - rate, 0.3, 0.7]),
            )
            .unwrap();
    }
    assert_eq!(solve(&faults).status(), Status::Optimal);
    faults.add_factor(&[0], Table::probabilities(&[0.0, 1.0])).unwrap();
    assert_eq!(solve(&faults).status(), Status::Optimal);
    assert_eq!(solve(&bayesian_network(&mut Rng::with_seed(1), 12, 3)).status(), Status::Optimal);

    for unit in UNITS {
        let mut zero = blank([2; 3]);
        for pair in [[0, 1], [1, 2], [0, 2]] {
            zero.add_factor(&pair, Table::potts(Unit::Cost, 0.2 * unit, -0.1 * unit)).unwrap();
        }
        let outcome = solve(&zero);
        assert_eq!(
            (outcome.status(), outcome.value().unwrap().to_f64()),
            (Status::Optimal, 0.0),
            "{unit}"
        );
    }
}
