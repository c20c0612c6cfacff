//! Images and volumes: a label for each cell, and a penalty where neighbours differ.

use nmrf_compile::solver::BinaryNetwork;
use nmrf_core::{
    Budget, Differences, Evidence, Model, ModelError, Outcome, Rounding, Sum, Table, Tolerance,
    Unit, advance, limits,
};
use nmrf_flow::{Lattice, MinCut, Side};

use super::{ArrayError, Scores, check_length};
use crate::binary::{cut_outcome, terminal_capacity};
use crate::{Options, Technique};

/// The largest weight or distance, so that their products are scores.
const LARGEST: f64 = 1e140;
/// The cells that the tolerance is taken from.
const SAMPLE: usize = 256;

/// The weight of each edge of a [`Grid`]: what its ends pay for each unit of [`LabelDistance`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum EdgeWeights<'a> {
    /// The same for every edge.
    Uniform(f64),
    /// An array for each axis, of the grid's own shape, with the weight from each cell to the next
    /// along that axis. The entries of the last cells along it are not used.
    PerEdge(&'a [&'a [f64]]),
}

/// How far apart two labels are.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum LabelDistance<'a> {
    /// One if they differ.
    #[default]
    Potts,
    /// The difference between their numbers. Such a grid is solved by a cut.
    Linear,
    /// A square matrix, row by row, with a row for each label of the earlier cell.
    Matrix(&'a [f64]),
}

/// A labelling problem on a grid of one, two or three axes, whose cells are numbered with the last
/// axis fastest. A labelling scores its cells' unary scores less the penalty of each edge.
///
/// ```
/// use nmrf::{Budget, EdgeWeights, Grid, Options, Unit};
///
/// let pixels = [0.0, 0.55, 0.1, 0.9, 1.0, 1.1];
/// let costs: Vec<f64> = pixels.iter().flat_map(|p: &f64| [p * p, (1.0 - p).powi(2)]).collect();
/// let grid = Grid::new(&[2, 3], 2, Unit::Cost, &costs, EdgeWeights::Uniform(0.3))?;
/// let outcome = grid.solve(&Options::default(), &Budget::default())?;
/// assert_eq!(outcome.solution().unwrap(), &[0, 0, 0, 1, 1, 1]);
/// # Ok::<(), nmrf::ArrayError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Grid<'a> {
    shape: Vec<usize>,
    labels: usize,
    unaries: Scores<'a>,
    weights: EdgeWeights<'a>,
    distance: LabelDistance<'a>,
}

impl<'a> Grid<'a> {
    /// The grid of this `shape`, where `unaries` has a number for each label of each cell, with the
    /// label fastest. Weights are costs whatever the `unit` is, and may be negative.
    ///
    /// # Errors
    /// If an array has the wrong length or a bad number, or the grid is too large.
    pub fn new(
        shape: &[usize],
        labels: usize,
        unit: Unit,
        unaries: &'a [f64],
        weights: EdgeWeights<'a>,
    ) -> Result<Self, ArrayError> {
        if !(1..=3).contains(&shape.len()) {
            return Err(ArrayError::Axes(shape.len()));
        }
        if labels == 0 {
            return Err(ModelError::EmptyDomain.into());
        }
        let cells = shape.iter().fold(1_usize, |cells, &side| cells.saturating_mul(side));
        if cells > limits::VARIABLES {
            return Err(ModelError::TooLarge { what: "cells", limit: limits::VARIABLES }.into());
        }
        check_length("unaries", cells.saturating_mul(labels), unaries.len())?;
        let (unaries, distance) = (Scores::new("unaries", unit, unaries)?, LabelDistance::Potts);
        let grid = Self { shape: shape.to_vec(), labels, unaries, weights, distance };
        if let EdgeWeights::PerEdge(axes) = weights {
            check_length("arrays of weights", shape.len(), axes.len())?;
            for axis in axes {
                check_length("weights for an axis", cells, axis.len())?;
            }
        }
        let mut result = Ok(());
        grid.for_each_run(|cells, _, weights| {
            if result.is_ok() {
                result = check_sizes("weights", cells.start, weights);
            }
        });
        result.map(|()| grid)
    }

