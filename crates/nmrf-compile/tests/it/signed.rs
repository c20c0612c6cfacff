//! The block theorem against Berge recognition, and balance against every cycle.

use nmrf_compile::solver::{Nmrf, Pruning};
use nmrf_compile::{Literal, SignedEdge, SignedGraph};
use nmrf_core::{Budget, Evidence, Network};
use nmrf_graph::{Graph, blocks, recognize};
use nmrf_testkit::graphs::{all_holes, graph_where, labeled_graphs, random_graph};
use nmrf_testkit::{Rng, tractable};

fn signed(graph: &Graph, signs: u64) -> Vec<SignedEdge> {
    let edges = graph.edges().enumerate();
    edges
        .map(|(at, ends)| SignedEdge { ends: ends.into(), is_repulsive: signs >> at & 1 == 1 })
        .collect()
}

/// The NMRF with both vertices of every variable, and then these enodes.
fn nmrf_of(order: usize, enodes: &[[Literal; 2]]) -> Graph {
    let unaries = (0..2 * order).map(|at| [(at / 2, at % 2); 2]);
    let vertices = Vec::from_iter(unaries.chain(enodes.iter().copied()));
    graph_where(vertices.len(), |u, v| {
        vertices[u].iter().any(|&(variable, state)| vertices[v].contains(&(variable, 1 - state)))
    })
}

fn is_perfect(order: usize, enodes: &[[Literal; 2]]) -> bool {
    recognize(&nmrf_of(order, enodes), &Budget::default()).is_perfect().unwrap()
}

/// Whether some choice of an enode for each further edge is perfect. Imperfection is hereditary.
fn can_be_perfect(order: usize, edges: &[SignedEdge], chosen: &mut Vec<[Literal; 2]>) -> bool {
    let Some(&SignedEdge { ends: [u, v], is_repulsive }) = edges.get(chosen.len()) else {
        return true;
    };
    // Flipping every state maps the choices onto each other.
    (0..2.min(1 + chosen.len())).any(|state| {
        chosen.push([(u, state), (v, state ^ usize::from(is_repulsive))]);
        let works = is_perfect(order, chosen) && can_be_perfect(order, edges, chosen);
        chosen.pop();
        works
    })
}

/// The edges of a signed graph up to renumbering and flipping, neither of which changes the NMRF.
fn canonical(edges: &[SignedEdge], orders: &[Vec<usize>]) -> u64 {
    let bit = |u: usize, v: usize| 1_u64 << (5 * u.min(v) + u.max(v));
    let mask = |order: &[usize], keep: &dyn Fn(&SignedEdge) -> bool| {
        edges
            .iter()
            .filter(|edge| keep(edge))
            .map(|edge| bit(order[edge.ends[0]], order[edge.ends[1]]))
            .sum::<u64>()
    };
    let order = orders.iter().min_by_key(|order| mask(order, &|_| true)).unwrap();
    let signs = (0..16).map(|flips: usize| {
        let is_flipped = |vertex: usize| flips >> order[vertex] & 1 == 1;
        mask(order, &|edge| edge.is_repulsive ^ is_flipped(edge.ends[0]) ^ is_flipped(edge.ends[1]))
    });
    mask(order, &|_| true) << 32 | signs.min().unwrap()
}

#[test]
fn the_block_theorem_holds_on_every_signed_graph_of_five_vertices() {
    let digits =
        (0..3125).map(|code: usize| Vec::from_iter((0..5).map(|at| code / 5_usize.pow(at) % 5)));
    let orders =
        Vec::from_iter(digits.filter(|order| (0..5).all(|vertex| order.contains(&vertex))));
    let (mut verdicts, mut whole_blocks) = (std::collections::HashMap::new(), [0; 3]);
    // Smaller graphs are among these, with isolated vertices.
    for graph in labeled_graphs(5) {
        let shape = |order: &&Vec<usize>| {
            graph
                .edges()
                .map(|(u, v)| 1_u64 << (5 * order[u].min(order[v]) + order[u].max(order[v])))
                .sum::<u64>()
        };
        let best = [orders.iter().min_by_key(shape).unwrap().clone()];
        for edges in (0..1 << graph.edge_count()).map(|signs| signed(&graph, signs)) {
            let own = SignedGraph::new(5, edges.iter().copied());
            let verdict = verdicts
                .entry(canonical(&edges, &best))
                .or_insert_with(|| can_be_perfect(5, &edges, &mut Vec::new()));
            let enodes = own.perfect_enodes();
            assert_eq!(enodes.is_some(), *verdict, "{edges:?}");
            assert!(
                enodes.is_none_or(|enodes| enodes.len() == edges.len() && is_perfect(5, &enodes)),
                "{edges:?}"
            );
            if blocks(&graph).len() == 1 {
                assert_eq!(own.form().is_some(), *verdict, "{edges:?}");
                whole_blocks[own
                    .form()
                    .map_or(0, |form| 1 + usize::from(form != nmrf_compile::Form::Balanced))] += 1;
            }
        }
    }
    // There are 238 such graphs with 16 balanced signings each, and 10 books with 16 frustrated ones.
    assert_eq!(whole_blocks[1..], [238 * 16, 10 * 16]);
}

