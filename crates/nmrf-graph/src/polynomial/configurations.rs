//! The 5-hole, the jewel, and the configurations T2 and T3. Names follow the paper.
//!
//! `seeing_all` in the complement gives the other vertices that see none of a set.

use nmrf_core::Meter;

use super::{Found, arcs};
use crate::{BitMatrix, BitSet, Bits};

/// The edge `v2 v3`, the vertex `v5` that sees neither end, and a way round on each side.
pub(super) fn five_hole(graph: &BitMatrix, complement: &BitMatrix, meter: &mut Meter) -> Found {
    for (v2, v3) in arcs(graph).filter(|(u, v)| u < v) {
        meter.tick(graph.width())?;
        for v5 in complement.seeing_all([v2, v3]).members() {
            meter.tick(graph.work())?;
            let [firsts, fourths] = ends(graph, complement, [v2, v3, v5]);
            if let Some((v1, v4)) = pair(complement, &firsts, &fourths) {
                return Ok(Some(graph.set([v1, v2, v3, v4, v5])));
            }
        }
    }
    Ok(None)
}

/// An induced path `v1 v2 v3 v4`, a common neighbour `v5` of its ends, and a path between the ends
/// whose interior sees none of `v2`, `v3` and `v5`.
pub(super) fn jewel(graph: &BitMatrix, complement: &BitMatrix, meter: &mut Meter) -> Found {
    for (v2, v3) in arcs(graph).filter(|(u, v)| u < v) {
        for v5 in 0..graph.order() {
            meter.tick(graph.work())?;
            let [firsts, fourths] = ends(graph, complement, [v2, v3, v5]);
            if firsts.is_clear() || fourths.is_clear() {
                continue;
            }
            for (component, near) in graph.components(complement.seeing_all([v2, v3, v5])) {
                let [firsts, fourths] = [&firsts, &fourths].map(|set| near.clone().and(set));
                if let Some((v1, v4)) = pair(complement, &firsts, &fourths) {
                    return Ok(
                        path(graph, v1, v4, &component).map(|p| p.or(&graph.set([v2, v3, v5])))
                    );
                }
            }
        }
    }
    Ok(None)
}

/// An induced path `v1 v2 v3 v4`, an anticomponent `X` of the common neighbours of `v1`, `v2` and
/// `v4`, and a path from `v1` to `v4` with no interior vertex that sees `v2`, `v3` or all of `X`.
pub(super) fn t2(graph: &BitMatrix, complement: &BitMatrix, meter: &mut Meter) -> Found {
    for (v2, v3) in arcs(graph) {
        let far = complement.seeing_all([v2, v3]);
        let near_far = graph.seeing_any(far.members());
        meter.tick(graph.work())?;
        for v1 in graph.row(v2).common(complement.row(v3)).filter(|&v| near_far.has(v)) {
            let fourths = complement.seeing_all([v1, v2]).and(graph.row(v3));
            for v4 in fourths.common(&near_far) {
                for (x, _) in complement.components(graph.seeing_all([v1, v2, v4])) {
                    meter.tick(graph.work())?;
                    let passable = far.clone().minus(&graph.seeing_all(x.members()));
                    if let Some(path) = path(graph, v1, v4, &passable) {
                        return Ok(Some(path.or(&x).with(v2).with(v3)));
                    }
                }
                meter.tick(graph.width())?;
            }
        }
    }
    Ok(None)
}

/// A hole `v1 v2 v3 v4`, with `v5` on `v3` and `v6` on `v4`; an anticomponent `X` of the common
/// neighbours of `v1`, `v2` and `v5`, which neither `v3` nor `v4` sees all of; and a path from `v5`
/// to `v6` with no interior vertex that sees `v1`, `v2` or all of `X`.
pub(super) fn t3(graph: &BitMatrix, complement: &BitMatrix, meter: &mut Meter) -> Found {
    for (v1, v2) in arcs(graph) {
        meter.tick(graph.width())?;
        let far = complement.seeing_all([v1, v2]);
        for v5 in far.members() {
            meter.tick(graph.width())?;
            for (x, _) in complement.components(graph.seeing_all([v1, v2, v5])) {
                meter.tick(graph.work())?;
                let x_complete = graph.seeing_all(x.members());
                let (interior, near) =
                    graph.take_component(v5, &mut far.clone().minus(&x_complete));
                let sixths = near.and(&far).and(complement.row(v5)).or(&interior);
                let thirds = graph.seeing_all([v2, v5]).and(complement.row(v1)).minus(&x_complete);
                let fourths = complement.seeing_all([v2, v5]).and(graph.row(v1)).minus(&x_complete);
                for v4 in fourths.members() {
                    let first_in = |set: &BitSet| graph.row(v4).common(set).next();
                    if let (Some(v3), Some(v6)) = (first_in(&thirds), first_in(&sixths)) {
                        let rest = x.or(&graph.set([v1, v2, v3, v4]));
                        return Ok(path(graph, v5, v6, &interior).map(|path| path.or(&rest)));
                    }
                }
            }
        }
    }
    Ok(None)
}

/// The neighbours of `v5` that see `v2` but not `v3`, and those that see `v3` but not `v2`.
fn ends(graph: &BitMatrix, complement: &BitMatrix, [v2, v3, v5]: [usize; 3]) -> [BitSet; 2] {
    [(v2, v3), (v3, v2)]
        .map(|(seen, unseen)| graph.seeing_all([seen, v5]).and(complement.row(unseen)))
}

/// An edge from one set to the other.
fn pair(graph: &BitMatrix, from: &[u64], to: &[u64]) -> Option<(usize, usize)> {
    from.members().find_map(|u| Some((u, graph.row(u).common(to).next()?)))
}

fn path(graph: &BitMatrix, from: usize, to: usize, passable: &[u64]) -> Option<BitSet> {
    graph.paths_from(from, passable).back_from(to).map(|path| graph.set(path))
}
