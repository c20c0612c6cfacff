//! A solver that is kept, against enumeration and against solving afresh.

use std::time::Duration;

use approx::assert_relative_eq;
use nmrf::graph::families as graphs;
use nmrf::{
    Budget, EdgeWeights, Evidence, Grid, GridSolver, Model, Options, Outcome, Solver, Stage,
    Status, Unit,
};
use nmrf_testkit::models::{best_score, random_evidence, satisfies};
use nmrf_testkit::{Rng, families, tractable};

use crate::enumeration::instance;

fn random_costs(rng: &mut Rng, states: usize, is_whole: bool) -> Vec<f64> {
    let size = if rng.u8(..40) == 0 { [1e3, 1e15][rng.usize(..2)] } else { 3.0 };
    let cost = |_| match size * rng.f64() {
        _ if rng.u8(..30) == 0 => f64::INFINITY,
        cost if is_whole => cost.round(),
        cost => cost,
    };
    (0..states).map(cost).collect()
}

/// Makes a few changes of every kind, and checks that the solver's model and evidence show them.
fn change(solver: &mut Solver, rng: &mut Rng, is_whole: bool) {
    for _ in 0..rng.usize(..5).min(solver.model().variable_count()) {
        let variable = rng.usize(..solver.model().variable_count());
        let states = solver.model().domains()[variable];
        let observed = solver.evidence().iter().next();
        match rng.u8(..12) {
            0 | 1 => solver.observe(variable, rng.usize(..states)).unwrap(),
            2 | 3 => solver.forget(observed.map_or(variable, |own| own.0)),
            4 => {
                let evidence = random_evidence(rng, solver.model());
                solver.set_evidence(&evidence).unwrap();
                assert_eq!(solver.evidence(), &evidence);
            }
            _ => {
                let costs = random_costs(rng, states, is_whole);
                solver.set_unary(variable, Unit::Cost, &costs).unwrap();
                let (graph, domains) = (solver.model().graph(), solver.model().domains());
                let own = Vec::from_iter(graph.factors().filter(|own| own.scope == [variable]));
                let score =
                    |state| own.iter().map(|own| own.entry(domains, |_| state)).sum::<f64>();
                assert!((0..states).all(|state| score(state) == -costs[state]));
            }
        }
    }
}

#[track_caller]
fn check(
    problem: (&Model, &Evidence),
    best: Option<f64>,
    outcome: &Outcome<Vec<usize>>,
    seed: u64,
) {
    let tolerance = 1e-7 * best.unwrap_or(0.0).abs().max(1.0);
    assert!(outcome.bound().map(|own| own.to_f64() + tolerance) >= best, "seed {seed}");
    if let (Some(assignment), Some(value)) = (outcome.solution(), outcome.value()) {
        assert!(satisfies(problem.1, assignment), "seed {seed}");
        let score = problem.0.score(assignment);
        assert_relative_eq!(score, value.to_f64(), epsilon = 1e-9, max_relative = 1e-12);
        let is_best = best.unwrap() - score <= tolerance;
        assert!(is_best || outcome.status() != Status::Optimal, "seed {seed}");
    }
}

/// Changes and solves in turn, now and then without any time. Returns the routes that were taken.
fn exercise(
    model: Model,
    seed: u64,
    oracle: impl Fn(&Model, &Evidence) -> Option<f64>,
) -> Vec<Stage> {
    let (rng, mut routes) = (&mut Rng::with_seed(seed), Vec::new());
    let is_whole = model.graph().scores().all(|score| score.trunc() == score);
    let mut solver = Solver::new(model, Options::default());
    for _ in 0..8 {
        let best = oracle(solver.model(), solver.evidence());
        if rng.u8(..6) == 0 {
            let hurried = solver.solve(&Budget::default().with_time_limit(Duration::ZERO));
            check((solver.model(), solver.evidence()), best, &hurried, seed);
        }
        let outcome = solver.solve(&Budget::default());
        check((solver.model(), solver.evidence()), best, &outcome, seed);
        let expected = if best.is_some() { Status::Optimal } else { Status::Infeasible };
        assert_eq!(outcome.status(), expected, "seed {seed}");
        routes.extend(outcome.route().first());
        change(&mut solver, rng, is_whole);
    }
    routes
}

fn afresh(model: &Model, evidence: &Evidence) -> Option<f64> {
    let outcome = nmrf::map(model, evidence, &Options::default(), &Budget::default());
    outcome.value().map(|value| value.to_f64())
}

#[test]
fn any_model_agrees_with_enumeration_after_changes() {
    for seed in 0..200 {
        let model = instance(seed).0;
        let kept = Solver::new(model.clone(), Options::default());
        let [before, after] = [&model, kept.model()].map(|own| best_score(own, &Evidence::new()));
        assert_relative_eq!(before.unwrap_or(0.0), after.unwrap_or(0.0), epsilon = 1e-12);
        exercise(model, seed, best_score);
    }
}

#[test]
fn a_kept_flow_agrees_with_enumeration() {
    let mut cuts = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let model = match seed % 3 {
            0 => tractable::forbidden_pairs(rng, &graphs::grid(3, 3)),
            _ => tractable::associative_model(rng, &graphs::grid(3, 3)),
        };
        let routes = exercise(tractable::disguised(rng, &model), seed, best_score);
        cuts += routes.iter().filter(|&&stage| stage == Stage::MinCut).count();
    }
    assert!(cuts > 1500, "only {cuts} solves were cuts");
}

