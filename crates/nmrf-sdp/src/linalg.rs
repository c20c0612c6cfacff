//! Dense linear algebra. Only this file uses faer, and nothing in it is generic, so faer's kernels
//! are compiled once.

use std::ops::Range;
use std::time::Instant;

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{self, ComputeEigenvectors, SelfAdjointEvdParams};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Auto, MatMut, MatRef, Par};
use nmrf_core::{Budget, Meter, Stopped};

use crate::cone::eigen_flops;

pub(crate) type Matrix = nalgebra::DMatrix<f64>;

/// Floating-point operations in a product of matrices that take about as long as one tick.
const FLOPS_PER_TICK: usize = 32;
/// Below this order, threads cost more than they save.
const PARALLEL_ORDER: usize = 400;
/// From this order on, an operation takes long enough to overrun a deadline.
const SLOW_ORDER: usize = 512;

fn view(matrix: &Matrix) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

fn view_mut(matrix: &mut Matrix) -> MatMut<'_, f64> {
    let (rows, columns) = matrix.shape();
    MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), rows, columns)
}

fn as_column(vector: &mut [f64]) -> MatMut<'_, f64> {
    let rows = vector.len();
    MatMut::from_column_major_slice_mut(vector, rows, 1)
}

/// Column `index` of a matrix.
#[inline(always)]
pub(crate) fn column(matrix: &Matrix, index: usize) -> &[f64] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

/// Column `index` of a matrix, to change.
#[inline(always)]
pub(crate) fn column_mut(matrix: &mut Matrix, index: usize) -> &mut [f64] {
    let rows = matrix.nrows();
    &mut matrix.as_mut_slice()[index * rows..][..rows]
}

/// The inner product, in a form that is vectorised wherever it is inlined.
#[inline(always)]
pub(crate) fn inline_dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<16>(), right.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let quarter = |lane: usize| (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
    let rest: f64 = left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum();
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3)) + rest
}

/// Adds `factor` times `source` to `target`, in a form that is vectorised wherever it is inlined.
#[inline(always)]
pub(crate) fn inline_add(target: &mut [f64], factor: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
}

pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || inline_dot(left, right),
    )
}

pub(crate) fn add(target: &mut [f64], factor: f64, source: &[f64]) {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || inline_add(target, factor, source),
    );
}

/// The product of a matrix, or of its transpose, and a vector.
pub(crate) fn apply(matrix: &Matrix, transposed: bool, vector: &[f64]) -> Vec<f64> {
    let mut result = vec![0.0; matrix.nrows()];
    let matrix = if transposed { view(matrix).transpose() } else { view(matrix) };
    let vector = MatRef::from_column_major_slice(vector, vector.len(), 1);
    matmul(as_column(&mut result), Accum::Replace, matrix, vector, 1.0, Par::Seq);
    result
}

/// Solves `L Lᵀ x = b` in place, for the lower triangle `L` of `factor`.
pub(crate) fn solve_cholesky(factor: &Matrix, right_side: &mut [f64]) {
    let stack = MemStack::new(&mut []);
    llt::solve::solve_in_place(view(factor), as_column(right_side), Par::Seq, stack);
}

/// The operations that take cubic time, on the threads of a budget.
#[derive(Clone, Copy)]
pub(crate) struct Dense<'a> {
    budget: &'a Budget,
    threads: usize,
    /// The seconds that one operation takes, or zero if no deadline can be missed by much.
    pace: f64,
    /// The operations that have to fit in after the last step.
    reserve: f64,
}

