//! Writes wcnf and cnf, with a clause for each tuple that costs anything.

use std::io;

use nmrf_core::{Model, limits};

use super::tables::{Listing, check_dense, default};
use super::whole::Whole;
use super::{Out, check_total};

/// What the `p` line declares.
#[derive(Clone, Copy)]
pub(super) struct Header {
    clauses: usize,
    /// The weight of a hard clause, which is more than that of all soft ones. cnf has no weights.
    top: Option<f64>,
}

pub(super) fn plan(model: &Model, whole: &Whole, is_weighted: bool) -> Result<Header, String> {
    let (mut listing, mut clauses, mut total) = (Listing::default(), 0, 0.0);
    for factor in 0..model.factor_count() {
        let cost = |score| whole.cost(model.graph().table_index(factor), score);
        if cost(default(model, factor)) > 0.0 {
            check_dense(model, factor)?;
        }
        let listed = listing.listed(model, factor, |score| cost(score) > 0.0);
        clauses += listed.len();
        for (_, score) in listed {
            if !is_weighted && cost(score) != 1.0 {
                return Err(format!(
                    "every clause must weigh 1, and factor {factor} needs another weight; wcnf has weights"
                ));
            }
            if score.is_finite() {
                total += cost(score);
            }
        }
        if clauses > limits::FACTORS {
            return Err(format!("it would take more than {} clauses", limits::FACTORS));
        }
    }
    check_total(total)?;
    Ok(Header { clauses, top: is_weighted.then_some(total + 1.0) })
}

/// The edition with a `p` line is the one that keeps variables in no clause.
pub(super) fn write(out: &mut Out, model: &Model, whole: &Whole, header: Header) -> io::Result<()> {
    let Header { clauses, top } = header;
    out.text(if top.is_some() { "p wcnf" } else { "p cnf" });
    out.spaced_integers(&[model.variable_count(), clauses])?;
    if let Some(top) = top {
        out.text(" ").decimal(top, 0);
    }
    out.end_line()?;
    let mut listing = Listing::default();
    for factor in 0..model.factor_count() {
        let cost = |score| whole.cost(model.graph().table_index(factor), score);
        for (tuple, score) in listing.listed(model, factor, |score| cost(score) > 0.0) {
            if let Some(top) = top {
                out.decimal(cost(score).min(top), 0).text(" ");
            }
            for (variable, &state) in model.graph().scope(factor).iter().zip(tuple) {
                out.text(if state == 1 { "-" } else { "" }).integer(variable + 1).text(" ");
            }
            out.text("0").end_line()?;
        }
    }
    Ok(())
}
