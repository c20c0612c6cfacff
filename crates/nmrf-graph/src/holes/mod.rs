//! Holes, which are chordless cycles of four or more vertices, and antiholes, their complements.

mod list;
mod local;
mod probe;
mod search;

use nmrf_core::{Budget, Meter, Stopped};

use crate::{BitMatrix, Graph, are_distinct, blocks, mapped};
use crate::{bipartition, perfect_elimination_order};
pub use list::{antiholes, holes};
pub(crate) use probe::{probe_balls, probe_layers};
pub(crate) use search::{Goal, HoleSearch};

/// Whether a cycle is one of the graph or of its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum HoleKind {
    /// Two vertices are adjacent exactly when they are consecutive.
    Hole,
    /// Two vertices are adjacent exactly when they are not consecutive.
    Antihole,
}

/// A hole or an antihole. An odd one shows that a graph is not perfect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Hole<V = usize> {
    /// Which of the two it is.
    pub kind: HoleKind,
    /// The vertices in the order of the cycle.
    pub vertices: Vec<V>,
}

impl<V: Copy> Hole<V> {
    /// Whether the number of vertices is odd.
    pub fn is_odd(&self) -> bool {
        self.vertices.len() % 2 == 1
    }

    /// The same cycle with its vertices renamed.
    pub fn map<W>(&self, name: impl Fn(V) -> W) -> Hole<W> {
        Hole { kind: self.kind, vertices: mapped(&self.vertices, name) }
    }
}

impl Hole {
    /// Starts the cycle at its least vertex, and heads for the lesser of that one's neighbours.
    pub(crate) fn new(kind: HoleKind, mut vertices: Vec<usize>) -> Self {
        let least = (0..vertices.len()).min_by_key(|&at| vertices[at]).unwrap_or(0);
        vertices.rotate_left(least);
        if vertices.last() < vertices.get(1) {
            vertices[1..].reverse();
        }
        Self { kind, vertices }
    }

    /// Whether this is a hole or antihole of `graph`, as its kind says.
    pub fn holds(&self, graph: &Graph) -> bool {
        let length = self.vertices.len();
        if length < 4 || !are_distinct(graph.vertex_count(), &self.vertices) {
            return false;
        }
        let (cycle, is_hole) = (graph.induced(&self.vertices), self.kind == HoleKind::Hole);
        length == if is_hole { cycle.edge_count() } else { cycle.non_edge_count() }
            && (0..length).all(|at| cycle.has_edge(at, (at + 1) % length) == is_hole)
    }
}

/// A hole, unless the graph is chordal, in near-linear time.
pub fn find_hole(graph: &Graph) -> Option<Hole> {
    perfect_elimination_order(graph).err().map(|cycle| Hole::new(HoleKind::Hole, cycle))
}

/// An antihole, unless the complement is chordal, in `O(n²)` time. One of four vertices is two
/// disjoint edges, which most sparse graphs show in linear time.
///
/// # Errors
/// If the budget runs out, or the complement does not fit in its memory.
pub fn find_antihole(graph: &Graph, budget: &Budget) -> Result<Option<Hole>, Stopped> {
    let meter = &mut budget.meter();
    if let Some(cycle) = local::distant_edges(graph) {
        return Ok(Some(Hole::new(HoleKind::Antihole, cycle)));
    }
    Ok(find_hole(&graph.complement_within(meter)?).map(of_complement))
}

/// An odd hole, if there is one. The search is exponential at worst.
///
/// To decide whether a graph is perfect, [`recognize`](crate::recognize) is much faster.
///
/// ```
/// use nmrf_graph::{Budget, families, find_odd_hole};
///
/// let hole = find_odd_hole(&families::hole(5).replicate(0), &Budget::default())?;
/// assert_eq!(hole.unwrap().vertices.len(), 5);
/// # Ok::<(), nmrf_graph::Stopped>(())
/// ```
///
/// # Errors
/// If the budget runs out, or a block has to be searched whose matrix does not fit in its memory.
pub fn find_odd_hole(graph: &Graph, budget: &Budget) -> Result<Option<Hole>, Stopped> {
    find_odd_hole_metered(graph, &mut budget.meter())
}

/// [`find_odd_hole`] as part of a larger task.
fn find_odd_hole_metered(graph: &Graph, meter: &mut Meter) -> Result<Option<Hole>, Stopped> {
    for piece in blocks(graph).iter().filter(|piece| piece.vertices().len() >= 5) {
        let block = graph.induced(piece.vertices());
        meter.tick(block.work())?;
        if bipartition(&block).is_ok() || find_hole(&block).is_none() {
            continue;
        }
        let cycle = match probe_layers(&block, meter)? {
            None => odd_search(&block, meter)?.run(meter)?,
            found => found,
        };
        if let Some(cycle) = cycle {
            return Ok(Some(Hole::new(HoleKind::Hole, mapped(&cycle, |at| piece.vertices()[at]))));
        }
    }
    Ok(None)
}

/// An odd antihole, if there is one: [`find_odd_hole`] in the complement of each block or, in a
/// sparse block, of the surroundings of each vertex.
///
/// # Errors
/// If the budget runs out, or the complement of a block does not fit in its memory.
pub fn find_odd_antihole(graph: &Graph, budget: &Budget) -> Result<Option<Hole>, Stopped> {
    let meter = &mut budget.meter();
    for piece in blocks(graph).iter().filter(|piece| piece.vertices().len() >= 5) {
        let block = graph.induced(piece.vertices());
        for region in local::antihole_regions(&block) {
            let complement = block.induced(&region).complement_within(meter)?;
            if let Some(hole) = find_odd_hole_metered(&complement, meter)? {
                return Ok(Some(of_complement(hole.map(|at| piece.vertices()[region[at]]))));
            }
        }
    }
    Ok(None)
}

pub(crate) fn has_odd_hole_through(
    graph: &Graph,
    vertex: usize,
    meter: &mut Meter,
) -> Result<bool, Stopped> {
    Ok(odd_search(graph, meter)?.through(vertex, meter)?.is_some())
}

fn odd_search(graph: &Graph, meter: &mut Meter) -> Result<HoleSearch, Stopped> {
    Ok(HoleSearch::new(BitMatrix::within(graph, meter)?, Goal::Odd, meter.room() / 4))
}

fn of_complement(hole: Hole) -> Hole {
    Hole::new(HoleKind::Antihole, hole.vertices)
}