impl<'a> Dense<'a> {
    /// For matrices of `order` rows. If they are large and there is a deadline, it times a smaller one.
    pub fn new(order: usize, threads: usize, budget: &'a Budget) -> Self {
        // Certifying takes about as long as an eigendecomposition.
        let reserve = eigen_flops(order);
        let mut dense = Self { budget, threads, pace: 0.0, reserve };
        if order >= SLOW_ORDER && budget.remaining().is_some() && !budget.is_exhausted() {
            let small = (order / 4).min(SLOW_ORDER);
            let matrix = Matrix::from_fn(small, small, |u, v| ((u * v) as f64).sqrt().fract());
            let mut vectors = matrix.clone();
            let mut time = || {
                let began = Instant::now();
                dense.eigen(&matrix, Some(&mut vectors));
                began.elapsed().as_secs_f64()
            };
            dense.pace = time().min(time()) / eigen_flops(small);
        }
        dense
    }

    /// Whether `flops` operations can end, and their result be certified, before the deadline.
    pub fn has_time(self, flops: f64, meter: &mut Meter<'_>) -> bool {
        let seconds = self.pace * (flops + self.reserve);
        !meter.is_stopped() && self.budget.admit_step(1e9 * seconds).is_ok()
    }

    /// Counts a step of `flops` operations, unless there is no time to take it.
    pub fn spend(self, flops: f64, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        if !self.has_time(flops, meter) {
            return Err(Stopped);
        }
        Self::count(flops, meter);
        meter.tick(0)
    }

    pub fn count(flops: f64, meter: &mut Meter<'_>) {
        meter.count(flops as usize / FLOPS_PER_TICK);
    }

    /// Runs `operation`, on matrices of `order` rows, with the parallelism that it may use.
    fn run<T: Send>(self, order: usize, operation: impl FnOnce(Par) -> T + Send) -> T {
        let helpers = if order >= PARALLEL_ORDER { self.threads - 1 } else { 0 };
        let par = |threads| if threads > 1 { Par::rayon(threads) } else { Par::Seq };
        self.budget.crew(helpers).install(|threads| operation(par(threads)))
    }

    /// Sets `target` to `left` times the transpose of `right`.
    pub fn times_transposed(self, target: &mut Matrix, left: &Matrix, right: &Matrix) {
        self.run(left.nrows(), |par| {
            matmul(view_mut(target), Accum::Replace, view(left), view(right).transpose(), 1.0, par);
        });
    }

    /// For the symmetric `matrix`, an orthonormal `basis` and some of its `columns`, `S`, sets the
    /// lower triangle of `target` to `T Sᵀ + S Tᵀ`. Here `T` is `matrix S`, with its coordinates
    /// in the basis multiplied by `factors`, which has a column for each of `S`.
    pub fn filter(
        self,
        target: &mut Matrix,
        matrix: &Matrix,
        basis: &Matrix,
        columns: Range<usize>,
        factors: &Matrix,
    ) {
        let count = columns.len();
        let (basis, mut image) = (view(basis), Matrix::zeros(matrix.nrows(), count));
        let part = basis.subcols(columns.start, count);
        self.run(matrix.nrows(), |par| {
            matmul(view_mut(&mut image), Accum::Replace, view(matrix), part, 1.0, par);
            let coordinates = view_mut(target).subcols_mut(0, count);
            matmul(coordinates, Accum::Replace, basis.transpose(), view(&image), 1.0, par);
            for (entry, factor) in target.as_mut_slice().iter_mut().zip(factors.as_slice()) {
                *entry *= factor;
            }
            let coordinates = view(target).subcols(0, count);
            matmul(view_mut(&mut image), Accum::Replace, basis, coordinates, 1.0, par);
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            for (accum, left, right) in
                [(Accum::Replace, view(&image), part), (Accum::Add, part, view(&image))]
            {
                let (target, right) = (view_mut(target), right.transpose());
                triangular::matmul(target, lower, accum, left, full, right, full, 1.0, par);
            }
        });
    }

