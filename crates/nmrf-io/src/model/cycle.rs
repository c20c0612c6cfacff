//! Refuses a Bayesian network in which a variable is its own ancestor.

use nmrf_core::Model;

use crate::text::Scanner;
use crate::{Error, ErrorKind};

/// `lines` has the line of each factor. The error is at the one that closes the cycle.
pub(super) fn check_acyclic(
    scanner: &Scanner,
    model: &Model,
    lines: &[usize],
) -> Result<(), Error> {
    let Some(factors) = model.directed_cycle() else { return Ok(()) };
    let line = factors.iter().map(|&factor| lines[factor]).max().expect("a cycle has factors");
    Err(scanner.error_at(line, ErrorKind::Cycle { cycle: describe_cycle(model, &factors) }))
}

/// The children of the `factors` of a cycle, from parent to child and back to the first.
pub(super) fn describe_cycle(model: &Model, factors: &[usize]) -> String {
    const LONGEST: usize = 8;
    let child = |&factor: &usize| {
        let child = model.graph().scope(factor).last().expect("a factor of a cycle has a child");
        format!("`{}`", model.variable_label(*child).escape_debug())
    };
    let mut steps: Vec<String> = factors.iter().take(LONGEST).map(child).collect();
    if factors.len() > LONGEST {
        steps.push("...".to_owned());
    }
    steps.push(child(&factors[0]));
    steps.join(" -> ")
}
