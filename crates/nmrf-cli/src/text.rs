//! The output for people that all commands share.

use std::fmt::Display;
use std::io::{self, Write};

use nmrf::mwss::Method;
use nmrf::{Budget, Evidence, Model, Number, Objective, Outcome, Sense, Status};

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

/// Why a solver may have returned without a proof.
#[derive(Clone, Copy)]
pub enum Ending {
    /// It is exact, or its budget ran out.
    Stopped,
    /// One of the papers' methods went as far as it can.
    Stalled,
}

impl Ending {
    /// For a `method` that has just returned.
    pub fn of(method: Method, budget: &Budget) -> Self {
        if method == Method::Auto || budget.is_exhausted() { Self::Stopped } else { Self::Stalled }
    }
}

/// The status in words.
pub fn status(out: &mut impl Write, status: Status, ending: Ending) -> io::Result<()> {
    let meaning = match (status, ending) {
        (Status::Optimal, _) => "proved that nothing is better",
        (Status::Infeasible, _) => "proved that there is no solution",
        (Status::Feasible, Ending::Stopped) => "stopped before proving that nothing is better",
        (Status::Unknown, Ending::Stopped) => "stopped before finding a solution",
        (Status::Feasible, Ending::Stalled) => {
            "this method leaves a gap here; --method auto is exact"
        }
        (Status::Unknown, Ending::Stalled) => {
            "this method finds no solution here; --method auto is exact"
        }
    };
    field(out, "Status", format_args!("{status}: {meaning}"))
}

/// The probability, cost or value of the assignment of an `outcome`.
pub fn worth<S>(
    out: &mut impl Write,
    (model, evidence): (&Model, &Evidence),
    outcome: &Outcome<S>,
) -> io::Result<()> {
    let objective = model.objective();
    match outcome.value() {
        Some(score) if objective != Objective::LogProduct => {
            let label = if objective.sense() == Sense::Min { "Cost" } else { "Value" };
            field(out, label, value(objective, score))
        }
        Some(log) => {
            let meaning =
                match (model.is_bayesian_network() && log.to_f64() <= 0.0, evidence.is_empty()) {
                    (true, true) => "",
                    (true, false) => " (jointly with the evidence)",
                    (false, _) => " (not normalised: the product of all factors)",
                };
            field(out, "Probability", exponential(log.to_f64()) + meaning)?;
            field(out, "Natural log", number(log))
        }
        None if objective == Objective::LogProduct && outcome.status() == Status::Infeasible => {
            let given = if evidence.is_empty() { "" } else { " that agrees with the evidence" };
            field(out, "Probability", format_args!("0 for every assignment{given}"))
        }
        None => Ok(()),
    }
}

/// The value that `score` stands for.
pub fn value(objective: Objective, score: Number) -> String {
    match score {
        Number::Integer(_) => objective.display(score).to_string(),
        Number::Real(_) => number(objective.value(score)),
    }
}

/// The bound if it has not been met, the route and the times. A graph has no `objective`.
pub fn effort<S>(
    out: &mut impl Write,
    objective: Option<Objective>,
    outcome: &Outcome<S>,
    seconds: Seconds,
) -> io::Result<()> {
    let terms = objective.unwrap_or_default();
    let own = |score| terms.value(score).to_f64();
    match (outcome.value(), outcome.bound()) {
        _ if outcome.status() == Status::Optimal => {}
        (Some(score), Some(bound)) => {
            let gap = gap(objective, own(score), own(bound));
            field(out, "Bound", format_args!("{} (gap {gap})", value(terms, bound)))?;
        }
        (None, Some(bound)) => field(out, "Bound", value(terms, bound))?,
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

/// The distance from `value` to `bound`, as a percentage of `max(1, |value|)`. For a graph, which
/// has no `objective` and whose weights may be of any scale, it is one of `|value|`.
pub fn gap(objective: Option<Objective>, value: f64, bound: f64) -> String {
    let least = if objective.is_some() { 1.0 } else { 0.0 };
    let percent =
        if bound == value { 0.0 } else { 100.0 * (bound - value).abs() / value.abs().max(least) };
    if percent.is_infinite() {
        "infinite".to_owned()
    } else if percent == 0.0 || percent >= 0.01 {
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
    fn the_gap_of_a_graph_does_not_depend_on_the_scale_of_its_weights() {
        let pairs = [(2.0, 2.5), (2e-9, 2.5e-9), (0.0, 0.0), (0.0, 1.0)];
        let gaps = pairs.map(|(value, bound)| super::gap(None, value, bound));
        assert_eq!(gaps, ["25.00%", "25.00%", "0.00%", "infinite"]);
        assert_eq!(super::gap(Some(Default::default()), 0.0, 0.25), "25.00%");
    }

    #[test]
    fn exponentials_keep_six_digits_at_any_size() {
        let logs = [0.0, 0.198_f64.ln(), 9_f64.ln(), 1e-5_f64.ln(), -1000.0, 3000.0];
        assert_eq!(
            logs.map(super::exponential),
            ["1.00000", "0.198000", "9.00000", "1.00000e-5", "5.07596e-435", "7.64620e1302"]
        );
    }
}
