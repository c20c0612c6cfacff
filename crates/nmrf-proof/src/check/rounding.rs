//! The one rounding of the input: each score is multiplied by a power of two, and rounded up.

use std::rc::Rc;

use nmrf_core::{Evidence, Model, TableView};

use super::problem::{HOPELESS, Problem};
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

/// A table less its best entry, and its best entry, worst entry and best entry left out before rounding.
struct Rounded(Rc<Table>, [f64; 3]);

/// `rounding EXPONENT REACH`. Entries further than the reach below their table's best are left out.
pub fn round(
    model: &Model,
    evidence: &Evidence,
    room: usize,
    reader: &mut Reader<'_>,
) -> Checked<(Problem, Rounding)> {
    let (exponent, reach, graph) = (reader.number()?, reader.real()?, model.graph());
    reader.require(exponent.abs() <= 1000 && reach >= 0.0, "the rounding is out of range")?;
    let unit = f64::from_bits(((1023 + exponent) as u64) << 52);
    let up =
        |score: f64| (score * unit).ceil().max(FORBIDDEN as f64).min(-FORBIDDEN as f64) as i128;
    let mut problem = Problem::new(model.domains().to_vec(), room);
    let mut shapes = rustc_hash::FxHashMap::default();
    let mut tables = Vec::from_iter((0..graph.table_count()).map(|_| None));
    let (mut magnitude, mut lowest, mut ceiling, mut least_loss, mut is_exact) =
        (0.0, 0, 0, None, exponent > 0);
    for (index, factor) in graph.factors().enumerate() {
        let (scope, stored) = (factor.scope.to_vec(), graph.stored(graph.table_index(index)));
        reader.tick(stored.len())?;
        let Rounded(table, [best, worst, left_out]) = tables[graph.table_index(index)]
            .get_or_insert_with(|| {
                let (mut scores, span @ [_, worst, _]) = vectorized(
                    #[inline(always)]
                    || round_table(stored, unit, reach),
                );
                is_exact = is_exact
                    && stored
                        .iter()
                        .all(|own| *own < worst || own.is_infinite() || own.fract() == 0.0);
                let TableView::Sparse { tuples, values, .. } = factor.table else {
                    return Rounded(Rc::new(Table { scores, tuples: None }), span);
                };
                scores.rotate_left(1);
                let listed = (0..values.len())
                    .map(|at| (tuples[at * scope.len()..][..scope.len()].to_vec(), at));
                let sparse = Factor::new(
                    scope.clone(),
                    Rc::new(Table { scores, tuples: Some(listed.collect()) }),
                );
                Rounded(sparse.expanded(model.domains(), SMALL).table, span)
            });
        magnitude += if best.is_finite() { best.abs().max(worst.abs()) * unit } else { 0.0 };
        reader
            .require(magnitude <= (1_u64 << 56) as f64, "the scale is too fine for this model")?;
        (lowest, ceiling) = (lowest + up(worst.min(*best)), ceiling + up(*best));
        if left_out.is_finite() {
            least_loss = Some(least_loss.unwrap_or(i128::MAX).min(up(*best) - up(*left_out)));
        }
        problem.push(match factor.table {
            TableView::Potts { .. } => {
                let shape = (graph.table_index(index), [0, 1].map(|at| model.domains()[scope[at]]));
                let table = shapes.entry(shape).or_insert_with(|| potts(table, shape.1));
                Factor::new(scope, Rc::clone(table))
            }
            _ => Factor::new(scope, Rc::clone(table)),
        });
    }
    let is_fine = magnitude >= (1_u64 << 52) as f64 || magnitude == 0.0 || exponent == 1000;
    reader.require(is_fine, "the scale is too coarse for this model")?;
    problem.total += ceiling;
    evidence.iter().for_each(|(variable, observed)| {
        problem.change(variable, |state, own| (state == observed).then_some(own))
    });
    let left_out = least_loss.map(|loss| (ceiling - loss).max(HOPELESS.into()) as Score);
    Ok((problem, Rounding { exponent: exponent as i32, is_exact, lowest, left_out }))
}

#[inline(always)]
fn round_table(stored: &[f64], unit: f64, reach: f64) -> (Vec<Score>, [f64; 3]) {
    let higher = |a: f64, b: f64| if b > a { b } else { a };
    let best = stored.iter().copied().fold(f64::NEG_INFINITY, higher);
    let (least, top) = ((best - reach).max(f64::MIN), (best * unit).ceil() as Score);
    let (mut scores, mut worst, mut left_out) =
        (vec![FORBIDDEN; stored.len()], f64::NEG_INFINITY, f64::NEG_INFINITY);
    for (score, &own) in scores.iter_mut().zip(stored) {
        if own >= least {
            // Should this wrap, the scale is refused before the table is used.
            (*score, worst) =
                (((own * unit).ceil() as Score).wrapping_sub(top), higher(worst, -own));
        } else {
            left_out = higher(left_out, own);
        }
    }
    (scores, [best, -worst, left_out])
}

fn potts(table: &Table, domains: [usize; 2]) -> Rc<Table> {
    let diagonal = domains[0].min(domains[1]);
    let scores = [vec![table.scores[0]; diagonal], vec![table.scores[1]]].concat();
    let tuples = Some((0..diagonal).map(|state| (vec![state; 2], state)).collect());
    Factor::new(vec![0, 1], Rc::new(Table { scores, tuples })).expanded(&domains, SMALL).table
}
