//! Message passing on the cliques of a graph, for maximum weight stable set.
//!
//! Every scheme lowers a price for each clique, and any prices give an upper bound. The least such
//! bound is the clique LP's, which on a perfect graph is the weight of the heaviest stable set.
//!
//! ```
//! use nmrf_message::Budget;
//! use nmrf_message::graph::{CliqueMatrix, families};
//! use nmrf_message::stable::{MessagePassing, Scheme};
//!
//! let (graph, weights) = (families::path(3), [2000, 3000, 2000]);
//! let budget = Budget::default();
//! let meter = &mut budget.meter();
//! let cliques = CliqueMatrix::maximal(&graph, usize::MAX, meter)?.unwrap();
//! let mut passing = MessagePassing::new(Scheme::Smooth, &cliques, &weights);
//! while passing.bound() > 4000 && passing.step(meter)? {}
//! assert_eq!((passing.bound(), passing.round(&graph).len()), (4000, 2));
//! # Ok::<(), nmrf_message::Stopped>(())
//! ```

mod cd2mp;
mod mplp;
mod rounding;
mod smooth;

use std::cell::OnceCell;
use std::fmt;

use nmrf_core::{Meter, Stopped, Weight};
use nmrf_graph::{CliqueMatrix, Graph};

use cd2mp::Cd2mp;
use mplp::Mplp;
#[doc(hidden)]
pub use smooth::Checkpoint;
use smooth::Smooth;

/// A way of updating the messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// Max-product linear programming: Algorithm 3 of Jebara, "Perfect graphs and graphical
    /// modeling", corrected. It can stall above the optimum, even on a perfect graph.
    Mplp,
    /// Coordinate descent on pairs of cliques: Algorithm 4 there. It can stall too.
    Cd2mp,
    /// Coordinate descent on a smoothed bound, with a falling temperature. It does not stall. It follows
    /// Haller and Savchynskyy, "A Bregman-Sinkhorn algorithm for the maximum weight independent set problem".
    Smooth,
}

/// The state of affairs after one [step](MessagePassing::step).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TracePoint {
    /// The sweeps over the cliques so far.
    pub sweeps: u64,
    /// The ticks so far.
    pub work: u64,
    /// The bound that the messages gave then. It does not always fall.
    pub bound: Weight,
}

/// What the schemes have in common.
trait Messages {
    /// Makes at least one sweep. Returns how many, and the work that they took.
    fn sweep(&mut self) -> (u64, usize);
    /// The price of each clique.
    fn prices(&self) -> &[f64];
    /// For each vertex, a number that is higher the likelier it is to be in a heaviest set.
    fn beliefs(&self) -> Vec<f64>;
}

enum State<'a> {
    Mplp(Mplp<'a>),
    Cd2mp(Cd2mp<'a>),
    Smooth(Smooth<'a>),
}

/// One run of a [`Scheme`]. A sweep takes time linear in the total size of the cliques, except
/// for CD2MP, where it is linear in the sum of their squared sizes.
pub struct MessagePassing<'a> {
    cliques: &'a CliqueMatrix,
    cliques_of: OnceCell<CliqueMatrix>,
    weights: &'a [Weight],
    state: State<'a>,
    bound: Weight,
    trace: Vec<TracePoint>,
}

impl fmt::Debug for MessagePassing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MessagePassing").field("bound", &self.bound).finish_non_exhaustive()
    }
}

impl<'a> MessagePassing<'a> {
    /// Starts `scheme` on any `cliques` of a graph; all its maximal cliques give the best bound.
    /// Bounds are whole numbers, so small `weights` should be scaled up.
    ///
    /// # Panics
    /// If there is not one weight for each vertex.
    pub fn new(scheme: Scheme, cliques: &'a CliqueMatrix, weights: &'a [Weight]) -> Self {
        assert_eq!(weights.len(), cliques.vertex_count(), "a weight for each vertex");
        let reals: Vec<f64> = weights.iter().map(|&weight| weight as f64).collect();
        let state = match scheme {
            Scheme::Mplp => State::Mplp(Mplp::new(cliques, &reals)),
            Scheme::Cd2mp => State::Cd2mp(Cd2mp::new(cliques, reals)),
            Scheme::Smooth => State::Smooth(Smooth::new(cliques, reals)),
        };
        let mut passing = Self {
            cliques,
            cliques_of: OnceCell::new(),
            weights,
            state,
            bound: Weight::MAX,
            trace: Vec::new(),
        };
        passing.record(0, 0);
        passing
    }

    /// Makes a few sweeps, and recomputes the bound exactly. False if more steps would be in vain.
    ///
    /// # Errors
    /// If the meter stops first. The bound is still valid.
    pub fn step(&mut self, meter: &mut Meter<'_>) -> Result<bool, Stopped> {
        meter.tick(self.cliques.entries() + self.weights.len())?;
        let (sweeps, work) = match &mut self.state {
            State::Mplp(messages) => messages.sweep(),
            State::Cd2mp(messages) => messages.sweep(),
            State::Smooth(messages) => messages.sweep(),
        };
        meter.count(work);
        let last = self.trace[self.trace.len() - 1];
        self.record(last.sweeps + sweeps, last.work + work as u64);
        Ok(match &self.state {
            State::Smooth(smooth) => !smooth.is_frozen(),
            _ => !self.has_stalled(),
        })
    }

