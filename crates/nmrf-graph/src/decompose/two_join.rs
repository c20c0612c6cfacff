//! 2-joins.
//!
//! One edge from each of the two bundles, and one more vertex, force the smallest side that holds
//! them. Some edge of a spanning forest is in a bundle, so `O(n m)` such seeds are enough.

use nmrf_core::{Budget, Meter, Stopped};
use petgraph::unionfind::UnionFind;

use crate::paths::{Layers, shortest_path};
use crate::{BitMatrix, BitSet, Bits, Graph, mapped, part_numbers};

/// One side of a [`TwoJoin`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JoinSide<V = usize> {
    /// The vertices that see the other side's `a`.
    pub a: Vec<V>,
    /// The vertices that see the other side's `b`.
    pub b: Vec<V>,
    /// The vertices with no neighbour on the other side.
    pub rest: Vec<V>,
}

/// A partition into two sides of three or more vertices, where the edges across are all those
/// between the two sets `a` and all those between the two sets `b`. None of the four is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TwoJoin<V = usize> {
    /// The two sides.
    pub sides: [JoinSide<V>; 2],
}

impl<V: Copy> TwoJoin<V> {
    /// The same 2-join with its vertices renamed.
    pub fn map<W>(&self, name: impl Fn(V) -> W) -> TwoJoin<W> {
        let side = |side: &JoinSide<V>| JoinSide {
            a: mapped(&side.a, &name),
            b: mapped(&side.b, &name),
            rest: mapped(&side.rest, &name),
        };
        TwoJoin { sides: self.sides.each_ref().map(side) }
    }
}

impl JoinSide {
    fn vertices(&self) -> Vec<usize> {
        [&self.a[..], &self.b, &self.rest].concat()
    }

    /// A shortest path from `a` to `b` within the side, or a vertex of each if there is none.
    fn marker(&self, graph: &Graph) -> Vec<usize> {
        let [b, rest] =
            [&self.b, &self.rest].map(|set| BitSet::of(graph.vertex_count(), set.clone()));
        shortest_path(graph, &self.a, |v| rest.has(v), |v| b.has(v))
            .unwrap_or_else(|| vec![self.a[0], self.b[0]])
    }
}

impl TwoJoin {
    /// Whether this is a 2-join of `graph`, in `O(n + m)` time.
    pub fn holds(&self, graph: &Graph) -> bool {
        let [left, right] = &self.sides;
        let sets = [&left.a, &left.b, &left.rest, &right.a, &right.b, &right.rest];
        let Some(set_of) = part_numbers(graph.vertex_count(), sets) else { return false };
        let is_joined = |vertex: usize| {
            let partner = set_of[vertex] + 3;
            let mut across = graph.neighbors(vertex).filter(|&v| set_of[v] >= 3);
            across.clone().count() == if partner == 5 { 0 } else { sets[partner].len() }
                && across.all(|v| set_of[v] == partner)
        };
        self.sides.iter().all(|s| !s.a.is_empty() && !s.b.is_empty() && s.vertices().len() >= 3)
            && left.vertices().into_iter().all(is_joined)
    }

    /// Each side together with a shortest path that crosses the other from `a` to `b`. The graph is
    /// perfect exactly when the subgraphs on both are.
    ///
    /// # Panics
    /// May panic unless the 2-join [`holds`](Self::holds).
    pub fn blocks(&self, graph: &Graph) -> [Vec<usize>; 2] {
        [0, 1].map(|at| [self.sides[at].vertices(), self.sides[1 - at].marker(graph)].concat())
    }
}

/// A 2-join in which neither side is just a path from `a` to `b`, if the graph has one. Both its
/// [blocks](TwoJoin::blocks) are then smaller than the graph.
///
/// Takes `O(n³ m / 64)` time and `n²` bits.
///
/// # Errors
/// If the budget runs out, or the adjacency matrix does not fit in its memory.
///
/// # References
///
/// Cornuéjols and Cunningham, "Compositions for perfect graphs". Charbit, Habib, Trotignon and
/// Vušković, "Detecting 2-joins faster".
pub fn find_two_join(graph: &Graph, budget: &Budget) -> Result<Option<TwoJoin>, Stopped> {
    let meter = &mut budget.meter();
    resume_two_join(graph, &mut 0, meter)
}

