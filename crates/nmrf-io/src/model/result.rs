//! Reads assignments back from a UAI result file.

use std::path::Path;

use nmrf_core::Model;

use crate::text::Scanner;
use crate::{Error, input};

/// Reads the assignments of `model` in a file as [`write_mpe`](crate::write_mpe) writes it. There is at least one.
///
/// The file is decompressed if its name ends in `.gz` or `.xz`. `-` is standard input.
///
/// # Errors
/// If the input cannot be read, is malformed or passes a limit. The error has its name and line.
pub fn read_mpe(path: impl AsRef<Path>, model: &Model) -> Result<Vec<Vec<usize>>, Error> {
    let mut scanner = input::open(path.as_ref())?;
    scanner.allow_comments(b'#');
    let task = scanner.word()?;
    if !task.eq_ignore_ascii_case(b"MPE") && !task.eq_ignore_ascii_case(b"MAP") {
        return Err(scanner.unexpected("the word MPE, which begins a UAI result file"));
    }
    // Each number with its line.
    let mut tokens = Vec::new();
    while tokens.is_empty() || scanner.skip_space()?.is_some() {
        tokens.push((scanner.integer("a count, or the index of a state")?, scanner.line()));
        scanner.fit(size_of_val(&tokens[..]))?;
    }
    let length = model.variable_count() + 1;
    let is_counted = tokens[0].0.checked_mul(length) == Some(tokens.len() - 1) && tokens.len() > 1;
    let rows = if is_counted { tokens[1..].chunks(length).collect() } else { vec![&tokens[..]] };
    rows.into_iter().map(|row| assignment(&scanner, row, model)).collect()
}

fn assignment(
    scanner: &Scanner,
    row: &[(usize, usize)],
    model: &Model,
) -> Result<Vec<usize>, Error> {
    let (&(length, line), states) = row.split_first().expect("a row has its length");
    let count = model.variable_count();
    if length != count || states.len() != count {
        let message = format!(
            "expected the model's number of variables, {count}, and a state for each; found {length} and {} states",
            states.len()
        );
        return Err(scanner.error_at(line, crate::ErrorKind::Invalid(message)));
    }
    let check = |(variable, &(state, line))| {
        model.check_state(variable, state).map_err(|error| scanner.error_at(line, error))?;
        Ok(state)
    };
    states.iter().enumerate().map(check).collect()
}
