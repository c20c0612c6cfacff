//! The JSON that all reports share. Long lists are written as they are made, and never held.

use nmrf_core::{Number, Objective, Outcome, StageStatistics};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// An array of what an iterator yields.
pub(super) struct Array<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Array<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// An object of the keys and values that an iterator yields.
pub(super) struct Object<I>(pub I);

impl<V: Serialize, I: Iterator<Item = (String, V)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

/// The fields of a report's object.
pub(super) trait Fields: SerializeMap {
    /// Adds the field only if there is a value for it.
    fn optional(&mut self, key: &str, value: Option<impl Serialize>) -> Result<(), Self::Error> {
        match value {
            Some(value) => self.serialize_entry(key, &value),
            None => Ok(()),
        }
    }

    /// Adds `status`, and `value` and `bound` as what their scores stand for. Integers stay exact.
    fn enclosure<S>(
        &mut self,
        outcome: &Outcome<S>,
        objective: Objective,
    ) -> Result<(), Self::Error> {
        self.serialize_entry("status", &outcome.status().to_string())?;
        for (key, score) in [("value", outcome.value()), ("bound", outcome.bound())] {
            match score.map(|score| objective.value(score)) {
                Some(Number::Integer(value)) => self.serialize_entry(key, &value)?,
                other => self.serialize_entry(key, &other.map(Number::to_f64))?,
            }
        }
        Ok(())
    }

    /// Adds the [enclosure](Self::enclosure) and `rounding`.
    fn summary<S>(
        &mut self,
        outcome: &Outcome<S>,
        objective: Objective,
    ) -> Result<(), Self::Error> {
        self.enclosure(outcome, objective)?;
        self.serialize_entry("rounding", &(outcome.rounding() / objective.scale()))
    }

    fn statistics(
        &mut self,
        statistics: &[StageStatistics],
        objective: Objective,
    ) -> Result<(), Self::Error> {
        self.serialize_entry("statistics", &super::statistics::in_units(statistics, objective))
    }

    fn route<S>(&mut self, outcome: &Outcome<S>) -> Result<(), Self::Error> {
        self.serialize_entry("route", &Array(outcome.route().iter().map(|stage| stage.name())))
    }
}

impl<M: SerializeMap> Fields for M {}
