//! Sequential dual ascent on the local relaxation of a network.
//!
//! A sweep visits the variables in order. Each takes in what its factors know of the variables
//! before it, and shares that among the factors that lead on. The next sweep goes the other way.
//! All moves are in integers and keep every term at or below zero, so the bound is exact and never rises.
//!
//! # Complexity
//!
//! A sweep reads each pairwise table once, and a table of arity `k` `k - 1` times. A long factor that
//! lists few tuples, such as a clause, is read once, through its [`Diagram`](nmrf_core::Diagram).
//!
//! # References
//!
//! Kolmogorov, "A new look at reweighted message passing".

mod decode;
mod long;
mod revise;

use nmrf_core::{
    FORBIDDEN, Log, Meter, Network, Reparameterization, Stopped, Weight, is_forbidden,
};

use long::LongFactors;

/// A proof needs all shifts of a sweep that drops states. So while one is logged, states are dropped
/// only if the last sweep found one in this many hopeless, or if they are this far below the bound.
const WORTH_LOGGING: (usize, Weight) = (4, -(1 << 57));

/// Lowers a network's upper bound by moving scores between its factors and variables.
#[derive(Clone, Debug)]
pub struct DualAscent {
    state: Reparameterization,
    long: LongFactors,
    /// The least and the greatest variable of each factor.
    ends: Vec<[u32; 2]>,
    /// The direction of the next sweep.
    forward: bool,
    /// Whether the last sweep ran to its end, and so left each factor collected at the variable that it starts from.
    primed: bool,
    shares: Vec<Weight>,
    /// The ticks of one visit to a variable, on average.
    visit_work: usize,
    /// While a proof is logged: the hopeless states that this sweep has spared, and the choices that it has met.
    spared: Option<(usize, usize)>,
    prunes: bool,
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
            long: LongFactors::new(&network),
            state: Reparameterization::new(network),
            ends,
            forward: true,
            primed: false,
            shares: Vec::new(),
            visit_work,
            spared: None,
            prunes: true,
        }
    }

    /// Keeps a log for a proof, if `wanted`. No sweep may have been made yet.
    #[must_use]
    pub fn logged(self, wanted: bool) -> Self {
        Self { state: self.state.logged(wanted), spared: wanted.then_some((0, 1)), ..self }
    }

    /// Moves the log to the meter, and returns the shifts that it still lacks to show the bound.
    pub fn hand_over_log(&mut self, meter: &mut Meter<'_>) -> Log {
        if let Some((moves, log)) = self.state.log().zip(meter.log()) {
            log.append(std::mem::take(moves));
        }
        self.state.pending_shifts()
    }

    /// No assignment scores more, other than those that a sweep's threshold has ruled out.
    pub fn bound(&self) -> Weight {
        self.state.network.constant
    }

    /// The scores as they have been moved so far.
    pub fn state(&self) -> &Reparameterization {
        &self.state
    }

    /// Ends the ascent.
    pub fn into_state(self) -> Reparameterization {
        self.state
    }

    /// Visits every variable once, and drops the states that cannot score above `threshold`.
    ///
    /// # Errors
    /// If the meter stops first. The bound then still holds.
    pub fn sweep(&mut self, threshold: Weight, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        let primed = std::mem::take(&mut self.primed);
        self.begin_sweep();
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
    ///
    /// # Errors
    /// If the meter stops first. The bound then still holds.
    pub fn spread(&mut self, threshold: Weight, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        self.primed = false;
        self.begin_sweep();
        for variable in self.order() {
            self.collect(variable, threshold, meter, |_| true)?;
            self.distribute(variable, self.state.incidence.of(variable).len() + 1, |_| true);
        }
        self.forward = !self.forward;
        Ok(())
    }

    /// Moves what `factor` knows about the variable at `position` into that variable.
    ///
    /// Returns the ticks that this took beyond those of an average visit.
    #[inline]
    pub fn collect_slot(&mut self, factor: usize, position: usize) -> usize {
        let Some(diagram) = self.long.diagram(factor) else {
            self.state.collect(factor, position);
            return 0;
        };
        self.state.collect_through(diagram, factor, position)
    }

    fn begin_sweep(&mut self) {
        if let Some((hopeless, choices)) = self.spared.as_mut().map(std::mem::take) {
            self.prunes = WORTH_LOGGING.0 * hopeless >= choices;
        }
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
                meter.count(self.collect_slot(slot.factor(), slot.position()));
            }
        }
        let network = &mut self.state.network;
        network.normalize_unary(variable);
        let mut least = threshold - network.constant;
        if let Some((hopeless, choices)) = &mut self.spared {
            let live = network.unary(variable).iter().filter(|&&score| !is_forbidden(score));
            *choices += live.clone().count().saturating_sub(1);
            if !self.prunes {
                *hopeless += live.filter(|&&score| score <= least).count();
                least = least.min(WORTH_LOGGING.1);
            }
            self.state.log_drops(variable, least);
        }
        for score in self.state.network.unary_mut(variable) {
            *score = if *score <= least { FORBIDDEN } else { *score };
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
                if let Some(diagram) = self.long.diagram(slot.factor()) {
                    diagram.invalidate(slot.position());
                }
            }
        }
    }
}
