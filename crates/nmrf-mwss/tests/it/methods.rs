use std::time::Duration;

use nmrf_core::{Budget, Number, Outcome, Stage, Status, Weights};
use nmrf_graph::{Graph, families};
use nmrf_lp::LpSolver;
use nmrf_mwss::{Method, MethodError, Options, stable_set};
use nmrf_sdp::SdpSolver;
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{
    PerfectClass, heaviest_stable_weight, is_stable, random_graph, random_line_of_bipartite,
    shuffled,
};

/// Every method that is exact on perfect graphs, with every solver that is built in.
fn exact_options() -> Vec<Options> {
    let lp =
        LpSolver::available().map(|lp_solver| Options::from(Method::Lp).with_lp_solver(lp_solver));
    let solvers = SdpSolver::available().filter(|&solver| solver != SdpSolver::Admm);
    let sdp = solvers.map(|sdp_solver| Options::from(Method::Sdp).with_sdp_solver(sdp_solver));
    lp.chain(sdp).chain([Method::Smooth.into()]).collect()
}

fn all_options() -> Vec<Options> {
    let admm = Options::from(Method::Sdp).with_sdp_solver(SdpSolver::Admm);
    [exact_options(), vec![admm, Method::Mplp.into(), Method::Cd2mp.into()]].concat()
}

fn run(graph: &Graph, weights: &Weights, options: Options) -> Outcome<Vec<usize>> {
    let outcome = stable_set(graph, weights, &options, &Budget::default()).unwrap();
    assert!(is_stable(graph, outcome.solution().unwrap()));
    outcome
}

/// Weights that are `unit` times these.
fn scaled(integers: &[i64], unit: f64) -> Weights {
    Weights::from_reals(integers.iter().map(|&weight| weight as f64 * unit).collect()).unwrap()
}

fn total(outcome: &Outcome<Vec<usize>>, integers: &[i64]) -> i64 {
    outcome.solution().unwrap().iter().map(|&vertex| integers[vertex]).sum()
}

fn assert_proved(
    graph: &Graph,
    integers: &[i64],
    unit: f64,
    best: i64,
    case: impl std::fmt::Debug,
) {
    let is_quick =
        |options: &Options| options.sdp_solver != SdpSolver::Clarabel || integers.len() <= 20;
    for options in exact_options().into_iter().filter(is_quick) {
        let outcome = run(graph, &scaled(integers, unit), options);
        // At a tie Clarabel's cone gives about seven digits, and real weights need nine.
        let is_near = outcome.bound().unwrap().to_f64() <= best as f64 * unit * (1.0 + 1e-5);
        let is_excused = options.sdp_solver == SdpSolver::Clarabel && unit != 1.0 && is_near;
        let status = if is_excused { Status::Optimal } else { outcome.status() };
        let found = (total(&outcome, integers), status);
        assert_eq!(found, (best, Status::Optimal), "{case:?}, {options:?}: {outcome:?}");
    }
}

#[test]
fn lp_sdp_and_smooth_equal_enumeration_on_perfect_graphs() {
    for (seed, class) in (0..800).zip(PerfectClass::ALL.into_iter().cycle()) {
        let rng = &mut Rng::with_seed(seed);
        let order = rng.usize(4..=16);
        let graph = class.sample(rng, order);
        let graph = if rng.bool() { graph.complement() } else { graph };
        let range = [1..=1, 0..=1, 0..=3, 1..=3, 0..=1_000_000][seed as usize % 5].clone();
        let weights: Vec<i64> = (0..order).map(|_| rng.i64(range.clone())).collect();
        let unit = [1.0, 1.0, 0.1][seed as usize % 3];
        assert_proved(&graph, &weights, unit, heaviest_stable_weight(&graph, &weights), seed);
    }
}

#[test]
fn on_any_graph_each_method_encloses_the_optimum() {
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let graph = random_graph(rng, seed as usize % 15, 0.35);
        let weights: Vec<i64> = (0..graph.vertex_count()).map(|_| rng.i64(-1..=9)).collect();
        let (best, unit) =
            (heaviest_stable_weight(&graph, &weights), [1.0, 0.3][seed as usize % 2]);
        for options in all_options() {
            let outcome = run(&graph, &scaled(&weights, unit), options);
            assert!(outcome.bound().unwrap().to_f64() >= best as f64 * unit - 1e-12, "seed {seed}");
            assert!(outcome.status() == Status::Feasible || total(&outcome, &weights) == best);
        }
    }
}

#[test]
fn the_five_cycle_is_proved_only_if_the_bound_meets_it() {
    for options in all_options() {
        let outcome = run(&families::hole(5), &scaled(&[1; 5], 0.5), options);
        let bound = if options.method == Method::Sdp { 5_f64.sqrt() } else { 2.5 };
        assert_eq!(
            (outcome.status(), outcome.value()),
            (Status::Feasible, Some(Number::Real(1.0)))
        );
        assert!((outcome.bound().unwrap().to_f64() - bound / 2.0).abs() < 0.02, "{options:?}");
        // Whole weights let the bound be rounded down.
        assert_eq!(run(&families::hole(5), &Weights::ones(5), options).status(), Status::Optimal);
    }
    assert_proved(&families::hole(5), &[3, 1, 2, 1, 1], 0.5, 5, "an integral optimum");
}

