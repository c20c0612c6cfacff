//! The entry points that take models and arrays.

use std::sync::Arc;

use anyhow::Context;
use nmrf::compile::{self, compile, log_sparse};
use nmrf::flow::{Bipartite, Edge, MinCut};
use nmrf::io::ModelFormat::{Bif, Cfn, Lg, Qpbo, Uai, Wcnf, Wcsp, XmlBif};
use nmrf::io::{Conversion, ModelOptions, read_model};
use nmrf::message::{BMatching, DualAscent, max_product, sum_product};
use nmrf::mwss::Method;
use nmrf::solver::Network;
use nmrf::{
    BeliefOptions, Budget, EdgeWeights, Evidence, Grid, Inference, LabelDistance, MarginalMethod,
    Matching, Model, Options, Unit, explain, map, map_by_stable_set,
};
use nmrf_map::{Annealing, CutSearch};
use nmrf_reduce::{Lift, MiniBuckets, Planner, eliminate, simplify};
use nmrf_search::Search;

use super::cases::Cases;
use super::inputs::*;

pub fn add(cases: &mut Cases) {
    facade(cases);
    queries(cases);
    arrays(cases);
    parts(cases);
    files(cases);
}

fn files(cases: &mut Cases) {
    let read = |file: &str| Ok(read_model(file, &ModelOptions::default())?);
    for file in
        ["in.uai", "in.uai.gz", "in.uai.xz", "in.LG", "in.bif", "in.xmlbif", "in.wcsp", "in.cfn"]
    {
        cases.on(NETWORK, if file.ends_with('z') { 1000 } else { 10_000 }).read(
            "io::read_model",
            file,
            read,
        );
    }
    cases.on(BALANCED, 10_000).read("io::read_model", "in.wcnf", read).read(
        "io::read_model",
        "in.qpbo",
        read,
    );
    for format in [Uai, Lg, Bif, XmlBif, Wcsp, Cfn, Wcnf, Qpbo] {
        let family = if matches!(format, Wcnf | Qpbo) { BALANCED } else { NETWORK };
        cases
            .on(family, 10_000)
            .call(&format!("io::Conversion::write, {format}"), move |model, _| {
                Ok(Conversion::new(&model, format)?.write(std::io::sink())?)
            });
    }
}

fn facade(cases: &mut Cases) {
    for (family, usual) in
        [(IMAGE, 10_000), (NETWORK, 10_000), (BALANCED, 20_000), (BLOCKS, 5000), (SPIN_GLASS, 400)]
    {
        cases
            .on(family, usual)
            .call("map", |model, budget| {
                Ok(map(&model, &Evidence::new(), &Options::default(), budget))
            })
            .call("explain", |model, budget| Ok(explain(&model, &Evidence::new(), budget)));
    }
    cases.on(IMAGE, 2500).call("map_with_proof, proof::check", |model, budget| {
        let (_, proof) =
            nmrf::map_with_proof(&model, &Evidence::new(), &Options::default(), budget);
        Ok(nmrf::proof::check(&model, &Evidence::new(), &proof.to_bytes()[..], budget)?)
    });
    cases.on(BALANCED, 20_000).call("map_by_stable_set", |model, budget| {
        Ok(map_by_stable_set(&model, &Evidence::new(), &Method::Auto.into(), budget)?)
    });
    cases
        .on(NETWORK, 10_000)
        .call("marginals, Exact", |model, budget| marginals(&model, MarginalMethod::Exact, budget));
    cases
        .on(FERROMAGNET, 1000)
        .call("marginals, Bethe", |model, budget| marginals(&model, MarginalMethod::Bethe, budget));
}

