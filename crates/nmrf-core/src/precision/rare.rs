//! Finds the few tables whose scores are on a far finer scale than all the rest, which a sample takes for a tail.

use super::differences::best_two;
use super::{Differences, Tolerance};
use crate::Model;

/// Rare scores are this many times finer than the grain, and no table is between that and its square root.
const APART: f64 = 1e6;
/// Rare scores of this size are meant, in whatever units. Smaller ones may be all but zero, as `exp(-50)` is.
const MEANT: f64 = 1e-4;
/// The tables that are looked at where no rare score can be as large as that, and the entries of each.
const TABLES: usize = 1 << 14;
const ENTRIES: usize = 16;

impl Tolerance {
    /// The same, knowing of the tables of `model` that are far below the grain.
    pub(super) fn with_rare_scores_of(self, model: &Model) -> Self {
        let graph = model.graph();
        let most = if self.grain >= APART * MEANT { graph.table_count() } else { TABLES };
        let mut leads = Vec::new();
        for table in Differences::positions(graph.table_count(), most) {
            match lead(graph.table(table).scores().take(ENTRIES)) {
                Some(lead) if APART * lead < self.grain => leads.push(lead),
                Some(lead) if APART.sqrt() * lead < self.grain => return self,
                _ => {}
            }
        }
        if leads.is_empty() || self.grain.is_infinite() {
            return self;
        }
        let middle = leads.len() / 2;
        let rare = *leads.select_nth_unstable_by(middle, f64::total_cmp).1;
        if rare >= MEANT { self.with_grain_at_most(rare) } else { Self { rare, ..self } }
    }
}

/// How far the best of `scores` is above the next, unless that is down to the last bits of a float.
fn lead(scores: impl Iterator<Item = f64>) -> Option<f64> {
    let [best, second] = best_two(scores);
    let noise = 1024.0 * f64::EPSILON * best.abs();
    Some(best - second).filter(|&lead| lead > noise && lead.is_finite())
}
