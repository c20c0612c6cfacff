//! Assignment, matching and b-matching on a matrix of scores.

use nmrf_core::{
    Budget, Differences, FORBIDDEN, Meter, ModelError, Outcome, Rounding, Stage, Sum, Survey,
    Tolerance, Unit, Weight, limits,
};
use nmrf_flow::Bipartite;
use pulp::Arch;

use super::{ArrayError, Scores, check_length};

/// The bits of a solution's total. A single score has at most 50, which a float holds exactly.
const BITS: u32 = 58;
const FEWEST_TERMS: usize = 1 << (BITS - 50);
/// The blocks of two rows and two columns that the tolerance is taken from.
const SAMPLE: usize = 128;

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
        let meter = &mut budget.meter();
        let mut matrix =
            Matrix { scores: self.scores, survey: self.scores.survey(), constant: None };
        let mut rounding = self.rounding(&matrix, matrix.survey.largest);
        let mut outcome = self.solve_above(&matrix, f64::MIN, &rounding, meter);
        let is_coarse = |outcome: &Outcome<_>, rounding: &Rounding| {
            outcome.value().is_some_and(|value| rounding.is_coarse(value.to_f64()))
        };
        if !is_coarse(&outcome, &rounding) {
            return outcome;
        }
        let losses;
        if !self.is_optional {
            let constant;
            (losses, constant) = self.rebased();
            let scores = Scores { unit: Unit::LogPotential, numbers: &losses };
            matrix = Matrix { scores, survey: scores.survey(), constant: Some(constant) };
        }
        // Huge penalties force a coarse scale. A solution shows which of them no better one can afford.
        while is_coarse(&outcome, &rounding)
            && !meter.is_stopped()
            && let Some(pairs) = outcome.solution()
        {
            let (least, largest) = if self.is_optional {
                (0.0, matrix.best().max(0.0))
            } else {
                let least = self.total(matrix.scores, pairs).to_f64() * (1.0 + 1e-6);
                (least, -least)
            };
            let finer = self.rounding(&matrix, largest.min(matrix.survey.largest));
            if !finer.is_much_finer_than(&rounding) {
                break;
            }
            rounding = finer;
            outcome = self.solve_above(&matrix, least, &rounding, meter).with_fallback(outcome);
        }
        outcome
    }

    fn width(&self) -> usize {
        self.capacities[1].len()
    }

    fn totals(&self) -> [u128; 2] {
        self.capacities.each_ref().map(|side| side.iter().map(|&capacity| capacity as u128).sum())
    }

    fn most_pairs(&self) -> usize {
        let [rows, columns] = self.totals();
        rows.min(columns).min(self.scores.numbers.len() as u128).max(1) as usize
    }

    fn total(&self, scores: Scores<'_>, pairs: &[(usize, usize)]) -> Sum {
        pairs.iter().map(|&(row, column)| scores.at(row * self.width() + column)).collect()
    }

    /// The rounding for those scores of `matrix` whose magnitude is at most `largest`.
    fn rounding(&self, matrix: &Matrix<'_>, largest: f64) -> Rounding {
        let pairs = self.most_pairs();
        let survey = Survey { total: largest * pairs.max(FEWEST_TERMS) as f64, ..matrix.survey };
        let rounding = Rounding::fitting(survey, BITS, pairs, || self.tolerance(matrix.scores));
        match matrix.constant {
            Some((constant, excess)) => {
                rounding.rebased(constant, excess, self.tolerance(self.scores))
            }
            None => rounding,
        }
    }

    fn tolerance(&self, scores: Scores<'_>) -> Tolerance {
        let (mut differences, width) = (Differences::default(), self.width());
        let count = scores.numbers.len();
        for first in Differences::positions(count, SAMPLE) {
            let beside = first / width * width + (first + 1) % width;
            let [a, b, c, d] =
                [first, beside, first + width, beside + width].map(|at| scores.at(at % count));
            differences.add([a, -b]);
            differences.add([a, -c]);
            differences.add([a, -b, -c, d]);
            if self.is_optional {
                differences.add([a]);
            }
        }
        let tolerance = differences.tolerance(self.most_pairs());
        if self.scores.unit == Unit::Probability {
            tolerance.for_probabilities()
        } else {
            tolerance
        }
    }

    /// The scores less the best of each row or column that must be filled, so that none is positive.
    /// With them come what that takes out of every solution, and the most by which they overstate one.
    fn rebased(&self) -> (Vec<f64>, (Sum, f64)) {
        let (width, totals) = (self.width(), self.totals());
        let scores = self.scores.to_vec(0..self.scores.numbers.len());
        let mut losses = Vec::from_iter(scores.into_iter().map(Sum::from));
        let (mut constant, mut excess) = (Sum::default(), 0.0);
        for side in (0..2).filter(|&side| totals[side] <= totals[1 - side]) {
            let line_of = |index: usize| if side == 0 { index / width } else { index % width };
            let mut bests = vec![Sum::from(f64::NEG_INFINITY); self.capacities[side].len()];
            for (index, &loss) in losses.iter().enumerate() {
                if loss.exceeds(bests[line_of(index)]) {
                    bests[line_of(index)] = loss;
                }
            }
            let mut worst = 0.0_f64;
            for (index, loss) in losses.iter_mut().enumerate() {
                if loss.to_f64().is_finite() {
                    let (rest, raised) = loss.plus(-bests[line_of(index)]);
                    (*loss, worst) = (rest, worst.max(raised));
                }
            }
            excess += worst * self.most_pairs() as f64;
            // A solution is known, so each line has that many allowed scores.
            for (&best, &capacity) in bests.iter().zip(&self.capacities[side]) {
                for _ in 0..capacity {
                    let (sum, raised) = constant.plus(best);
                    (constant, excess) = (sum, excess + raised);
                }
            }
        }
        (losses.into_iter().map(|loss| loss.round_up().min(0.0)).collect(), (constant, excess))
    }

    /// Solves without the scores of `matrix` that are below `least`.
    fn solve_above(
        &self,
        matrix: &Matrix<'_>,
        least: f64,
        rounding: &Rounding,
        meter: &mut Meter<'_>,
    ) -> Outcome<Vec<(usize, usize)>> {
        let (per_unit, arch) = (1.0 / rounding.scale().resolution(), Arch::new());
        let is_transposed = self.totals()[0] > self.totals()[1];
        let [mut rows, mut columns] = self.capacities.each_ref();
        let (mut scores, mut transposed) = (matrix.scores, Vec::new());
        if is_transposed {
            for column in 0..self.width() {
                transposed.extend(scores.numbers[column..].iter().step_by(self.width()));
            }
            scores = Scores { numbers: &transposed, ..scores };
            (rows, columns) = (columns, rows);
        }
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
        let found = problem.solve(meter);
        meter.visit(Stage::Matching);
        meter.book_rest("matching");
        let route = meter.take_route();
        let Some(found) = found else { return rounding.outcome(None, None, route) };

        let bound = found.bound.clamp(FORBIDDEN.into(), (-FORBIDDEN).into()) as Weight;
        if !found.is_finished && !self.is_optional {
            return rounding.outcome(None, Some(bound), route);
        }
        let mut pairs = found.pairs;
        if is_transposed {
            for pair in &mut pairs {
                *pair = (pair.1, pair.0);
            }
            pairs.sort_unstable();
        }
        let score = self.total(self.scores, &pairs);
        rounding.outcome(Some((pairs, score)), Some(bound), route)
    }
}

/// The scores that are solved: the user's, or what is left of them.
struct Matrix<'a> {
    scores: Scores<'a>,
    survey: Survey,
    /// What was taken out of every solution, and the most by which that overstates one.
    constant: Option<(Sum, f64)>,
}

impl Matrix<'_> {
    fn best(&self) -> f64 {
        let mut best = f64::MIN;
        self.scores.for_each_run(0..self.scores.numbers.len(), |_, run| {
            best = run.iter().copied().fold(best, f64::max);
        });
        best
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
