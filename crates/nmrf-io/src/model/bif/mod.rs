//! The Bayesian Interchange Format, with the table rules of its reference reader, JavaBayes.

mod lexer;
mod table;

use lexer::{Lexer, Token};
use nmrf_core::Model;
use table::TableReader;

use super::families::Families;
use super::names::{NAME_BYTES, push_name};
use crate::text::Scanner;
use crate::{Error, ErrorKind};

const BLOCK: &str = "`network`, `variable` or `probability`";

struct Reader {
    families: Families,
    tables: TableReader,
}

/// A `probability` block that names a variable before its declaration, kept until the end.
struct Postponed {
    head: Vec<String>,
    line: usize,
    body: Vec<u8>,
}

pub(super) fn read(scanner: Scanner) -> Result<Model, Error> {
    let families = Families::new(&scanner, "`probability` block");
    let (mut lexer, mut reader) =
        (Lexer { scanner }, Reader { families, tables: TableReader::new() });
    for block in reader.read_blocks(&mut lexer)? {
        let mut lexer = Lexer { scanner: lexer.scanner.replay(&block.body, block.line) };
        let scope = reader.families.scope(&block.head).map_err(|name| {
            lexer.scanner.invalid(format!("no `variable` block declares `{name}`"))
        })?;
        reader.read_probability(&mut lexer, &scope)?;
    }
    reader.families.finish(&lexer.scanner)
}

impl Reader {
    fn read_blocks(&mut self, lexer: &mut Lexer) -> Result<Vec<Postponed>, Error> {
        let (mut postponed, mut held, mut any_block) = (Vec::new(), 0, false);
        // Other text may stand between blocks. If a brace follows, it was a misspelled keyword.
        let mut stray = None;
        loop {
            match lexer.next()? {
                Token::Word if lexer.is("network") => skip_network(lexer)?,
                Token::Word if lexer.is("variable") => self.read_variable(lexer)?,
                Token::Word if lexer.is("probability") => {
                    let head = read_head(lexer)?;
                    match self.families.scope(&head) {
                        Ok(scope) => self.read_probability(lexer, &scope)?,
                        Err(_) => postponed.push(postpone(lexer, head, &mut held)?),
                    }
                }
                Token::End if any_block => return Ok(postponed),
                Token::End | Token::Mark(b'{' | b'}') => {
                    return Err(stray.unwrap_or_else(|| lexer.scanner.unexpected(BLOCK)));
                }
                _ => {
                    stray.get_or_insert_with(|| lexer.scanner.unexpected(BLOCK));
                    continue;
                }
            }
            (stray, any_block) = (None, true);
        }
    }

    fn read_variable(&mut self, lexer: &mut Lexer) -> Result<(), Error> {
        lexer.expect(Token::Word, "the name of a variable")?;
        let (name, line) = (lexer.scanner.name()?, lexer.scanner.line());
        lexer.expect(Token::Mark(b'{'), "`{` after the name of the variable")?;
        lexer.statement()?;
        let states = read_states(lexer)?;
        if lexer.statement()?.is_some() {
            return Err(lexer.scanner.unexpected("`property` or `}`"));
        }
        self.families.declare(&mut lexer.scanner, (name, states), line)
    }

    fn read_probability(&mut self, lexer: &mut Lexer, scope: &[usize]) -> Result<(), Error> {
        self.families.claim(&lexer.scanner, scope).map_err(|kind| lexer.scanner.error(kind))?;
        let scores = self.tables.read(lexer, &self.families.model, scope)?;
        self.families.add(scope, scores).map_err(|kind| lexer.scanner.error(kind))
    }
}

fn skip_network(lexer: &mut Lexer) -> Result<(), Error> {
    while lexer.next()? == Token::Word {}
    if !lexer.is("{") {
        return Err(lexer.scanner.unexpected("`{` after the name of the network"));
    }
    match lexer.statement()? {
        Some(_) => Err(lexer.scanner.unexpected("`property` or `}`")),
        None => Ok(()),
    }
}

/// Reads `type discrete [ 2 ] { yes, no }`, whose first word has been read.
fn read_states(lexer: &mut Lexer) -> Result<Vec<String>, Error> {
    if !(lexer.is("type") && lexer.next()? == Token::Word && lexer.is("discrete")) {
        return Err(lexer.scanner.unexpected("`type discrete`"));
    }
    lexer.expect(Token::Mark(b'['), "`[` and the number of states")?;
    lexer.next()?;
    let count = str::from_utf8(lexer.text()).ok().and_then(|word| word.parse::<usize>().ok());
    let count = count.ok_or_else(|| lexer.scanner.unexpected("the number of states"))?;
    lexer.expect(Token::Mark(b']'), "`]` after the number of states")?;
    lexer.expect(Token::Mark(b'{'), "`{` and the names of the states")?;
    let states = read_names(lexer, b'}', "the name of a state, or `}`")?;
    if states.len() != count {
        let expected = format!("{count} states (a name with spaces needs double quotes)");
        let kind = ErrorKind::Unexpected { expected, found: states.len().to_string() };
        return Err(lexer.scanner.error(kind));
    }
    Ok(states)
}

/// Reads `( child | parents ) {`.
fn read_head(lexer: &mut Lexer) -> Result<Vec<String>, Error> {
    lexer.expect(Token::Mark(b'('), "`(` after `probability`")?;
    let head = read_names(lexer, b')', "the name of a variable, or `)`")?;
    if head.is_empty() {
        return Err(lexer.scanner.unexpected("the name of a variable"));
    }
    lexer.expect(Token::Mark(b'{'), "`{` after the variables")?;
    Ok(head)
}

fn read_names(lexer: &mut Lexer, closing: u8, expected: &str) -> Result<Vec<String>, Error> {
    let (mut names, mut bytes) = (Vec::new(), 0);
    loop {
        match lexer.next()? {
            Token::Word => push_name(&mut lexer.scanner, &mut names, &mut bytes)?,
            Token::Mark(mark) if mark == closing => return Ok(names),
            _ => return Err(lexer.scanner.unexpected(expected)),
        }
    }
}

/// Copies the rest of a block, with each token on its line. `held` counts the bytes of such copies.
fn postpone(lexer: &mut Lexer, head: Vec<String>, held: &mut usize) -> Result<Postponed, Error> {
    *held += head.iter().map(|name| name.len() + NAME_BYTES).sum::<usize>() + NAME_BYTES;
    let mut block = Postponed { head, line: lexer.scanner.line(), body: Vec::new() };
    let mut line = block.line;
    let mut token = Token::Mark(b';');
    while !matches!(token, Token::Mark(b'}') | Token::End) {
        token = match token {
            Token::Mark(b';') => lexer.statement()?.unwrap_or(Token::Mark(b'}')),
            _ => lexer.next()?,
        };
        let breaks = lexer.scanner.line() - line;
        line += breaks;
        *held += breaks + 1 + lexer.scanner.last_word().len();
        lexer.scanner.fit(*held)?;
        block.body.extend(std::iter::repeat_n(b'\n', breaks).chain([b' ']));
        block.body.extend(lexer.scanner.last_word());
    }
    Ok(block)
}
