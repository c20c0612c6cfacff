//! Writes UAI and LG.

use std::f64::consts::LN_10;
use std::io;

use nmrf_core::{Model, Number, Unit, limits};

use super::tables::{Listing, check_dense};
use super::{Change, Out, sign};

/// The largest magnitude of a score whose probability is safely a normal float.
const IN_RANGE: f64 = 708.0;
/// The logarithm that forbids. toulbar2 cannot read `-inf`.
const NEVER: f64 = -1e300;

/// Checks that every table can be spelled out, as `logarithms` or as probabilities.
pub(super) fn check(
    model: &Model,
    logarithms: bool,
    changes: &mut Vec<Change>,
) -> Result<(), String> {
    let mut entries = 0;
    for factor in 0..model.factor_count() {
        entries += check_dense(model, factor)?;
        if entries > limits::ENTRIES {
            return Err(format!("its tables would list more than {} entries", limits::ENTRIES));
        }
    }
    changes.extend(Change::of_values(0.0, sign(model) < 0.0, 0));
    let is_extreme = |score: &f64| score.is_finite() && score.abs() > IN_RANGE;
    if !logarithms && model.graph().all_stored().iter().any(is_extreme) {
        changes.push(Change::OutOfRange);
    }
    Ok(())
}

pub(super) fn write(out: &mut Out, model: &Model, logarithms: bool) -> io::Result<()> {
    // toulbar2 alters the tables of a BAYES file of logarithms.
    let is_bayes = !logarithms && model.is_bayesian_network();
    out.text(if is_bayes { "BAYES\n" } else { "MARKOV\n" });
    out.integer(model.variable_count()).end_line()?;
    out.integers(model.domains())?.end_line()?;
    out.integer(model.factor_count()).end_line()?;
    for factor in model.graph().factors() {
        out.integer(factor.scope.len()).spaced_integers(factor.scope)?.end_line()?;
    }
    let mut listing = Listing::default();
    for factor in 0..model.factor_count() {
        let scores = listing.dense(model, factor);
        out.text("\n").integer(scores.len()).end_line()?;
        let width = model.graph().scope(factor).last().map_or(1, |&last| model.domains()[last]);
        for row in scores.chunks(width) {
            if logarithms {
                out.joined(row, " ", |out, &score| _ = out.number(Number::Real(score.max(NEVER))))
            } else {
                probabilities(out, row, " ")
            }?
            .end_line()?;
        }
    }
    Ok(())
}

/// Prints the probability of each score.
pub(super) fn probabilities<'o, 'w>(
    out: &'o mut Out<'w>,
    scores: &[f64],
    separator: &str,
) -> io::Result<&'o mut Out<'w>> {
    out.joined(scores, separator, |out, &score| {
        if score == f64::NEG_INFINITY {
            out.text("0");
        } else if score == 0.0 {
            out.text("1");
        } else if score.abs() <= IN_RANGE {
            out.number(Number::Real(probability(score)));
        } else {
            let exponent = (score / LN_10).floor();
            out.display(format_args!("{}e{exponent}", 10_f64.powf(score / LN_10 - exponent)));
        }
    })
}

/// A probability whose logarithm is exactly `score` if there is one, with few digits if it can be.
fn probability(score: f64) -> f64 {
    let nearest = score.exp();
    let rounded = |decimals: usize| format!("{nearest:.decimals$e}").parse().unwrap_or(nearest);
    let candidates = [11, 14].into_iter().map(rounded);
    let mut candidates = candidates.chain([nearest, nearest.next_up(), nearest.next_down()]);
    let reads_back = |&candidate: &f64| {
        let mut read = [candidate];
        Unit::Probability.convert_to_scores(&mut read);
        read[0] == score
    };
    candidates.find(reads_back).unwrap_or(nearest)
}
