//! The UAI format, and toulbar2's variant of it with logarithms.

use nmrf_core::{Model, TableView, Unit, limits, table_size};

use super::order::{Diagnosis, reorder};
use super::sharing::Sharing;
use super::{expect_variables, read_scope, with_table};
use crate::text::{Entries, Scanner, is_space};
use crate::{Error, TableOrder};

/// The scopes of all factors, which the file lists before any table.
struct Scopes {
    variables: Vec<usize>,
    starts: Vec<usize>,
    /// The entries of all their tables.
    entries: usize,
}

pub(super) fn read(
    scanner: &mut Scanner,
    unit: Unit,
    order: Option<TableOrder>,
) -> Result<Model, Error> {
    scanner.allow_comments(b'#');
    let kind = scanner.word()?;
    let bayes = kind.eq_ignore_ascii_case(b"BAYES");
    if !bayes && !kind.eq_ignore_ascii_case(b"MARKOV") {
        return Err(scanner.unexpected("`MARKOV` or `BAYES`"));
    }
    let mut model = read_variables(scanner)?;
    let scopes = read_scopes(scanner, &model)?;
    let order = if bayes { order } else { Some(TableOrder::Standard) };
    let factors = scopes.starts.len() - 1;
    // Declared sizes are trusted only as far as the file's length bears them out.
    let room = scopes.entries.min(scanner.most_words().unwrap_or(0));
    let room = room.min(scanner.room().bytes() / size_of::<f64>());
    model.reserve(factors, scopes.variables.len(), room);
    let mut tables = TableReader::new(unit, order, Sharing::new(factors, scanner.room()));
    for bounds in scopes.starts.windows(2) {
        tables.read(scanner, &mut model, &scopes.variables[bounds[0]..bounds[1]])?;
    }
    if !scanner.word()?.is_empty() {
        return Err(scanner.unexpected("the end of the file after the last table"));
    }
    tables.diagnosis.map_or(Ok(()), |diagnosis| diagnosis.conclude(scanner))?;
    Ok(model)
}

fn read_variables(scanner: &mut Scanner) -> Result<Model, Error> {
    let count = scanner.integer("the number of variables")?;
    expect_variables(scanner, count)?;
    let mut model = Model::new();
    for variable in 0..count {
        let states =
            scanner.integer(format_args!("the number of states of variable {variable}"))?;
        model.add_variable(states).map_err(|error| scanner.error(error))?;
        scanner.fit(model.bytes())?;
    }
    Ok(model)
}

fn read_scopes(scanner: &mut Scanner, model: &Model) -> Result<Scopes, Error> {
    let count = scanner.integer("the number of factors")?;
    scanner.within("factors", count, limits::FACTORS)?;
    scanner.fit(count * 2 * size_of::<usize>())?;
    let mut scopes = Scopes { variables: Vec::new(), starts: vec![0], entries: 0 };
    for factor in 0..count {
        let arity = scanner.integer(format_args!("the size of scope {factor}"))?;
        read_scope(scanner, model, factor, arity, &mut scopes.variables)?;
        let size = table_size(model.domains(), &scopes.variables[scopes.starts[factor]..]);
        scopes.entries = scopes.entries.saturating_add(size);
        scanner.within("table entries", scopes.entries, limits::ENTRIES)?;
        // The model will hold the scopes too.
        scanner.fit(with_table(model, size + scopes.variables.len() + factor))?;
        scopes.starts.push(scopes.variables.len());
    }
    Ok(scopes)
}

/// Reads the tables one by one.
struct TableReader {
    /// Without an order, the standard one is assumed and checked.
    order: Option<TableOrder>,
    diagnosis: Option<Diagnosis>,
    entries: Entries,
    sharing: Sharing,
    /// The text of the last table, if that was a repeat: then the next often is too.
    repeated: Vec<u8>,
    sizes: Vec<usize>,
    reordered: Vec<f64>,
}

impl TableReader {
    fn new(unit: Unit, order: Option<TableOrder>, sharing: Sharing) -> Self {
        Self {
            order,
            diagnosis: (order.is_none() && unit == Unit::Probability).then(Diagnosis::default),
            entries: Entries::new(unit),
            sharing,
            repeated: Vec::new(),
            sizes: Vec::new(),
            reordered: Vec::new(),
        }
    }

    fn read(
        &mut self,
        scanner: &mut Scanner,
        model: &mut Model,
        scope: &[usize],
    ) -> Result<(), Error> {
        scanner.skip_space()?;
        let (factor, start) = (model.factor_count(), scanner.offset());
        if self.repeated.last().is_some_and(|&last| is_space(last))
            && scanner.ahead().starts_with(&self.repeated)
            && model.add_shared_factor(scope, factor - 1).is_ok()
        {
            scanner.advance(self.repeated.len());
            return Ok(());
        }
        let count = table_size(model.domains(), scope);
        read_count(scanner, count, factor)?;
        if self.order != Some(TableOrder::Standard) {
            self.sizes.clear();
            self.sizes.extend(scope.iter().map(|&variable| model.domains()[variable]));
        }
        let watched = self.diagnosis.as_mut().map(|diagnosis| (diagnosis, scanner.line()));
        self.entries.read(scanner, count, factor)?;
        if let Some((diagnosis, line)) = watched {
            diagnosis.inspect(self.entries.expand(), &self.sizes, line);
        }
        let mut scores = self.entries.convert_to_scores();
        if let Some(order) = self.order.filter(|&order| order != TableOrder::Standard) {
            reorder(scores, &self.sizes, order.positions(scope.len()), &mut self.reordered);
            scores = &self.reordered;
        }
        self.repeated.clear();
        if self
            .sharing
            .add(model, scope, TableView::Dense(scores))
            .map_err(|kind| scanner.error(kind))?
        {
            self.repeated.extend_from_slice(scanner.since(start).unwrap_or_default());
        }
        Ok(())
    }
}

fn read_count(scanner: &mut Scanner, count: usize, factor: usize) -> Result<(), Error> {
    let expected = format_args!("{count}, the number of entries in table {factor}");
    if scanner.integer(expected)? != count {
        return Err(scanner.unexpected(expected));
    }
    if scanner.most_words().is_some_and(|most| count > most) {
        let message = format!("the file is too short for the {count} entries of table {factor}");
        return Err(scanner.invalid(message));
    }
    Ok(())
}
