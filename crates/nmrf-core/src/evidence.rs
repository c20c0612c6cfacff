//! Observed states.

use std::collections::BTreeMap;

use crate::{Model, ModelError};

/// Why an observation was refused. Evidence that is merely impossible is no error: it is infeasible.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum EvidenceError {
    #[error(transparent)]
    OutOfRange(#[from] ModelError),
    #[error("there is no variable `{name}`{}", similar.as_ref().map_or(String::new(), |similar| format!("; did you mean `{similar}`?")))]
    UnknownVariable { name: String, similar: Option<String> },
    #[error("variable `{variable}` has no state `{name}`; its states are {states}")]
    UnknownState { variable: String, name: String, states: String },
    #[error("variable `{variable}` is observed as both `{first}` and `{second}`")]
    Contradiction { variable: String, first: String, second: String },
}

/// The observed state of some variables of a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    observed: BTreeMap<usize, usize>,
}

impl Evidence {
    /// No observations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Observes `variable` in `state`.
    ///
    /// # Errors
    /// If the model lacks the variable or the state, or another state has been observed.
    pub fn observe(
        &mut self,
        model: &Model,
        variable: usize,
        state: usize,
    ) -> Result<(), EvidenceError> {
        model.check_state(variable, state)?;
        let first = *self.observed.entry(variable).or_insert(state);
        if first == state {
            return Ok(());
        }
        Err(EvidenceError::Contradiction {
            variable: model.variable_label(variable),
            first: model.state_label(variable, first),
            second: model.state_label(variable, state),
        })
    }

    /// Observes by name. A word that is no name is read as an index.
    ///
    /// # Errors
    /// If a name is unknown, or another state has been observed.
    pub fn observe_named(
        &mut self,
        model: &Model,
        variable: &str,
        state: &str,
    ) -> Result<(), EvidenceError> {
        let Some(variable) = model.find_variable(variable).or_else(|| variable.parse().ok()) else {
            let mut names =
                (0..model.variable_count()).filter_map(|other| model.variable_name(other));
            let similar = names.find(|name| name.eq_ignore_ascii_case(variable)).map(str::to_owned);
            return Err(EvidenceError::UnknownVariable { name: variable.to_owned(), similar });
        };
        model.check_state(variable, 0)?;
        let names = model.state_names(variable);
        let by_name = names.and_then(|names| names.iter().position(|name| name == state));
        let count = model.domains()[variable];
        match by_name.or_else(|| state.parse().ok().filter(|&index| index < count)) {
            Some(index) => self.observe(model, variable, index),
            None => Err(EvidenceError::UnknownState {
                variable: model.variable_label(variable),
                name: state.to_owned(),
                states: names
                    .map_or_else(|| format!("0 to {}", count - 1), |names| names.join(", ")),
            }),
        }
    }

    /// Withdraws the observation of `variable`, and returns the state that it had.
    pub fn forget(&mut self, variable: usize) -> Option<usize> {
        self.observed.remove(&variable)
    }

    /// The observed state of `variable`.
    pub fn state(&self, variable: usize) -> Option<usize> {
        self.observed.get(&variable).copied()
    }

    /// The observed variables in ascending order, each with its state.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.observed.iter().map(|(&variable, &state)| (variable, state))
    }

    /// Whether nothing is observed.
    pub fn is_empty(&self) -> bool {
        self.observed.is_empty()
    }
}
