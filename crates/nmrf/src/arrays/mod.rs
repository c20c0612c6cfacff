//! Problems that people hold as arrays. They are solved where they lie, with no factor for each term.

mod grid;
mod matching;

use nmrf_core::{
    ModelError, Number, Outcome, Quantization, RELATIVE_GAP, Route, Scale, Unit, Weight,
    is_forbidden,
};
use nmrf_flow::INFINITE;
use pulp::Arch;

pub use grid::{EdgeWeights, Grid, LabelDistance};
pub use matching::Matching;

/// Why arrays were refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum ArrayError {
    #[error("expected {expected} {what}, found {found}")]
    WrongLength { what: &'static str, expected: usize, found: usize },
    #[error("a grid has one, two or three axes, not {0}")]
    Axes(usize),
    #[error("{what}[{index}]: expected {expected}, found {number}")]
    BadNumber { what: &'static str, index: usize, expected: &'static str, number: f64 },
    #[error(transparent)]
    Model(#[from] ModelError),
}

fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), ArrayError> {
    if expected == found { Ok(()) } else { Err(ArrayError::WrongLength { what, expected, found }) }
}

/// Checks the numbers for the labels of one cell.
pub(crate) fn check_unaries(unit: Unit, labels: usize, numbers: &[f64]) -> Result<(), ArrayError> {
    check_length("unaries", labels, numbers.len())?;
    Scores::new("unaries", unit, numbers).map(drop)
}

/// The user's numbers, which have been checked, and what they mean.
#[derive(Clone, Copy, Debug)]
struct Scores<'a> {
    unit: Unit,
    numbers: &'a [f64],
}

impl<'a> Scores<'a> {
    fn new(what: &'static str, unit: Unit, numbers: &'a [f64]) -> Result<Self, ArrayError> {
        let Some(number) = unit.first_refused(numbers) else { return Ok(Self { unit, numbers }) };
        let index = numbers.iter().take_while(|&&own| unit.allows(own)).count();
        Err(ArrayError::BadNumber { what, index, expected: unit.expectation(), number })
    }

    fn at(self, index: usize) -> f64 {
        let mut score = [self.numbers[index]];
        self.unit.convert_to_scores(&mut score);
        score[0]
    }

    /// Calls `visit` with the scores in `range`, a short run at a time, and the offset of each run.
    /// All runs but the last have an even length.
    #[inline(always)]
    fn for_each_run(self, range: std::ops::Range<usize>, mut visit: impl FnMut(usize, &[f64])) {
        const RUN: usize = 512;
        let mut buffer = [0.0; RUN];
        for (at, numbers) in self.numbers[range].chunks(RUN).enumerate() {
            let scores = &mut buffer[..numbers.len()];
            scores.copy_from_slice(numbers);
            self.unit.convert_to_scores(scores);
            visit(at * RUN, scores);
        }
    }

    fn survey(self) -> Survey {
        let mut survey = Survey::default();
        self.for_each_run(0..self.numbers.len(), |_, scores| survey.add(scores));
        survey
    }
}

/// The size of some scores, leaving out the forbidden ones.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Survey {
    total: f64,
    largest: f64,
    has_fractions: bool,
}

impl Survey {
    fn add(&mut self, scores: &[f64]) {
        const LANES: usize = 8;
        let size = |score: f64| if score == f64::NEG_INFINITY { 0.0 } else { score.abs() };
        let (mut totals, mut largest) = ([0.0; LANES], [0.0; LANES]);
        let (chunks, rest) = scores.as_chunks::<LANES>();
        Arch::new().dispatch(
            #[inline(always)]
            || {
                for chunk in chunks {
                    for lane in 0..LANES {
                        let own = size(chunk[lane]);
                        totals[lane] += own;
                        largest[lane] = if own > largest[lane] { own } else { largest[lane] };
                    }
                }
            },
        );
        let rest = rest.iter().map(|&score| size(score));
        self.total += totals.into_iter().chain(rest.clone()).sum::<f64>();
        self.largest = largest.into_iter().chain(rest).fold(self.largest, f64::max);
        self.has_fractions = self.has_fractions || scores.iter().any(|&own| is_fraction(own));
    }
}

pub(crate) fn is_fraction(score: f64) -> bool {
    score.is_finite() && score != score as i64 as f64
}

/// How scores were rounded up to fixed point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounding {
    pub scale: Scale,
    is_exact: bool,
    /// The sum of the magnitudes that the scale was chosen for.
    total: f64,
    /// The scores in a solution.
    terms: usize,
    /// How much the sum of the magnitudes may still grow.
    room: f64,
}

impl Rounding {
    pub fn new(total: f64, bits: u32, terms: usize, has_fractions: bool) -> Self {
        let scale = Scale::fitting(total, bits);
        let is_exact = !has_fractions && scale.exponent() >= 0 && total < (1_u64 << 53) as f64;
        Self::with_scale(scale, is_exact, total, terms)
    }

    /// That of a network, whose total is known from its scale to within a factor of two.
    pub fn of_network(quantization: &Quantization, terms: usize) -> Self {
        let scale = quantization.scale();
        Self::with_scale(scale, quantization.is_integral(), scale.to_f64(1 << 54), terms)
    }

    fn with_scale(scale: Scale, is_exact: bool, total: f64, terms: usize) -> Self {
        let room = if is_exact { total.min((1_u64 << 53) as f64 - total) } else { total };
        Self { scale, is_exact, total, terms, room }
    }

    pub fn with_more_terms(self, more: usize) -> Self {
        Self { terms: self.terms + more, ..self }
    }

    /// Whether it still serves once a table's scores have changed. The total may double, so that
    /// takes a bit to spare.
    pub fn admits(&mut self, old: &[f64], new: &[f64]) -> bool {
        let size = |scores: &[f64]| {
            scores.iter().filter(|own| own.is_finite()).fold(0.0, |most, own| own.abs().max(most))
        };
        self.room += size(old) - size(new);
        self.room >= 0.0 && !(self.is_exact && new.iter().copied().any(is_fraction))
    }

    /// The outcome for an assignment with this `score`, which may be forbidden. `None` if the rounding
    /// [is too coarse](Self::is_too_coarse) for it.
    pub fn outcome(
        self,
        (assignment, score): (Vec<usize>, f64),
        bound: Weight,
        route: Route,
    ) -> Option<Outcome<Vec<usize>>> {
        (!self.is_too_coarse(score)).then_some(())?;
        let best = score.is_finite().then(|| (assignment, self.value(score)));
        let bound = (!is_forbidden(bound)).then(|| self.bound(bound));
        Some(Outcome::new(best, bound, self.excess(), route))
    }

    /// Turns a unary score into the capacity of a terminal arc.
    pub fn capacity(self) -> impl Fn(f64) -> Weight + Copy {
        let round_up = self.scale.rounder();
        move |score| if score == f64::NEG_INFINITY { INFINITE } else { -round_up(score) }
    }

    /// The most by which a solution is overstated.
    pub fn excess(self) -> f64 {
        if self.is_exact { 0.0 } else { self.terms as f64 * self.scale.resolution() }
    }

    /// Whether huge numbers that a solution worth `value` does without have cost it its precision.
    pub fn is_too_coarse(self, value: f64) -> bool {
        let size = value.abs().max(1.0);
        self.excess() > RELATIVE_GAP * size && self.total > 1024.0 * size
    }

    pub fn value(self, score: f64) -> Number {
        if self.is_exact { Number::Integer(score as i64) } else { Number::Real(score) }
    }

    pub fn bound(self, bound: Weight) -> Number {
        self.scale.bound(bound, self.is_exact)
    }
}
