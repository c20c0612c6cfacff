//! The report of a heaviest stable set or clique.

use std::fmt::{self, Display, Formatter};

use nmrf_core::{Objective, Outcome};

use super::text::{self, field};
use super::{Ending, Seconds, statistics, summary};

/// What `nmrf graph stable` and `nmrf graph clique` print.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VertexSetReport {
    /// The set, in the user's numbering, with its weight and the bound.
    pub outcome: Outcome<Vec<usize>>,
    /// Why there may be a gap. The caller sets it for one of the papers' methods.
    pub ending: Ending,
    /// Whether it is proved that no heaviest set has more vertices, for the caller to set if that
    /// was asked for.
    pub has_most_vertices: Option<bool>,
    /// Whether the text and the JSON include the statistics of the run, for the caller to set.
    pub shows_statistics: bool,
    /// The times, for the caller to set.
    pub seconds: Option<Seconds>,
}

impl VertexSetReport {
    /// The report of `outcome`, for a user who numbers vertices from `first_vertex`.
    pub fn new(outcome: Outcome<Vec<usize>>, first_vertex: usize) -> Self {
        let outcome = outcome.map(|set| set.into_iter().map(|at| first_vertex + at).collect());
        Self {
            outcome,
            ending: Ending::Stopped,
            has_most_vertices: None,
            shows_statistics: false,
            seconds: None,
        }
    }

    /// The set, which is empty if none was found.
    pub fn vertices(&self) -> &[usize] {
        self.outcome.solution().map_or(&[], Vec::as_slice)
    }
}

impl Display for VertexSetReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        field(f, "Vertices", text::vertices(self.vertices()))?;
        let remark = match self.has_most_vertices {
            None => "",
            Some(true) => " (no heaviest set has more)",
            Some(false) => " (stopped before proving that no heaviest set has more)",
        };
        field(f, "Size", format_args!("{}{remark}", self.vertices().len()))?;
        summary::write_outcome_status(f, &self.outcome, self.ending)?;
        if let Some(weight) = self.outcome.value() {
            field(f, "Weight", text::number(weight))?;
        }
        summary::write_effort(f, None, &self.outcome)?;
        summary::write_times(f, self.seconds, "solving")?;
        if self.shows_statistics {
            statistics::write(f, self.outcome.statistics(), Objective::default())?;
        }
        Ok(())
    }
}

#[cfg(feature = "serde")]
mod json {
    use nmrf_core::Objective;
    use serde::ser::{Serialize, SerializeMap, Serializer};

    use crate::report::json::Fields;

    impl Serialize for super::VertexSetReport {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut object = serializer.serialize_map(None)?;
            object.summary(&self.outcome, Objective::default())?;
            object.route(&self.outcome)?;
            object.serialize_entry("vertices", self.vertices())?;
            object.optional("most_vertices", self.has_most_vertices)?;
            if self.shows_statistics {
                object.statistics(self.outcome.statistics(), Objective::default())?;
            }
            object.optional("seconds", self.seconds)?;
            object.end()
        }
    }
}
