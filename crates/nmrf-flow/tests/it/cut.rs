use nmrf_core::Budget;
use nmrf_flow::{CutError, Edge, INFINITE, MinCut, Side, Topology};
use nmrf_testkit::Rng;

struct Network {
    edges: Vec<Edge>,
    terminals: Vec<[i64; 2]>,
}

impl Network {
    fn cost(&self, with_source: impl Fn(usize) -> bool) -> i128 {
        let arcs = self.edges.iter().map(|edge| match edge.ends.map(&with_source) {
            [true, false] => edge.capacities[0],
            [false, true] => edge.capacities[1],
            _ => 0,
        });
        let terminals = self.terminals.iter().enumerate();
        arcs.chain(terminals.map(|(node, own)| own[usize::from(with_source(node))]))
            .map(i128::from)
            .sum()
    }

    fn connect<T: Topology>(&self, mut cut: MinCut<T>) -> MinCut<T> {
        for (node, &[from_source, to_sink]) in self.terminals.iter().enumerate() {
            cut.add_terminals(node, from_source, to_sink);
        }
        cut
    }

    /// A cut that costs as much as the flow proves both optimal.
    fn check(&self, cut: &mut MinCut<impl Topology>) {
        cut.solve(&mut Budget::default().meter()).unwrap();
        assert_eq!(self.cost(|node| cut.side(node) == Side::Source), cut.flow());
        assert_eq!(self.cost(|node| cut.side(node) != Side::Sink), cut.flow());
        assert!(
            (0..self.terminals.len()).flat_map(|node| cut.residuals(node)).all(|arc| arc.1 >= 0)
        );
    }
}

fn random_network(rng: &mut Rng, nodes: usize, hard: bool) -> Network {
    let most = [2, 10, 1 << 48][rng.usize(..3)];
    let capacity = |rng: &mut Rng, sparsity: u8| match rng.u8(..12) {
        0 if hard => INFINITE,
        draw if draw < sparsity => 0,
        _ => rng.i64(0..=most),
    };
    let mut edges = Vec::new();
    for _ in 0..if nodes < 2 { 0 } else { rng.usize(..4 * nodes) } {
        let (u, gap) = (rng.usize(..nodes), rng.usize(1..nodes.min(12)));
        edges.push(Edge {
            ends: [u, (u + gap) % nodes],
            capacities: [(); 2].map(|()| capacity(rng, 4)),
        });
    }
    let sparsity = rng.u8(..12);
    Network {
        edges,
        terminals: (0..nodes).map(|_| [(); 2].map(|()| capacity(rng, sparsity))).collect(),
    }
}

#[test]
fn sides_and_residuals_describe_every_cut() {
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let nodes = rng.usize(..8);
        let network = random_network(rng, nodes, seed % 2 == 0);
        let mut cut = network.connect(MinCut::new(nodes, network.edges.iter().copied()));
        network.check(&mut cut);
        let (mut always, mut ever) = (usize::MAX, 0);
        for set in 0..1_usize << nodes {
            let has = |node: usize| set >> node & 1 == 1;
            let left = (0..nodes).flat_map(|node| {
                let arcs = cut.residuals(node).filter(move |arc| has(node) && !has(arc.0));
                let stranded = if has(node) { -cut.excess(node) } else { cut.excess(node) };
                arcs.map(|arc| arc.1).chain([stranded.max(0)])
            });
            assert_eq!(network.cost(has), cut.flow() + left.map(i128::from).sum::<i128>());
            if network.cost(has) == cut.flow() {
                (always, ever) = (always & set, ever | set);
            }
        }
        for node in 0..nodes {
            assert_eq!(cut.side(node) == Side::Source, always >> node & 1 == 1, "seed {seed}");
            assert_eq!(cut.side(node) == Side::Sink, ever >> node & 1 == 0, "seed {seed}");
        }
    }
}

#[test]
fn the_flow_is_reused_after_changes_and_stops() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let nodes = rng.usize(2..300);
        let mut network = random_network(rng, nodes, false);
        let mut cut = network.connect(MinCut::new(nodes, network.edges.iter().copied()));
        _ = Budget::default().meter().limited(rng.u64(..8000), |meter| cut.solve(meter));
        let early = cut.flow();
        network.check(&mut cut);
        assert!(early <= cut.flow());
        for _ in 0..4 {
            for edge in network.edges.iter_mut().filter(|_| rng.u8(..8) == 0).collect::<Vec<_>>() {
                let change = rng.i64(-edge.capacities[0]..=5);
                edge.capacities[0] += change;
                cut.add_capacity(edge.ends[0], edge.ends[1], change);
            }
            let node = rng.usize(..nodes);
            let [from_source, to_sink] = std::mem::replace(&mut network.terminals[node], [7, 0]);
            cut.add_terminals(node, 7 - from_source, -to_sink);
            network.check(&mut cut);
        }
    }
}

