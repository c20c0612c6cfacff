use std::f64::consts::PI;

use nmrf_graph::{Graph, families};
use nmrf_sdp::SdpSolver;
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{PerfectClass, chromatic_number, heaviest_stable_weight, random_graph};

use crate::{assert_holds, run};

fn check(graph: &Graph, value: f64) {
    for solver in SdpSolver::available() {
        assert_holds(&run(graph, &vec![1.0; graph.vertex_count()], solver), value);
    }
}

#[test]
fn odd_holes_and_antiholes_have_lovasz_values() {
    for order in [5, 7, 9, 15] {
        let cosine = (PI / order as f64).cos();
        check(&families::hole(order), order as f64 * cosine / (1.0 + cosine));
        check(&families::antihole(order), (1.0 + cosine) / cosine);
    }
}

#[test]
fn petersen_and_paley_graphs_have_their_known_values() {
    check(&families::complete(5).line_graph().complement(), 4.0);
    let squares: Vec<usize> = (1..29).map(|root| root * root % 29).collect();
    let edges: Vec<_> =
        (0..29).flat_map(|u| squares.iter().map(move |step| (u, (u + step) % 29))).collect();
    check(&Graph::from_edges(29, edges), 29_f64.sqrt());
}

#[test]
fn trivial_graphs_are_not_special() {
    check(&families::edgeless(0), 0.0);
    check(&families::edgeless(7), 7.0);
    check(&families::complete(6), 1.0);
    check(&families::path(4), 2.0);
    assert!(run(&families::path(4), &[1.0; 4], SdpSolver::Native).upper >= 2.0);
    assert_holds(&run(&families::path(3), &[0.0, -1.0, 0.0], SdpSolver::Native), 0.0);
}

#[test]
fn theta_of_the_complement_lies_between_the_clique_and_chromatic_numbers() {
    let mut strictly = 0;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (order, density) = (rng.usize(5..=12), 0.2 + 0.6 * rng.f64());
        let graph = random_graph(rng, order, density);
        let clique = heaviest_stable_weight(&graph.complement(), &vec![1; order]) as f64;
        let colors = chromatic_number(&graph) as f64;
        let found = run(&graph.complement(), &vec![1.0; order], SdpSolver::Native);
        assert!(clique <= found.upper && found.lower <= colors, "seed {seed}");
        assert!(found.upper - found.lower <= 1e-6 * found.lower, "seed {seed}");
        strictly += usize::from(clique < found.lower && found.upper < colors);
    }
    assert!(strictly > 0);
}

#[test]
fn on_perfect_graphs_theta_is_the_heaviest_stable_set() {
    for (seed, class) in (0..160).zip(PerfectClass::ALL.into_iter().cycle()) {
        let rng = &mut Rng::with_seed(seed);
        let graph = class.sample(rng, 14);
        let weights: Vec<i64> =
            (0..14).map(|_| rng.i64(-1..=[2, 1000][seed as usize / 8 % 2])).collect();
        let reals: Vec<f64> = weights.iter().map(|&weight| weight as f64).collect();
        for solver in SdpSolver::available().filter(|&solver| solver != SdpSolver::Admm) {
            assert_holds(
                &run(&graph, &reals, solver),
                heaviest_stable_weight(&graph, &weights) as f64,
            );
        }
    }
}

#[test]
fn the_engines_agree_on_random_graphs() {
    for seed in 0..12 {
        let graph =
            random_graph(&mut Rng::with_seed(seed), 24, [0.15, 0.5, 0.85][seed as usize % 3]);
        let found: Vec<_> =
            SdpSolver::available().map(|solver| run(&graph, &[1.0; 24], solver)).collect();
        let lower = found.iter().map(|theta| theta.lower).fold(0.0, f64::max);
        found.iter().for_each(|theta| assert_holds(theta, lower));
    }
}

#[test]
fn the_scale_of_the_weights_does_not_matter() {
    for unit in [1e-270, 1e-9, 1e18, 1e300] {
        assert_holds(&run(&families::hole(5), &[unit; 5], SdpSolver::Native), unit * 5_f64.sqrt());
    }
    assert_holds(&run(&families::path(3), &[1e-200, 1.0, 1e-200], SdpSolver::Native), 1.0);
}

#[test]
fn a_weighted_rooks_graph_is_an_assignment_problem() {
    // Products of increasing numbers are best matched along the diagonal.
    let weights: Vec<f64> = (0..144).map(|at| ((at / 12 + 1) * (at % 12 + 1)) as f64).collect();
    assert_holds(&run(&families::rook(12, 12), &weights, SdpSolver::Native), 650.0);
}

#[test]
fn a_graph_with_too_many_edges_for_their_equations_is_solved() {
    assert_holds(
        &run(&families::complete_multipartite(&[70, 70]), &[1.0; 140], SdpSolver::Native),
        70.0,
    );
}
