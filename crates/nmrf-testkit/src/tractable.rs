//! Models of the families that the papers prove tractable.

use nmrf_core::{Model, Table, Unit, advance, table_size};
use nmrf_graph::Graph;

use crate::Rng;
use crate::families::{add_dense, blank, normal};

fn with_unaries(rng: &mut Rng, variables: usize, states: usize) -> Model {
    let mut model = Model::new();
    for _ in 0..variables {
        let variable = model.add_variable(states).expect("a valid domain");
        add_random(rng, &mut model, &[variable], states);
    }
    model
}

fn add_random(rng: &mut Rng, model: &mut Model, scope: &[usize], size: usize) {
    let scores: Vec<f64> = (0..size).map(|_| 4.0 * rng.f64() - 2.0).collect();
    model.add_factor(scope, Table::log_potentials(&scores)).expect("a valid factor");
}

/// A random tree with random unary and pairwise tables (Theorem 1.17).
pub fn tree_model(rng: &mut Rng, variables: usize, states: usize) -> Model {
    let mut model = with_unaries(rng, variables, states);
    for child in 1..variables {
        let parent = rng.usize(..child);
        add_random(rng, &mut model, &[child, parent], states * states);
    }
    model
}

/// A binary variable for each vertex, and a random attractive table on each edge (Theorem 1.19).
pub fn associative_model(rng: &mut Rng, pairs: &Graph) -> Model {
    let mut model = with_unaries(rng, pairs.vertex_count(), 2);
    for (u, v) in pairs.edges() {
        let [a, b, c, attraction] = [(); 4].map(|()| rng.f64());
        let scores = [a, b, c, b + c - a + attraction];
        model.add_factor(&[u, v], Table::log_potentials(&scores)).expect("a valid factor");
    }
    model
}

/// The marriage problem of Theorem 1.20: `side` variables choose among `side` others, which choose
/// back. A mutual choice gains its entry of `scores`, and a one-sided choice `penalty`.
pub fn matching_model(side: usize, scores: &[f64], penalty: f64) -> Model {
    let mut model = Model::new();
    (0..2 * side).for_each(|_| _ = model.add_variable(side).expect("a valid domain"));
    for (pair, &score) in scores.iter().enumerate() {
        let (left, right) = (pair / side, pair % side);
        let entry = |index: usize| match (index / side == right, index % side == left) {
            (true, true) => score,
            (false, false) => 0.0,
            _ => penalty,
        };
        let table: Vec<f64> = (0..side * side).map(entry).collect();
        model
            .add_factor(&[left, side + right], Table::log_potentials(&table))
            .expect("a valid factor");
    }
    model
}

/// The same problem with its variables, states, factors and scopes in random orders. Sparse tables
/// stay sparse, and all others become dense.
pub fn disguised(rng: &mut Rng, model: &Model) -> Model {
    let mut permutation = |count: usize| {
        let mut order = Vec::from_iter(0..count);
        rng.shuffle(&mut order);
        order
    };
    let (domains, places) = (model.domains(), permutation(model.variable_count()));
    let states = Vec::from_iter(domains.iter().map(|&count| permutation(count)));
    let mut sizes = vec![0; domains.len()];
    places.iter().zip(domains).for_each(|(&place, &count)| sizes[place] = count);
    let mut result = blank(sizes);
    for factor in permutation(model.factor_count()).into_iter().map(|at| model.graph().factor(at)) {
        let positions = permutation(factor.scope.len());
        let old = Vec::from_iter(positions.iter().map(|&at| factor.scope[at]));
        let scope = Vec::from_iter(old.iter().map(|&variable| places[variable]));
        if let Some(exceptions) = factor.exceptions(domains)
            && factor.table.as_potts().is_none()
        {
            let (mut tuples, mut values) = (Vec::new(), Vec::new());
            for (tuple, value) in exceptions.iter() {
                tuples.extend(positions.iter().map(|&at| states[factor.scope[at]][tuple[at]]));
                values.push(value);
            }
            let table = Table::sparse(Unit::LogPotential, exceptions.default, &tuples, &values);
            result.add_factor(&scope, table).expect("a valid factor");
            continue;
        }
        let (mut entries, mut tuple) = (vec![0.0; table_size(domains, &old)], vec![0; old.len()]);
        for _ in 0..entries.len() {
            let index = positions.iter().zip(&old).fold(0, |index, (&at, &variable)| {
                index * domains[variable] + states[variable][tuple[at]]
            });
            entries[index] = factor.entry(domains, |at| tuple[at]);
            advance(&mut tuple, |at| domains[factor.scope[at]]);
        }
        result.add_factor(&scope, Table::log_potentials(&entries)).expect("a valid factor");
    }
    result
}