    /// Measures the difference between labels in another way.
    ///
    /// # Errors
    /// If a table of distances has the wrong length or a bad number.
    pub fn with_distance(self, distance: LabelDistance<'a>) -> Result<Self, ArrayError> {
        if let LabelDistance::Matrix(matrix) = distance {
            check_length("distances", self.labels.saturating_mul(self.labels), matrix.len())?;
            check_sizes("distances", 0, matrix)?;
        }
        Ok(Self { distance, ..self })
    }

    /// The best labelling, with a bound. Two labels and no negative weight take one minimum cut, in
    /// under 100 bytes a cell. Any other grid goes to [`map`](crate::map()) as a [model](Self::to_model).
    ///
    /// # Errors
    /// If the grid passes the [limits](crate::limits) of a model.
    pub fn solve(
        &self,
        options: &Options,
        budget: &Budget,
    ) -> Result<Outcome<Vec<usize>>, ArrayError> {
        let budget = &budget.start();
        let cut = match self.shape[..] {
            _ if !options.uses(Technique::MinCut) => None,
            [a] => self.cut([a], budget),
            [a, b] => self.cut([a, b], budget),
            _ => self.cut([0, 1, 2].map(|axis| self.shape[axis]), budget),
        };
        match cut {
            Some(outcome) => {
                let outcome = self.no_worse_than_start(outcome, options);
                budget.report_solution(&outcome);
                Ok(outcome)
            }
            None => Ok(crate::map(&self.to_model()?, &Evidence::new(), options, budget)),
        }
    }

    /// The outcome of a cut, no worse than the options' start.
    pub(crate) fn no_worse_than_start(
        &self,
        outcome: Outcome<Vec<usize>>,
        options: &Options,
    ) -> Outcome<Vec<usize>> {
        let Some(start) = options.start() else { return outcome };
        assert!(
            start.len() == self.cell_count() && start.iter().all(|&label| label < self.labels),
            "the start is not a labelling of this grid"
        );
        outcome.with_candidate(start.to_vec(), self.score(start))
    }

    /// The same problem with a variable for each cell, to add other factors to.
    ///
    /// # Errors
    /// If the grid passes the [limits](crate::limits) of a model.
    pub fn to_model(&self) -> Result<Model, ArrayError> {
        let (mut model, cells) = (Model::new(), self.cell_count());
        let axes = self.shape.len();
        model.reserve((1 + axes) * cells, (1 + 2 * axes) * cells, self.unaries.numbers.len());
        for numbers in self.unaries.numbers.chunks(self.labels) {
            let cell = model.add_variable(self.labels)?;
            model.add_factor(&[cell], Table::dense(self.unaries.unit, numbers))?;
        }
        let (mut last, mut costs, mut result) = (None, Vec::new(), Ok(()));
        self.for_each_edge(|pair, weight| {
            if weight == 0.0 || result.is_err() {
                return;
            }
            let added = match last {
                Some((like, same)) if same == weight => model.add_shared_factor(&pair, like),
                _ => model.add_factor(&pair, self.table(weight, &mut costs)),
            };
            match added {
                Ok(factor) => last = Some((factor, weight)),
                Err(error) => result = Err(error),
            }
        });
        Ok(result.map(|()| model)?)
    }

