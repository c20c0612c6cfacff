//! The assignments within a window of the best, listed or counted.

use nmrf_core::{Budget, Evidence, Model, Outcome, Quantization, Refiner, Route, Status, Sum};
use nmrf_map::ranking::Window;
use nmrf_reduce::{BigUint, Subspace};

use crate::Options;
use crate::pipeline::pipeline;
use crate::report::Top;
use crate::rescoring::Rescorer;

/// The answer of [`count_within`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The best assignment, and the bound.
    pub best: Outcome<Vec<usize>>,
    /// The assignments that were counted.
    pub value: BigUint,
    /// False if the budget ran out, or huge numbers left too few digits to tell which are in the window.
    pub is_exact: bool,
}

/// How many assignments score at most `window` less than the best. With zero, that is the degeneracy of a ground state.
///
/// They are not listed. The time is that of elimination if the model is narrow, or is so without the
/// states that bounds rule out. A wider one is divided until its parts are narrow.
///
/// ```
/// use nmrf::{Budget, Evidence, Model, Options, Table, Unit};
///
/// // A chain of 100 variables with three states, in which neighbours have to differ.
/// let mut model = Model::new();
/// model.add_variable(3)?;
/// for _ in 1..100 {
///     let next = model.add_variable(3)?;
///     model.add_factor(&[next - 1, next], Table::potts(Unit::Cost, 1.0, 0.0))?;
/// }
/// let count = nmrf::count_within(&model, &Evidence::new(), 0.0, &Options::default(), &Budget::default());
/// assert_eq!(count.value, nmrf::BigUint::from(3_u8) << 99);
/// # Ok::<(), nmrf::ModelError>(())
/// ```
///
/// # Panics
/// If `window` is negative or NaN, or `evidence` was made for a model with other variables.
pub fn count_within(
    model: &Model,
    evidence: &Evidence,
    window: f64,
    options: &Options,
    budget: &Budget,
) -> Count {
    assert!(window >= 0.0, "a window is not negative");
    let budget = &budget.start().without_solutions();
    let best = crate::map(model, evidence, options, budget);
    let Some((search, quantization)) = around(model, evidence, &best, window, options, budget)
    else {
        return Count { value: BigUint::ZERO, is_exact: best.status() == Status::Infeasible, best };
    };
    let meter = &mut budget.meter();
    let (value, is_complete) =
        meter.in_units(quantization.scale().resolution(), |meter| search.count(meter));
    Count {
        value: value.max(BigUint::from(1_u8)),
        is_exact: is_complete && is_sharp(&best, &quantization),
        best: best.followed_by(meter.take_route(), meter.work()),
    }
}

/// The best `most` of the assignments that score at most `window` less than the best.
pub(super) fn list(
    model: &Model,
    evidence: &Evidence,
    window: f64,
    most: usize,
    options: &Options,
    budget: &Budget,
) -> Top {
    let budget = &budget.start().without_solutions();
    let best = crate::map(model, evidence, options, budget);
    let Some((search, quantization)) = around(model, evidence, &best, window, options, budget)
    else {
        let is_exhaustive = best.status() == Status::Infeasible;
        return Top::new(best, Vec::new(), is_exhaustive).within(window);
    };
    let mut rescorer = Rescorer::new(model, search.space.anchor.clone());
    let meter = &mut budget.meter();
    let scale = quantization.scale();
    // One more than is wanted shows whether there are others.
    let pool =
        meter.in_units(scale.resolution(), |meter| search.list(most.saturating_add(1), meter));
    let (bound, is_exhaustive) =
        (pool.bound(), pool.is_exhaustive() && is_sharp(&best, &quantization));

    let is_exact = quantization.rounding() == 0.0 && quantization.fixed_point().origin() == 0.0;
    let mut others = Vec::new();
    for (changes, score) in pool.into_members().filter(|(changes, _)| !changes.is_empty()) {
        let value =
            if is_exact { Sum::from(scale.to_f64(score)) } else { rescorer.score(&changes) };
        if value.to_f64().is_finite() {
            others.push(quantization.scored_outcome(
                Some((changes, value)),
                bound.max(score),
                Route::default(),
            ));
        }
    }
    if !is_exact {
        // The user's own numbers have the last word on the order.
        let value = |ranked: &Outcome<_>| ranked.fine_value().map(Sum::split);
        others.sort_by(|a, b| value(b).partial_cmp(&value(a)).expect("values are finite"));
    }
    others.truncate(most - 1);
    Top::new(best.followed_by(meter.take_route(), meter.work()), others, is_exhaustive)
        .within(window)
}

/// The search around `best`, and how its network was rounded. `None` if there is no solution.
fn around(
    model: &Model,
    evidence: &Evidence,
    best: &Outcome<Vec<usize>>,
    window: f64,
    options: &Options,
    budget: &Budget,
) -> Option<(Window, Quantization)> {
    let anchor = best.solution()?;
    let (network, quantization) = Refiner::new(model, evidence, budget).near(anchor, window);
    let score = network.score(anchor);
    // The bound on the user's numbers, less the value, is at least as far above the anchor here.
    let gap = best.fine_bound()?.minus(best.fine_value()?) + quantization.rounding();
    let headroom =
        (gap / quantization.scale().resolution()).ceil().min((network.constant - score) as f64);
    let search = Window {
        pipeline: pipeline(options),
        goal: quantization.goal_within(score, window),
        bound: score + headroom as i64,
        solve_work: best.work(),
        space: Subspace::new(network, anchor.clone()),
    };
    Some((search, quantization))
}

/// Whether the edge of the window is known: the best is proved, and the rounding is fine.
fn is_sharp(best: &Outcome<Vec<usize>>, quantization: &Quantization) -> bool {
    let is_fine = |value: nmrf_core::Number| !quantization.fixed_point().is_coarse(value.to_f64());
    best.status() == Status::Optimal && best.value().is_some_and(is_fine)
}
