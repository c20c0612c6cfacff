//! The report of the number of maximal cliques.

use std::fmt::{self, Display, Formatter};

use nmrf_graph::CliqueCount;

use super::text::field;
use super::{Seconds, summary};

/// What `nmrf graph cliques --count` prints.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CliqueCountReport {
    /// The cliques that were counted.
    pub value: u64,
    /// Whether there are no others.
    pub complete: bool,
    /// The times, for the caller to set.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub seconds: Option<Seconds>,
}

impl CliqueCountReport {
    /// The report of `count`.
    pub fn new(count: CliqueCount) -> Self {
        Self { value: count.value, complete: count.is_finished, seconds: None }
    }
}

impl Display for CliqueCountReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.complete {
            field(f, "Cliques", format_args!("{} maximal", self.value))?;
        } else {
            field(f, "Cliques", format_args!("at least {} maximal: stopped early", self.value))?;
        }
        summary::write_times(f, self.seconds, "solving")
    }
}
