//! A Bayesian network as BIF and XMLBIF give it: named variables, and one table for each.

use nmrf_core::{Model, ModelError, TableView, table_size};

use super::cycle::check_acyclic;
use super::sharing::Sharing;
use crate::text::Scanner;
use crate::{Error, ErrorKind};

pub(super) struct Families {
    pub model: Model,
    /// What the format calls a variable's table.
    term: &'static str,
    /// For each variable, the line that declares it, until its table comes.
    awaited: Vec<Option<usize>>,
    /// The line of each factor.
    lines: Vec<usize>,
    sharing: Sharing,
}

impl Families {
    pub fn new(scanner: &Scanner, term: &'static str) -> Self {
        let sharing = Sharing::new(1024, scanner.room());
        Self { model: Model::new(), term, awaited: Vec::new(), lines: Vec::new(), sharing }
    }

    /// Adds the variable that `line` declares.
    pub fn declare(
        &mut self,
        scanner: &mut Scanner,
        (name, states): (String, Vec<String>),
        line: usize,
    ) -> Result<(), Error> {
        let added = self.model.add_named_variable(name, states);
        added.map_err(|error| scanner.error_at(line, error))?;
        self.awaited.push(Some(line));
        scanner.fit(self.model.bytes())
    }

    /// For a `head` of a child and its parents: the parents and then the child, or the first name
    /// that is not declared.
    pub fn scope<'a>(&self, head: &'a [String]) -> Result<Vec<usize>, &'a String> {
        let names = head[1..].iter().chain(&head[..1]);
        names.map(|name| self.model.find_variable(name).ok_or(name)).collect()
    }

    /// Checks that `scope` may have a table, and that it fits. Returns its number of entries.
    pub fn claim(&mut self, scanner: &Scanner, scope: &[usize]) -> Result<usize, ErrorKind> {
        let (model, child) = (&self.model, scope[scope.len() - 1]);
        let invalid = |variable, fault: &str| {
            ErrorKind::Invalid(format!("`{}` {fault}", model.variable_label(variable)))
        };
        if self.awaited[child].take().is_none() {
            return Err(invalid(child, &format!("has two {}s", self.term)));
        }
        model.check_scope(scope).map_err(|error| match error {
            ModelError::RepeatedVariable(variable) => {
                invalid(variable, "appears twice in one head")
            }
            error => error.into(),
        })?;
        let size = table_size(model.domains(), scope);
        scanner.room().fit(super::with_table(model, size))?;
        Ok(size)
    }

    /// Adds the table of a scope that was claimed on `line`.
    pub fn add(&mut self, scope: &[usize], scores: &[f64], line: usize) -> Result<(), ErrorKind> {
        self.lines.push(line);
        self.sharing.add(&mut self.model, scope, TableView::Dense(scores)).map(drop)
    }

    /// The model, if every variable has its table and none is its own ancestor.
    pub fn finish(self, scanner: &Scanner) -> Result<Model, Error> {
        for (variable, &awaited) in self.awaited.iter().enumerate() {
            if let Some(line) = awaited {
                let name = self.model.variable_label(variable);
                let message = format!("variable `{name}` has no {}", self.term);
                return Err(scanner.error_at(line, ErrorKind::Invalid(message)));
            }
        }
        check_acyclic(scanner, &self.model, &self.lines)?;
        Ok(self.model)
    }
}
