//! Sequential dual ascent on the local relaxation of a network.
//!
//! A sweep visits the variables in order. Each takes in what its factors know of the variables
//! before it, and shares that among the factors that lead on. The next sweep goes the other way.
//! All moves are in integers and keep every term at or below zero, so the bound is exact and never rises.
//!
//! # Complexity
//!
//! A sweep reads each pairwise table once, and a table of arity `k` `k - 1` times.
//!
//! # References
//!
//! Kolmogorov, "A new look at reweighted message passing".

mod decode;
mod revise;

use nmrf_core::{
    FORBIDDEN, Meter, Network, Reason, Reparameterization, Step, Stopped, Weight, is_forbidden,
};

/// Lowers a network's upper bound by moving scores between its factors and variables.
#[derive(Clone, Debug)]
pub struct DualAscent {
    state: Reparameterization,
    /// The least and the greatest variable of each factor.
    ends: Vec<[u32; 2]>,
    /// The direction of the next sweep.
    forward: bool,
    /// Whether the last sweep ran to its end, and so left each factor collected at the variable that it starts from.
    primed: bool,
    shares: Vec<Weight>,
    /// The ticks of one visit to a variable, on average.
    visit_work: usize,
}

impl DualAscent {
    /// Starts from `network` as it is. [`Reparameterization::memory`] tells what this allocates.
    pub fn new(network: Network) -> Self {
        let ends = |factor| {
            let variables = network.graph.scope(factor).iter().map(|&variable| variable as u32);
            variables.fold([u32::MAX, 0], |[least, greatest], variable| {
                [least.min(variable), greatest.max(variable)]
            })
        };
        let visit_work = 1 + 3 * network.work() / (2 * network.variable_count().max(1));
        let ends = (0..network.graph.factor_count()).map(ends).collect();
        Self {
            state: Reparameterization::new(network),
            ends,
            forward: true,
            primed: false,
            shares: Vec::new(),
            visit_work,
        }
    }

    /// No assignment scores more, other than those that a sweep's threshold has ruled out.
    pub fn bound(&self) -> Weight {
        self.state.network.constant
    }

    /// The scores as they have been moved so far.
    pub fn state(&self) -> &Reparameterization {
        &self.state
    }

    /// Ends the ascent, and reports its net shifts to the budget's sink.
    pub fn into_state(self, meter: &Meter<'_>) -> Reparameterization {
        let state = self.state;
        meter.budget().record(|sink| {
            for variable in 0..state.network.variable_count() {
                for &slot in state.incidence.of(variable) {
                    sink(Step::Shift {
                        factor: slot.factor(),
                        variable,
                        amounts: &state.shifts[state.slot_shifts(slot)],
                    });
                }
            }
        });
        state
    }

    /// Visits every variable once, and drops the states that cannot score above `threshold`.
    pub fn sweep(&mut self, threshold: Weight, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        let primed = std::mem::take(&mut self.primed);
        for variable in self.order() {
            let (before, after) = (usize::from(!self.forward), usize::from(self.forward));
            let leads = |ends: [u32; 2], side: usize| ends[side] as usize != variable;
            self.collect(variable, threshold, meter, |ends| !primed || leads(ends, before))?;
            let slots = self.state.incidence.of(variable);
            let onward = slots.iter().filter(|slot| leads(self.ends[slot.factor()], after)).count();
            self.distribute(variable, onward.max(slots.len() - onward), |ends| leads(ends, after));
        }
        (self.forward, self.primed) = (!self.forward, true);
        Ok(())
    }

    /// A sweep in which each variable shares evenly with all its factors, and keeps a share.
    ///
    /// [`sweep`](Self::sweep) leaves ties in most terms. This bounds more slowly, but leaves a
    /// variable that is decided with the same strictly best state in all its terms.
    pub fn spread(&mut self, threshold: Weight, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        self.primed = false;
        for variable in self.order() {
            self.collect(variable, threshold, meter, |_| true)?;
            self.distribute(variable, self.state.incidence.of(variable).len() + 1, |_| true);
        }
        self.forward = !self.forward;
        Ok(())
    }

    /// Moves what `factor` knows about the variable at `position` into that variable.
    pub fn collect_slot(&mut self, factor: usize, position: usize) {
        self.state.collect(factor, position);
    }

    /// The variables in the order of the next sweep.
    fn order(&self) -> impl Iterator<Item = usize> + use<> {
        let (count, forward) = (self.state.network.variable_count(), self.forward);
        (0..count).map(move |step| if forward { step } else { count - 1 - step })
    }

    #[inline]
    fn collect(
        &mut self,
        variable: usize,
        threshold: Weight,
        meter: &mut Meter<'_>,
        wanted: impl Fn([u32; 2]) -> bool,
    ) -> Result<(), Stopped> {
        for index in 0..self.state.incidence.of(variable).len() {
            let slot = self.state.incidence.of(variable)[index];
            if wanted(self.ends[slot.factor()]) {
                self.state.collect(slot.factor(), slot.position());
            }
        }
        let network = &mut self.state.network;
        network.normalize_unary(variable);
        let least = threshold - network.constant;
        for (state, score) in network.unary_mut(variable).iter_mut().enumerate() {
            if *score <= least && !is_forbidden(*score) {
                meter.record(Step::Drop { variable, state, reason: Reason::Bounded });
                *score = FORBIDDEN;
            }
        }
        meter.tick(self.visit_work)
    }

    #[inline]
    fn distribute(&mut self, variable: usize, parts: usize, wanted: impl Fn([u32; 2]) -> bool) {
        // A little less than the exact share, so that rounding never gives away more than there is.
        let share = (1.0 - 4.0 * f64::EPSILON) / parts.max(1) as f64;
        let unary = self.state.network.unary(variable);
        self.shares.clear();
        if parts == 1 {
            self.shares.extend(unary);
        } else {
            self.shares.extend(unary.iter().map(|&score| (score as f64 * share) as Weight));
        }
        for index in 0..self.state.incidence.of(variable).len() {
            let slot = self.state.incidence.of(variable)[index];
            if wanted(self.ends[slot.factor()]) {
                self.state.distribute(slot.factor(), slot.position(), &self.shares);
            }
        }
    }
}
