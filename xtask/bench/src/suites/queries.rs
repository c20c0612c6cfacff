//! The k best assignments, and a solver that is kept while an image changes.

use std::path::Path;

use anyhow::ensure;
use nmrf::{
    Budget, EdgeWeights, Evidence, Grid, GridSolver, Options, Outcome, Solver, Status, Unit,
};
use nmrf_testkit::Rng;
use nmrf_testkit::families::{
    bayesian_network, grid_edges, normal, rings, side_chains, spin_glass,
};
use nmrf_testkit::tractable::noisy_blobs;

use crate::input::{Input, Query, large, small};
use crate::peers::Answer;
use crate::run::Run;
use crate::table::{Row, count, figure};
use crate::usage::Limits;

/// How often an image is changed and solved again.
const ROUNDS: usize = 10;

pub fn top(run: &mut Run) -> anyhow::Result<()> {
    let inputs = [
        small("Image, 64 x 64, 5 labels", |rng| rings(rng, 64, 5, 1.0)),
        large("Image, 256 x 256, 2 labels", |rng| rings(rng, 256, 2, 0.6)),
        small("Side chains, 100 residues", |rng| side_chains(rng, 100, 81)),
        small("Bayesian network, small", |rng| bayesian_network(rng, 100, 10)),
        large("Spin glass, 20 x 20", |rng| spin_glass(rng, 400, grid_edges(20), 0.1)),
        large("Chain", |rng| bayesian_network(rng, 100_000, 1)),
    ];
    run.each(inputs, |Query { model, evidence, .. }, limits| {
        let options = Options::default();
        let (best, seconds) = limits.time(|budget| nmrf::map(model, evidence, &options, budget));
        let best = Answer::of(&best, seconds);
        let mut row = Row::default().number("The best (s)", best.cell());
        for wanted in [10, 1000] {
            let (list, seconds) = limits.time(|budget| {
                let ranking = nmrf::ranking(model, evidence, &options, budget).top(wanted);
                Vec::from_iter(ranking.map(|ranked| ranked.map(drop)))
            });
            let agrees = |first| best.conflict(&Answer::of(first, 0.0), 1e-8).is_none();
            ensure!(list.first().is_none_or(agrees), "the first rank is not the best");
            let is_proved = list.iter().all(|ranked| ranked.status() == Status::Optimal);
            let cell = Answer::new([], is_proved, seconds).cell();
            row = row.number(&format!("{} best (s)", count(wanted)), cell);
        }
        Ok((row, None))
    })
}

/// A square image, whose pixels cost their squared distance from their label.
struct Image {
    pixels: Vec<f64>,
    labels: usize,
    weight: f64,
    /// Whether it is solved as a grid, or else as a model.
    is_grid: bool,
}

impl Input for Image {
    fn size(&self) -> Row {
        Row::default().number("Side", count(self.pixels.len().isqrt()))
    }

    fn export(&self, _: &Path) -> anyhow::Result<()> {
        Ok(())
    }
}

impl Image {
    fn costs(&self, pixels: &[f64]) -> Vec<f64> {
        let costs = |&pixel: &f64| (0..self.labels).map(move |own| (pixel - own as f64).powi(2));
        pixels.iter().flat_map(costs).collect()
    }

