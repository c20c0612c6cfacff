use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use approx::assert_abs_diff_eq;
use nmrf_core::{Budget, Interrupt, Stopped};
use nmrf_lp::{LinearProgram, LpError, LpSolver, Solution};
use nmrf_testkit::Rng;

const INFINITY: f64 = f64::INFINITY;

fn solve(program: &mut LinearProgram) -> Result<Solution, LpError> {
    program.solve(&mut Budget::default().meter())
}

type Row = (Vec<(usize, f64)>, RangeInclusive<f64>);

/// A program, and a copy of its numbers by which to check its solutions.
struct Mirrored {
    program: LinearProgram,
    objective: Vec<f64>,
    bounds: Vec<RangeInclusive<f64>>,
    rows: Vec<Row>,
}

impl Mirrored {
    /// Zero stays feasible through every edit.
    fn random(rng: &mut Rng, solver: LpSolver, columns: usize, rows: usize) -> Self {
        let mut program = LinearProgram::new(solver);
        let objective: Vec<f64> = (0..columns).map(|_| rng.f64() * 4.0 - 1.0).collect();
        objective.iter().for_each(|&cost| _ = program.add_column(cost, -1.0..=2.0));
        let mut mirrored =
            Self { program, objective, bounds: vec![-1.0..=2.0; columns], rows: vec![] };
        (0..rows).for_each(|_| mirrored.add_row(rng));
        mirrored
    }

    fn add_row(&mut self, rng: &mut Rng) {
        let columns = rng.choose_multiple(0..self.objective.len(), 4);
        let terms: Vec<_> = columns.into_iter().map(|at| (at, f64::from(rng.i8(-1..=3)))).collect();
        let bounds = [-INFINITY..=1.0, -INFINITY..=2.0, -1.0..=INFINITY, -0.5..=1.5, 0.0..=0.0];
        let bounds = bounds[rng.usize(..5)].clone();
        self.program.add_row(terms.clone(), bounds.clone());
        self.rows.push((terms, bounds));
    }

    fn edit(&mut self, rng: &mut Rng) {
        let column = rng.usize(..self.objective.len());
        match rng.u8(..3) {
            0 => self.add_row(rng),
            1 => {
                self.objective[column] = rng.f64() * 4.0 - 1.0;
                self.program.set_objective(column, self.objective[column]);
            }
            _ => {
                self.bounds[column] = [0.0..=0.0, -1.0..=2.0, 0.0..=3.0][rng.usize(..3)].clone();
                self.program.set_bounds(column, self.bounds[column].clone());
            }
        }
    }

    /// Solves, and checks by duality that the solution is optimal.
    fn solve_and_check(&mut self) -> Solution {
        let solution = solve(&mut self.program).unwrap();
        let within = |value: f64, range: &RangeInclusive<f64>| {
            assert!(range.start() - 1e-6 <= value && value <= range.end() + 1e-6);
        };
        let most = |slope: f64, range: &RangeInclusive<f64>| match slope {
            _ if slope.abs() < 1e-9 => 0.0,
            _ => (slope * range.start()).max(slope * range.end()),
        };
        let (mut reduced, mut bound) = (self.objective.clone(), 0.0);
        for ((terms, range), &dual) in self.rows.iter().zip(&solution.duals) {
            within(terms.iter().map(|&(at, factor)| factor * solution.values[at]).sum(), range);
            terms.iter().for_each(|&(at, factor)| reduced[at] -= factor * dual);
            bound += most(dual, range);
        }
        for (column, range) in self.bounds.iter().enumerate() {
            within(solution.values[column], range);
            bound += most(reduced[column], range);
        }
        assert_abs_diff_eq!(solution.objective, bound, epsilon = 1e-5);
        solution
    }
}

#[test]
fn duals_prove_every_solve_after_random_edits() {
    for solver in LpSolver::available() {
        for seed in 0..60 {
            let rng = &mut Rng::with_seed(seed);
            let mut mirrored = Mirrored::random(rng, solver, 4 + seed as usize % 9, 4);
            for _ in 0..6 {
                mirrored.solve_and_check();
                (0..rng.usize(..4)).for_each(|_| mirrored.edit(rng));
            }
        }
    }
}

#[test]
fn simplex_solves_again_in_few_pivots() {
    for solver in LpSolver::available().filter(|&solver| solver != LpSolver::Clarabel) {
        let rng = &mut Rng::with_seed(1);
        let mut mirrored = Mirrored::random(rng, solver, 200, 150);
        let cold = mirrored.solve_and_check().iterations;
        let cheap = (0..20).filter(|_| {
            mirrored.edit(rng);
            mirrored.solve_and_check().iterations < cold / 4
        });
        assert!(cheap.count() >= 15, "{solver}");
    }
}

