//! Projection on the cone of positive semidefinite matrices, and its linearisation.
//!
//! The projection is homogeneous, so its derivative at a matrix, applied to that matrix, is the
//! projection itself. Applied to a matrix nearby it is right to second order, and costs a few
//! matrix products instead of an eigendecomposition.
//!
//! # References
//!
//! Zhao, Sun and Toh, "A Newton-CG augmented Lagrangian method for semidefinite programming".

use std::ops::Range;

use crate::linalg::{Dense, Matrix, dot};

/// What an eigendecomposition costs, in operations of a matrix product.
pub(crate) fn eigen_flops(order: usize) -> f64 {
    let order = order as f64;
    (7.0 * order + 3000.0) * order * order
}

pub(crate) struct Cone<'a> {
    dense: Dense<'a>,
    vectors: Matrix,
    /// The eigenvalues of one sign, whichever has fewer.
    fewer: Range<usize>,
    is_positive: bool,
    /// How much of each coordinate in the basis of eigenvectors goes to the part of that sign.
    factors: Matrix,
    /// The norm of the positive part over that of the negative part.
    pub balance: f64,
}

impl<'a> Cone<'a> {
    pub fn new(order: usize, dense: Dense<'a>) -> Self {
        let (vectors, factors) = (Matrix::zeros(order, order), Matrix::zeros(order, 0));
        Self { dense, vectors, fewer: 0..0, is_positive: true, factors, balance: 1.0 }
    }

    /// Linearises the projection at `matrix`. `None` if its eigenvalues are not found.
    pub fn linearize(&mut self, matrix: &Matrix) -> Option<()> {
        let values = self.dense.eigen(matrix, Some(&mut self.vectors))?;
        let (order, first) = (values.len(), values.partition_point(|&value| value <= 0.0));
        self.is_positive = order - first <= first;
        self.fewer = if self.is_positive { first..order } else { 0..first };
        self.factors = Matrix::from_fn(order, self.fewer.len(), |row, column| {
            let own = values[self.fewer.start + column];
            if self.fewer.contains(&row) { 0.5 } else { own / (own - values[row]) }
        });
        let (negative, positive) = values.split_at(first);
        self.balance = (dot(positive, positive) / dot(negative, negative)).sqrt();
        Some(())
    }

    /// Sets the lower triangle of `positive` to about the positive part of the symmetric `matrix`.
    pub fn project(&self, matrix: &Matrix, positive: &mut Matrix) {
        self.dense.filter(positive, matrix, &self.vectors, self.fewer.clone(), &self.factors);
        if !self.is_positive {
            positive.zip_apply(matrix, |part, whole| *part = whole - *part);
        }
    }

    /// What [`project`](Self::project) costs, in operations of a matrix product.
    pub fn flops(&self) -> f64 {
        (8 * self.fewer.len() * self.vectors.len()) as f64
    }
}
