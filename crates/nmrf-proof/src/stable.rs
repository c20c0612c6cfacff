//! A maximum weight stable set problem as the model that its proofs are about.

use nmrf_core::{Model, Outcome, Route, Table, Weights};

use crate::Number;

/// A graph that has no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a proof needs integer weights to add up to less than 2^53, and a graph within a model's limits"
)]
pub struct UnprovableWeights;

/// A variable for each vertex, whose state 1 takes it, and a factor for each edge that forbids two 1s.
#[derive(Clone, Debug)]
pub struct StableSetModel<'a> {
    model: Model,
    weights: &'a Weights,
    /// The weight that a score of one stands for: a power of two.
    unit: f64,
}

impl<'a> StableSetModel<'a> {
    /// The model of a graph with these vertex `weights`. The order of `edges` does not matter.
    ///
    /// # Errors
    /// If the model could not hold the graph, or its integer weights exactly.
    pub fn new(
        weights: &'a Weights,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, UnprovableWeights> {
        let gains = (0..weights.len()).map(|vertex| weights.get(vertex).to_f64());
        // With a heaviest vertex of at least one, the allowed gap is relative in any units.
        let largest = gains.clone().fold(f64::MIN_POSITIVE, f64::max);
        let unit = f64::from_bits(largest.to_bits() >> 52 << 52).min(1.0);
        let mut edges = Vec::from_iter(edges.into_iter().map(|(u, v)| [u.min(v), u.max(v)]));
        edges.sort_unstable();
        edges.dedup();
        let (mut model, nand) = (Model::new(), [0.0, 0.0, 0.0, f64::NEG_INFINITY]);
        let build = || {
            for gain in gains {
                // Some heaviest set does without the vertices that add nothing.
                let scores = [0.0, if gain > 0.0 { gain / unit } else { f64::NEG_INFINITY }];
                let vertex = model.add_variable(2)?;
                model.add_factor(&[vertex], Table::log_potentials(&scores))?;
            }
            edges.iter().enumerate().try_for_each(|(index, edge)| match index {
                0 => model.add_factor(edge, Table::log_potentials(&nand)).map(drop),
                _ => model.add_shared_factor(edge, weights.len()).map(drop),
            })
        };
        let is_exact = { build }().is_ok() && (!weights.is_integral() || model.has_exact_sums());
        is_exact.then_some(Self { model, weights, unit }).ok_or(UnprovableWeights)
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// An outcome for the model, as one for the graph: its solution lists vertices.
    pub fn decode(&self, outcome: &Outcome<Vec<usize>>) -> Outcome<Vec<usize>> {
        let states = outcome.solution().into_iter().flatten().enumerate();
        let vertices = Vec::from_iter(states.filter(|(_, state)| **state == 1).map(|(own, _)| own));
        let value = self.weights.total(vertices.iter().copied());
        let bound = outcome.bound().map(|bound| match self.weights.is_integral() {
            true => bound,
            false => Number::Real(bound.to_f64() * self.unit),
        });
        let mut route = Route::default();
        outcome.route().iter().for_each(|&stage| route.visit(stage));
        Outcome::new(Some((vertices, value)), bound, outcome.rounding() * self.unit, route)
            .scale_free()
    }
}
