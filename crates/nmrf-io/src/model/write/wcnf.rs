//! Writes wcnf, with a clause for each tuple that costs anything.

use std::io;

use nmrf_core::{Model, limits};

use super::tables::{Listing, check_dense, default};
use super::whole::Whole;
use super::{Out, check_total};

/// What the `p` line declares.
#[derive(Clone, Copy)]
pub(super) struct Header {
    clauses: usize,
    /// The weight of a hard clause, which is more than that of all soft ones.
    top: f64,
}

pub(super) fn plan(model: &Model, whole: &Whole) -> Result<Header, String> {
    let (mut listing, mut clauses, mut total) = (Listing::default(), 0, 0.0);
    for factor in 0..model.factor_count() {
        let cost = |score| whole.cost(model.graph().table_index(factor), score);
        if cost(default(model, factor)) > 0.0 {
            check_dense(model, factor)?;
        }
        let listed = listing.listed(model, factor, |score| cost(score) > 0.0);
        clauses += listed.len();
        total += listed.map(|(_, score)| cost(score)).filter(|cost| cost.is_finite()).sum::<f64>();
        if clauses > limits::FACTORS {
            return Err(format!("it would take more than {} clauses", limits::FACTORS));
        }
    }
    check_total(total)?;
    Ok(Header { clauses, top: total + 1.0 })
}

/// The edition with a `p` line is the one that keeps variables in no clause.
pub(super) fn write(out: &mut Out, model: &Model, whole: &Whole, header: Header) -> io::Result<()> {
    let Header { clauses, top } = header;
    out.text("p wcnf").spaced_integers(&[model.variable_count(), clauses])?;
    out.text(" ").decimal(top, 0).end_line()?;
    let mut listing = Listing::default();
    for factor in 0..model.factor_count() {
        let cost = |score| whole.cost(model.graph().table_index(factor), score).min(top);
        for (tuple, score) in listing.listed(model, factor, |score| cost(score) > 0.0) {
            out.decimal(cost(score), 0);
            for (variable, &state) in model.graph().scope(factor).iter().zip(tuple) {
                out.text(if state == 1 { " -" } else { " " }).integer(variable + 1);
            }
            out.text(" 0").end_line()?;
        }
    }
    Ok(())
}
