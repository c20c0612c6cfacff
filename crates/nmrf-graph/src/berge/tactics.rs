//! What the recogniser tries on one part of the graph, and in what order.

use std::borrow::Cow;

use nmrf_core::{Meter, Stopped};

use super::Rule;
use crate::classes::{orient_prime, simplicial_vertices};
use crate::decompose::resume_two_join;
use crate::holes::{Goal, HoleSearch, probe_balls, probe_layers};
use crate::{BitMatrix, Certificate, Class, Graph, Hole, HoleKind, ModuleKind, ModuleTree, Piece};
use crate::{atoms_metered, blocks, others};

#[derive(Clone, Copy, PartialEq)]
enum Tactic {
    Class(Class),
    Layers,
    Blocks,
    Modules,
    Simplicial,
    /// Relies on `Modules` having found nothing.
    Orient,
    Balls,
    Atoms,
    /// Covers the complement too.
    Search,
    TwoJoin,
}

/// Each tactic, and whether it is applied to the complement.
const PLAN: [(Tactic, bool); 22] = [
    (Tactic::Class(Class::Bipartite), false),
    (Tactic::Layers, false),
    (Tactic::Class(Class::Chordal), false),
    (Tactic::Class(Class::LineOfBipartite), false),
    (Tactic::Class(Class::DoubleSplit), false),
    (Tactic::Blocks, false),
    (Tactic::Class(Class::Bipartite), true),
    (Tactic::Layers, true),
    (Tactic::Class(Class::Chordal), true),
    (Tactic::Class(Class::LineOfBipartite), true),
    (Tactic::Modules, false),
    (Tactic::Orient, false),
    (Tactic::Orient, true),
    (Tactic::Simplicial, false),
    (Tactic::Simplicial, true),
    (Tactic::Balls, false),
    (Tactic::Atoms, false),
    (Tactic::Atoms, true),
    (Tactic::Class(Class::WeaklyChordal), false),
    (Tactic::Search, false),
    (Tactic::TwoJoin, false),
    (Tactic::TwoJoin, true),
];

impl Tactic {
    /// The work allowed in a round. The near-linear tactics always run to their end.
    fn share(self, effort: u64) -> u64 {
        match self {
            Self::Search | Self::Atoms | Self::Balls => effort,
            Self::TwoJoin => effort / 2,
            Self::Class(Class::WeaklyChordal) => effort / 4,
            _ => u64::MAX,
        }
    }
}

/// What a tactic found, in the part's own numbers.
pub(super) enum Finding {
    Hole(Hole),
    Rule { rule: Rule, complement: bool, parts: Vec<Vec<usize>> },
}

/// An induced subgraph that is not yet decided.
pub(super) struct Part<'a> {
    graph: Cow<'a, Graph>,
    complement: Option<Graph>,
    /// The tactics that have not yet run to their end.
    plan: Vec<(Tactic, bool)>,
    effort: u64,
    /// Where the tactics that can be taken up again have got to.
    searches: Option<[HoleSearch; 2]>,
    joins_tried: [usize; 2],
    next_ball: usize,
    /// The share of the whole graph, and so of the memory, that this part has.
    fraction: f64,
}

impl<'a> Part<'a> {
    pub fn new(whole: &'a Graph, vertices: &[usize]) -> Self {
        let is_whole = vertices.len() == whole.vertex_count();
        let graph =
            if is_whole { Cow::Borrowed(whole) } else { Cow::Owned(whole.induced(vertices)) };
        Self {
            effort: (1 << 20) + 16 * graph.work() as u64,
            graph,
            complement: None,
            plan: PLAN.to_vec(),
            searches: None,
            joins_tried: [0; 2],
            next_ball: 0,
            fraction: vertices.len() as f64 / whole.vertex_count() as f64,
        }
    }

    /// Whether all that is left to try needs more memory than there is.
    pub fn is_hopeless(&self) -> bool {
        self.plan.is_empty()
    }

    /// One round of the tactics that are left.
    pub fn advance(&mut self, meter: &mut Meter) -> Result<Option<Finding>, Stopped> {
        for (tactic, complement) in std::mem::take(&mut self.plan) {
            if complement && self.complement.is_none() {
                if self.graph.non_edge_count() as u64 > self.effort / 8 {
                    self.plan.push((tactic, complement));
                    continue;
                }
                self.complement = self.graph.complement_within(meter).ok();
            }
            let (share, start) = (tactic.share(self.effort), meter.work());
            match meter.limited(share, |meter| self.apply(tactic, complement, meter)) {
                Ok(None) => {}
                Ok(found) => return Ok(found),
                Err(Stopped) => {
                    meter.tick(0)?;
                    // A tactic that stops with work to spare is short of memory, and always will be.
                    if meter.work() - start >= share {
                        self.plan.push((tactic, complement));
                    }
                }
            }
        }
        self.effort = self.effort.saturating_mul(4);
        Ok(None)
    }

