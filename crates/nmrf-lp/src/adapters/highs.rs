//! HiGHS, through its safe wrapper except for interrupts and the clock.

#![allow(unsafe_code, reason = "the safe wrapper has no callbacks")]

use std::ffi::{c_char, c_int, c_void};

use highs::{Col, HighsModelStatus, Model, RowProblem, Sense, SolvedModel};
use highs_sys::{HighsCallbackDataIn, HighsCallbackDataOut};
use nmrf_core::{Budget, Meter, Stopped};

use super::Adapter;
use crate::program::{Data, Edits};
use crate::{LpError, Solution};

/// `kHighsCallbackSimplexInterrupt`, which is static in the C header and so cannot be linked to.
const SIMPLEX_INTERRUPT: c_int = 1;

#[derive(Default)]
pub(super) struct Highs {
    model: Option<Model>,
    columns: Vec<Col>,
}

impl Adapter for Highs {
    fn solve(
        &mut self,
        data: &Data,
        edits: Option<&Edits>,
        meter: &mut Meter<'_>,
    ) -> Result<Solution, LpError> {
        let model = match self.model.take().zip(edits) {
            Some((model, edits)) => self.edit(model, data, edits)?,
            None => self.load(data)?,
        };
        let solved = run(model, meter.budget())?;
        match solved.status() {
            HighsModelStatus::Optimal => {}
            HighsModelStatus::Infeasible => return Err(LpError::Infeasible),
            HighsModelStatus::Unbounded | HighsModelStatus::UnboundedOrInfeasible => {
                return Err(LpError::Unbounded);
            }
            HighsModelStatus::ReachedTimeLimit | HighsModelStatus::ReachedInterrupt => {
                return Err(Stopped.into());
            }
            status => return Err(failed(status)),
        }
        let found = solved.get_solution();
        let pivots = solved.simplex_iteration_count().max(0) as u64;
        self.model = Some(solved.into());
        Ok(data.solution(found.columns().to_vec(), found.dual_rows().to_vec(), pivots))
    }
}

impl Highs {
    fn load(&mut self, data: &Data) -> Result<Model, LpError> {
        let mut problem = RowProblem::new();
        self.columns = (data.objective.iter().zip(&data.columns))
            .map(|(&cost, bounds)| problem.add_column(cost, bounds.range()))
            .collect();
        for (row, bounds) in data.rows.iter().enumerate() {
            problem.add_row(bounds.range(), self.terms(data, row));
        }
        let mut model = problem.try_optimise(Sense::Maximise).map_err(failed)?;
        // The first solve on a thread fixes the count for all later ones.
        model.try_set_option("threads", 1).map_err(failed)?;
        Ok(model)
    }

    fn edit(&self, mut model: Model, data: &Data, edits: &Edits) -> Result<Model, LpError> {
        for &column in &edits.objective {
            model.change_column_cost(self.columns[column], data.objective[column]);
        }
        for &column in &edits.bounds {
            model.change_column_bounds(self.columns[column], data.columns[column].range());
        }
        for row in edits.first_new_row..data.rows.len() {
            model.try_add_row(data.rows[row].range(), self.terms(data, row)).map_err(failed)?;
        }
        Ok(model)
    }

    fn terms(&self, data: &Data, row: usize) -> impl Iterator<Item = (Col, f64)> {
        data.terms(row).iter().map(|&(column, factor)| (self.columns[column], factor))
    }
}

fn run(mut model: Model, budget: &Budget) -> Result<SolvedModel, LpError> {
    // Presolve makes no callbacks, but it does watch the clock.
    let seconds = budget.remaining().map_or(f64::INFINITY, |left| left.as_secs_f64());
    model.try_set_option("time_limit", seconds).map_err(failed)?;
    let watched = std::ptr::from_ref(budget).cast_mut().cast();
    // SAFETY: `model` owns a live instance. The callback runs only within the solve below, which
    // `budget` outlives, and it is set anew before every solve.
    unsafe {
        highs_sys::Highs_zeroAllClocks(model.as_mut_ptr());
        highs_sys::Highs_setCallback(model.as_mut_ptr(), Some(interrupt), watched);
        highs_sys::Highs_startCallback(model.as_mut_ptr(), SIMPLEX_INTERRUPT);
    }
    model.try_solve().map_err(failed)
}

unsafe extern "C" fn interrupt(
    _: c_int,
    _: *const c_char,
    _: *const HighsCallbackDataOut,
    answer: *mut HighsCallbackDataIn,
    budget: *mut c_void,
) {
    // SAFETY: `budget` is the pointer that `run` gave, and `answer` is null or HiGHS's own.
    if let (Some(answer), budget) = unsafe { (answer.as_mut(), &*budget.cast::<Budget>()) } {
        answer.user_interrupt = budget.is_exhausted().into();
    }
}

fn failed(reason: impl std::fmt::Debug) -> LpError {
    LpError::Failed(format!("HiGHS answered {reason:?}"))
}
