//! Meshes on a box, whose best point bounds the Bethe optimum from both sides.
//!
//! Round the optimum at random, each variable to one end of its cell, so that its mean is kept. The
//! free energy `F` then rises on average by at most the sum of the cells' *gaps*, each the most that
//! a chord across the cell lies above `F`. So if every point is credited with the larger gap beside
//! it, the best credited score on the mesh is at least log Z_B, however coarse the mesh is.
//!
//! Two facts bound a gap by `g`, that of minus the entropy `H(qᵢ)`:
//!
//! - `∂²F/∂qᵢ² = (1 + Σⱼ ρᵢⱼ² / (1 - ρᵢⱼ²)) / (qᵢ (1 - qᵢ))`, and the correlation `ρ` of an edge is at
//!   most `tanh(|W| / 4)`. That gives `g (1 + Σⱼ sinh²(Wᵢⱼ / 4))`, which is of second order in the width.
//! - The slope of `F + H(qᵢ)` stays in a range of `Σⱼ |Wᵢⱼ|`. That gives `g` plus a quarter of that range
//!   times the width, which is less where weights are large.

use nmrf_core::{Meter, Model, Stopped, Table};

use super::BetheBox;
use super::energy::{Coupling, entropy, sigmoid};
use crate::Pairwise;

/// A variable whose whole interval can cost no more than this gets a single point.
const NEGLIGIBLE: f64 = 1e-11;

/// Some values of each variable's pseudo-marginal, in ascending order.
///
/// The tables of an attractive edge are submodular on it, so the best point of a balanced model's
/// mesh is a minimum cut: a heaviest stable set in a bipartite graph.
///
/// # References
///
/// Welling and Teh, "Belief optimization for binary networks: a stable alternative to loopy belief
/// propagation". Weller and Jebara, "Bethe bounds and approximating the global optimum", and
/// "Approximating the Bethe partition function".
#[derive(Clone, Debug)]
pub struct Mesh<'a> {
    model: &'a Pairwise,
    points: Vec<Vec<f64>>,
    /// The gap of each cell between two points. Even meshes have none.
    gaps: Vec<Vec<f64>>,
    /// What the best credited score may still fall short by.
    slack: f64,
}

impl<'a> Mesh<'a> {
    /// The coarsest mesh, of the corners of `bounds`, to be [refined](Self::refine).
    pub fn corners(model: &'a Pairwise, bounds: &BetheBox) -> Self {
        let mut mesh = Self { model, points: Vec::new(), gaps: Vec::new(), slack: 0.0 };
        for (variable, logits) in bounds.logits.iter().enumerate() {
            let [low, high] = logits.map(sigmoid);
            let most_lost = bounds.spread_of(model, variable);
            let is_open = high > low && most_lost > NEGLIGIBLE;
            mesh.slack += if is_open { 0.0 } else { most_lost };
            mesh.points.push(if is_open { vec![low, high] } else { vec![low] });
            mesh.gaps.push(Vec::from_iter(is_open.then(|| mesh.gap(variable, low, high))));
        }
        mesh
    }

    /// Weller and Jebara's mesh, of evenly spaced points, whose best is within `epsilon` of the
    /// optimum. `None` if it has more than `most_points`: they grow as `1 / epsilon`.
    pub fn even(
        model: &'a Pairwise,
        bounds: &BetheBox,
        epsilon: f64,
        most_points: usize,
    ) -> Option<Self> {
        let root = |(variable, &[low, high]): (usize, &[f64; 2])| {
            let arcs = &model.arcs[model.row(variable)];
            let least =
                model.fields[variable] + arcs.iter().map(|arc| arc.weight.min(0.0)).sum::<f64>();
            let slope = f64::max(high - least, least + model.coupling(variable) - low);
            ((sigmoid(high) - sigmoid(low)) * slope).max(0.0).sqrt()
        };
        let roots = Vec::from_iter(bounds.logits.iter().enumerate().map(root));
        let total: f64 = roots.iter().sum();
        let counts = roots.iter().map(|root| (root * total / (2.0 * epsilon)).ceil().max(1.0));
        (counts.clone().sum::<f64>() <= most_points as f64).then_some(())?;
        let midpoints = |(count, logits): (f64, &[f64; 2])| {
            let [low, high] = logits.map(sigmoid);
            (0..count as usize)
                .map(|cell| low + (high - low) * (cell as f64 + 0.5) / count)
                .collect()
        };
        let points = counts.zip(&bounds.logits).map(midpoints).collect();
        Some(Self { model, points, gaps: vec![Vec::new(); roots.len()], slack: epsilon })
    }

    /// The points of `variable`.
    pub fn points(&self, variable: usize) -> &[f64] {
        &self.points[variable]
    }

    /// The entries of all the edges' tables, which is about the number of arcs in the cut.
    pub fn size(&self) -> usize {
        self.model.edges().map(|([u, v], _)| self.points[u].len() * self.points[v].len()).sum()
    }