    fn table<'t>(&self, weight: f64, costs: &'t mut Vec<f64>) -> Table<'t> {
        costs.clear();
        match self.distance {
            LabelDistance::Potts => return Table::potts(Unit::Cost, 0.0, weight),
            LabelDistance::Matrix(matrix) => {
                costs.extend(matrix.iter().map(|distance| weight * distance))
            }
            LabelDistance::Linear => {
                let pairs =
                    (0..self.labels).flat_map(|a| (0..self.labels).map(move |b| a.abs_diff(b)));
                costs.extend(pairs.map(|distance| weight * distance as f64));
            }
        }
        Table::costs(costs)
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub(crate) fn label_count(&self) -> usize {
        self.labels
    }

    /// The unit of the unaries, and their numbers.
    pub(crate) fn unaries(&self) -> (Unit, &'a [f64]) {
        (self.unaries.unit, self.unaries.numbers)
    }

    /// The same grid with these log-potentials, which have been checked, as its unaries.
    pub(crate) fn with_scores(&self, numbers: &'a [f64]) -> Self {
        Self { unaries: Scores { unit: Unit::LogPotential, numbers }, ..self.clone() }
    }

    fn cell_count(&self) -> usize {
        self.unaries.numbers.len() / self.labels
    }

    /// Calls `visit` with runs of cells that have an edge to the cell a stride further on, that
    /// stride, and the weights: one for each cell, or one for all. It goes row by row.
    fn for_each_run(&self, mut visit: impl FnMut(std::ops::Range<usize>, usize, &[f64])) {
        let (outer, width) =
            (&self.shape[..self.shape.len() - 1], self.shape[self.shape.len() - 1]);
        let mut position = vec![0; outer.len()];
        for start in (0..self.cell_count()).step_by(width.max(1)) {
            for axis in (0..self.shape.len()).rev() {
                let cells = match outer.get(axis) {
                    None => start..start + width - 1,
                    Some(&side) if position[axis] + 1 < side => start..start + width,
                    Some(_) => continue,
                };
                let weights = match &self.weights {
                    EdgeWeights::Uniform(weight) => std::slice::from_ref(weight),
                    EdgeWeights::PerEdge(axes) => &axes[axis][cells.clone()],
                };
                visit(cells, self.shape[axis + 1..].iter().product(), weights);
            }
            advance(&mut position, |axis| outer[axis]);
        }
    }

    #[inline]
    fn for_each_edge(&self, mut visit: impl FnMut([usize; 2], f64)) {
        self.for_each_run(|cells, stride, weights| {
            for (at, cell) in cells.enumerate() {
                visit([cell, cell + stride], weights[at.min(weights.len() - 1)]);
            }
        });
    }

    /// `None` if no cut solves the grid, or huge numbers call for the care of the general solver.
    fn cut<const AXES: usize>(
        &self,
        shape: [usize; AXES],
        budget: &Budget,
    ) -> Option<Outcome<Vec<usize>>> {
        let (mut cut, rounding) = self.flow_network(shape, BinaryNetwork::BITS)?;
        let meter = &mut budget.meter();
        _ = cut.solve(meter);
        let is_set = |cell| usize::from(cut.side(cell) == Side::Source);
        let labels = Vec::from_iter((0..self.cell_count()).map(is_set));
        let score = self.score(&labels);
        cut_outcome(&rounding, labels, score, -cut.flow(), meter)
    }

    /// The grain is that of the unaries, unless most weights are finer. Single weights may be far
    /// finer and mean nothing, as those across an edge of an image are.
    fn tolerance(&self) -> Tolerance {
        let (mut differences, mut weights) = (Differences::default(), Vec::new());
        for cell in Differences::positions(self.cell_count(), SAMPLE) {
            differences.add([self.unaries.at(2 * cell), -self.unaries.at(2 * cell + 1)]);
            match self.weights {
                EdgeWeights::Uniform(weight) => weights.push(weight),
                EdgeWeights::PerEdge(axes) => weights.extend(axes.iter().map(|axis| axis[cell])),
            }
        }
        // The entries of the last cells are not used, and may be anything.
        weights.retain(|&weight| weight > 0.0);
        weights.sort_unstable_by(f64::total_cmp);
        let median = weights.get(weights.len() / 2).copied().unwrap_or(f64::INFINITY);
        differences.tolerance(self.cell_count()).with_grain_at_most(median)
    }

    /// The network whose cuts cost what labellings lose, with their total in `bits` bits. `None` unless
    /// there are two labels, which attract.
    pub(crate) fn flow_network<const AXES: usize>(
        &self,
        shape: [usize; AXES],
        bits: u32,
    ) -> Option<(MinCut<Lattice<AXES>>, Rounding)> {
        if self.labels != 2 || matches!(self.distance, LabelDistance::Matrix(_)) {
            return None;
        }
        let (mut survey, mut is_attractive) = (self.unaries.survey(), true);
        self.for_each_run(|cells, _, weights| {
            is_attractive &= weights.iter().all(|&weight| weight >= 0.0);
            survey.add(weights);
            if let EdgeWeights::Uniform(weight) = self.weights {
                survey.total += weight * cells.len() as f64;
            }
        });
        if !is_attractive {
            return None;
        }
        let cells = self.cell_count();
        let rounding = Rounding::fitting(survey, bits, (1 + AXES) * cells, || self.tolerance());
        let round_up = rounding.scale().rounder();
        let mut cut = match self.weights {
            EdgeWeights::Uniform(weight) => {
                let capacities = [-round_up(-weight); 2];
                MinCut::grid(shape, |_, _| capacities)
            }
            EdgeWeights::PerEdge(axes) => {
                MinCut::grid(shape, |axis, cell| [-round_up(-axes[axis][cell]); 2])
            }
        };
        // A cell on the source's side has label 1, and pays its arc to the sink.
        let cost = terminal_capacity(&rounding);
        self.unaries.for_each_run(0..2 * cells, |offset, scores| {
            for (at, &[first, second]) in scores.as_chunks().0.iter().enumerate() {
                cut.add_terminals(offset / 2 + at, cost(first), cost(second));
            }
        });
        Some((cut, rounding))
    }

    /// Appends what the edges of `cell` score in a binary labelling.
    pub(crate) fn edge_scores(&self, cell: usize, labels: &[usize], scores: &mut Vec<f64>) {
        let mut stride = 1;
        for (axis, &side) in self.shape.iter().enumerate().rev() {
            let position = cell / stride % side;
            let mut add_edge = |first: usize| {
                if labels[first] != labels[first + stride] {
                    scores.push(match self.weights {
                        EdgeWeights::Uniform(weight) => -weight,
                        EdgeWeights::PerEdge(axes) => -axes[axis][first],
                    });
                }
            };
            if position > 0 {
                add_edge(cell - stride);
            }
            if position + 1 < side {
                add_edge(cell);
            }
            stride *= side;
        }
    }

    /// The score of a binary labelling, on the user's own numbers.
    pub(crate) fn score(&self, labels: &[usize]) -> Sum {
        let mut total = Sum::default();
        self.unaries.for_each_run(0..2 * labels.len(), |offset, scores| {
            for (pair, &label) in scores.as_chunks::<2>().0.iter().zip(&labels[offset / 2..]) {
                total.add(pair[label]);
            }
        });
        self.for_each_run(|cells, stride, weights| {
            let pairs = labels[cells.clone()].iter().zip(&labels[cells.start + stride..]);
            for (at, (first, second)) in pairs.enumerate() {
                if first != second {
                    total.add(-weights[at.min(weights.len() - 1)]);
                }
            }
        });
        total
    }
}

fn check_sizes(what: &'static str, first: usize, numbers: &[f64]) -> Result<(), ArrayError> {
    let Some(at) = numbers.iter().position(|number| !(-LARGEST..=LARGEST).contains(number)) else {
        return Ok(());
    };
    let expected = "a number between -1e140 and 1e140";
    Err(ArrayError::BadNumber { what, index: first + at, expected, number: numbers[at] })
}
