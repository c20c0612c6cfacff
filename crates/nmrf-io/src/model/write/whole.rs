//! A model's scores as the whole numbers that wcsp, wcnf and cfn count in.

use nmrf_core::{Model, accurate_sum};

use super::{Change, check_total, has_cutoff, sign};
use crate::model::costs::{cfn::DECIMALS, ranges};

/// The decimals that scores with fractions gain, if their total allows.
const GAINED: u8 = 9;
/// Shifting costs to be positive may double a total, which must still be exact when it is read back.
const LARGEST_TOTAL: f64 = (1_u64 << 51) as f64;

pub(super) struct Whole {
    /// What a score is multiplied by before it is rounded.
    factor: f64,
    /// The decimals of the value that one unit stands for.
    pub decimals: u8,
    /// The least and the greatest allowed units of each table.
    ranges: Vec<(f64, f64)>,
    /// Every solution has more units than this.
    pub floor: f64,
}

impl Whole {
    pub fn new(model: &Model, changes: &mut Vec<Change>) -> Result<Self, String> {
        let ranges = ranges(model);
        let total = sum(model, |table| ranges[table].1.max(-ranges[table].0));
        let own = model.objective().decimals();
        let (mut decimals, mut factor) = (own, 1.0);
        let is_whole = |factor| model.graph().scores().all(|score| error(score * factor) == 0.0);
        if total > LARGEST_TOTAL && !(is_whole(1.0) && model.has_exact_sums()) {
            return Err(format!(
                "its entries add up to {total:.1e}, too much to count exactly in whole numbers; \
                 if the largest stand for forbidden ones, write those as such"
            ));
        }
        while decimals < DECIMALS.min(own.saturating_add(GAINED))
            && 10.0 * factor * total <= LARGEST_TOTAL
            && !is_whole(factor)
        {
            (decimals, factor) = (decimals + 1, 10.0 * factor);
        }
        if decimals > DECIMALS {
            return Err(format!("it has {decimals} decimals, and the limit is {DECIMALS}"));
        }
        if !is_whole(factor) {
            let error = 0.5 * model.factor_count() as f64 / 10_f64.powi(decimals.into());
            changes.push(Change::Rounded { decimals, error });
        }
        let round =
            |&(least, most): &(f64, f64)| ((least * factor).round(), (most * factor).round());
        let ranges: Vec<_> = ranges.iter().map(round).collect();
        let cutoff = model.cutoff() * factor;
        let floor = match has_cutoff(model) {
            true if error(cutoff) == 0.0 => cutoff.round(),
            true => cutoff.floor(),
            false => sum(model, |table| ranges[table].0) - 1.0,
        };
        Ok(Self { factor, decimals, ranges, floor })
    }

    /// Notes how values change when they are written as [costs](Self::cost).
    pub fn into_costs(self, model: &Model, changes: &mut Vec<Change>) -> Result<Self, String> {
        let top = self.top(model);
        check_total(sum(model, |table| top.min(self.shift(table) - self.ranges[table].0)))?;
        let offset = sign(model) * self.total_shift(model) / 10_f64.powi(self.decimals.into());
        changes.extend(Change::of_values(offset, sign(model) > 0.0, self.decimals));
        Ok(self)
    }

    /// The units of `score`, which are whole or negative infinity.
    #[inline]
    pub fn units(&self, score: f64) -> f64 {
        (score * self.factor).round() + 0.0
    }

    /// The cost of a `score` of `table`. Where a table would have negative ones, its least is 0.
    #[inline]
    pub fn cost(&self, table: usize, score: f64) -> f64 {
        self.shift(table) - self.units(score)
    }

    /// The sum over all factors of their largest magnitude, in units.
    pub fn total(&self, model: &Model) -> f64 {
        sum(model, |table| self.ranges[table].1.max(-self.ranges[table].0))
    }

    /// Every solution costs less than this.
    pub fn top(&self, model: &Model) -> f64 {
        (self.total_shift(model) - self.floor).max(0.0)
    }

    fn shift(&self, table: usize) -> f64 {
        self.ranges[table].1.max(0.0)
    }

    fn total_shift(&self, model: &Model) -> f64 {
        sum(model, |table| self.shift(table))
    }
}

/// How far `units` is from a whole number, beyond what scaling a float may explain.
fn error(units: f64) -> f64 {
    if units.is_finite() {
        ((units - units.round()).abs() - 2.0 * f64::EPSILON * units.abs()).max(0.0)
    } else {
        0.0
    }
}

/// The sum over all factors of a number for their table.
fn sum(model: &Model, of_table: impl Fn(usize) -> f64) -> f64 {
    accurate_sum(
        (0..model.factor_count()).map(|factor| of_table(model.graph().table_index(factor))),
    )
}
