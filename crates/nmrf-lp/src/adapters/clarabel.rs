//! Clarabel, which minimises `q x` subject to `A x + s = b` with `s` in a cone.

use std::cell::LazyCell;
use std::time::Instant;

use clarabel::algebra::CscMatrix;
use clarabel::solver::{
    DefaultInfo, DefaultSettings, DefaultSolution, DefaultSolver, IPSolver, NonnegativeConeT,
    SolverStatus, SupportedConeT, ZeroConeT,
};
use nmrf_core::{Budget, Meter, Stopped};

use super::apart::apart;
use super::microlp::Microlp;
use super::{Adapter, MARGIN};
use crate::program::{Bounds, Data, Edits};
use crate::{LpError, Solution};

#[cfg(feature = "clarabel-sdp")]
#[allow(unsafe_code, reason = "the block declares nothing")]
#[link(name = "openblas")]
unsafe extern "C" {}

/// An index and a value for each entry of the factorisation.
const BYTES_PER_ENTRY: usize = 16;
/// From this many entries on, one factorisation can take long enough to miss a deadline.
const LONG_FILL: usize = 1 << 18;
/// The most that ordering and setting up take, in ticks for each row, column and term.
const SETUP_TICKS: f64 = 2500.0;
/// Hardly a program is solved in fewer factorisations.
const LEAST_ITERATIONS: f64 = 4.0;
/// How far a solution may miss a constraint, relative to the numbers of the program.
const RESIDUAL: f64 = 1e-4;

pub(super) struct Clarabel;

/// The constraints, in compressed rows.
struct Cone {
    starts: Vec<usize>,
    columns: Vec<usize>,
    factors: Vec<f64>,
    sides: Vec<f64>,
    /// The program's row, if it is not a column's bound, and the sign that it was given.
    origins: Vec<(Option<usize>, f64)>,
}

/// The size of one factorisation, and its work.
#[derive(Clone, Copy)]
struct Factorization {
    entries: usize,
    ticks: f64,
}

impl Cone {
    /// Adds the constraints that `bounds` stands for, if they are of the kind that `equalities` names.
    fn push(
        &mut self,
        terms: &[(usize, f64)],
        bounds: Bounds,
        row: Option<usize>,
        equalities: bool,
    ) {
        if bounds.is_fixed() != equalities || terms.is_empty() {
            return;
        }
        for (sign, side) in [(1.0, bounds.upper), (-1.0, bounds.lower)] {
            if side.is_finite() && (sign > 0.0 || !equalities) {
                self.columns.extend(terms.iter().map(|term| term.0));
                self.factors.extend(terms.iter().map(|term| sign * term.1));
                self.starts.push(self.columns.len());
                self.sides.push(sign * side);
                self.origins.push((row, sign));
            }
        }
    }

    fn push_all(&mut self, data: &Data, equalities: bool) -> usize {
        let before = self.sides.len();
        for (row, &bounds) in data.rows.iter().enumerate() {
            self.push(data.terms(row), bounds, Some(row), equalities);
        }
        for (column, &bounds) in data.columns.iter().enumerate() {
            self.push(&[(column, 1.0)], bounds, None, equalities);
        }
        self.sides.len() - before
    }

    /// A bound on [`factorization`](Self::factorization) that needs no ordering.
    fn dense_factorization(&self, columns: usize) -> Factorization {
        Factorization {
            entries: self.columns.len() + columns * columns / 2,
            ticks: self.columns.len() as f64 + (columns as f64).powi(3) / 6.0,
        }
    }

    /// What factorising the Newton system takes.
    fn factorization(&self, columns: usize) -> Factorization {
        let starts: Vec<usize> =
            std::iter::repeat_n(0, columns).chain(self.starts.clone()).collect();
        let order = columns + self.sides.len();
        match amd::order(order, &starts, &self.columns, &amd::Control::default()) {
            Ok((_, _, info)) => {
                Factorization { entries: info.lnz, ticks: info.n_mult_subs_ldl as f64 }
            }
            Err(_) => self.dense_factorization(columns),
        }
    }

    /// Whether the point and its duals are feasible. Clarabel measures that relative to their own size,
    /// so it accepts anything that is large enough.
    fn is_solved_by(&self, found: &DefaultSolution<f64>, data: &Data) -> bool {
        let mut reduced_costs = data.objective.clone();
        for (index, ends) in self.starts.windows(2).enumerate() {
            let mut residual = found.s[index] - self.sides[index];
            for entry in ends[0]..ends[1] {
                residual += self.factors[entry] * found.x[self.columns[entry]];
                reduced_costs[self.columns[entry]] -= self.factors[entry] * found.z[index];
            }
            if residual.abs() > RESIDUAL * (1.0 + self.sides[index].abs()) {
                return false;
            }
        }
        let largest_cost = data.objective.iter().fold(1.0, |largest, cost| cost.abs().max(largest));
        reduced_costs.iter().all(|cost| cost.abs() <= RESIDUAL * largest_cost)
    }

