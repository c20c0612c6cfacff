//! Chooses between the two native methods by what each is expected to cost.
//!
//! ADMM is fast on most dense graphs but crawls near ties, as on weighted perfect graphs. There the
//! interior point method tends to finish before its equations become hard to solve iteratively.
//! Factorising them always works, and costs the most.

use nmrf_core::Meter;

use crate::SdpSolver;
use crate::admm::Admm;
use crate::certifier::Certifier;
use crate::cone::eigen_flops;
use crate::interior::{self, Effort};

/// The least memory that either method needs, for each entry of a matrix of the graph's order.
pub(crate) const BYTES_PER_ENTRY: usize = 8 * 18;

/// About what ADMM costs on a graph that suits it, in eigendecompositions.
const USUAL_COST: f64 = 70.0;

pub(crate) fn solve(certifier: &mut Certifier<'_>, solver: SdpSolver, meter: &mut Meter<'_>) {
    let (graph, memory) = (certifier.graph, meter.room());
    let full = Effort::most(graph, memory);
    let is_cheap = full.flops(graph) <= USUAL_COST * eigen_flops(graph.vertex_count());
    if solver == SdpSolver::Interior || (solver == SdpSolver::Native && is_cheap) {
        return interior::solve(certifier, full, meter);
    }
    // Setting up fills several matrices.
    if !certifier.dense.has_time(eigen_flops(graph.vertex_count()), meter) {
        return;
    }
    let mut admm = Admm::new(certifier, memory);
    if solver == SdpSolver::Native {
        let is_worth_a_try = 3.0 * Effort::Light.flops(graph) < full.flops(graph);
        for effort in [Effort::Light, full].into_iter().skip(usize::from(!is_worth_a_try)) {
            if !admm.run(certifier, effort.flops(graph), meter) || certifier.is_done() {
                return;
            }
            admm.forget();
            interior::solve(certifier, effort, meter);
        }
    }
    if solver == SdpSolver::Admm || full != Effort::Factorize {
        admm.run(certifier, f64::INFINITY, meter);
    }
}