    /// The pseudo-marginals that a state of each variable of [`tabulate`](Self::tabulate) stands for.
    pub fn point(&self, assignment: &[usize]) -> Vec<f64> {
        self.points.iter().zip(assignment).map(|(points, &state)| points[state]).collect()
    }

    /// The model whose states are the points, and whose best score is at least log Z_B. A score is
    /// the point's [Bethe score](Pairwise::bethe_score), plus what the mesh may miss around it.
    ///
    /// # Errors
    /// If the meter stops.
    ///
    /// # Panics
    /// If the [size](Self::size) is past the limits on a model.
    pub fn tabulate(&self, meter: &mut Meter<'_>) -> Result<Model, Stopped> {
        const FITS: &str = "the mesh is within the limits on a model";
        let (mut table, mut scores) = (Model::new(), Vec::new());
        let mut unaries = Vec::with_capacity(self.points.len());
        for (variable, points) in self.points.iter().enumerate() {
            table.add_variable(points.len()).expect(FITS);
            let score =
                |(state, &q)| self.model.vertex_score(variable, q) + self.credit(variable, state);
            unaries.push(Vec::from_iter(points.iter().enumerate().map(score)));
        }
        table.reserve(0, 0, self.size() + unaries.iter().map(Vec::len).sum::<usize>() + 1);
        for ([u, v], weight) in self.model.edges() {
            let (coupling, rows, columns) =
                (Coupling::new(weight), &self.points[u], &self.points[v]);
            meter.tick(8 * rows.len() * columns.len())?;
            scores.clear();
            rows.iter().for_each(|&p| coupling.append_scores(p, columns, &mut scores));
            if rows.len() > 1 && columns.len() > 1 {
                table.add_factor(&[u, v], Table::log_potentials(&scores)).expect(FITS);
            } else {
                let unary = &mut unaries[if rows.len() > 1 { u } else { v }];
                unary.iter_mut().zip(&scores).for_each(|(own, score)| *own += score);
            }
        }
        for (variable, unary) in unaries.iter().enumerate() {
            table.add_factor(&[variable], Table::log_potentials(unary)).expect(FITS);
        }
        table
            .add_factor(&[], Table::log_potentials(&[self.model.constant + self.slack]))
            .expect(FITS);
        Ok(table)
    }

    /// Halves the widest cells around `assignment`, the best one of [`tabulate`](Self::tabulate).
    /// False if none is worth it. Elsewhere the mesh stays coarse for as long as its credits do not
    /// make up for its distance from the optimum.
    pub fn refine(&mut self, assignment: &[usize]) -> bool {
        let credits = assignment.iter().enumerate().map(|(own, &state)| self.credit(own, state));
        let (total, open) = credits.fold((0.0, 0.0), |(total, open), credit| {
            (total + credit, open + f64::from(credit > 0.0))
        });
        let (worth, mut is_refined) = (f64::max(0.5 * total / open, 1e-3 * NEGLIGIBLE), false);
        for (variable, &state) in assignment.iter().enumerate() {
            // A fine mesh grows by a share of its size, so that the rounds stay few.
            let (cells, reach) = (self.gaps[variable].len(), 1 + self.gaps[variable].len() / 16);
            for cell in (state.saturating_sub(reach)..cells.min(state + reach)).rev() {
                let [low, high] = [cell, cell + 1].map(|at| self.points[variable][at]);
                // The entropy is equally curved everywhere in this angle.
                let middle = low.sqrt().asin().midpoint(high.sqrt().asin()).sin().powi(2);
                if self.gaps[variable][cell] > worth && low < middle && middle < high {
                    let halves =
                        [self.gap(variable, low, middle), self.gap(variable, middle, high)];
                    self.gaps[variable].splice(cell..=cell, halves);
                    self.points[variable].insert(cell + 1, middle);
                    is_refined = true;
                }
            }
        }
        is_refined
    }

    fn credit(&self, variable: usize, state: usize) -> f64 {
        let beside = self.gaps[variable].iter().take(state + 1).skip(state.saturating_sub(1));
        beside.copied().fold(0.0, f64::max)
    }

    fn gap(&self, variable: usize, low: f64, high: f64) -> f64 {
        let slope = (entropy(high) - entropy(low)) / (high - low);
        let peak = sigmoid(-slope).clamp(low, high);
        // The last term covers the rounding of the others.
        let gap = (entropy(peak) - entropy(low) - slope * (peak - low)).max(0.0) + 1e-15;
        let arcs = &self.model.arcs[self.model.row(variable)];
        let curvature =
            1.0 + arcs.iter().map(|arc| (0.25 * arc.weight).sinh().powi(2)).sum::<f64>();
        f64::min(gap * curvature, gap + 0.25 * (high - low) * self.model.coupling(variable))
    }
}
