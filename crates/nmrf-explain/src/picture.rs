//! What is drawn of a model: all of a small one, and of a large one what is near the obstruction.

use std::collections::{HashMap, HashSet};

use nmrf_compile::Literal;
use nmrf_compile::solver::{Nmrf, Pruning, Thresholds};
use nmrf_core::{Budget, Incidence, Meter, Network};

use crate::Block;
use crate::effort::pass;
use crate::explanation::worst_obstruction;
use crate::nearest::nearest;
use crate::open::Open;

const MOST_VARIABLES: usize = 150;
/// No further variable is shown once there are more factors than this.
const ENOUGH_FACTORS: usize = 600;
/// The last variable may bring many factors, and the time for a layout is cubic in them.
const MOST_FACTORS: usize = ENOUGH_FACTORS + MOST_VARIABLES;
/// The NMRF is drawn if it has no more vertices than this, and they have no more literals in all.
const MOST_VERTICES: usize = 48;
const MOST_LITERALS: usize = 2048;

#[derive(Clone, Debug)]
pub(crate) struct Picture {
    /// The model's variables that are shown.
    pub variables: Vec<usize>,
    /// How many are open in all.
    pub open: usize,
    /// The blocks of each variable that is shown.
    pub blocks: Vec<Vec<usize>>,
    pub factors: Vec<ShownFactor>,
    pub nmrf: Option<Drawing>,
}

#[derive(Clone, Debug)]
pub(crate) struct ShownFactor {
    /// Positions among the variables that are shown.
    pub scope: Vec<usize>,
    pub block: usize,
    /// Absent unless it couples two binary variables.
    pub is_repulsive: Option<bool>,
}

/// Some vertices of an NMRF, and the edges among them.
#[derive(Clone, Debug)]
pub(crate) struct Drawing {
    pub vertices: Vec<Vec<Literal>>,
    pub edges: Vec<[usize; 2]>,
}

impl Picture {
    /// Shows none of the `open` variables.
    pub fn blank(open: usize) -> Self {
        Self { variables: Vec::new(), open, blocks: Vec::new(), factors: Vec::new(), nmrf: None }
    }

    pub fn new(open: &Open, blocks: &[Block], nmrf: Option<&Nmrf>, meter: &mut Meter<'_>) -> Self {
        let mut picture = Self::blank(open.variables.len());
        picture.nmrf = nmrf.and_then(Drawing::of_small);
        if blocks.is_empty() || pass(&open.network.graph, meter).is_err() {
            return picture;
        }
        let (shown, factors) = choose(open, blocks);
        picture.variables = shown.iter().map(|&variable| open.variables[variable]).collect();
        let positions: HashMap<usize, usize> = picture.variables.iter().copied().zip(0..).collect();
        picture.blocks = vec![Vec::new(); shown.len()];
        for (at, block) in blocks.iter().enumerate() {
            for &position in block.variables.iter().filter_map(|variable| positions.get(variable)) {
                picture.blocks[position].push(at);
            }
        }
        for factor in factors {
            let scope = open.network.graph.scope(factor).iter();
            let scope: Vec<usize> =
                scope.map(|&variable| positions[&open.variables[variable]]).collect();
            // Two variables share only one block.
            let [first, second] = [0, 1].map(|at| &picture.blocks[scope[at]]);
            let block = first.iter().copied().find(|block| second.binary_search(block).is_ok());
            let is_repulsive = is_repulsive(&open.network, factor);
            picture.factors.push(ShownFactor { scope, block: block.unwrap_or(0), is_repulsive });
        }
        picture
    }
}

impl Drawing {
    pub fn new(vertices: Vec<Vec<Literal>>, are_adjacent: impl Fn(usize, usize) -> bool) -> Self {
        let pairs = (0..vertices.len()).flat_map(|v| (0..v).map(move |u| [u, v]));
        Self { edges: pairs.filter(|&[u, v]| are_adjacent(u, v)).collect(), vertices }
    }

    fn of_small(nmrf: &Nmrf) -> Option<Self> {
        if !(1..=MOST_VERTICES).contains(&nmrf.vertex_count()) {
            return None;
        }
        let vertices: Vec<Vec<Literal>> =
            (0..nmrf.vertex_count()).map(|vertex| nmrf.literals(vertex).collect()).collect();
        if vertices.iter().map(Vec::len).sum::<usize>() > MOST_LITERALS {
            return None;
        }
        Some(Self::new(vertices, |u, v| nmrf.are_adjacent(u, v)))
    }
}

/// The variables of the open network to show, and the factors among them.
fn choose(open: &Open, blocks: &[Block]) -> (Vec<usize>, Vec<usize>) {
    let graph = &open.network.graph;
    let incidence = Incidence::new(graph);
    let factors_of = |variable: usize| incidence.of(variable).iter().map(|slot| slot.factor());
    let neighbors = |variable| factors_of(variable).flat_map(|factor| graph.scope(factor)).copied();
    let mut order = nearest(&seeds(open, blocks), MOST_VARIABLES, neighbors);
    if open.variables.len() <= MOST_VARIABLES {
        for variable in 0..open.variables.len() {
            if !order.contains(&variable) {
                order.push(variable);
            }
        }
    }
    let mut shown = HashSet::new();
    let mut factors = Vec::new();
    for &variable in &order {
        shown.insert(variable);
        let is_shown = |&factor: &usize| graph.scope(factor).iter().all(|end| shown.contains(end));
        factors.extend(factors_of(variable).filter(is_shown).take(MOST_FACTORS - factors.len()));
        if factors.len() > ENOUGH_FACTORS {
            break;
        }
    }
    order.truncate(shown.len());
    (order, factors)
}

/// The variables of the open network on the obstruction, or else one amid the largest block.
fn seeds(open: &Open, blocks: &[Block]) -> Vec<usize> {
    let largest = &blocks[0].variables;
    let variables = match worst_obstruction(blocks) {
        Some(obstruction) => obstruction.variables(),
        None => vec![largest[largest.len() / 2]],
    };
    variables.iter().filter_map(|variable| open.variables.binary_search(variable).ok()).collect()
}

fn is_repulsive(network: &Network, factor: usize) -> Option<bool> {
    let &[u, v] = network.graph.scope(factor) else { return None };
    if network.domains()[u] != 2 || network.domains()[v] != 2 {
        return None;
    }
    let pair = network.graph.extract(vec![2, 2], [factor], |variable| usize::from(variable == v));
    let unlimited = Budget::default();
    let thresholds =
        Thresholds::new(&Network::new(pair, 0), Pruning::RESIDUE, &mut unlimited.meter())?;
    thresholds.binary.signed_graph().edges().next().map(|edge| edge.is_repulsive)
}
