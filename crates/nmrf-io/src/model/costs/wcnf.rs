//! Weighted clauses, as the MaxSAT Evaluations write them: with a `p` line, or since 2022 without.

use nmrf_core::{Model, Sense, limits};

use super::{Costs, plain_whole};
use crate::text::{Scanner, Units};
use crate::{Error, ErrorKind};

const WEIGHT: &str = "the weight of a clause, which is not negative, or `h`";

/// What a `p` line declares.
#[derive(Clone, Copy)]
struct Header {
    variables: usize,
    clauses: usize,
    is_weighted: bool,
    /// The weight of a hard clause.
    top: Units,
}

pub(in crate::model) fn read(scanner: &mut Scanner) -> Result<Model, Error> {
    let header = match skip_comments(scanner)? {
        Some(b'p') => Some(read_header(scanner)?),
        Some(_) => None,
        // Only comments are the empty formula of 2022. A file with nothing is a mistake.
        None if scanner.first_comment().is_some() => None,
        None => {
            scanner.word()?;
            return Err(scanner.unexpected("a clause or a `p wcnf` line"));
        }
    };
    read_clauses(scanner, header)
}

/// Without a `p` line, nothing would tell the first literal of a clause from a weight.
pub(in crate::model) fn read_cnf(scanner: &mut Scanner) -> Result<Model, Error> {
    if skip_comments(scanner)? != Some(b'p') {
        scanner.word()?;
        return Err(
            scanner.unexpected("a `p cnf` line (or `--format wcnf`, if clauses have weights)")
        );
    }
    let header = read_header(scanner)?;
    read_clauses(scanner, Some(header))
}

fn read_clauses(scanner: &mut Scanner, header: Option<Header>) -> Result<Model, Error> {
    let (hard, top) = match header.map_or(Units::Whole(i128::MAX), |header| header.top) {
        Units::Whole(top) => (top, top as f64),
        Units::Fraction(top) => (top.ceil() as i128, top),
    };
    let mut costs = Costs::new(scanner, Sense::Min, 0, hard);
    let variables = header.map(|header| header.variables);
    costs.extend_variables(scanner, variables.unwrap_or(0))?;
    let (mut clause, mut count) = (Clause::default(), 0);
    // The first line that goes on after a 0, and whether the last one did.
    let (mut crowded_line, mut shares_line) = (None, false);
    while let Some(first) = skip_comments(scanner)? {
        let score = match first {
            b'%' => break,
            b'h' if scanner.word()?.len() > 1 => return Err(scanner.unexpected(WEIGHT)),
            b'h' => f64::NEG_INFINITY,
            _ if header.is_none_or(|header| header.is_weighted) => {
                read_weight(scanner, &costs, top)?
            }
            _ => -1.0,
        };
        clause.read(scanner, &mut costs, variables)?;
        let goes_on = number_follows(scanner)?;
        // Only a count of the clauses can confirm that a line holds several, and none is empty.
        if (goes_on && header.is_none()) || ((goes_on || shares_line) && clause.literals.is_empty())
        {
            return Err(scanner.error(zero_within_line()));
        }
        if goes_on && crowded_line.is_none() {
            crowded_line = Some(scanner.line());
        }
        shares_line = goes_on;
        clause.add(&mut costs, score).map_err(|kind| scanner.error(kind))?;
        count += 1;
    }
    skip_trailer(scanner)?;
    match (header, crowded_line) {
        (Some(header), Some(line)) if count > header.clauses => {
            Err(scanner.error_at(line, zero_within_line()))
        }
        (Some(header), _) if count != header.clauses => Err(scanner.invalid(format!(
            "the `p` line declares {} clauses, but the file lists {count}",
            header.clauses
        ))),
        _ => costs.finish(scanner, None),
    }
}

/// The score of a falsified clause. One that weighs `top` or more is hard.
#[inline(always)]
fn read_weight(scanner: &mut Scanner, costs: &Costs, top: f64) -> Result<f64, Error> {
    let weight = match plain_whole(scanner)? {
        Some(whole) => Units::Whole(whole),
        None => parse_weight(scanner.word()?).ok_or_else(|| scanner.unexpected(WEIGHT))?,
    };
    match weight {
        Units::Fraction(weight) if weight >= top => Ok(f64::NEG_INFINITY),
        _ => costs.score(weight).map_err(|kind| scanner.error(kind)),
    }
}

