//! Lists maximal cliques.
//!
//! Each clique is found from its first vertex in a degeneracy order. That vertex's neighbourhood is
//! copied into a small bit matrix, where Bron-Kerbosch runs with Tomita's pivot.

mod neighborhood;
mod search;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use nmrf_core::{Budget, Meter, Stopped};

use crate::Graph;
use neighborhood::{Forward, Neighborhood};
use search::Search;

/// Calls `visit` with each maximal clique, once, until it breaks. The graph with no vertices has none.
///
/// The cliques come in the same order on every run; the vertices within one are not sorted. For
/// degeneracy `d` the time is `O(d n 3^(d/3))`, and the memory does not grow with the number of
/// cliques.
///
/// ```
/// use std::ops::ControlFlow;
/// use nmrf_graph::{Budget, Graph, maximal_cliques};
///
/// let paw = Graph::from_edges(4, [(0, 1), (1, 2), (0, 2), (2, 3)]);
/// let triangle = maximal_cliques(&paw, &Budget::default(), |clique| match clique.len() {
///     3 => ControlFlow::Break(clique.to_vec()),
///     _ => ControlFlow::Continue(()),
/// })?;
/// assert!(triangle.break_value().is_some_and(|clique| !clique.contains(&3)));
/// # Ok::<(), nmrf_graph::Stopped>(())
/// ```
///
/// # Errors
/// If the budget runs out. The cliques visited until then are maximal.
///
/// # References
///
/// Tomita, Tanaka and Takahashi, "The worst-case time complexity for generating all maximal cliques
/// and computational experiments". Eppstein, Löffler and Strash, "Listing all maximal cliques in
/// large sparse real-world graphs".
pub fn maximal_cliques<B>(
    graph: &Graph,
    budget: &Budget,
    visit: impl FnMut(&[usize]) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stopped> {
    maximal_cliques_metered(graph, &mut budget.meter(), visit)
}

/// [`maximal_cliques`] as part of a larger task.
pub(crate) fn maximal_cliques_metered<B>(
    graph: &Graph,
    meter: &mut Meter,
    mut visit: impl FnMut(&[usize]) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stopped> {
    let forward = Forward::new(graph);
    list(&forward, 0..graph.vertex_count(), meter, &mut visit)
}

/// How many maximal cliques were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct CliqueCount {
    /// The number found.
    pub value: u64,
    /// Whether that is all of them; if not, the budget ran out.
    pub is_finished: bool,
}

/// Counts the [maximal cliques](maximal_cliques), on as many threads as the budget allows.
///
/// ```
/// use nmrf_graph::{Budget, count_maximal_cliques, families};
///
/// let count = count_maximal_cliques(&families::complete_multipartite(&[3; 4]), &Budget::default());
/// assert_eq!((count.value, count.is_finished), (81, true));
/// ```
pub fn count_maximal_cliques(graph: &Graph, budget: &Budget) -> CliqueCount {
    let budget = &budget.start();
    let (forward, next) = (Forward::new(graph), AtomicUsize::new(0));
    let count_some = || {
        let batch = 1 + graph.vertex_count() / 4096;
        let starts = std::iter::repeat_with(|| next.fetch_add(batch, Ordering::Relaxed));
        let roots = starts.flat_map(|start| start..start + batch);
        let roots = roots.take_while(|&root| root < graph.vertex_count());
        let mut value = 0;
        let flow = list(&forward, roots, &mut budget.meter(), &mut |_| {
            value += 1;
            ControlFlow::<()>::Continue(())
        });
        CliqueCount { value, is_finished: flow.is_ok() }
    };
    let crew = budget.crew(graph.vertex_count().saturating_sub(1));
    let (mut total, parts) = crew.beside(count_some, (0..crew.helpers()).map(|_| count_some));
    for part in parts {
        total.value += part.value;
        total.is_finished &= part.is_finished;
    }
    total
}

/// Visits the maximal cliques whose first vertices are among `roots`.
fn list<B>(
    forward: &Forward,
    roots: impl Iterator<Item = usize>,
    meter: &mut Meter,
    visit: &mut impl FnMut(&[usize]) -> ControlFlow<B>,
) -> Result<ControlFlow<B>, Stopped> {
    let (mut local, mut search) = (Neighborhood::new(forward), Search::default());
    let arch = pulp::Arch::new();
    for root in roots {
        if local.load(forward, root, meter)? {
            let flow = search.run(arch, &local, meter, visit)?;
            if flow.is_break() {
                return Ok(flow);
            }
        }
    }
    Ok(ControlFlow::Continue(()))
}
