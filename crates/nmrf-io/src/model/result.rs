//! Reads assignments back from a UAI result file, or from a solution file of toulbar2.

use std::path::Path;

use nmrf_core::Model;

use super::evidence::Token;
use super::solution;
use crate::text::Scanner;
use crate::{Error, ErrorKind, input};

/// The line after which a solver gives a better answer.
const BEGIN: &[u8] = b"-BEGIN-";

/// Reads assignments of `model`, of which there is at least one.
///
/// A UAI result file, as [`write_mpe`](crate::write_mpe) writes it, has one for each sample of
/// evidence, which is empty if the sample had no solution. Only what follows its last `-BEGIN-`
/// counts. A file that does not start with `MPE` or `MAP` is read as toulbar2 writes solutions, and
/// the best of those is returned.
///
/// The file is decompressed if its name ends in `.gz`, `.xz` or `.bz2`. `-` is standard input.
///
/// # Errors
/// If the input cannot be read, is malformed or passes a limit. The error has its name and line.
pub fn read_mpe(path: impl AsRef<Path>, model: &Model) -> Result<Vec<Vec<usize>>, Error> {
    let mut scanner = input::open(path.as_ref())?;
    scanner.allow_comments(b'#');
    let first = scanner.word()?;
    if !is_task(first) && !first.eq_ignore_ascii_case(BEGIN) {
        return Ok(vec![solution::read_best(&mut scanner, model)?]);
    }
    let tokens = read_last_answer(&mut scanner)?;
    let Some(rows) = counted_rows(&tokens, model.variable_count()) else {
        return Ok(vec![assignment(&scanner, &tokens, model)?]);
    };
    let read = |row: &[Token]| match row {
        [Token { value: 0, .. }] => Ok(Vec::new()),
        _ => assignment(&scanner, row, model),
    };
    rows.into_iter().map(read).collect()
}

/// The rows, if `tokens` are their number and then each of them: a whole assignment, or a lone 0.
fn counted_rows(tokens: &[Token], variables: usize) -> Option<Vec<&[Token]>> {
    // One assignment of zeros would also pass for as many empty rows.
    if tokens.len() <= variables + 1 {
        return None;
    }
    let mut rest = &tokens[1..];
    let mut rows = Vec::new();
    while let Some(length) = rest.first() {
        let states = if length.value == 0 { 0 } else { variables };
        rows.push(rest.split_off(..=states)?);
    }
    (rows.len() == tokens[0].value).then_some(rows)
}

fn is_task(word: &[u8]) -> bool {
    word.eq_ignore_ascii_case(b"MPE") || word.eq_ignore_ascii_case(b"MAP")
}

/// The numbers after the last `-BEGIN-`, of which there is at least one.
fn read_last_answer(scanner: &mut Scanner) -> Result<Vec<Token>, Error> {
    let mut tokens = Vec::new();
    loop {
        let word = scanner.word()?;
        if word.is_empty() && !tokens.is_empty() {
            return Ok(tokens);
        }
        if word.eq_ignore_ascii_case(BEGIN) {
            tokens.clear();
        } else if let Some(value) = str::from_utf8(word).ok().and_then(|word| word.parse().ok()) {
            tokens.push(Token { value, line: scanner.line() });
            scanner.fit(size_of_val(&tokens[..]))?;
        } else if !(tokens.is_empty() && is_task(word)) {
            return Err(scanner.unexpected("a count, or the index of a state"));
        }
    }
}

fn assignment(scanner: &Scanner, row: &[Token], model: &Model) -> Result<Vec<usize>, Error> {
    let (length, states) = row.split_first().expect("a row has its length");
    let count = model.variable_count();
    if length.value != count || states.len() != count {
        let message = format!(
            "expected the model's number of variables, {count}, and a state for each; found {} and {} states",
            length.value,
            states.len()
        );
        return Err(scanner.error_at(length.line, ErrorKind::Invalid(message)));
    }
    for (variable, state) in states.iter().enumerate() {
        model
            .check_state(variable, state.value)
            .map_err(|error| scanner.error_at(state.line, error))?;
    }
    Ok(states.iter().map(|state| state.value).collect())
}