/// Binary variables with a random table on each edge, which is repulsive if its flag is set.
pub fn signed_model(rng: &mut Rng, order: usize, edges: &[([usize; 2], bool)]) -> Model {
    let mut model = with_unaries(rng, order, 2);
    for (ends, is_repulsive) in edges {
        let [a, b, c, strength] = [(); 4].map(|()| 0.1 + 2.0 * rng.f64());
        let scores = [a, b, c, b + c - a + if *is_repulsive { -strength } else { strength }];
        model.add_factor(ends, Table::log_potentials(&scores)).expect("a valid factor");
    }
    model
}

/// A chain of blocks of the forms `T_{m,n}` and `U_n`, each of two to five triangles.
pub fn chain_of_books(rng: &mut Rng, blocks: usize) -> Model {
    let (mut edges, mut last) = (Vec::new(), 0);
    for _ in 0..blocks {
        let (base, is_repulsive, pages) = ([last, last + 1], rng.bool(), rng.usize(2..=5));
        edges.push((base, is_repulsive));
        for page in last + 2..last + 2 + pages {
            let sign = rng.bool();
            edges.extend([([base[0], page], sign), ([base[1], page], sign == is_repulsive)]);
        }
        last += 1 + pages;
    }
    signed_model(rng, last + 1, &edges)
}

/// Ordered labels with a random convex penalty on their difference along each edge.
pub fn ordered_model(rng: &mut Rng, pairs: &Graph, labels: usize) -> Model {
    let mut model = with_unaries(rng, pairs.vertex_count(), labels);
    for (u, v) in pairs.edges() {
        let (weight, power) = (rng.f64() / 2.0, rng.u32(1..=2));
        let distance = |at: usize| (at / labels).abs_diff(at % labels).pow(power);
        add_dense(&mut model, &[u, v], |at| -weight * distance(at) as f64);
    }
    model
}

/// `rows` variables choose among `columns` values, and any two that choose the same score `clash`.
pub fn all_different(rng: &mut Rng, rows: usize, columns: usize, clash: f64) -> Model {
    let mut model = with_unaries(rng, rows, columns);
    for (u, v) in nmrf_graph::families::complete(rows).edges() {
        let table = Table::potts(Unit::LogPotential, clash, 0.0);
        model.add_factor(&[u, v], table).expect("a valid factor");
    }
    model
}

/// Each vertex of `root` chooses a neighbour or nobody. A mutual choice has a random gain, and a
/// one-sided choice scores `penalty`.
pub fn partner_model(rng: &mut Rng, root: &Graph, penalty: f64) -> Model {
    let mut model = blank((0..root.vertex_count()).map(|vertex| root.degree(vertex) + 1));
    for (u, v) in root.edges() {
        let choice = |own, other| root.neighbors(own).take_while(|&next| next < other).count();
        let (width, gain) = (root.degree(v) + 1, 4.0 * rng.f64() - 1.0);
        add_dense(&mut model, &[u, v], |at| {
            match (at / width == choice(u, v), at % width == choice(v, u)) {
                (true, true) => gain,
                (false, false) => 0.0,
                _ => penalty,
            }
        });
    }
    model
}

