//! Measures a model's NMRF, before and after pruning.

use nmrf_compile::solver::{Nmrf, Pruning};
use nmrf_core::{Evidence, Meter, Model, Network, Quantization, table_size};

use super::MOST_EDGES;

/// NMRFs are measured only for models with at most this many entries, once tables are expanded.
const MOST_ENTRIES: usize = 1 << 23;

/// The size of an NMRF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NmrfSize {
    /// Its vertices.
    pub vertices: usize,
    /// Its edges, or an upper bound on them.
    pub edges: usize,
    /// Whether the edges were counted.
    pub is_exact: bool,
}

/// The raw NMRF and the pruned one, unless they are too large to list.
pub(super) fn compile(
    model: &Model,
    evidence: &Evidence,
    (network, quantization): (&Network, &Quantization),
    meter: &mut Meter<'_>,
) -> [Option<Nmrf>; 2] {
    let sizes = model.graph().factors().map(|factor| table_size(model.domains(), factor.scope));
    let is_small = sizes.fold(0, usize::saturating_add) <= MOST_ENTRIES;
    let is_compact = network.work() <= MOST_ENTRIES;
    let options = Pruning::for_scores(quantization);
    [
        is_small.then(|| Nmrf::raw(model, evidence, quantization, meter).ok()).flatten(),
        is_compact.then(|| Nmrf::pruned(network, &options, meter).ok()).flatten(),
    ]
}

pub(super) fn size(nmrf: &Nmrf, meter: &mut Meter<'_>) -> NmrfSize {
    let bound = nmrf.edge_bound();
    let edges = if nmrf.is_edge_bound_exact() {
        Some(bound)
    } else {
        (bound <= MOST_EDGES).then(|| nmrf.graph(meter).ok()).flatten().map(|own| own.edge_count())
    };
    NmrfSize {
        vertices: nmrf.vertex_count(),
        edges: edges.unwrap_or(bound),
        is_exact: edges.is_some(),
    }
}
