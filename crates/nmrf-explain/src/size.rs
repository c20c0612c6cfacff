//! Measures a model's NMRF, before and after pruning.

use nmrf_compile::solver::{Nmrf, Pruning};
use nmrf_core::{Evidence, Meter, Model, Network, Quantization, Stopped};

use crate::effort::{MOST_EDGES, pass, spend};

/// NMRFs are measured only for models with at most this many entries, once tables are expanded.
const MOST_ENTRIES: usize = 1 << 23;
/// Listing a factor cannot stop half way, so its vertices may have only this many literals in all.
const MOST_LITERALS: usize = 1 << 23;
/// Whether a bound on the edges is exact is tested only up to this many pairs within scopes.
const MOST_PAIRS: usize = 1 << 26;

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

/// The NMRF with a vertex for every entry, unless it is too large to list.
pub(crate) fn raw(
    model: &Model,
    evidence: &Evidence,
    quantization: &Quantization,
    meter: &mut Meter<'_>,
) -> Option<Nmrf> {
    pass(model.graph(), meter).ok()?;
    let mut entries = 0;
    for factor in model.graph().factors() {
        let size = factor.size(model.domains());
        entries = size.saturating_add(entries);
        if entries > MOST_ENTRIES || size * factor.scope.len() > MOST_LITERALS {
            return None;
        }
    }
    Nmrf::raw(model, evidence, quantization, meter).ok()
}

/// The pruned NMRF, unless it is too large to list.
pub(crate) fn pruned(
    network: &Network,
    quantization: &Quantization,
    meter: &mut Meter<'_>,
) -> Option<Nmrf> {
    pass(&network.graph, meter).ok()?;
    if network.work() > MOST_ENTRIES {
        return None;
    }
    Nmrf::pruned(network, &Pruning::for_scores(quantization), meter).ok()
}

/// The size of an NMRF of `model`.
pub(crate) fn measure(
    nmrf: &Nmrf,
    model: &Model,
    meter: &mut Meter<'_>,
) -> Result<NmrfSize, Stopped> {
    pass(model.graph(), meter)?;
    spend(16 * nmrf.vertex_count(), meter)?;
    let mut size =
        NmrfSize { vertices: nmrf.vertex_count(), edges: nmrf.edge_bound(), is_exact: false };
    let squares = model.graph().factors().map(|factor| factor.scope.len().saturating_pow(2));
    let pairs = squares.fold(0, usize::saturating_add);
    if pairs <= MOST_PAIRS && meter.tick(pairs).is_ok() && nmrf.is_edge_bound_exact() {
        size.is_exact = true;
    } else if size.edges <= MOST_EDGES
        && let Ok(graph) = nmrf.graph(meter)
    {
        size.edges = graph.edge_count();
        size.is_exact = true;
    }
    Ok(size)
}
