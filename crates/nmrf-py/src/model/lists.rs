//! Several assignments at once, and their number.

use std::sync::Arc;

use nmrf::report::Top;
use nmrf::{BigUint, Objective};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::solving::options;
use super::{Model, Observations, evidence};
use crate::answer::{Answer, Enclosure, Ragged, answer, enclosure};
use crate::control::{Control, Takes, checked_window, selection};
use crate::convert::Indices;
use crate::errors::value_error;

/// The best, the enclosure of each rank, its changes to the best as variables and states in turn, and
/// whether the list is exhaustive.
type Listed = (Answer, Vec<Enclosure>, (Indices, Indices), bool);

fn listed(py: Python<'_>, top: Top, objective: Objective) -> Listed {
    let (mut enclosures, mut changes) = (Vec::new(), Ragged::new());
    for rank in &top.ranks {
        enclosures.push(enclosure(&rank.outcome, objective));
        changes.push(
            rank.outcome
                .solution()
                .into_iter()
                .flatten()
                .flat_map(|&pair| <[usize; 2]>::from(pair)),
        );
    }
    (answer(py, top.best, objective), enclosures, changes.into_arrays(py), top.is_exhaustive)
}

#[pymethods]
impl Model {
    fn best(
        &self,
        observations: Observations,
        start: Option<PyReadonlyArray1<'_, usize>>,
        most: Option<i64>,
        window: Option<f64>,
        distance: i64,
        keywords: &Bound<'_, PyDict>,
    ) -> PyResult<Listed> {
        let (model, objective) = (Arc::clone(&self.0), self.0.objective());
        let control = Control::new(keywords, Takes::Limits, Some(objective))?;
        let (evidence, options) = (evidence(&model, &observations)?, options(&model, start)?);
        let selection = selection(most, window)?.scaled(objective.scale());
        let top = control.run_owned(model.bytes(), move |budget| match distance {
            ..=0 => Err(value_error(format!("expected a distance of 1 or more, found {distance}"))),
            1 => Ok(nmrf::best_assignments(&model, &evidence, selection, &options, budget)),
            _ => nmrf::diverse(
                &model,
                &evidence,
                selection.most(),
                distance as usize,
                &options,
                budget,
            )
            .map_err(value_error),
        })??;
        Ok(listed(control.py(), top, objective))
    }

    /// The best, the number, and whether that is exact.
    fn count(
        &self,
        observations: Observations,
        window: f64,
        keywords: &Bound<'_, PyDict>,
    ) -> PyResult<(Answer, BigUint, bool)> {
        let (model, objective) = (Arc::clone(&self.0), self.0.objective());
        let control = Control::new(keywords, Takes::Limits, Some(objective))?;
        let (evidence, options) = (evidence(&model, &observations)?, Default::default());
        let window = checked_window(window)? * objective.scale();
        let count = control.run_owned(model.bytes(), move |budget| {
            nmrf::count_within(&model, &evidence, window, &options, budget)
        })?;
        Ok((answer(control.py(), count.best, objective), count.value, count.is_exact))
    }
}
