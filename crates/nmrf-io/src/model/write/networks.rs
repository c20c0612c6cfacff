//! Writes BIF and XMLBIF.

use std::borrow::Cow;
use std::io;

use nmrf_core::{Model, advance};
use quick_xml::escape::escape;

use super::labels::Labels;
use super::tables::Listing;
use super::uai::{self, probabilities};
use super::{Change, Out};
use crate::model::cycle::describe_cycle;

/// Checks that each variable is the last of exactly one table, its child, and not its own ancestor.
pub(super) fn check(model: &Model, changes: &mut Vec<Change>) -> Result<(), String> {
    const RULE: &str =
        "each variable must be the last of exactly one table, as in a Bayesian network";
    let mut tables = vec![0_usize; model.variable_count()];
    for (index, factor) in model.graph().factors().enumerate() {
        let child =
            factor.scope.last().ok_or_else(|| format!("{RULE}, and table {index} has none"))?;
        tables[*child] += 1;
    }
    if let Some(variable) = tables.iter().position(|&count| count != 1) {
        let name = model.variable_label(variable);
        return Err(format!("{RULE}, and `{name}` is the last of {}", tables[variable]));
    }
    if let Some(factors) = model.directed_cycle() {
        return Err(format!(
            "its tables form the directed cycle {}",
            describe_cycle(model, &factors)
        ));
    }
    if !model.is_bayesian_network() {
        changes.push(Change::NotBayesian);
    }
    uai::check(model, false, changes)
}

pub(super) fn spell_bif(name: &str) -> String {
    let spelled = name.replace(|letter: char| letter == '"' || letter.is_control(), "_");
    if spelled.is_empty() { "_".to_owned() } else { spelled }
}

pub(super) fn spell_xml(name: &str) -> String {
    let spelled = name.trim_ascii().replace(char::is_control, "_");
    if spelled.is_empty() { "_".to_owned() } else { spelled }
}

fn quoted(name: &str) -> Cow<'_, str> {
    let has_break = name.contains([' ', ',', '|', ';', '(', ')', '{', '}', '[', ']']);
    if has_break || name.contains("//") || name.contains("/*") {
        format!("\"{name}\"").into()
    } else {
        name.into()
    }
}

pub(super) fn write_bif(out: &mut Out, model: &Model, labels: &Labels) -> io::Result<()> {
    let name =
        |out: &mut Out, &variable: &usize| _ = out.text(&quoted(&labels.variables[variable]));
    let state =
        |out: &mut Out, (variable, state)| _ = out.text(&quoted(&labels.state(variable, state)));
    out.text("network unnamed {\n}\n");
    for (variable, &states) in model.domains().iter().enumerate() {
        name(out.text("variable "), &variable);
        out.text(" {\n  type discrete [ ").integer(states).text(" ] { ");
        out.joined((0..states).map(|own| (variable, own)), ", ", state)?
            .text(" };\n}")
            .end_line()?;
    }
    let mut listing = Listing::default();
    for factor in 0..model.factor_count() {
        let (child, parents) = model.graph().scope(factor).split_last().expect("it was checked");
        name(out.text("probability ( "), child);
        out.text(if parents.is_empty() { "" } else { " | " });
        out.joined(parents, ", ", name)?.text(" ) {").end_line()?;
        let mut tuple = vec![0; parents.len()];
        for row in listing.dense(model, factor).chunks(model.domains()[*child]) {
            if parents.is_empty() {
                out.text("  table ");
            } else {
                let states = parents.iter().copied().zip(tuple.iter().copied());
                out.text("  (").joined(states, ", ", state)?.text(") ");
            }
            probabilities(out, row, ", ")?.text(";").end_line()?;
            advance(&mut tuple, |position| model.domains()[parents[position]]);
        }
        out.text("}").end_line()?;
    }
    Ok(())
}

pub(super) fn write_xmlbif(out: &mut Out, model: &Model, labels: &Labels) -> io::Result<()> {
    let element = |out: &mut Out, tag: &str, name: &str| {
        out.display(format_args!("  <{tag}>{}</{tag}>", escape(name))).end_line()
    };
    out.text("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    out.text("<BIF VERSION=\"0.3\">\n<NETWORK>\n<NAME>unnamed</NAME>\n");
    for (variable, &states) in model.domains().iter().enumerate() {
        element(out.text("<VARIABLE TYPE=\"nature\">\n"), "NAME", &labels.variables[variable])?;
        (0..states)
            .try_for_each(|state| element(out, "OUTCOME", &labels.state(variable, state)))?;
        out.text("</VARIABLE>\n");
    }
    let mut listing = Listing::default();
    for factor in 0..model.factor_count() {
        let (&child, parents) = model.graph().scope(factor).split_last().expect("it was checked");
        element(out.text("<DEFINITION>\n"), "FOR", &labels.variables[child])?;
        parents.iter().try_for_each(|&parent| element(out, "GIVEN", &labels.variables[parent]))?;
        out.text("  <TABLE>\n");
        for row in listing.dense(model, factor).chunks(model.domains()[child]) {
            probabilities(out.text("    "), row, " ")?.end_line()?;
        }
        out.text("  </TABLE>\n</DEFINITION>\n");
    }
    out.text("</NETWORK>\n</BIF>").end_line()
}
