//! Names as pgmpy and bnlearn write them: without quotes, whatever letters they have.
//!
//! Such a name is what stands between two commas. It is read so only where the words of BIF's
//! grammar do not fit, since that grammar also lets spaces separate names.

use nmrf_core::Model;

use super::lexer::{Lexer, Token, is_plain};
use crate::Error;
use crate::model::names::StateIndex;
use crate::text::{Scanner, is_space};

/// The states of a variable, as they stand between the commas of its list.
pub(super) struct Listed {
    pub names: Vec<String>,
    /// Whether some of them are not single words.
    pub is_loose: bool,
}

/// Reads `count` states and the `}` after them. Nothing is read unless commas separate that many,
/// and words would not be the better reading.
pub(super) fn read_states(scanner: &mut Scanner, count: usize) -> Result<Option<Listed>, Error> {
    let Some(end) = end_of_list(scanner)? else { return Ok(None) };
    let Ok(text) = str::from_utf8(&scanner.ahead()[..end]) else { return Ok(None) };
    let mut pieces = split(text, false);
    if pieces.len() > count {
        pieces = split(text, true);
    }
    if pieces.len() > count {
        pieces.retain(|piece| !piece.is_empty());
    }
    if pieces.len() != count || pieces.iter().any(|piece| piece.contains('\n')) {
        return Ok(None);
    }
    let is_loose = !pieces.iter().all(|piece| is_plain(piece.as_bytes()));
    // Beside a state without a name, one of two words would make the number of words fit by chance.
    if is_loose
        && !pieces.contains(&"")
        && count_words(scanner, &scanner.ahead()[..=end]) == Some(count)
    {
        return Ok(None);
    }
    let names = pieces.into_iter().map(|piece| unquoted(piece).to_owned()).collect();
    scanner.take(end + 1);
    Ok(Some(Listed { names, is_loose }))
}

/// The offset of the `}` that closes a list, if a `;` follows it.
fn end_of_list(scanner: &mut Scanner) -> Result<Option<usize>, Error> {
    let (mut cursor, mut depth) = (Cursor::default(), 0_usize);
    let closes = |byte| {
        match byte {
            _ if cursor.is_quoted(byte) => {}
            b'{' => depth += 1,
            b'}' if depth == 0 => return true,
            b'}' => depth -= 1,
            _ => {}
        }
        false
    };
    let Some(end) = scanner.find(0, closes)? else { return Ok(None) };
    Ok(if is_next(scanner, end + 1, b';')? { Some(end) } else { None })
}

/// Whether `mark` is the first byte from `offset` on that is no space.
fn is_next(scanner: &mut Scanner, offset: usize, mark: u8) -> Result<bool, Error> {
    Ok(scanner.find(offset, |byte| !is_space(byte))?.is_some_and(|at| scanner.ahead()[at] == mark))
}

/// A place in a list of names. Only a quote at the start of a name opens anything.
#[derive(Clone, Copy, Default, PartialEq)]
enum Cursor {
    #[default]
    BeforeName,
    InQuotes,
    InName,
}

impl Cursor {
    /// Moves past `byte`, and says whether it stands within quotes.
    #[inline]
    fn is_quoted(&mut self, byte: u8) -> bool {
        *self = match (*self, byte) {
            (Self::InQuotes, b'"' | b'\n') => Self::InName,
            (Self::InQuotes, _) | (Self::BeforeName, b'"') => Self::InQuotes,
            (_, b',') => Self::BeforeName,
            (cursor, _) if is_space(byte) => cursor,
            _ => Self::InName,
        };
        *self == Self::InQuotes
    }
}

