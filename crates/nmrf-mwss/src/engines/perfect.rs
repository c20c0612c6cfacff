//! The theta function as a last resort, which keeps the time polynomial on every perfect graph.

use std::sync::Arc;

use nmrf_core::Meter;
use nmrf_graph::recognize_metered;
use nmrf_search::{Listener, Record};

use super::{Engine, Standing, Weighted};
use crate::extract::extract;
use crate::{Instance, Method};

/// Starts afresh in each turn. Turns grow geometrically, so that wastes only a constant factor.
pub(crate) struct Theta(pub Arc<Weighted>);

impl Engine<Standing> for Theta {
    fn advance(
        &mut self,
        standing: &mut Standing,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let Weighted { graph, weights } = &*self.0;
        let effort = (weights.len() as u64).pow(3);
        if meter.limited(effort, |meter| recognize_metered(graph, meter)).is_perfect()
            == Some(false)
        {
            return false;
        }
        let instance = Instance::new(graph, weights);
        let found = extract(instance, &Method::Sdp.into(), standing.goal, meter, &|_, _| {});
        found.map(|found| standing.absorb(found)).is_ok() && meter.is_stopped()
    }
}
