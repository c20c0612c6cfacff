//! Small models in other units, with huge numbers mixed in, and their exact scores.

use nmrf::{Evidence, Model, Table, Unit};
use nmrf_testkit::Rng;
use nmrf_testkit::families::blank;
use nmrf_testkit::models::{assignments, satisfies};

pub const UNITS: [f64; 7] = [1e-15, 1e-12, 1e-6, 1.0, 1e4, 1e9, 1e15];

/// What is added to scores of about one unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disguise {
    Plain,
    /// A factor on no variable.
    Constant,
    /// A constant in each table.
    Shift,
    /// Penalties that the best assignments avoid.
    Avoided,
    /// Penalties on each state of a variable, in different tables.
    AllPaid,
    /// Penalties on a triangle, of which one has to be paid.
    Frustrated,
    /// Groups of which one variable is to be set, as a square with the scores added onto it.
    OneHot,
    /// The square of how far a weighted sum misses its target, with the scores added onto it.
    Knapsack,
    /// Terms that one table gains and another loses.
    Cancel,
}

impl Disguise {
    pub const ALL: [Self; 9] = [
        Self::Plain,
        Self::Constant,
        Self::Shift,
        Self::Avoided,
        Self::AllPaid,
        Self::Frustrated,
        Self::OneHot,
        Self::Knapsack,
        Self::Cancel,
    ];
}

pub struct Case {
    pub model: Model,
    pub evidence: Evidence,
    pub disguise: Disguise,
    pub unit: f64,
    pub seed: u64,
}

/// `rounds` cases for each disguise and each unit.
pub fn cases(rounds: u64) -> impl Iterator<Item = Case> {
    let kinds = Disguise::ALL.into_iter().flat_map(|disguise| UNITS.map(|unit| (disguise, unit)));
    let repeated = kinds.flat_map(move |kind| (0..rounds).map(move |_| kind));
    repeated.zip(0..).map(|((disguise, unit), seed)| Case::new(disguise, unit, seed))
}

impl Case {
    fn new(disguise: Disguise, unit: f64, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let is_binary =
            matches!(disguise, Disguise::OneHot | Disguise::Knapsack | Disguise::Frustrated);
        let count = if is_binary { 9 } else { rng.usize(3..8) };
        let domains =
            Vec::from_iter((0..count).map(|_| if is_binary { 2 } else { rng.usize(2..4) }));
        let mut tables = Vec::new();
        let density = if is_binary { [0.0, 0.3][rng.usize(..2)] } else { 0.6 };
        for v in 0..count {
            tables.push((vec![v], Vec::from_iter((0..domains[v]).map(|_| rng.f64()))));
            for u in 0..v {
                if rng.f64() < density {
                    let scores = (0..domains[u] * domains[v]).map(|_| 2.0 * rng.f64() - 1.0);
                    tables.push((vec![u, v], scores.collect()));
                }
            }
        }
        add_disguise(disguise, &domains, &mut tables, &mut rng);
        let mut model = blank(domains);
        for (scope, scores) in tables {
            let scores = Vec::from_iter(scores.into_iter().map(|score| unit * score));
            model.add_factor(&scope, Table::dense(Unit::LogPotential, &scores)).unwrap();
        }
        let mut evidence = Evidence::new();
        if rng.usize(..4) == 0 {
            evidence.observe(&model, rng.usize(..count), rng.usize(..2)).unwrap();
        }
        Self { model, evidence, disguise, unit, seed }
    }

    pub fn score(&self, assignment: &[usize]) -> i128 {
        let factors = self.model.graph().factors();
        factors.map(|factor| exact(factor.at(self.model.domains(), assignment), self.unit)).sum()
    }

    /// The assignments that agree with the evidence, with their exact scores, from the best down.
    pub fn ranked(&self) -> Vec<(i128, Vec<usize>)> {
        let allowed =
            assignments(self.model.domains()).filter(|states| satisfies(&self.evidence, states));
        let mut ranked = Vec::from_iter(allowed.map(|states| (self.score(&states), states)));
        ranked.sort_by(|a, b| b.cmp(a));
        ranked
    }

