//! AND/OR search under mini-buckets. Each turn starts afresh, with tables as large as it can afford.

use std::sync::Arc;

use nmrf_core::{Log, Meter, Stage, Weight, limits};
use nmrf_search::{Engine, Findings, Listener, Outlook, Role, Row};

use super::{CoreMethod, HardCore};
use crate::{Technique, and_or_search};

/// The row of [`and_or_search`].
pub const MINI_BUCKETS: CoreMethod = CoreMethod {
    row: Row {
        name: "mini-buckets",
        stage: Some(Stage::MiniBuckets),
        role: Role::Attempt,
        proves: true,
    },
    bid: |core, meter| {
        core.bid(Technique::MiniBuckets, core.general_share(), core.network.bytes(), meter)
    },
    start: |core, _, _, _| {
        Ok(Box::new(MiniBuckets {
            core: Arc::clone(core),
            outlook: Outlook::default(),
            log: Log::default(),
        }))
    },
};

struct MiniBuckets {
    core: Arc<HardCore>,
    outlook: Outlook,
    /// The steps of the turn that had the best bound.
    log: Log,
}

impl Engine for MiniBuckets {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let (network, effort) = (&*self.core.network, meter.work_left());
        let mut planner = self.core.planner.lock().expect("another engine panicked");
        meter.limited(effort / 8, |meter| {
            while planner.advance(network, meter.tuning().useless_buckets * effort as f64, meter) {}
        });
        let Some(plan) = planner.best() else {
            self.outlook.bound = Some(network.constant);
            return true;
        };
        // The search's cache gets half of the memory that the tables leave.
        let room = (meter.room() / size_of::<Weight>() / 3).min(limits::ENTRIES) as f64;
        let entries = room.min(effort as f64 / 4.0);
        let _tables = meter.claim(entries as usize * size_of::<Weight>());
        let largest = plan.largest_within(entries);
        let (found, steps) =
            meter.apart(|meter| and_or_search(network, &plan.order, largest, findings.goal, meter));
        self.outlook.bound = Some(found.bound.min(self.outlook.bound.unwrap_or(Weight::MAX)));
        // Tables that add nothing to the bound are not about to be exact, whatever their size.
        if found.bound < findings.goal.round_down(network.constant) {
            self.outlook.estimate = Some(plan.work / meter.tuning().nearly_exact_buckets);
        }
        let before = findings.bracket.bound;
        findings.absorb(found);
        if findings.bracket.bound < before {
            self.log = steps;
        }
        true
    }

    fn outlook(&self) -> Outlook {
        self.outlook
    }

    fn take_log(&mut self) -> Log {
        std::mem::take(&mut self.log)
    }
}