/// Those that ask about an answer are timed with finding it.
fn queries(cases: &mut Cases) {
    let best =
        |model: &Model, budget: &Budget| map(model, &Evidence::new(), &Options::default(), budget);
    for (family, usual) in [(IMAGE, 10_000), (NETWORK, 3000)] {
        cases
            .on(family, usual)
            .call("ranking, top 10", |model, budget| {
                Ok(nmrf::ranking(&model, &Evidence::new(), &Options::default(), budget)
                    .top(10)
                    .count())
            })
            .call("proved_states", move |model, budget| {
                Ok(nmrf::proved_states(&model, &Evidence::new(), &best(&model, budget), budget))
            })
            .call("Solver::solve, and after 10 changes", solve_and_change);
    }
    cases
        .on(NETWORK, 3000)
        .call("log_posterior", move |model, budget| {
            nmrf::log_posterior(&model, &Evidence::new(), &best(&model, budget), budget)
                .context("no posterior")
        })
        .call("conflict, all observed", |model, budget| {
            let mut evidence = Evidence::new();
            (0..model.variable_count())
                .try_for_each(|variable| evidence.observe(&model, variable, 0))?;
            Ok(nmrf::conflict(&model, &evidence, budget))
        });
    cases.on(BLOBS, 100_000).call("GridSolver::solve, and after 10 changes", |costs, budget| {
        let mut solver = nmrf::GridSolver::new(grid(&costs, 2)?, Options::default());
        _ = solver.solve(budget)?;
        for cell in 0..10 {
            solver.set_unary(cell, &[1.0, 0.0])?;
            _ = solver.solve(budget)?;
        }
        Ok(())
    });
}

fn solve_and_change(model: Model, budget: &Budget) -> anyhow::Result<nmrf::Solver> {
    let mut solver = nmrf::Solver::new(model, Options::default());
    _ = solver.solve(budget);
    for variable in 0..10 {
        let costs = (0..solver.model().domains()[variable]).map(|state| state as f64);
        solver.set_unary(variable, Unit::Cost, &Vec::from_iter(costs))?;
        _ = solver.solve(budget);
    }
    Ok(solver)
}

fn marginals(model: &Model, method: MarginalMethod, budget: &Budget) -> anyhow::Result<Inference> {
    Ok(nmrf::marginals(model, &Evidence::new(), &method.into(), budget)?)
}

fn grid(costs: &[f64], labels: usize) -> anyhow::Result<Grid<'_>> {
    let side = (costs.len() / labels).isqrt();
    let costs = &costs[..side * side * labels];
    Ok(Grid::new(&[side; 2], labels, Unit::Cost, costs, EdgeWeights::Uniform(0.3))?)
}

fn matching(gains: &[f64]) -> anyhow::Result<Matching<'_>> {
    Ok(Matching::new(gains.len().isqrt(), gains.len().isqrt(), Unit::LogPotential, gains)?)
}

/// An integer in proportion to a number near one.
fn integer(number: f64) -> i64 {
    (1e6 * number) as i64
}

fn arrays(cases: &mut Cases) {
    cases
        .on(BLOBS, 100_000)
        .call("Grid::solve", |costs, budget| {
            Ok(grid(&costs, 2)?.solve(&Options::default(), budget)?)
        })
        .call("Grid::to_model", |costs, _| Ok(grid(&costs, 2)?.to_model()?))
        .call("flow::MinCut::solve", |costs, budget| {
            let edges = nmrf_testkit::families::grid_edges((costs.len() / 2).isqrt());
            let edges =
                Vec::from_iter(edges.map(|ends| Edge { ends, capacities: [integer(0.3); 2] }));
            let mut cut = MinCut::new(costs.len() / 2, edges);
            for (pixel, own) in costs.chunks(2).enumerate() {
                cut.add_terminals(pixel, integer(own[0]), integer(own[1]));
            }
            Ok(cut.solve(&mut budget.meter())?)
        });
    cases.on(SQUARE, 40_000).call("Grid::solve, 4 labels, Linear", |costs, budget| {
        Ok(grid(&costs, 4)?
            .with_distance(LabelDistance::Linear)?
            .solve(&Options::default(), budget)?)
    });
    cases
        .on(SQUARE, 400_000)
        .call("Matching::solve", |gains, budget| Ok(matching(&gains)?.solve(budget)))
        .call("Matching::solve, capacities 5", |gains, budget| {
            let capacities = vec![5; gains.len().isqrt()];
            Ok(matching(&gains)?
                .optional()
                .with_capacities(&capacities, &capacities)?
                .solve(budget))
        })
        .call("flow::Bipartite::solve, degree 8", |gains, budget| {
            let side = gains.len() / 16;
            let pair = |(at, own): (usize, &[f64])| {
                (at / 8, (own[0] * side as f64) as usize, integer(own[1]))
            };
            let pairs = gains.chunks(2).take(8 * side).enumerate().map(pair);
            Bipartite::sparse(side, side, pairs).solve(&mut budget.meter()).context("no matching")
        });
    cases.on(SQUARE, 10_000).call("message::BMatching::max_product", |gains, budget| {
        let side = gains.len().isqrt();
        let edges = Vec::from_iter(
            gains.iter().enumerate().map(|(at, &gain)| (at / side, at % side, gain)),
        );
        Ok(BMatching::new([&vec![2; side]; 2], &edges)?.max_product(usize::MAX, budget))
    });
    cases.on(SQUARE, 400).call("compile::log_sparse", |scores, budget| {
        Ok(log_sparse(&[scores.len().isqrt(); 2], &scores, budget)?)
    });
}

