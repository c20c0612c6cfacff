//! Lists possible near-cleaners, and looks for an odd hole with each.
//!
//! A vertex is major for a hole if its neighbours there lie in no path of three vertices. A
//! near-cleaner holds every major vertex, and meets the hole within such a path. Paths that avoid it
//! take no short cuts across a shortest odd hole.

use nmrf_core::{Meter, Stopped};
use rustc_hash::FxHashSet;

use super::{Found, arcs};
use crate::dense::Paths;
use crate::{BitMatrix, BitSet, Bits};

pub(super) fn find(graph: &BitMatrix, complement: &BitMatrix, meter: &mut Meter) -> Found {
    let room = meter.room() / (4 * (64 + 8 * graph.width()));
    let (mut on_edges, mut on_triples) = (Distinct::new(room), Distinct::new(room));
    let mut unions = Distinct::new(room);
    meter.tick(graph.order() * graph.work())?;
    let edges = arcs(graph).filter(|(u, v)| u < v).map(|(u, v)| graph.seeing_all([u, v]));
    let mut edges: Vec<_> = edges.filter(|set| on_edges.is_new(set)).take(room + 1).collect();
    if edges.len() > room {
        return Err(Stopped);
    }
    edges.sort_by_key(|set| set.size());
    for (a, b) in arcs(complement).filter(|(a, b)| a < b) {
        let common = complement.components(graph.seeing_all([a, b]));
        let anticomponents: Vec<_> = common.map(|(set, _)| set).collect();
        for c in complement.seeing_all([a, b]).with(a).with(b).members() {
            meter.tick(graph.work())?;
            let x = majors(graph, complement, &anticomponents, c);
            for edge in if on_triples.is_new(&x) { &edges[..] } else { &[] } {
                meter.tick(16 + graph.width())?;
                let cleaner = x.clone().or(edge);
                if unions.is_new(&cleaner)
                    && let Some(hole) = hole_avoiding(graph, complement, &cleaner, meter)?
                {
                    return Ok(Some(hole));
                }
            }
        }
    }
    Ok(None)
}

/// Spots repeated sets, while there is room to remember them.
struct Distinct {
    seen: FxHashSet<BitSet>,
    room: usize,
}

impl Distinct {
    fn new(room: usize) -> Self {
        Self { seen: FxHashSet::default(), room }
    }

    fn is_new(&mut self, set: &BitSet) -> bool {
        !self.seen.contains(set) && (self.seen.len() >= self.room || self.seen.insert(set.clone()))
    }
}

/// The paper's `X(a, b, c)`, given the anticomponents of the common neighbours of `a` and `b`. For
/// some triple, the major vertices outside it are anticonnected, and so all see one edge of the hole.
fn majors(
    graph: &BitMatrix,
    complement: &BitMatrix,
    anticomponents: &[BitSet],
    c: usize,
) -> BitSet {
    let missed = anticomponents.iter().filter(|set| set.meets(complement.row(c)));
    let r = missed.clone().map(|set| set.size()).max().unwrap_or(0);
    let w = missed.fold(graph.set([c]), |w, set| w.or(set));
    let larger = anticomponents.iter().filter(|set| set.size() > r);
    let y = larger.fold(graph.set([]), |y, set| y.or(set));
    let z = graph.seeing_all(w.or(&y).members());
    y.or(&z)
}

/// Guesses a path `x1 x3 x2` of the hole and a vertex `y1` opposite, and joins them by shortest paths
/// whose interiors avoid `cleaner`.
fn hole_avoiding(
    graph: &BitMatrix,
    complement: &BitMatrix,
    cleaner: &[u64],
    meter: &mut Meter,
) -> Found {
    let (order, passable) = (graph.order(), BitSet::full(graph.order()).minus(cleaner));
    if order * order > meter.room() / 32 {
        return Err(Stopped);
    }
    let paths =
        (0..order).map(|x| meter.tick(4 * graph.work()).map(|()| graph.paths_from(x, &passable)));
    let paths = paths.collect::<Result<Vec<_>, _>>()?;
    let r = |x: usize, y: usize| paths[x].distance(y);
    for y1 in passable.members() {
        meter.tick(order)?;
        // The hole has `2 n + 1` vertices, and those of five have been ruled out.
        for x2 in (0..order).filter(|&x2| (3..Paths::UNREACHED).contains(&r(y1, x2))) {
            meter.tick(graph.work())?;
            let (n, long) = (r(x2, y1), paths[x2].back_from(y1).into_iter().flatten());
            let y2 = long.clone().nth(1).expect("the path has three edges or more");
            let is_far = |&x3: &usize| r(x3, y1) >= n && r(x3, y2) >= n;
            for x1 in
                complement.row(x2).members().filter(|&x1| r(x1, y1) == n - 1 && r(x1, y2) == n)
            {
                if let Some(x3) = graph.row(x1).common(graph.row(x2)).find(is_far) {
                    let short = paths[x1].back_from(y1).into_iter().flatten();
                    return Ok(Some(graph.set(long.chain(short)).with(x3)));
                }
            }
        }
    }
    Ok(None)
}
