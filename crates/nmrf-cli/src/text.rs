//! The output for people that all commands share.

use std::fmt::Display;
use std::io::{self, Write};

use nmrf::{Model, Number, Objective, Outcome, Sense, Status};

use crate::solve_args::Seconds;

/// One line of a summary, with its label in a column.
pub fn field(out: &mut impl Write, label: &str, value: impl Display) -> io::Result<()> {
    writeln!(out, "{label:<12} {value}")
}

/// The heading of a sample of evidence, if there are several.
pub fn sample(out: &mut impl Write, index: usize, count: usize) -> io::Result<()> {
    let gap = if index > 0 { "\n" } else { "" };
    if count > 1 { writeln!(out, "{gap}Sample {} of {count}", index + 1) } else { Ok(()) }
}

/// Variables with their states, as `--observe` takes them.
pub fn states(model: &Model, states: impl Iterator<Item = (usize, usize)>) -> String {
    let pair = |(variable, state)| {
        format!("{}={}", model.variable_label(variable), model.state_label(variable, state))
    };
    Vec::from_iter(states.map(pair)).join(", ")
}

/// The status in words.
pub fn status(out: &mut impl Write, status: Status) -> io::Result<()> {
    let meaning = match status {
        Status::Optimal => "proved that nothing is better",
        Status::Feasible => "stopped before proving that nothing is better",
        Status::Infeasible => "proved that there is no solution",
        Status::Unknown => "stopped before finding a solution",
    };
    field(out, "Status", format_args!("{status}: {meaning}"))
}

/// The value of a solution with this `score`, if there is one, of a model that sums costs or rewards.
pub fn sum(out: &mut impl Write, objective: Objective, score: Option<Number>) -> io::Result<()> {
    let label = if objective.sense() == Sense::Min { "Cost" } else { "Value" };
    score.map_or(Ok(()), |score| field(out, label, value(objective, score)))
}

/// The value that `score` stands for.
pub fn value(objective: Objective, score: Number) -> String {
    match score {
        Number::Integer(_) => objective.display(score).to_string(),
        Number::Real(_) => number(objective.value(score)),
    }
}

/// The bound if it has not been met, the route and the times.
pub fn effort<S>(out: &mut impl Write, outcome: &Outcome<S>, seconds: Seconds) -> io::Result<()> {
    effort_in_terms_of(out, Objective::default(), outcome, seconds)
}

/// Like [`effort`], with the bound as the value that it stands for.
pub fn effort_in_terms_of<S>(
    out: &mut impl Write,
    objective: Objective,
    outcome: &Outcome<S>,
    seconds: Seconds,
) -> io::Result<()> {
    let own = |score| objective.value(score).to_f64();
    match (outcome.value(), outcome.bound()) {
        _ if outcome.status() == Status::Optimal => {}
        (Some(score), Some(bound)) => {
            field(
                out,
                "Bound",
                format_args!("{} (gap {})", value(objective, bound), gap(own(score), own(bound))),
            )?;
        }
        (None, Some(bound)) => field(out, "Bound", value(objective, bound))?,
        (_, None) => {}
    }
    if !outcome.route().is_empty() {
        field(
            out,
            "Route",
            outcome.route().iter().map(|stage| stage.name()).collect::<Vec<_>>().join(" > "),
        )?;
    }
    times(out, seconds)
}

pub fn times(out: &mut impl Write, seconds: Seconds) -> io::Result<()> {
    field(
        out,
        "Time",
        format_args!("{} reading, {} solving", duration(seconds.read), duration(seconds.solve)),
    )
}

pub fn number(number: Number) -> String {
    match number {
        Number::Integer(value) => value.to_string(),
        Number::Real(value) if value == 0.0 || (1e-3..1e15).contains(&value.abs()) => {
            format!("{value:.6}")
        }
        Number::Real(value) => format!("{value:.6e}"),
    }
}

/// The distance from `value` to `bound`, as a percentage of `max(1, |value|)`.
pub fn gap(value: f64, bound: f64) -> String {
    let percent = 100.0 * (bound - value).abs() / value.abs().max(1.0);
    if percent == 0.0 || percent >= 0.01 {
        format!("{percent:.2}%")
    } else {
        format!("{percent:.1e}%")
    }
}

/// The number whose natural logarithm is `log`, even where a float cannot hold it.
pub fn exponential(log: f64) -> String {
    let decimal = log / std::f64::consts::LN_10;
    if (-3.0..6.0).contains(&decimal) {
        return format!("{:.*}", (5.0 - decimal.floor()) as usize, log.exp());
    }
    // Rounding the mantissa may carry into the exponent.
    let exponent = (decimal + 2e-7).floor();
    format!("{:.5}e{exponent}", 10_f64.powf(decimal - exponent))
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", 1e3 * seconds) } else { format!("{seconds:.2} s") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn exponentials_keep_six_digits_at_any_size() {
        let logs = [0.0, 0.198_f64.ln(), 9_f64.ln(), 1e-5_f64.ln(), -1000.0, 3000.0];
        assert_eq!(
            logs.map(super::exponential),
            ["1.00000", "0.198000", "9.00000", "1.00000e-5", "5.07596e-435", "7.64620e1302"]
        );
    }
}
