//! Weighted bipartite matching and b-matching: the problem and its answer.

mod auction;
mod paths;
mod shortlist;

use std::cmp::Reverse;
use std::fmt;

use nmrf_core::{FORBIDDEN, Meter, Weight, is_forbidden};

use shortlist::{Entry, Row, Shortlists};

/// The length of a new shortlist, beyond the row's capacity.
const SHORTLIST: usize = 19;
/// How far from zero an allowed score may be, and if rows are filled, a sum of one from each row.
const LARGEST_SCORE: Weight = 1 << 59;

/// A score is so far from zero that prices could overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a score in row {row}, or a sum of scores up to that row, is beyond 2^59")]
#[non_exhaustive]
pub struct ScoreError {
    /// The first row at fault.
    pub row: usize,
}

/// The problem of choosing pairs of a row and a column, each at most once, with the largest total
/// score. A row or column is in at most one pair, unless it is given another capacity.
///
/// A score of [`FORBIDDEN`] rules its pair out. The others must be within 2^59
/// of zero, and if rows have to be filled, so must every sum of one score from each row.
/// [`try_solve`](Self::try_solve) checks that.
pub struct Bipartite<'a> {
    lists: Shortlists<'a>,
    row_capacities: Vec<usize>,
    column_capacities: Vec<usize>,
    fills_rows: bool,
}

impl fmt::Debug for Bipartite<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bipartite")
            .field("row_capacities", &self.row_capacities)
            .field("column_capacities", &self.column_capacities)
            .field("fills_rows", &self.fills_rows)
            .finish_non_exhaustive()
    }
}

/// A set of pairs, and the dual solution that bounds all others.
///
/// A pair that is not chosen scores no more than the prices of its row and column together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matching {
    /// The rows and columns that are matched, in ascending order.
    pub pairs: Vec<(usize, usize)>,
    /// Their total score.
    pub value: i128,
    /// Each price times its capacity, plus what the chosen pairs score above their prices.
    pub bound: i128,
    /// False if the meter stopped first. Rows that have to be filled may then not be.
    pub is_finished: bool,
    /// The price of each row. None is negative unless rows have to be filled.
    pub row_prices: Vec<Weight>,
    /// The price of each column. None is negative.
    pub column_prices: Vec<Weight>,
}

impl<'a> Bipartite<'a> {
    /// The problem on a matrix, of which `fill(row, scores)` writes one row. The matrix is never
    /// copied, and most rows are asked for only a few times.
    ///
    /// # Panics
    /// If there are 2^30 rows or columns.
    pub fn dense(rows: usize, columns: usize, fill: impl Fn(usize, &mut [Weight]) + 'a) -> Self {
        Self::new(Shortlists::new(vec![Row::default(); rows], Some(Box::new(fill))), columns)
    }

    /// The problem on these rows, columns and scores. A pair that is listed twice has the better score.
    ///
    /// ```
    /// use nmrf_flow::{Bipartite, Budget};
    ///
    /// let problem = Bipartite::sparse(2, 2, [(0, 0, 4), (0, 1, 3), (1, 0, 2)]);
    /// let matching = problem.with_capacities(&[2, 1], &[1, 1]).solve(&mut Budget::default().meter());
    /// assert_eq!(matching.unwrap().pairs, [(0, 0), (0, 1)]);
    /// ```
    ///
    /// # Panics
    /// If a pair is out of range, or there are 2^30 rows or columns.
    pub fn sparse(
        rows: usize,
        columns: usize,
        pairs: impl IntoIterator<Item = (usize, usize, Weight)>,
    ) -> Self {
        let mut lists = vec![Row::default(); rows];
        for (row, column, score) in pairs.into_iter().filter(|pair| !is_forbidden(pair.2)) {
            assert!(column < columns, "there is no column {column}");
            lists[row].entries.push(Entry { other: column as u32, score });
        }
        for list in &mut lists {
            list.entries.sort_unstable_by_key(|entry| (entry.other, Reverse(entry.score)));
            list.entries.dedup_by_key(|entry| entry.other);
        }
        let listed: usize = lists.iter().map(|list| list.entries.len()).sum();
        if listed / rows.max(1) <= (4 * SHORTLIST).max(columns / 8) {
            return Self::new(Shortlists::new(lists, None), columns);
        }
        Self::dense(rows, columns, move |row, scores| {
            scores.fill(FORBIDDEN);
            lists[row].entries.iter().for_each(|entry| scores[entry.other as usize] = entry.score);
        })
    }

