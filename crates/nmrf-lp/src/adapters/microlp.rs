//! microlp, whose every edit is a solve of its own.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use microlp::{ComparisonOp, LinearExpr, OptimizationDirection, Problem, SolveOutcome, Variable};
use nmrf_core::{Budget, Meter, Stopped};

use super::Adapter;
use crate::program::{Bounds, Data, Edits};
use crate::{LpError, Solution};

/// microlp has no callback, so it is paused this often to look for an interrupt.
const SLICE: Duration = Duration::from_millis(500);
/// It pauses only every thousand pivots, which is a long wait in a program larger than this.
const LARGE: usize = 1 << 16;
/// How often the budget is looked at while a large program is solved.
const POLL: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Microlp {
    solved: Option<microlp::Solution>,
    variables: Vec<Variable>,
    /// The bounds that were loaded. A column can only be fixed within them, and freed again.
    loaded: Vec<Bounds>,
    /// The row of each constraint: a row with two ends takes two.
    rows: Vec<usize>,
    cold_pivots: u64,
}

impl Adapter for Microlp {
    fn solve(
        &mut self,
        data: &Data,
        edits: Option<&Edits>,
        meter: &mut Meter<'_>,
    ) -> Result<Solution, LpError> {
        let budget = meter.budget();
        let warm = self.solved.take().zip(edits.filter(|edits| self.can_follow(data, edits)));
        // A half-edited program may be infeasible or unbounded when the whole is not.
        let edited = warm.and_then(|(last, edits)| {
            let before = last.stats().lp_iterations;
            Some((self.follow(last, data, edits, budget).ok()?, before))
        });
        let (solved, before) = match edited {
            Some(edited) => edited,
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

    fn follow(
        &mut self,
        mut solved: microlp::Solution,
        data: &Data,
        edits: &Edits,
        budget: &Budget,
    ) -> Result<microlp::Solution, LpError> {
        for &column in &edits.bounds {
            let (variable, bounds) = (self.variables[column], data.columns[column]);
            let outcome = if bounds == self.loaded[column] {
                solved.unfix_var(variable).map(|(outcome, _)| outcome)
            } else {
                solved.fix_var(variable, bounds.lower)
            };
            solved = finish(outcome, budget)?;
        }
        for &column in &edits.objective {
            let outcome = solved.set_obj_coeff(self.variables[column], data.objective[column]);
            solved = finish(outcome, budget)?;
        }
        for row in edits.first_new_row..data.rows.len() {
            for (comparison, side) in sides(data.rows[row]) {
                self.rows.push(row);
                let outcome = solved.add_constraint(self.expression(data, row), comparison, side);
                solved = finish(outcome.map(|(outcome, _)| outcome), budget)?;
            }
        }
        Ok(solved)
    }

    fn solve_afresh(&mut self, data: &Data, budget: &Budget) -> Result<microlp::Solution, LpError> {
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
        problem.set_time_limit(slice(budget));
        let solved = match data.work() {
            LARGE.. => solve_apart(problem, budget),
            _ => finish(problem.solve(), budget),
        }?;
        self.cold_pivots = solved.stats().lp_iterations;
        Ok(solved)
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

fn slice(budget: &Budget) -> Duration {
    budget.remaining().map_or(SLICE, |left| left.min(SLICE))
}

/// Solves on another thread, so that the caller need not wait once the budget has run out. That
/// thread then ends by itself, at microlp's next pause.
fn solve_apart(problem: Problem, budget: &Budget) -> Result<microlp::Solution, LpError> {
    let ((sender, receiver), own) = (mpsc::channel(), budget.clone());
    let solve = move || _ = sender.send(finish(problem.solve(), &own));
    let thread = thread::Builder::new().spawn(solve);
    let thread = thread.map_err(|error| LpError::Failed(error.to_string()))?;
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) if budget.is_exhausted() => return Err(Stopped.into()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(thread.join().expect_err("it sends unless it panics"))
            }
        }
    }
}

/// Resumes a solve until it is optimal or the budget ends.
fn finish(
    mut outcome: Result<SolveOutcome, microlp::Error>,
    budget: &Budget,
) -> Result<microlp::Solution, LpError> {
    loop {
        match outcome {
            Err(microlp::Error::Infeasible) => return Err(LpError::Infeasible),
            Err(microlp::Error::Unbounded) => return Err(LpError::Unbounded),
            Err(error) => return Err(LpError::Failed(error.to_string())),
            Ok(_) if budget.is_exhausted() => return Err(Stopped.into()),
            Ok(paused) if !paused.is_optimal() => {
                let mut options = paused.last_resume_options();
                options.time_limit = Some(slice(budget));
                outcome = paused.resume_with(options);
            }
            Ok(solved) => return solved.into_solution().map_err(|_| Stopped.into()),
        }
    }
}
