//! The default solver: the one place that knows the order of the stages.
//!
//! Each stage hands a smaller network back to [`Pipeline::solve`]. It is smaller by a fixed
//! fraction, so the recursion is only as deep as the logarithm of the model's size.

mod argument;
mod ascent;
mod blocks;
mod board;
mod conflicts;
pub(crate) mod core;
mod elimination;
mod heuristics;
mod kernel;
mod parts;
pub(crate) mod perfect;
mod progress;
mod sample;
mod search;
mod start;
mod tractable;
mod turns;

use nmrf_core::{Bracket, Goal, Meter, Network, Route, Scale, Stage};
use nmrf_reduce::Components;

use crate::{Options, Technique};
use blocks::Folding;
use progress::Reporter;

type Answer = Bracket<Vec<usize>>;

pub(crate) struct Pipeline<'a> {
    options: &'a Options,
    route: Route,
    reporter: Reporter,
    /// How many foldings of blocks are under way.
    depth: usize,
}

impl<'a> Pipeline<'a> {
    /// Without a `scale` it reports no progress.
    pub fn new(options: &'a Options, scale: Option<Scale>) -> Self {
        Self { options, route: Route::default(), reporter: Reporter::new(scale), depth: 0 }
    }

    /// The same pipeline, for networks whose progress is not that of the model.
    pub fn silenced(self) -> Self {
        Self { reporter: Reporter::new(None), ..self }
    }

    pub fn visit(&mut self, stage: Stage) {
        self.route.visit(stage);
    }

    pub fn into_route(self) -> Route {
        self.route
    }

    /// Solves any network. If the meter stops, the answer has the best that was found.
    pub fn solve(&mut self, network: Network, goal: Goal, meter: &mut Meter<'_>) -> Answer {
        if let Some(answer) = self.solve_as_given(&network, goal, meter) {
            return answer;
        }
        if !self.options.uses(Technique::Simplification) {
            return self.solve_simplified(network, goal, meter);
        }
        if meter.is_logged()
            && let Some(answer) = self.solve_kernel(&network, goal, meter)
        {
            return answer;
        }
        let (network, lift) = nmrf_reduce::simplify(network, meter);
        if !lift.is_empty() {
            self.route.visit(Stage::Simplify);
        }
        self.solve_simplified(network, goal, meter).map(|assignment| lift.apply(assignment))
    }

    fn solve_simplified(
        &mut self,
        network: Network,
        mut goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Answer {
        let mut answer = Answer::bounded(goal.round_down(network.constant).max(goal.cutoff()));
        if network.variable_count() == 0 {
            answer.offer(&mut goal, network.constant, Vec::new);
        }
        if goal.is_met_by(answer.bound) {
            return answer;
        }
        if !self.options.uses(Technique::Splitting) || meter.is_stopped() {
            return self.solve_block(network, goal, answer, meter);
        }
        let (constant, variables) = (network.constant, network.variable_count());
        let graph = nmrf_reduce::variable_graph(&network);
        match Components::new(network, &graph) {
            Ok(parts) => self.solve_components(parts, constant, variables, goal, meter),
            Err(network) => self
                .solve_by_blocks(*network, graph, goal, Folding::Early, meter)
                .unwrap_or_else(|network| self.solve_block(*network, goal, answer, meter)),
        }
    }
}
