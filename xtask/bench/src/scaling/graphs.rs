//! The entry points that take graphs.

use std::io;
use std::ops::ControlFlow;

use anyhow::{Context, ensure};
use nmrf::graph::{self, Class, Graph, ModuleTree, Perfection, algo, polynomial};
use nmrf::io::{GraphFormat, read_graph, write_graph};
use nmrf::lp::{CliqueLp, LpSolver};
use nmrf::mwss::{self, Kernel, Method, Rule};
use nmrf::{Budget, sdp};

use super::cases::Cases;
use super::inputs::*;
use crate::input::Weighted;

pub fn add(cases: &mut Cases) {
    files(cases);
    structure(cases);
    perfection(cases);
    stable_sets(cases);
}

fn files(cases: &mut Cases) {
    let read = |file: &str| Ok(read_graph(file, None)?);
    let write = |format| {
        move |own: Weighted, _: &Budget| {
            Ok(write_graph(io::sink(), format, &own.graph, &own.weights)?)
        }
    };
    cases
        .on(HUBS, 50_000)
        .read("io::read_graph", "in.dimacs", read)
        .read("io::read_graph", "in.metis", read)
        .read("io::read_graph", "in.s6", read)
        .call("io::write_graph, DIMACS", write(GraphFormat::Dimacs))
        .call("io::write_graph, METIS", write(GraphFormat::Metis))
        .call("io::write_graph, sparse6", write(GraphFormat::Sparse6));
    cases
        .on(DENSE, 200_000)
        .read("io::read_graph", "in.g6", read)
        .call("io::write_graph, graph6", write(GraphFormat::Graph6));
}

fn go_on(_: &[usize]) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn structure(cases: &mut Cases) {
    cases
        .on(GEOMETRIC, 30_000)
        .call("Graph::from_edges", |own, _| {
            Ok(Graph::from_edges(own.graph.vertex_count(), own.graph.edges()))
        })
        .call("Graph::line_graph", |own, _| Ok(own.graph.line_graph()))
        .call("graph::components", |own, _| Ok(graph::components(&own.graph)))
        .call("graph::co_components", |own, _| Ok(graph::co_components(&own.graph)))
        .call("graph::blocks", |own, _| Ok(graph::blocks(&own.graph)))
        .call("graph::ModuleTree::new", |own, budget| Ok(ModuleTree::new(&own.graph, budget)?))
        .call("graph::holes, up to 5 vertices", |own, budget| {
            Ok(graph::holes(&own.graph, ..=5, budget, go_on)?)
        })
        .call("graph::algo::blocks, from petgraph", |own, _| {
            Ok(algo::blocks(&own.graph.to_petgraph(|_| ())))
        });
    cases
        .on(HUBS, 30_000)
        .call("graph::degeneracy_order", |own, _| Ok(graph::degeneracy_order(&own.graph)))
        .call("graph::maximal_cliques", |own, budget| {
            Ok(graph::maximal_cliques(&own.graph, budget, go_on)?)
        })
        .call("graph::count_maximal_cliques", |own, budget| {
            Ok(graph::count_maximal_cliques(&own.graph, budget))
        });
    cases
        .on(GEOMETRIC, 1000)
        .call("graph::atoms", |own, budget| Ok(graph::atoms(&own.graph, budget)?));
    cases
        .on(GEOMETRIC, 100)
        .call("graph::find_two_join", |own, budget| Ok(graph::find_two_join(&own.graph, budget)?));
    cases.on(DENSE, 200_000).call("Graph::complement", |own, _| Ok(own.graph.complement()));
    cases.on(CO_GRID, 20_000).call("graph::antiholes, up to 6 vertices", |own, budget| {
        Ok(graph::antiholes(&own.graph, ..=6, budget, go_on)?)
    });
}

