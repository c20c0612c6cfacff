//! Turns whatever matrices a solver proposes into bounds that hold despite rounding.
//!
//! # References
//!
//! Rump, "Verification of positive definiteness".

use nalgebra::DVector;
use nmrf_graph::Graph;

use crate::Component;
use crate::linalg::{Dense, Matrix, apply, column, dot};

/// When the work on a graph is done.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// The width of the interval, relative to its lower end.
    pub tolerance: f64,
    /// Or else the distance from a stable set's weight to the upper end.
    pub stable_gap: f64,
}

/// One connected graph, and the best evidence so far on each side of its theta.
///
/// The weights are scaled by a power of four so that the largest is near one.
pub(crate) struct Certifier<'a> {
    pub graph: &'a Graph,
    /// The square roots of the weights.
    pub roots: Vec<f64>,
    /// The sum of the weights.
    pub total: f64,
    pub lower: f64,
    pub upper: f64,
    pub dense: Dense<'a>,
    listener: &'a dyn Fn(f64, f64),
    /// The square root of the user's weight that became one.
    root_unit: f64,
    tolerance: f64,
    stable_gap: f64,
    primal: Matrix,
    dual: Matrix,
    /// The heaviest maximal stable set that rounding has found, and its weight.
    stable: (Vec<usize>, f64),
}

impl<'a> Certifier<'a> {
    pub fn new(
        graph: &'a Graph,
        weights: impl Iterator<Item = f64>,
        target: Target,
        dense: Dense<'a>,
        listener: &'a dyn Fn(f64, f64),
    ) -> Self {
        let roots: Vec<f64> = weights.map(f64::sqrt).collect();
        let root_unit = roots.iter().copied().fold(0.0, f64::max).log2().floor().exp2();
        let roots: Vec<f64> = roots.iter().map(|root| root / root_unit).collect();
        let (order, total) = (roots.len(), dot(&roots, &roots));
        let mut certifier = Self {
            graph,
            total,
            lower: 0.0,
            upper: total * (1.0 + (order + 4) as f64 * f64::EPSILON),
            dense,
            listener,
            root_unit,
            tolerance: target.tolerance,
            stable_gap: target.stable_gap / root_unit / root_unit,
            primal: Matrix::zeros(order, order),
            dual: Matrix::from_fn(order, order, |u, v| roots[u] * roots[v]),
            stable: (Vec::new(), 0.0),
            roots,
        };
        let promise = |at: usize| certifier.roots[at].powi(2) / (1 + graph.degree(at)) as f64;
        certifier.round_greedily(&(0..order).map(promise).collect::<Vec<_>>());
        certifier
    }

    pub fn order(&self) -> usize {
        self.roots.len()
    }

    /// The upper end that would end the work, were the lower end at least `lower`.
    pub fn wanted(&self, lower: f64) -> f64 {
        let tolerance = self.tolerance.max(self.rounding() / self.lower);
        (lower.max(self.lower) * (1.0 + tolerance)).max(self.stable.1 + self.stable_gap)
    }

    pub fn is_done(&self) -> bool {
        self.upper < self.wanted(0.0)
    }

    /// The width of the interval, relative to the width that is wanted.
    pub fn excess(&self) -> f64 {
        (self.upper - self.lower) / (self.wanted(0.0) - self.lower)
    }

    /// About the least width that the allowances for rounding leave.
    fn rounding(&self) -> f64 {
        8.0 * (self.order() as f64 + 4.0).powi(2) * f64::EPSILON * self.lower
    }

    /// `sᵀ M s` for a symmetric matrix.
    pub fn value(&self, matrix: &Matrix) -> f64 {
        dot(&apply(matrix, false, &self.roots), &self.roots)
    }

    /// Takes in a symmetric matrix that is nearly feasible. Its edges are cleared, and its diagonal
    /// raised until it is positive semidefinite.
    pub fn offer_primal(&mut self, mut matrix: Matrix) {
        self.graph.edges().for_each(|(u, v)| (matrix[(u, v)], matrix[(v, u)]) = (0.0, 0.0));
        let Some(least) = self.least_eigenvalue(&matrix) else { return };
        let order = self.order();
        (0..order).for_each(|at| matrix[(at, at)] = (matrix[(at, at)] - least).next_up());
        matrix /= matrix.trace();
        // No entry exceeds the root of the product of its two diagonal entries, which bounds the sums' errors.
        let lower = self.value(&matrix) - 2.0 * (order + 4) as f64 * f64::EPSILON * self.total;
        if lower > self.lower {
            (self.lower, self.primal) = (lower, matrix);
            self.report();
        }
    }

    /// Takes in the entries on the edges of a matrix that is nearly `t I - A`. Only its lower triangle is read.
    pub fn offer_dual(&mut self, slack: &Matrix) {
        self.offer_negated(self.negated_dual(slack));
    }

    fn negated_dual(&self, slack: &Matrix) -> Matrix {
        let roots = &self.roots;
        let mut negated = Matrix::from_fn(roots.len(), roots.len(), |u, v| -roots[u] * roots[v]);
        self.graph
            .edges()
            .for_each(|(u, v)| (negated[(u, v)], negated[(v, u)]) = (slack[(v, u)], slack[(v, u)]));
        negated
    }

