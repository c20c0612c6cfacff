//! What evidence and zeros leave of a model.

use nmrf_compile::Literal;
use nmrf_core::{Meter, Network};

/// The network on the variables and states that are still open, and their indices in the model.
pub(super) struct Open {
    pub network: Network,
    /// The network before it lost them.
    pub whole: Network,
    pub variables: Vec<usize>,
}

impl Open {
    pub fn new(mut whole: Network, meter: &mut Meter<'_>) -> Self {
        nmrf_reduce::merge_factors(&mut whole, None);
        _ = nmrf_reduce::propagate_zeros(&mut whole, meter);
        let is_open = |&variable: &usize| whole.live_states(variable).nth(1).is_some();
        let variables = (0..whole.variable_count()).filter(is_open).collect();
        let mut network =
            nmrf_reduce::restrict(whole.clone(), &mut nmrf_reduce::Lift::default(), None);
        nmrf_reduce::merge_factors(&mut network, None);
        Self { network, whole, variables }
    }

    pub fn literal(&self, (variable, state): Literal) -> Literal {
        let own = self.variables[variable];
        let is_whole = self.network.domains()[variable] == self.whole.domains()[own];
        (
            own,
            if is_whole { state } else { self.whole.live_states(own).nth(state).unwrap_or(state) },
        )
    }
}
