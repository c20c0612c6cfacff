//! Dynamic programming, once an order is found that costs no more than the search has.

use std::sync::Arc;

use nmrf_core::Stage;
use nmrf_search::{Elimination, Role, Row};

use super::CoreMethod;
use crate::Technique;

/// The row of [`Elimination`].
pub const ELIMINATION: CoreMethod = CoreMethod {
    row: Row {
        name: "elimination",
        stage: Some(Stage::DynamicProgramming),
        role: Role::Steady,
        proves: true,
    },
    bid: |core, meter| {
        // A network is about as wide as its variables have factors, at the least.
        let hope = (12.0 / core.mean_degree()).clamp(0.25, 1.0).powi(2);
        let share = hope * meter.tuning().planning_share;
        core.bid(Technique::DynamicProgramming, share, core.network.bytes(), meter)
    },
    start: |core, _, _, _| {
        Ok(Box::new(Elimination::new(Arc::clone(&core.network), Arc::clone(&core.planner))))
    },
};