/// What stands between the commas. With `has_intervals`, those of `(0, 5]` and the like do not count.
fn split(text: &str, has_intervals: bool) -> Vec<&str> {
    let (mut pieces, mut start, mut cursor) = (Vec::new(), 0, Cursor::default());
    for (at, byte) in text.bytes().enumerate() {
        if cursor.is_quoted(byte) || byte != b',' {
            continue;
        }
        let piece = text[start..at].trim_ascii();
        let is_open = piece.starts_with(['(', '[', ']']) && !piece[1..].contains([')', ']', '[']);
        if !(has_intervals && is_open) {
            pieces.push(piece);
            start = at + 1;
        }
    }
    pieces.push(text[start..].trim_ascii());
    pieces
}

fn unquoted(name: &str) -> &str {
    name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(name)
}

/// The number of words in `text`, if it has nothing else but a last mark.
fn count_words(scanner: &Scanner, text: &[u8]) -> Option<usize> {
    let (mut lexer, mut count) = (Lexer { scanner: scanner.replay(text, 1) }, 0);
    loop {
        match lexer.next().ok()? {
            Token::Word => count += 1,
            Token::Mark(_) if lexer.scanner.offset() == text.len() as u64 => return Some(count),
            _ => return None,
        }
    }
}

/// Reads the name of a variable that is not one word, and the `{` after it on the same line.
pub(super) fn read_variable_name(scanner: &mut Scanner) -> Result<Option<String>, Error> {
    let Some(end) = scanner.find(0, |byte| byte == b'{' || byte == b'\n')? else { return Ok(None) };
    let Ok(text) = str::from_utf8(&scanner.ahead()[..=end]) else { return Ok(None) };
    let Some(name) = text.strip_suffix('{').map(str::trim_ascii) else { return Ok(None) };
    if name.is_empty()
        || name.starts_with('"')
        || is_plain(name.as_bytes())
        || name.contains("/*")
        || name.contains("//")
        || count_words(scanner, text.as_bytes()) == Some(1)
    {
        return Ok(None);
    }
    let name = name.to_owned();
    scanner.take(end + 1);
    Ok(Some(name))
}

/// Reads `child | parent, parent )` before a `{`, if all that are named on this line are declared.
pub(super) fn read_head(
    scanner: &mut Scanner,
    model: &Model,
) -> Result<Option<Vec<String>>, Error> {
    let Some(end) = scanner.find(0, |byte| byte == b'{' || byte == b'\n')? else { return Ok(None) };
    let Ok(text) = str::from_utf8(&scanner.ahead()[..end]) else { return Ok(None) };
    let Some(text) = text.trim_ascii_end().strip_suffix(')') else { return Ok(None) };
    let pieces = match text.split_once('|') {
        Some((child, parents)) => [vec![child.trim_ascii()], split(parents, false)].concat(),
        None => vec![text.trim_ascii()],
    };
    let head: Vec<String> = pieces.into_iter().map(|piece| unquoted(piece).to_owned()).collect();
    if head.iter().any(|name| model.find_variable(name).is_none()) {
        return Ok(None);
    }
    let length = text.len() + 1;
    scanner.take(length);
    Ok(Some(head))
}

/// A variable whose states are not all single words.
pub(super) struct Loose<'a> {
    pub variable: usize,
    pub states: &'a [String],
    /// The length of the longest.
    pub longest: usize,
}

impl Loose<'_> {
    /// Reads the longest of the states that stands at the cursor of a row's label, before `closing`.
    pub fn read_state(
        &self,
        scanner: &mut Scanner,
        index: &mut StateIndex,
        closing: u8,
    ) -> Result<Option<usize>, Error> {
        scanner.skip_while(is_space)?;
        let (mut found, mut end) = (None, 0);
        while let Some(byte) = scanner.peek(end)? {
            if byte == closing {
                let name = scanner.ahead()[..end].trim_ascii_end();
                if let Some(state) = index.find(self.variable, self.states, name, 0) {
                    found = Some((state, end));
                }
            }
            if end >= self.longest && !is_space(byte) {
                break;
            }
            end += 1;
        }
        let Some((state, end)) = found else { return Ok(None) };
        scanner.take(end);
        Ok(Some(state))
    }
}
