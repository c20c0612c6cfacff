//! The interface: theta of a graph is the sum of theta over its components.

use nalgebra::{DMatrix, DVector};
use nmrf_core::{Budget, Meter, Progress, Weights};
use nmrf_graph::{Graph, components};

use crate::certifier::{Certifier, Target};
use crate::linalg::Dense;
use crate::{Options, ThetaError, native};

/// An interval that holds theta, and the evidence for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Theta {
    /// Theta is at least this.
    pub lower: f64,
    /// Theta, and so the weight of every stable set, is at most this.
    pub upper: f64,
    /// The share of each vertex, from 0 to 1, in a point that weighs about `lower` or more. On a
    /// perfect graph it is a mixture of stable sets.
    pub point: DVector<f64>,
    /// The components among the vertices of positive weight.
    pub components: Vec<Component>,
}

/// Theta of one component. Rows and columns are in the order of `vertices`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Component {
    /// The component's vertices in the whole graph.
    pub vertices: Vec<usize>,
    /// The square roots of their weights, `s`.
    pub roots: DVector<f64>,
    /// Its theta is at least this.
    pub lower: f64,
    /// Its theta is at most this.
    pub upper: f64,
    /// Positive semidefinite, of trace one and zero on the edges, with `sᵀ M s` at least `lower`.
    pub primal: DMatrix<f64>,
    /// Equal to `s sᵀ` except on the edges, with no eigenvalue above `upper`.
    pub dual: DMatrix<f64>,
}

impl Theta {
    /// The matrix `M` of the whole graph, which has a row for every vertex. It is zero if no weight is positive.
    pub fn primal_matrix(&self) -> DMatrix<f64> {
        let mut images = DVector::zeros(self.point.len());
        let mut values = Vec::new();
        for part in &self.components {
            let image = &part.primal * &part.roots;
            part.vertices.iter().zip(&image).for_each(|(&vertex, &entry)| images[vertex] = entry);
            values.push(image.dot(&part.roots));
        }
        let total = values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut matrix =
            DMatrix::from_fn(images.len(), images.len(), |u, v| images[u] * images[v] / total);
        for (part, value) in self.components.iter().zip(values) {
            for (j, &v) in part.vertices.iter().enumerate() {
                for (i, &u) in part.vertices.iter().enumerate() {
                    matrix[(u, v)] = part.primal[(i, j)] * value / total;
                }
            }
        }
        matrix
    }
}

/// The weighted Lovász theta function. Vertices of weight zero or less count for nothing.
///
/// With `s` the square roots of the weights, theta is both
///
/// - the greatest `sᵀ M s` over positive semidefinite `M` of trace one that are zero on the edges, and
/// - the least greatest eigenvalue of a symmetric `A` that equals `s sᵀ` except on the edges.
///
/// The interval holds however early the budget ends; it is then wider than the tolerance. A step
/// takes time cubic in the order of a component and cannot be interrupted, so one that is expected
/// to overrun the deadline is not begun.
///
/// ```
/// use nmrf_sdp::{Budget, Graph, Options, Weights, theta};
///
/// let path = Graph::from_edges(3, [(0, 1), (1, 2)]);
/// let weights = Weights::from_reals(vec![1.5, 2.0, 1.0])?;
/// let found = theta(&path, &weights, &Options::default().with_tolerance(1e-9), &Budget::default())?;
/// assert!(found.lower <= 2.5 && 2.5 <= found.upper && found.upper < 2.5 + 1e-8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If a component does not fit in the budget's memory, or the solver is not built in.
///
/// # Panics
/// If there is not one weight for each vertex.
///
/// # References
///
/// Knuth, "The sandwich theorem". Jebara, "Perfect graphs and graphical modeling", section 1.5.3.
/// Helmberg, Rendl, Vanderbei and Wolkowicz, "An interior-point method for semidefinite programming".
/// Povh, Rendl and Wiegele, "A boundary point method to solve semidefinite programs".
pub fn theta(
    graph: &Graph,
    weights: &Weights,
    options: &Options,
    budget: &Budget,
) -> Result<Theta, ThetaError> {
    let report = |lower, upper| budget.report(Progress { value: Some(lower), bound: upper });
    theta_metered(graph, weights, options, 0.0, &mut budget.meter(), &report)
}

/// [`theta`] as a part of a longer task: it counts its work on `meter`, and tells `listener` the
/// ends of the interval as it narrows. It also leaves a component once the upper end exceeds a
/// stable set's weight by less than `stable_gap`.
#[doc(hidden)]
pub fn theta_metered(
    graph: &Graph,
    weights: &Weights,
    options: &Options,
    stable_gap: f64,
    meter: &mut Meter<'_>,
    listener: &dyn Fn(f64, f64),
) -> Result<Theta, ThetaError> {
    assert_eq!(weights.len(), graph.vertex_count(), "a weight for each vertex");
    options.solver.check()?;
    let weight = |vertex: usize| weights.get(vertex).to_f64();
    let live: Vec<usize> = (0..weights.len()).filter(|&vertex| weight(vertex) > 0.0).collect();
    let mut parts = components(&graph.induced(&live));
    parts.sort_by_key(Vec::len);
    let vertices = parts.last().map_or(0, Vec::len);
    let kept: usize = parts.iter().rev().skip(1).map(|part| 16 * part.len().pow(2)).sum();
    let (bytes, limit) = (options.solver.bytes(vertices).saturating_add(kept), meter.room());
    if bytes > limit {
        return Err(ThetaError::TooLarge { vertices, bytes, limit });
    }

    // Adding up the components widens the interval a little.
    let widening = if parts.len() > 1 { parts.len() as f64 * f64::EPSILON } else { 0.0 };
    let target = Target { tolerance: options.tolerance - 3.0 * widening, stable_gap };
    let mut found = Theta {
        lower: 0.0,
        upper: 0.0,
        point: DVector::zeros(weights.len()),
        components: Vec::new(),
    };
    let mut waiting: f64 = live.iter().map(|&vertex| weight(vertex)).sum();
    let budget = meter.budget().clone();
    for part in parts {
        let vertices: Vec<usize> = part.into_iter().map(|at| live[at]).collect();
        let own = graph.induced(&vertices);
        let weights = vertices.iter().map(|&vertex| weight(vertex));
        waiting -= weights.clone().sum::<f64>();
        let report =
            |lower, upper| listener(found.lower + lower, found.upper + upper + waiting.max(0.0));
        let dense = Dense::new(vertices.len(), meter.threads(), &budget);
        let mut certifier = Certifier::new(&own, weights, target, dense, &report);
        match options.solver {
            _ if certifier.is_done() => {}
            #[cfg(feature = "clarabel-sdp")]
            crate::SdpSolver::Clarabel => crate::reference::solve(&mut certifier, meter),
            solver => native::solve(&mut certifier, solver, meter),
        }
        let (shares, component) = (certifier.point(), certifier.into_component(vertices));
        component
            .vertices
            .iter()
            .zip(shares)
            .for_each(|(&vertex, share)| found.point[vertex] = share);
        found.lower += component.lower;
        found.upper += component.upper;
        found.components.push(component);
    }
    found.lower *= 1.0 - widening;
    found.upper *= 1.0 + widening;
    Ok(found)
}