/// A binary variable for each edge of `root`, and a table for each vertex that allows only these
/// numbers of its edges.
pub fn degree_model(rng: &mut Rng, root: &Graph, counts: std::ops::RangeInclusive<u32>) -> Model {
    let mut model = with_unaries(rng, root.edge_count(), 2);
    for scope in edges_at(root) {
        let is_allowed = |at: usize| counts.contains(&at.count_ones());
        add_dense(&mut model, &scope, |at| if is_allowed(at) { 0.0 } else { f64::NEG_INFINITY });
    }
    model
}

fn edges_at(graph: &Graph) -> Vec<Vec<usize>> {
    let mut lists = vec![Vec::new(); graph.vertex_count()];
    for (edge, (u, v)) in graph.edges().enumerate() {
        [u, v].into_iter().for_each(|end| lists[end].push(edge));
    }
    lists
}

/// A weighted binary variable for each vertex, with both ends of each edge forbidden to be one.
pub fn forbidden_pairs(rng: &mut Rng, graph: &Graph) -> Model {
    let mut model = blank(vec![2; graph.vertex_count()]);
    for vertex in 0..graph.vertex_count() {
        add_dense(&mut model, &[vertex], |state| state as f64 * (1.0 + rng.f64()));
    }
    for (u, v) in graph.edges() {
        add_dense(&mut model, &[u, v], |at| if at == 3 { f64::NEG_INFINITY } else { 0.0 });
    }
    model
}

/// A factor for each vertex that rewards a single entry. Two of these entries disagree, on a
/// binary variable of their own, exactly when the vertices are adjacent.
pub fn conflicting_entries(rng: &mut Rng, graph: &Graph) -> Model {
    let mut model = blank(vec![2; graph.edge_count()]);
    for (vertex, scope) in edges_at(graph).iter().enumerate().filter(|own| !own.1.is_empty()) {
        let tuple =
            Vec::from_iter(graph.neighbors(vertex).map(|other| usize::from(other < vertex)));
        let reward = [1.0 + rng.f64()];
        let table = Table::sparse(Unit::LogPotential, 0.0, &tuple, &reward);
        model.add_factor(scope, table).expect("a valid factor");
    }
    model
}

/// A perfect graph of no basic class and of large width: copies of a rook's graph and of a complete
/// bipartite graph with some edges left out, glued on edges, with a few vertices doubled.
pub fn mixed_perfect_graph(rng: &mut Rng, pieces: usize) -> Graph {
    let mut graph = nmrf_graph::families::rook(6, 6);
    for piece in 1..pieces {
        let other = match piece % 2 {
            0 => nmrf_graph::families::rook(6, 6),
            _ => crate::graphs::random_bipartite(rng, 18, 18, 0.5),
        };
        let own = graph.edges().nth(rng.usize(..graph.edge_count())).expect("there are edges");
        let theirs = other.edges().next().expect("there are edges");
        graph = graph
            .glue(&other, &[(own.0, theirs.0), (own.1, theirs.1)])
            .expect("an edge is a clique");
        graph = graph.replicate(rng.usize(..graph.vertex_count()));
    }
    crate::graphs::shuffled(rng, &graph)
}

/// A square image of blobs of 0 and 1, some tens of pixels wide, plus Gaussian noise of deviation 0.6.
pub fn noisy_blobs(rng: &mut Rng, side: usize) -> Vec<f64> {
    let waves: [[f64; 3]; 8] =
        [(); 8].map(|()| [normal(rng) / 22.0, normal(rng) / 22.0, 7.0 * rng.f64()]);
    let pixel = |at: usize| {
        let (x, y) = ((at % side) as f64, (at / side) as f64);
        let height: f64 = waves.iter().map(|[a, b, phase]| (a * x + b * y + phase).cos()).sum();
        f64::from(height > 0.0) + 0.6 * normal(rng)
    };
    (0..side * side).map(pixel).collect()
}
