//! Verifies a [`Reason`] against the graph, step by step, trusting nothing in it.

use std::cell::Cell;

use nmrf_core::{Budget, Meter, Stopped};

use super::{Reason, Rule, SMALLEST_IMPERFECT, Step, large_parts};
use crate::classes::is_elimination_order;
use crate::decompose::contract_modules;
use crate::holes::{Goal, HoleSearch};
use crate::{BitMatrix, Graph, NONE, Piece, others};

/// Why a [`Reason`] was not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// There is no first step, or it is not about all the vertices.
    #[error("the first step is not about the whole graph")]
    NotWhole,
    /// The rule of the step at this position is false of its subgraph.
    #[error("the rule of step {0} does not hold")]
    Rule(usize),
    /// The step at this position does not name later steps for just the parts that its rule leaves.
    #[error("step {0} does not account for its parts")]
    Parts(usize),
    /// The budget ran out first.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Reason {
    /// Verifies that this proves `graph` perfect.
    ///
    /// Every rule is checked in polynomial time from its own data, but for [`Rule::Search`] and
    /// [`Rule::Polynomial`], whose subgraphs are searched.
    ///
    /// # Errors
    /// The first fault found, or that the budget ran out.
    pub fn check(&self, graph: &Graph, budget: &Budget) -> Result<(), CheckError> {
        let is_whole = |step: &Step| step.vertices.iter().copied().eq(0..graph.vertex_count());
        if !self.steps.first().is_some_and(is_whole) {
            return Err(CheckError::NotWhole);
        }
        let meter = &mut budget.meter();
        for (at, step) in self.steps.iter().enumerate() {
            let parts = step.required_parts(graph, meter)?.ok_or(CheckError::Rule(at))?;
            let proved =
                |&part: &usize| Some(&self.steps.get(part).filter(|_| part > at)?.vertices);
            if !step.parts.iter().map(proved).eq(parts.iter().map(Some)) {
                return Err(CheckError::Parts(at));
            }
        }
        Ok(())
    }
}

type Parts = Option<Vec<Vec<usize>>>;

impl Step {
    /// The parts that need steps of their own, or `None` if the rule does not hold.
    fn required_parts(&self, whole: &Graph, meter: &mut Meter) -> Result<Parts, Stopped> {
        let vertices = &self.vertices;
        let is_sound =
            vertices.is_sorted_by(|u, v| u < v) && vertices.last() < Some(&whole.vertex_count());
        let is_sound = Cell::new(is_sound);
        let rule = self.rule.map(|vertex| {
            vertices.binary_search(&vertex).inspect_err(|_| is_sound.set(false)).unwrap_or(NONE)
        });
        if !is_sound.get() {
            return Ok(None);
        }
        let graph = whole.induced(vertices);
        meter.tick(graph.work())?;
        let graph = if self.complement { graph.complement_within(meter)? } else { graph };
        Ok(parts_of(rule, &graph, meter)?.map(|parts| large_parts(parts, |local| vertices[local])))
    }
}

fn parts_of(rule: Rule, graph: &Graph, meter: &mut Meter) -> Result<Parts, Stopped> {
    Ok(match rule {
        Rule::Small => (graph.vertex_count() < SMALLEST_IMPERFECT).then(Vec::new),
        Rule::Class(certificate) => certificate.holds_metered(graph, meter)?.then(Vec::new),
        Rule::CliqueCutsets { pieces } => is_glued(graph, &pieces).then_some(pieces),
        Rule::Modules { modules } => contract_modules(graph, &modules),
        Rule::Simplicial { order } => is_elimination_order(graph, &order, meter)?
            .then(|| vec![others(graph.vertex_count(), &order)]),
        Rule::TwoJoin(join) => join.holds(graph).then(|| join.blocks(graph).to_vec()),
        Rule::Search | Rule::Polynomial => {
            let matrix = BitMatrix::within(graph, meter)?;
            for side in [matrix.complement(), matrix] {
                if HoleSearch::new(side, Goal::Odd, meter.room() / 4).run(meter)?.is_some() {
                    return Ok(None);
                }
            }
            Some(Vec::new())
        }
    })
}

/// Whether each piece's interior can be cut off in turn, along a clique, until nothing is left.
fn is_glued(graph: &Graph, pieces: &[Vec<usize>]) -> bool {
    let count = graph.vertex_count();
    let (mut piece_of, mut is_gone) = (vec![NONE; count], vec![false; count]);
    for (at, piece) in Piece::link(count, pieces.to_vec()).iter().enumerate() {
        piece.vertices().iter().for_each(|&vertex| piece_of[vertex] = at);
        let mut near = piece.interior().iter().flat_map(|&vertex| graph.neighbors(vertex));
        if !near.all(|v| is_gone[v] || piece_of[v] == at) || !graph.is_clique(piece.separator()) {
            return false;
        }
        piece.interior().iter().for_each(|&vertex| is_gone[vertex] = true);
    }
    !is_gone.contains(&false)
}
