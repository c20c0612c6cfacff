use approx::assert_abs_diff_eq;
use nmrf_core::{Budget, Weights};
use nmrf_graph::{Graph, families};
use nmrf_sdp::nalgebra::DVector;
use nmrf_sdp::{Options, SdpSolver, Theta, ThetaError, theta, theta_metered};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::random_graph;

use crate::{assert_holds, run};

/// Checks both ends of the interval with nalgebra's eigenvalues.
fn assert_proved(graph: &Graph, weights: &[f64], found: &Theta) {
    let matrix = found.primal_matrix();
    let roots = DVector::from_iterator(weights.len(), weights.iter().map(|weight| weight.sqrt()));
    assert_abs_diff_eq!(matrix.trace(), 1.0, epsilon = 1e-12);
    assert!(
        graph.edges().all(|edge| matrix[edge] == 0.0)
            && matrix.symmetric_eigenvalues().min() > -1e-13
    );
    assert!(roots.dot(&(matrix * &roots)) >= found.lower);
    for part in &found.components {
        let free = &part.dual - &part.roots * part.roots.transpose();
        for (i, j) in (0..free.nrows()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            assert!(
                graph.has_edge(part.vertices[i], part.vertices[j]) || free[(i, j)].abs() < 1e-13
            );
        }
        assert!(part.dual.symmetric_eigenvalues().max() <= part.upper);
    }
    assert!(found.components.iter().map(|part| part.upper).sum::<f64>() <= found.upper);
}

#[test]
fn the_interval_holds_however_early_the_work_stops() {
    let budget = Budget::default();
    for (seed, solver) in (0..48).zip(SdpSolver::ALL.iter().copied().cycle()) {
        if !SdpSolver::available().any(|available| available == solver) {
            continue;
        }
        let rng = &mut Rng::with_seed(seed);
        let graph =
            random_graph(rng, 18, 0.1 + 0.015 * seed as f64).disjoint_union(&families::hole(5));
        let weights: Vec<f64> = (0..23).map(|_| f64::from(rng.u8(..6)) / 3.0).collect();
        let typed = Weights::from_reals(weights.clone()).unwrap();
        for work in [0, 1 << 16, 1 << 18, 1 << 24] {
            let options = Options::default().with_solver(solver);
            let found = budget.meter().limited(work, |meter| {
                theta_metered(&graph, &typed, &options, 0.0, meter, &|_, _| {})
            });
            assert_proved(&graph, &weights, &found.unwrap());
        }
    }
}

#[test]
fn shares_come_from_the_diagonal_and_not_from_the_printed_formula() {
    let check = |graph: Graph, weights: &[f64], value: f64, printed: &[f64], shares: &[f64]| {
        for solver in SdpSolver::available() {
            let found = run(&graph, weights, solver);
            assert_holds(&found, value);
            assert_abs_diff_eq!(found.point.as_slice(), shares, epsilon = 1e-4);
            assert_abs_diff_eq!(
                (found.primal_matrix().column_sum() * value).as_slice(),
                printed,
                epsilon = 1e-3
            );
        }
    };
    check(families::edgeless(1), &[0.25], 0.25, &[0.25], &[1.0]);
    check(families::edgeless(2), &[1.0, 1.0], 2.0, &[2.0, 2.0], &[1.0, 1.0]);
    check(families::edgeless(2), &[1.0, 4.0], 5.0, &[3.0, 6.0], &[1.0, 1.0]);
    check(families::path(3), &[4.0, 5.0, 9.0], 13.0, &[10.0, 0.0, 15.0], &[1.0, 0.0, 1.0]);
}

#[test]
fn with_little_memory_the_equations_are_solved_without_factorising() {
    let (graph, weights) =
        (families::grid(8, 8), Weights::from_integers((1..=64).collect()).unwrap());
    let options = Options::default().with_solver(SdpSolver::Interior);
    let enough = 144 * 64 * 64;
    let within =
        |bytes| theta(&graph, &weights, &options, &Budget::default().with_memory_limit(bytes));
    assert_holds(&within(enough).unwrap(), within(1 << 30).unwrap().lower);
    assert_eq!(
        within(enough - 1),
        Err(ThetaError::TooLarge { vertices: 64, bytes: enough, limit: enough - 1 })
    );
}

#[test]
fn clarabel_is_refused_beyond_its_size_or_when_it_is_missing() {
    let options = Options::default().with_solver(SdpSolver::Clarabel);
    let refusal =
        theta(&families::hole(200), &Weights::ones(200), &options, &Budget::default()).unwrap_err();
    assert_eq!(refusal == ThetaError::Unavailable, !cfg!(feature = "clarabel-sdp"));
}