#[test]
fn pruning_keeps_the_enodes_of_the_theorem() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let model = tractable::chain_of_books(rng, 1 + seed as usize % 4);
        let (network, quantization) =
            Network::from_model(&tractable::disguised(rng, &model), &Evidence::new());
        let budget = Budget::default();
        let meter = &mut budget.meter();
        let nmrf = Nmrf::pruned(&network, &Pruning::for_scores(&quantization), meter).unwrap();
        let (graph, goal) = (nmrf.graph(meter).unwrap(), quantization.goal());
        assert_eq!(recognize(&graph, &budget).is_perfect(), Some(true), "seed {seed}");
        let sets =
            nmrf_mwss::solver::search(&graph, &nmrf.weights(), nmrf.goal(&network, goal), meter);
        let value = quantization.scale().to_f64(nmrf.lift(&network, goal, sets).value().unwrap());
        approx::assert_abs_diff_eq!(
            value,
            nmrf_testkit::models::best_banded_score(&model, 6).unwrap(),
            epsilon = 1e-7
        );
    }
}

fn frustrated_cycles(graph: &SignedGraph) -> Vec<Vec<usize>> {
    let mut open = Vec::from_iter((0..graph.vertex_count()).map(|start| (vec![start], false)));
    let mut cycles = Vec::new();
    while let Some((path, parity)) = open.pop() {
        for (next, sign) in graph.neighbors(path[path.len() - 1]) {
            if next == path[0] && parity != sign {
                cycles.push(path.clone());
            } else if next > path[0] && !path.contains(&next) {
                open.push(([&path[..], &[next]].concat(), parity ^ sign));
            }
        }
    }
    cycles
}

#[test]
fn no_antihole_has_seven_vertices_and_odd_holes_come_from_frustrated_cycles() {
    let mut odd_holes = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let order = rng.usize(3..=5);
        let mut edges = signed(&random_graph(rng, order, 0.8), rng.u64(..));
        rng.shuffle(&mut edges);
        // The oracle tries every subset of the NMRF.
        edges.truncate(16 - 2 * order);
        let enodes =
            Vec::from_iter(edges.iter().map(|&SignedEdge { ends: [u, v], is_repulsive }| {
                let state = rng.usize(..2);
                [(u, state), (v, state ^ usize::from(is_repulsive))]
            }));
        let nmrf = nmrf_of(order, &enodes);
        assert!(all_holes(&nmrf.complement()).iter().all(|hole| hole.len() < 7), "seed {seed}");
        for hole in all_holes(&nmrf).iter().filter(|hole| hole.len() % 2 == 1) {
            let own = hole.iter().filter_map(|vertex| Some(edges[vertex.checked_sub(2 * order)?]));
            assert!(!frustrated_cycles(&SignedGraph::new(order, own)).is_empty(), "seed {seed}");
            odd_holes += 1;
        }
    }
    assert!(odd_holes > 20, "{odd_holes}");
}

#[test]
fn balance_and_shortest_cycles_agree_with_the_list_of_all_cycles() {
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let order = rng.usize(1..11);
        let plain = random_graph(rng, order, 2.7 / order as f64);
        let graph = SignedGraph::new(order, signed(&plain, rng.u64(..) & rng.u64(..)));
        let (cycles, budget) = (frustrated_cycles(&graph), Budget::default());
        let shortest = graph.shortest_frustrated_cycle(&mut budget.meter());
        assert_eq!(
            shortest.as_ref().map(Vec::len),
            cycles.iter().map(Vec::len).min(),
            "seed {seed}"
        );
        if let Some(mut cycle) = shortest {
            let lowest = (0..cycle.len()).min_by_key(|&at| cycle[at]).unwrap();
            cycle.rotate_left(lowest);
            assert!(cycles.contains(&cycle), "seed {seed}");
        }
        let has_apex = (0..order).any(|vertex| cycles.iter().all(|cycle| cycle.contains(&vertex)));
        let balance = graph.balance(&mut budget.meter()).unwrap();
        assert_eq!(balance.is_some(), has_apex, "seed {seed}");
        if let Some(nmrf_compile::Balance { flips, apex }) = balance {
            assert_eq!(apex.is_none(), cycles.is_empty());
            let mut kept =
                graph.edges().filter(|edge| edge.ends.iter().all(|&end| Some(end) != apex));
            assert!(
                kept.all(|edge| edge.is_repulsive == (flips[edge.ends[0]] != flips[edge.ends[1]]))
            );
        }
    }
}
