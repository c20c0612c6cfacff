//! Several good solutions at once: the best so many, those near the best, their number, and ones that lie apart.

mod diverse;
mod stable;
mod window;

use nmrf_core::{Budget, Evidence, Model, Selection};

use crate::Options;
use crate::report::Top;
pub use diverse::diverse;
pub use stable::best_stable_sets;
pub use window::{Count, count_within};

/// The assignments that `selection` asks for, best first. Its window is in scores.
///
/// With real scores, a window also admits what only the [precision](crate::Tolerance) of `optimal` tells from its edge.
///
/// ```
/// use nmrf::{Budget, Evidence, Model, Options, Selection, Table};
///
/// let mut model = Model::new();
/// let pair = [model.add_variable(2)?, model.add_variable(2)?];
/// model.add_factor(&pair, Table::costs(&[0.0, 3.0, 1.0, 0.0]))?;
///
/// let (evidence, options, budget) = (Evidence::new(), Options::default(), Budget::default());
/// let near = nmrf::best_assignments(&model, &evidence, Selection::within(1.0), &options, &budget);
/// assert_eq!((near.ranks.len(), near.is_exhaustive), (3, true));
/// assert_eq!(near.assignment(&near.ranks[2]), [1, 0]);
/// # Ok::<(), nmrf::ModelError>(())
/// ```
///
/// # Panics
/// If `evidence` or the options' start was made for a model with other variables.
pub fn best_assignments(
    model: &Model,
    evidence: &Evidence,
    selection: Selection,
    options: &Options,
    budget: &Budget,
) -> Top {
    match selection.window() {
        Some(window) => window::list(model, evidence, window, selection.most(), options, budget),
        None => {
            Top::of_ranking(crate::ranking(model, evidence, options, budget).top(selection.most()))
        }
    }
}