#[test]
fn the_forests_are_mended_after_changes_to_terminals() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let nodes = rng.usize(1..200);
        let mut network = random_network(rng, nodes, false);
        let mut cut = network.connect(MinCut::new(nodes, network.edges.iter().copied()));
        for _ in 0..20 {
            network.check(&mut cut);
            let with_source = (0..nodes).filter(|&node| cut.side(node) == Side::Source).collect();
            assert_eq!(cut.flow_and_moves(&vec![false; nodes]), (cut.flow(), with_source));
            for _ in 0..rng.usize(..12) {
                let (node, other) = (rng.usize(..nodes), network.terminals[rng.usize(..nodes)]);
                let new = [other, [0, 0], [other[1], other[0]]][rng.usize(..3)];
                let old = std::mem::replace(&mut network.terminals[node], new);
                cut.add_terminals(node, new[0] - old[0], new[1] - old[1]);
            }
        }
    }
}

#[test]
fn lattices_of_any_shape_are_cut_exactly() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let shape = [rng.usize(..4), rng.usize(1..20), rng.usize(1..20)];
        let mut network = random_network(rng, shape.iter().product(), false);
        network.edges.clear();
        let cut = MinCut::grid(shape, |axis, node| {
            let stride: usize = shape[axis + 1..].iter().product();
            let capacities = [rng.i64(0..9), rng.i64(0..9)];
            network.edges.push(Edge { ends: [node, node + stride], capacities });
            capacities
        });
        network.check(&mut network.connect(cut));
    }
}

#[test]
fn negative_capacities_and_loops_cost_what_they_say() {
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let nodes = rng.usize(1..8);
        let mut network = random_network(rng, nodes, false);
        for edge in &mut network.edges {
            let reward = edge.capacities[0] + rng.i64(0..9);
            edge.capacities = [edge.capacities[0] - reward, edge.capacities[1] + reward];
        }
        network.edges.push(Edge { ends: [rng.usize(..nodes); 2], capacities: [-5, 1] });
        let mut cut = network.connect(MinCut::new(nodes, network.edges.iter().copied()));
        for _ in 0..2 {
            network.check(&mut cut);
            let costs = (0..1 << nodes).map(|set: usize| network.cost(|node| set >> node & 1 == 1));
            assert_eq!(costs.min(), Some(cut.flow()), "seed {seed}");
            let edge = &mut network.edges[0];
            let change = -(edge.capacities[0] + edge.capacities[1]);
            edge.capacities[0] += change;
            cut.add_capacity(edge.ends[0], edge.ends[1], change);
        }
    }
    let mut chain = MinCut::grid([3], |_, _| [-2, 3]);
    chain.solve(&mut Budget::default().meter()).unwrap();
    assert_eq!((chain.flow(), chain.side(0), chain.side(2)), (-2, Side::Source, Side::Sink));
}

#[test]
fn capacities_out_of_range_are_errors() {
    let pair = |capacities| MinCut::new(2, [Edge { ends: [0, 1], capacities }]);
    let solve = |mut cut: MinCut| cut.solve(&mut Budget::default().meter());
    let is_about_the_edge = |result| matches!(result, Err(CutError::Edge { .. }));
    for capacities in [[-3, 0], [2, -3], [i64::MAX, 0], [i64::MIN, i64::MAX], [-INFINITE, INFINITE]]
    {
        assert!(is_about_the_edge(solve(pair(capacities))), "{capacities:?}");
        let mut chain = MinCut::grid([2], |_, _| capacities);
        assert!(is_about_the_edge(chain.solve(&mut Budget::default().meter())));
        assert!(chain.flow() < i64::MIN.into());
    }
    for amount in [-4, i64::MIN, i64::MAX] {
        let mut cut = pair([1, 2]);
        cut.add_capacity(0, 1, amount);
        assert!(is_about_the_edge(solve(cut)), "{amount}");
    }
    for [from_source, to_sink] in [[INFINITE, 0], [i64::MAX, 0], [0, i64::MIN], [0, i64::MAX]] {
        let mut cut = pair([1, 2]);
        cut.add_terminals(1, from_source, to_sink);
        cut.add_terminals(1, from_source, to_sink);
        assert_eq!(solve(cut), Err(CutError::Terminal { node: 1 }));
    }
}
