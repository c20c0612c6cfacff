//! Writes qpbo.

use std::io;

use nmrf_core::{Model, accurate_sum};

use super::tables::Listing;
use super::{Change, Out, check_total, sign};

/// The value of a model as a polynomial, in the units of its scores.
pub(super) struct Form {
    /// Whether states 0 and 1 stand for 1 and -1, and not for themselves.
    has_spins: bool,
    constant: f64,
    /// Each entry of the matrix, with variables counted from 0.
    entries: Vec<(usize, usize, f64)>,
}

impl Form {
    pub fn new(model: &Model, changes: &mut Vec<Change>) -> Result<Self, String> {
        let mut listing = Listing::default();
        for (index, factor) in model.graph().factors().enumerate() {
            if factor.scope.len() > 2 {
                let arity = factor.scope.len();
                return Err(format!(
                    "a table may have two variables, and table {index} has {arity}"
                ));
            }
            if listing.dense(model, index).contains(&f64::NEG_INFINITY) {
                return Err(format!("it has no forbidden entries, and table {index} has one"));
            }
        }
        // The format has no constant, so it pays to take the variables that need none.
        let mut form = Self::over(model, false);
        if form.constant != 0.0 {
            form =
                Some(Self::over(model, true)).filter(|spins| spins.constant == 0.0).unwrap_or(form);
        }
        let reach = |&(row, column, weight): &(usize, usize, f64)| {
            if row == column { weight.abs() } else { 2.0 * weight.abs() }
        };
        check_total(form.entries.iter().map(reach).sum::<f64>() / model.objective().scale())?;
        changes.extend(Change::of_values(form.constant / model.objective().scale(), false, 0));
        Ok(form)
    }

    fn over(model: &Model, has_spins: bool) -> Self {
        // The constant and the slope of a function of one variable.
        let line = |zero: f64, one: f64| {
            if has_spins { ((zero + one) / 2.0, (zero - one) / 2.0) } else { (zero, one - zero) }
        };
        let (mut listing, sign) = (Listing::default(), sign(model));
        let mut slopes = vec![0.0; model.variable_count()];
        let (mut constants, mut entries) = (Vec::new(), Vec::new());
        for factor in 0..model.factor_count() {
            let scores = listing.dense(model, factor);
            constants.push(match *model.graph().scope(factor) {
                [first, second] => {
                    let rows = (line(scores[0], scores[1]), line(scores[2], scores[3]));
                    let (constant, first_slope) = line(rows.0.0, rows.1.0);
                    let (second_slope, product) = line(rows.0.1, rows.1.1);
                    slopes[first] += first_slope;
                    slopes[second] += second_slope;
                    // An entry off the diagonal counts twice.
                    entries.push((first.min(second), first.max(second), sign * product / 2.0));
                    constant
                }
                [only] => {
                    let (constant, slope) = line(scores[0], scores[1]);
                    slopes[only] += slope;
                    constant
                }
                _ => scores[0],
            });
        }
        entries.extend(slopes.iter().enumerate().map(|(own, slope)| (own, own, sign * slope)));
        entries.retain(|entry| entry.2 != 0.0);
        Self { has_spins, constant: sign * accurate_sum(constants), entries }
    }

    pub fn write(&self, out: &mut Out, model: &Model) -> io::Result<()> {
        out.text(if self.has_spins { "-" } else { "" }).integer(model.variable_count());
        out.text(if sign(model) > 0.0 { " -" } else { " " })
            .integer(self.entries.len())
            .end_line()?;
        for &(row, column, weight) in &self.entries {
            out.integers(&[row + 1, column + 1])?.text(" ");
            out.decimal(weight, model.objective().decimals()).end_line()?;
        }
        Ok(())
    }
}
