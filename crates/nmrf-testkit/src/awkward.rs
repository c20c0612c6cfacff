//! Easy models in shapes on which a careless loop takes quadratic or exponential time.

use nmrf_core::{Model, Table, Unit};

use crate::Rng;
use crate::families::{add_dense, blank, normal};

/// Makes a model of about so many variables.
pub type Family = fn(&mut Rng, usize) -> Model;

/// The families of width 3 to 5 in which a few variables are next to all others, with their names.
pub const WITH_HUBS: [(&str, Family); 3] = [("star", star), ("fan", fan), ("bouquet", bouquet)];

/// Three hubs, and leaves that are next to each of them.
fn star(rng: &mut Rng, variables: usize) -> Model {
    let edges = (3..variables).flat_map(|leaf| [0, 1, 2].map(|hub| [hub, leaf]));
    shuffled(rng, variables, edges)
}

/// A path, and two hubs that are next to all of it.
fn fan(rng: &mut Rng, variables: usize) -> Model {
    let edges = (3..variables).flat_map(|leaf| [0, 1, leaf - 1].map(|other| [other, leaf]));
    shuffled(rng, variables, edges)
}

/// Cliques of five that have one variable in common.
fn bouquet(rng: &mut Rng, variables: usize) -> Model {
    let edges = (1..variables).flat_map(|leaf| {
        let first = leaf - (leaf - 1) % 4;
        (first..leaf).chain([0]).map(move |other| [other, leaf])
    });
    shuffled(rng, variables, edges)
}

/// A table of small whole scores on each edge, with the variables of three states in random order.
fn shuffled(rng: &mut Rng, variables: usize, edges: impl Iterator<Item = [usize; 2]>) -> Model {
    let mut names = Vec::from_iter(0..variables);
    rng.shuffle(&mut names);
    let mut model = blank(vec![3; variables]);
    for edge in edges {
        add_dense(&mut model, &edge.map(|end| names[end]), |_| f64::from(rng.i8(-7..8)));
    }
    model
}

/// Adds the clause that not all of `scope` have the state 0. Breaking it costs `cost`.
pub fn add_clause(model: &mut Model, scope: &[usize], cost: f64) {
    let (tuple, costs) = (vec![0; scope.len()], [cost]);
    model
        .add_factor(scope, Table::sparse(Unit::Cost, 0.0, &tuple, &costs))
        .expect("a valid factor");
}

/// Binary variables whose state 1 costs 2 or more, and a hard clause on them all in random order.
/// The best score is -2.
pub fn long_clause(rng: &mut Rng, variables: usize) -> Model {
    let mut model = blank(vec![2; variables]);
    let mut scope = Vec::from_iter(0..variables);
    rng.shuffle(&mut scope);
    for (position, &variable) in scope.iter().enumerate() {
        add_dense(&mut model, &[variable], |state| -((state * (2 + position % 50)) as f64));
    }
    rng.shuffle(&mut scope);
    add_clause(&mut model, &scope, f64::INFINITY);
    model
}

/// A ring of eight variables with so many states each, whose tables list a few dozen pairs.
pub fn huge_domains(rng: &mut Rng, states: usize) -> Model {
    let mut model = blank(vec![states; 8]);
    for variable in 0..8 {
        add_dense(&mut model, &[variable], |_| normal(rng));
        let rows = rng.choose_multiple(0..states, 40);
        let pairs = Vec::from_iter(rows.iter().flat_map(|&row| [row, rng.usize(..states)]));
        let costs = Vec::from_iter(rows.iter().map(|_| 8.0 * normal(rng)));
        let table = Table::sparse(Unit::Cost, 0.0, &pairs, &costs);
        model.add_factor(&[variable, (variable + 1) % 8], table).expect("a valid factor");
    }
    model
}

/// Up to eleven binary variables with random pairs, and some factors on nine or more of them that
/// list a few tuples. That is long enough for solvers to treat them apart.
pub fn with_long_factors(rng: &mut Rng) -> Model {
    let variables = rng.usize(9..12);
    let mut model = blank(vec![2; variables]);
    let mut scope = Vec::from_iter(0..variables);
    let score = |rng: &mut Rng| {
        if rng.u8(..12) == 0 { f64::NEG_INFINITY } else { f64::from(rng.i8(-4..5)) }
    };
    for _ in 0..rng.usize(..2 * variables) {
        rng.shuffle(&mut scope);
        add_dense(&mut model, &scope[..rng.usize(1..3)], |_| score(rng));
    }
    for _ in 0..rng.usize(1..4) {
        rng.shuffle(&mut scope);
        let scope = &scope[..rng.usize(9..=variables)];
        let mut rows = Vec::from_iter((0..rng.usize(..40)).map(|_| rng.usize(..1 << scope.len())));
        rows.sort_unstable();
        rows.dedup();
        let tuples = Vec::from_iter(
            rows.iter().flat_map(|row| (0..scope.len()).map(move |bit| row >> bit & 1)),
        );
        let scores = Vec::from_iter(rows.iter().map(|_| 3.0 * score(rng)));
        let table = Table::sparse(Unit::LogPotential, score(rng), &tuples, &scores);
        model.add_factor(scope, table).expect("a valid factor");
    }
    model
}
