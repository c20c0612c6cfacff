//! The clique relaxation of maximum weight stable set.

use nmrf_core::{Meter, Stopped, Weight};
use nmrf_graph::{CliqueMatrix, Graph};

use crate::{LinearProgram, LpError, LpSolver, Solution};

/// A clique is violated if its total exceeds one by more than this.
const VIOLATION: f64 = 1e-6;
/// The largest cost is scaled to about 2 to this power, far above the solvers' absolute tolerances.
const COST_BITS: i32 = 10;

/// An optimum of the relaxation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relaxation {
    /// The share of each vertex, from 0 to 1.
    pub point: Vec<f64>,
    /// No stable set weighs more. It is recomputed from the duals in exact arithmetic.
    pub bound: Weight,
}

/// The clique LP of one graph, to be solved for any number of weightings.
///
/// It maximises `w x` over `x >= 0` with at most a total of one in each clique. Every vertex of this
/// polytope is a stable set exactly when the graph is perfect. Bounds are whole numbers, so small
/// weights should be scaled up.
///
/// Expect the time of a solve to grow about as the square of a sparse graph's size.
///
/// ```
/// use nmrf_lp::graph::families;
/// use nmrf_lp::{Budget, CliqueLp, LpSolver};
///
/// let (graph, budget) = (families::hole(5), Budget::default());
/// let meter = &mut budget.meter();
/// let mut lp = CliqueLp::new(&graph, LpSolver::default(), meter)?;
/// // The five-cycle is not perfect: a half of each vertex beats every stable set.
/// assert_eq!(lp.solve(&[1000; 5], meter)?.bound, 2500);
/// assert_eq!(lp.solve(&[3000, 1000, 2000, 1000, 1000], meter)?.bound, 5000);
/// # Ok::<(), nmrf_lp::LpError>(())
/// ```
///
/// # References
///
/// Jebara, "Perfect graphs and graphical modeling", Theorem 1.10 and section 1.5.1.
#[derive(Debug)]
pub struct CliqueLp<'a> {
    graph: &'a Graph,
    solver: LpSolver,
    cliques: CliqueMatrix,
    complete: bool,
    /// The rows that are equalities, each with the bonus in its members' weights.
    required: Vec<(usize, Weight)>,
    program: LinearProgram,
    /// The weight of a cost of one, as a power of two.
    exponent: Option<i32>,
}

impl<'a> CliqueLp<'a> {
    /// Lists the maximal cliques of `graph`. If there are too many, it
    /// starts from a few, and adds more on demand.
    ///
    /// # Errors
    /// If the meter stops first.
    pub fn new(graph: &'a Graph, solver: LpSolver, meter: &mut Meter<'_>) -> Result<Self, Stopped> {
        Ok(match CliqueMatrix::maximal(graph, Self::listing_limit(graph), meter)? {
            Some(cliques) => Self::with_cliques(graph, &cliques, true, solver),
            None => Self::with_cliques(
                graph,
                &CliqueMatrix::covering_vertices(graph, meter)?,
                false,
                solver,
            ),
        })
    }

    /// The total size of the maximal cliques beyond which generating them on demand is faster.
    #[doc(hidden)]
    pub fn listing_limit(graph: &Graph) -> usize {
        (1 << 14) + 2 * (graph.vertex_count() + graph.edge_count())
    }

    /// Starts from `cliques`. They are `complete` if every clique of `graph` lies within one.
    pub fn with_cliques(
        graph: &'a Graph,
        cliques: &CliqueMatrix,
        complete: bool,
        solver: LpSolver,
    ) -> Self {
        let mut lp = Self {
            graph,
            solver,
            cliques: CliqueMatrix::new(graph.vertex_count()),
            complete,
            required: Vec::new(),
            program: LinearProgram::new(solver),
            exponent: None,
        };
        lp.load(cliques);
        lp
    }

    /// The cliques that have rows.
    pub fn cliques(&self) -> &CliqueMatrix {
        &self.cliques
    }

    /// Adds rows for those of `cliques` that have none: an inexact solution may violate one that
    /// has. False if there is nothing to add. They must be cliques of the graph.
    pub fn add_cliques(&mut self, cliques: Vec<Vec<usize>>) -> bool {
        let has_grown = self.cliques.push_new(cliques);
        for clique in self.cliques.iter().skip(self.program.row_count()) {
            self.program
                .add_row(clique.iter().map(|&at| (at as usize, 1.0)), f64::NEG_INFINITY..=1.0);
        }
        has_grown
    }

    /// States that the weight of every vertex of `clique` includes `bonus`, which is there to make
    /// a best set meet the clique. The row becomes an equality and the bonus leaves the objective,
    /// where it would use up precision. Bounds hold whether or not the bonus does its job.
    #[doc(hidden)]
    pub fn require(&mut self, clique: &[usize], bonus: Weight) {
        self.required.push((self.cliques.len(), bonus));
        self.add_row(clique.iter().copied(), 1.0);
    }

