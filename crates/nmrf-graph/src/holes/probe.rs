//! Looks for odd holes and antiholes in linear time. Finding none proves nothing.

use nmrf_core::{Meter, Stopped};

use super::{Goal, Hole, HoleKind, HoleSearch};
use crate::paths::Layers;
use crate::{BitMatrix, Graph, NONE, bipartition, mapped};

/// Tries each edge within a breadth-first layer as the far edge of an odd hole, from a few roots.
/// This cannot miss in a connected graph without triangles.
pub(crate) fn probe_layers(
    graph: &Graph,
    meter: &mut Meter,
) -> Result<Option<Vec<usize>>, Stopped> {
    // A root on the hole is best, and a long hole runs through thin and remote parts of a graph.
    let Some(mut root) = (0..graph.vertex_count()).min_by_key(|&v| graph.degree(v)) else {
        return Ok(None);
    };
    for _ in 0..3 {
        meter.tick(3 * graph.work())?;
        let layers = Layers::new(graph, [root]);
        let families = layers.order[1..].chunk_by(|&u, &v| layers.parents[u] == layers.parents[v]);
        let hole = odd_hole_in(graph, &layers, families.clone())
            .or_else(|| odd_hole_in(graph, &layers, families.rev()));
        if hole.is_some() {
            return Ok(hole);
        }
        root = layers.order[layers.order.len() - 1];
    }
    Ok(None)
}

/// Tries the edges at `families`, which are sets of siblings, until too many have failed.
fn odd_hole_in<'a>(
    graph: &Graph,
    layers: &Layers,
    families: impl Iterator<Item = &'a [usize]>,
) -> Option<Vec<usize>> {
    let (mut seen_by, mut steps) = (vec![NONE; graph.vertex_count()], 0);
    for family in families {
        let (parent, depth) = (layers.parents[family[0]], layers.depths[family[0]]);
        graph.neighbors(parent).for_each(|neighbor| seen_by[neighbor] = parent);
        for &u in family.iter().filter(|_| depth > 1) {
            for v in
                graph.neighbors(u).filter(|&v| seen_by[v] != parent && layers.depths[v] == depth)
            {
                match layers.odd_cycle(graph, u, v) {
                    Ok(cycle) if cycle.len() > 3 => return Some(cycle),
                    _ if steps > graph.vertex_count() + graph.edge_count() / 64 => return None,
                    failure => steps += failure.err().unwrap_or(1),
                }
            }
        }
    }
    None
}

/// Covers a large graph with small balls, and gives each a short search.
/// It starts at the vertex `next`, which it moves on as it goes.
pub(crate) fn probe_balls(
    graph: &Graph,
    next: &mut usize,
    meter: &mut Meter,
) -> Result<Option<Hole>, Stopped> {
    const BALL: usize = 128;
    const EFFORT: u64 = 1 << 19;
    let count = graph.vertex_count();
    let (mut covered, mut ball_of) = (vec![false; count], vec![NONE; count]);
    for center in *next..count {
        if covered[center] {
            continue;
        }
        let (mut ball, mut at) = (vec![center], 0);
        ball_of[center] = center;
        while at < ball.len() && ball.len() < BALL {
            let fresh = graph.neighbors(ball[at]).filter(|&v| ball_of[v] != center);
            let known = ball.len();
            ball.extend(fresh.take(BALL - known));
            ball[known..].iter().for_each(|&vertex| ball_of[vertex] = center);
            at += 1;
        }
        ball.iter().take(BALL / 2).for_each(|&vertex| covered[vertex] = true);
        *next = center;
        let subgraph = graph.induced(&ball);
        meter.tick(8 * subgraph.work())?;
        if bipartition(&subgraph).is_ok() {
            continue;
        }
        let matrix = BitMatrix::from(&subgraph);
        for (kind, side) in [(HoleKind::Antihole, matrix.complement()), (HoleKind::Hole, matrix)] {
            let mut search = HoleSearch::new(side, Goal::Odd, 0);
            if let Ok(Some(cycle)) = meter.limited(EFFORT, |meter| search.run(meter)) {
                return Ok(Some(Hole::new(kind, mapped(&cycle, |local| ball[local]))));
            }
            meter.tick(0)?;
        }
    }
    Ok(None)
}