    fn matrix(&self, columns: usize) -> CscMatrix {
        let rows = self.starts.windows(2).enumerate();
        let rows =
            rows.flat_map(|(row, ends)| std::iter::repeat_n(row, ends[1] - ends[0])).collect();
        CscMatrix::new_from_triplets(
            self.sides.len(),
            columns,
            rows,
            self.columns.clone(),
            self.factors.clone(),
        )
    }
}

impl Adapter for Clarabel {
    fn solve(
        &mut self,
        data: &Data,
        _: Option<&Edits>,
        meter: &mut Meter<'_>,
    ) -> Result<Solution, LpError> {
        let (budget, columns) = (meter.budget().clone(), data.columns.len());
        let setup = SETUP_TICKS * data.work() as f64;
        budget.admit_step(setup)?;
        let mut cone = Cone {
            starts: vec![0],
            columns: Vec::new(),
            factors: Vec::new(),
            sides: Vec::new(),
            origins: Vec::new(),
        };
        let cones =
            [ZeroConeT(cone.push_all(data, true)), NonnegativeConeT(cone.push_all(data, false))];
        let (dense, sparse) =
            (cone.dense_factorization(columns), LazyCell::new(|| cone.factorization(columns)));
        let fits_memory = dense.entries <= budget.memory() / BYTES_PER_ENTRY;
        let fill = if fits_memory { dense.entries } else { sparse.entries };
        data.admit(BYTES_PER_ENTRY * fill, meter)?;
        let least_ticks = |size: Factorization| setup + LEAST_ITERATIONS * size.ticks;
        if budget.remaining().is_some_and(|left| (left.as_nanos() as f64) < least_ticks(dense)) {
            budget.admit_step(least_ticks(*sparse))?;
        }

        let costs: Vec<f64> = data.objective.iter().map(|cost| -cost).collect();
        let (matrix, sides, watched) = (cone.matrix(columns), cone.sides.clone(), budget.clone());
        let task = move || run(&costs, &matrix, &sides, &cones, watched);
        let found = if fill < LONG_FILL { task() } else { apart(task, &budget)? }?;
        meter.count(found.iterations as usize * fill.min(data.work().saturating_mul(64)));
        match found.status {
            SolverStatus::Solved | SolverStatus::AlmostSolved
                if cone.is_solved_by(&found, data) => {}
            SolverStatus::PrimalInfeasible | SolverStatus::AlmostPrimalInfeasible => {
                return Err(LpError::Infeasible);
            }
            SolverStatus::DualInfeasible | SolverStatus::AlmostDualInfeasible => {
                return Err(LpError::Unbounded);
            }
            SolverStatus::CallbackTerminated => return Err(Stopped.into()),
            // Equalities that contradict each other, or a free ray, send the iterates off to infinity.
            _ => return Microlp::default().solve(data, None, meter),
        }
        let mut duals = vec![0.0; data.rows.len()];
        for (&(row, sign), dual) in cone.origins.iter().zip(&found.z) {
            if let Some(row) = row {
                duals[row] += sign * dual;
            }
        }
        Ok(data.solution(found.x, duals, found.iterations.into()))
    }
}

fn run(
    costs: &[f64],
    matrix: &CscMatrix,
    sides: &[f64],
    cones: &[SupportedConeT<f64>],
    budget: Budget,
) -> Result<DefaultSolution<f64>, LpError> {
    // Bounds are recomputed from the duals, and have to be good to nine digits.
    let settings = DefaultSettings {
        verbose: false,
        max_threads: 1,
        tol_gap_abs: 1e-12,
        tol_gap_rel: 1e-12,
        tol_feas: 1e-12,
        ..DefaultSettings::default()
    };
    let quadratic = CscMatrix::zeros((costs.len(), costs.len()));
    let mut solver = DefaultSolver::new(&quadratic, costs, matrix, sides, cones, settings)
        .map_err(|error| LpError::Failed(error.to_string()))?;
    // Each iteration takes about as long as the last.
    let mut last_call = Instant::now();
    solver.set_termination_callback(move |_: &DefaultInfo<f64>| {
        let iteration = std::mem::replace(&mut last_call, Instant::now()).elapsed();
        budget.admit_step(MARGIN * iteration.as_nanos() as f64).is_err()
    });
    solver.solve();
    Ok(solver.solution)
}
