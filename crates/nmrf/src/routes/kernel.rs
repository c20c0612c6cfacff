//! While a proof is logged, the solver for graphs stays off, but those of its reductions that can
//! justify themselves still shrink a network that is a graph.

use nmrf_core::{FORBIDDEN, Gain, Meter, Network, Stage, Weight, is_forbidden};
use nmrf_graph::Graph;
use nmrf_map::{Job, Next};
use nmrf_mwss::{Kernel, Rule};

pub(crate) fn graph_kernel(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    if !meter.is_logged() {
        return Next::Declined("it serves proofs alone");
    }
    let network = job.network();
    if !is_graph(network) {
        return Next::Declined("the model is not a graph");
    }
    let order = network.variable_count();
    let gain = |vertex: usize| network.unary(vertex)[1] - network.unary(vertex)[0];
    let weights: Vec<Weight> = (0..order).map(gain).collect();
    let edges = network.graph.slot_variables().as_chunks().0.iter().map(|&[u, v]| (u, v));
    let graph = Graph::from_edges(order, edges);
    let (kernel, steps) = meter.apart(|meter| Kernel::new(&graph, &weights, Rule::ALL, meter));
    let positive = weights.iter().filter(|&&weight| weight > 0).count();
    let removed = positive - kernel.weights().len();
    if meter.tuning().kernel_gain * removed <= positive {
        return Next::Declined("the reductions remove too few vertices");
    }
    if let Some(log) = meter.log() {
        log.append(steps);
    }
    meter.visit(Stage::Simplify);
    meter.credit(Gain::Removed(removed));

    let mut rest = job.take_network(meter);
    let kept = kernel.origins();
    rest.constant += kernel.offset();
    for vertex in 0..order {
        rest.unary_mut(vertex)[1] = FORBIDDEN;
    }
    for (&vertex, weight) in kept.iter().zip(kernel.weights()) {
        rest.unary_mut(vertex)[1] = rest.unary(vertex)[0] + weight;
    }
    for vertex in 0..order {
        rest.normalize_unary(vertex);
    }
    job.reduce(rest, move |states| {
        let mut lifted = vec![0; order];
        for vertex in kernel.lift((0..kept.len()).filter(|&at| states[kept[at]] == 1)) {
            lifted[vertex] = 1;
        }
        lifted
    });
    Next::Again
}

fn is_graph(network: &Network) -> bool {
    let is_edge = |entries: Option<&[Weight]>| matches!(entries, Some(&[0, 0, 0, both]) if is_forbidden(both));
    network.graph.factors().all(|factor| is_edge(factor.table.as_dense()))
        && network.is_binary_pairwise()
        && (0..network.variable_count()).all(|vertex| !is_forbidden(network.unary(vertex)[0]))
}
