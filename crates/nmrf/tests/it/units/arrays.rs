//! Grids, matchings and graphs, whose weights take no detour through a model.

use nmrf::graph::Graph;
use nmrf::{Budget, EdgeWeights, Grid, GridSolver, Matching, Options, Status, Unit, Weights};
use nmrf_testkit::Rng;
use nmrf_testkit::families::grid_edges;
use nmrf_testkit::models::assignments;

use super::disguise::{UNITS, exact, in_units};
use super::stopped;

/// Each unit with each size of constant, some times over, and a generator for each.
fn settings() -> impl Iterator<Item = (f64, f64, Rng)> {
    let pairs =
        UNITS.into_iter().flat_map(|unit| [0.0, 1e7, 1e10, 1e13].map(|large| (unit, large)));
    pairs.cycle().zip(0..112).map(|((unit, large), seed)| (unit, large, Rng::with_seed(seed)))
}

#[test]
fn grids_keep_their_optimum() {
    for (unit, large, mut rng) in settings() {
        let mut costs = Vec::new();
        for _ in 0..9 {
            let constant = large * rng.f64();
            costs.extend([(); 2].map(|()| unit * (constant + rng.f64())));
        }
        let weight = unit * 0.3 * rng.f64();
        let cost = |costs: &[f64], labels: &[usize]| -> i128 {
            let cuts = grid_edges(3).filter(|&[u, v]| labels[u] != labels[v]).count() as i128;
            let unaries = (0..9).map(|cell| exact(costs[2 * cell + labels[cell]], unit));
            cuts * exact(weight, unit) + unaries.sum::<i128>()
        };
        let best =
            |costs: &[f64]| assignments(&[2; 9]).min_by_key(|labels| cost(costs, labels)).unwrap();
        let assert_best = |costs: &[f64], outcome: nmrf::Outcome<Vec<usize>>| {
            assert_eq!(outcome.status(), Status::Optimal, "{unit} {large}");
            let loss = cost(costs, outcome.solution().unwrap()) - cost(costs, &best(costs));
            assert!(in_units(loss, unit) < 1e-3, "{unit} {large}");
        };
        let grid = Grid::new(&[3, 3], 2, Unit::Cost, &costs, EdgeWeights::Uniform(weight)).unwrap();
        assert_best(&costs, grid.solve(&Options::default(), &Budget::default()).unwrap());
        let start = best(&costs);
        let held = grid.solve(&Options::default().with_start(&start), &stopped()).unwrap();
        assert_eq!(cost(&costs, held.solution().unwrap()), cost(&costs, &start));

        let (mut solver, mut changed) = (GridSolver::new(grid, Options::default()), costs.clone());
        for cell in 0..4 {
            assert_best(&changed, solver.solve(&Budget::default()).unwrap());
            changed[2 * cell..][..2].fill_with(|| unit * rng.f64());
            solver.set_unary(cell, &changed[2 * cell..][..2]).unwrap();
        }
    }
}

#[test]
fn negligible_weights_across_an_edge_leave_a_grid_to_its_cut() {
    let pixels = Vec::from_iter((0..64).map(|cell| if cell % 8 < 4 { 0.1 } else { 0.8 }));
    let costs = Vec::from_iter(pixels.iter().flat_map(|&pixel| [pixel, 1.0 - pixel]));
    let across = Vec::from_iter((0..64).map(|cell| if cell % 8 == 3 { 1e-30 } else { 0.7 }));
    let axes: [&[f64]; 2] = [&[0.7; 64], &across];
    let grid = Grid::new(&[8, 8], 2, Unit::Cost, &costs, EdgeWeights::PerEdge(&axes)).unwrap();
    let outcome = grid.solve(&Options::default(), &Budget::default()).unwrap();
    assert_eq!((outcome.status(), outcome.route()), (Status::Optimal, &[nmrf::Stage::MinCut][..]));
}

