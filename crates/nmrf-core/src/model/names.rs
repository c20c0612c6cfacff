//! The names of variables and states.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ModelError;

/// Unnamed variables after the last named one cost nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    variables: Vec<Option<Named>>,
    index: FxHashMap<String, usize>,
    bytes: usize,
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
        self.index.insert(named.variable.clone(), variable);
        self.variables.resize(variable, None);
        self.variables.push(Some(named));
    }
}
