//! From the user's numbers to fixed point, and the answer back again.

use pulp::Arch;

use super::{FORBIDDEN, Network, sum};
use crate::{
    Bracket, Evidence, FactorGraph, Goal, Model, Outcome, Rebased, Rounding, Route, Scale, Sum,
    TableView, Tolerance, Weight,
};

/// The bits that the total of all scores may take. The rest is headroom for reparameterisation.
/// Proofs of version 1 depend on this number.
const BITS: u32 = 54;

/// How a [`Network`] stands for a [`Model`]: each entry was scaled and rounded up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantization {
    rounding: Rounding,
    /// Every solution scores more.
    floor: Weight,
    reach: f64,
}

/// The best and the worst allowed entry of a table.
#[derive(Clone, Copy)]
struct Span {
    best: f64,
    worst: f64,
}

impl Network {
    /// The network of `model`, in which the states that `evidence` excludes are forbidden.
    ///
    /// # Panics
    /// If `evidence` was made for a model with other variables.
    pub fn from_model(model: &Model, evidence: &Evidence) -> (Self, Quantization) {
        Self::from_model_above(model, evidence, f64::NEG_INFINITY)
    }

    /// Like [`from_model`](Self::from_model), but entries too poor to be in an assignment that
    /// scores `least` are forbidden. Huge penalties then no longer coarsen the scale.
    pub fn from_model_above(
        model: &Model,
        evidence: &Evidence,
        least: f64,
    ) -> (Self, Quantization) {
        Self::quantized(model, evidence, least, |rounding| rounding)
    }

    /// Like [`from_model_above`](Self::from_model_above) on the rebased model, but the quantization gives
    /// outcomes for the user's own, which has this `tolerance`.
    pub(crate) fn from_rebased(
        rebased: &Rebased,
        evidence: &Evidence,
        least: f64,
        tolerance: Tolerance,
    ) -> (Self, Quantization) {
        Self::quantized(rebased.model(), evidence, least, |rounding| {
            rounding.rebased(rebased.constant(), rebased.excess(), tolerance)
        })
    }

    fn quantized(
        model: &Model,
        evidence: &Evidence,
        least: f64,
        adapt: impl FnOnce(Rounding) -> Rounding,
    ) -> (Self, Quantization) {
        let source = model.graph();
        let arch = Arch::new();
        let (spans, reach) = spans(model, least.max(model.cutoff()), arch);
        let span_of = |factor: usize| spans[source.table_index(factor)];
        let factors = 0..source.factor_count();
        let total = total_magnitude(model, &spans);
        let scale = Scale::fitting(total, BITS);
        let integral = scale.exponent() > 0
            && (0..source.table_count()).all(|table| spans[table].is_integral(source.table(table)));

        let mut network = Self::new(FactorGraph::new(model.domains().to_vec()), 0);
        network.graph.reserve(
            factors.len(),
            source.slot_variables().len(),
            source.stored_entries(),
        );
        let mut converted = vec![u32::MAX; source.table_count()];
        let (mut lowest, mut reals, mut scores) = (0, Vec::new(), Vec::new());
        let per_unit = 1.0 / scale.resolution();
        for index in factors {
            let (factor, span) = (source.factor(index), span_of(index));
            let convert =
                |from: &[f64], to: &mut Vec<Weight>| span.quantize(per_unit, from, to, arch);
            network.constant = sum(network.constant, round_up(span.best, per_unit));
            lowest = sum(lowest, round_up(span.worst, per_unit));
            if let [_, _, ..] = factor.scope {
                let table = &mut converted[source.table_index(index)];
                if *table == u32::MAX {
                    *table = network.graph.push_converted(factor.table, convert) as u32;
                }
                network.graph.push_factor(factor.scope.iter().copied(), *table as usize);
                continue;
            }
            reals.clear();
            scores.clear();
            factor.append_dense(model.domains(), &mut reals);
            convert(&reals, &mut scores);
            match factor.scope.first() {
                Some(&variable) => network.add_unary(variable, scores.iter().copied()),
                None => network.constant = sum(network.constant, scores[0]),
            }
        }
        for (variable, state) in evidence.iter() {
            network.fix(variable, state);
        }

        let tolerance = if integral { Tolerance::default() } else { Tolerance::of_model(model) };
        let rounding = Rounding::new(scale, integral, source.factor_count(), tolerance);
        let rounding = adapt(rounding.with_total(total));
        let cutoff = rounding.cutoff(model.cutoff()).clamp(FORBIDDEN.into(), (-FORBIDDEN).into());
        let floor = (lowest - 1).max(cutoff as Weight).max(FORBIDDEN / 4);
        (network, Quantization { rounding, floor, reach })
    }
}

