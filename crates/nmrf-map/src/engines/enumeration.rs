//! Enumeration of spins. It leaves out factors on three variables or more, and branches on variables of more states.

use std::sync::Arc;

use nmrf_core::{FORBIDDEN, Meter, Network, Stage};
use nmrf_reduce::{Lift, restrict};
use nmrf_search::{Bid, Declined, Engine, Findings, Role, Row};

use super::{CoreMethod, HardCore};
use crate::relaxation::{Class, Relaxation};
use crate::{SpinSearch, Technique};

/// The row of [`SpinSearch`].
pub const ENUMERATION: CoreMethod = CoreMethod {
    row: Row {
        name: "enumeration",
        stage: Some(Stage::Enumeration),
        role: Role::Search,
        proves: false,
    },
    bid,
    start,
};

fn bid(core: &HardCore, meter: &Meter<'_>) -> Result<Bid, Declined> {
    if core.spin_pairs < 0.5 {
        return Err("most factors are not pairs of spins");
    }
    // Sparse couplings suit the cuts better, and a forbidden pair counts as a huge one, which ruins the bounds.
    let sparseness = (16.0 - core.mean_degree()).max(0.0);
    let unlikeness = 1.0 - core.spin_likeness();
    let doubt = if core.network.graph.forbids_any() { 1.0 } else { 0.0 };
    let share = (-0.75 * sparseness - 6.0 * unlikeness - doubt).exp2();
    core.bid(Technique::SpinEnumeration, share, 4 * core.network.bytes(), meter)
}

/// Up to some sixty spins take a second or less, and every two more take twice as long.
fn hope(spins: usize) -> f64 {
    (-0.25 * spins.saturating_sub(60).min(32) as f64).exp2()
}

fn start(
    core: &Arc<HardCore>,
    findings: &Findings,
    bid: &mut Bid,
    _: &mut Meter<'_>,
) -> Result<Box<dyn Engine>, Declined> {
    let network = Arc::clone(&core.network);
    let is_binary = network.domains().iter().all(|&states| states == 2);
    let spins = if is_binary { Arc::clone(&network) } else { Arc::new(on_two_states(&network)) };
    let search = SpinSearch::new(spins, &findings.goal);
    let search = search.ok_or("there are too many spins to branch on")?;
    if !search.is_lopsided() {
        bid.share *= hope(search.depth());
    }
    if is_binary {
        return Ok(Box::new(search));
    }
    Ok(Box::new(Relaxation::new(network, Class::SPINS, |spins, goal| {
        Some(Box::new(SpinSearch::new(Arc::new(spins), &goal)?))
    })))
}

/// `network` on the first two states of each variable. It is as hard as any other choice of two.
fn on_two_states(network: &Network) -> Network {
    let mut spins = network.clone();
    for variable in 0..network.variable_count() {
        for state in network.live_states(variable).skip(2) {
            spins.unary_mut(variable)[state] = FORBIDDEN;
        }
    }
    restrict(spins, &mut Lift::default(), None)
}