    fn apply(
        &mut self,
        tactic: Tactic,
        complement: bool,
        meter: &mut Meter,
    ) -> Result<Option<Finding>, Stopped> {
        let graph =
            if complement { self.complement.as_ref().ok_or(Stopped)? } else { &*self.graph };
        let leaf = |certificate| (Rule::Class(certificate), Vec::new());
        let found =
            match tactic {
                Tactic::Class(class) => class.certify_metered(graph, meter)?.map(leaf),
                Tactic::Layers => {
                    let kind = if complement { HoleKind::Antihole } else { HoleKind::Hole };
                    let cycle = probe_layers(graph, meter)?;
                    return Ok(cycle.map(|vertices| Finding::Hole(Hole { kind, vertices })));
                }
                Tactic::Blocks => cut(blocks(graph)),
                Tactic::Modules => shrink(&ModuleTree::new_metered(graph, meter)?),
                Tactic::Simplicial => {
                    let order = simplicial_vertices(graph, meter)?;
                    let rest = vec![others(graph.vertex_count(), &order)];
                    (!order.is_empty()).then_some((Rule::Simplicial { order }, rest))
                }
                Tactic::Orient => orient_prime(graph, meter)?
                    .map(|order| leaf(Certificate::Comparability { order })),
                Tactic::Balls if graph.vertex_count() <= 1024 => None,
                Tactic::Balls => {
                    return Ok(probe_balls(graph, &mut self.next_ball, meter)?.map(Finding::Hole));
                }
                Tactic::Atoms => cut(atoms_metered(graph, meter)?),
                Tactic::Search => return self.search(meter).map(Some),
                Tactic::TwoJoin => {
                    resume_two_join(graph, &mut self.joins_tried[usize::from(complement)], meter)?
                        .map(|join| {
                            let parts = join.blocks(graph).to_vec();
                            (Rule::TwoJoin(Box::new(join)), parts)
                        })
                }
            };
        Ok(found.map(|(rule, parts)| Finding::Rule { rule, complement, parts }))
    }

    fn search(&mut self, meter: &mut Meter) -> Result<Finding, Stopped> {
        let searches = match &mut self.searches {
            Some(searches) => searches,
            empty => {
                let memory = (meter.room() as f64 * self.fraction / 8.0) as usize;
                let matrix = BitMatrix::within(&self.graph, meter)?;
                let complement = matrix.complement();
                empty.insert([matrix, complement].map(|m| HoleSearch::new(m, Goal::Odd, memory)))
            }
        };
        // Each side has half of the round, and then what the other has left.
        for share in [self.effort / 2, u64::MAX] {
            let mut cleared = 0;
            for (search, kind) in searches.iter_mut().zip([HoleKind::Hole, HoleKind::Antihole]) {
                match meter.limited(share, |meter| search.run(meter)) {
                    Ok(Some(vertices)) => return Ok(Finding::Hole(Hole { kind, vertices })),
                    Ok(None) => cleared += 1,
                    Err(Stopped) => {}
                }
            }
            if cleared == 2 {
                return Ok(Finding::Rule {
                    rule: Rule::Search,
                    complement: false,
                    parts: Vec::new(),
                });
            }
        }
        Err(Stopped)
    }
}

fn cut(pieces: Vec<Piece>) -> Option<(Rule, Vec<Vec<usize>>)> {
    let pieces: Vec<_> = pieces.iter().map(|piece| piece.vertices().to_vec()).collect();
    (pieces.len() > 1).then(|| (Rule::CliqueCutsets { pieces: pieces.clone() }, pieces))
}

fn shrink(tree: &ModuleTree) -> Option<(Rule, Vec<Vec<usize>>)> {
    let modules = tree.contractions();
    if tree.is_cograph() {
        return Some((Rule::Class(Certificate::Cograph { twins: modules }), Vec::new()));
    }
    let primes = (0..tree.node_count()).rev().filter(|&node| tree.kind(node) == ModuleKind::Prime);
    let parts = primes.map(|node| tree.representatives(node)).collect();
    (modules.len() > 1).then_some((Rule::Modules { modules }, parts))
}
