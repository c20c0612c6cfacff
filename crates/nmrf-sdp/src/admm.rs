//! The boundary point method, which is ADMM, written as a fixed-point iteration on one matrix.
//!
//! The positive part of that matrix is the primal `M`, and the negative part is `step` times the
//! dual slack. An iteration takes cubic time, whatever the number of edges. Only some take an
//! eigendecomposition; the others project with the [`Cone`]'s last linearisation.
//!
//! # References
//!
//! Povh, Rendl and Wiegele, "A boundary point method to solve semidefinite programs".

use std::f64::consts::SQRT_2;

use nmrf_core::Meter;

use crate::anderson::Anderson;
use crate::certifier::Certifier;
use crate::cone::{Cone, eigen_flops};
use crate::linalg::{Dense, Matrix, column, column_mut, dot};
use crate::native::BYTES_PER_ENTRY;

/// The work between two certifications, in eigendecompositions, unless the end seems near.
const INTERVAL: f64 = 12.0;
/// It gives up after this many intervals in which the gap has hardly shrunk.
const IDLE_INTERVALS: usize = 200;
/// What an iteration costs beside its projection, for each entry of the matrix.
const OVERHEAD: f64 = 400.0;
/// The most iterations that Anderson acceleration remembers.
const DEPTH: usize = 10;
/// The most iterations between two eigendecompositions.
const LONGEST_LIFE: usize = 40;
/// The multiple of the residual by which a plain step moves. Anything below two converges.
const RELAXATION: f64 = 1.8;

pub(crate) struct Admm<'a> {
    /// The lower triangle by columns, scaled so that its norm is the matrix's.
    point: Vec<f64>,
    residual: Vec<f64>,
    step: f64,
    anderson: Anderson,
    cone: Cone<'a>,
    whole: Matrix,
    positive: Matrix,
    iterations: usize,
    last_norm: f64,
    /// The iterations that one linearisation of the projection serves, and those that are left of them.
    lifetime: usize,
    life_left: usize,
    /// The iteration from which the step may be changed again.
    next_balancing: usize,
}

impl<'a> Admm<'a> {
    pub fn new(certifier: &Certifier<'a>, memory: usize) -> Self {
        let (graph, roots, order) = (certifier.graph, &certifier.roots, certifier.order());
        let guess = 2.0 * certifier.lower;
        let step = 1.0 / (order as f64 * guess);
        // The edges start by cancelling the non-edges on average.
        let on_edges = -(graph.non_edge_count() as f64) / graph.edge_count() as f64;
        let mut whole = Matrix::from_fn(order, order, |u, v| step * roots[u] * roots[v]);
        graph.edges().for_each(|(u, v)| whole[(v, u)] *= on_edges);
        (0..order).for_each(|at| whole[(at, at)] += 1.0 / order as f64 - step * guess);
        let mut point = Vec::new();
        pack(&whole, &mut point);
        let spare = (memory / (order * order)).saturating_sub(BYTES_PER_ENTRY) / 8;
        Self {
            point,
            residual: Vec::new(),
            step,
            anderson: Anderson::new((2 + spare).min(DEPTH)),
            cone: Cone::new(order, certifier.dense),
            whole,
            positive: Matrix::zeros(order, order),
            iterations: 0,
            last_norm: f64::INFINITY,
            lifetime: 1,
            life_left: 0,
            next_balancing: 4,
        }
    }

    /// Iterates until the certifier is done, the meter stops, or the rest seems to take more than
    /// `patience` operations. True if there is time left for another method.
    pub fn run(
        &mut self,
        certifier: &mut Certifier<'_>,
        patience: f64,
        meter: &mut Meter<'_>,
    ) -> bool {
        let eigen = eigen_flops(certifier.order());
        if !certifier.dense.has_time(eigen, meter) {
            return false;
        }
        // The residual's norm at which the interval is expected to be narrow enough.
        let mut promising = 0.0;
        let (mut excesses, mut spent) = (Vec::new(), 0.0);
        while !certifier.is_done() && !meter.is_stopped() {
            let is_exact = self.life_left == 0;
            let Some(norm) = self.evaluate(certifier) else { return true };
            let flops = self.cone.flops()
                + OVERHEAD * self.whole.len() as f64
                + if is_exact { eigen } else { 0.0 };
            spent += flops / (INTERVAL * eigen);
            Dense::count(flops, meter);
            let is_last = !certifier.dense.has_time(eigen, meter);
            let is_due = is_exact && spent >= (excesses.len() + 1) as f64;
            if is_last || is_due || (is_exact && norm < promising) {
                self.certify(certifier);
                promising = 0.8 * norm / certifier.excess();
            }
            if is_due {
                excesses.push(certifier.excess().ln());
            }
            if is_last || (is_due && is_stalling(&excesses, patience / (INTERVAL * eigen))) {
                return !is_last;
            }
            if norm < promising {
                self.life_left = 0;
            }
            self.advance(certifier, norm, is_exact);
        }
        !meter.is_stopped()
    }

    /// Frees the memory that it can do without.
    pub fn forget(&mut self) {
        self.anderson.reset();
    }

