//! Weighted clauses, as the MaxSAT Evaluations write them: with a `p` line, or since 2022 without.

use nmrf_core::{Model, Sense, limits};

use super::{Costs, read_top};
use crate::Error;
use crate::text::Scanner;

/// What a `p` line declares.
#[derive(Clone, Copy)]
struct Header {
    variables: usize,
    clauses: usize,
    is_weighted: bool,
    top: i128,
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
    let mut costs = Costs::new(scanner, Sense::Min, 0, header.map_or(i128::MAX, |own| own.top));
    costs.extend_variables(scanner, header.map_or(0, |own| own.variables))?;
    let (mut clause, mut count) = (Clause::default(), 0);
    while let Some(first) = skip_comments(scanner)? {
        let score = if first == b'h' {
            if scanner.word()?.len() > 1 {
                return Err(scanner.unexpected(WEIGHT));
            }
            f64::NEG_INFINITY
        } else if header.is_none_or(|own| own.is_weighted) {
            costs.read_score(scanner, WEIGHT)?
        } else {
            -1.0
        };
        clause.read(scanner, &mut costs, header.map(|own| own.variables))?;
        clause.add(&mut costs, score).map_err(|kind| scanner.error(kind))?;
        count += 1;
    }
    match header.map(|own| own.clauses).filter(|&declared| declared != count) {
        Some(declared) => Err(scanner.invalid(format!(
            "the `p` line declares {declared} clauses, but the file lists {count}"
        ))),
        None => costs.finish(scanner, None),
    }
}

const WEIGHT: &str = "the whole weight of a clause, or `h`";

/// Moves to the next word that is no comment, and returns its first byte in lower case.
#[inline]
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
    let has_top = is_weighted && scanner.line_goes_on()?;
    let top = if has_top { read_top(scanner, "the weight of a hard clause")? } else { i128::MAX };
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
    fn add(&mut self, costs: &mut Costs, score: f64) -> Result<(), crate::ErrorKind> {
        self.literals.sort_unstable();
        self.literals.dedup();
        if self.literals.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Ok(());
        }
        self.scope.clear();
        self.scope.extend(self.literals.iter().map(|literal| literal.0));
        costs.tuples.extend(self.literals.iter().map(|literal| literal.1));
        costs.scores.push(score);
        costs.add_listed(&self.scope, 0.0)
    }
}
