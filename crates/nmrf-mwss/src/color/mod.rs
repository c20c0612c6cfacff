//! Colourings with the fewest colours, and covers by the fewest cliques.

mod classes;
mod cover;
mod dsatur;
mod greedy;
mod part;
mod partition;
mod stripping;
mod tabu;
#[cfg(all(test, feature = "_testkit"))]
mod tests;

use std::cmp::Reverse;

use nmrf_core::{Budget, Meter, Progress};
use nmrf_graph::{Graph, bipartition, components, degeneracy_order};

pub use cover::clique_cover;
use greedy::{UNCOLORED, count, first_fit};
use part::{Clique, Part};
pub use partition::Partition;

/// A component that has fewer colours than another can only raise the bound, so it gets this many times less work.
const LAG: u64 = 8;

/// A colouring with the fewest colours.
///
/// Perfect graphs take polynomial time: by the algorithm of their class, or else by the method of
/// Grötschel, Lovász and Schrijver. Beside that, a tabu search lowers the count and an exact search
/// raises the bound, in time exponential at worst.
///
/// ```
/// use nmrf_mwss::graph::families;
/// use nmrf_mwss::{Budget, Status, color};
///
/// let (ring, budget) = (families::hole(5), Budget::default());
/// let coloring = color(&ring, &budget);
/// assert_eq!((coloring.value(), coloring.status()), (3, Status::Optimal));
/// assert!(ring.edges().all(|(u, v)| coloring.solution()[u] != coloring.solution()[v]));
/// ```
///
/// # References
///
/// Grötschel, Lovász and Schrijver, "Geometric algorithms and combinatorial optimization", section 9.4.
/// Hertz and de Werra, "Using tabu search techniques for graph coloring". Brélaz, "New methods to
/// color the vertices of a graph".
pub fn color(graph: &Graph, budget: &Budget) -> Partition {
    let report = |count: usize, bound: usize| {
        budget.report(Progress { value: Some(count as f64), bound: bound as f64 });
    };
    color_metered(graph, &mut budget.meter(), &report)
}

fn color_metered(graph: &Graph, meter: &mut Meter<'_>, report: &dyn Fn(usize, usize)) -> Partition {
    let mut order = degeneracy_order(graph);
    order.reverse();
    let mut labels = first_fit(graph, &order, Vec::new());
    let mut clique = Clique::default();
    clique.improve(graph, 256 * graph.work() as u64 + (1 << 22), meter);
    let (mut bound, mut witness) = (clique.members.len(), clique.members);
    if bound == 2 && bipartition(graph).is_err() {
        bound = 3;
    }
    if bound < count(&labels) {
        let core = &order[..core_size(graph, &order, bound)];
        let mut parts = parts_of(graph, core, &labels);
        while !meter.is_stopped() {
            parts.sort_by_key(|part| (Reverse(part.count), part.effort));
            let Some(&Part { count: most, effort, .. }) = parts.first() else { break };
            if most <= bound {
                break;
            }
            report(most, bound);
            for part in &mut parts {
                let is_due = part.effort <= if part.count == most { effort } else { effort / LAG };
                if is_due && part.count > bound && !meter.is_stopped() {
                    bound = bound.max(part.take_turn(bound, meter));
                    if part.clique.members.len() > witness.len() {
                        witness = part.clique.members.iter().map(|&at| part.vertices[at]).collect();
                    }
                }
            }
        }
        labels.fill(UNCOLORED);
        for part in &parts {
            part.vertices.iter().zip(&part.labels).for_each(|(&v, &label)| labels[v] = label);
        }
        labels = first_fit(graph, &order[core.len()..], labels);
    }
    if !clique.is_proved && witness.len() < bound {
        // The search for a colouring has ended before that for a clique, which may prove the same.
        let mut last = Clique { members: witness, is_proved: false };
        last.improve(graph, u64::MAX, meter);
        witness = last.members;
    }
    witness.sort_unstable();
    Partition { labels, bound, witness }
}

/// How many of `order` to colour first, so that each later one sees fewer than `colors` before it.
fn core_size(graph: &Graph, order: &[usize], colors: usize) -> usize {
    let mut is_later = vec![false; order.len()];
    let is_crowded = |&vertex: &usize| {
        is_later[vertex] = true;
        graph.neighbors(vertex).filter(|&other| !is_later[other]).count() >= colors
    };
    order.iter().rposition(is_crowded).map_or(0, |last| last + 1)
}

fn parts_of(graph: &Graph, core: &[usize], labels: &[usize]) -> Vec<Part> {
    let part = |piece: Vec<usize>| {
        let vertices: Vec<usize> = piece.into_iter().map(|at| core[at]).collect();
        let labels: Vec<usize> = vertices.iter().map(|&vertex| labels[vertex]).collect();
        Part::new(graph.induced(&vertices), vertices, labels)
    };
    components(&graph.induced(core)).into_iter().map(part).collect()
}
