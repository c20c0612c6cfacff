//! Chooses an elimination order greedily, and tells what it will cost.
//!
//! # References
//!
//! Kask, Gelfand, Otten and Dechter, "Pushing the power of stochastic greedy ordering schemes for
//! inference in graphical models".

mod adjacency;
mod greedy;

use nmrf_core::{FactorGraph, Meter, Network, table_size};
use nmrf_graph::Graph;

use greedy::Greedy;

/// An order in which to eliminate all variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The variables, first to be eliminated first.
    pub order: Vec<usize>,
    /// The ticks that elimination takes.
    pub work: f64,
    /// The entries of all the tables that it makes.
    pub entries: f64,
    /// The tuples of each variable's bucket.
    sizes: Vec<f64>,
}

impl Plan {
    /// The largest limit on the tuples of a bucket under which all buckets together have at most `total`.
    pub fn largest_within(&self, total: f64) -> usize {
        let within =
            |limit: &f64| self.sizes.iter().map(|size| size.min(*limit)).sum::<f64>() <= total;
        (0..80)
            .map(|half_bits| 2_f64.powf(f64::from(half_bits) / 2.0))
            .take_while(within)
            .last()
            .unwrap_or(1.0) as usize
    }
}

/// Tries one greedy order after another, and keeps the cheapest. It works in instalments.
#[derive(Default)]
pub struct Planner {
    graph: Option<Graph>,
    current: Option<Greedy>,
    attempts: u64,
    best: Option<Plan>,
}

impl std::fmt::Debug for Planner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Planner")
            .field("attempts", &self.attempts)
            .field("best", &self.best)
            .finish_non_exhaustive()
    }
}

impl Planner {
    /// The cheapest plan so far.
    pub fn best(&self) -> Option<&Plan> {
        self.best.as_ref()
    }

    /// Goes on with the current attempt on `network`, whose scopes and domains must be the same in
    /// every call. True if the attempt ended. It pauses if the meter stops, or while its plan would
    /// take more than `most_work`.
    pub fn advance(&mut self, network: &Network, most_work: f64, meter: &mut Meter<'_>) -> bool {
        self.advance_on(&network.graph, most_work, meter)
    }

    /// [`advance`](Self::advance) for any kind of entries, which it does not look at.
    pub(crate) fn advance_on<T>(
        &mut self,
        network: &FactorGraph<T>,
        most_work: f64,
        meter: &mut Meter<'_>,
    ) -> bool {
        let scopes = (0..network.factor_count()).map(|factor| network.scope(factor));
        if self.graph.is_none() {
            if scopes.clone().any(|scope| table_size(network.domains(), scope) as f64 > most_work)
                || meter.is_stopped()
            {
                return false;
            }
            meter.count(scopes.clone().map(|scope| 8 * scope.len() * scope.len()).sum());
            let pairs = scopes.flat_map(|scope| {
                (0..scope.len())
                    .flat_map(move |at| scope[..at].iter().map(move |&other| (scope[at], other)))
            });
            self.graph = Some(Graph::from_edges(network.domains().len(), pairs));
        }
        let graph = self.graph.as_ref().expect("just built");
        let greedy = self
            .current
            .get_or_insert_with(|| Greedy::new(graph, network.domains(), self.attempts));
        let to_beat = self.best.as_ref().map_or(f64::INFINITY, |best| best.work);
        match greedy.run(most_work.min(to_beat), meter) {
            Ok(true) => self.best = self.current.take().map(|greedy| greedy.plan),
            Ok(false) if to_beat <= most_work => self.current = None,
            _ => return false,
        }
        self.attempts += 1;
        true
    }
}
