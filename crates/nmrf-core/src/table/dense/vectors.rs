//! Max-marginals of a dense table, in vector instructions.
//!
//! AVX2 and NEON have no maximum of 64-bit integers. But positive floats order as their bits do,
//! so the sums are made positive by a bias, and their maximum is taken as if they were floats.

use pulp::bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use pulp::{Simd, WithSimd};

use crate::{FORBIDDEN, Weight, is_forbidden};

/// Puts every sum of two scores between the subnormal floats and infinity.
const BIAS: Weight = 3 << 61;

/// Sees the table as `before x middle x after`, each with its offsets, and maximises out the first axis
/// and then the last. `before` or `after` is empty if there is no such axis.
pub(super) struct DenseMarginal<'a> {
    pub entries: &'a [Weight],
    pub before: &'a [Weight],
    pub middle: &'a [Weight],
    pub after: &'a [Weight],
    pub folded: &'a mut Vec<Weight>,
    pub result: &'a mut [Weight],
}

impl DenseMarginal<'_> {
    #[inline]
    pub fn run_scalar(self) {
        self.run(fold_rows, best_sum);
    }

    #[inline(always)]
    fn run(
        self,
        fold_rows: impl Fn(&[Weight], &[Weight], &mut [Weight]),
        best_sum: impl Fn(&[Weight], &[Weight]) -> Weight,
    ) {
        let Self { mut entries, before, middle, after, folded, result } = self;
        if after.is_empty() {
            return fold_rows(entries, before, result);
        }
        if !before.is_empty() {
            folded.resize(middle.len() * after.len(), 0);
            fold_rows(entries, before, folded);
            entries = folded;
        }
        for state in 0..middle.len() {
            let row = &entries[state * after.len()..][..after.len()];
            result[state] =
                if is_forbidden(middle[state]) { FORBIDDEN } else { best_sum(row, after) };
        }
    }
}

impl WithSimd for DenseMarginal<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.run(
            #[inline(always)]
            |entries, offsets, result| match result.len() / S::U64_LANES {
                0 => fold_rows(entries, offsets, result),
                1 => fold_columns::<S, 1>(simd, entries, offsets, result),
                2 | 3 => fold_columns::<S, 2>(simd, entries, offsets, result),
                4..8 => fold_columns::<S, 4>(simd, entries, offsets, result),
                _ => fold_columns::<S, 8>(simd, entries, offsets, result),
            },
            #[inline(always)]
            |row, offsets| {
                if row.len() < S::U64_LANES {
                    best_sum(row, offsets)
                } else {
                    best_vector_sum(simd, row, offsets)
                }
            },
        );
    }
}

/// The best of each column, after adding each row's offset.
#[inline(always)]
fn fold_rows(entries: &[Weight], offsets: &[Weight], result: &mut [Weight]) {
    let width = result.len();
    for (column, best) in result.iter_mut().enumerate() {
        *best = FORBIDDEN;
        for (row, offset) in offsets.iter().enumerate() {
            *best = (*best).max(entries[row * width + column] + offset);
        }
    }
}

#[inline(always)]
fn best_sum(row: &[Weight], offsets: &[Weight]) -> Weight {
    row.iter().zip(offsets).fold(FORBIDDEN, |best, (entry, offset)| best.max(entry + offset))
}

/// [`fold_rows`] in strips of `VECTORS` vectors, which stay in registers. The last strip overlaps
/// the one before, which a maximum does not mind.
#[inline(always)]
fn fold_columns<S: Simd, const VECTORS: usize>(
    simd: S,
    entries: &[Weight],
    offsets: &[Weight],
    result: &mut [Weight],
) {
    let (width, strip) = (result.len(), VECTORS * S::U64_LANES);
    for start in (0..width).step_by(strip) {
        let start = start.min(width - strip);
        let mut best = [biased(simd, FORBIDDEN); VECTORS];
        for (row, &offset) in offsets.iter().enumerate() {
            if !is_forbidden(offset) {
                let (row, offset) =
                    (&entries[row * width + start..][..strip], biased(simd, offset));
                for (vector, best) in best.iter_mut().enumerate() {
                    *best = max(
                        simd,
                        *best,
                        simd.add_u64s(load::<S>(row, vector * S::U64_LANES), offset),
                    );
                }
            }
        }
        for best in &mut best {
            *best = simd.sub_u64s(*best, biased(simd, 0));
        }
        cast_slice_mut::<_, u8>(&mut result[start..][..strip]).copy_from_slice(cast_slice(&best));
    }
}

#[inline(always)]
fn best_vector_sum<S: Simd>(simd: S, row: &[Weight], offsets: &[Weight]) -> Weight {
    let (bias, last) = (biased(simd, 0), row.len() - S::U64_LANES);
    let mut best =
        simd.add_u64s(simd.add_u64s(load::<S>(row, last), load::<S>(offsets, last)), bias);
    for (&entries, &offsets) in
        S::as_simd_u64s(cast_slice(row)).0.iter().zip(S::as_simd_u64s(cast_slice(offsets)).0)
    {
        best = max(simd, best, simd.add_u64s(simd.add_u64s(entries, offsets), bias));
    }
    (simd.reduce_max_f64s(simd.transmute_f64s_u64s(best)).to_bits() as Weight - BIAS).max(FORBIDDEN)
}

#[inline(always)]
fn biased<S: Simd>(simd: S, score: Weight) -> S::u64s {
    simd.splat_u64s((score + BIAS) as u64)
}

#[inline(always)]
fn load<S: Simd>(scores: &[Weight], start: usize) -> S::u64s {
    pod_read_unaligned(cast_slice(&scores[start..][..S::U64_LANES]))
}

#[inline(always)]
fn max<S: Simd>(simd: S, left: S::u64s, right: S::u64s) -> S::u64s {
    simd.transmute_u64s_f64s(
        simd.max_f64s(simd.transmute_f64s_u64s(left), simd.transmute_f64s_u64s(right)),
    )
}
