//! The one rounding of the input: each score is multiplied by a power of two, and rounded up.
//!
//! A proof may leave poor entries out, which makes the scale finer. It has no other say in the scale.

use std::borrow::Cow;
use std::rc::Rc;

use nmrf_core::{Evidence, Model, TableView};
use rustc_hash::FxHashMap;

use super::problem::{Problem, narrow};
use super::reader::{Checked, Reader};
use super::reduce::SMALL;
use super::table::{FORBIDDEN, Factor, Score, Table, vectorized};

pub struct Rounding {
    pub exponent: i32,
    /// Whether every score that was kept is an integer, held exactly.
    pub is_exact: bool,
    /// No assignment of the problem that is allowed scores less.
    pub lowest: i128,
    /// No assignment with an entry that was left out scores more.
    pub left_out: Option<Score>,
}

/// The highest of `value` over `scores`, or minus infinity.
fn highest(scores: &[f64], value: impl Fn(f64) -> f64) -> f64 {
    scores
        .iter()
        .fold(f64::NEG_INFINITY, |most, &own| if value(own) > most { value(own) } else { most })
}

/// The numbers that a table stores. `None` for a kind that the checker does not know.
fn stored(view: TableView<'_, f64>) -> Option<Cow<'_, [f64]>> {
    match view {
        TableView::Dense(entries) => Some(entries.into()),
        TableView::Potts { same, different } => Some(vec![same, different].into()),
        TableView::Sparse { default, values, .. } => Some([&[default], values].concat().into()),
        _ => None,
    }
}

/// `rounding EXPONENT REACH`. Entries further than the reach below their table's best are left out.
pub fn round(
    model: &Model,
    evidence: &Evidence,
    reader: &mut Reader<'_>,
) -> Checked<(Problem, Rounding)> {
    let (stated, mut reach, graph) = (reader.number()?, reader.real()?, model.graph());
    reader.require(reach >= 0.0, "the reach is negative")?;
    let tables = (0..graph.factor_count()).map(|factor| graph.table_index(factor));
    let numbers =
        Vec::from_iter((0..graph.table_count()).map_while(|table| stored(graph.table(table))));
    reader.require(numbers.len() == graph.table_count(), "a table is of an unknown kind")?;
    let bests = Vec::from_iter(numbers.iter().map(|stored| highest(stored, |score| score)));
    if model.cutoff().is_finite() {
        // What the cutoff forbids may not be kept to coarsen the scale.
        let add =
            |(sum, size): (f64, f64), table: usize| (sum + bests[table], size + bests[table].abs());
        let (ceiling, size) = tables.clone().fold((0.0, model.cutoff().abs()), add);
        reach = reach.min((ceiling - model.cutoff()).max(0.0) + 1e-6 * size);
    }
    let least = |table: usize| (bests[table] - reach).max(f64::MIN);
    let worsts = Vec::from_iter((0..bests.len()).map(|table| {
        let (least, stored) = (least(table), &numbers[table][..]);
        (-highest(stored, |own| if own >= least { -own } else { f64::NEG_INFINITY }))
            .min(bests[table])
    }));
    let allowed = tables.filter(|&table| bests[table].is_finite());
    let total: f64 = allowed.map(|table| bests[table].abs().max(worsts[table].abs())).sum();
    // The scale gives the total 54 bits.
    let exponent = if total > 0.0 { (1076 - (total.to_bits() >> 52) as i32).min(1000) } else { 54 };
    reader
        .require(total.is_finite() && stated == exponent.into(), "the scale is not this model's")?;

    let unit = f64::from_bits(((1023 + exponent) as u64) << 52);
    let up = move |score: f64| (score * unit).ceil().max(FORBIDDEN as f64) as Score;
    let (mut problem, mut rounded) = (Problem::new(model.domains().to_vec()), FxHashMap::default());
    let (mut lowest, mut ceiling, mut least_loss, mut is_exact) = (0, 0, None, exponent > 0);
    for (index, factor) in graph.factors().enumerate() {
        let (table, scope) = (graph.table_index(index), factor.scope);
        let (stored, least, best) = (&numbers[table][..], least(table), up(bests[table]));
        (lowest, ceiling) = (lowest + i128::from(up(worsts[table])), ceiling + i128::from(best));
        reader.tick(stored.len())?;
        // A Potts table may be shared between variables of different sizes.
        let shape = [0, 1].map(|at| scope.get(at).map_or(0, |&own| model.domains()[own]));
        let own = rounded.entry((table, shape)).or_insert_with(|| {
            is_exact =
                is_exact && stored.iter().all(|&own| own < least || own == own as i64 as f64);
            let left_out = if reach.is_finite() {
                highest(stored, |own| if own < least { own } else { f64::NEG_INFINITY })
            } else {
                f64::NAN
            };
            if left_out.is_finite() {
                least_loss = Some(least_loss.unwrap_or(Score::MAX).min(best - up(left_out)));
            }
            let mut scores = vec![FORBIDDEN; stored.len()];
            vectorized(
                #[inline(always)]
                || {
                    for (score, &own) in scores.iter_mut().zip(stored).filter(|own| *own.1 >= least)
                    {
                        *score = up(own) - best;
                    }
                },
            );
            let table = Rc::new(arrange(scores, factor.table, shape));
            Factor::new(scope.to_vec(), table).expanded(model.domains(), SMALL).table
        });
        problem.push(Factor::new(scope.to_vec(), Rc::clone(own)));
    }
    problem.total += ceiling;
    for (variable, observed) in evidence.iter() {
        problem.remove(variable, |state| state != observed);
    }
    let left_out = least_loss.map(|loss| narrow(ceiling - i128::from(loss)));
    Ok((problem, Rounding { exponent, is_exact, lowest, left_out }))
}

/// The table of `scores`, which are in the order that the model stores those of `view` in.
fn arrange(mut scores: Vec<Score>, view: TableView<'_, f64>, shape: [usize; 2]) -> Table {
    let tuples: Vec<Vec<usize>> = match view {
        TableView::Dense(_) => return Table { scores, tuples: None },
        TableView::Potts { .. } => {
            scores = [vec![scores[0]; shape[0].min(shape[1])], vec![scores[1]]].concat();
            (0..scores.len() - 1).map(|state| vec![state; 2]).collect()
        }
        TableView::Sparse { tuples, values, .. } => {
            scores.rotate_left(1);
            let arity = tuples.len() / values.len().max(1);
            (0..values.len()).map(|at| tuples[at * arity..][..arity].to_vec()).collect()
        }
        _ => unreachable!("other kinds have been refused"),
    };
    Table { scores, tuples: Some(tuples.into_iter().zip(0..).collect()) }
}
