use approx::assert_abs_diff_eq;
use nmrf_core::Budget;
use nmrf_graph::{CliqueMatrix, Graph, families};
use nmrf_lp::{CliqueLp, LpSolver, Relaxation};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{
    PerfectClass, all_maximal_cliques, heaviest_stable_weight, random_graph,
};

const UNIT: i64 = 1 << 40;

fn scaled(weights: &[i64]) -> Vec<i64> {
    weights.iter().map(|weight| weight * UNIT).collect()
}

fn relax(graph: &Graph, weights: &[i64], solver: LpSolver) -> (Vec<f64>, f64) {
    let budget = Budget::default();
    let meter = &mut budget.meter();
    let mut lp = CliqueLp::new(graph, solver, meter).unwrap();
    let Relaxation { point, bound, .. } = lp.solve(&scaled(weights), meter).unwrap();
    (point, bound as f64 / UNIT as f64)
}

fn check(graph: &Graph, weights: &[i64], point: &[f64], bound: f64) {
    for solver in LpSolver::available() {
        let found = relax(graph, weights, solver);
        assert_abs_diff_eq!(found.0[..], point[..], epsilon = 1e-6);
        assert_abs_diff_eq!(found.1, bound, epsilon = 1e-7);
    }
}

#[test]
fn the_five_cycle_is_fractional_for_some_weights_only() {
    check(&families::hole(5), &[1; 5], &[0.5; 5], 2.5);
    check(&families::hole(5), &[3, 1, 2, 1, 1], &[1.0, 0.0, 1.0, 0.0, 0.0], 5.0);
}

#[test]
fn isolated_vertices_are_bounded_and_triangles_count_once() {
    let graph = families::complete(3).disjoint_union(&families::edgeless(1));
    check(&graph, &[2, 1, 1, 4], &[1.0, 0.0, 0.0, 1.0], 6.0);
    for solver in LpSolver::available() {
        assert_abs_diff_eq!(relax(&families::complete(3), &[1; 3], solver).1, 1.0, epsilon = 1e-7);
    }
    check(&families::edgeless(0), &[], &[], 0.0);
}

#[test]
fn the_chordal_example_of_the_slides() {
    let graph = Graph::from_edges(6, [(0, 1), (1, 2), (2, 3), (2, 4), (3, 4), (3, 5), (4, 5)]);
    check(&graph, &[1, 2, 3, 4, 5, 6], &[1.0, 0.0, 1.0, 0.0, 0.0, 1.0], 10.0);
    assert_abs_diff_eq!(relax(&graph, &[1; 6], LpSolver::default()).1, 3.0, epsilon = 1e-7);
}

#[test]
fn at_a_tie_only_simplex_is_integral() {
    for (graph, weights) in [(families::path(2), &[1, 1][..]), (families::path(4), &[1, 2, 2, 1])] {
        for solver in LpSolver::available() {
            let point = relax(&graph, weights, solver).0;
            let integral = point.iter().all(|share| (share - share.round()).abs() < 1e-6);
            assert_eq!(integral, solver != LpSolver::Clarabel, "{solver}: {point:?}");
        }
    }
}

#[test]
fn one_listing_serves_many_weightings() {
    let budget = Budget::default();
    let meter = &mut budget.meter();
    for solver in LpSolver::available() {
        for (seed, class) in (0..40).zip(PerfectClass::ALL.into_iter().cycle()) {
            let rng = &mut Rng::with_seed(seed);
            let graph = class.sample(rng, 11);
            let mut lp = CliqueLp::new(&graph, solver, meter).unwrap();
            let mut weights: Vec<i64> = (0..11).map(|_| rng.i64(-1..=4)).collect();
            for _ in 0..5 {
                weights[rng.usize(..11)] = rng.i64(-1..=9);
                let bound = lp.solve(&scaled(&weights), meter).unwrap().bound;
                let excess = bound - heaviest_stable_weight(&graph, &weights) * UNIT;
                assert!((0..UNIT >> 20).contains(&excess), "{solver}, seed {seed}");
            }
        }
    }
}