    /// Puts `factor` times `half halfᵀ` in the lower triangle of `target`.
    fn lower_product(
        self,
        target: MatMut<'_, f64>,
        accum: Accum,
        half: MatRef<'_, f64>,
        shape: BlockStructure,
        factor: f64,
    ) {
        let lower = BlockStructure::TriangularLower;
        let (right, right_shape) = (half.transpose(), shape.transpose());
        self.run(half.nrows(), |par| {
            triangular::matmul(target, lower, accum, half, shape, right, right_shape, factor, par);
        });
    }

    /// Replaces the lower triangle of `matrix` by its Cholesky factor. False if it is not positive definite.
    pub fn cholesky(self, matrix: &mut Matrix) -> bool {
        self.cholesky_block(view_mut(matrix))
    }

    fn cholesky_block(self, block: MatMut<'_, f64>) -> bool {
        let order = block.nrows();
        self.run(order, |par| {
            let scratch =
                llt::factor::cholesky_in_place_scratch::<f64>(order, par, Default::default());
            let mut buffer = MemBuffer::new(scratch);
            let stack = MemStack::new(&mut buffer);
            llt::factor::cholesky_in_place(
                block,
                Default::default(),
                par,
                stack,
                Default::default(),
            )
            .is_ok()
        })
    }

    /// [`cholesky`](Self::cholesky) a panel at a time, for a matrix so large that the budget may end meanwhile.
    pub fn long_cholesky(
        self,
        matrix: &mut Matrix,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stopped> {
        const PANEL: usize = 256;
        let mut rest = view_mut(matrix);
        while rest.nrows() > 2 * PANEL {
            self.spend((rest.nrows().pow(2) * PANEL) as f64, meter)?;
            let (mut corner, _, mut panel, mut trailing) = rest.split_at_mut(PANEL, PANEL);
            if !self.cholesky_block(corner.rb_mut()) {
                return Ok(false);
            }
            self.run(panel.nrows(), |par| {
                solve_lower_triangular_in_place(corner.rb(), panel.rb_mut().transpose_mut(), par);
            });
            self.lower_product(
                trailing.rb_mut(),
                Accum::Add,
                panel.rb(),
                BlockStructure::Rectangular,
                -1.0,
            );
            rest = trailing;
        }
        Ok(self.cholesky_block(rest))
    }

    /// Sets the lower triangle of `target` to the inverse of the lower triangle of `factor`.
    pub fn invert_lower(self, target: &mut Matrix, factor: &Matrix) {
        self.run(factor.nrows(), |par| {
            invert_lower_triangular(view_mut(target), view(factor), par)
        });
    }

    /// Sets `target` to `Rᵀ R`, for the lower triangle `R` of `root`.
    pub fn square_lower(self, target: &mut Matrix, root: &Matrix) {
        let upper = BlockStructure::TriangularUpper;
        self.lower_product(view_mut(target), Accum::Replace, view(root).transpose(), upper, 1.0);
        target.fill_upper_triangle_with_lower_triangle();
    }

    /// The eigenvalues, in ascending order, of the symmetric matrix with this lower triangle, and
    /// its eigenvectors if there is a place for them. `None` if the iteration does not converge.
    pub fn eigen(self, matrix: &Matrix, vectors: Option<&mut Matrix>) -> Option<Vec<f64>> {
        let order = matrix.nrows();
        let wanted =
            if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
        let mut params = <SelfAdjointEvdParams as Auto<f64>>::auto();
        params.recursion_threshold = 48;
        let mut values = vec![0.0; order];
        let (diagonal, vectors) = (DiagMut::from_slice_mut(&mut values), vectors.map(view_mut));
        let result = self.run(order, |par| {
            let scratch = evd::self_adjoint_evd_scratch::<f64>(order, wanted, par, params.into());
            let mut buffer = MemBuffer::new(scratch);
            let stack = MemStack::new(&mut buffer);
            evd::self_adjoint_evd(view(matrix), diagonal, vectors, par, stack, params.into())
        });
        result.ok()?;
        values.iter().all(|value| value.is_finite()).then_some(values)
    }
}
