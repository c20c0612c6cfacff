//! Large penalties often stand for constraints. While the incumbent pays a few, they are made hard,
//! so that propagation and conflicts guide a search.

use std::sync::Arc;

use nmrf_core::{Goal, Meter, Network, Reparameterization, Stage, Weight, is_forbidden};
use nmrf_search::{Declined, Engine, Findings, Listener, Role, Row};

use super::{CoreMethod, HardCore};
use crate::Technique;

/// The row of the search with hard penalties.
pub const HARDENING: CoreMethod = CoreMethod {
    row: Row {
        name: "hardening",
        stage: Some(Stage::LocalSearch),
        role: Role::Gamble,
        proves: true,
    },
    bid: |core, meter| {
        core.bid(
            Technique::LocalSearch,
            meter.tuning().hardening_share,
            4 * core.network.bytes(),
            meter,
        )
    },
    start: |core, _, _, _| {
        Ok(Box::new(Hardening { penalty: penalty(&core.network)?, core: Arc::clone(core) }))
    },
};

struct Hardening {
    core: Arc<HardCore>,
    penalty: Weight,
}

impl Engine for Hardening {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let network = &*self.core.network;
        let gap = network.constant - findings.goal.cutoff();
        let cutoff = network.constant - self.penalty / 2;
        if gap <= self.penalty || findings.bracket.bound <= cutoff {
            return false;
        }
        if gap / meter.tuning().most_penalties > self.penalty {
            return true;
        }
        let hard = Reparameterization::new(network.clone()).into_network(cutoff, None);
        let found = self.core.solve_aside(hard, Goal::exact(cutoff), meter.work_left(), meter);
        if let Some((assignment, value)) = found.best {
            findings.offer(value, || assignment);
        }
        found.bound > cutoff
    }
}

/// The loss that the worst hundredth of the allowed entries reach, if most entries lose far less.
fn penalty(network: &Network) -> Result<Weight, Declined> {
    let scores = network.graph.factors().flat_map(|factor| factor.table.scores());
    let sample = scores.step_by(1 + 2 * (network.work() >> 14));
    let mut losses: Vec<Weight> =
        sample.filter(|&score| !is_forbidden(score)).map(|score| -score).collect();
    losses.sort_unstable();
    let quantile = |percent: usize| losses.get(losses.len() * percent / 100).copied().unwrap_or(0);
    if quantile(60) < quantile(99) / 32 { Ok(quantile(99)) } else { Err("no penalty stands out") }
}
