use nmrf_core::{Budget, FORBIDDEN};
use nmrf_flow::{Bipartite, Matching};
use nmrf_testkit::Rng;

struct Problem {
    scores: Vec<i64>,
    rows: Vec<usize>,
    columns: Vec<usize>,
    fills: bool,
}

impl Problem {
    fn random(rng: &mut Rng, largest: usize) -> Self {
        let (height, width) = (rng.usize(..=largest), rng.usize(..=largest));
        let width = if rng.bool() { height } else { width };
        let (most, holes, is_unit) = ([1, 5, 1 << 50][rng.usize(..3)], rng.u8(..6), rng.bool());
        // Rows that agree on the best columns outrun their shortlists.
        let trend = rng.i64(0..2) * (most / 1000 + 1);
        let score = |at: usize| match rng.u8(..10) {
            draw if draw < holes => FORBIDDEN,
            _ => rng.i64(-most..=most) / 4 + trend * (at / width * (at % width)) as i64 / 8,
        };
        let scores = (0..height * width).map(score).collect();
        let mut capacities =
            |count| (0..count).map(|_| if is_unit { 1 } else { rng.usize(..4) }).collect();
        Self { scores, rows: capacities(height), columns: capacities(width), fills: rng.bool() }
    }

    fn pair(&self, at: usize) -> (usize, usize) {
        (at / self.columns.len(), at % self.columns.len())
    }

    fn solve(&self, is_dense: bool, work: u64) -> Option<Matching> {
        let (height, width) = (self.rows.len(), self.columns.len());
        let problem = if is_dense {
            Bipartite::dense(height, width, |row, to| {
                to.copy_from_slice(&self.scores[row * width..][..width])
            })
        } else {
            let pairs = self.scores.iter().enumerate();
            Bipartite::sparse(height, width, pairs.map(|(at, &own)| (at / width, at % width, own)))
        };
        let problem = problem.with_capacities(&self.rows, &self.columns);
        let problem = if self.fills { problem.filling_rows() } else { problem };
        Budget::default().meter().limited(work, |meter| problem.try_solve(meter).unwrap())
    }

    fn value(&self, pairs: &[(usize, usize)]) -> Option<i128> {
        let (mut rows, mut columns, mut value) = (self.rows.clone(), self.columns.clone(), 0);
        for &(row, column) in pairs {
            (rows[row], columns[column]) =
                (rows[row].checked_sub(1)?, columns[column].checked_sub(1)?);
            let score = self.scores[row * columns.len() + column];
            value += i128::from((score != FORBIDDEN).then_some(score)?);
        }
        (!self.fills || rows.iter().all(|&left| left == 0)).then_some(value)
    }

    /// The bound that the prices prove, worked out from the whole matrix.
    fn bound(&self, Matching { row_prices, column_prices, .. }: &Matching) -> i128 {
        assert!(column_prices.iter().all(|&price| price >= 0));
        assert!(self.fills || row_prices.iter().all(|&price| price >= 0));
        let lines =
            row_prices.iter().zip(&self.rows).chain(column_prices.iter().zip(&self.columns));
        let above = self.scores.iter().enumerate().map(|(at, score)| {
            (score - row_prices[self.pair(at).0] - column_prices[self.pair(at).1]).max(0)
        });
        lines.map(|(price, &count)| price * count as i64).chain(above).map(i128::from).sum()
    }
}

#[test]
fn small_matchings_agree_with_enumeration() {
    for seed in 0..2000 {
        let problem = Problem::random(&mut Rng::with_seed(seed), 3);
        let value = |set: usize| {
            let chosen = (0..problem.scores.len()).filter(|at| set >> at & 1 == 1);
            problem.value(&chosen.map(|at| problem.pair(at)).collect::<Vec<_>>())
        };
        let best = (0..1 << problem.scores.len()).filter_map(value).max();
        for is_dense in [false, true] {
            let found = problem.solve(is_dense, u64::MAX);
            assert_eq!(found.map(|found| found.value), best, "seed {seed}");
        }
    }
}

#[test]
fn prices_prove_large_matchings_and_bound_stopped_ones() {
    for seed in 0..600 {
        let problem = Problem::random(&mut Rng::with_seed(seed), if seed < 60 { 200 } else { 60 });
        let [sparse, dense] = [false, true].map(|is_dense| problem.solve(is_dense, u64::MAX));
        assert_eq!(sparse.is_some(), dense.is_some(), "seed {seed}");
        for found in sparse.iter().chain(&dense) {
            assert!(found.is_finished && found.pairs.is_sorted_by(|a, b| a < b));
            assert_eq!(problem.value(&found.pairs), Some(found.value), "seed {seed}");
            assert_eq!([problem.bound(found), found.bound], [found.value; 2], "seed {seed}");
            let stopped = problem.solve(true, 10 * seed).unwrap();
            assert_eq!(problem.bound(&stopped), stopped.bound, "seed {seed}");
        }
    }
}

#[test]
fn scores_out_of_range_are_errors() {
    let faulty_row = |problem: Bipartite<'_>| {
        problem.try_solve(&mut Budget::default().meter()).err().map(|error| error.row)
    };
    for (score, row) in
        [(i64::MAX, Some(1)), (-(1 << 60), Some(1)), (1 << 59, None), (i64::MIN, None)]
    {
        assert_eq!(faulty_row(Bipartite::sparse(2, 2, [(0, 0, 1), (1, 1, score)])), row);
        assert_eq!(faulty_row(Bipartite::dense(2, 2, |at, to| to.fill([1, score][at]))), row);
    }
    let large = || Bipartite::dense(3, 3, |_, to| to.fill(1 << 58));
    assert_eq!((faulty_row(large()), faulty_row(large().filling_rows())), (None, Some(2)));
}
