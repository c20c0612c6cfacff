//! Decides whether a graph is perfect, with evidence either way.
//!
//! Each open part of the graph is offered to a list of tactics, cheapest first. One may settle the
//! part, split it, or find an odd hole in it. A part that resists goes to the back of the queue and
//! comes round again with more work allowed, so no tactic and no part can starve the others.

mod check;
mod reason;
mod tactics;

use std::collections::VecDeque;

use nmrf_core::{Budget, Meter, Stopped};

use crate::{Graph, Hole, HoleKind, mapped};
pub use check::CheckError;
pub use reason::{Reason, Rule, Step};
use tactics::{Finding, Part};

/// The fewest vertices that an imperfect graph has.
const SMALLEST_IMPERFECT: usize = 5;

/// Whether a graph is perfect, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Perfection<V = usize> {
    /// The graph is perfect, as this decomposition shows.
    Perfect(Reason<V>),
    /// The graph has this odd hole or odd antihole. A cycle of five is both, and is given as a hole.
    Imperfect(Hole<V>),
    /// The budget ran out first.
    Unknown,
}

impl<V: Copy> Perfection<V> {
    /// The verdict without its evidence.
    pub fn is_perfect(&self) -> Option<bool> {
        match self {
            Self::Perfect(_) => Some(true),
            Self::Imperfect(_) => Some(false),
            Self::Unknown => None,
        }
    }

    /// The same answer with its vertices renamed.
    pub fn map<W>(&self, name: impl Fn(V) -> W) -> Perfection<W> {
        match self {
            Self::Perfect(reason) => Perfection::Perfect(reason.map(name)),
            Self::Imperfect(hole) => Perfection::Imperfect(hole.map(name)),
            Self::Unknown => Perfection::Unknown,
        }
    }
}

impl Perfection {
    pub(crate) fn imperfect(Hole { kind, vertices }: Hole) -> Self {
        Self::Imperfect(match (kind, &vertices[..]) {
            (HoleKind::Antihole, &[a, b, c, d, e]) => {
                Hole::new(HoleKind::Hole, vec![a, c, e, b, d])
            }
            _ => Hole::new(kind, vertices),
        })
    }
}

/// Decides whether `graph` is perfect, that is, has no odd hole and no odd antihole.
///
/// It decomposes the graph, recognises the [classes](crate::Class), and searches only what is left.
/// That search is exponential at worst, so give the budget a time limit for graphs of unknown kind.
///
/// ```
/// use nmrf_graph::{Budget, Perfection, families, recognize};
///
/// let budget = Budget::default();
/// assert_eq!(recognize(&families::rook(4, 4), &budget).is_perfect(), Some(true));
/// let Perfection::Imperfect(witness) = recognize(&families::antihole(7), &budget) else { panic!() };
/// assert!(witness.is_odd() && witness.holds(&families::antihole(7)));
/// ```
///
/// # References
///
/// Chudnovsky, Robertson, Seymour and Thomas, "The strong perfect graph theorem".
pub fn recognize(graph: &Graph, budget: &Budget) -> Perfection {
    recognize_metered(graph, &mut budget.meter())
}

/// [`recognize`] as part of a larger task, whose meter may limit the work.
#[doc(hidden)]
pub fn recognize_metered(graph: &Graph, meter: &mut Meter) -> Perfection {
    decide(graph, meter).unwrap_or(Perfection::Unknown)
}

fn decide(graph: &Graph, meter: &mut Meter) -> Result<Perfection, Stopped> {
    let open =
        |vertices| Step { vertices, complement: false, rule: Rule::Small, parts: Vec::new() };
    let mut steps = vec![open((0..graph.vertex_count()).collect())];
    let mut queue =
        VecDeque::from_iter((graph.vertex_count() >= SMALLEST_IMPERFECT).then_some((0, None)));
    let mut gave_up = false;
    while let Some((at, part)) = queue.pop_front() {
        let mut part = part.unwrap_or_else(|| Box::new(Part::new(graph, &steps[at].vertices)));
        let name = |local: usize| steps[at].vertices[local];
        match part.advance(meter)? {
            Some(Finding::Hole(hole)) => return Ok(Perfection::imperfect(hole.map(name))),
            Some(Finding::Rule { rule, complement, parts }) => {
                let (rule, parts) = (rule.map(name), large_parts(parts, name));
                let numbers = steps.len()..steps.len() + parts.len();
                numbers.clone().rev().for_each(|number| queue.push_front((number, None)));
                (steps[at].rule, steps[at].complement) = (rule, complement);
                steps[at].parts = numbers.collect();
                steps.extend(parts.into_iter().map(open));
            }
            None if part.is_hopeless() => gave_up = true,
            None => queue.push_back((at, Some(part))),
        }
    }
    if gave_up { Err(Stopped) } else { Ok(Perfection::Perfect(Reason { steps })) }
}

/// The parts that need a step of their own, renamed and each in ascending order.
fn large_parts(parts: Vec<Vec<usize>>, name: impl Fn(usize) -> usize) -> Vec<Vec<usize>> {
    let large = parts.into_iter().filter(|part| part.len() >= SMALLEST_IMPERFECT);
    let sorted = |mut part: Vec<usize>| {
        part.sort_unstable();
        mapped(&part, &name)
    };
    large.map(sorted).collect()
}
