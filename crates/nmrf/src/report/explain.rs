//! The report of an explanation.

use std::fmt::{self, Display, Formatter};

use nmrf_core::Model;
use nmrf_explain::Explanation;

use super::{Seconds, summary};

/// What `nmrf explain` prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainReport<'a> {
    /// The model that was explained.
    pub model: &'a Model,
    /// Its blocks and obstructions.
    pub explanation: Explanation,
    /// The times, for the caller to set.
    pub seconds: Option<Seconds>,
}

impl<'a> ExplainReport<'a> {
    /// The report of an `explanation` of `model`.
    pub fn new(model: &'a Model, explanation: Explanation) -> Self {
        Self { model, explanation, seconds: None }
    }
}

impl Display for ExplainReport<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.explanation.display(self.model).fmt(f)?;
        if self.seconds.is_some() {
            writeln!(f)?;
        }
        summary::write_times(f, self.seconds, "solving")
    }
}

#[cfg(feature = "serde")]
mod json {
    use nmrf_core::Model;
    use nmrf_explain::{Block, Class, HoleKind, Literal, NmrfSize, Obstruction};
    use serde::Serialize;
    use serde::ser::{SerializeMap, Serializer};

    use crate::report::json::{Array, Fields};

    /// A part of an explanation, with the model that has its names.
    struct Named<'a, T>(&'a T, &'a Model);

    #[derive(Serialize)]
    struct Sizes {
        raw: Option<Size>,
        pruned: Option<Size>,
    }

    #[derive(Serialize)]
    struct Size {
        vertices: usize,
        edges: usize,
        exact: bool,
    }

    impl From<NmrfSize> for Size {
        fn from(size: NmrfSize) -> Self {
            Self { vertices: size.vertices, edges: size.edges, exact: size.is_exact }
        }
    }

    impl Serialize for super::ExplainReport<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let Self { model, explanation, seconds } = self;
            let blocks = explanation.blocks.iter().map(|block| Named(block, model));
            let obstruction = explanation.obstruction().map(|worst| Named(worst, model));
            let [raw, pruned] =
                [explanation.raw, explanation.pruned].map(|size| size.map(Size::from));
            let mut object = serializer.serialize_map(None)?;
            object.serialize_entry("tractable", &explanation.is_tractable())?;
            object.serialize_entry("blocks", &Array(blocks))?;
            object.serialize_entry("obstruction", &obstruction)?;
            object.serialize_entry("nmrf", &Sizes { raw, pruned })?;
            object.optional("seconds", *seconds)?;
            object.end()
        }
    }

    impl Serialize for Named<'_, Block> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let Self(block, model) = *self;
            let mut object = serializer.serialize_map(None)?;
            object.serialize_entry("class", block.class.name())?;
            object.serialize_entry("algorithm", block.algorithm.name())?;
            match block.class {
                Class::Signed(form) => object.serialize_entry("form", &form.to_string())?,
                Class::AlmostBalanced { apex } => object.serialize_entry("apex", &apex)?,
                _ => {}
            }
            if let Some(obstruction) = &block.obstruction {
                object.serialize_entry("obstruction", &Named(obstruction, model))?;
            }
            add_variables(&mut object, &block.variables, model)?;
            object.end()
        }
    }

    impl Serialize for Named<'_, Obstruction> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let Self(obstruction, model) = *self;
            let mut object = serializer.serialize_map(None)?;
            match obstruction {
                Obstruction::FrustratedCycle { variables, repulsive } => {
                    object.serialize_entry("kind", "frustrated-cycle")?;
                    object.serialize_entry("repulsive", repulsive)?;
                    add_variables(&mut object, variables, model)?;
                }
                Obstruction::OddHole { kind, vertices } => {
                    let kind = if *kind == HoleKind::Hole { "hole" } else { "antihole" };
                    let vertices = vertices.iter().map(|vertex| Named(vertex, model));
                    object.serialize_entry("kind", kind)?;
                    object.serialize_entry("vertices", &Array(vertices))?;
                }
            }
            object.end()
        }
    }

    /// A vertex of the NMRF.
    impl Serialize for Named<'_, Vec<Literal>> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let Self(literals, model) = *self;
            let (variables, states): (Vec<usize>, Vec<usize>) = literals.iter().copied().unzip();
            let mut object = serializer.serialize_map(None)?;
            object.serialize_entry("states", &states)?;
            add_variables(&mut object, &variables, model)?;
            if model.has_names() {
                let name = |&(variable, state): &Literal| model.state_label(variable, state);
                object.serialize_entry("state_names", &Array(literals.iter().map(name)))?;
            }
            object.end()
        }
    }

    /// Adds `variables` by index and, if the model has names, by name.
    fn add_variables<F: Fields>(
        object: &mut F,
        variables: &[usize],
        model: &Model,
    ) -> Result<(), F::Error> {
        object.serialize_entry("variables", variables)?;
        if model.has_names() {
            let names = variables.iter().map(|&variable| model.variable_label(variable));
            object.serialize_entry("names", &Array(names))?;
        }
        Ok(())
    }
}
