//! Solves the Newton equations: by conjugate gradients while that is cheap, and then by factorising.

use nmrf_core::{Meter, Stopped};

use super::Effort;
use super::basis::Basis;
use crate::linalg::{Dense, Matrix, add, dot, solve_cholesky};

/// What forming and factorising the equations costs, in operations of a matrix product.
pub(super) fn factorization_flops(dimension: usize) -> f64 {
    (dimension as f64 / 3.0 + 60.0) * (dimension as f64).powi(2)
}

/// What one step of conjugate gradients costs.
pub(super) fn step_flops(order: usize, dimension: usize) -> f64 {
    let order = order as f64;
    (4.0 * order * order).min(40.0 * dimension as f64) * order + 100.0 * order * order
}

/// The equations `gather(left scatter(y) right) = r` for the coordinates `y`.
pub(super) struct Newton<'a> {
    dense: Dense<'a>,
    can_factorize: bool,
    /// Zero once conjugate gradients have become too slow.
    most_steps: usize,
    factor: Matrix,
    is_factorized: bool,
    product: Matrix,
    spare: Matrix,
}

impl<'a> Newton<'a> {
    pub fn new(basis: &Basis, order: usize, effort: Effort, dense: Dense<'a>) -> Self {
        let (can_factorize, most_steps) =
            (effort == Effort::Factorize, effort.steps(order, basis.len));
        let square = Matrix::zeros(order, order);
        Self {
            dense,
            can_factorize,
            most_steps,
            factor: Matrix::zeros(0, 0),
            is_factorized: false,
            product: square.clone(),
            spare: square,
        }
    }

    /// Notes that `left` and `right` have changed.
    pub fn invalidate(&mut self) {
        self.is_factorized = false;
    }

    /// Improves `solution` until the residual's norm is at most `accuracy`, or as far as rounding allows.
    pub fn solve(
        &mut self,
        basis: &Basis,
        matrices: [&Matrix; 2],
        right_side: &[f64],
        accuracy: f64,
        solution: &mut [f64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        if self.most_steps > 0
            && self.iterate(basis, matrices, right_side, accuracy, solution, meter)?
        {
            return Ok(());
        }
        self.most_steps = 0;
        if !self.is_factorized {
            self.factorize(basis, matrices, meter)?;
        }
        solution.copy_from_slice(right_side);
        solve_cholesky(&self.factor, solution);
        Ok(())
    }

    fn factorize(
        &mut self,
        basis: &Basis,
        [left, right]: [&Matrix; 2],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        if !self.can_factorize {
            return Err(Stopped);
        }
        if self.factor.is_empty() {
            self.factor = Matrix::from_vec(basis.len, basis.len, vec![0.0; basis.len.pow(2)]);
        }
        // Near a degenerate optimum the equations are singular to working precision.
        for ridge in [1e-15, 1e-13, 1e-11, 1e-9] {
            meter.tick(basis.len.pow(2))?;
            basis.schur(left, right, &mut self.factor);
            (0..basis.len).for_each(|at| self.factor[(at, at)] *= 1.0 + ridge);
            if self.dense.long_cholesky(&mut self.factor, meter)? {
                self.is_factorized = true;
                return Ok(());
            }
        }
        Err(Stopped)
    }

    fn apply(
        &mut self,
        basis: &Basis,
        [left, right]: [&Matrix; 2],
        coordinates: &[f64],
    ) -> Vec<f64> {
        basis.multiply(left, coordinates, &mut self.product, &mut self.spare, self.dense);
        if basis.is_sparse() {
            self.product.transpose_to(&mut self.spare);
            return basis.gather_product(&self.spare, right);
        }
        self.dense.times_transposed(&mut self.spare, &self.product, right);
        basis.gather(&self.spare)
    }

    /// Conjugate gradients, preconditioned by the diagonal. False if the steps run out.
    fn iterate(
        &mut self,
        basis: &Basis,
        matrices: [&Matrix; 2],
        right_side: &[f64],
        accuracy: f64,
        solution: &mut [f64],
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stopped> {
        let accuracy = accuracy.min(0.1 * dot(right_side, right_side).sqrt());
        let diagonal = basis.schur_diagonal(matrices[0], matrices[1]);
        let mut residual = right_side.to_vec();
        add(&mut residual, -1.0, &self.apply(basis, matrices, solution));
        let (mut direction, mut last_energy) = (vec![0.0; basis.len], f64::INFINITY);
        for _ in 0..self.most_steps {
            if dot(&residual, &residual) <= accuracy * accuracy {
                return Ok(true);
            }
            self.dense.spend(step_flops(self.product.nrows(), basis.len), meter)?;
            let mut scaled: Vec<f64> =
                residual.iter().zip(&diagonal).map(|(entry, scale)| entry / scale).collect();
            let energy = dot(&residual, &scaled);
            add(&mut scaled, energy / last_energy, &direction);
            (direction, last_energy) = (scaled, energy);
            let image = self.apply(basis, matrices, &direction);
            let length = energy / dot(&direction, &image);
            add(solution, length, &direction);
            add(&mut residual, -length, &image);
        }
        Ok(false)
    }
}
