//! Variable elimination, for graphs of low treewidth.

use nmrf_core::{FORBIDDEN, FactorGraph, Meter, Network, Weight, limits};
use nmrf_reduce::{Lift, Plan, Planner, eliminate};
use nmrf_search::Listener;

use super::{Engine, Standing, Weighted};

/// Planning gives way to an elimination that takes this many times as long, since that is sure to end.
const ADVANCE: f64 = 64.0;

pub(crate) struct Elimination {
    network: Network,
    planner: Planner,
    spent: u64,
    /// Whether the best plan is to be carried out in the next turn.
    is_ready: bool,
}

impl Elimination {
    /// Whether no sum of the weights can be taken for a forbidden score.
    pub fn takes(input: &Weighted) -> bool {
        input.weights.iter().sum::<Weight>() < -FORBIDDEN / 2
    }

    pub fn new(Weighted { graph, weights }: &Weighted) -> Self {
        let mut factors = FactorGraph::new(vec![2; weights.len()]);
        let nand = factors.push_dense(|entries| entries.extend([0, 0, 0, FORBIDDEN]));
        graph.edges().for_each(|(u, v)| _ = factors.push_factor([u, v], nand));
        let mut network = Network::new(factors, weights.iter().sum());
        (0..weights.len()).for_each(|vertex| network.unary_mut(vertex)[0] = -weights[vertex]);
        Self { network, planner: Planner::default(), spent: 0, is_ready: false }
    }
}

impl Engine<Standing> for Elimination {
    fn advance(
        &mut self,
        standing: &mut Standing,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let room = (meter.budget().memory() / size_of::<Weight>() / 2).min(limits::ENTRIES) as f64;
        if let Some(plan) = self.planner.best().filter(|_| self.is_ready) {
            let mut lift = Lift::default();
            let rest = eliminate(self.network.clone(), &plan.order, &mut lift, meter);
            if rest.variable_count() == 0 {
                let states = lift.apply(Vec::new());
                let set = (0..states.len()).filter(|&vertex| states[vertex] == 1).collect();
                standing.offer(set, rest.constant);
            }
            standing.tighten(rest.constant);
            return true;
        }
        while !self.is_ready {
            let before = meter.work();
            let has_ended = self.planner.advance(&self.network, 64.0 * room, meter);
            self.spent += meter.work() - before;
            let fits =
                |plan: &Plan| plan.work <= ADVANCE * self.spent as f64 && plan.entries <= room;
            self.is_ready = self.planner.best().is_some_and(fits);
            if !has_ended {
                // Planning that pauses by itself has found the graph too wide.
                return self.is_ready || meter.is_stopped();
            }
        }
        true
    }

    fn least_turn(&self) -> u64 {
        self.planner.best().filter(|_| self.is_ready).map_or(0, |plan| 4 * plan.work as u64)
    }
}
