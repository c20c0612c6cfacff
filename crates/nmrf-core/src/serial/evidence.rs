//! Evidence, as pairs of a variable and its state.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Evidence, EvidenceError};

impl Serialize for Evidence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// There is no model to check the indices against: [`Evidence::check`] does that.
impl<'de> Deserialize<'de> for Evidence {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut evidence = Self::new();
        for (variable, state) in Vec::<(usize, usize)>::deserialize(deserializer)? {
            let first = *evidence.observed.entry(variable).or_insert(state);
            if first != state {
                return Err(D::Error::custom(EvidenceError::Contradiction {
                    variable: variable.to_string(),
                    first: first.to_string(),
                    second: state.to_string(),
                }));
            }
        }
        Ok(evidence)
    }
}