#[test]
fn matchings_keep_their_optimum() {
    for (unit, large, mut rng) in settings() {
        let (rows, columns, is_optional) =
            (rng.usize(3..=5), rng.usize(4..=5), rng.usize(..4) == 0);
        let by_row = Vec::from_iter(
            (0..rows).map(|_| if rows <= columns { large * rng.f64() } else { large }),
        );
        let by_column = Vec::from_iter(
            (0..columns).map(|_| if rows >= columns { large * rng.f64() } else { 0.0 }),
        );
        let mut score =
            |at: usize| unit * (by_row[at / columns] + by_column[at % columns] + rng.f64());
        let mut scores = Vec::from_iter((0..rows * columns).map(&mut score));
        scores[rng.usize(..rows * columns)] = -1e20 * unit;
        let total = |pairs: &[(usize, usize)]| -> i128 {
            pairs.iter().map(|&(row, column)| exact(scores[row * columns + column], unit)).sum()
        };
        let domains = vec![columns + 1; rows];
        let choices = assignments(&domains).filter_map(|chosen| {
            let pairs =
                Vec::from_iter(chosen.into_iter().enumerate().filter(|pair| pair.1 < columns));
            let is_matching = (0..pairs.len()).all(|a| (0..a).all(|b| pairs[a].1 != pairs[b].1));
            (is_matching && (is_optional || pairs.len() == rows.min(columns)))
                .then(|| total(&pairs))
        });
        let matching = Matching::new(rows, columns, Unit::LogPotential, &scores).unwrap();
        let outcome =
            if is_optional { matching.optional() } else { matching }.solve(&Budget::default());
        let loss = in_units(choices.max().unwrap() - total(outcome.solution().unwrap()), unit);
        match outcome.status() {
            Status::Optimal => assert!(loss < 1e-3, "{unit} {large} loses {loss}"),
            _ => assert!(is_optional && large > 0.0, "{unit} {large}"),
        }
    }
}

#[test]
fn graphs_keep_their_optimum() {
    for (unit, large, mut rng) in settings() {
        let pairs = (0..12).flat_map(|u| (0..u).map(move |v| (u, v)));
        let (edges, others): (Vec<_>, Vec<_>) = pairs.partition(|_| rng.f64() < 0.35);
        let reals = Vec::from_iter((0..12).map(|_| unit * (large + rng.f64())));
        let total =
            |set: &[usize]| set.iter().map(|&vertex| exact(reals[vertex], unit)).sum::<i128>();
        let stable = assignments(&[2; 12])
            .filter(|is_in| edges.iter().all(|&(u, v)| is_in[u] + is_in[v] < 2));
        let best = stable
            .map(|is_in| total(&Vec::from_iter((0..12).filter(|&v| is_in[v] == 1))))
            .max()
            .unwrap();

        let [graph, complement] =
            [&edges, &others].map(|edges| Graph::from_edges(12, edges.iter().copied()));
        let (weights, budget) = (Weights::from_reals(reals.clone()).unwrap(), Budget::default());
        let solved = [
            nmrf::mwss::stable_set(&graph, &weights, &Default::default(), &budget).unwrap(),
            nmrf::mwss::clique(&complement, &weights, &budget),
        ];
        let by_lp =
            nmrf::mwss::stable_set(&graph, &weights, &nmrf::mwss::Method::Lp.into(), &budget);
        let with_proof =
            nmrf::stable_set_with_proof(&graph, &weights, &budget).map(|found| found.0);
        for outcome in &solved {
            assert!(outcome.status() == Status::Optimal || large > 1e10, "{unit} {large}");
        }
        for outcome in solved.into_iter().chain(by_lp).chain(with_proof) {
            let loss = in_units(best - total(outcome.solution().unwrap()), unit);
            assert!(
                outcome.status() != Status::Optimal || loss < 1e-3,
                "{unit} {large} loses {loss}"
            );
        }
    }
}
