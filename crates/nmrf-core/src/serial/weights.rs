//! Weights, as the user's own numbers.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Weights;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Weights", rename_all = "snake_case")]
enum Form {
    Integers(Vec<i64>),
    Reals(Vec<f64>),
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let form = if self.is_integral() {
            Form::Integers(
                self.fixed().iter().map(|weight| weight >> self.scale().exponent()).collect(),
            )
        } else {
            Form::Reals((0..self.len()).map(|index| self.get(index).to_f64()).collect())
        };
        form.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let weights = match Form::deserialize(deserializer)? {
            Form::Integers(integers) => Self::from_integers(integers),
            Form::Reals(reals) => Self::from_reals(reals),
        };
        weights.map_err(D::Error::custom)
    }
}