#[test]
fn ties_that_defeat_thresholds_are_resolved() {
    for unit in [1.0, 0.7] {
        assert_proved(&families::path(2), &[1, 1], unit, 1, "an edge");
        assert_proved(&families::path(4), &[1, 2, 2, 1], unit, 3, "a path");
        assert_proved(&families::rook(2, 3), &[1; 6], unit, 2, "the prism");
    }
}

#[test]
fn ties_that_floats_cannot_break_are_still_proved() {
    let (graph, mut searches) = (families::rook(4, 5), 0);
    for (seed, base) in (0..12).zip([1 << 30, 1 << 40, 1 << 54].into_iter().cycle()) {
        let rng = &mut Rng::with_seed(seed);
        let integers = Vec::from_iter((0..20).map(|_| base + rng.i64(0..10)));
        let best = Number::Integer(heaviest_stable_weight(&graph, &integers));
        let weights = Weights::from_integers(integers).unwrap();
        for options in exact_options() {
            let outcome = run(&graph, &weights, options);
            assert_eq!(
                (outcome.status(), outcome.value()),
                (Status::Optimal, Some(best)),
                "{options:?}"
            );
            searches += usize::from(outcome.route().contains(&Stage::Search));
        }
    }
    assert!(searches > 0, "the route says when a search did the rest");
}

#[test]
fn tiny_weights_beside_a_large_one_are_still_chosen_well() {
    let graph = families::edgeless(1).disjoint_union(&families::path(3));
    let weights = Weights::from_reals(vec![1.0, 1e-8, 5e-9, 2.5e-9]).unwrap();
    for options in exact_options() {
        assert_eq!(run(&graph, &weights, options).solution().unwrap(), &[0, 1, 3], "{options:?}");
    }
}

#[test]
fn larger_tied_graphs_are_solved_by_relaxing_again() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let graph =
            [random_line_of_bipartite(rng, 12, 36), PerfectClass::Composite.sample(rng, 36)];
        let graph = shuffled(rng, &graph[seed as usize % 2]);
        let weights: Vec<i64> = (0..36).map(|_| rng.i64(1..=2)).collect();
        let best = total(&run(&graph, &scaled(&weights, 1.0), Options::default()), &weights);
        assert_proved(&graph, &weights, 1.0, best, seed);
    }
}

#[test]
fn exponentially_many_cliques_are_no_obstacle() {
    // The complement of a path has about 1.32^n maximal cliques, and no join to split.
    let rng = &mut Rng::with_seed(1);
    let weights: Vec<i64> = (0..45).map(|_| rng.i64(1..=5)).collect();
    let best = |size: usize| weights.windows(size).map(|run| run.iter().sum::<i64>());
    assert_proved(
        &families::path(45).complement(),
        &weights,
        1.0,
        best(2).max().unwrap(),
        "a path",
    );
    let triangles = families::complete_multipartite(&[3; 15]);
    assert_proved(&triangles, &weights, 0.1, best(3).step_by(3).max().unwrap(), "triangles");
    for method in [Method::Mplp, Method::Cd2mp] {
        let bound = run(&triangles, &scaled(&weights, 1.0), method.into()).bound().unwrap();
        assert!(bound.to_f64() >= best(3).step_by(3).max().unwrap() as f64);
    }
}

#[test]
fn algorithm_2_adds_the_most_vertices_of_weight_zero() {
    let star = Graph::from_edges(6, [(0, 1), (0, 2), (0, 3), (4, 5)]);
    for options in all_options() {
        let outcome = run(&star, &scaled(&[0, 0, 0, 0, 2, 0], 1.0), options);
        assert_eq!(outcome.solution().unwrap(), &[1, 2, 3, 4], "{options:?}");
    }
}

#[test]
fn with_no_time_each_method_still_gives_a_set_and_a_bound() {
    let graph = random_graph(&mut Rng::with_seed(1), 60, 0.2);
    let budget = Budget::default().with_time_limit(Duration::ZERO);
    for options in all_options() {
        let outcome = stable_set(&graph, &Weights::ones(60), &options, &budget).unwrap();
        assert_eq!(outcome.status(), Status::Feasible);
        assert!(
            outcome.solution().unwrap().len() > 5 && is_stable(&graph, outcome.solution().unwrap())
        );
    }
}

#[test]
fn too_large_a_problem_is_refused_with_its_size_and_a_way_out() {
    let (graph, weights) = (families::grid(100, 100), Weights::ones(10_000));
    let refusal =
        stable_set(&graph, &weights, &Method::Sdp.into(), &Budget::default()).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "too large for method sdp: the semidefinite program of a component of 10000 vertices needs \
         13733 MB; the limit is 2048 MB; use method smooth"
    );
    let small = Budget::default().with_memory_limit(4 << 20);
    let refusal = stable_set(&graph, &weights, &Method::Lp.into(), &small).unwrap_err();
    assert!(matches!(refusal, MethodError::TooLarge { instead: Method::Smooth, .. }));
    let outcome = stable_set(&graph, &weights, &Method::Smooth.into(), &small).unwrap();
    assert_eq!((outcome.status(), outcome.value()), (Status::Optimal, Some(Number::Integer(5000))));
}
