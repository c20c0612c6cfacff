//! The evidence files of the UAI competitions, which come in two layouts.
//!
//! A *sample* is a count and that many pairs of a variable and a state. A file is either one
//! sample (2008, 2014 and later), or a number of samples and then each of them (2010, 2011).

use std::io::Read;
use std::path::Path;

use nmrf_core::{Evidence, Model};

use crate::text::Scanner;
use crate::{Error, ErrorKind, input};

/// Reads a UAI evidence file of any edition, and returns its samples, of which there is at least one.
///
/// The file is decompressed if its name ends in `.gz`, `.xz` or `.bz2`. `-` is standard input.
///
/// # Errors
/// If the input cannot be read, is malformed or passes a limit. The error has its name and line.
pub fn read_evidence(path: impl AsRef<Path>, model: &Model) -> Result<Vec<Evidence>, Error> {
    read(input::open(path.as_ref())?, model)
}

/// Like [`read_evidence`], from uncompressed text. `name` stands in messages.
///
/// # Errors
/// If the input cannot be read, is malformed or passes a limit. The error has its name and line.
pub fn read_evidence_from(
    reader: impl Read,
    name: &str,
    model: &Model,
) -> Result<Vec<Evidence>, Error> {
    read(input::stream(reader, name), model)
}

/// A number of a file, and its line.
#[derive(Clone, Copy)]
pub(super) struct Token {
    pub value: usize,
    pub line: usize,
}

fn read(mut scanner: Scanner, model: &Model) -> Result<Vec<Evidence>, Error> {
    scanner.allow_comments(b'#');
    let mut tokens = Vec::new();
    while scanner.skip_space()?.is_some() {
        let value = scanner.integer("a count, or the index of a variable or a state")?;
        tokens.push(Token { value, line: scanner.line() });
        // A number may come to be a sample, or half of an observation.
        scanner.fit(tokens.len() * 64)?;
    }
    let Some((&count, rest)) = tokens.split_first() else {
        scanner.word()?;
        return Err(scanner.unexpected("a count, which is 0 for no evidence"));
    };
    let observe = |pairs: &[Token]| {
        let mut evidence = Evidence::new();
        for pair in pairs.chunks(2) {
            let observed = evidence.observe(model, pair[0].value, pair[1].value);
            observed.map_err(|error| scanner.error_at(pair[0].line, error))?;
        }
        Ok(evidence)
    };
    let samples = split(count, rest).ok_or_else(|| {
        let kind = ErrorKind::Invalid(format!(
            "the count {} does not match the numbers after it: expected that many pairs of a \
             variable and a state, or that many samples that are each a count and its pairs",
            count.value
        ));
        scanner.error_at(count.line, kind)
    })?;
    samples.into_iter().map(observe).collect()
}

/// The pairs of each sample, given the file's first number and the others.
fn split(count: Token, rest: &[Token]) -> Option<Vec<&[Token]>> {
    let alone = rest.first().is_none_or(|next| next.line > count.line);
    if count.value == 0 && alone {
        // Published files switch their evidence off by zeroing the count and leaving the pairs.
        return Some(vec![&[]]);
    }
    let single = count.value.checked_mul(2) == Some(rest.len());
    let second_line = rest.iter().take_while(|token| token.line == rest[0].line).count();
    match split_samples(count.value, rest) {
        Some(samples) if !single || (alone && second_line % 2 == 1) => Some(samples),
        _ => single.then(|| vec![rest]),
    }
}

fn split_samples(count: usize, mut rest: &[Token]) -> Option<Vec<&[Token]>> {
    let mut samples = Vec::new();
    for _ in 0..count {
        let (observed, after) = rest.split_first()?;
        let pairs;
        (pairs, rest) = after.split_at_checked(observed.value.checked_mul(2)?)?;
        samples.push(pairs);
    }
    rest.is_empty().then_some(samples)
}
