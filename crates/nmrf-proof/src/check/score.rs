//! Integer scores, and why their sums do not overflow.
//!
//! Every stored score lies between `FORBIDDEN`, which is -2^61, and 2^60, and the shifts of one entry
//! add up to at most `SHIFT_LIMIT` either way. So any three of these can be added in a `Score`. A longer
//! sum is of scores that are not positive and goes through `add`, or it is held in an `i128`.

use pulp::Arch;

pub type Score = i64;

/// Stands for minus infinity.
pub const FORBIDDEN: Score = -(1 << 61);
/// A table entry that is lower than this is forbidden.
pub const LOWEST: Score = -(1 << 60);
/// No bound is lower. The rounded model has no solution that is as low.
pub const HOPELESS: Score = -(1 << 59);
/// No problem without shifts has a higher total.
pub const HIGHEST: Score = 1 << 58;
/// The most that the shifts of one entry may add up to.
pub const SHIFT_LIMIT: Score = 1 << 59;

const _: () = assert!(HIGHEST + LOWEST < HOPELESS && FORBIDDEN + SHIFT_LIMIT < LOWEST);

/// The sum, which stops falling at `FORBIDDEN`.
#[inline(always)]
pub fn add(left: Score, right: Score) -> Score {
    (left + right).max(FORBIDDEN)
}

/// The highest of `scores`, and at least `FORBIDDEN`.
#[inline(always)]
pub fn highest(scores: impl IntoIterator<Item = Score>) -> Score {
    scores.into_iter().fold(FORBIDDEN, Score::max)
}

/// A wide bound as a `Score`. One that is too high to hold becomes `Score::MAX`, which stands for none.
pub fn narrow(bound: i128) -> Score {
    bound.clamp(HOPELESS.into(), Score::MAX.into()) as Score
}

/// Every sum of one number from each list, with the last list changing fastest.
pub fn sums<L: Iterator<Item = i64> + Clone>(lists: impl IntoIterator<Item = L>) -> Vec<i64> {
    let mut totals = vec![0];
    for list in lists {
        let mut longer = Vec::with_capacity(totals.len() * list.size_hint().0);
        for &total in &totals {
            longer.extend(list.clone().map(|number| add(total, number)));
        }
        totals = longer;
    }
    totals
}

/// Lets the compiler use this processor's vector instructions in `work`.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}
