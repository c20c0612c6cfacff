//! Images and volumes.

use std::borrow::Cow;
use std::iter::repeat_n;
use std::sync::Arc;
use std::time::Instant;

use nmrf::{EdgeWeights, Evidence, Grid, LabelDistance, Options, Status, Unit};
use numpy::{PyReadonlyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::COSTS;
use crate::answer::answer;
use crate::control::{Control, Takes};
use crate::errors::{ensure_memory, value_error};
use crate::model::{Concluded, Model, check_assignment, conclude};

/// What a grid takes for each edge besides a table.
const EDGE_BYTES: usize = 16;

/// A grid as Python gives it.
#[derive(FromPyObject)]
pub struct GridArrays<'py>(
    /// The unaries, with the labels on the last axis.
    PyReadonlyArrayDyn<'py, f64>,
    /// The weight of all edges, unless the next has an array for each axis.
    f64,
    Vec<PyReadonlyArrayDyn<'py, f64>>,
    /// Whether the distance between labels is linear, unless the next has a table of it.
    bool,
    Option<PyReadonlyArrayDyn<'py, f64>>,
);

/// The same numbers, free of the interpreter.
pub struct GridNumbers<'a> {
    shape: Vec<usize>,
    labels: usize,
    unaries: Cow<'a, [f64]>,
    weight: f64,
    axes: Vec<Cow<'a, [f64]>>,
    is_linear: bool,
    table: Option<Vec<f64>>,
}

impl GridArrays<'_> {
    pub fn numbers(&self) -> PyResult<GridNumbers<'_>> {
        let Self(unaries, weight, arrays, is_linear, table) = self;
        let (&labels, shape) = unaries
            .shape()
            .split_last()
            .ok_or_else(|| value_error("expected an axis of labels"))?;
        let mut axes = Vec::new();
        for array in arrays {
            axes.push(array.as_slice()?.into());
        }
        Ok(GridNumbers {
            shape: shape.to_vec(),
            labels,
            unaries: unaries.as_slice()?.into(),
            weight: *weight,
            axes,
            is_linear: *is_linear,
            table: table.as_ref().map(|table| table.as_slice().map(<[f64]>::to_vec)).transpose()?,
        })
    }
}

impl GridNumbers<'_> {
    pub fn into_owned(self) -> GridNumbers<'static> {
        GridNumbers {
            shape: self.shape,
            labels: self.labels,
            unaries: self.unaries.into_owned().into(),
            weight: self.weight,
            axes: self.axes.into_iter().map(|axis| axis.into_owned().into()).collect(),
            is_linear: self.is_linear,
            table: self.table,
        }
    }

    /// What [`grid`](Self::grid) borrows.
    pub fn axes(&self) -> Vec<&[f64]> {
        self.axes.iter().map(AsRef::as_ref).collect()
    }

    pub fn grid<'a>(&'a self, axes: &'a [&'a [f64]]) -> PyResult<Grid<'a>> {
        let weights = if axes.is_empty() {
            EdgeWeights::Uniform(self.weight)
        } else {
            EdgeWeights::PerEdge(axes)
        };
        let distance = match &self.table {
            Some(table) => LabelDistance::Matrix(table),
            None if self.is_linear => LabelDistance::Linear,
            None => LabelDistance::Potts,
        };
        let grid = Grid::new(&self.shape, self.labels, Unit::Cost, &self.unaries, weights);
        grid.and_then(|grid| grid.with_distance(distance)).map_err(value_error)
    }

    /// About what it takes as a model, in which edges of different weights have their own tables.
    pub fn bytes(&self) -> usize {
        let edges = self.shape.len() * self.shape.iter().product::<usize>();
        let mut entries = self.unaries.len();
        if self.is_linear || self.table.is_some() {
            let tables = if self.axes.is_empty() { 1 } else { edges };
            entries = entries.saturating_add(tables.saturating_mul(self.labels.saturating_pow(2)));
        }
        entries.saturating_mul(size_of::<f64>()).saturating_add(edges * EDGE_BYTES)
    }
}

#[pyfunction]
pub fn solve_grid(
    arrays: GridArrays<'_>,
    start: Option<PyReadonlyArray1<'_, usize>>,
    keywords: &Bound<'_, PyDict>,
) -> PyResult<Concluded> {
    let (control, began) = (Control::new(keywords, Takes::Stream, Some(COSTS))?, Instant::now());
    let numbers = arrays.numbers()?;
    let axes = numbers.axes();
    let grid = control.py().detach(|| numbers.grid(&axes))?;
    let mut options = Options::default();
    if let Some(start) = start {
        check_assignment(
            repeat_n(numbers.labels, numbers.shape.iter().product()),
            start.as_slice()?,
        )?;
        options = options.with_start(start.as_slice()?);
    }
    let outcome = if numbers.labels == 2 {
        control
            .run(numbers.bytes(), |budget| grid.solve(&options, budget).map_err(value_error))??
    } else {
        // Beside the model that this grid becomes, a copy costs little.
        let owned = arrays.numbers()?.into_owned();
        control.run_owned(numbers.bytes(), move |budget| {
            owned.grid(&owned.axes())?.solve(&options, budget).map_err(value_error)
        })??
    };
    if outcome.status() != Status::Feasible {
        return Ok((answer(control.py(), outcome, COSTS), None, None));
    }
    let spent = began.elapsed();
    let model = control.py().detach(|| as_model(&grid))?;
    conclude(&control, (&model, &Evidence::new()), outcome, spent)
}

#[pyfunction]
pub fn grid_model(py: Python<'_>, arrays: GridArrays<'_>) -> PyResult<Model> {
    let numbers = arrays.numbers()?;
    ensure_memory(numbers.bytes().saturating_mul(2))?;
    Ok(Model(Arc::new(py.detach(|| as_model(&numbers.grid(&numbers.axes())?))?)))
}

fn as_model(grid: &Grid<'_>) -> PyResult<nmrf::Model> {
    let mut model = grid.to_model().map_err(value_error)?;
    model.set_objective(COSTS);
    Ok(model)
}
