//! Algorithm 1 of Jebara, "Perfect graphs and graphical modeling", as printed.

use nmrf_core::{Evidence, FORBIDDEN, Meter, Model, Quantization};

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
            let scores = live.entries(factor, factor.scope, meter)?.into_iter().map(quantize);
            let listing = Listing::of_table(factor.scope, &live, &scores.collect::<Vec<_>>(), true);
            builder.push(factor.scope, &listing, &mut None, meter)?;
        }
        let defaults = (0..domains.len()).map(|variable| live.of(variable)[0]).collect();
        Ok(builder.finish(defaults, Vec::new(), 1 << quantization.scale().exponent().clamp(0, 56)))
    }
}
