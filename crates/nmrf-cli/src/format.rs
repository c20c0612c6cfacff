//! The format of a file that may hold a model or a graph.

use std::path::Path;
use std::str::FromStr;

use anyhow::anyhow;
use nmrf::io::{GraphFormat, ModelFormat, UnknownName};

#[derive(Clone, Copy)]
pub enum Format {
    Model(ModelFormat),
    Graph(GraphFormat),
}

impl Format {
    pub fn from_path(path: &Path) -> Option<Self> {
        let model = ModelFormat::from_path(path).map(Self::Model);
        model.or_else(|| GraphFormat::from_path(path).map(Self::Graph))
    }

    /// The format that `flag` gave, or else that of `path`.
    pub fn choose(given: Option<Self>, path: &Path, flag: &str) -> anyhow::Result<Self> {
        let unnamed =
            || anyhow!("{}: the name gives no format; choose one with {flag}", path.display());
        given.or(Self::from_path(path)).ok_or_else(unnamed)
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let refuse =
            |model: UnknownName, graph| format!("for a model, {model}; for a graph, {graph}");
        word.parse().map(Self::Model).or_else(|model| {
            word.parse().map(Self::Graph).map_err(|graph: UnknownName| refuse(model, graph))
        })
    }
}