#[test]
fn three_to_the_twenty_cliques_are_generated_on_demand() {
    let graph = families::complete_multipartite(&[3; 20]);
    let rng = &mut Rng::with_seed(3);
    let weights: Vec<i64> = (0..60).map(|_| rng.i64(1..100)).collect();
    let best = weights.chunks(3).map(|part| part.iter().sum::<i64>()).max().unwrap();
    for solver in LpSolver::available() {
        assert_abs_diff_eq!(relax(&graph, &weights, solver).1, best as f64, epsilon = 1e-5);
    }
}

#[test]
fn a_required_clique_keeps_its_bonus_out_of_the_objective() {
    let budget = Budget::default();
    let meter = &mut budget.meter();
    let (graph, bonus) = (families::path(3), 1 << 58);
    for solver in LpSolver::available() {
        let mut lp = CliqueLp::new(&graph, solver, meter).unwrap();
        lp.require(&[0, 1], bonus);
        let bound = lp.solve(&[bonus + 10, bonus + 25, 20], meter).unwrap().bound;
        assert!((0..=2).contains(&(bound - bonus - 30)), "{solver}");

        // Two adjacent vertices cannot both be required, and the bound shows it.
        let mut lp = CliqueLp::new(&graph, solver, meter).unwrap();
        lp.require(&[0], bonus);
        lp.require(&[1], bonus);
        assert!(lp.solve(&[bonus, bonus, 0], meter).unwrap().bound < bonus + bonus / 2);
    }
}

#[test]
fn covers_hold_every_edge_and_any_prices_give_a_bound() {
    let budget = Budget::default();
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let graph = random_graph(rng, seed as usize % 12, 0.5);
        let cliques = CliqueMatrix::covering_edges(&graph, &mut budget.meter()).unwrap();
        let members = |clique: &[u32]| clique.iter().map(|&v| v as usize).collect::<Vec<_>>();
        assert!(cliques.iter().all(|clique| graph.is_clique(&members(clique))));
        let of = cliques.transposed();
        assert!(graph.edges().all(|(u, v)| of.clique(u).iter().any(|c| of.clique(v).contains(c))));
        let weights: Vec<i64> = (0..graph.vertex_count()).map(|_| rng.i64(-2..9)).collect();
        let prices: Vec<i64> = cliques.iter().map(|_| rng.i64(-3..6)).collect();
        assert!(cliques.bound(&weights, |c| prices[c]) >= heaviest_stable_weight(&graph, &weights));
    }
}

#[test]
fn the_listing_has_every_maximal_clique_once() {
    for (seed, class) in (0..400).zip(PerfectClass::ALL.into_iter().cycle()) {
        let graph = class.sample(&mut Rng::with_seed(seed), 2 + seed as usize % 9);
        let listing =
            CliqueMatrix::maximal(&graph, 1000, &mut Budget::default().meter()).unwrap().unwrap();
        let members = |clique: &[u32]| clique.iter().map(|&vertex| vertex as usize).collect();
        let mut cliques: Vec<Vec<usize>> = listing.iter().map(members).collect();
        cliques.iter_mut().for_each(|clique| clique.sort_unstable());
        cliques.sort();
        assert_eq!(cliques, all_maximal_cliques(&graph), "seed {seed}");
    }
}

#[test]
fn edges_alone_leave_a_triangle_fractional() {
    let (triangle, mut edges) = (families::complete(3), CliqueMatrix::new(3));
    triangle.edges().for_each(|(u, v)| edges.push([u, v]));
    for (complete, bound) in [(true, 1.5), (false, 1.0)] {
        let mut lp = CliqueLp::with_cliques(&triangle, &edges, complete, LpSolver::default());
        let found = lp.solve(&[UNIT; 3], &mut Budget::default().meter()).unwrap();
        assert_abs_diff_eq!(found.bound as f64 / UNIT as f64, bound, epsilon = 1e-7);
    }
}
