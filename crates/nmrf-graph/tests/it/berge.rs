use std::ops::ControlFlow;
use std::time::Duration;

use nmrf_graph::*;
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::*;

use crate::{run, samples};

/// The verdict, once its evidence has been checked.
pub fn verified(graph: &Graph, answer: &Perfection) -> bool {
    match answer {
        Perfection::Perfect(reason) => {
            assert_eq!(reason.check(graph, &Budget::default()), Ok(()), "{reason}{graph:?}");
        }
        Perfection::Imperfect(hole) => assert!(hole.is_odd() && hole.holds(graph), "{graph:?}"),
        Perfection::Unknown => panic!("no verdict on {graph:?}"),
    }
    answer.is_perfect() == Some(true)
}

pub fn is_perfect(graph: &Graph) -> bool {
    verified(graph, &recognize(graph, &Budget::default()))
}

fn reason_for(graph: &Graph) -> Reason {
    let answer = recognize(graph, &Budget::default());
    assert!(verified(graph, &answer));
    let Perfection::Perfect(reason) = answer else { unreachable!() };
    reason
}

#[test]
fn the_labeled_counts_of_perfect_graphs_are_right() {
    let counts =
        [0, 1, 2, 3, 4, 5, 6].map(|order| labeled_graphs(order).filter(is_perfect).count());
    assert_eq!(counts, [1, 1, 2, 8, 64, 1012, 30_824]);
}

/// By symmetry, only the number of the last vertex's neighbours matters.
#[test]
fn the_labeled_count_on_seven_vertices_is_right() {
    let mut count = 0;
    for (degree, ways) in [1, 6, 15, 20, 15, 6, 1].into_iter().enumerate() {
        let extend = |g: Graph| Graph::from_edges(7, g.edges().chain((0..degree).map(|v| (v, 6))));
        count += ways * labeled_graphs(6).map(extend).filter(is_perfect).count();
    }
    assert_eq!(count, 1_741_616);
}

#[test]
fn verdicts_match_a_listing_of_all_holes() {
    for graph in samples(3000, 30) {
        let odd = |c: &[usize]| {
            if c.len() % 2 == 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let has_odd_hole = |graph: &Graph| run(|budget| holes(graph, .., budget, odd)).is_break();
        let found = [&graph, &graph.complement()].map(|graph| {
            assert_eq!(run(|budget| find_odd_hole(graph, budget)).is_some(), has_odd_hole(graph));
            has_odd_hole(graph)
        });
        assert_eq!(is_perfect(&graph), found == [false; 2], "{graph:?}");
    }
}

#[test]
fn large_graphs_are_decided_with_and_without_a_long_hole() {
    for (name, graph, perfect) in perfect_benchmarks(8, 120) {
        assert_eq!(is_perfect(&graph), perfect, "{name}");
    }
    assert!(!is_perfect(&families::hole(200_001)) && !is_perfect(&families::antihole(301)));
    assert!(is_perfect(&with_ear(&families::grid(300, 300), 301, 302, 1)));
}

#[test]
fn a_small_antihole_is_found_in_a_graph_too_large_for_a_matrix() {
    let graph =
        families::grid(70, 70).glue(&families::antihole(9), &[(999, 0), (1000, 2)]).unwrap();
    let answer = recognize(&graph, &Budget::default().with_memory_limit(1 << 20));
    assert!(!verified(&graph, &answer));
}

/// A 2-join of a grid and a rook's graph. The latter's sets are half of each of its first two rows.
fn two_joined(side: usize) -> Graph {
    let (rook, grid) = (families::rook(side, side), families::grid(side, side));
    let kept = (0..side * side).filter(|&v| v >= 2 * side || (v / side) == v % 2);
    let (rook, shift) = (rook.induced(&Vec::from_iter(kept)), side * side - side);
    let across = (0..side).map(|v| (v, shift + if v < side / 2 { 0 } else { 3 }));
    let both = rook.disjoint_union(&grid);
    Graph::from_edges(both.vertex_count(), both.edges().chain(across))
}

#[test]
fn a_two_join_splits_what_search_could_not_finish() {
    let reason = reason_for(&shuffled(&mut Rng::with_seed(9), &two_joined(8)));
    assert!(reason.steps.iter().any(|step| matches!(step.rule, Rule::TwoJoin(_))), "{reason}");
}

#[test]
fn a_spent_budget_gives_no_verdict() {
    let graph = two_joined(40);
    let spent = Budget::default().with_time_limit(Duration::ZERO);
    assert_eq!(recognize(&graph, &spent), Perfection::Unknown);
    assert_eq!(polynomial::recognize(&graph, &spent), Perfection::Unknown);
    let cramped = Budget::default().with_memory_limit(64);
    assert_eq!(recognize(&two_joined(8), &cramped), Perfection::Unknown);
}

#[test]
fn no_reason_passes_for_an_imperfect_graph() {
    let (mut rng, mut rejected) = (Rng::with_seed(10), 0);
    for graph in samples(1500, 18).filter(is_perfect).chain([two_joined(8)]) {
        let (reason, order) = (reason_for(&graph), graph.vertex_count());
        for pair in rng.choose_multiple(families::complete(order).edges(), 12) {
            let changed = graph_where(order, |u, v| graph.has_edge(u, v) ^ ((u, v) == pair));
            if !is_perfect(&changed) {
                assert!(reason.check(&changed, &Budget::default()).is_err(), "{reason}{changed:?}");
                rejected += 1;
            }
        }
    }
    assert!(rejected > 1000, "{rejected}");
}

#[test]
fn a_corrupted_reason_is_rejected_without_a_panic() {
    let graph = families::rook(3, 3).glue(&families::grid(3, 3), &[(0, 0)]).unwrap();
    let graph = graph.substitute(4, &families::antihole(6));
    let reason = reason_for(&graph);
    let check = |change: &dyn Fn(&mut Vec<Step>)| {
        let mut changed = reason.clone();
        change(&mut changed.steps);
        changed.check(&graph, &Budget::default())
    };
    assert_eq!(check(&|steps| steps.clear()), Err(CheckError::NotWhole));
    assert_eq!(check(&|steps| steps.truncate(2)), Err(CheckError::Parts(0)));
    assert_eq!(check(&|steps| steps[0].parts.clear()), Err(CheckError::Parts(0)));
    assert_eq!(check(&|steps| steps[1].rule = Rule::Small), Err(CheckError::Rule(1)));
    assert_eq!(check(&|steps| steps[1].rule = steps[1].rule.map(|_| 99)), Err(CheckError::Rule(1)));
    let circular = |steps: &mut Vec<Step>| {
        (steps[0].rule, steps[0].parts) = (Rule::Simplicial { order: Vec::new() }, vec![0]);
    };
    assert_eq!(check(&circular), Err(CheckError::Parts(0)));
    for at in 0..reason.steps.len() {
        assert!(
            check(&|steps| steps[at].rule = steps[at].rule.map(|_| steps[at].vertices[0])).is_err()
        );
    }
}

#[test]
fn a_reason_reads_as_an_outline() {
    let graph = with_ear(&with_ear(&with_ear(&families::grid(8, 8), 0, 1, 1), 0, 64, 1), 1, 64, 1);
    let outline = "{0 1 2 3 4 5 ... 67 in all}: deleting simplicial vertices {65 66 64} leaves\n  \
                   {0 1 2 3 4 5 ... 64 in all}: a bipartite graph\n";
    assert_eq!(reason_for(&graph).to_string(), outline);
}