impl Model {
    /// Whether solvers hold every sum of integer scores exactly. That needs the largest magnitudes of
    /// all factors, leaving out entries that the cutoff forbids, to add up to less than 2^53.
    pub fn has_exact_sums(&self) -> bool {
        let spans = spans(self, self.cutoff(), Arch::new()).0;
        Scale::fitting(total_magnitude(self, &spans), BITS).exponent() > 0
    }
}

impl Quantization {
    /// How the scores were rounded.
    pub fn fixed_point(&self) -> Rounding {
        self.rounding
    }

    /// The scale of the network's scores.
    pub fn scale(&self) -> Scale {
        self.rounding.scale()
    }

    /// How far below the best of its table an entry may be, and not be forbidden.
    pub fn reach(&self) -> f64 {
        self.reach
    }

    /// Whether all scores are integers, held exactly.
    pub fn is_integral(&self) -> bool {
        self.rounding.is_integral()
    }

    /// The most by which the network overstates the score of an assignment.
    pub fn rounding(&self) -> f64 {
        self.rounding.excess()
    }

    /// Whether the rounding is more than `fraction` of the [stake](Tolerance) at the bound of `network`,
    /// which this quantization made.
    pub fn is_coarse(&self, network: &Network, fraction: f64) -> bool {
        let bound = self.rounding.origin() + self.scale().to_f64(network.constant);
        self.rounding() > fraction * self.rounding.tolerance().stake(bound)
    }

    /// If `network`, which is that of `model`, is coarse: the one in which the largest losses are forbidden,
    /// provided each is more than all others together. If that has a solution, the model's best is in it.
    pub fn without_penalties(
        &self,
        model: &Model,
        evidence: &Evidence,
        network: &Network,
    ) -> Option<(Network, Self)> {
        if !self.is_coarse(network, Tolerance::COARSE) {
            return None;
        }
        let total = |quantization: &Self| quantization.scale().to_f64(1 << BITS);
        let loss = total(self) / (4 * model.factor_count().max(1)) as f64;
        let least = self.scale().to_f64(network.constant) - loss;
        let hard = Network::from_model_above(model, evidence, least);
        if 4.0 * total(&hard.1) + self.rounding() < loss { Some(hard) } else { None }
    }

    /// The goal of solving the network to optimality.
    pub fn goal(&self) -> Goal {
        self.rounding.goal(self.floor)
    }

    /// The goal of listing all assignments that are at most `window` below the weight `best`.
    pub fn goal_within(&self, best: Weight, window: f64) -> Goal {
        self.rounding.goal_within(self.floor, best, window)
    }

    /// An answer for the network, scored again on the user's own numbers.
    pub fn outcome(
        &self,
        model: &Model,
        bracket: Bracket<Vec<usize>>,
        route: Route,
    ) -> Outcome<Vec<usize>> {
        let best = bracket.best.map(|(assignment, _)| {
            let score = model.fine_score(&assignment);
            (assignment, score)
        });
        self.scored_outcome(best, bracket.bound, route)
    }

    /// The same for a solution that has been scored on the user's own numbers.
    pub fn scored_outcome<S>(
        &self,
        best: Option<(S, Sum)>,
        bound: Weight,
        route: Route,
    ) -> Outcome<S> {
        let bound = Some(bound).filter(|&bound| self.goal().round_down(bound) > self.floor);
        self.rounding.outcome(best, bound, route)
    }
}

fn total_magnitude(model: &Model, spans: &[Span]) -> f64 {
    let tables = (0..model.factor_count()).map(|factor| model.graph().table_index(factor));
    tables.map(|table| spans[table].magnitude()).sum()
}

