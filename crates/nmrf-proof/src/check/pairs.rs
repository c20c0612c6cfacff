//! Sparse tables on two variables, read a row at a time without listing their defaults.

use std::collections::BTreeMap;

use super::score::Score;
use super::table::Factor;

/// The table of a factor, with a row for each state of one variable and a column for each of the other.
pub struct SparsePair {
    pub column_variable: usize,
    /// By row and column.
    listed: BTreeMap<(usize, usize), Score>,
    default: Score,
}

impl SparsePair {
    /// `None` unless `factor` is sparse, and is on `row_variable` and one more.
    pub fn new(factor: &Factor, row_variable: usize) -> Option<Self> {
        let tuples = factor.table.tuples.as_ref().filter(|_| factor.scope.len() == 2)?;
        let row = factor.scope.iter().position(|&variable| variable == row_variable)?;
        let mut listed = BTreeMap::new();
        for (tuple, &score) in tuples.iter().zip(&factor.table.scores) {
            listed.insert((tuple[row], tuple[1 - row]), score);
        }
        let default = factor.table.scores[tuples.len()];
        Some(Self { column_variable: factor.scope[1 - row], listed, default })
    }

    pub fn entry(&self, row: usize, column: usize) -> Score {
        self.listed.get(&(row, column)).copied().unwrap_or(self.default)
    }

    /// The columns that `row` lists, and the first of `best_first` in which it has the default.
    ///
    /// If that is in falling order of a term for each column, one of them has the best sum of entry and term.
    pub fn candidates(&self, row: usize, best_first: &[usize]) -> impl Iterator<Item = usize> {
        let unlisted = best_first.iter().find(|&&column| !self.listed.contains_key(&(row, column)));
        let listed = self.listed.range((row, 0)..(row + 1, 0));
        listed.map(|(&(_, column), _)| column).chain(unlisted.copied())
    }
}
