//! What evidence and zeros leave of a model.

use nmrf_compile::Literal;
use nmrf_core::{Meter, Network, Stopped, is_forbidden};
use nmrf_reduce::{Lift, merge_factors, propagate_zeros, restrict};

use crate::effort::pass;

/// The network on the variables and states that are still open, and their indices in the model.
pub(crate) struct Open {
    pub network: Network,
    pub variables: Vec<usize>,
    /// The network before it lost the others.
    whole: Network,
}

impl Open {
    pub fn new(given: &Network, meter: &mut Meter<'_>) -> Result<Self, Stopped> {
        pass(&given.graph, meter)?;
        let mut whole = given.clone();
        // A stop only leaves factors apart and states open. It is the next long pass that gives up.
        _ = merge_factors(&mut whole, meter);
        _ = propagate_zeros(&mut whole, meter);

        pass(&whole.graph, meter)?;
        let is_open = |&variable: &usize| whole.live_states(variable).nth(1).is_some();
        let variables = (0..whole.variable_count()).filter(is_open).collect();
        let mut network = restrict(whole.clone(), &mut Lift::default(), None);

        pass(&network.graph, meter)?;
        _ = merge_factors(&mut network, meter);
        Ok(Self { network, variables, whole })
    }

    /// False if it is plain that there is no solution.
    pub fn is_consistent(&self) -> bool {
        !is_forbidden(self.network.constant)
    }

    /// A literal of the network, in the model's numbers.
    pub fn literal(&self, (variable, state): Literal) -> Literal {
        let original = self.variables[variable];
        if self.network.domains()[variable] == self.whole.domains()[original] {
            return (original, state);
        }
        (original, self.whole.live_states(original).nth(state).unwrap_or(state))
    }
}
