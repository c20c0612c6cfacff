//! Assembles an NMRF from listings.

use nmrf_core::{FactorGraph, Meter, Weight};

use crate::error::admit;
use crate::listing::Listing;
use crate::{CompileError, Literal, Nmrf};

/// What a vertex takes at the least, once it has a weight and a place in a graph.
const BYTES_PER_VERTEX: usize = 32;

pub(crate) struct Builder {
    nmrf: Nmrf,
}

impl Builder {
    pub fn new(domains: &[usize], constant: Weight) -> Self {
        let nmrf = Nmrf {
            factors: FactorGraph::new(domains.to_vec()),
            listings: Vec::new(),
            tuples: Vec::new(),
            scores: Vec::new(),
            first_vertex: vec![0],
            hard: Vec::new(),
            conflicts: Vec::new(),
            defaults: vec![0; domains.len()],
            constant,
            dropped: 0,
            shift: 0,
            range: 0,
            bonus: 0,
        };
        Self { nmrf }
    }

    /// Adds a factor with the vertices of `listing`. `table` remembers where they are stored, for
    /// other factors with the same listing.
    pub fn push(
        &mut self,
        scope: &[usize],
        listing: &Listing,
        table: &mut Option<usize>,
        meter: &mut Meter<'_>,
    ) -> Result<(), CompileError> {
        let nmrf = &mut self.nmrf;
        nmrf.constant = nmrf.constant.saturating_add(listing.constant);
        nmrf.dropped += listing.dropped;
        if listing.scores.is_empty() && !listing.hard {
            return Ok(());
        }
        let vertices = nmrf.vertex_count() + listing.scores.len();
        admit("vertices", vertices, BYTES_PER_VERTEX + 8 * scope.len(), meter)?;
        meter.tick(scope.len() + listing.tuples.len())?;
        let table = *table.get_or_insert_with(|| {
            let (first_state, first_score) = (nmrf.tuples.len(), nmrf.scores.len());
            nmrf.tuples.extend(&listing.tuples);
            nmrf.scores.extend(&listing.scores);
            nmrf.listings.push((first_state..nmrf.tuples.len(), first_score..nmrf.scores.len()));
            nmrf.listings.len() - 1
        });
        let factor = nmrf.factors.push_factor(scope.iter().copied(), table);
        nmrf.first_vertex.push(vertices);
        nmrf.hard.extend(listing.hard.then_some(factor));
        Ok(())
    }

    /// `unit` is a power of two that serves as the bonus if no vertex has a score.
    pub fn finish(
        self,
        defaults: Vec<usize>,
        conflicts: Vec<(Literal, Literal)>,
        unit: Weight,
    ) -> Nmrf {
        let mut nmrf = Nmrf { defaults, conflicts, ..self.nmrf };
        let (mut range, mut total, mut bits) = (0, 0, 0);
        for factor in 0..nmrf.factors.factor_count() {
            let scores = nmrf.listed(factor).1;
            range += scores.iter().copied().max().unwrap_or(0) as u128;
            total += scores.iter().map(|&score| score as u128).sum::<u128>();
            bits = scores.iter().fold(bits, |bits, score| bits | score);
        }
        // The bonus exceeds the range by a margin that floats can see, and keeps integers integers.
        let step = if bits == 0 { unit as u128 } else { 1 << bits.trailing_zeros() };
        let margin = step.max((range >> 4).next_power_of_two());
        let holders = nmrf.required().map(|clique| clique.len().max(1) as u128).sum::<u128>();
        // Half the room is left for rounding up.
        let excess = (total + holders * (range + margin)) >> 59;
        nmrf.shift = excess.checked_ilog2().map_or(0, |log| log + 1);
        let rounding = if step >> nmrf.shift == 0 { nmrf.factors.factor_count() } else { 0 };
        nmrf.range = (range >> nmrf.shift) as Weight + rounding as Weight;
        if holders > 0 {
            nmrf.bonus = nmrf.range + (margin >> nmrf.shift).max(1) as Weight;
        }
        nmrf
    }
}