/// [`find_two_join`], skipping the first `tried` edges of the forest and counting those it rules out.
pub(crate) fn resume_two_join(
    graph: &Graph,
    tried: &mut usize,
    meter: &mut Meter,
) -> Result<Option<TwoJoin>, Stopped> {
    let matrix = BitMatrix::within(graph, meter)?;
    let branching = (0..graph.vertex_count()).filter(|&v| graph.degree(v) > 2).take(5);
    let branching: Vec<_> = branching.collect();
    for (a1, a2) in Layers::new(graph, 0..graph.vertex_count()).edges().skip(*tried) {
        meter.tick(4 * graph.work())?;
        for (b1, b2) in partners(graph, &matrix, a1, a2) {
            let is_new = |vertex: &usize| ![a1, a2, b1, b2].contains(vertex);
            // A side that holds a further vertex of degree three is no path, so one such seed does.
            let seeds = branching.iter().copied().find(is_new);
            for seed in seeds.map_or(0..graph.vertex_count(), |v| v..v + 1).filter(is_new) {
                for (near, far) in [([a1, b1], [a2, b2]), ([a2, b2], [a1, b1])] {
                    if let Some(join) = force(&matrix, near, far, seed, meter)?
                        && join.blocks(graph).iter().all(|block| block.len() < matrix.order())
                    {
                        return Ok(Some(join));
                    }
                }
            }
        }
        *tried += 1;
    }
    Ok(None)
}

/// Edges `b1 b2` among which is one of the other bundle, for any 2-join with `a1 a2` in a bundle.
///
/// Of the edges that cannot be in the first bundle, a spanning forest is enough.
fn partners(graph: &Graph, matrix: &BitMatrix, a1: usize, a2: usize) -> Vec<(usize, usize)> {
    let could_be_first = |u, v| matrix.has_edge(a2, u) && matrix.has_edge(a1, v);
    let mut forest = UnionFind::new(graph.vertex_count());
    let edges = graph
        .edges()
        .filter(|&(u, v)| could_be_first(u, v) || could_be_first(v, u) || forest.union(u, v));
    let fits = |&(b1, b2): &(usize, usize)| {
        [b1, b2].iter().all(|b| ![a1, a2].contains(b))
            && !matrix.has_edge(a1, b2)
            && !matrix.has_edge(a2, b1)
    };
    edges.flat_map(|(u, v)| [(u, v), (v, u)]).filter(fits).collect()
}

/// The 2-join with the smallest side that holds `near` and `seed` but not `far`.
fn force(
    matrix: &BitMatrix,
    near: [usize; 2],
    far: [usize; 2],
    seed: usize,
    meter: &mut Meter,
) -> Result<Option<TwoJoin>, Stopped> {
    let [sees_a, sees_b] = near.map(|vertex| matrix.row(vertex));
    let mut other = BitSet::full(matrix.order()).without(near[0]).without(near[1]).without(seed);
    let mut moved: Vec<_> = sees_a.common(sees_b).filter(|&v| other.has(v)).collect();
    moved.iter().for_each(|&vertex| other.discard(vertex));
    moved.push(seed);
    let (nothing, mut left) = (matrix.set([]), other.size());
    while let Some(vertex) = moved.pop() {
        meter.tick(8 + matrix.width())?;
        let expected = match far.map(|end| matrix.has_edge(end, vertex)) {
            [true, true] => return Ok(None),
            [true, false] => sees_a,
            [false, true] => sees_b,
            [false, false] => &nothing,
        };
        let words = other.iter_mut().zip(expected).zip(matrix.row(vertex));
        for (at, ((word, expected), actual)) in words.enumerate() {
            let wrong = *word & (expected ^ actual);
            if wrong != 0 {
                *word &= !wrong;
                left -= wrong.count_ones() as usize;
                moved.extend([wrong].members().map(|bit| 64 * at + bit));
            }
        }
        if left < 3 {
            return Ok(None);
        }
    }
    let side = |set: BitSet, [a, b]: [usize; 2]| JoinSide {
        a: set.common(matrix.row(a)).collect(),
        b: set.common(matrix.row(b)).collect(),
        rest: set.minus(matrix.row(a)).minus(matrix.row(b)).members().collect(),
    };
    meter.tick(16 * matrix.order())?;
    let sides = [side(BitSet::full(matrix.order()).minus(&other), far), side(other, near)];
    Ok(Some(TwoJoin { sides }))
}
