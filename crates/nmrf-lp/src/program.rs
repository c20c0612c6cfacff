//! A linear program that is edited and solved again, whatever the solver.

use std::fmt;
use std::ops::RangeInclusive;

use nmrf_core::{Meter, Stopped};

use crate::LpSolver;
use crate::adapters::Adapter;

/// Why a linear program has no solution to show.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LpError {
    /// No point meets the constraints, to the solver's tolerance.
    #[error("the linear program is infeasible")]
    Infeasible,
    /// The objective has no maximum.
    #[error("the linear program is unbounded")]
    Unbounded,
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// The solver would need more memory than the budget allows.
    #[error("a linear program of {rows} rows and {columns} columns needs about {} MB", bytes.div_ceil(1 << 20))]
    TooLarge {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
        /// The memory that it would take.
        bytes: usize,
    },
    /// The program is not well formed.
    #[error("{0}")]
    Invalid(String),
    /// The solver's feature was not enabled.
    #[error("{0} is not built in; build with `--features {feature}`", feature = .0.feature())]
    Unavailable(LpSolver),
    /// The solver gave up, for this reason.
    #[error("the LP solver failed: {0}")]
    Failed(String),
}

/// An optimal point and its duals, to the solver's tolerance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The value of each column. It is a vertex if the solver is a simplex method.
    pub values: Vec<f64>,
    /// For each row, the rate at which the objective grows with its active bound.
    pub duals: Vec<f64>,
    /// The objective at `values`.
    pub objective: f64,
    /// The pivots or Newton steps that this solve took.
    pub iterations: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub lower: f64,
    pub upper: f64,
}

impl From<RangeInclusive<f64>> for Bounds {
    fn from(range: RangeInclusive<f64>) -> Self {
        Self { lower: *range.start(), upper: *range.end() }
    }
}

impl Bounds {
    pub fn range(self) -> RangeInclusive<f64> {
        self.lower..=self.upper
    }

    pub fn is_fixed(self) -> bool {
        self.lower == self.upper
    }

    fn is_valid(self) -> bool {
        (is_ordinary(self.lower) || self.lower == f64::NEG_INFINITY)
            && (is_ordinary(self.upper) || self.upper == f64::INFINITY)
    }
}

/// The solvers read larger numbers as infinite, each from its own threshold.
fn is_ordinary(number: f64) -> bool {
    number.abs() < 1e15
}

/// The numbers of a program, as the adapters read them.
#[derive(Default)]
pub(crate) struct Data {
    pub objective: Vec<f64>,
    pub columns: Vec<Bounds>,
    pub rows: Vec<Bounds>,
    row_ends: Vec<usize>,
    terms: Vec<(usize, f64)>,
}

impl Data {
    pub fn terms(&self, row: usize) -> &[(usize, f64)] {
        &self.terms
            [row.checked_sub(1).map_or(0, |before| self.row_ends[before])..self.row_ends[row]]
    }

    /// The ticks that one pass over the program takes.
    pub fn work(&self) -> usize {
        self.columns.len() + self.rows.len() + self.terms.len()
    }

    pub fn solution(&self, values: Vec<f64>, duals: Vec<f64>, iterations: u64) -> Solution {
        let objective = self.objective.iter().zip(&values).map(|(cost, x)| cost * x).sum();
        Solution { values, duals, objective, iterations }
    }

    /// Refuses a solve that would take more than the budget's memory.
    pub fn admit(&self, bytes: usize, meter: &Meter<'_>) -> Result<(), LpError> {
        if bytes <= meter.room() {
            return Ok(());
        }
        Err(LpError::TooLarge { rows: self.rows.len(), columns: self.columns.len(), bytes })
    }

    fn validate(&self) -> Result<(), LpError> {
        let invalid = |what: &str, index: usize| {
            Err(LpError::Invalid(format!("{what} {index} has a number that is NaN or beyond 1e15")))
        };
        for (column, (&cost, bounds)) in self.objective.iter().zip(&self.columns).enumerate() {
            if !is_ordinary(cost) || !bounds.is_valid() {
                return invalid("column", column);
            }
        }
        let mut last_row = vec![usize::MAX; self.columns.len()];
        for (row, bounds) in self.rows.iter().enumerate() {
            if !bounds.is_valid() || !self.terms(row).iter().all(|term| is_ordinary(term.1)) {
                return invalid("row", row);
            }
            for &(column, _) in self.terms(row) {
                if last_row.get(column).is_none_or(|&last| last == row) {
                    let fault =
                        format!("row {row} repeats column {column}, or there is no such column");
                    return Err(LpError::Invalid(fault));
                }
                last_row[column] = row;
            }
        }
        let is_empty = |bounds: &Bounds| bounds.lower > bounds.upper;
        let excludes_zero =
            |row: usize| self.terms(row).is_empty() && !self.rows[row].range().contains(&0.0);
        if self.columns.iter().chain(&self.rows).any(is_empty)
            || (0..self.rows.len()).any(excludes_zero)
        {
            return Err(LpError::Infeasible);
        }
        Ok(())
    }
}

