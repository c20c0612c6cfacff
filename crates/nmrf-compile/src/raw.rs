//! Algorithm 1 of Jebara, "Perfect graphs and graphical modeling", as printed.

use nmrf_core::{
    Evidence, Exceptions, FORBIDDEN, Factor, Meter, Model, Quantization, Weight, is_forbidden,
};

use crate::builder::Builder;
use crate::listing::{Listing, LiveStates};
use crate::{CompileError, Nmrf};

impl Nmrf {
    /// Algorithm 1 as printed: a vertex for every entry of every factor, in order, that weighs its
    /// score less the factor's least. Entries that are zero or contradict `evidence` have no vertex.
    ///
    /// `quantization` is that of the model's [`Network`](nmrf_core::Network), on which this NMRF's
    /// [`goal`](Self::goal) and [`lift`](Self::lift) then work.
    ///
    /// # Errors
    /// If it does not fit in the budget's memory, or the meter stops.
    pub fn raw(
        model: &Model,
        evidence: &Evidence,
        quantization: &Quantization,
        meter: &mut Meter<'_>,
    ) -> Result<Self, CompileError> {
        let domains = model.domains();
        let live = LiveStates::new(domains, |variable, state| {
            evidence.state(variable).is_none_or(|observed| observed == state)
        });
        let quantize = |score: f64| quantization.scale().round_up(score).max(FORBIDDEN);
        let mut builder = Builder::new(domains, 0);
        for factor in model.graph().factors() {
            let listing = list(factor, domains, &live, quantize, meter)?;
            builder.push(factor.scope, &listing, &mut None, meter)?;
        }
        let defaults = (0..domains.len()).map(|variable| live.of(variable)[0]).collect();
        Ok(builder.finish(defaults, Vec::new(), 1 << quantization.scale().exponent().clamp(0, 56)))
    }
}

/// A vertex for each live entry of `factor` that is not forbidden.
fn list(
    factor: Factor<'_, f64>,
    domains: &[usize],
    live: &LiveStates<'_>,
    quantize: impl Fn(f64) -> Weight,
    meter: &mut Meter<'_>,
) -> Result<Listing, CompileError> {
    let forbids_the_rest =
        |exceptions: &Exceptions<'_, f64>| is_forbidden(quantize(exceptions.default));
    let is_listed_in_full = factor.listing_size(domains) >= live.size(factor.scope);
    if let Some(exceptions) = factor.exceptions(domains).filter(forbids_the_rest)
        && !is_listed_in_full
    {
        let mut listing = Listing { hard: true, ..Listing::default() };
        for (tuple, entry) in exceptions.iter() {
            meter.tick(tuple.len())?;
            if live.contains(factor.scope, tuple) && !is_forbidden(quantize(entry)) {
                listing.tuples.extend(tuple);
                listing.scores.push(quantize(entry));
            }
        }
        listing.constant = listing.scores.iter().copied().min().unwrap_or(0);
        for score in &mut listing.scores {
            *score -= listing.constant;
        }
        return Ok(listing);
    }
    live.admit_defaults(factor, meter)?;
    let scores = live.entries(factor, factor.scope, meter)?.into_iter().map(quantize);
    Ok(Listing::of_table(factor.scope, live, &Vec::from_iter(scores), true))
}