fn parse_weight(word: &[u8]) -> Option<Units> {
    Units::parse(word, 0).filter(|weight| match *weight {
        Units::Whole(weight) => weight >= 0,
        Units::Fraction(weight) => weight.is_sign_positive(),
    })
}

/// Whether a number is next on this line.
#[inline(always)]
fn number_follows(scanner: &mut Scanner) -> Result<bool, Error> {
    if let [b'\n', ..] = scanner.ahead() {
        return Ok(false);
    }
    Ok(scanner.line_goes_on()? && scanner.peek(0)?.is_some_and(super::lexer::starts_number))
}

fn zero_within_line() -> ErrorKind {
    ErrorKind::Invalid(
        "this line goes on after a 0, which ends a clause; variables are numbered from 1"
            .to_owned(),
    )
}

/// SATLIB's files end with the lines `%` and `0`.
fn skip_trailer(scanner: &mut Scanner) -> Result<(), Error> {
    for allowed in [b"%", b"0"] {
        if skip_comments(scanner)?.is_some() && scanner.word()? != allowed {
            return Err(scanner.unexpected("only `%` and `0` after the last clause"));
        }
    }
    if skip_comments(scanner)?.is_some() {
        scanner.word()?;
        return Err(scanner.unexpected("the end of the file after `%` and `0`"));
    }
    Ok(())
}

/// Moves to the next word that is no comment, and returns its first byte in lower case.
#[inline(always)]
fn skip_comments(scanner: &mut Scanner) -> Result<Option<u8>, Error> {
    loop {
        match scanner.skip_space()? {
            Some(b'c' | b'C') => scanner.skip_comment()?,
            first => return Ok(first.map(|byte| byte.to_ascii_lowercase())),
        }
    }
}

fn read_header(scanner: &mut Scanner) -> Result<Header, Error> {
    let is_weighted = match scanner.field()?.len() == 1 {
        true if scanner.field()?.eq_ignore_ascii_case(b"wcnf") => true,
        true if scanner.last_word().eq_ignore_ascii_case(b"cnf") => false,
        _ => return Err(scanner.unexpected("`p wcnf` or `p cnf`")),
    };
    let variables = scanner.integer_field("the number of variables")?;
    let clauses = scanner.integer_field("the number of clauses")?;
    scanner.within("factors", clauses, limits::FACTORS)?;
    scanner.fit(clauses * size_of::<u64>())?;
    let mut top = Units::Whole(i128::MAX);
    if is_weighted && scanner.line_goes_on()? {
        // A top that has saturated would not compare exactly with the weights.
        top = parse_weight(scanner.field()?)
            .filter(|&listed| listed != top)
            .ok_or_else(|| scanner.unexpected("the weight of a hard clause, below 2^127"))?;
    }
    if scanner.line_goes_on()? {
        scanner.end_line()?;
    }
    Ok(Header { variables, clauses, is_weighted, top })
}

#[derive(Default)]
struct Clause {
    /// Each variable, and the state in which its literal is false.
    literals: Vec<(usize, usize)>,
    scope: Vec<usize>,
}

impl Clause {
    /// Reads literals up to the closing 0. Without `declared` variables, they add their own.
    fn read(
        &mut self,
        scanner: &mut Scanner,
        costs: &mut Costs,
        declared: Option<usize>,
    ) -> Result<(), Error> {
        self.literals.clear();
        loop {
            let (is_negated, number) = scanner.signed("a literal, or 0 to end the clause")?;
            if number == 0 {
                return Ok(());
            }
            if number > costs.model.variable_count() {
                if let Some(count) = declared {
                    return Err(scanner.unexpected(format!("a literal of {count} variables")));
                }
                costs.extend_variables(scanner, number)?;
            }
            self.literals.push((number - 1, usize::from(is_negated)));
            scanner.fit(self.literals.len() * 64)?;
        }
    }

    /// Adds the function that scores `score` on the one tuple that falsifies the clause.
    fn add(&mut self, costs: &mut Costs, score: f64) -> Result<(), ErrorKind> {
        if !self.literals.is_sorted_by(|one, next| one.0 < next.0) {
            self.literals.sort_unstable();
            self.literals.dedup();
            if self.literals.windows(2).any(|pair| pair[0].0 == pair[1].0) {
                return Ok(());
            }
        }
        self.scope.clear();
        self.scope.extend(self.literals.iter().map(|literal| literal.0));
        costs.tuples.extend(self.literals.iter().map(|literal| literal.1));
        costs.scores.push(score);
        costs.add_listed(&self.scope, 0.0)
    }
}
