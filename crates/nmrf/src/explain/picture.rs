//! What is drawn of a model: all of a small one, and of a large one what is near the obstruction.

use std::collections::HashSet;

use nmrf_compile::Literal;
use nmrf_compile::solver::{Nmrf, Thresholds};
use nmrf_core::{Budget, Incidence};

use super::{Block, Obstruction, Open, worst};
use crate::pipeline::perfect::RESIDUE;

const MOST_VARIABLES: usize = 150;
const MOST_FACTORS: usize = 600;
/// The NMRF is drawn if it has no more vertices than this.
const MOST_VERTICES: usize = 48;

#[derive(Clone, Debug)]
pub(super) struct Picture {
    /// The model's variables that are shown, and how many are open in all.
    pub variables: Vec<usize>,
    pub open: usize,
    /// The blocks of each variable that is shown.
    pub blocks: Vec<Vec<usize>>,
    pub factors: Vec<Shown>,
    pub nmrf: Option<Drawing>,
}

#[derive(Clone, Debug)]
pub(super) struct Shown {
    /// Positions among the variables that are shown.
    pub scope: Vec<usize>,
    pub block: usize,
    /// Absent unless it couples two binary variables.
    pub is_repulsive: Option<bool>,
}

#[derive(Clone, Debug)]
pub(super) struct Drawing {
    pub vertices: Vec<Vec<Literal>>,
    pub edges: Vec<[usize; 2]>,
}

/// The `seeds`, then other vertices in order of distance, up to `count` in all.
pub(super) fn nearest<I: Iterator<Item = usize>>(
    seeds: &[usize],
    count: usize,
    neighbors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut seen = HashSet::new();
    let mut found =
        Vec::from_iter(seeds.iter().copied().filter(|&seed| seen.insert(seed)).take(count));
    let mut at = 0;
    while let Some(&vertex) = found.get(at) {
        found.extend(neighbors(vertex).filter(|&own| seen.insert(own)).take(count - found.len()));
        at += 1;
    }
    found
}

impl Obstruction {
    /// The variables that it involves, perhaps more than once.
    pub(super) fn variables(&self) -> Vec<usize> {
        match self {
            Self::FrustratedCycle { variables, .. } => variables.clone(),
            Self::OddHole { vertices, .. } => vertices.iter().flatten().map(|own| own.0).collect(),
        }
    }
}

impl Picture {
    pub fn new(open: &Open, blocks: &[Block], nmrf: Option<&Nmrf>) -> Self {
        let (shown, factors) =
            if blocks.is_empty() { Default::default() } else { choose(open, blocks) };
        let variables = Vec::from_iter(shown.iter().map(|&own| open.variables[own]));
        let mut memberships = vec![Vec::new(); shown.len()];
        let positions =
            std::collections::HashMap::<_, _>::from_iter(variables.iter().copied().zip(0_usize..));
        for (at, block) in blocks.iter().enumerate() {
            block
                .variables
                .iter()
                .filter_map(|own| positions.get(own))
                .for_each(|&own| memberships[own].push(at));
        }
        let show = |factor: usize| {
            let scope =
                open.network.graph.scope(factor).iter().map(|&own| positions[&open.variables[own]]);
            let scope = Vec::from_iter(scope);
            let shared = memberships[scope[0]]
                .iter()
                .find(|own| memberships[scope[1]].binary_search(own).is_ok());
            Shown { block: shared.copied().unwrap_or(0), is_repulsive: sign(open, factor), scope }
        };
        let factors = factors.into_iter().map(show).collect();
        let nmrf =
            nmrf.filter(|own| (1..=MOST_VERTICES).contains(&own.vertex_count())).map(|nmrf| {
                Drawing::new(
                    (0..nmrf.vertex_count()).map(|own| nmrf.literals(own).collect()).collect(),
                    |u, v| nmrf.are_adjacent(u, v),
                )
            });
        Self { variables, open: open.variables.len(), blocks: memberships, factors, nmrf }
    }
}

impl Drawing {
    pub fn new(vertices: Vec<Vec<Literal>>, are_adjacent: impl Fn(usize, usize) -> bool) -> Self {
        let pairs = (0..vertices.len()).flat_map(|v| (0..v).map(move |u| [u, v]));
        Self { edges: pairs.filter(|&[u, v]| are_adjacent(u, v)).collect(), vertices }
    }
}

/// The variables to show, and the factors among them.
fn choose(open: &Open, blocks: &[Block]) -> (Vec<usize>, Vec<usize>) {
    let (graph, incidence) = (&open.network.graph, Incidence::new(&open.network.graph));
    let factors_of = |variable: usize| incidence.of(variable).iter().map(|slot| slot.factor());
    let obstruction = worst(blocks).and_then(|block| block.obstruction.as_ref());
    let seeds = obstruction.map_or_else(
        || vec![blocks[0].variables[blocks[0].variables.len() / 2]],
        Obstruction::variables,
    );
    let seeds =
        Vec::from_iter(seeds.iter().filter_map(|own| open.variables.binary_search(own).ok()));
    let mut order = nearest(&seeds, MOST_VARIABLES, |own| {
        factors_of(own).flat_map(|own| graph.scope(own)).copied()
    });
    if open.variables.len() <= MOST_VARIABLES {
        order = nearest(
            &[order, Vec::from_iter(0..open.variables.len())].concat(),
            MOST_VARIABLES,
            |_| std::iter::empty(),
        );
    }
    let (mut shown, mut factors) = (HashSet::new(), Vec::new());
    for &variable in &order {
        shown.insert(variable);
        factors.extend(
            factors_of(variable)
                .filter(|&own| graph.scope(own).iter().all(|own| shown.contains(own))),
        );
        if factors.len() > MOST_FACTORS {
            break;
        }
    }
    order.truncate(shown.len());
    (order, factors)
}

fn sign(open: &Open, factor: usize) -> Option<bool> {
    let &[u, v] = open.network.graph.scope(factor) else { return None };
    let domains = [u, v].map(|own| open.network.domains()[own]);
    (domains == [2, 2]).then_some(())?;
    let pair = open.network.graph.extract(domains.to_vec(), [factor], |own| usize::from(own == v));
    let thresholds = Thresholds::new(
        &nmrf_core::Network::new(pair, 0),
        RESIDUE,
        &mut Budget::default().meter(),
    )?;
    thresholds.binary.signed_graph().edges().next().map(|edge| edge.is_repulsive)
}
