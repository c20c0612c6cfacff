//! Heaviest stable sets that are also maximal.

use nmrf_core::{Budget, Goal, Outcome, Status, Weight, Weights};
use nmrf_graph::Graph;

use crate::answer::{goal_for, outcome, reporter, run_aloud, set_of};
use crate::greedy::quick_answer;
use crate::search::{ExactSearch, search_aloud};
use crate::solver::solve;
use crate::{Instance, Method, MethodError, Options};

/// The least work that Algorithm 2 may spend on vertices of weight zero.
const FILLING_WORK: u64 = 1 << 24;

/// A heaviest stable set, in ascending order, with a bound on the weight of all.
///
/// The vertices of positive weight are solved first, and then those of weight zero that can still be
/// added. The second part changes no weight, so it gets only about as much work as the first. The set
/// is always maximal among the vertices that are not negative, but another heaviest one may have
/// more vertices: see [`stable_set_of_most_vertices`].
///
/// The time is that of the [`Method`](crate::Method): by default exponential at worst, and polynomial
/// on perfect graphs, as long as the theta function of each component fits in memory.
///
/// ```
/// use nmrf_mwss::{Budget, Graph, Options, Status, Weights, stable_set};
///
/// let path = Graph::from_edges(4, [(0, 1), (1, 2), (2, 3)]);
/// let weights = Weights::from_reals(vec![0.5, 2.0, 1.0, 0.0])?;
/// let outcome = stable_set(&path, &weights, &Options::default(), &Budget::default())?;
/// assert_eq!((outcome.status(), outcome.solution()), (Status::Optimal, Some(&vec![1, 3])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If a method other than the default does not fit in the budget's memory, or its solver is not
/// built in or fails.
///
/// # Panics
/// If there is not one weight for each vertex.
///
/// # References
///
/// Jebara, "Perfect graphs and graphical modeling", Algorithm 2.
pub fn stable_set(
    graph: &Graph,
    weights: &Weights,
    options: &Options,
    budget: &Budget,
) -> Result<Outcome<Vec<usize>>, MethodError> {
    let budget = &budget.start();
    let meter = &mut budget.meter();
    let (instance, report) = (Instance::new(graph, weights.fixed()), reporter(weights, budget));
    let found = meter.in_units(weights.scale().resolution(), |meter| {
        if options.method != Method::Auto {
            return solve(instance, options, goal_for(weights), meter, &report);
        }
        let search = ExactSearch::new(graph, weights.fixed(), goal_for(weights), meter);
        Ok(run_aloud(search, weights, graph.work(), meter))
    })?;
    let bound = found.bound;
    let mut set = set_of(found);

    let blocked = graph.closed_neighborhood(&set);
    let zeros: Vec<usize> =
        (0..blocked.len()).filter(|&at| !blocked[at] && weights.fixed()[at] == 0).collect();
    let (rest, ones) = (graph.induced(&zeros), Weights::ones(zeros.len()));
    let filling = meter.limited(meter.work().max(FILLING_WORK), |meter| {
        let instance = Instance::new(&rest, ones.fixed());
        meter.unrouted(|meter| solve(instance, options, goal_for(&ones), meter, &|_, _| {}))
    });
    let filling = filling.map_or_else(|_| quick_answer(&rest, ones.fixed()).0, set_of);
    set.extend(filling.into_iter().map(|at| zeros[at]));
    Ok(outcome(weights, set, bound, meter))
}

/// The answer of [`stable_set_of_most_vertices`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MostVertices<N = usize> {
    /// The set, with its weight and a bound on the weight.
    pub outcome: Outcome<Vec<N>>,
    /// Whether the set is proved to be heaviest, and no other heaviest set to have more vertices.
    pub is_proved: bool,
}

/// Of the heaviest stable sets, one with the most vertices, by exact search on
/// any graph. Real weights are compared in their [fixed-point form](Weights::fixed), with no tolerance.
///
/// ```
/// use nmrf_mwss::graph::families;
/// use nmrf_mwss::{Budget, Weights, stable_set_of_most_vertices};
///
/// let weights = Weights::from_integers(vec![1, 2, 1])?;
/// let found = stable_set_of_most_vertices(&families::path(3), &weights, &Budget::default());
/// assert_eq!((found.outcome.solution(), found.is_proved), (Some(&vec![0, 2]), true));
/// # Ok::<(), nmrf_mwss::WeightError>(())
/// ```
///
/// # Panics
/// If there is not one weight for each vertex.
///
/// # References
///
/// Jebara, "Perfect graphs and graphical modeling", Definition 1.14.
pub fn stable_set_of_most_vertices(
    graph: &Graph,
    weights: &Weights,
    budget: &Budget,
) -> MostVertices {
    assert_eq!(weights.len(), graph.vertex_count(), "a weight for each vertex");
    let (fixed, meter) = (weights.fixed(), &mut budget.meter());
    let shift = fixed.iter().fold(1 << 60, |bits, weight| bits | weight).trailing_zeros();
    let base = fixed.len() as Weight + 1;
    let total: Weight = fixed.iter().map(|&weight| (weight.max(0) >> shift) + 1).sum();
    let (set, bound, is_proved) = if total <= (1 << 61) / base {
        // One unit of weight outweighs any number of vertices.
        let tilted: Vec<Weight> =
            fixed.iter().map(|&weight| (weight >> shift).max(-1) * base + 1).collect();
        let found = search_aloud(graph, &tilted, Goal::exact(-1), meter, &|_, _| {});
        let (bound, is_proved) = (found.bound / base, found.value() == Some(found.bound));
        (set_of(found), bound << shift, is_proved)
    } else {
        crate::ties::most_vertices(graph, fixed, meter)
    };
    let outcome = outcome(weights, set, bound, meter);
    MostVertices { is_proved: is_proved && outcome.status() == Status::Optimal, outcome }
}
