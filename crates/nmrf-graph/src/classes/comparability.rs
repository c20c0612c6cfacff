//! Comparability graphs.
//!
//! Ordered partitioning of a prime comparability graph from any vertex ends at a source or a sink,
//! and from there it gives a transitive orientation. The modular decomposition combines these.

use nmrf_core::{Budget, Meter, Stopped};

use crate::decompose::Partition;
use crate::{Graph, ModuleKind, ModuleTree, NONE, are_distinct, mapped};

/// An order of the vertices such that pointing each edge forward is transitive, if there is one.
///
/// Finding it takes `O(n + m log n)` time. Confirming it takes `O(m √m)` at worst, and far less
/// when most edges follow from others.
///
/// # Errors
/// If the budget runs out.
///
/// # References
///
/// McConnell and Spinrad, "Ordered vertex partitioning".
pub fn transitive_orientation(
    graph: &Graph,
    budget: &Budget,
) -> Result<Option<Vec<usize>>, Stopped> {
    transitive_orientation_metered(graph, &mut budget.meter())
}

/// [`transitive_orientation`] as part of a larger task.
#[doc(hidden)]
pub fn transitive_orientation_metered(
    graph: &Graph,
    meter: &mut Meter,
) -> Result<Option<Vec<usize>>, Stopped> {
    let tree = ModuleTree::new_metered(graph, meter)?;
    let mut order = Vec::with_capacity(graph.vertex_count());
    let mut stack = Vec::from_iter((tree.node_count() > 0).then_some(0));
    while let Some(node) = stack.pop() {
        let children = tree.children(node);
        match tree.kind(node) {
            ModuleKind::Leaf => order.extend(tree.vertices(node)),
            ModuleKind::Parallel | ModuleKind::Series => stack.extend(children),
            ModuleKind::Prime => {
                let quotient = graph.induced(&tree.representatives(node));
                let Some(inner) = orient_prime(&quotient, meter)? else { return Ok(None) };
                stack.extend(inner.iter().map(|&at| children[at]));
            }
        }
    }
    Ok(Some(order))
}

/// [`transitive_orientation`] for a graph with only trivial modules, and at least two vertices.
pub(crate) fn orient_prime(
    graph: &Graph,
    meter: &mut Meter,
) -> Result<Option<Vec<usize>>, Stopped> {
    let mut order_from = |first| {
        let mut partition = Partition::new(graph);
        partition.isolate(first, meter)?;
        Ok(mapped(partition.order(), |vertex| vertex as usize))
    };
    let source = order_from(0)?[graph.vertex_count() - 1];
    let order = order_from(source)?;
    Ok(is_transitive(graph, &order, meter)?.then_some(order))
}

/// Whether `order` holds every vertex once, and pointing each edge forward in it is transitive.
pub(super) fn is_transitive(
    graph: &Graph,
    order: &[usize],
    meter: &mut Meter,
) -> Result<bool, Stopped> {
    if order.len() != graph.vertex_count() || !are_distinct(order.len(), order) {
        return Ok(false);
    }
    let graph = graph.induced(order);
    let later = |u: usize| &graph.row(u)[graph.row(u).partition_point(|&v| (v as usize) < u)..];
    let (mut above, mut implied) = (vec![NONE; order.len()], vec![NONE; order.len()]);
    for u in 0..order.len() {
        later(u).iter().for_each(|&v| above[v as usize] = u);
        for v in later(u).iter().map(|&v| v as usize) {
            // What lies above an implied vertex lies above the one that implied it.
            let row = if implied[v] == u { &[] } else { later(v) };
            meter.tick(1 + row.len())?;
            for &w in row {
                if above[w as usize] != u {
                    return Ok(false);
                }
                implied[w as usize] = u;
            }
        }
    }
    Ok(true)
}
