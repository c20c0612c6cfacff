//! A primal-dual interior point method with the HKM direction and Mehrotra's corrector.
//!
//! Of the primal matrix and the dual slack, one *moves* within the span of a [`Basis`], and the
//! other *follows*, keeping its inner products with that basis. Both start feasible.
//!
//! # References
//!
//! Helmberg, Rendl, Vanderbei and Wolkowicz, "An interior-point method for semidefinite
//! programming". Toh, "A note on the calculation of step-lengths in interior-point methods for
//! semidefinite programming".

mod basis;
mod newton;

use nmrf_core::{Meter, Stopped};
use nmrf_graph::Graph;

use crate::certifier::Certifier;
use crate::linalg::{Dense, Matrix, add, apply, dot};
use crate::native::BYTES_PER_ENTRY;
use basis::{Basis, Side};
use newton::Newton;

const USUAL_ITERATIONS: f64 = 12.0;
const MOST_ITERATIONS: usize = 80;
const LANCZOS_STEPS: usize = 12;

/// How far the method goes to solve its equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// It gives up when conjugate gradients become slow.
    Light,
    /// It gives up when they become very slow.
    Patient,
    /// It factorises the equations when that becomes cheaper.
    Factorize,
}

impl Effort {
    /// The most that `memory` allows.
    pub fn most(graph: &Graph, memory: usize) -> Self {
        let (dimension, matrices) =
            (Side::of(graph).1, BYTES_PER_ENTRY * graph.vertex_count().pow(2));
        let fits = dimension.saturating_mul(8 * dimension) <= memory.saturating_sub(matrices);
        if fits { Self::Factorize } else { Self::Patient }
    }

    /// The most steps of conjugate gradients for one set of equations.
    fn steps(self, order: usize, dimension: usize) -> usize {
        match self {
            Self::Light => 200,
            Self::Patient => 3000,
            Self::Factorize => {
                let even =
                    newton::factorization_flops(dimension) / newton::step_flops(order, dimension);
                if even < 20.0 { 0 } else { even as usize / 2 }
            }
        }
    }

    /// What a whole run is expected to cost, in operations of a matrix product.
    pub fn flops(self, graph: &Graph) -> f64 {
        let (order, dimension) = (graph.vertex_count(), Side::of(graph).1);
        let equations = match self.steps(order, dimension) {
            0 => newton::factorization_flops(dimension),
            steps => 0.75 * steps as f64 * newton::step_flops(order, dimension),
        };
        USUAL_ITERATIONS * (iteration_flops(order) + equations)
    }
}

fn iteration_flops(order: usize) -> f64 {
    let order = order as f64;
    (12.0 * order + 2500.0) * order * order
}

/// Iterates until the certifier is done, the meter stops or rounding prevents progress.
pub(crate) fn solve(certifier: &mut Certifier<'_>, effort: Effort, meter: &mut Meter<'_>) {
    // Setting up costs a good part of an iteration.
    if !certifier.dense.has_time(1.5 * iteration_flops(certifier.order()), meter) {
        return;
    }
    let mut path = Path::new(certifier, effort);
    let mut idle = 0;
    for _ in 0..MOST_ITERATIONS {
        let before = path.gap();
        if path.advance(certifier.lower, meter).is_err() {
            break;
        }
        let (primal, slack) = path.matrices();
        certifier.try_to_finish(primal, slack);
        let value = certifier.value(primal);
        if !certifier.is_done() && value + path.gap() < certifier.wanted(value) {
            path.certify(certifier);
            idle += 1;
        }
        idle += usize::from(path.gap() > 0.9 * before);
        if certifier.is_done() || idle > 8 {
            return;
        }
    }
    path.certify(certifier);
}

/// A positive definite matrix, with the inverse of its Cholesky factor.
struct Interior {
    matrix: Matrix,
    root: Matrix,
    direction: Matrix,
}

impl Interior {
    fn new(matrix: Matrix, spare: &mut Matrix, dense: Dense) -> Self {
        let zeros = Matrix::zeros(matrix.nrows(), matrix.nrows());
        let mut interior = Self { matrix, root: zeros.clone(), direction: zeros };
        interior.step(0.0, spare, dense).expect("the start is positive definite");
        interior
    }

    /// About the longest step along the direction that stays in the cone, by Lanczos's method.
    fn reach(&self, dense: Dense) -> f64 {
        let order = self.matrix.nrows();
        let steps = LANCZOS_STEPS.min(order);
        let mut next: Vec<f64> =
            (0..order).map(|at| (at as f64 * 0.618_033_988_749_895).fract() - 0.4).collect();
        let (mut vectors, mut projected) = (Vec::new(), Matrix::zeros(steps, steps));
        for step in 0..steps {
            let norm = dot(&next, &next).sqrt();
            if norm < 1e-9 {
                break;
            }
            vectors.push(next.iter().map(|entry| entry / norm).collect::<Vec<_>>());
            next = apply(
                &self.root,
                false,
                &apply(&self.direction, false, &apply(&self.root, true, &vectors[step])),
            );
            for (index, vector) in vectors.iter().enumerate().rev() {
                projected[(step, index)] = dot(&next, vector);
                add(&mut next, -projected[(step, index)], vector);
            }
        }
        let least = dense.eigen(&projected, None).map_or(f64::NEG_INFINITY, |values| values[0]);
        1.0 / (-least).max(1e-3)
    }

