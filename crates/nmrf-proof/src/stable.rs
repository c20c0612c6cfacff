//! A maximum weight stable set problem as the model that its proofs are about.

use nmrf_core::{Model, ModelError, Outcome, Route, Sum, Table, Weights};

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
        let gains = Vec::from_iter((0..weights.len()).map(|vertex| weights.get(vertex).to_f64()));
        // With a heaviest vertex of at least one, the allowed gap is relative in any units.
        let largest = gains.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let unit = f64::from_bits(largest.to_bits() >> 52 << 52).min(1.0);
        let mut edges = Vec::from_iter(edges.into_iter().map(|(u, v)| [u.min(v), u.max(v)]));
        edges.sort_unstable();
        edges.dedup();
        let model = build(&gains, unit, &edges).map_err(|_| UnprovableWeights)?;
        if weights.is_integral() && !model.has_exact_sums() {
            return Err(UnprovableWeights);
        }
        Ok(Self { model, weights, unit })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The weight that a score of one stands for.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// An outcome for the model, as one for the graph: its solution lists vertices.
    pub fn decode(&self, outcome: &Outcome<Vec<usize>>) -> Outcome<Vec<usize>> {
        let mut vertices = Vec::new();
        if let Some(states) = outcome.solution() {
            vertices.extend((0..states.len()).filter(|&vertex| states[vertex] == 1));
        }
        let mut route = Route::default();
        for &stage in outcome.route() {
            route.visit(stage);
        }
        if self.weights.is_integral() {
            let value = self.weights.total(vertices.iter().copied());
            return Outcome::new(Some((vertices, value)), outcome.bound(), 0.0, route);
        }
        let value = vertices.iter().map(|&vertex| self.weights.get(vertex).to_f64()).collect();
        let bound = outcome.fine_bound().map(|bound| {
            let (nearest, rest) = bound.split();
            Sum::from_iter([nearest * self.unit, rest * self.unit])
        });
        let rounding = outcome.rounding() * self.unit;
        Outcome::of_reals(Some((vertices, value)), bound, rounding, self.weights.tolerance(), route)
    }
}

fn build(gains: &[f64], unit: f64, edges: &[[usize; 2]]) -> Result<Model, ModelError> {
    let mut model = Model::new();
    for &gain in gains {
        // Some heaviest set does without the vertices that add nothing.
        let scores = [0.0, if gain > 0.0 { gain / unit } else { f64::NEG_INFINITY }];
        let vertex = model.add_variable(2)?;
        model.add_factor(&[vertex], Table::log_potentials(&scores))?;
    }
    if let Some((first, others)) = edges.split_first() {
        let not_both = Table::log_potentials(&[0.0, 0.0, 0.0, f64::NEG_INFINITY]);
        let like = model.add_factor(first, not_both)?;
        for edge in others {
            model.add_shared_factor(edge, like)?;
        }
    }
    Ok(model)
}
