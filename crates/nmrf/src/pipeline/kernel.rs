//! While a proof is logged, the solver for graphs stays off, but those of its reductions that can
//! justify themselves still shrink a network that is a graph.

use nmrf_core::{FORBIDDEN, Goal, Meter, Network, Stage, TableView, is_forbidden};
use nmrf_graph::Graph;
use nmrf_mwss::{Kernel, Rule};

use super::{Answer, Pipeline};

/// The kernel is used if it has lost one vertex in this many.
const LEAST_GAIN: usize = 16;

fn is_graph(network: &Network) -> bool {
    let is_edge = |table| matches!(table, TableView::Dense(&[0, 0, 0, both]) if is_forbidden(both));
    network.graph.factors().all(|factor| is_edge(factor.table))
        && network.is_binary_pairwise()
        && (0..network.variable_count()).all(|own| !is_forbidden(network.unary(own)[0]))
}

impl Pipeline<'_> {
    /// The answer, if `network` is a graph whose kernel is a good deal smaller.
    pub(super) fn solve_kernel(
        &mut self,
        network: &Network,
        goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Option<Answer> {
        is_graph(network).then_some(())?;
        let vertices = 0..network.variable_count();
        let weights = Vec::from_iter(
            vertices.clone().map(|own| network.unary(own)[1] - network.unary(own)[0]),
        );
        let edges = network.graph.slot_variables().as_chunks().0.iter().map(|&[u, v]| (u, v));
        let graph = Graph::from_edges(vertices.len(), edges);
        let (kernel, steps) = meter.apart(|meter| Kernel::new(&graph, &weights, Rule::ALL, meter));
        let positive = weights.iter().filter(|&&weight| weight > 0).count();
        (LEAST_GAIN * (positive - kernel.weights().len()) > positive).then_some(())?;
        meter.log()?.append(steps);
        self.route.visit(Stage::Simplify);

        let (mut rest, kept) = (network.clone(), kernel.origins());
        rest.constant += kernel.offset();
        vertices.clone().for_each(|own| rest.unary_mut(own)[1] = FORBIDDEN);
        for (&own, weight) in kept.iter().zip(kernel.weights()) {
            rest.unary_mut(own)[1] = rest.unary(own)[0] + weight;
        }
        vertices.clone().for_each(|own| rest.normalize_unary(own));
        Some(self.solve(rest, goal, meter).map(|states| {
            let mut lifted = vec![0; vertices.len()];
            let set = (0..kept.len()).filter(|&own| states[kept[own]] == 1);
            kernel.lift(set).into_iter().for_each(|own| lifted[own] = 1);
            lifted
        }))
    }
}
