//! `Serialize` and `Deserialize` for a graph: the number of its vertices, and its edges.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Graph;

/// A few bytes can state any number of vertices, and each takes memory. This is what a reader of files admits.
const MOST_VERTICES: usize = 1 << 26;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Graph", deny_unknown_fields)]
struct Form {
    vertices: usize,
    edges: Vec<(u32, u32)>,
}

impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let edges = self.edges().map(|(u, v)| (u as u32, v as u32)).collect();
        Form { vertices: self.vertex_count(), edges }.serialize(serializer)
    }
}

/// Beyond 2^26 vertices, there must be at least half as many edges.
impl<'de> Deserialize<'de> for Graph {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Form { vertices, edges } = Form::deserialize(deserializer)?;
        let limit = MOST_VERTICES.max(2 * edges.len());
        if vertices > limit {
            return Err(D::Error::custom(format!("too many vertices: the limit is {limit}")));
        }
        let edges = edges.iter().map(|&(u, v)| (u as usize, v as usize));
        Self::try_from_edges(vertices, edges).map_err(D::Error::custom)
    }
}
