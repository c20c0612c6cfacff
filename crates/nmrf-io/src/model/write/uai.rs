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
/// The powers of ten that a float holds exactly.
const POWERS: [f64; 23] = {
    let (mut powers, mut exponent) = ([1.0; 23], 1);
    while exponent < 23 {
        powers[exponent] = 10.0 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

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
    let is_extreme = |score: f64| score.is_finite() && score.abs() > IN_RANGE;
    if !logarithms && model.graph().scores().any(is_extreme) {
        changes.push(Change::OutOfRange);
    }
    Ok(())
}

/// Whether some table has two variables with several states.
pub(super) fn order_matters(model: &Model) -> bool {
    let varying =
        |scope: &[usize]| scope.iter().filter(|&&variable| model.domains()[variable] > 1).count();
    model.graph().factors().any(|factor| varying(factor.scope) > 1)
}

pub(super) fn write(out: &mut Out, model: &Model, unit: Unit, is_bayes: bool) -> io::Result<()> {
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
            if unit == Unit::LogPotential {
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
    let exponent = (score / LN_10).floor() as i32;
    let [short, long] = [11, 14].map(|decimals| rounded(nearest, decimals - exponent));
    let first_to_read_back = |candidates: [f64; 4]| {
        let mut read = candidates;
        Unit::Probability.convert_to_scores(&mut read);
        read.iter().position(|&own| own == score).map(|at| candidates[at])
    };
    first_to_read_back([short, long, nearest, nearest.next_up()])
        .or_else(|| first_to_read_back([nearest.next_down(); 4]))
        .unwrap_or(nearest)
}

/// `number` to this many `places` after the point, which must leave it at most 15 digits.
fn rounded(number: f64, places: i32) -> f64 {
    // With an exact power, the last operation rounds as reading the decimal would.
    let whole = |scaled: f64| (scaled + 0.5) as i64;
    match POWERS.get(places.unsigned_abs() as usize) {
        Some(power) if places >= 0 => whole(number * power) as f64 / power,
        Some(power) => whole(number / power) as f64 * power,
        None => {
            // In two steps, since the whole power may overflow.
            let scaled = number * 10_f64.powf(f64::from(places / 2));
            let digits = whole(scaled * 10_f64.powf(f64::from(places - places / 2)));
            fast_float2::parse(format!("{digits}e{}", -places)).unwrap_or(number)
        }
    }
}

#[cfg(test)]
mod tests {
    use nmrf_testkit::Rng;

    use super::*;

    fn score(probability: f64) -> f64 {
        let mut number = [probability];
        Unit::Probability.convert_to_scores(&mut number);
        number[0]
    }

    #[test]
    fn short_decimals_come_back_as_typed_and_others_with_their_score() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..20_000 {
            let exponent = if rng.bool() { rng.i32(-20..5) } else { rng.i32(-300..290) };
            let digits = 1 + (rng.u64(..999_999_999_999) >> rng.u32(..40));
            let typed: f64 = format!("{digits}e{exponent}").parse().unwrap();
            assert_eq!(probability(score(typed)), typed);
            let any = score(typed * (0.5 + rng.f64()));
            assert_eq!(score(probability(any)), any);
        }
    }
}