    fn new(lists: Shortlists<'a>, columns: usize) -> Self {
        let rows = lists.rows.len();
        assert!(rows.max(columns) < 1 << 30, "too many rows or columns");
        let (row_capacities, column_capacities) = (vec![1; rows], vec![1; columns]);
        Self { lists, row_capacities, column_capacities, fills_rows: false }
    }

    /// Lets each row and each column be in this many pairs: a b-matching.
    ///
    /// # Panics
    /// If there is not a capacity for each.
    #[must_use]
    pub fn with_capacities(mut self, rows: &[usize], columns: &[usize]) -> Self {
        self.row_capacities.copy_from_slice(rows);
        self.column_capacities.copy_from_slice(columns);
        self
    }

    /// Asks for every row to be in as many pairs as its capacity: an assignment.
    #[must_use]
    pub fn filling_rows(self) -> Self {
        Self { fills_rows: true, ..self }
    }

    /// The best matching, or `None` if the rows have to be filled and cannot be.
    ///
    /// Each pair is added along a shortest augmenting path, in `O(m log n)` at worst. A search sees
    /// only a shortlist of each row's best columns, until the distance makes the others matter.
    /// A hard square assignment gets its first prices from an auction. A sparse problem too large for
    /// the caches takes several times as long for each row, as a search reads memory at random.
    ///
    /// # References
    ///
    /// Jonker and Volgenant, "A shortest augmenting path algorithm for dense and sparse linear
    /// assignment problems".
    pub fn solve(mut self, meter: &mut Meter<'_>) -> Option<Matching> {
        let (rows, columns) = (self.row_capacities.len(), self.column_capacities.len());
        let are_ones =
            self.row_capacities.iter().chain(&self.column_capacities).all(|&own| own == 1);
        // If every column ends up full, its first price is free to choose.
        let is_square = self.fills_rows && rows == columns && are_ones;
        let prices = if is_square { self.lists.column_leads(columns) } else { vec![0; columns] };
        for (row, &capacity) in self.row_capacities.iter().enumerate() {
            meter.count(self.lists.renew(row, &prices, SHORTLIST + capacity.min(columns)));
        }
        if is_square {
            self.solve_square(prices, meter)
        } else {
            paths::complete(&mut self, prices, meter)
        }
    }

    /// [`solve`](Self::solve), after one more pass over the scores to check their range.
    ///
    /// # Errors
    /// If the scores are not as [`Bipartite`] says.
    pub fn try_solve(mut self, meter: &mut Meter<'_>) -> Result<Option<Matching>, ScoreError> {
        let (mut least, mut most): (Weight, Weight) = (0, 0);
        for row in 0..self.row_capacities.len() {
            let (row_least, row_most) = self.lists.extremes(row, self.column_capacities.len());
            if !self.fills_rows {
                (least, most) = (0, 0);
            }
            (least, most) = (least + row_least, most.saturating_add(row_most));
            if least < -LARGEST_SCORE || most > LARGEST_SCORE {
                return Err(ScoreError { row });
            }
        }
        Ok(self.solve(meter))
    }

    /// When the paths grow long, an auction improves the prices and they start again.
    fn solve_square(mut self, mut prices: Vec<Weight>, meter: &mut Meter<'_>) -> Option<Matching> {
        let rows = prices.len() as u64;
        let width = if self.lists.is_dense() { rows } else { 0 };
        let (mut patience, mut increment) = (rows * (width / 2 + 512), None);
        loop {
            let found =
                meter.limited(patience, |meter| paths::complete(&mut self, prices, meter))?;
            prices = found.column_prices.clone();
            let increment = increment.get_or_insert(prices.iter().max().map_or(0, |most| most / 3));
            if found.is_finished
                || meter.is_stopped()
                || auction::raise_prices(&mut self.lists, &mut prices, increment, meter).is_err()
            {
                return Some(found);
            }
            patience = if *increment == 0 { u64::MAX } else { patience.saturating_mul(8) };
        }
    }
}
