//! Finds a pyramid.
//!
//! Guess the base `b`, the apex's three neighbours `s`, and the midpoint of each leg. In a smallest
//! pyramid, each half of a leg may be replaced by any shortest path that avoids the neighbours of
//! the other legs' ends.

use nmrf_core::{Meter, Stopped};

use super::{Found, arcs};
use crate::{BitMatrix, BitSet, Bits};

pub(super) fn find(graph: &BitMatrix, complement: &BitMatrix, meter: &mut Meter) -> Found {
    for (b0, b1) in arcs(graph).filter(|(u, v)| u < v) {
        for b2 in graph.row(b0).common(graph.row(b1)).filter(|&b2| b1 < b2) {
            let found = on_base(graph, complement, [b0, b1, b2], meter)?;
            if found.is_some() {
                return Ok(found);
            }
        }
    }
    Ok(None)
}

fn on_base(graph: &BitMatrix, complement: &BitMatrix, b: [usize; 3], meter: &mut Meter) -> Found {
    meter.tick(3 * graph.work())?;
    // A leg lies within what its base vertex reaches without touching the other two.
    let regions = [0, 1, 2].map(|i| {
        graph.take_component(b[i], &mut complement.seeing_all([b[(i + 1) % 3], b[(i + 2) % 3]])).0
    });
    // The apex sees `s[i]`, and sees `b[i]` only if the two are one.
    let narrow = |apexes: &BitSet, i: usize, s: usize| {
        let apexes = apexes.clone().and(graph.row(s));
        if s == b[i] { apexes } else { apexes.and(complement.row(b[i])) }
    };
    let all = BitSet::full(graph.order());
    // No two of `s` are adjacent, so at most one is in the base.
    for s0 in regions[0].members() {
        let apexes = narrow(&all, 0, s0);
        for s1 in regions[1].common(complement.row(s0)) {
            let apexes = narrow(&apexes, 1, s1);
            meter.tick(graph.work())?;
            if apexes.is_clear() {
                continue;
            }
            for s2 in regions[2].common(&complement.seeing_all([s0, s1])) {
                let Some(apex) = narrow(&apexes, 2, s2).members().next() else { continue };
                if let Some(legs) = link(graph, complement, b, [s0, s1, s2], meter)? {
                    return Ok(Some(trim(graph, apex, b, &legs)));
                }
            }
        }
    }
    Ok(None)
}

/// A path from `s[i]` to `b[i]`.
struct Leg {
    /// Its vertices other than `b[i]`.
    vertices: BitSet,
    /// Those and their neighbours.
    shadow: BitSet,
}

/// Three legs with no edges between them but the base.
fn link(
    graph: &BitMatrix,
    complement: &BitMatrix,
    b: [usize; 3],
    s: [usize; 3],
    meter: &mut Meter,
) -> Result<Option<[BitSet; 3]>, Stopped> {
    let mut choices = Vec::new();
    for i in 0..3 {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        let passable = complement.seeing_all([b[j], b[k], s[j], s[k]]).without(s[i]);
        choices.push(legs(graph, s[i], b[i], &passable, meter)?);
        if choices[i].is_empty() {
            return Ok(None);
        }
    }
    let avoid = |one: &Leg, other: &Leg| !one.shadow.meets(&other.vertices);
    for first in &choices[0] {
        for second in choices[1].iter().filter(|leg| avoid(first, leg)) {
            meter.tick(graph.work())?;
            if let Some(third) =
                choices[2].iter().find(|leg| avoid(first, leg) && avoid(second, leg))
            {
                return Ok(Some([first, second, third].map(|leg| leg.vertices.clone())));
            }
        }
    }
    Ok(None)
}

/// For each midpoint, the shortest paths to it from both ends, if together they are an induced path.
fn legs(
    graph: &BitMatrix,
    s: usize,
    b: usize,
    passable: &[u64],
    meter: &mut Meter,
) -> Result<Vec<Leg>, Stopped> {
    let leg = |vertices: BitSet| Leg {
        shadow: graph.seeing_any(vertices.members()).or(&vertices),
        vertices,
    };
    meter.tick(2 * graph.work())?;
    if s == b || graph.has_edge(s, b) {
        return Ok(vec![leg(graph.set([s]).without(b))]);
    }
    let (from_s, from_b) = (graph.paths_from(s, passable), graph.paths_from(b, passable));
    let mut legs: Vec<Leg> = Vec::new();
    for middle in passable.members() {
        let (Some(upper), Some(lower)) = (from_s.back_from(middle), from_b.back_from(middle))
        else {
            continue;
        };
        meter.tick(graph.work())?;
        let (upper, lower) = (leg(graph.set(upper.skip(1))), graph.set(lower.skip(1)));
        if !upper.shadow.meets(&lower) {
            let vertices = upper.vertices.or(&lower).with(middle).without(b);
            if legs.iter().all(|known| known.vertices != vertices) {
                legs.push(leg(vertices));
            }
        }
    }
    Ok(legs)
}

/// The pyramid itself: each leg only as far as the apex's first neighbour on it.
fn trim(graph: &BitMatrix, apex: usize, base: [usize; 3], legs: &[BitSet; 3]) -> BitSet {
    let mut pyramid = graph.set([apex]);
    for (b, leg) in base.into_iter().zip(legs) {
        let paths = graph.paths_from(b, leg);
        pyramid
            .unite(&graph.set(paths.back_from(apex).expect("the apex sees the end of each leg")));
    }
    pyramid
}
