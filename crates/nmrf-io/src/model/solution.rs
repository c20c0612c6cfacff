//! toulbar2's solution files.
//!
//! A solution has a word for each variable: the index of its state (`-w=1`), the state's name
//! (`-w=2`), or `VARIABLE=STATE` (`-w=3`). Several solutions have a line each.

use nmrf_core::Model;

use super::names::{implicit_state, parse_index, toulbar2_variable};
use crate::text::Scanner;
use crate::{Error, ErrorKind};

/// The solution with the best score. The file's first word has been read.
pub(super) fn read_best(scanner: &mut Scanner, model: &Model) -> Result<Vec<usize>, Error> {
    let first_line = scanner.line();
    let mut best = read_solution(scanner, model)?;
    let is_on_one_line = scanner.line() == first_line;
    let mut best_score = model.score(&best);
    while !scanner.word()?.is_empty() {
        let line = scanner.line();
        let solution = read_solution(scanner, model)?;
        if !is_on_one_line || scanner.line() != line {
            return Err(scanner.error_at(line, wrong_length(model)));
        }
        let score = model.score(&solution);
        if score >= best_score {
            (best, best_score) = (solution, score);
        }
    }
    Ok(best)
}

/// Reads a word for each variable, of which the first has been read, and the end of their line.
fn read_solution(scanner: &mut Scanner, model: &Model) -> Result<Vec<usize>, Error> {
    let mut states = vec![None; model.variable_count()];
    for position in 0..states.len() {
        if position > 0 {
            scanner.word()?;
        }
        if scanner.last_word().is_empty() {
            return Err(scanner.error(wrong_length(model)));
        }
        let (variable, state) = interpret(scanner, model, position)?;
        if states[variable].replace(state).is_some() {
            let name = model.variable_label(variable);
            return Err(scanner.invalid(format!("`{name}` is given a state twice")));
        }
    }
    // A model without variables has no use for the word that has been read.
    let is_too_long = if states.is_empty() {
        !scanner.last_word().is_empty()
    } else {
        scanner.line_goes_on()? && !scanner.is_at(b"#")?
    };
    if is_too_long {
        return Err(scanner.error(wrong_length(model)));
    }
    Ok(states.into_iter().flatten().collect())
}

/// The variable and the state that the word just read stands for, at this `position` in a solution.
fn interpret(
    scanner: &mut Scanner,
    model: &Model,
    position: usize,
) -> Result<(usize, usize), Error> {
    let word = scanner.name()?;
    let name = || model.variable_label(position);
    let state = match parse_index(word.as_bytes()) {
        Some(_) if has_misleading_names(model, position) => {
            return Err(scanner.invalid(format!(
                "the states of `{}` are named by numbers, so `{word}` may be a name or an index; \
                 write VARIABLE=STATE for names, or start the file with `MPE` and the number of \
                 variables for indices",
                name()
            )));
        }
        Some(index) => Some(index).filter(|&index| index < model.domains()[position]),
        None => find_state(model, position, &word),
    };
    if let Some(state) = state {
        return Ok((position, state));
    }
    // Names may contain `=` themselves.
    for (at, _) in word.match_indices('=') {
        let (label, state) = (&word[..at], &word[at + 1..]);
        let variable =
            toulbar2_variable(model, label.as_bytes()).or_else(|| model.variable_by_label(label));
        if let Some(variable) = variable
            && let Some(state) = find_state(model, variable, state)
        {
            return Ok((variable, state));
        }
    }
    let task = if position == 0 { "the word MPE, " } else { "" };
    Err(scanner.unexpected(format!("{task}a state of variable `{}`, or VARIABLE=STATE", name())))
}

fn find_state(model: &Model, variable: usize, label: &str) -> Option<usize> {
    implicit_state(model, variable, label.as_bytes())
        .or_else(|| model.state_by_label(variable, label))
}

/// Whether the name of some state is a number without a sign, and not the state's own index.
fn has_misleading_names(model: &Model, variable: usize) -> bool {
    let names = model.state_names(variable).unwrap_or_default();
    names.iter().enumerate().any(|(state, name)| {
        name.starts_with(|letter: char| letter.is_ascii_digit())
            && name.parse().is_ok_and(|number: f64| number != state as f64)
    })
}

fn wrong_length(model: &Model) -> ErrorKind {
    ErrorKind::Invalid(format!(
        "expected a state for each of the model's {} variables, or a UAI result file, which starts \
         with the word MPE",
        model.variable_count()
    ))
}
