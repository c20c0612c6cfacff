//! The comments of pyAgrum's `MARKOV` files.
//!
//! Their scopes are in no particular order. That of a table stands only in a comment after its size,
//! as in `12 # {2, 0, 1}`, with the fastest variable first.

use crate::Error;
use crate::text::Scanner;

/// The line of the comment that pyAgrum puts after the number that was just read, if it is there.
pub(super) fn header_comment(scanner: &mut Scanner) -> Result<Option<usize>, Error> {
    if !scanner.line_goes_on()? || !scanner.is_at(b"#")? {
        return Ok(None);
    }
    let Some(end) = scanner.find(0, |byte| byte == b'\n')? else { return Ok(None) };
    let words =
        scanner.ahead()[1..end].split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_pyagrums = matches!(words.collect::<Vec<_>>()[..], [b"nbr", b"Nodes" | b"Factors"]);
    Ok(if is_pyagrums { Some(scanner.line()) } else { None })
}

/// The positions of `scope` from the fastest to the slowest, if the rest of this line gives them.
pub(super) fn commented_positions(
    scanner: &mut Scanner,
    scope: &[usize],
) -> Result<Option<Vec<usize>>, Error> {
    scanner.line_goes_on()?;
    let Some(end) = scanner.find(0, |byte| byte == b'\n')? else { return Ok(None) };
    Ok(parse_positions(&scanner.ahead()[..end], scope))
}

fn parse_positions(comment: &[u8], scope: &[usize]) -> Option<Vec<usize>> {
    let comment = str::from_utf8(comment).ok()?.strip_prefix('#')?.trim();
    let mut positions = Vec::new();
    for word in comment.strip_prefix('{')?.strip_suffix('}')?.split(',') {
        let variable: usize = word.trim().parse().ok()?;
        let position = scope.iter().position(|&other| other == variable)?;
        if positions.contains(&position) {
            return None;
        }
        positions.push(position);
    }
    if positions.len() == scope.len() { Some(positions) } else { None }
}
