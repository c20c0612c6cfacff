//! `Serialize` and `Deserialize`, through plain forms that are checked by the types' own constructors.
//!
//! The forms need no self-describing format, and hold no infinity, which JSON lacks.

mod evidence;
mod model;
mod weights;

/// For a field that may be positive infinity.
pub(crate) mod infinity_as_none {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        Some(number).filter(|number| number.is_finite()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        Ok(Option::deserialize(deserializer)?.unwrap_or(f64::INFINITY))
    }
}