/// What has changed since an adapter last solved the program.
#[derive(Default)]
pub(crate) struct Edits {
    pub objective: Vec<usize>,
    pub bounds: Vec<usize>,
    pub first_new_row: usize,
}

/// A linear objective to maximise, over columns and rows that each lie in a range.
///
/// After new rows, bounds or objective coefficients, the simplex solvers solve from the last basis.
pub struct LinearProgram {
    solver: LpSolver,
    data: Data,
    edits: Edits,
    /// Present while it holds the optimum from before `edits`.
    warm: Option<Box<dyn Adapter>>,
}

impl fmt::Debug for LinearProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinearProgram")
            .field("solver", &self.solver)
            .field("columns", &self.column_count())
            .field("rows", &self.row_count())
            .finish_non_exhaustive()
    }
}

impl LinearProgram {
    /// A program with no columns, to be solved by `solver`.
    pub fn new(solver: LpSolver) -> Self {
        Self { solver, data: Data::default(), edits: Edits::default(), warm: None }
    }

    /// Adds a column and returns its index. A bound may be infinite. The next solve starts afresh.
    pub fn add_column(&mut self, objective: f64, bounds: RangeInclusive<f64>) -> usize {
        self.warm = None;
        self.data.objective.push(objective);
        self.data.columns.push(bounds.into());
        self.data.columns.len() - 1
    }

    /// Adds a row of `(column, coefficient)` terms whose sum must lie in `bounds`, and returns its index.
    pub fn add_row(
        &mut self,
        terms: impl IntoIterator<Item = (usize, f64)>,
        bounds: RangeInclusive<f64>,
    ) -> usize {
        self.data.terms.extend(terms);
        self.data.row_ends.push(self.data.terms.len());
        self.data.rows.push(bounds.into());
        self.data.rows.len() - 1
    }

    /// Changes the objective coefficient of `column`.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn set_objective(&mut self, column: usize, coefficient: f64) {
        if std::mem::replace(&mut self.data.objective[column], coefficient) != coefficient {
            self.edits.objective.push(column);
        }
    }

    /// Changes the bounds of `column`.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn set_bounds(&mut self, column: usize, bounds: RangeInclusive<f64>) {
        let bounds = Bounds::from(bounds);
        if std::mem::replace(&mut self.data.columns[column], bounds) != bounds {
            self.edits.bounds.push(column);
        }
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.data.columns.len()
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.data.rows.len()
    }

    /// Maximises the objective. After an error the program can still be edited and solved.
    ///
    /// The meter's work is counted only at the end. The steps of microlp and Clarabel cannot be
    /// interrupted, so one that is not expected to end before the deadline is not begun. They solve a
    /// large program on another thread, which ends before the call does. Only after an interrupt, or
    /// a step over twice as slow as expected, does the call return while that step still runs.
    ///
    /// # Errors
    /// If the program has no optimum, is not well formed or does not fit in the budget's memory, or
    /// the meter stops.
    pub fn solve(&mut self, meter: &mut Meter<'_>) -> Result<Solution, LpError> {
        /// What the solvers take for each row, column and term before they factorise anything.
        const BYTES_PER_ITEM: usize = 200;
        self.solver.check()?;
        meter.tick(self.data.work())?;
        self.data.validate()?;
        if self.data.columns.is_empty() {
            return Ok(self.data.solution(Vec::new(), vec![0.0; self.row_count()], 0));
        }
        self.data.admit(BYTES_PER_ITEM * self.data.work(), meter)?;
        let next = Edits { first_new_row: self.row_count(), ..Edits::default() };
        let edits = std::mem::replace(&mut self.edits, next);
        let (mut adapter, edits) = match self.warm.take() {
            Some(adapter) => (adapter, Some(&edits)),
            None => (self.solver.adapter()?, None),
        };
        let solution = match adapter.solve(&self.data, edits, meter) {
            Err(LpError::Unbounded) => return Err(self.unbounded_or_infeasible(meter)),
            result => result?,
        };
        meter.count(solution.iterations as usize * (self.column_count() + self.row_count()));
        self.warm = Some(adapter);
        Ok(solution)
    }

    /// A solver may find a ray that improves the objective before it knows of any feasible point.
    /// Without an objective there is no such ray.
    fn unbounded_or_infeasible(&mut self, meter: &mut Meter<'_>) -> LpError {
        let zeros = vec![0.0; self.column_count()];
        let objective = std::mem::replace(&mut self.data.objective, zeros);
        let point =
            self.solver.adapter().and_then(|mut adapter| adapter.solve(&self.data, None, meter));
        self.data.objective = objective;
        point.err().unwrap_or(LpError::Unbounded)
    }
}