    /// Splits the point in its two parts, finds its residual and returns the residual's norm.
    fn evaluate(&mut self, certifier: &Certifier<'_>) -> Option<f64> {
        let (order, roots, step) = (certifier.order(), &certifier.roots, self.step);
        unpack(&self.point, &mut self.whole);
        if self.life_left == 0 {
            self.cone.linearize(&self.whole)?;
            self.life_left = self.lifetime;
        }
        (self.iterations, self.life_left) = (self.iterations + 1, self.life_left - 1);
        self.cone.project(&self.whole, &mut self.positive);

        // Reflect in the cone, add the objective, and project on the constraints.
        let trace = 2.0 * self.positive.trace() - self.whole.trace() + step * certifier.total;
        self.residual.clear();
        for v in 0..order {
            let (positive, whole) = (&column(&self.positive, v)[v..], &column(&self.whole, v)[v..]);
            let (start, pull) = (self.residual.len(), step * roots[v]);
            let entries = positive.iter().zip(whole).zip(&roots[v..]);
            self.residual.extend(
                entries.map(|((positive, whole), root)| SQRT_2 * (positive - whole + pull * root)),
            );
            let own = &mut self.residual[start..];
            own[0] = own[0] / SQRT_2 - (trace - 1.0) / order as f64;
            for u in certifier.graph.neighbors(v).rev().take_while(|&u| u > v) {
                own[u - v] = -SQRT_2 * positive[u - v];
            }
        }
        Some(dot(&self.residual, &self.residual).sqrt())
    }

    fn certify(&mut self, certifier: &mut Certifier<'_>) {
        let mut slack = &self.positive - &self.whole;
        slack /= self.step;
        self.positive.fill_upper_triangle_with_lower_triangle();
        certifier.offer_dual(&slack);
        certifier.try_to_finish(&self.positive, &slack);
        drop(slack);
        certifier.offer_primal(self.positive.clone());
    }

    fn advance(&mut self, certifier: &Certifier<'_>, norm: f64, is_exact: bool) {
        if is_exact && self.rebalance() {
            return;
        }
        let growth = norm / self.last_norm;
        if is_exact {
            if self.lifetime > 1 {
                self.anderson.skip();
            }
            // A jump in the residual shows that the last linearisation had worn out.
            self.lifetime = match growth {
                _ if growth < 1.5 => (self.lifetime + 1 + self.lifetime / 2).min(LONGEST_LIFE),
                _ if growth > 3.0 => self.lifetime.div_ceil(2),
                _ => self.lifetime,
            };
        }
        if growth > 2.0
            && let Some(image) = self.anderson.retreat()
        {
            // Plain steps never make the residual grow, so the extrapolation was at fault.
            self.point = image;
            return;
        }
        self.residual.iter_mut().for_each(|entry| *entry *= RELAXATION);
        self.anderson.advance(&mut self.point, &self.residual, certifier.dense);
        self.last_norm = norm;
    }

    /// Now and then, changes the step if the two parts differ in size. True if it did.
    fn rebalance(&mut self) -> bool {
        let factor = (1.1 * self.cone.balance).clamp(0.25, 4.0);
        if self.iterations < self.next_balancing
            || (0.8..=1.25).contains(&factor)
            || factor.is_nan()
        {
            return false;
        }
        self.step *= factor;
        self.whole.zip_apply(&self.positive, |whole, positive| {
            *whole = positive + factor * (*whole - positive)
        });
        pack(&self.whole, &mut self.point);
        self.anderson.reset();
        (self.next_balancing, self.life_left, self.last_norm) =
            (2 * self.iterations, 0, f64::INFINITY);
        true
    }
}

/// Whether, at its recent rate, the logarithm of the excess will not reach zero within `patience` intervals.
fn is_stalling(excesses: &[f64], patience: f64) -> bool {
    let Some((&left, earlier)) = excesses.split_last() else { return false };
    let drop = |intervals: usize| Some(earlier[earlier.len().checked_sub(intervals)?] - left);
    let allowed = (patience - excesses.len() as f64).max(patience / 4.0);
    drop(2).is_some_and(|drop| drop / 2.0 * allowed < left)
        || drop(IDLE_INTERVALS).is_some_and(|drop| drop < 0.01)
}

fn pack(matrix: &Matrix, packed: &mut Vec<f64>) {
    packed.clear();
    for index in 0..matrix.nrows() {
        packed.push(matrix[(index, index)]);
        packed.extend(column(matrix, index)[index + 1..].iter().map(|entry| entry * SQRT_2));
    }
}

fn unpack(mut packed: &[f64], matrix: &mut Matrix) {
    for index in 0..matrix.nrows() {
        let own = &mut column_mut(matrix, index)[index..];
        let source = packed.split_off(..own.len()).expect("a packed triangle");
        own.iter_mut().zip(source).for_each(|(entry, source)| *entry = source * (1.0 / SQRT_2));
        own[0] = source[0];
    }
    matrix.fill_upper_triangle_with_lower_triangle();
}