    /// Takes a step of `length`, or a shorter one if that leaves the cone.
    fn step(&mut self, mut length: f64, spare: &mut Matrix, dense: Dense) -> Result<(), Stopped> {
        for _ in 0..20 {
            spare.copy_from(&self.matrix);
            add(spare.as_mut_slice(), length, self.direction.as_slice());
            if dense.cholesky(spare) {
                dense.invert_lower(&mut self.root, spare);
                add(self.matrix.as_mut_slice(), length, self.direction.as_slice());
                return Ok(());
            }
            length *= 0.85;
        }
        Err(Stopped)
    }
}

/// A point near the central path.
struct Path<'a> {
    basis: Basis,
    newton: Newton<'a>,
    dense: Dense<'a>,
    mover: Interior,
    follower: Interior,
    /// The follower's inner products with the basis.
    constraints: Vec<f64>,
    /// The inverse of the mover.
    inverse: Matrix,
    /// The inverse times the mover's direction.
    scaled: Matrix,
    /// The part of the follower's direction that does not depend on the mover's.
    aim: Matrix,
    spare: Matrix,
}

impl<'a> Path<'a> {
    fn new(certifier: &Certifier<'a>, effort: Effort) -> Self {
        let (graph, roots, order, dense) =
            (certifier.graph, &certifier.roots, certifier.order(), certifier.dense);
        let basis = Basis::new(graph);
        let mut spare = Matrix::zeros(order, order);
        let primal = Interior::new(
            Matrix::from_diagonal_element(order, order, 1.0 / order as f64),
            &mut spare,
            dense,
        );
        let mut slack = Matrix::from_fn(order, order, |u, v| -roots[u] * roots[v]);
        (0..order).for_each(|at| slack[(at, at)] += 2.0 * certifier.total);
        let slack = Interior::new(slack, &mut spare, dense);
        let (mover, follower) =
            if basis.side == Side::Slack { (slack, primal) } else { (primal, slack) };
        Self {
            newton: Newton::new(&basis, order, effort, dense),
            constraints: basis.gather(&follower.matrix),
            inverse: spare.clone(),
            scaled: spare.clone(),
            aim: spare.clone(),
            basis,
            dense,
            mover,
            follower,
            spare,
        }
    }

    /// The primal matrix and the dual slack.
    fn matrices(&self) -> (&Matrix, &Matrix) {
        let (mover, follower) = (&self.mover.matrix, &self.follower.matrix);
        if self.basis.side == Side::Slack { (follower, mover) } else { (mover, follower) }
    }

    fn gap(&self) -> f64 {
        dot(self.mover.matrix.as_slice(), self.follower.matrix.as_slice())
    }

    fn certify(&self, certifier: &mut Certifier<'_>) {
        let (primal, slack) = self.matrices();
        certifier.offer_dual(slack);
        certifier.offer_primal(primal.clone());
    }

    /// One iteration, for a theta of about `scale`. It also stops if rounding prevents a step.
    fn advance(&mut self, scale: f64, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        let (order, dense, gap) = (self.spare.nrows(), self.dense, self.gap());
        dense.spend(iteration_flops(order), meter)?;
        dense.square_lower(&mut self.inverse, &self.mover.root);
        self.newton.invalidate();
        // An error in the equations makes the follower infeasible, and mending that must cost less than the gap.
        let accuracy = 0.3
            * gap.min(scale)
            * if self.basis.side == Side::Slack {
                1.0 / (scale * (order as f64).sqrt())
            } else {
                1.0
            };

        let mut coordinates = vec![0.0; self.basis.len];
        self.aim.fill(0.0);
        self.find_directions(3.0 * accuracy, &mut coordinates, meter)?;
        let [own, other] = [&self.mover, &self.follower].map(|side| side.reach(dense).min(1.0));
        let inner = |left: &Matrix, right: &Matrix| dot(left.as_slice(), right.as_slice());
        let predicted = gap
            + own * inner(&self.mover.direction, &self.follower.matrix)
            + other * inner(&self.mover.matrix, &self.follower.direction)
            + own * other * inner(&self.mover.direction, &self.follower.direction);
        let shortest = own.min(other);
        let centering =
            (predicted / gap).clamp(0.0, 1.0).powf((3.0 * shortest * shortest).max(1.5));

        dense.times_transposed(&mut self.aim, &self.follower.direction, &self.scaled);
        let target = centering * gap / order as f64;
        self.aim.zip_apply(&self.inverse, |aim, inverse| *aim = target * inverse - *aim);
        self.find_directions(accuracy, &mut coordinates, meter)?;
        let share = 0.9 + 0.08 * shortest;
        for side in [&mut self.mover, &mut self.follower] {
            side.step((share * side.reach(dense)).min(1.0), &mut self.spare, dense)?;
        }
        Ok(())
    }

    /// Sets both directions, so that a full step takes the follower to the symmetric part of
    /// `aim - follower direction inverse`.
    fn find_directions(
        &mut self,
        accuracy: f64,
        coordinates: &mut [f64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        let Self { basis, follower, inverse, aim, spare, .. } = self;
        let mut right_side = basis.gather(aim);
        add(&mut right_side, -1.0, &self.constraints);
        self.newton.solve(
            basis,
            [&follower.matrix, inverse],
            &right_side,
            accuracy,
            coordinates,
            meter,
        )?;
        basis.scatter(coordinates, &mut self.mover.direction);
        basis.multiply(inverse, coordinates, &mut self.scaled, spare, self.dense);
        self.dense.times_transposed(spare, &follower.matrix, &self.scaled);
        add(spare.as_mut_slice(), -1.0, aim.as_slice());
        spare.transpose_to(&mut follower.direction);
        follower.direction.zip_zip_apply(spare, &follower.matrix, |entry, mirrored, now| {
            *entry = -0.5 * (*entry + mirrored) - now;
        });
        Ok(())
    }
}