#[test]
fn kept_messages_agree_with_solving_afresh() {
    let mut warm = 0;
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let mut model = families::rings(rng, 17, 3, [0.25, 0.5, 1.0][seed as usize % 3]);
        for _ in 0..if seed % 2 == 0 { 0 } else { 40 } {
            let first = rng.usize(..280);
            let entry = |_| if rng.u8(..12) == 0 { f64::NEG_INFINITY } else { rng.f64() };
            families::add_dense(&mut model, &[first, first + 2, first + 1], entry);
        }
        let routes = exercise(model, seed, afresh);
        warm += routes.iter().filter(|&&stage| stage == Stage::DualAscent).count();
    }
    assert!(warm > 120, "only {warm} solves began with messages");
}

#[test]
fn a_kept_grid_agrees_with_a_fresh_one() {
    for seed in 0..200 {
        let (rng, budget) = (&mut Rng::with_seed(seed), Budget::default());
        let shape = Vec::from_iter((0..rng.usize(1..=3)).map(|_| rng.usize(1..5)));
        let (cells, labels) = (shape.iter().product(), [2, 2, 2, 3][rng.usize(..4)]);
        let mut costs = Vec::from_iter((0..cells * labels).map(|_| f64::from(rng.u8(..4))));
        let weights = Vec::from_iter((0..cells).map(|_| f64::from(rng.u8(..3))));
        let (axes, first) = (vec![&weights[..]; shape.len()], costs.clone());
        let edges = [EdgeWeights::Uniform(0.7), EdgeWeights::PerEdge(&axes)][rng.usize(..2)];
        let grid = Grid::new(&shape, labels, Unit::Cost, &first, edges).unwrap();
        let mut solver = GridSolver::new(grid, Options::default());
        for _ in 0..8 {
            let model = Grid::new(&shape, labels, Unit::Cost, &costs, edges).unwrap().to_model();
            let (model, evidence) = (model.unwrap(), Evidence::new());
            let outcome = solver.solve(&budget).unwrap();
            check((&model, &evidence), afresh(&model, &evidence), &outcome, seed);
            assert!(
                matches!(outcome.status(), Status::Optimal | Status::Infeasible),
                "seed {seed}"
            );
            let (cell, new) = (rng.usize(..cells), random_costs(rng, labels, seed % 2 == 0));
            solver.set_unary(cell, &new).unwrap();
            costs[cell * labels..][..labels].copy_from_slice(&new);
        }
        assert!(solver.set_unary(cells, &costs[..labels]).is_err());
        assert!(solver.set_unary(0, &[]).is_err());
        assert!(solver.set_unary(0, &vec![f64::NAN; labels]).is_err());
    }
}

#[test]
fn a_small_change_takes_a_small_part_of_the_work() {
    for labels in [2, 4] {
        let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
        let mut solver = Solver::new(families::rings(rng, 64, labels, 0.3), Options::default());
        let cold = nmrf::map(solver.model(), solver.evidence(), &Options::default(), &budget);
        _ = solver.solve(&budget);
        for _ in 0..10 {
            let costs = Vec::from_iter((0..labels).map(|_| rng.f64()));
            solver.set_unary(rng.usize(..4096), Unit::Cost, &costs).unwrap();
        }
        let warm = solver.solve(&budget);
        assert_eq!(warm.status(), Status::Optimal);
        assert!(5 * warm.work() < cold.work(), "{} beside {}", warm.work(), cold.work());
    }
}

#[test]
fn a_narrow_bayesian_network_is_solved_again_with_no_more_work_than_afresh() {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
    let model = families::bayesian_network(rng, 400, 6);
    let ascending = Options::default().without(nmrf::Technique::DynamicProgramming);
    exercise(families::bayesian_network(rng, 40, 6), 1, |model, evidence| {
        nmrf::map(model, evidence, &ascending, &budget).value().map(|value| value.to_f64())
    });
    let mut solver = Solver::new(model, Options::default());
    _ = solver.solve(&budget);
    solver.set_unary(7, Unit::Cost, &vec![0.5; solver.model().domains()[7]]).unwrap();
    let warm = solver.solve(&budget);
    let cold = nmrf::map(solver.model(), solver.evidence(), &Options::default(), &budget);
    assert_eq!(warm.status(), Status::Optimal);
    assert_relative_eq!(
        warm.value().unwrap().to_f64(),
        cold.value().unwrap().to_f64(),
        epsilon = 1e-6
    );
    assert!(10 * warm.work() < 11 * cold.work(), "{} beside {}", warm.work(), cold.work());
}

#[test]
fn refused_changes_change_nothing() {
    let mut solver = Solver::new(families::blank([2, 3]), Options::default());
    solver.set_unary(1, Unit::Probability, &[0.2, 0.5, 0.3]).unwrap();
    solver.observe(0, 1).unwrap();
    assert!(solver.set_unary(2, Unit::Cost, &[0.0]).is_err());
    assert!(solver.set_unary(0, Unit::Cost, &[0.0]).is_err());
    assert!(solver.set_unary(1, Unit::Probability, &[0.9, -0.1, 0.2]).is_err());
    assert!(solver.observe(0, 2).is_err() && solver.observe(2, 0).is_err());
    solver.forget(7);
    assert_eq!(solver.solve(&Budget::default()).solution().unwrap(), &[1, 1]);
}