/// The span of each table, without the entries that cannot be in an assignment that scores `least`,
/// and how far below the best those are.
fn spans(model: &Model, least: f64, arch: Arch) -> (Vec<Span>, f64) {
    let source = model.graph();
    let mut spans: Vec<Span> = (0..source.table_count())
        .map(|table| Span::of(source.table(table), f64::MIN, arch))
        .collect();
    // A table that allows nothing leaves no finite ceiling to measure losses from.
    if least.is_finite() && spans.iter().all(|span| span.best.is_finite()) {
        let bests = (0..source.factor_count()).map(|factor| spans[source.table_index(factor)].best);
        let (ceiling, size) =
            bests.fold((0.0, least.abs()), |(sum, size), best| (sum + best, size + best.abs()));
        // The margin covers the error of these sums.
        let loss = (ceiling - least).max(0.0) + 1e-6 * size;
        for (table, span) in spans.iter_mut().enumerate() {
            *span = Span::of(source.table(table), span.best - loss, arch);
        }
        return (spans, loss);
    }
    (spans, f64::INFINITY)
}

#[inline(always)]
fn round_up(score: f64, per_unit: f64) -> Weight {
    (score * per_unit).ceil().max(FORBIDDEN as f64) as Weight
}

impl Span {
    /// The span of the entries that are at least `least`. With none, both ends are negative infinity.
    fn of(table: TableView<'_, f64>, least: f64, arch: Arch) -> Self {
        const LANES: usize = 8;
        let widen = |best: &mut f64, worst: &mut f64, entry: f64| {
            let allowed = if entry >= least { entry } else { f64::INFINITY };
            *best = if entry > *best { entry } else { *best };
            *worst = if allowed < *worst { allowed } else { *worst };
        };
        let (mut best, mut worst) = (f64::NEG_INFINITY, f64::INFINITY);
        let Some(entries) = table.as_dense() else {
            table.scores().for_each(|entry| widen(&mut best, &mut worst, entry));
            return Self { best, worst: worst.min(best) };
        };
        let (chunks, rest) = entries.as_chunks::<LANES>();
        if !chunks.is_empty() {
            let (mut bests, mut worsts) = ([best; LANES], [worst; LANES]);
            arch.dispatch(
                #[inline(always)]
                || {
                    chunks.iter().for_each(|chunk| {
                        (0..LANES).for_each(|lane| {
                            widen(&mut bests[lane], &mut worsts[lane], chunk[lane])
                        })
                    })
                },
            );
            (best, worst) =
                (bests.into_iter().fold(best, f64::max), worsts.into_iter().fold(worst, f64::min));
        }
        rest.iter().for_each(|&entry| widen(&mut best, &mut worst, entry));
        Self { best, worst: worst.min(best) }
    }

    fn magnitude(self) -> f64 {
        if self.best.is_finite() { self.best.abs().max(self.worst.abs()) } else { 0.0 }
    }

    fn is_integral(self, table: TableView<'_, f64>) -> bool {
        table
            .scores()
            .all(|entry| entry < self.worst || entry.is_infinite() || entry == entry as i64 as f64)
    }

    /// Appends how far below the best each entry is.
    #[inline]
    fn quantize(self, per_unit: f64, from: &[f64], to: &mut Vec<Weight>, arch: Arch) {
        let (best, worst) = (round_up(self.best, per_unit), self.worst.max(f64::MIN));
        arch.dispatch(
            #[inline(always)]
            || {
                let start = to.len();
                to.resize(start + from.len(), 0);
                for (to, &entry) in to[start..].iter_mut().zip(from) {
                    let below = whole_to_weight((entry * per_unit).ceil()).wrapping_sub(best);
                    *to = if entry >= worst { below } else { FORBIDDEN };
                }
            },
        );
    }
}

/// `whole as i64` for a whole number below 2^62, in operations that AVX2 has.
#[inline(always)]
fn whole_to_weight(whole: f64) -> Weight {
    // Adding this leaves a small number's rounded value in the low bits.
    const MAGIC: f64 = (3_u64 << 51) as f64;
    const HALF: f64 = (1_u64 << 32) as f64;
    let low_bits = |shifted: f64| shifted.to_bits().wrapping_sub(MAGIC.to_bits()) as Weight;
    let high = whole / HALF + MAGIC;
    let low = whole - (high - MAGIC) * HALF + MAGIC;
    (low_bits(high) << 32).wrapping_add(low_bits(low))
}
