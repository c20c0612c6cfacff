//! The calls on petgraph's graphs, where node ids are not the vertices' numbers.

use nmrf_mwss::{Budget, Graph, Number, Options, Status, WeightError, algo};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{heaviest_stable_weight, varied_graph};
use petgraph::stable_graph::{NodeIndex, StableDiGraph};

/// `graph` with gaps among its ids, with loops, and with some edges both ways.
fn with_gaps(rng: &mut Rng, graph: &Graph, weights: &[i64]) -> StableDiGraph<i64, ()> {
    let mut copy = StableDiGraph::new();
    let mut gaps = Vec::new();
    let mut ids = Vec::new();
    for &weight in weights {
        gaps.push(copy.add_node(1000));
        ids.push(copy.add_node(weight));
    }
    for (u, v) in graph.edges() {
        copy.add_edge(ids[v], ids[u], ());
        copy.add_edge(ids[u], ids[if rng.bool() { u } else { v }], ());
    }
    for gap in gaps {
        copy.remove_node(gap);
    }
    copy
}

#[test]
fn answers_hold_in_the_callers_ids() {
    let budget = &Budget::default();
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let graph = varied_graph(rng, seed as usize % 13);
        let weights: Vec<i64> = (0..graph.vertex_count()).map(|_| rng.i64(-1..6)).collect();
        let source = &with_gaps(rng, &graph, &weights);
        let all_pairs_are = |adjacent: bool, nodes: &[NodeIndex]| {
            let agree = |u, v| u == v || source.find_edge_undirected(u, v).is_some() == adjacent;
            nodes.iter().all(|&u| nodes.iter().all(|&v| agree(u, v)))
        };

        let set = algo::stable_set(source, |id| source[id], &Options::default(), budget).unwrap();
        let largest = algo::stable_set_of_most_vertices(source, |id| source[id], budget).unwrap();
        let clique = algo::clique(source, |id| source[id] as f64, budget).unwrap();
        let best = heaviest_stable_weight(&graph, &weights);
        let best_clique = heaviest_stable_weight(&graph.complement(), &weights);
        for (found, adjacent, best) in
            [(set, false, best), (largest.outcome, false, best), (clique, true, best_clique)]
        {
            let nodes = found.solution().unwrap();
            assert!(all_pairs_are(adjacent, nodes), "seed {seed}");
            assert_eq!(nodes.iter().map(|&id| source[id]).sum::<i64>(), best);
            assert_eq!(found.bound(), Some(Number::Integer(best)));
        }

        for (partition, adjacent) in
            [(algo::color(source, budget), false), (algo::clique_cover(source, budget), true)]
        {
            assert_eq!(
                (partition.status(), partition.bound()),
                (Status::Optimal, partition.value())
            );
            assert!(partition.classes().iter().all(|class| all_pairs_are(adjacent, class)));
            assert!(all_pairs_are(!adjacent, partition.witness()));
            let mut nodes = partition.classes().concat();
            nodes.sort();
            assert_eq!(nodes, Vec::from_iter(source.node_indices()));
        }
    }
}

#[test]
fn bad_weights_are_errors() {
    let (source, budget) = (&StableDiGraph::<(), ()>::from_edges([(0, 1)]), &Budget::default());
    assert_eq!(algo::clique(source, |_| u64::MAX, budget).err(), Some(WeightError::TooLarge));
    let found = algo::stable_set(source, |_| f32::NAN, &Options::default(), budget);
    assert!(matches!(found, Err(algo::Error::Weight(WeightError::NotFinite { .. }))));
}