#[test]
fn infeasible_and_unbounded_programs_can_be_mended() {
    for solver in LpSolver::available() {
        let mut program = LinearProgram::new(solver);
        let x = program.add_column(1.0, 0.0..=INFINITY);
        let y = program.add_column(1.0, 0.0..=1.0);
        program.add_row([(x, 1.0), (y, 1.0)], 3.0..=INFINITY);
        assert_eq!(solve(&mut program), Err(LpError::Unbounded), "{solver}");
        program.set_bounds(x, 0.0..=1.0);
        assert_eq!(solve(&mut program), Err(LpError::Infeasible), "{solver}");
        program.set_bounds(x, 0.0..=4.0);
        assert_abs_diff_eq!(solve(&mut program).unwrap().objective, 5.0, epsilon = 1e-7);
        program.set_bounds(x, 1.0..=1.0);
        assert_eq!(solve(&mut program), Err(LpError::Infeasible), "{solver}");
    }
}

#[test]
fn empty_programs_and_rows_are_solved() {
    for solver in LpSolver::available() {
        let mut program = LinearProgram::new(solver);
        assert_eq!(solve(&mut program).unwrap().objective, 0.0);
        program.add_column(2.0, 0.0..=1.0);
        assert_abs_diff_eq!(solve(&mut program).unwrap().objective, 2.0, epsilon = 1e-7);
        program.add_row([], -1.0..=1.0);
        assert_eq!(solve(&mut program).unwrap().duals, [0.0]);
        program.add_row([], 1.0..=1.0);
        assert_eq!(solve(&mut program), Err(LpError::Infeasible));
    }
}

#[test]
fn bad_numbers_and_indices_are_refused() {
    let faults: [fn(&mut LinearProgram); 5] = [
        |program| program.set_objective(0, f64::NAN),
        |program| program.set_objective(0, 1e20),
        |program| program.set_bounds(0, f64::NAN..=1.0),
        |program| _ = program.add_row([(0, 1.0), (0, 1.0)], 0.0..=1.0),
        |program| _ = program.add_row([(1, 1.0)], 0.0..=1.0),
    ];
    for (solver, fault) in LpSolver::available().flat_map(|b| faults.map(|fault| (b, fault))) {
        let mut program = LinearProgram::new(solver);
        program.add_column(1.0, 0.0..=1.0);
        fault(&mut program);
        assert!(matches!(solve(&mut program), Err(LpError::Invalid(_))));
    }
}

#[test]
fn the_budget_stops_or_refuses_a_solve() {
    for solver in LpSolver::available() {
        let mut program = Mirrored::random(&mut Rng::with_seed(2), solver, 300, 200).program;
        let small = Budget::default().with_memory_limit(1000);
        assert!(matches!(
            program.solve(&mut small.meter()),
            Err(LpError::TooLarge { rows: 200, .. })
        ));

        let interrupt = Interrupt::default();
        let budget = Budget::default().with_interrupt(interrupt.clone());
        // A meter that has just looked at the budget leaves it to the solver to notice.
        let mut meter = budget.meter();
        meter.tick(1).unwrap();
        interrupt.trigger();
        assert_eq!(program.solve(&mut meter), Err(LpError::Stopped(Stopped)), "{solver}");
    }
}

#[cfg(not(feature = "highs"))]
#[test]
fn a_missing_back_end_names_its_feature() {
    let mut program = LinearProgram::new(LpSolver::Highs);
    program.add_column(1.0, 0.0..=1.0);
    let message = solve(&mut program).unwrap_err().to_string();
    assert_eq!(message, "highs is not built in; build with `--features highs`");
}

#[test]
fn a_step_that_would_pass_the_deadline_is_not_begun() {
    for solver in [LpSolver::Microlp, LpSolver::Clarabel] {
        let mut program = LinearProgram::new(solver);
        let columns = 300_000;
        for column in 0..columns {
            program.add_column(1.0, 0.0..=1.0);
            program.add_row([(column, 1.0), ((7 * column + 1) % columns, 1.0)], -INFINITY..=1.0);
        }
        // The listener shows whether a thread still holds a clone of the budget.
        let token = Arc::new(());
        let held = Arc::clone(&token);
        let budget = Budget::default().with_progress(move |_| _ = Arc::strong_count(&held));
        let budget = budget.with_time_limit(Duration::from_millis(500));
        assert_eq!(program.solve(&mut budget.meter()), Err(LpError::Stopped(Stopped)));
        drop(budget);
        assert_eq!(Arc::strong_count(&token), 1, "{solver}");
    }
}