fn network(model: &Model) -> Network {
    Network::from_model(model, &Evidence::new()).0
}

/// The crates below the facade. Those that work on a `Network` are timed with making it.
fn parts(cases: &mut Cases) {
    cases
        .on(IMAGE, 10_000)
        .call("solver::Network::from_model", |model, _| Ok(network(&model)))
        .call("compile::compile", |model, budget| {
            Ok(compile(&model, &Evidence::new(), &compile::Options::default(), budget)?)
        })
        .call("message::sum_product", |model, budget| {
            Ok(sum_product(&model, &Evidence::new(), &BeliefOptions::default(), budget)?)
        })
        .call("message::max_product, 20 sweeps", |model, budget| {
            Ok(max_product(
                &model,
                &Evidence::new(),
                &BeliefOptions::default().with_most_sweeps(20),
                budget,
            )?)
        })
        .call("message::DualAscent, 20 sweeps", |model, budget| {
            let (network, quantization) = Network::from_model(&model, &Evidence::new());
            let (mut ascent, meter) = (DualAscent::new(network), &mut budget.meter());
            (0..20).try_for_each(|_| ascent.sweep(quantization.goal().threshold(), meter))?;
            Ok(ascent.decode(meter))
        })
        .call("nmrf_map::Annealing::polish", |model, budget| {
            let start = vec![0; model.variable_count()];
            Ok(Annealing::new(Arc::new(network(&model)))
                .polish(&start, &mut budget.meter())
                .to_vec())
        })
        .call("nmrf_reduce::MiniBuckets::new", |model, budget| {
            let order = Vec::from_iter(0..model.variable_count());
            Ok(MiniBuckets::new(&network(&model), &order, 64, &mut budget.meter())?)
        });
    cases
        .on(NETWORK, 10_000)
        .call("nmrf_reduce::simplify", |model, budget| {
            Ok(simplify(network(&model), &mut budget.meter()))
        })
        .call("nmrf_reduce::Planner, eliminate", |model, budget| {
            let (network, mut planner, meter) =
                (network(&model), Planner::default(), &mut budget.meter());
            planner.advance(&network, f64::INFINITY, meter);
            Ok(eliminate(
                network,
                &planner.best().context("no plan")?.order,
                &mut Lift::default(),
                meter,
            ))
        });
    cases.on(SPIN_GLASS, 400).call("nmrf_search::Search, nmrf_map::CutSearch", |model, budget| {
        let (network, quantization) = Network::from_model(&model, &Evidence::new());
        let bound = network.constant;
        let mut search =
            Search::new(CutSearch::root(Arc::new(network), false), quantization.goal(), bound);
        search.run(&mut budget.meter(), &|_, _| {});
        Ok(search.into_bracket())
    });
}