    /// Solves for `weights`, from the last basis. Vertices of weight zero or less stay at zero.
    ///
    /// If the cliques are not complete, violated ones are added until a greedy search finds no more.
    ///
    /// # Errors
    /// As [`LinearProgram::solve`] gives them.
    ///
    /// # Panics
    /// If there is not one weight for each vertex.
    pub fn solve(
        &mut self,
        weights: &[Weight],
        meter: &mut Meter<'_>,
    ) -> Result<Relaxation, LpError> {
        assert_eq!(weights.len(), self.graph.vertex_count(), "a weight for each vertex");
        let mut last = None;
        loop {
            let unit = self.set_weights(weights);
            let solution = match self.program.solve(meter) {
                Ok(solution) => solution,
                Err(LpError::Infeasible | LpError::Failed(_)) if !self.required.is_empty() => {
                    let cliques = self.cliques.clone();
                    *self = Self::with_cliques(self.graph, &cliques, self.complete, self.solver);
                    continue;
                }
                Err(error) => return last.ok_or(error),
            };
            let relaxation = self.certify(weights, unit, solution);
            let cuts = match self.complete {
                true => Vec::new(),
                false => violated_cliques(self.graph, &relaxation.point, meter).unwrap_or_default(),
            };
            if !self.add_cliques(cuts) {
                return Ok(relaxation);
            }
            last = Some(relaxation);
        }
    }

    fn load(&mut self, cliques: &CliqueMatrix) {
        for _ in 0..self.graph.vertex_count() {
            self.program.add_column(0.0, 0.0..=1.0);
        }
        // The columns' bounds stand for the cliques of one vertex.
        for clique in cliques.iter().filter(|clique| clique.len() > 1) {
            self.add_row(clique.iter().map(|&vertex| vertex as usize), f64::NEG_INFINITY);
        }
    }

    fn add_row(&mut self, clique: impl Iterator<Item = usize> + Clone, least: f64) {
        self.cliques.push(clique.clone());
        self.program.add_row(clique.map(|vertex| (vertex, 1.0)), least..=1.0);
    }

    /// Sets the objective, and returns the weight of a cost of one.
    fn set_weights(&mut self, weights: &[Weight]) -> f64 {
        let mut costs = weights.to_vec();
        for &(row, bonus) in &self.required {
            self.cliques.clique(row).iter().for_each(|&vertex| costs[vertex as usize] -= bonus);
        }
        let live =
            || costs.iter().zip(weights).map(|(&cost, &weight)| (weight > 0).then_some(cost));
        let largest = live().flatten().map(Weight::abs).max().unwrap_or(0).max(1);
        // A new scale changes every cost, so the old one stays while it is near enough.
        let wanted = largest.ilog2() as i32 - COST_BITS;
        let exponent = self.exponent.filter(|old| old.abs_diff(wanted) <= 3).unwrap_or(wanted);
        self.exponent = Some(exponent);
        let unit = 2_f64.powi(exponent);
        for (vertex, cost) in live().enumerate() {
            self.program.set_bounds(vertex, 0.0..=f64::from(u8::from(cost.is_some())));
            self.program.set_objective(vertex, cost.unwrap_or(0) as f64 / unit);
        }
        unit
    }

    fn certify(&self, weights: &[Weight], unit: f64, solution: Solution) -> Relaxation {
        let mut prices: Vec<Weight> =
            solution.duals.iter().map(|dual| (dual * unit).round() as Weight).collect();
        for &(row, bonus) in &self.required {
            prices[row] = prices[row].saturating_add(bonus);
        }
        Relaxation {
            point: solution.values.into_iter().map(|share| share.clamp(0.0, 1.0)).collect(),
            bound: self.cliques.bound(weights, |clique| prices[clique]),
        }
    }
}

/// Distinct maximal cliques in which the shares of `point` add up to
/// more than one. They are grown greedily from each vertex with a share, so some may be missed.
#[doc(hidden)]
pub fn violated_cliques(
    graph: &Graph,
    point: &[f64],
    meter: &mut Meter<'_>,
) -> Result<Vec<Vec<usize>>, Stopped> {
    let mut found = Vec::new();
    let mut uses = vec![0_u32; graph.vertex_count()];
    for vertex in (0..graph.vertex_count()).filter(|&vertex| point[vertex] > VIOLATION) {
        // Among equal shares, vertices that are in few cuts so far make the cuts differ.
        let rank = |other: usize| point[other] - 1e-9 * f64::from(uses[other]);
        let mut clique = graph.grow_clique(vertex, rank, meter)?;
        if clique.iter().map(|&member| point[member]).sum::<f64>() > 1.0 + VIOLATION {
            clique.iter().for_each(|&member| uses[member] += 1);
            clique.sort_unstable();
            found.push(clique);
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}
