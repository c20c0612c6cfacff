//! Assignments and b-matchings.

use nmrf::{Matching, Objective, Unit};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::COSTS;
use crate::answer::{Answer, answer};
use crate::control::{Control, Takes};
use crate::errors::value_error;

/// The solution has the row and the column of each pair in turn.
#[pyfunction]
pub fn solve_matching(
    matrix: PyReadonlyArray2<'_, f64>,
    maximize: bool,
    is_optional: bool,
    row_capacities: PyReadonlyArray1<'_, usize>,
    column_capacities: PyReadonlyArray1<'_, usize>,
    keywords: &Bound<'_, PyDict>,
) -> PyResult<Answer> {
    let (unit, objective) =
        if maximize { (Unit::LogPotential, Objective::default()) } else { (Unit::Cost, COSTS) };
    let control = Control::new(keywords, Takes::Limits, Some(objective))?;
    let numbers = matrix.as_slice()?;
    let mut problem = Matching::new(matrix.shape()[0], matrix.shape()[1], unit, numbers)
        .map_err(value_error)?
        .with_capacities(row_capacities.as_slice()?, column_capacities.as_slice()?)
        .map_err(value_error)?;
    if is_optional {
        problem = problem.optional();
    }
    let outcome = control.run(size_of_val(numbers), |budget| problem.solve(budget))?;
    let flat = outcome.map(|pairs| pairs.into_iter().flat_map(<[usize; 2]>::from).collect());
    Ok(answer(control.py(), flat, objective))
}
