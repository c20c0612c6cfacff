use std::collections::HashMap;

use nmrf_graph::polynomial::{self, Test};
use nmrf_graph::*;
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{graph_where, shuffled, subsets, with_ear};

use crate::berge::{is_perfect, verified};
use crate::{run, samples};

fn find(test: Test, graph: &Graph) -> Option<Vec<usize>> {
    let found = run(|budget| test.find(graph, budget))?;
    assert!(!is_perfect(&graph.induced(&found)), "{test:?} found {found:?} in {graph:?}");
    Some(found)
}

/// The step at which the algorithm stops.
fn deciding_test(graph: &Graph) -> Option<Test> {
    let sides = [graph, &graph.complement()];
    Test::ALL.into_iter().find(|&test| sides.iter().any(|side| find(test, side).is_some()))
}

/// A long hole and a few more vertices, added so that none of the `excluded` tests succeeds.
fn decorated_hole(rng: &mut Rng, length: usize, excluded: &[Test]) -> Graph {
    let mut graph = families::hole(length);
    for _ in 0..60 {
        let (order, density) = (graph.vertex_count(), 0.2 + 0.7 * rng.f64());
        let larger = graph_where(order + 1, |u, v| {
            if v < order { graph.has_edge(u, v) } else { rng.f64() < density }
        });
        let sides = [&larger, &larger.complement()];
        let is_clear =
            |&test: &Test| sides.iter().all(|g| run(|budget| test.find(g, budget)).is_none());
        if order < length + 5 && excluded.iter().all(is_clear) {
            graph = larger;
        }
    }
    shuffled(rng, &graph)
}

#[test]
fn it_agrees_with_the_default_method() {
    for graph in samples(500, 16) {
        let answer = polynomial::recognize(&graph, &Budget::default());
        assert_eq!(verified(&graph, &answer), is_perfect(&graph));
    }
}

#[test]
fn graphs_that_pass_the_early_steps_get_the_default_verdict() {
    let (mut rng, mut decided) = (Rng::with_seed(11), HashMap::new());
    for round in 0..240 {
        let graph = decorated_hole(&mut rng, 6 + round / 6 % 6, &Test::ALL[..round % 6]);
        let answer = polynomial::recognize(&graph, &Budget::default());
        assert_eq!(verified(&graph, &answer), is_perfect(&graph), "{graph:?}");
        *decided.entry(deciding_test(&graph)).or_insert(0) += 1;
    }
    for test in
        [Some(Test::FiveHole), Some(Test::Jewel), Some(Test::Pyramid), Some(Test::Cleaning), None]
    {
        assert!(decided.get(&test) >= Some(&2), "{decided:?}");
    }
}

/// A random configuration T2 or T3. Vertex `i - 1` is the paper's `v_i`, and `X` is the last two.
fn configuration(rng: &mut Rng, test: Test) -> Graph {
    let (frame, ends, complete, deaf) = match test {
        Test::T2 => (families::path(4), (0, 3), [0, 1, 3], [1, 2]),
        _ => (
            Graph::from_edges(6, families::hole(4).edges().chain([(2, 4), (3, 5)])),
            (4, 5),
            [0, 1, 4],
            [0, 1],
        ),
    };
    let graph = with_ear(&frame, ends.0, ends.1, rng.usize(1..6));
    let x = graph.vertex_count();
    // Each other vertex sees at most one of `X`, except that `v3` in T2 and `v6` in T3 may see both.
    let is_free = |v| v == if test == Test::T2 { 2 } else { 5 };
    let choices: Vec<_> = (0..x).map(|v| rng.usize(..3 + usize::from(is_free(v)))).collect();
    let graph = graph_where(x + 2, |u, v| match (u < x, v < x) {
        (true, false) => complete.contains(&u) || choices[u] >> (v - x) & 1 == 1,
        (true, true) if v >= frame.vertex_count() && u < 4 && test == Test::T3 => {
            !deaf.contains(&u) && rng.bool()
        }
        (is_old, _) => is_old && graph.has_edge(u, v),
    });
    shuffled(rng, &graph)
}

#[test]
fn planted_configurations_are_found_and_lead_to_witnesses() {
    let mut rng = Rng::with_seed(13);
    let mut decided_by_t2 = 0;
    for test in [[Test::T2; 2500].as_slice(), &[Test::T3; 500]].concat() {
        let graph = configuration(&mut rng, test);
        let evidence = graph.induced(&find(test, &graph).expect("it was planted"));
        assert!(!verified(&evidence, &polynomial::recognize(&evidence, &Budget::default())));
        decided_by_t2 += usize::from(deciding_test(&graph) == Some(Test::T2));
    }
    assert!(decided_by_t2 >= 2, "{decided_by_t2}");
}

fn is_pyramid(graph: &Graph) -> bool {
    let vertices = 0..graph.vertex_count();
    let branches: Vec<_> = vertices.clone().filter(|&v| graph.degree(v) != 2).collect();
    let is_apex = |apex: usize| {
        let base: Vec<_> = branches.iter().copied().filter(|&v| v != apex).collect();
        let is_leg = |u, v| !(base.contains(&u) && base.contains(&v)) && graph.has_edge(u, v);
        graph.is_clique(&base)
            && base.iter().filter(|&&v| graph.has_edge(apex, v)).count() <= 1
            && components(&graph_where(vertices.end, is_leg)).len() == 1
    };
    branches.len() == 4
        && branches.iter().all(|&v| graph.degree(v) == 3)
        && branches.iter().any(|&v| is_apex(v))
}

#[test]
fn pyramids_are_found_just_when_there_is_one() {
    let (mut rng, mut found) = (Rng::with_seed(12), [0, 0]);
    for _ in 0..200 {
        let mut graph = families::complete(3).disjoint_union(&families::edgeless(1));
        (0..3).for_each(|base| graph = with_ear(&graph, base, 3, rng.usize(..4)));
        let noisy = graph_where(graph.vertex_count() + 1, |u, v| {
            graph.has_edge(u, v) ^ (rng.f64() < if v < graph.vertex_count() { 0.04 } else { 0.3 })
        });
        let graph = shuffled(&mut rng, &noisy);
        let exists = subsets(graph.vertex_count()).any(|set| is_pyramid(&graph.induced(&set)));
        let pyramid = find(Test::Pyramid, &graph).map(|set| is_pyramid(&graph.induced(&set)));
        assert_eq!(pyramid, exists.then_some(true), "{graph:?}");
        found[usize::from(exists)] += 1;
    }
    assert!(found[0] > 20 && found[1] > 20, "{found:?}");
}

#[test]
fn a_hole_that_major_vertices_hide_is_found_by_cleaning() {
    // Every shortest path across the hole runs through the hub.
    for length in [7, 9, 15] {
        let wheel = families::path(2).substitute(0, &families::hole(length));
        assert_eq!(deciding_test(&wheel), Some(Test::Cleaning));
        assert_eq!(find(Test::Cleaning, &wheel).unwrap().len(), length);
    }
}
