//! The report of a compiled NMRF: its size, and what its weights mean.

use std::fmt::{self, Display, Formatter};

use nmrf_compile::Compiled;
use nmrf_core::{Model, Number};

use super::Seconds;
use super::text::{self, field};

/// What `nmrf compile` prints.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CompileReport {
    /// The graph's vertices.
    pub vertices: usize,
    /// Its edges.
    pub edges: usize,
    /// The best score is the weight of a heaviest stable set plus this.
    pub offset: f64,
    /// A model with zeros or a cutoff has a solution exactly when a stable set weighs at least this.
    pub feasible_from: Option<f64>,
    /// The value, in the model's own terms, of a score of one.
    pub value_per_score: f64,
    /// The times, for the caller to set. Only the JSON has them.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub seconds: Option<Seconds>,
}

impl CompileReport {
    /// The report of the `nmrf` of `model`.
    pub fn new(model: &Model, nmrf: &Compiled) -> Self {
        Self {
            vertices: nmrf.graph().vertex_count(),
            edges: nmrf.graph().edge_count(),
            offset: nmrf.offset(),
            feasible_from: nmrf.feasible_from(),
            value_per_score: model.objective().value(Number::Integer(1)).to_f64(),
            seconds: None,
        }
    }

    /// Lines that say how to read a value and an assignment from a stable set of the `nmrf` of
    /// `model`, for the comments of a file that numbers vertices from 1.
    pub fn legend(model: &Model, nmrf: &Compiled) -> Vec<String> {
        let name = |literal| format!(" {}", text::literal(model, literal));
        let mut lines = Self::new(model, nmrf).meaning();
        lines.push("A variable that no chosen vertex names takes its default state.".to_owned());
        let defaults: String = nmrf.decode(&[]).into_iter().enumerate().map(name).collect();
        lines.push(format!("defaults:{defaults}"));
        for vertex in 0..nmrf.graph().vertex_count() {
            let literals: String = nmrf.literals(vertex).map(name).collect();
            lines.push(format!("vertex {}:{literals}", vertex + 1));
        }
        lines
    }

    fn meaning(&self) -> Vec<String> {
        let shift = match self.offset {
            0.0 => String::new(),
            ..0.0 => format!(" minus {}", -self.offset),
            offset => format!(" plus {offset}"),
        };
        let mut lines =
            vec![format!("The best score is the weight of a heaviest stable set{shift}.")];
        if let Some(least) = self.feasible_from {
            lines.push(format!("If that weight is below {least}, there is no solution."));
        }
        match self.value_per_score {
            1.0 => {}
            -1.0 => lines.push("The cost is minus the score.".to_owned()),
            unit @ ..0.0 => {
                lines.push(format!("The cost is minus the score, in units of {}.", -unit))
            }
            unit => lines.push(format!("The value is the score, in units of {unit}.")),
        }
        lines
    }
}

impl Display for CompileReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        field(f, "Vertices", self.vertices)?;
        field(f, "Edges", self.edges)?;
        for line in self.meaning() {
            writeln!(f, "{line}")?;
        }
        Ok(())
    }
}