fn perfection(cases: &mut Cases) {
    for (family, usual) in
        [(CHORDAL, 30_000), (LINE, 30_000), (PERMUTATION, 100_000), (HUBS, 30_000)]
    {
        cases.on(family, usual).call("graph::recognize, and its check", |own, budget| {
            match graph::recognize(&own.graph, budget) {
                Perfection::Perfect(reason) => reason.check(&own.graph, budget)?,
                found => ensure!(found.is_perfect().is_some(), "no verdict"),
            }
            Ok(())
        });
    }
    for (class, family, usual) in [
        (Class::Bipartite, GRID, 30_000),
        (Class::LineOfBipartite, LINE, 30_000),
        (Class::Chordal, CHORDAL, 30_000),
        (Class::Comparability, PERMUTATION, 100_000),
        (Class::Cograph, COGRAPH, 100_000),
        (Class::WeaklyChordal, PERMUTATION, 2000),
    ] {
        cases
            .on(family, usual)
            .call(&format!("graph::Class::{class:?}.certify"), move |own, budget| {
                class.certify(&own.graph, budget)?.context("no certificate")
            });
    }
    cases.on(CHORDAL, 30_000).call("graph::find_hole", |own, _| Ok(graph::find_hole(&own.graph)));
    cases
        .on(LINE, 3000)
        .call("graph::find_antihole", |own, budget| Ok(graph::find_antihole(&own.graph, budget)?))
        .call("graph::find_odd_antihole", |own, budget| {
            Ok(graph::find_odd_antihole(&own.graph, budget)?)
        });
    cases
        .on(GEOMETRIC, 3000)
        .call("graph::find_odd_hole", |own, budget| Ok(graph::find_odd_hole(&own.graph, budget)?));
    cases.on(PERMUTATION, 50).call("graph::polynomial::recognize", |own, budget| {
        Ok(polynomial::recognize(&own.graph, budget))
    });
}

fn stable_sets(cases: &mut Cases) {
    for (method, family, usual) in [
        (Method::Auto, GEOMETRIC, 30_000),
        (Method::Auto, HUBS, 30_000),
        (Method::Auto, GRID, 30_000),
        (Method::Auto, LINE, 30_000),
        (Method::Auto, PERMUTATION, 100_000),
        (Method::Lp, LINE, 1000),
        (Method::Smooth, LINE, 1000),
        (Method::Mplp, LINE, 1000),
        (Method::Cd2mp, LINE, 1000),
        (Method::Sdp, PERMUTATION, 2000),
    ] {
        cases.on(family, usual).call(
            &format!("mwss::stable_set, {method:?}"),
            move |own, budget| {
                Ok(mwss::stable_set(&own.graph, &own.weights, &method.into(), budget)?)
            },
        );
    }
    cases
        .on(GEOMETRIC, 30_000)
        .call("mwss::stable_set_of_most_vertices", |own, budget| {
            Ok(mwss::stable_set_of_most_vertices(&own.graph, &own.weights, budget))
        })
        .call("mwss::Kernel::new", |own, budget| {
            Ok(Kernel::new(&own.graph, own.weights.fixed(), Rule::ALL, &mut budget.meter()))
        })
        .call("mwss::clique", |own, budget| Ok(mwss::clique(&own.graph, &own.weights, budget)));
    for (family, usual) in [(CHORDAL, 30_000), (LINE, 3000), (PERMUTATION, 100_000)] {
        cases
            .on(family, usual)
            .call("mwss::color", |own, budget| Ok(mwss::color(&own.graph, budget)))
            .call("mwss::clique_cover", |own, budget| Ok(mwss::clique_cover(&own.graph, budget)));
    }
    cases.on(GEOMETRIC, 1000).call("stable_set_with_proof", |own, budget| {
        Ok(nmrf::stable_set_with_proof(&own.graph, &own.weights, budget)?)
    });
    for solver in LpSolver::available() {
        cases.on(LINE, 1000).call(&format!("lp::CliqueLp::solve, {solver}"), move |own, budget| {
            let meter = &mut budget.meter();
            Ok(CliqueLp::new(&own.graph, solver, meter)?.solve(own.weights.fixed(), meter)?)
        });
    }
    cases.on(DENSE, 2000).call("sdp::theta", |own, budget| {
        Ok(sdp::theta(&own.graph, &own.weights, &sdp::Options::default(), budget)?)
    });
}