    /// Fails unless `assignment` is as good as `best`, to within a thousandth of the unit.
    #[track_caller]
    pub fn assert_reaches(&self, assignment: &[usize], best: i128) {
        let loss = in_units(best - self.score(assignment), self.unit);
        assert!(loss <= 1e-3, "{self} loses {loss}");
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} in units of {:e}, seed {}", self.disguise, self.unit, self.seed)
    }
}

/// A power of two, some forty bits below `unit`.
fn resolution(unit: f64) -> f64 {
    2_f64.powi(unit.log2() as i32 - 40)
}

/// A score as an integer, whose sums lose nothing.
pub fn exact(score: f64, unit: f64) -> i128 {
    (score / resolution(unit)) as i128
}

pub fn in_units(exact: i128, unit: f64) -> f64 {
    exact as f64 * resolution(unit) / unit
}

fn add_disguise(
    disguise: Disguise,
    domains: &[usize],
    tables: &mut Vec<(Vec<usize>, Vec<f64>)>,
    rng: &mut Rng,
) {
    // Scores survive being added onto the first. The second needs a table or an entry of its own.
    let (large, huge) = (10_f64.powi(rng.i32(6..=12)), 10_f64.powi(rng.i32(8..=20)));
    let unary =
        |tables: &[(Vec<usize>, _)], v| tables.iter().position(|table| table.0 == [v]).unwrap();
    match disguise {
        Disguise::Plain => {}
        Disguise::Constant => {
            tables.push((Vec::new(), vec![if rng.bool() { huge } else { -huge }]))
        }
        Disguise::Shift => {
            for (_, scores) in tables {
                let constant = large * (rng.f64() - 0.3);
                scores.iter_mut().for_each(|score| *score += constant);
            }
        }
        Disguise::Avoided => {
            for (_, scores) in tables.iter_mut().filter(|table| table.0.len() == 2) {
                let at = rng.usize(..scores.len());
                scores[at] = -huge;
            }
        }
        Disguise::AllPaid => {
            for (v, &states) in domains.iter().enumerate().take(2) {
                for state in 0..states {
                    let scores = (0..states).map(|other| if other == state { -huge } else { 0.0 });
                    tables.push((vec![v], scores.collect()));
                }
            }
        }
        Disguise::Frustrated => {
            for scope in [[0, 1], [1, 2], [0, 2], [3, 4], [4, 5], [3, 5]] {
                tables.push((scope.to_vec(), vec![-huge, 0.0, 0.0, -huge]));
            }
        }
        Disguise::OneHot => {
            for v in 0..domains.len() {
                let at = unary(tables, v);
                tables[at].1[1] += large;
                for u in v / 3 * 3..v {
                    tables.push((vec![u, v], vec![0.0, 0.0, 0.0, -2.0 * large]));
                }
            }
        }
        Disguise::Knapsack => {
            let (sizes, large) =
                (Vec::from_iter(domains.iter().map(|_| f64::from(rng.u8(1..6)))), large / 100.0);
            for v in 0..domains.len() {
                let at = unary(tables, v);
                tables[at].1[1] += large * sizes[v] * (2.0 * 11.0 - sizes[v]);
                for u in 0..v {
                    tables.push((
                        vec![u, v],
                        vec![0.0, 0.0, 0.0, -2.0 * large * sizes[u] * sizes[v]],
                    ));
                }
            }
        }
        Disguise::Cancel => {
            for index in 0..tables.len() {
                let v = *tables[index].0.last().unwrap();
                let terms = Vec::from_iter((0..domains[v]).map(|_| (large * rng.f64()).round()));
                for (score, term) in tables[index].1.iter_mut().zip(terms.iter().cycle()) {
                    *score += term;
                }
                tables.push((vec![v], terms.iter().map(|term| -term).collect()));
            }
        }
    }
}
