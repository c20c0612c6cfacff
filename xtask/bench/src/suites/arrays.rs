//! Images and matchings, from arrays in memory to the proved answer.

use std::path::Path;

use anyhow::ensure;
use nmrf::message::BMatching;
use nmrf::{EdgeWeights, Evidence, Grid, Matching, Number, Options, Unit};
use nmrf_testkit::Rng;
use nmrf_testkit::tractable::noisy_blobs;

use crate::input::{Input, export_list, small};
use crate::peers::Answer;
use crate::run::Run;
use crate::table::{Row, count, figure};

/// A square array of cells, and the one other number of its problem.
struct Square {
    side: usize,
    numbers: Vec<f64>,
    parameter: f64,
}

impl Input for Square {
    fn size(&self) -> Row {
        Row::default().number("Side", count(self.side))
    }

    fn export(&self, folder: &Path) -> anyhow::Result<()> {
        export_list(folder, "shape", [self.side as f64, self.parameter])?;
        export_list(folder, "numbers", self.numbers.iter().copied())
    }
}

fn uniform(rng: &mut Rng, side: usize, parameter: f64) -> Square {
    Square { side, numbers: (0..side * side).map(|_| rng.f64()).collect(), parameter }
}

/// The numbers are each pixel's two log-potentials, and the parameter is the Potts weight.
pub fn images(run: &mut Run) -> anyhow::Result<()> {
    let shapes = [512, 1024, 2048].into_iter().flat_map(|side| [(side, 0.15), (side, 0.6)]);
    let inputs = shapes.map(|(side, parameter)| {
        let image = small(format!("Noisy blobs, weight {parameter}"), move |rng| {
            let scores = |pixel: f64| [-pixel.powi(2), -(pixel - 1.0).powi(2)];
            Square {
                side,
                numbers: noisy_blobs(rng, side).into_iter().flat_map(scores).collect(),
                parameter,
            }
        });
        image.large_if(side > 512)
    });
    run.each(inputs, |Square { side, numbers, parameter }, limits| {
        let options = Options::default();
        let grid = || {
            Grid::new(&[*side; 2], 2, Unit::LogPotential, numbers, EdgeWeights::Uniform(*parameter))
        };
        let (outcome, seconds) = limits.time(|budget| grid()?.solve(&options, budget));
        let answer = Answer::of(&outcome?, seconds);
        let (model, building) = limits.time(|_| grid()?.to_model());
        let model = model?;
        let (outcome, seconds) =
            limits.time(|budget| nmrf::map(&model, &Evidence::new(), &options, budget));
        let as_factors = Answer::of(&outcome, seconds);
        ensure!(answer.conflict(&as_factors, 1e-8).is_none(), "the grid and its model disagree");
        let row = Row::default().number("Building a `Model` (s)", figure(building));
        Ok((row.number("`map` on it (s)", as_factors.cell()), Some(answer)))
    })
}

/// The numbers are the gains of the pairs.
pub fn assignments(run: &mut Run) -> anyhow::Result<()> {
    let inputs = [1000, 3000].into_iter().flat_map(|side| {
        let distances = small("Distances in a square", move |rng| {
            let points = Vec::from_iter((0..2 * side).map(|_| [rng.f64(), rng.f64()]));
            let nearness = |a: [f64; 2], b: [f64; 2]| -(a[0] - b[0]).hypot(a[1] - b[1]);
            let numbers =
                (0..side * side).map(|at| nearness(points[at / side], points[side + at % side]));
            Square { side, numbers: numbers.collect(), parameter: 1.0 }
        });
        [small("Uniform", move |rng| uniform(rng, side, 1.0)), distances]
            .map(|own| own.large_if(side > 1000))
    });
    run.each(inputs, |Square { side, numbers, .. }, limits| {
        let (outcome, seconds) = limits.time(|budget| {
            Matching::new(*side, *side, Unit::LogPotential, numbers).map(|own| own.solve(budget))
        });
        Ok((Row::default(), Some(Answer::of(&outcome?, seconds))))
    })
}

/// The parameter is the degree of every vertex.
pub fn b_matchings(run: &mut Run) -> anyhow::Result<()> {
    let inputs = [1.0, 10.0].map(|degree| {
        small(format!("Uniform, degree {degree}"), move |rng| uniform(rng, 300, degree))
    });
    run.each(inputs, |&Square { side, ref numbers, parameter }, limits| {
        let degrees = vec![parameter as usize; side];
        let edges = Vec::from_iter(
            numbers.iter().enumerate().map(|(at, &gain)| (at / side, at % side, gain)),
        );
        let (found, seconds) = limits.time(|budget| {
            BMatching::new([&degrees; 2], &edges).map(|own| own.max_product(usize::MAX, budget))
        });
        let found = found?;
        let passing = Answer::new(found.converged.then_some(found.value), found.converged, seconds);
        let problem = Matching::new(side, side, Unit::LogPotential, numbers)?
            .with_capacities(&degrees, &degrees)?;
        let (outcome, seconds) = limits.time(|budget| problem.solve(budget));
        let exact = Answer::of(&outcome, seconds);
        let best = outcome.value().map(Number::to_f64);
        ensure!(
            passing.conflict(&exact, 1e-8).is_none(),
            "max-product gives {}, not {best:?}",
            found.value
        );
        let row = Row::default().number("Max-product (s)", passing.cell());
        Ok((
            row.number("Iterations", count(found.iterations))
                .number("`Matching` (s)", exact.cell()),
            None,
        ))
    })
}
