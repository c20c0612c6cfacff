//! microlp, whose every edit is a solve of its own.

use std::time::{Duration, Instant};

use microlp::{ComparisonOp, LinearExpr, OptimizationDirection, Problem, SolveOutcome, Variable};
use nmrf_core::{Budget, Meter, Stopped};

use super::apart::apart;
use super::{Adapter, MARGIN};
use crate::program::{Bounds, Data, Edits};
use crate::{LpError, Solution};

/// microlp has no callback, so it is paused this often to look for an interrupt.
const SLICE: Duration = Duration::from_millis(500);
/// It pauses only between batches of this many pivots.
const BATCH: u64 = 1000;
/// From this many rows, columns and terms on, a batch can take so long that the caller must be free to leave.
const LARGE: usize = 1 << 13;
/// What a pivot is expected to take before any has been timed, in ticks for each row, column and term.
const PIVOT_TICKS: f64 = 1.0;

#[derive(Default)]
pub(super) struct Microlp {
    solved: Option<microlp::Solution>,
    variables: Vec<Variable>,
    /// The bounds that were loaded. A column can only be fixed within them, and freed again.
    loaded: Vec<Bounds>,
    /// The row of each constraint: a row with two ends takes two.
    rows: Vec<usize>,
    cold_pivots: u64,
    /// The nanoseconds that the next batch of pivots is expected to take.
    batch: f64,
}

/// A change to a solved program.
enum Edit {
    Free(Variable),
    Fix(Variable, f64),
    Objective(Variable, f64),
    Row(LinearExpr, ComparisonOp, f64),
}

impl Adapter for Microlp {
    fn solve(
        &mut self,
        data: &Data,
        edits: Option<&Edits>,
        meter: &mut Meter<'_>,
    ) -> Result<Solution, LpError> {
        let budget = meter.budget();
        let mut warm = None;
        if let Some(last) = self.solved.take()
            && let Some(edits) = edits.filter(|edits| self.can_follow(data, edits))
        {
            let before = last.stats().lp_iterations;
            let edits = self.translate(data, edits);
            match self.run(data, budget, move |pacer| pacer.follow(last, edits)) {
                Ok(solved) => warm = Some((solved, before)),
                Err(stopped @ LpError::Stopped(_)) => return Err(stopped),
                // A half-edited program may be infeasible or unbounded when the whole is not.
                Err(_) => {}
            }
        }
        let (solved, before) = match warm {
            Some(warm) => warm,
            None => (self.solve_afresh(data, budget)?, 0),
        };
        let values = self.variables.iter().map(|&variable| solved.var_value(variable)).collect();
        let mut duals = vec![0.0; data.rows.len()];
        for (&row, dual) in self.rows.iter().zip(solved.duals().unwrap_or_default()) {
            duals[row] += dual;
        }
        let pivots = solved.stats().lp_iterations.saturating_sub(before);
        self.solved = Some(solved);
        Ok(data.solution(values, duals, pivots))
    }
}

impl Microlp {
    /// Whether microlp can make these edits, and making them one by one beats starting again.
    fn can_follow(&self, data: &Data, edits: &Edits) -> bool {
        let count =
            edits.objective.len() + edits.bounds.len() + data.rows.len() - edits.first_new_row;
        count as u64 <= 8 + self.cold_pivots / 16
            && edits.bounds.iter().all(|&column| {
                let (new, old) = (data.columns[column], self.loaded[column]);
                new == old || (new.is_fixed() && old.range().contains(&new.lower))
            })
    }

    fn translate(&mut self, data: &Data, edits: &Edits) -> Vec<Edit> {
        let mut translated = Vec::new();
        for &column in &edits.bounds {
            let (variable, bounds) = (self.variables[column], data.columns[column]);
            let is_freed = bounds == self.loaded[column];
            translated.push(if is_freed {
                Edit::Free(variable)
            } else {
                Edit::Fix(variable, bounds.lower)
            });
        }
        for &column in &edits.objective {
            translated.push(Edit::Objective(self.variables[column], data.objective[column]));
        }
        for row in edits.first_new_row..data.rows.len() {
            for (comparison, side) in sides(data.rows[row]) {
                self.rows.push(row);
                translated.push(Edit::Row(self.expression(data, row), comparison, side));
            }
        }
        translated
    }

