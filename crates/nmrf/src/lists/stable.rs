//! The heaviest stable sets in order, as the best assignments of the graph's model.

use nmrf_core::{Budget, Evidence, Route, Selection, Weights};
use nmrf_graph::Graph;
use nmrf_mwss::SetList;
use nmrf_proof::{StableSetModel, UnprovableWeights};

use crate::Options;

/// The heaviest stable sets among the vertices of positive weight, maximal or not.
/// [`best_cliques`](crate::mwss::best_cliques) does the same for cliques.
///
/// ```
/// use nmrf::graph::families;
/// use nmrf::{Budget, Selection, Weights};
///
/// let (ring, weights) = (families::hole(6), Weights::ones(6));
/// let all = nmrf::best_stable_sets(&ring, &weights, Selection::within(0.0), &Budget::default())?;
/// assert_eq!((all.sets.len(), all.is_exhaustive), (2, true));
/// # Ok::<(), nmrf::proof::UnprovableWeights>(())
/// ```
///
/// # Errors
/// If integer weights add up to 2^53 or more, or the graph is too large for a model.
///
/// # Panics
/// If there is not one weight for each vertex.
pub fn best_stable_sets(
    graph: &Graph,
    weights: &Weights,
    selection: Selection,
    budget: &Budget,
) -> Result<SetList, UnprovableWeights> {
    assert_eq!(graph.vertex_count(), weights.len(), "one weight for each vertex");
    let budget = budget.start().without_audience();
    let problem = StableSetModel::new(weights, graph.edges())?;
    let selection = selection.scaled(1.0 / problem.unit());
    let top = super::best_assignments(
        problem.model(),
        &Evidence::new(),
        selection,
        &Options::default(),
        &budget,
    );
    let numbers = (0..weights.len()).map(|vertex| weights.get(vertex).to_f64());
    let lightest = numbers.filter(|&weight| weight > 0.0).fold(f64::INFINITY, f64::min);
    let mut sets = Vec::with_capacity(top.ranks.len());
    for rank in &top.ranks {
        let set = problem.decode(&rank.outcome.clone().map(|_| top.assignment(rank)));
        // The empty set is allowed no gap, and needs none: any other weighs as much as a vertex.
        let is_last = set.bound().is_some_and(|bound| bound.to_f64() < lightest);
        sets.push(if is_last { weights.outcome(Vec::new(), 0, Route::default()) } else { set });
    }
    if sets.is_empty() {
        sets.push(problem.decode(&top.best));
    }
    Ok(SetList::new(sets, top.is_exhaustive))
}
