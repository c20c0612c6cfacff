//! Simulated annealing, from the incumbent if there is one.

use std::sync::Arc;

use nmrf_core::{Meter, Stage};
use nmrf_search::{Bid, Engine, Findings, Listener, Role, Row};

use super::CoreMethod;
use crate::{Annealing, Technique};

/// The row of [`Annealing`].
pub const ANNEALING: CoreMethod = CoreMethod {
    row: Row {
        name: "annealing",
        stage: Some(Stage::LocalSearch),
        role: Role::Heuristic,
        proves: true,
    },
    bid: |core, meter| {
        let bid = core.bid(
            Technique::LocalSearch,
            meter.tuning().annealing_share,
            Annealing::memory(&core.network),
            meter,
        )?;
        // It comes right after the searches' first turns, which on a large model may be the only ones.
        Ok(Bid { warmup: bid.warmup / 4, ..bid })
    },
    start: |core, _, _, _| Ok(Box::new(Annealing::new(Arc::clone(&core.network)))),
};

impl Engine for Annealing {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let incumbent = findings.bracket.best.as_ref().map(|(assignment, _)| &assignment[..]);
        self.run(incumbent, meter);
        findings.offer(self.network().score(self.best()), || self.best().to_vec());
        true
    }
}
