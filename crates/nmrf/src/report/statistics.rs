//! What each technique cost and gained, as a table and as JSON.

use std::fmt::{self, Formatter};

use nmrf_core::{Number, Objective, StageStatistics};

use super::text;

const HEADINGS: [&str; 8] =
    ["Technique", "Turns", "Work", "Share", "Solutions", "Bound gain", "Removed", "Declined"];

/// Writes a row for each technique, after a blank line.
pub(super) fn write(
    f: &mut Formatter<'_>,
    statistics: &[StageStatistics],
    objective: Objective,
) -> fmt::Result {
    let total: u64 = statistics.iter().map(|row| row.work).sum();
    let count = |count: u64| if count == 0 { "-".to_owned() } else { count.to_string() };
    let mut rows = vec![Vec::from(HEADINGS.map(String::from))];
    for row in statistics {
        let (mut share, mut gain) = ("-".to_owned(), "-".to_owned());
        if row.work > 0 {
            share = format!("{:.1}%", 100.0 * row.work as f64 / total as f64);
        }
        if row.bound_gain > 0.0 {
            gain = text::number(Number::Real(bound_gain(row, objective)));
        }
        rows.push(vec![
            row.name.to_string(),
            count(row.turns),
            count(row.work),
            share,
            count(row.solutions),
            gain,
            count(row.removed),
            row.declined.as_deref().unwrap_or_default().to_owned(),
        ]);
    }
    writeln!(f)?;
    text::write_columns(f, &rows)
}

/// In the units of the user's file.
fn bound_gain(row: &StageStatistics, objective: Objective) -> f64 {
    row.bound_gain / objective.scale()
}

/// The rows with their gains in the units of the user's file.
#[cfg(feature = "serde")]
pub(super) fn in_units(
    statistics: &[StageStatistics],
    objective: Objective,
) -> Vec<StageStatistics> {
    let mut rows = statistics.to_vec();
    for row in &mut rows {
        row.bound_gain = bound_gain(row, objective);
    }
    rows
}
