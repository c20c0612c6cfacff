//! The names of variables and states.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Model, ModelError};

/// Unnamed variables after the last named one cost nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    variables: Vec<Option<Named>>,
    index: FxHashMap<String, usize>,
    bytes: usize,
    /// Whether the name of some variable is a number.
    has_number: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Named {
    pub variable: String,
    /// Empty if the states have no names.
    pub states: Vec<String>,
}

impl Names {
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.variables.len() * size_of::<Option<Named>>()
    }

    pub fn get(&self, variable: usize) -> Option<&Named> {
        self.variables.get(variable)?.as_ref()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    pub fn check(&self, named: &Named) -> Result<(), ModelError> {
        if self.index.contains_key(&named.variable) {
            return Err(ModelError::DuplicateVariable(named.variable.clone()));
        }
        let mut seen = FxHashSet::default();
        match named.states.iter().find(|&state| !seen.insert(state)) {
            Some(state) => Err(ModelError::DuplicateState {
                variable: named.variable.clone(),
                state: state.clone(),
            }),
            None => Ok(()),
        }
    }

    pub fn insert(&mut self, variable: usize, named: Named) {
        // A string takes its header, and a block of the allocator's.
        let names = [&named.variable; 2].into_iter().chain(&named.states);
        self.bytes += names.map(|name| name.len() + 56).sum::<usize>();
        self.has_number |= is_number(&named.variable);
        self.index.insert(named.variable.clone(), variable);
        self.variables.resize(variable, None);
        self.variables.push(Some(named));
    }
}

impl Model {
    /// The variable that a person means by `label`: the one of that name, or else of that index.
    ///
    /// If any variable's name is a number, only variables without a name answer to their index.
    pub fn variable_by_label(&self, label: &str) -> Option<usize> {
        if let Some(variable) = self.find_variable(label) {
            return Some(variable);
        }
        let index = label.parse().ok().filter(|&index| index < self.variable_count())?;
        if self.names.has_number && self.variable_name(index).is_some() {
            None
        } else {
            Some(index)
        }
    }

    /// The state of `variable` that a person means by `label`: the one of that name, or else of that
    /// index. If the name of any of its states is a number, only names count.
    ///
    /// # Panics
    /// If there is no such variable.
    pub fn state_by_label(&self, variable: usize, label: &str) -> Option<usize> {
        let names = self.state_names(variable).unwrap_or_default();
        if let Some(state) = names.iter().position(|name| name == label) {
            return Some(state);
        }
        if names.iter().any(|name| is_number(name)) {
            return None;
        }
        label.parse().ok().filter(|&index| index < self.domains()[variable])
    }

    /// Whether the name of some variable is a number.
    pub(crate) fn has_numbers_as_names(&self) -> bool {
        self.names.has_number
    }
}

/// `inf` and `nan` are words.
fn is_number(name: &str) -> bool {
    name.trim().parse().is_ok_and(f64::is_finite)
}