    /// No stable set weighs more.
    pub fn bound(&self) -> Weight {
        self.bound
    }

    /// The bound at the start and after every step.
    pub fn trace(&self) -> &[TracePoint] {
        &self.trace
    }

    /// For each vertex, a number that is higher the likelier it is to be in a heaviest set.
    ///
    /// For MPLP it is the sum of its messages, and positive if it is chosen. For CD2MP it is its
    /// weight less its cliques' prices. For smoothing it is its share in a nearly feasible point.
    pub fn beliefs(&self) -> Vec<f64> {
        self.messages().beliefs()
    }

    /// For smoothing, shares that add up to at most one in each of the cliques.
    pub fn feasible_point(&self) -> Option<Vec<f64>> {
        self.smooth().map(Smooth::feasible_point)
    }

    /// For smoothing, the weight of the best feasible point of the clique LP so far. On a perfect
    /// graph with all its maximal cliques, some stable set weighs as much.
    pub fn relaxed_value(&self) -> Option<f64> {
        self.smooth().map(Smooth::relaxed_value)
    }

    /// For smoothing, where it stands.
    #[doc(hidden)]
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        self.smooth().map(Smooth::checkpoint)
    }

    /// Lets smoothing go on, somewhat warmer, from a run whose cliques were the first of this one's.
    ///
    /// # Panics
    /// If that run had more cliques.
    #[doc(hidden)]
    pub fn resume(&mut self, checkpoint: Checkpoint) {
        if let State::Smooth(smooth) = &mut self.state {
            smooth.resume(checkpoint);
        }
    }

    /// Notes that some stable set weighs `value`. At a tie the shares converge far more slowly than
    /// the bound, and smoothing then need not wait for them before it cools.
    #[doc(hidden)]
    pub fn note_solution(&mut self, value: Weight) {
        if let State::Smooth(smooth) = &mut self.state {
            smooth.raise_value(value as f64);
        }
    }

    /// A stable set of `graph`, read from the beliefs and by complementary slackness, with its
    /// surest vertices first. It is maximal among the vertices of positive weight.
    pub fn round(&self, graph: &Graph) -> Vec<usize> {
        let (beliefs, prices) = (self.beliefs(), self.messages().prices());
        let scale = self.weights.iter().copied().max().unwrap_or(0) as f64;
        let (least_belief, least_price) = match &self.state {
            State::Smooth(smooth) => smooth.thresholds(),
            _ => (-1e-7 * scale, 1e-7 * scale),
        };
        let cliques_of = self.cliques_of.get_or_init(|| self.cliques.transposed());
        let rounding = rounding::Rounding {
            graph,
            cliques: self.cliques,
            cliques_of,
            weights: self.weights,
            beliefs: &beliefs,
        };
        rounding.best(least_belief, |clique| prices[clique] > least_price)
    }

    fn smooth(&self) -> Option<&Smooth<'a>> {
        match &self.state {
            State::Smooth(smooth) => Some(smooth),
            _ => None,
        }
    }

    fn messages(&self) -> &dyn Messages {
        match &self.state {
            State::Mplp(messages) => messages,
            State::Cd2mp(messages) => messages,
            State::Smooth(messages) => messages,
        }
    }

    fn record(&mut self, sweeps: u64, work: u64) {
        let prices = self.messages().prices();
        let bound = self.cliques.bound(self.weights, |clique| (prices[clique] + 0.5) as Weight);
        self.bound = self.bound.min(bound);
        self.trace.push(TracePoint { sweeps, work, bound });
    }

    /// Whether the bound has all but stood still for the last third of the run.
    fn has_stalled(&self) -> bool {
        const LEAST_STEPS: usize = 16;
        const MOST_STEPS: usize = 1 << 14;
        let steps = self.trace.len();
        let earlier = steps.checked_sub(LEAST_STEPS.max(steps / 3)).map(|at| self.trace[at].bound);
        steps > MOST_STEPS
            || earlier.is_some_and(|earlier| earlier - self.bound <= self.bound >> 40)
    }
}

/// The number of cliques that each vertex is in.
fn memberships(cliques: &CliqueMatrix) -> Vec<f64> {
    let mut counts = vec![0.0; cliques.vertex_count()];
    cliques.iter().flatten().for_each(|&vertex| counts[vertex as usize] += 1.0);
    counts
}

/// Sets `unpaid` to each vertex's weight less the prices of its cliques.
fn subtract_prices(cliques: &CliqueMatrix, weights: &[f64], prices: &[f64], unpaid: &mut Vec<f64>) {
    weights.clone_into(unpaid);
    for (clique, price) in cliques.iter().zip(prices) {
        clique.iter().for_each(|&vertex| unpaid[vertex as usize] -= price);
    }
}
