//! The `O(n⁹)` algorithm that recognises Berge graphs, as published and with no decomposition.
//!
//! Five kinds of small configuration each show that a graph is not Berge. If neither the graph nor
//! its complement has one, a shortest odd hole can be cleaned of the vertices that would mislead a
//! search by shortest paths, and is then found by one.
//!
//! It is practical up to some dozens of vertices; [`recognize`](crate::recognize) is far faster.
//!
//! # References
//!
//! Chudnovsky, Cornuéjols, Liu, Seymour and Vušković, "Recognizing Berge graphs".

mod cleaning;
mod configurations;
mod pyramid;

use nmrf_core::{Budget, Meter, Stopped};

use crate::{BitMatrix, BitSet, Bits, Graph, Hole, HoleKind, Perfection, Reason, Rule, Step};
use crate::{find_hole, mapped};

/// A step of the algorithm: a search for one kind of evidence that a graph is not Berge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// A hole of five vertices: the paper's configuration T1. `O(n⁵)`.
    FiveHole,
    /// A path whose ends are joined both by a path of two edges and by an induced path of three,
    /// neither of which touches its interior. `O(n⁶)`.
    Jewel,
    /// The paper's configuration T2. `O(n⁷)`.
    T2,
    /// The paper's configuration T3. `O(n⁶)`.
    T3,
    /// A triangle linked to an apex by three paths, at most one of them a single edge. `O(n⁹)`.
    Pyramid,
    /// An odd hole found with the help of a near-cleaner. It is sure to find one, if there is any,
    /// only when the other tests fail on both the graph and its complement. `O(n⁹)`.
    Cleaning,
}

impl Test {
    /// The tests in the order in which they are run, each on the graph and on its complement.
    pub const ALL: [Self; 6] =
        [Self::FiveHole, Self::Jewel, Self::T2, Self::T3, Self::Pyramid, Self::Cleaning];

    /// The vertices of the evidence, in ascending order. They induce a graph that is not Berge.
    ///
    /// # Errors
    /// If the budget runs out, or the adjacency matrix does not fit in its memory.
    pub fn find(self, graph: &Graph, budget: &Budget) -> Result<Option<Vec<usize>>, Stopped> {
        let meter = &mut budget.meter();
        let matrix = BitMatrix::within(graph, meter)?;
        Ok(self.run(&matrix, &matrix.complement(), meter)?.map(|set| set.members().collect()))
    }

    fn run(self, graph: &BitMatrix, complement: &BitMatrix, meter: &mut Meter) -> Found {
        match self {
            Self::FiveHole => configurations::five_hole(graph, complement, meter),
            Self::Jewel => configurations::jewel(graph, complement, meter),
            Self::T2 => configurations::t2(graph, complement, meter),
            Self::T3 => configurations::t3(graph, complement, meter),
            Self::Pyramid => pyramid::find(graph, complement, meter),
            Self::Cleaning => cleaning::find(graph, complement, meter),
        }
    }
}

/// The vertices of a subgraph that is not Berge, if a test found one.
type Found = Result<Option<BitSet>, Stopped>;

/// Decides whether `graph` is perfect, in `O(n⁹)` time.
///
/// ```
/// use nmrf_graph::{Budget, families, polynomial};
///
/// let verdict = polynomial::recognize(&families::hole(7), &Budget::default());
/// assert_eq!(verdict.is_perfect(), Some(false));
/// ```
pub fn recognize(graph: &Graph, budget: &Budget) -> Perfection {
    decide(graph, &mut budget.meter()).unwrap_or(Perfection::Unknown)
}

fn decide(graph: &Graph, meter: &mut Meter) -> Result<Perfection, Stopped> {
    let vertices: Vec<_> = (0..graph.vertex_count()).collect();
    let Some(mut suspects) = evidence(graph, &vertices, meter)? else {
        let step = Step { vertices, complement: false, rule: Rule::Polynomial, parts: Vec::new() };
        return Ok(Perfection::Perfect(Reason { steps: vec![step] }));
    };
    // Drop vertices while the rest stays imperfect. What is left is an odd hole or antihole.
    let mut untried = suspects.clone();
    loop {
        if let Some(hole) = as_odd_hole(&graph.induced(&suspects)) {
            return Ok(Perfection::imperfect(hole.map(|local| suspects[local])));
        }
        let dropped =
            untried.pop().expect("a minimal graph that is not Berge is a hole or antihole");
        if let Ok(at) = suspects.binary_search(&dropped) {
            let rest = [&suspects[..at], &suspects[at + 1..]].concat();
            suspects = evidence(graph, &rest, meter)?.unwrap_or(suspects);
        }
    }
}

/// Runs every test on the subgraph on `vertices`.
fn evidence(
    graph: &Graph,
    vertices: &[usize],
    meter: &mut Meter,
) -> Result<Option<Vec<usize>>, Stopped> {
    let matrix = BitMatrix::within(&graph.induced(vertices), meter)?;
    let complement = matrix.complement();
    for test in Test::ALL {
        for (side, other) in [(&matrix, &complement), (&complement, &matrix)] {
            if let Some(set) = test.run(side, other, meter)? {
                return Ok(Some(mapped(&Vec::from_iter(set.members()), |at| vertices[at])));
            }
        }
    }
    Ok(None)
}

/// The hole or antihole that comes to hand first, if it is odd.
fn as_odd_hole(graph: &Graph) -> Option<Hole> {
    find_hole(graph).filter(Hole::is_odd).or_else(|| {
        let hole = find_hole(&graph.complement()).filter(Hole::is_odd)?;
        Some(Hole { kind: HoleKind::Antihole, ..hole })
    })
}

/// Every edge, in both directions.
fn arcs(graph: &BitMatrix) -> impl Iterator<Item = (usize, usize)> {
    (0..graph.order()).flat_map(|u| graph.row(u).members().map(move |v| (u, v)))
}
