use std::ops::ControlFlow;
use std::time::Duration;

use nmrf_core::{Budget, Stopped};
use nmrf_graph::{
    CliqueCount, CliqueMatrix, Graph, count_maximal_cliques, families, maximal_cliques,
};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{all_maximal_cliques, graph_where, random_graph};

use crate::{run, sorted};

fn listed(graph: &Graph) -> Vec<Vec<usize>> {
    let mut cliques = Vec::new();
    let flow = maximal_cliques(graph, &Budget::default(), |clique| {
        cliques.push(clique.to_vec());
        ControlFlow::<()>::Continue(())
    });
    assert_eq!(flow, Ok(ControlFlow::Continue(())));
    cliques.iter_mut().for_each(|clique| clique.sort_unstable());
    cliques.sort();
    cliques
}

#[test]
fn cliques_match_enumeration() {
    let mut rng = Rng::with_seed(1);
    for round in 0..600 {
        let density = rng.f64();
        let graph = random_graph(&mut rng, round % 14, density);
        assert_eq!(listed(&graph), all_maximal_cliques(&graph), "{graph:?}");
    }
}

#[test]
fn a_search_can_be_stopped_by_its_visitor_or_its_budget() {
    let (graph, budget) = (families::complete_multipartite(&[3; 40]), Budget::default());
    let first = maximal_cliques(&graph, &budget, |c| ControlFlow::Break(c.len()));
    assert_eq!(first, Ok(ControlFlow::Break(40)));
    let interrupt = nmrf_graph::Interrupt::default();
    let endless = maximal_cliques(&graph, &budget.with_interrupt(interrupt.clone()), |_| {
        interrupt.trigger();
        ControlFlow::<()>::Continue(())
    });
    assert_eq!(endless, Err(Stopped));
}

#[test]
fn wide_neighborhoods_give_the_cliques_that_petgraph_finds() {
    let mut rng = Rng::with_seed(4);
    for order in [50, 100, 170] {
        // A large clique whose members each miss part of the rest makes rows of several words.
        let graph = graph_where(order + 40, |u, v| match (u < 40, v < 40) {
            (true, true) => rng.f64() < 0.1,
            (true, false) => rng.f64() < 0.9,
            _ => true,
        });
        let theirs = petgraph::algo::maximal_cliques(&graph.to_petgraph(|_| ()));
        let theirs =
            theirs.iter().map(|set| sorted(&Vec::from_iter(set.iter().map(|v| v.index()))));
        assert_eq!(listed(&graph), sorted(&Vec::from_iter(theirs)));
    }
}

#[test]
fn counts_agree_on_any_number_of_threads() {
    let star = Graph::from_edges(100_001, (1..=100_000).map(|leaf| (0, leaf)));
    for (graph, value) in [(families::complete_multipartite(&[3; 9]), 19_683), (star, 100_000)] {
        for threads in [1, 3] {
            let budget = Budget::default().with_threads(threads.try_into().unwrap());
            assert_eq!(
                count_maximal_cliques(&graph, &budget),
                CliqueCount { value, is_finished: true }
            );
        }
    }
    let spent = Budget::default().with_time_limit(Duration::ZERO);
    assert!(!count_maximal_cliques(&families::path(3), &spent).is_finished);
}

#[test]
fn the_incidence_matrix_has_a_row_for_each_clique_up_to_its_limit() {
    let matrix =
        run(|budget| CliqueMatrix::maximal(&families::path(3), 4, &mut budget.meter())).unwrap();
    let rows = Vec::from_iter((0..matrix.len()).map(|row| sorted(matrix.clique(row))));
    assert_eq!(sorted(&rows), [[0, 1], [1, 2]]);
    let graph = families::complete_multipartite(&[3; 30]);
    assert_eq!(run(|budget| CliqueMatrix::maximal(&graph, 9999, &mut budget.meter())), None);
}