    fn grid<'a>(&self, costs: &'a [f64]) -> anyhow::Result<Grid<'a>> {
        let (side, weights) = (self.pixels.len().isqrt(), EdgeWeights::Uniform(self.weight));
        Ok(Grid::new(&[side; 2], self.labels, Unit::Cost, costs, weights)?)
    }

    /// The cells for a kept solver, which `again` changes and solves, beside `cold` on the last image.
    fn race(
        &self,
        limits: Limits,
        mut again: impl FnMut(&[(usize, Vec<f64>)], &Budget) -> anyhow::Result<Outcome<Vec<usize>>>,
        cold: impl Fn(&Grid<'_>) -> anyhow::Result<(Outcome<Vec<usize>>, f64)>,
    ) -> anyhow::Result<Row> {
        let (rng, mut pixels) = (&mut Rng::with_seed(2), self.pixels.clone());
        let (outcome, first) = limits.time(|budget| again(&[], budget));
        let (mut last, mut total) = (outcome?, 0.0);
        for _ in 0..ROUNDS {
            // Each takes the value of a pixel from anywhere, so that many change their label.
            let changes = Vec::from_iter((0..pixels.len() / 100).map(|_| {
                let cell = rng.usize(..pixels.len());
                pixels[cell] = self.pixels[rng.usize(..pixels.len())];
                (cell, self.costs(&pixels[cell..=cell]))
            }));
            let (outcome, seconds) = limits.time(|budget| again(&changes, budget));
            (last, total) = (outcome?, total + seconds);
        }
        let costs = self.costs(&pixels);
        let (outcome, seconds) = cold(&self.grid(&costs)?)?;
        let (cold, warm) =
            (Answer::of(&outcome, seconds), Answer::of(&last, total / ROUNDS as f64));
        ensure!(cold.conflict(&warm, 1e-8).is_none(), "solving again and afresh disagree");
        let row = Row::default().number("Afresh (s)", cold.cell());
        let row = row.number("First (s)", figure(first)).number("Again (s)", warm.cell());
        Ok(row.number("Speed-up", figure(cold.seconds / warm.seconds)))
    }
}

pub fn reuse(run: &mut Run) -> anyhow::Result<()> {
    let kinds = [(2, 0.15), (2, 0.6), (5, 1.0)];
    let inputs = kinds.into_iter().flat_map(|(labels, weight)| {
        [true, false].into_iter().filter(move |&is_grid| labels == 2 || !is_grid).map(
            move |is_grid| {
                let kind = if is_grid { "Grid" } else { "Model" };
                let image =
                    small(format!("`{kind}`, {labels} labels, weight {weight}"), move |rng| {
                        let pixels = if labels == 2 {
                            noisy_blobs(rng, 512)
                        } else {
                            bands(rng, 512, labels)
                        };
                        Image { pixels, labels, weight, is_grid }
                    });
                image.large_if(labels > 2)
            },
        )
    });
    run.each(inputs, |image: &Image, limits| {
        let (costs, options) = (image.costs(&image.pixels), Options::default());
        let grid = image.grid(&costs)?;
        let row = if image.is_grid {
            let mut solver = GridSolver::new(grid, options.clone());
            let again = |changes: &[(usize, Vec<f64>)], budget: &Budget| {
                changes.iter().try_for_each(|(cell, costs)| solver.set_unary(*cell, costs))?;
                Ok(solver.solve(budget)?)
            };
            image.race(limits, again, |grid| {
                let (outcome, seconds) = limits.time(|budget| grid.solve(&options, budget));
                Ok((outcome?, seconds))
            })
        } else {
            let mut solver = Solver::new(grid.to_model()?, options.clone());
            let again = |changes: &[(usize, Vec<f64>)], budget: &Budget| {
                changes
                    .iter()
                    .try_for_each(|(cell, own)| solver.set_unary(*cell, Unit::Cost, own))?;
                Ok(solver.solve(budget))
            };
            image.race(limits, again, |grid| {
                let model = grid.to_model()?;
                Ok(limits.time(|budget| nmrf::map(&model, &Evidence::new(), &options, budget)))
            })
        };
        Ok((row?, None))
    })
}

/// Diagonal bands of each level in turn, with Gaussian noise of deviation 0.6.
fn bands(rng: &mut Rng, side: usize, levels: usize) -> Vec<f64> {
    let level = |pixel: usize| (pixel / side + pixel % side) / 50 % levels;
    (0..side * side).map(|pixel| level(pixel) as f64 + 0.6 * normal(rng)).collect()
}
