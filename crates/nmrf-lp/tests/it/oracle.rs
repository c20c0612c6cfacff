//! Every solver against Fourier-Motzkin elimination in integers, on small programs of every status.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use nmrf_core::Budget;
use nmrf_lp::{LinearProgram, LpError, LpSolver};
use nmrf_testkit::Rng;

const COLUMNS: usize = 3;
/// After the columns, an inequality has a coefficient for the objective's value, and its right side.
const VALUE: usize = COLUMNS;
const SIDE: usize = COLUMNS + 1;

type Coefficients = [i64; COLUMNS];
/// The terms add up to at most the right side.
type Inequality = [i64; COLUMNS + 2];

#[derive(Clone, Debug)]
struct Program {
    objective: Coefficients,
    bounds: [RangeInclusive<f64>; COLUMNS],
    rows: Vec<(Coefficients, RangeInclusive<f64>)>,
}

fn random_range(rng: &mut Rng) -> RangeInclusive<f64> {
    let lower = f64::from(rng.i8(-2..=2));
    match rng.u8(..6) {
        0 => f64::NEG_INFINITY..=f64::INFINITY,
        1 => f64::NEG_INFINITY..=lower,
        2 | 3 => lower..=f64::INFINITY,
        4 => lower..=lower,
        _ => lower..=lower + f64::from(rng.u8(1..4)),
    }
}

fn random_row(rng: &mut Rng) -> (Coefficients, RangeInclusive<f64>) {
    ([(); COLUMNS].map(|()| if rng.bool() { 0 } else { rng.i64(-3..=3) }), random_range(rng))
}

fn add_row(program: &mut LinearProgram, (terms, range): &(Coefficients, RangeInclusive<f64>)) {
    program.add_row(terms.map(|term| term as f64).into_iter().enumerate(), range.clone());
}

impl Program {
    fn load(&self, solver: LpSolver) -> LinearProgram {
        let mut program = LinearProgram::new(solver);
        for (&cost, bounds) in self.objective.iter().zip(&self.bounds) {
            program.add_column(cost as f64, bounds.clone());
        }
        for row in &self.rows {
            add_row(&mut program, row);
        }
        program
    }

    fn inequalities(&self) -> BTreeSet<Inequality> {
        let [x, y, z] = self.objective;
        let mut all = BTreeSet::from([[-x, -y, -z, 1, 0]]);
        let units = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].into_iter().zip(self.bounds.clone());
        for ([x, y, z], range) in units.chain(self.rows.clone()) {
            for (sign, side) in [(1, *range.end()), (-1, *range.start())] {
                if side.is_finite() {
                    all.insert([x, y, z, 0, side as i64].map(|number| sign * number));
                }
            }
        }
        all
    }

    fn optimum(&self) -> Result<f64, LpError> {
        let mut system = self.inequalities();
        for column in 0..COLUMNS {
            let mut next: BTreeSet<_> =
                system.iter().copied().filter(|row| row[column] == 0).collect();
            for upper in system.iter().filter(|row| row[column] > 0) {
                for lower in system.iter().filter(|row| row[column] < 0) {
                    next.insert(std::array::from_fn(|at| {
                        upper[column] * lower[at] - lower[column] * upper[at]
                    }));
                }
            }
            system = next;
        }
        if system.iter().any(|row| row[VALUE] == 0 && row[SIDE] < 0) {
            return Err(LpError::Infeasible);
        }
        let caps = system.iter().filter(|row| row[VALUE] > 0);
        caps.map(|row| row[SIDE] as f64 / row[VALUE] as f64)
            .reduce(f64::min)
            .ok_or(LpError::Unbounded)
    }

    #[track_caller]
    fn assert_solved_by(&self, program: &mut LinearProgram) {
        let found = program.solve(&mut Budget::default().meter()).map(|found| found.objective);
        let expected = self.optimum();
        let agrees = match (&found, &expected) {
            (Ok(found), Ok(expected)) => (found - expected).abs() < 1e-6,
            _ => found == expected,
        };
        assert!(agrees, "{program:?} gives {found:?}, not {expected:?}, for {self:?}");
    }
}

#[test]
fn a_ray_does_not_make_an_infeasible_program_unbounded() {
    let bounds = [0.0..=f64::INFINITY, -1.0..=-1.0, 0.0..=0.0];
    let program = Program { objective: [1, 2, 0], bounds, rows: vec![([0, 1, 0], 1.0..=1.0)] };
    assert_eq!(program.optimum(), Err(LpError::Infeasible));
    for solver in LpSolver::available() {
        program.assert_solved_by(&mut program.load(solver));
    }
}

#[test]
fn statuses_and_optima_agree_with_elimination_before_and_after_edits() {
    for solver in LpSolver::available() {
        for seed in 0..3000 {
            let rng = &mut Rng::with_seed(seed);
            let mut mirror = Program {
                objective: [(); COLUMNS].map(|()| rng.i64(-2..=2)),
                bounds: [(); COLUMNS].map(|()| random_range(rng)),
                rows: (0..rng.usize(..4)).map(|_| random_row(rng)).collect(),
            };
            let mut program = mirror.load(solver);
            mirror.assert_solved_by(&mut program);

            let column = rng.usize(..COLUMNS);
            match rng.u8(..3) {
                0 => {
                    mirror.objective[column] = rng.i64(-2..=2);
                    program.set_objective(column, mirror.objective[column] as f64);
                }
                1 => {
                    mirror.bounds[column] = random_range(rng);
                    program.set_bounds(column, mirror.bounds[column].clone());
                }
                _ => {
                    let row = random_row(rng);
                    add_row(&mut program, &row);
                    mirror.rows.push(row);
                }
            }
            mirror.assert_solved_by(&mut program);
        }
    }
}
