//! The algorithms for classes of perfect graphs.

use std::sync::Arc;

use nmrf_core::{Meter, Stage};
use nmrf_search::{Bid, Engine, Findings, Listener, Role, Row};

use super::{GraphMethod, Weighted};
use crate::dispatch::solve_by_class;

pub(super) const CLASSES: GraphMethod = GraphMethod {
    row: Row {
        name: "perfect-classes",
        stage: Some(Stage::PerfectClass),
        role: Role::Gamble,
        proves: false,
    },
    bid: |component, _| {
        let share = if component.is_shallow { component.order as f64 / 2048.0 } else { 4.0 };
        Ok(Bid::new(share, component.passes(256), 0))
    },
    start: |component, _, bid, _| {
        // Most graphs of these classes are recognised in the first turn.
        bid.share = bid.share.min(0.25);
        Ok(Box::new(Classes(Arc::clone(&component.input))))
    },
};

struct Classes(Arc<Weighted>);

impl Engine for Classes {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        if let Some((set, value)) = solve_by_class(&self.0.graph, &self.0.weights, meter) {
            findings.offer(value, || set);
            findings.tighten(value);
        }
        meter.is_stopped()
    }
}
