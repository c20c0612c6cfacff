//! Assignment, matching and b-matching on a matrix of scores.

use nmrf_core::{
    Budget, FORBIDDEN, ModelError, Outcome, Route, Stage, Unit, Weight, accurate_sum, limits,
};
use nmrf_flow::Bipartite;
use pulp::Arch;

use super::{ArrayError, Rounding, Scores, Survey, check_length};

/// The bits of a solution's total. A single score has at most 50, which a float holds exactly.
const BITS: u32 = 58;
const FEWEST_TERMS: usize = 1 << (BITS - 50);

/// The choice of pairs of a row and a column of a matrix, with the best total score.
///
/// Every row is matched, or every column if there are fewer of those, unless it is
/// [`optional`](Self::optional). A probability of zero or an infinite cost forbids a pair.
///
/// ```
/// use nmrf::{Budget, Matching, Number, Unit};
///
/// let minutes = [4.0, 1.0, 3.0, 2.0, 0.0, 5.0, 3.0, 2.0, 2.0];
/// let outcome = Matching::new(3, 3, Unit::Cost, &minutes)?.solve(&Budget::default());
/// assert_eq!(outcome.solution().unwrap(), &[(0, 1), (1, 0), (2, 2)]);
/// assert_eq!(outcome.value(), Some(Number::Integer(-5)));
/// # Ok::<(), nmrf::ArrayError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Matching<'a> {
    scores: Scores<'a>,
    /// The capacities of the rows, and of the columns.
    capacities: [Vec<usize>; 2],
    is_optional: bool,
}

impl<'a> Matching<'a> {
    /// The problem on `numbers`, a matrix given row by row.
    ///
    /// # Errors
    /// If the matrix has the wrong length or a bad number.
    pub fn new(
        rows: usize,
        columns: usize,
        unit: Unit,
        numbers: &'a [f64],
    ) -> Result<Self, ArrayError> {
        if rows.max(columns) > limits::VARIABLES {
            return Err(
                ModelError::TooLarge { what: "rows or columns", limit: limits::VARIABLES }.into()
            );
        }
        check_length("scores", rows * columns, numbers.len())?;
        let capacities = [vec![1; rows], vec![1; columns]];
        Ok(Self { scores: Scores::new("scores", unit, numbers)?, capacities, is_optional: false })
    }

    /// Lets any row or column go unmatched, for a score of zero.
    #[must_use]
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Lets each row and each column be in this many pairs, all different. The side with the smaller
    /// total is filled, or the rows at a tie, unless the matching is [`optional`](Self::optional).
    ///
    /// # Errors
    /// If there is not one capacity for each row and each column.
    pub fn with_capacities(self, rows: &[usize], columns: &[usize]) -> Result<Self, ArrayError> {
        check_length("capacities of rows", self.capacities[0].len(), rows.len())?;
        check_length("capacities of columns", self.capacities[1].len(), columns.len())?;
        Ok(Self { capacities: [rows.to_vec(), columns.to_vec()], ..self })
    }

    /// The best pairs, in ascending order, with a bound.
    pub fn solve(&self, budget: &Budget) -> Outcome<Vec<(usize, usize)>> {
        let budget = &budget.start();
        let survey = self.scores.survey();
        let (mut outcome, mut rounding) = self.solve_within(survey, f64::MIN, budget);
        // Huge penalties force a coarse scale. A solution shows which of them no better one can afford.
        while let Some(value) =
            outcome.value().map(|own| own.to_f64()).filter(|&own| rounding.is_too_coarse(own))
        {
            let mut best = f64::MIN;
            self.scores.for_each_run(0..self.scores.numbers.len(), |_, run| {
                best = run.iter().fold(best, |a, &b| a.max(b))
            });
            let others = (self.most_pairs() - 1) as f64 * best;
            let least = if self.is_optional {
                0.0
            } else {
                value - others - 1e-6 * (value.abs() + others.abs())
            };
            let survey = Survey { largest: best.abs().max(least.abs()), ..survey };
            if 16.0 * survey.largest * self.most_pairs().max(FEWEST_TERMS) as f64 >= rounding.total
            {
                break;
            }
            let finer;
            (finer, rounding) = self.solve_within(survey, least, budget);
            outcome = finer.with_fallback(outcome);
        }
        outcome
    }

    fn totals(&self) -> [u128; 2] {
        self.capacities.each_ref().map(|own| own.iter().map(|&capacity| capacity as u128).sum())
    }

    fn most_pairs(&self) -> usize {
        self.totals().into_iter().fold(self.scores.numbers.len() as u128, u128::min).max(1) as usize
    }

    /// Solves without the scores below `least`, given a `survey` of the others.
    fn solve_within(
        &self,
        survey: Survey,
        least: f64,
        budget: &Budget,
    ) -> (Outcome<Vec<(usize, usize)>>, Rounding) {
        let (pairs, width) = (self.most_pairs(), self.capacities[1].len());
        let total = survey.largest * pairs.max(FEWEST_TERMS) as f64;
        let rounding = Rounding::new(total, BITS, pairs, survey.has_fractions);
        let (per_unit, arch) = (1.0 / rounding.scale.resolution(), Arch::new());
        let is_transposed = self.totals()[0] > self.totals()[1];
        let transposed = Vec::from_iter(
            (0..if is_transposed { width } else { 0 })
                .flat_map(|at| self.scores.numbers[at..].iter().step_by(width).copied()),
        );
        let scores = if is_transposed {
            Scores { numbers: &transposed, ..self.scores }
        } else {
            self.scores
        };
        let [rows, columns] =
            [false, true].map(|side| &self.capacities[usize::from(side != is_transposed)]);
        let fill = |row: usize, weights: &mut [Weight]| {
            scores.for_each_run(row * columns.len()..(row + 1) * columns.len(), |offset, run| {
                arch.dispatch(
                    #[inline(always)]
                    || quantize(run, per_unit, least, &mut weights[offset..]),
                );
            });
        };
        let problem =
            Bipartite::dense(rows.len(), columns.len(), fill).with_capacities(rows, columns);
        let problem = if self.is_optional { problem } else { problem.filling_rows() };
        let found = problem.solve(&mut budget.meter());

        let bound = found.as_ref().map(|found| {
            rounding.bound(found.bound.clamp(FORBIDDEN.into(), (-FORBIDDEN).into()) as Weight)
        });
        let best = found.filter(|found| found.is_finished || self.is_optional).map(|found| {
            let mut pairs = found.pairs;
            if is_transposed {
                pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
                pairs.sort_unstable();
            }
            let score = accurate_sum(
                pairs.iter().map(|&(row, column)| self.scores.at(row * width + column)),
            );
            (pairs, rounding.value(score))
        });
        let mut route = Route::default();
        route.visit(Stage::Matching);
        (Outcome::new(best, bound, rounding.excess(), route), rounding)
    }
}

/// Rounds scores up to weights of at most 50 bits, in operations that AVX2 has.
#[inline(always)]
fn quantize(scores: &[f64], per_unit: f64, least: f64, weights: &mut [Weight]) {
    // Adding this leaves a whole number in the low bits.
    const MAGIC: f64 = (3_u64 << 51) as f64;
    for (weight, &score) in weights.iter_mut().zip(scores) {
        let whole = ((score * per_unit).ceil() + MAGIC).to_bits().wrapping_sub(MAGIC.to_bits());
        *weight = if score >= least { whole as Weight } else { FORBIDDEN };
    }
}
