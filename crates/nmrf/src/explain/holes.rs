//! Decides whether a block's pruned NMRF is perfect, even where its edges are too many to build.

use nmrf_compile::solver::Nmrf;
use nmrf_core::{Meter, Network};
use nmrf_graph::{Graph, Hole, Perfection, recognize_metered};

use super::{MOST_EDGES, Obstruction};
use crate::pipeline::perfect::PRUNING;

/// The ticks that Berge recognition may take: some seconds.
pub(super) const EFFORT: u64 = 1 << 31;
/// The vertices of an induced subgraph whose edges are found pair by pair.
const SAMPLE: usize = 400;

pub(super) enum Verdict {
    Perfect,
    Imperfect(Obstruction),
    Unknown,
}

pub(super) fn examine(network: &Network, meter: &mut Meter<'_>) -> Verdict {
    let Ok(nmrf) = Nmrf::pruned(network, &PRUNING, meter) else { return Verdict::Unknown };
    let obstruction = |Hole { kind, vertices }: Hole| {
        let vertices = vertices.into_iter().map(|own| nmrf.literals(own).collect()).collect();
        Verdict::Imperfect(Obstruction::OddHole { kind, vertices })
    };
    // A hole near one variable is found sooner, and is shorter and easier to read.
    if nmrf.vertex_count() > SAMPLE
        && let Some(hole) = find_nearby(network, &nmrf, meter)
    {
        return obstruction(hole);
    }
    let graph = (nmrf.edge_bound() <= 4 * MOST_EDGES).then(|| nmrf.graph(meter).ok()).flatten();
    match graph.map(|graph| meter.limited(EFFORT, |meter| recognize_metered(&graph, meter))) {
        Some(Perfection::Perfect(_)) => Verdict::Perfect,
        Some(Perfection::Imperfect(hole)) => obstruction(hole),
        _ => Verdict::Unknown,
    }
}

/// Looks at some of the vertices on more and more variables around a busy one.
fn find_nearby(network: &Network, nmrf: &Nmrf, meter: &mut Meter<'_>) -> Option<Hole> {
    let graph = nmrf_reduce::variable_graph(network);
    let center = (0..graph.vertex_count()).max_by_key(|&own| graph.degree(own))?;
    let mut ranks = vec![usize::MAX; graph.vertex_count()];
    let nearest = super::picture::nearest(&[center], 256, |own| graph.neighbors(own));
    nearest.iter().enumerate().for_each(|(rank, &variable)| ranks[variable] = rank);
    let reach = |vertex: usize| nmrf.literals(vertex).map(|(variable, _)| ranks[variable]).max();
    let near = Vec::from_iter(
        (0..nmrf.vertex_count())
            .filter_map(|own| Some((reach(own).filter(|&rank| rank < usize::MAX)?, own))),
    );
    [4, 8, 16, 64, 256].into_iter().find_map(|count| {
        let inside = near.iter().filter(|own| own.0 < count).map(|own| own.1);
        let vertices = Vec::from_iter(inside.clone().step_by(inside.count() / SAMPLE + 1));
        let pairs = (0..vertices.len()).flat_map(|u| (0..u).map(move |v| (u, v)));
        let edges =
            Vec::from_iter(pairs.filter(|&(u, v)| nmrf.are_adjacent(vertices[u], vertices[v])));
        let sample = Graph::from_edges(vertices.len(), edges.iter().copied());
        match meter.limited(1 << 22, |meter| recognize_metered(&sample, meter)) {
            Perfection::Imperfect(hole) => Some(hole.map(|own| vertices[own])),
            _ => None,
        }
    })
}
