//! Marginals for people: a bar for each state, and how far they can be trusted.

use std::io::{self, Write};

use nmrf::{Accuracy, Convergence, Evidence, Inference, Marginals, Model, Number};

use super::status;
use crate::text;

/// The characters of a full bar.
const BAR: usize = 24;
/// The rows that are shown of a model without names.
const MOST_ROWS: usize = 200;

pub fn describe(
    out: &mut impl Write,
    model: &Model,
    evidence: &Evidence,
    found: &Inference,
    epsilon: f64,
) -> io::Result<()> {
    let Some(marginals) = &found.posterior.marginals else {
        let cause = if evidence.is_empty() { "every assignment is" } else { "the evidence is" };
        return text::field(
            out,
            "Status",
            format_args!("infeasible: {cause} impossible, so there are no marginals"),
        );
    };
    if model.variable_count() > 0 {
        list(out, model, evidence, marginals)?;
        writeln!(out)?;
    }
    let (status, log_z) = (status(found), found.posterior.log_z);
    match found.accuracy {
        Accuracy::Exact => text::field(out, "Status", "exact: by junction tree")?,
        Accuracy::BeliefPropagation { convergence, instead_of } => {
            text::field(
                out,
                "Status",
                format_args!("{status}: by belief propagation, {}", ending(convergence)),
            )?;
            if let Some(reason) = instead_of.filter(|_| !convergence.is_exact) {
                text::field(out, "Reason", reason)?;
            }
        }
        Accuracy::Bethe { interval: [low, high] } => {
            let is_wide = high - low > epsilon;
            let point = if is_wide { "best point found" } else { "global optimum" };
            text::field(
                out,
                "Status",
                format_args!("approximate: by the {point} of the Bethe free energy"),
            )?;
            let caveat = if is_wide { " (stopped before reaching epsilon)" } else { "" };
            let digits = (2.0 - (high - low).log10()).clamp(6.0, 9.0);
            let (unit, digits) = (10_f64.powf(digits.floor()), digits as usize);
            let [low, high] = [(low * unit).floor() / unit, (high * unit).ceil() / unit];
            text::field(
                out,
                "log Z_B",
                format_args!("from {low:.digits$} to {high:.digits$}{caveat}"),
            )?;
            return text::field(
                out,
                "Guarantee",
                "covers log Z_B only, not log Z or the marginals",
            );
        }
    }
    let estimate = if found.is_exact() { "" } else { " (the Bethe estimate)" };
    if !evidence.is_empty() && model.is_bayesian_network() {
        text::field(out, "P(evidence)", text::exponential(log_z) + estimate)?;
    }
    // The tables of a Bayesian network add up to one only as far as their digits go.
    let shown = if log_z.abs() < 5e-7 { 0.0 } else { log_z };
    text::field(out, "log Z", text::number(Number::Real(shown)) + estimate)
}

fn ending(Convergence { converged, is_exact, residual, updates, .. }: Convergence) -> String {
    if is_exact {
        "on a model without cycles".to_owned()
    } else if converged {
        format!("which converged after {updates} updates but has no guarantee")
    } else if residual.is_finite() {
        format!(
            "which did not converge in {updates} updates (residual {residual:.1e}); --damping may help"
        )
    } else {
        "which did not converge: it was stopped in its first sweep".to_owned()
    }
}

fn list(
    out: &mut impl Write,
    model: &Model,
    evidence: &Evidence,
    marginals: &Marginals,
) -> io::Result<()> {
    let rows = marginals.iter().enumerate().flat_map(|(variable, own)| {
        let is_shown =
            move |&state: &usize| evidence.state(variable).is_none_or(|own| own == state);
        (0..own.len())
            .filter(is_shown)
            .enumerate()
            .map(move |(row, state)| (variable, state, row == 0))
    });
    let shown = rows.clone().take(if model.has_names() { usize::MAX } else { MOST_ROWS });
    let labels = shown.map(|(variable, state, is_first)| {
        let name = if is_first { model.variable_label(variable) } else { String::new() };
        let mark = evidence.state(variable).map(|_| "(observed)".to_owned());
        let probability = marginals[variable][state];
        (
            [name, model.state_label(variable, state)],
            probability,
            mark.unwrap_or_else(|| bar(probability)),
        )
    });
    let (labels, titles) = (Vec::from_iter(labels), ["Variable", "State"]);
    let [first, second] = [0, 1].map(|column| {
        let widths = labels.iter().map(|(names, ..)| names[column].chars().count().min(40));
        widths.fold(titles[column].len(), usize::max)
    });
    writeln!(out, "{:<first$}  {:<second$}  Probability", titles[0], titles[1])?;
    for ([variable, state], probability, mark) in &labels {
        let number = match *probability {
            tiny if tiny > 0.0 && tiny < 1e-4 => format!("{tiny:.2e}"),
            other => format!("{other:.6}"),
        };
        writeln!(
            out,
            "{}",
            format!("{variable:<first$}  {state:<second$}  {number:<9}  {mark}").trim_end()
        )?;
    }
    match rows.count() - labels.len() {
        0 => Ok(()),
        rest => writeln!(out, "and {rest} more rows; --json and --output give all"),
    }
}

fn bar(probability: f64) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (probability * (8 * BAR) as f64).round() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}
