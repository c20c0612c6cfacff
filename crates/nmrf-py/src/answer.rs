//! Outcomes as plain Python values, in the caller's units and direction.

use nmrf::{Number, Objective, Outcome, StageStatistics};
use pyo3::prelude::*;

use crate::convert::{Indices, indices};

#[derive(IntoPyObject)]
pub enum Value {
    Integer(i64),
    Real(f64),
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(integer) => Self::Integer(integer),
            Number::Real(real) => Self::Real(real),
        }
    }
}

/// The status, the value and the bound.
pub type Enclosure = (String, Option<Value>, Option<Value>);

pub fn enclosure<S>(outcome: &Outcome<S>, objective: Objective) -> Enclosure {
    let value = |score| objective.value(score).into();
    (outcome.status().to_string(), outcome.value().map(value), outcome.bound().map(value))
}

/// The fields of a technique's statistics, in their order.
pub type Row = (String, u64, u64, u64, f64, u64, Option<String>);

pub fn rows(statistics: &[StageStatistics], objective: Objective) -> Vec<Row> {
    let row = |own: &StageStatistics| {
        let (name, declined) = (own.name.to_string(), own.declined.as_deref().map(String::from));
        let gain = own.bound_gain / objective.scale();
        (name, own.turns, own.work, own.solutions, gain, own.removed, declined)
    };
    statistics.iter().map(row).collect()
}

/// What every result has: the enclosure, the rounding, the route and the statistics.
pub type Summary = (Enclosure, f64, Vec<&'static str>, Vec<Row>);

pub fn summary<S>(outcome: &Outcome<S>, objective: Objective) -> Summary {
    let route = outcome.route().iter().map(|stage| stage.name()).collect();
    let rounding = outcome.rounding() / objective.scale();
    (enclosure(outcome, objective), rounding, route, rows(outcome.statistics(), objective))
}

/// A summary, and the states or the vertices of the solution.
pub type Answer = (Summary, Option<Indices>);

pub fn answer(py: Python<'_>, outcome: Outcome<Vec<usize>>, objective: Objective) -> Answer {
    (summary(&outcome, objective), outcome.into_solution().map(|solution| indices(py, solution)))
}

/// Lists of numbers end to end, to cross into Python at once.
pub struct Ragged {
    starts: Vec<usize>,
    numbers: Vec<usize>,
}

impl Ragged {
    pub fn new() -> Self {
        Self { starts: vec![0], numbers: Vec::new() }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = usize>) {
        self.numbers.extend(list);
        self.starts.push(self.numbers.len());
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self) -> usize {
        (self.starts.len() + self.numbers.len()) * size_of::<usize>()
    }

    /// Where each list starts and the last ends, and all the numbers.
    pub fn into_arrays(self, py: Python<'_>) -> (Indices, Indices) {
        (indices(py, self.starts), indices(py, self.numbers))
    }
}