    fn offer_negated(&mut self, negated: Matrix) {
        let Some(least) = self.least_eigenvalue(&negated) else { return };
        // The roots and their products were rounded.
        let upper = 8.0 * f64::EPSILON * self.total - least;
        if upper < self.upper {
            (self.upper, self.dual) = (upper, -negated);
            self.report();
        }
    }

    /// Rounds `primal` to a stable set. If the best set so far is at least as good as `primal`, it
    /// may be optimal, and `slack` is then moved to the nearest matrix that complementary slackness
    /// allows. On a perfect graph that gives theta to full precision, long before the solver would.
    pub fn try_to_finish(&mut self, primal: &Matrix, slack: &Matrix) {
        self.round_greedily(&shares(primal, &self.roots));
        let (set, weight) = &self.stable;
        if *weight < self.value(primal) * (1.0 - 1e-4) {
            return;
        }
        let (order, roots) = (self.order(), &self.roots);
        let mut negated = self.negated_dual(slack);
        let mut chosen = vec![0.0; order];
        set.iter().for_each(|&vertex| chosen[vertex] = roots[vertex]);
        for vertex in (0..order).filter(|&vertex| chosen[vertex] == 0.0) {
            let norm: f64 = self.graph.neighbors(vertex).map(|at| chosen[at].powi(2)).sum();
            let pull = dot(column(&negated, vertex), &chosen) / norm;
            for member in self.graph.neighbors(vertex).filter(|&at| chosen[at] > 0.0) {
                negated[(member, vertex)] -= pull * chosen[member];
                negated[(vertex, member)] = negated[(member, vertex)];
            }
        }
        if self.is_definite(&negated, self.wanted(0.0)) {
            self.offer_negated(negated);
        }
    }

    fn round_greedily(&mut self, priority: &[f64]) {
        let mut order: Vec<usize> = (0..self.order()).collect();
        order.sort_by(|&u, &v| priority[v].total_cmp(&priority[u]));
        let set = self.graph.greedy_stable_set(order);
        let weight: f64 = set.iter().map(|&vertex| self.roots[vertex].powi(2)).sum();
        let lower = weight * (1.0 - (set.len() + 4) as f64 * f64::EPSILON);
        if lower > self.lower {
            // The first matrix is still zero, and most of its pages need never be touched.
            if self.lower > 0.0 {
                self.primal.fill(0.0);
            }
            self.lower = lower;
            for (&u, &v) in set.iter().flat_map(|u| set.iter().map(move |v| (u, v))) {
                self.primal[(u, v)] = self.roots[u] * self.roots[v] / weight;
            }
        }
        if weight > self.stable.1 {
            self.stable = (set, weight);
        }
    }

    /// Whether a Cholesky factorisation of `matrix + shift I` runs to its end.
    fn is_definite(&self, matrix: &Matrix, shift: f64) -> bool {
        let mut shifted = matrix.clone();
        (0..self.order()).for_each(|at| shifted[(at, at)] += shift);
        self.dense.cholesky(&mut shifted) && shifted.trace().is_finite()
    }

    /// A number that no eigenvalue of `matrix` is below.
    ///
    /// If Cholesky's method ends in floating point, the matrix that it has factorised exactly is
    /// within `(n + 1) u` times the trace of the given one. The allowance here is twice that.
    fn least_eigenvalue(&self, matrix: &Matrix) -> Option<f64> {
        let values = self.dense.eigen(matrix, None)?;
        let (order, size) =
            (self.order() as f64, values[0].abs().max(values[values.len() - 1].abs()));
        let margins =
            (0..8).map(|attempt| (order + 4.0) * f64::EPSILON * size * 8_f64.powi(attempt));
        let least = margins
            .map(|margin| values[0] - margin)
            .find(|least| self.is_definite(matrix, -least))?;
        let trace: f64 = matrix.diagonal().iter().map(|entry| (entry - least).abs()).sum();
        Some((least - (order + 4.0) * f64::EPSILON * trace).next_down())
    }

    fn report(&self) {
        let unit = self.root_unit * self.root_unit;
        (self.listener)(self.lower * unit, self.upper * unit);
    }

    /// The shares of the best primal matrix, or of a stable set that ended the work.
    pub fn point(&self) -> Vec<f64> {
        if self.upper >= self.stable.1 + self.stable_gap {
            return shares(&self.primal, &self.roots);
        }
        let mut point = vec![0.0; self.order()];
        self.stable.0.iter().for_each(|&vertex| point[vertex] = 1.0);
        point
    }

    pub fn into_component(self, vertices: Vec<usize>) -> Component {
        let unit = self.root_unit * self.root_unit;
        Component {
            vertices,
            roots: DVector::from_vec(self.roots) * self.root_unit,
            // Scaling is exact unless the result is subnormal.
            lower: (self.lower * unit).next_down().max(0.0),
            upper: (self.upper * unit).next_up(),
            primal: self.primal,
            dual: self.dual * unit,
        }
    }
}

/// The share of each vertex: the squared cosine between its vector in `matrix` and the weighted sum
/// of all the vectors. At an optimum that is `theta M_ii / w_i`, but unlike that it is always feasible.
fn shares(matrix: &Matrix, roots: &[f64]) -> Vec<f64> {
    let image = apply(matrix, false, roots);
    let value = dot(&image, roots);
    let share = |at: usize| match matrix[(at, at)] * value {
        norm if norm > 0.0 => (image[at] * image[at] / norm).min(1.0),
        _ => 0.0,
    };
    (0..roots.len()).map(share).collect()
}