    fn solve_afresh(&mut self, data: &Data, budget: &Budget) -> Result<microlp::Solution, LpError> {
        let pivots = BATCH.min((data.rows.len() + data.columns.len()) as u64);
        self.batch = self.batch.max(PIVOT_TICKS * pivots as f64 * data.work() as f64);
        budget.admit_step(self.batch)?;
        let mut problem = Problem::new(OptimizationDirection::Maximize);
        self.variables = (data.objective.iter().zip(&data.columns))
            .map(|(&cost, bounds)| problem.add_var(cost, (bounds.lower, bounds.upper)))
            .collect();
        self.loaded.clone_from(&data.columns);
        self.rows.clear();
        for (row, &bounds) in data.rows.iter().enumerate() {
            for (comparison, side) in sides(bounds) {
                self.rows.push(row);
                problem.add_constraint(self.expression(data, row), comparison, side);
            }
        }
        let solved = self.run(data, budget, move |pacer| {
            problem.set_time_limit(pacer.slice()?);
            pacer.finish(0, || problem.solve())
        })?;
        self.cold_pivots = solved.stats().lp_iterations;
        Ok(solved)
    }

    fn run(
        &mut self,
        data: &Data,
        budget: &Budget,
        task: impl FnOnce(&mut Pacer) -> Result<microlp::Solution, LpError> + Send + 'static,
    ) -> Result<microlp::Solution, LpError> {
        let mut pacer = Pacer { budget: budget.clone(), batch: self.batch };
        let paced = move || (task(&mut pacer), pacer.batch);
        let (result, batch) = if data.work() < LARGE { paced() } else { apart(paced, budget)? };
        self.batch = batch;
        result
    }

    fn expression(&self, data: &Data, row: usize) -> LinearExpr {
        data.terms(row).iter().map(|&(column, factor)| (self.variables[column], factor)).collect()
    }
}

fn sides(bounds: Bounds) -> impl Iterator<Item = (ComparisonOp, f64)> {
    let sides = if bounds.is_fixed() {
        [Some((ComparisonOp::Eq, bounds.lower)), None]
    } else {
        [Some((ComparisonOp::Ge, bounds.lower)), Some((ComparisonOp::Le, bounds.upper))]
    };
    sides.into_iter().flatten().filter(|(_, side)| side.is_finite())
}

/// Times microlp's batches, so that the last one ends before the deadline.
struct Pacer {
    budget: Budget,
    batch: f64,
}

impl Pacer {
    /// For how long microlp may begin new batches.
    fn slice(&self) -> Result<Duration, Stopped> {
        let last_batch = MARGIN * self.batch;
        self.budget.admit_step(last_batch)?;
        let Some(left) = self.budget.remaining() else { return Ok(SLICE) };
        Ok(left.saturating_sub(Duration::from_nanos(last_batch as u64)).min(SLICE))
    }

    fn follow(
        &mut self,
        mut solved: microlp::Solution,
        edits: Vec<Edit>,
    ) -> Result<microlp::Solution, LpError> {
        for edit in edits {
            self.budget.admit_step(self.batch)?;
            solved = self.finish(solved.stats().lp_iterations, || match edit {
                Edit::Free(variable) => Ok(solved.unfix_var(variable)?.0),
                Edit::Fix(variable, value) => solved.fix_var(variable, value),
                Edit::Objective(variable, cost) => solved.set_obj_coeff(variable, cost),
                Edit::Row(terms, comparison, side) => {
                    Ok(solved.add_constraint(terms, comparison, side)?.0)
                }
            })?;
        }
        Ok(solved)
    }

    /// Calls `begin` on a solver that has made `pivots`, and resumes it until it is optimal or time is short.
    fn finish(
        &mut self,
        mut pivots: u64,
        begin: impl FnOnce() -> Result<SolveOutcome, microlp::Error>,
    ) -> Result<microlp::Solution, LpError> {
        let mut began = Instant::now();
        let mut result = begin();
        loop {
            let outcome = result.map_err(|error| match error {
                microlp::Error::Infeasible => LpError::Infeasible,
                microlp::Error::Unbounded => LpError::Unbounded,
                error => LpError::Failed(error.to_string()),
            })?;
            let made = outcome.stats().lp_iterations.saturating_sub(pivots);
            if made >= BATCH {
                self.batch = began.elapsed().as_nanos() as f64 * BATCH as f64 / made as f64;
            }
            if self.budget.is_exhausted() {
                return Err(Stopped.into());
            }
            if outcome.is_optimal() {
                return outcome.into_solution().map_err(|_| Stopped.into());
            }
            let mut options = outcome.last_resume_options();
            options.time_limit = Some(self.slice()?);
            (began, pivots) = (Instant::now(), pivots + made);
            result = outcome.resume_with(options);
        }
    }
}
