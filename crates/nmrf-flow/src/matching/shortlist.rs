//! The best few columns of each row of a matrix, and a bound on the others.
//!
//! Prices only rise, so the bound stays valid for as long as the list is kept.

use std::cmp::Reverse;

use nmrf_core::{FORBIDDEN, Weight, is_forbidden};
use pulp::Arch;

/// A profit that no allowed pair comes near.
pub(super) const NOTHING: Weight = 2 * FORBIDDEN;
/// The columns that are compared with the threshold at once.
const LANES: usize = 16;

type Fill<'a> = Box<dyn Fn(usize, &mut [Weight]) + 'a>;

/// A pair, as one of its ends lists it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub other: u32,
    pub score: Weight,
}

#[derive(Clone)]
pub(super) struct Row {
    pub entries: Vec<Entry>,
    /// No column that is not listed has a larger profit: its score less its price.
    pub rest: Weight,
}

impl Default for Row {
    fn default() -> Self {
        Self { entries: Vec::new(), rest: NOTHING }
    }
}

impl Row {
    /// No column has a larger profit.
    pub fn best_profit(&self, prices: &[Weight]) -> Weight {
        let profits = self.entries.iter().map(|entry| entry.score - prices[entry.other as usize]);
        profits.fold(self.rest, Weight::max)
    }
}

pub(super) struct Shortlists<'a> {
    pub rows: Vec<Row>,
    /// Absent if the rows list every pair.
    fill: Option<Fill<'a>>,
    scores: Vec<Weight>,
    /// Profits and columns.
    found: Vec<(Weight, u32)>,
    arch: Arch,
}

impl<'a> Shortlists<'a> {
    pub fn new(rows: Vec<Row>, fill: Option<Fill<'a>>) -> Self {
        Self { rows, fill, scores: Vec::new(), found: Vec::new(), arch: Arch::new() }
    }

    pub fn is_dense(&self) -> bool {
        self.fill.is_some()
    }

    /// The least and the largest of zero and the allowed scores in `row`.
    pub fn extremes(&mut self, row: usize, columns: usize) -> (Weight, Weight) {
        self.scores.clear();
        match &self.fill {
            Some(fill) => {
                self.scores.resize(columns, 0);
                fill(row, &mut self.scores);
            }
            None => self.scores.extend(self.rows[row].entries.iter().map(|entry| entry.score)),
        }
        let allowed = self.scores.iter().filter(|&&score| !is_forbidden(score));
        allowed.fold((0, 0), |(least, most), &score| (score.min(least), score.max(most)))
    }

    /// The best score in each column of a matrix, above that of the worst column.
    pub fn column_leads(&mut self, columns: usize) -> Vec<Weight> {
        let Some(fill) = &self.fill else { return vec![0; columns] };
        let mut best = vec![FORBIDDEN; columns];
        self.scores.resize(columns, 0);
        for row in 0..self.rows.len() {
            fill(row, &mut self.scores);
            self.arch.dispatch(
                #[inline(always)]
                || {
                    best.iter_mut()
                        .zip(&self.scores)
                        .for_each(|(best, &own)| *best = own.max(*best))
                },
            );
        }
        let least = best.iter().copied().filter(|&best| !is_forbidden(best)).min().unwrap_or(0);
        best.into_iter().map(|best| (best - least).max(0)).collect()
    }

    /// Lists the `count` columns of `row` with the largest profits, and returns the work done.
    pub fn renew(&mut self, row: usize, prices: &[Weight], count: usize) -> usize {
        let Some(fill) = &self.fill else { return self.rows[row].entries.len() };
        self.scores.resize(prices.len(), 0);
        fill(row, &mut self.scores);
        let (list, scores, found) = (&mut self.rows[row], &self.scores[..], &mut self.found);
        let profits = list.entries.iter().map(|entry| entry.score - prices[entry.other as usize]);
        let known = profits.min().filter(|_| list.entries.len() >= count);
        let mut selection =
            Selection { found, count, threshold: known.map_or(NOTHING, |at| at - 1) };
        selection.found.clear();
        // Rows start at different columns, so that they break ties differently.
        let start = row.wrapping_mul(0x9e37_79b9) % prices.len().max(1);
        self.arch.dispatch(
            #[inline(always)]
            || {
                selection.scan(start, &scores[start..], &prices[start..]);
                selection.scan(0, &scores[..start], &prices[..start]);
            },
        );
        selection.trim();
        list.rest = selection.threshold;
        list.entries.clear();
        list.entries
            .extend(found.iter().map(|&(_, other)| Entry { other, score: scores[other as usize] }));
        prices.len()
    }
}

struct Selection<'a> {
    found: &'a mut Vec<(Weight, u32)>,
    count: usize,
    /// No profit that was passed over is larger.
    threshold: Weight,
}

impl Selection<'_> {
    #[inline(always)]
    fn scan(&mut self, first: usize, scores: &[Weight], prices: &[Weight]) {
        let ((chunks, last), (costs, last_costs)) =
            (scores.as_chunks::<LANES>(), prices.as_chunks::<LANES>());
        for (at, (scores, prices)) in chunks.iter().zip(costs).enumerate() {
            // A sign bit is set where the profit passes the threshold.
            let signs = (0..LANES).fold(0, |signs, lane| {
                signs | self.threshold.wrapping_sub(scores[lane].wrapping_sub(prices[lane]))
            });
            if signs < 0 {
                self.take(first + LANES * at, scores, prices);
            }
        }
        self.take(first + LANES * chunks.len(), last, last_costs);
    }

    #[inline(always)]
    fn take(&mut self, first: usize, scores: &[Weight], prices: &[Weight]) {
        let mut passing = 0_u32;
        for (lane, (&score, price)) in scores.iter().zip(prices).enumerate() {
            let passes = !is_forbidden(score) & (score.wrapping_sub(*price) > self.threshold);
            passing |= u32::from(passes) << lane;
        }
        while passing != 0 {
            let lane = passing.trailing_zeros() as usize;
            self.found.push((scores[lane] - prices[lane], (first + lane) as u32));
            passing &= passing - 1;
        }
        if self.found.len() >= 3 * self.count {
            self.trim();
        }
    }

    fn trim(&mut self) {
        if self.found.len() > self.count {
            self.threshold =
                self.found.select_nth_unstable_by_key(self.count, |own| Reverse(own.0)).1.0;
            self.found.truncate(self.count);
        }
    }
}
