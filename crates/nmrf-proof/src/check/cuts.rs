//! Bounds from inequalities. A row is a sum of cells that no solution takes above zero, so taking a
//! multiple of it from the scores lowers no solution. Scores are doubled here, so that halves are whole.

use nmrf_core::Step;
use rustc_hash::FxHashSet;

use super::problem::{HOPELESS, Problem, narrow};
use super::reader::{Checked, Reader};
use super::search::{Decision, Tree};
use super::table::{LOWEST, stride};

/// The value of a term that has no cell left. No sum of other terms makes up for it.
const EMPTY: i128 = -(1 << 100);

#[derive(Default)]
struct Row {
    /// Cells, each with a coefficient of 1 or -1.
    cells: Vec<(usize, i8)>,
    constant: i32,
    is_equation: bool,
}

pub struct Cuts<'a> {
    problem: &'a Problem,
    starts: Vec<usize>,
    scores: Vec<i128>,
    is_alive: Vec<bool>,
    /// The pairs of states that some factor of two variables forbids.
    conflicts: FxHashSet<[usize; 2]>,
    rows: Vec<Row>,
    trail: Vec<usize>,
    /// The scores less the rows of the last `bound`, the best of each term, and the bound itself.
    last: Option<(Vec<i128>, Vec<i128>, i128)>,
}

impl<'a> Cuts<'a> {
    pub fn new(problem: &'a Problem, tree: &Tree, reader: &mut Reader<'_>) -> Checked<Self> {
        let (starts, mut conflicts) = (tree.starts.clone(), FxHashSet::default());
        reader.charge(starts[starts.len() - 1].saturating_mul(10))?;
        let mut scores = problem.unaries.concat();
        for factor in problem.factors.iter().flatten() {
            let table = reader.briefly(|reader| factor.entries(&problem.domains, reader))?;
            scores.extend(&table.scores);
            if let [first, second] = factor.scope[..] {
                let (width, forbidden) = (
                    problem.domains[second],
                    (0..table.scores.len()).filter(|&at| table.scores[at] < LOWEST),
                );
                let pairs =
                    forbidden.map(|at| [starts[first] + at / width, starts[second] + at % width]);
                conflicts.extend(pairs.map(|[a, b]| [a.min(b), a.max(b)]));
            }
        }
        let is_alive = scores.iter().map(|&score| score >= LOWEST).collect();
        let scores = scores.into_iter().map(|score| 2 * i128::from(score)).collect();
        Ok(Self {
            problem,
            starts,
            scores,
            is_alive,
            conflicts,
            rows: Vec::new(),
            trail: Vec::new(),
            last: None,
        })
    }

    pub fn walk(mut self, tree: &mut Tree, reader: &mut Reader<'_>) -> Checked {
        let mut levels = Vec::new();
        loop {
            match reader.step()? {
                Step::Shift => {
                    let row = reader.briefly(|reader| self.marginal(reader))?;
                    let amount = i128::from(reader.number()?);
                    row.cells
                        .iter()
                        .for_each(|&(cell, sign)| self.scores[cell] -= amount * i128::from(sign));
                }
                Step::Marginal => self.marginal(reader).map(|row| self.rows.push(row))?,
                Step::Clique => self.clique(reader).map(|row| self.rows.push(row))?,
                Step::Cycle => self.cycle(reader).map(|row| self.rows.push(row))?,
                Step::Bound => tree.tighten(self.bound(reader)? >> 1),
                Step::Score => tree.tighten(self.score(reader)? >> 1),
                Step::Fix => {
                    while reader.has_more() {
                        let (decision, first) = (tree.read_decision(reader)?, self.trail.len());
                        self.decide(&decision);
                        reader.tick(self.starts[decision.term + 1] - self.starts[decision.term])?;
                        let Some((scores, tops, bound)) = &self.last else {
                            return reader.reject("`bound` must come first");
                        };
                        let bounds = self.trail[first..]
                            .iter()
                            .map(|&cell| bound - tops[decision.term] + scores[cell]);
                        tree.dropped = tree
                            .dropped
                            .max(bounds.max().map_or(HOPELESS, |bound| narrow(bound >> 1)));
                    }
                }
                Step::Branch => {
                    let decision = tree.read_decision(reader)?;
                    levels.push(self.trail.len());
                    self.decide(&decision);
                    tree.enter(&decision);
                }
                Step::Back => {
                    tree.leave(reader)?;
                    self.trail
                        .drain(levels.pop().unwrap_or(0)..)
                        .for_each(|cell| self.is_alive[cell] = true);
                    self.last = None;
                }
                Step::End => return Ok(()),
                _ => return reader.reject("this step cannot stand in `cuts`"),
            }
        }
    }

    fn decide(&mut self, Decision { term, cells, is_inside }: &Decision) {
        let ruled_out = (self.starts[*term]..self.starts[term + 1])
            .filter(|cell| cells.contains(cell) != *is_inside);
        self.trail.extend(ruled_out.filter(|&cell| std::mem::take(&mut self.is_alive[cell])));
    }

    fn alive(&self, term: usize) -> impl Iterator<Item = usize> {
        (self.starts[term]..self.starts[term + 1]).filter(|&cell| self.is_alive[cell])
    }

    /// `bound ROW MULTIPLIER...`
    fn bound(&mut self, reader: &mut Reader<'_>) -> Checked<i128> {
        let (mut scores, mut bound) = (self.scores.clone(), 2 * self.problem.total);
        reader.tick(scores.len())?;
        while reader.has_more() {
            let (row, multiplier) =
                (&self.rows[reader.index(self.rows.len())?], i128::from(reader.number()?));
            reader.require(
                row.is_equation || multiplier >= 0,
                "an inequality has a negative multiplier",
            )?;
            reader.tick(row.cells.len())?;
            bound -= multiplier * i128::from(row.constant);
            row.cells.iter().for_each(|&(cell, sign)| {
                scores[cell] -= if sign > 0 { multiplier } else { -multiplier }
            });
        }
        let best = |term| self.alive(term).map(|cell| scores[cell]).fold(EMPTY, i128::max);
        let tops = Vec::from_iter((0..self.starts.len() - 1).map(best));
        bound = tops.iter().fold(bound, |bound, top| (bound + top).max(EMPTY << 20));
        self.last = Some((scores, tops, bound));
        Ok(bound)
    }

    /// `score`
    fn score(&self, reader: &mut Reader<'_>) -> Checked<i128> {
        let (domains, mut states) = (&self.problem.domains, Vec::new());
        for variable in 0..domains.len() {
            let Some(cell) = self.alive(variable).next() else { return Ok(EMPTY) };
            reader
                .require(self.alive(variable).count() == 1, "a variable has several states left")?;
            states.push(cell - self.starts[variable]);
        }
        let entries =
            self.problem.factors.iter().flatten().map(|factor| {
                factor.scope.iter().fold(0, |at, &own| at * domains[own] + states[own])
            });
        let cells = Vec::from_iter(
            states.iter().copied().chain(entries).zip(&self.starts).map(|(at, start)| start + at),
        );
        let total =
            cells.iter().map(|&cell| self.scores[cell]).sum::<i128>() + 2 * self.problem.total;
        Ok(if cells.iter().all(|&cell| self.is_alive[cell]) { total } else { EMPTY })
    }

    fn state_count(&self) -> usize {
        self.starts[self.problem.domains.len()]
    }

    fn variable_of(&self, state: usize) -> usize {
        self.starts.partition_point(|&start| start <= state) - 1
    }

    /// Adds the cells of `factor` that have an odd number of `states` to `row`.
    fn add_cells(
        &self,
        row: &mut Row,
        factor: usize,
        states: &[usize],
        sign: i8,
        reader: &mut Reader<'_>,
    ) -> Checked {
        let (domains, scope) = (&self.problem.domains, &self.problem.factor(factor).scope);
        let tests = Vec::from_iter(states.iter().map(|&state| {
            let own = self.variable_of(state);
            (stride(scope, own, domains), domains[own], state - self.starts[own])
        }));
        reader.require(tests.iter().all(|test| test.0 > 0), "the factor lacks that variable")?;
        let first = self.starts[domains.len() + factor];
        let is_odd = |at: usize| {
            tests.iter().filter(|&&(stride, count, own)| at / stride % count == own).count() % 2
                == 1
        };
        let cells =
            (first..self.starts[domains.len() + factor + 1]).filter(|cell| is_odd(cell - first));
        let before = row.cells.len();
        row.cells.extend(cells.map(|cell| (cell, sign)));
        reader.tick(self.starts[domains.len() + factor + 1] - first)?;
        reader.charge(2 * (row.cells.len() - before))
    }

    /// `marginal FACTOR STATE`
    fn marginal(&self, reader: &mut Reader<'_>) -> Checked<Row> {
        let (factor, state) =
            (self.problem.read_factor(reader)?, reader.index(self.state_count())?);
        let mut row = Row { cells: vec![(state, -1)], constant: 0, is_equation: true };
        self.add_cells(&mut row, factor, &[state], 1, reader)?;
        Ok(row)
    }

    fn require_conflict(&self, a: usize, b: usize, reader: &Reader<'_>) -> Checked {
        let is_forbidden = self.conflicts.contains(&[a.min(b), a.max(b)]);
        reader.require(
            is_forbidden || (a != b && self.variable_of(a) == self.variable_of(b)),
            "two states do not exclude each other",
        )
    }

    /// `clique STATE...`
    fn clique(&self, reader: &mut Reader<'_>) -> Checked<Row> {
        let states = reader.distinct(self.state_count())?;
        for (at, &state) in states.iter().enumerate() {
            reader.tick(at)?;
            states[..at]
                .iter()
                .try_for_each(|&other| self.require_conflict(state, other, reader))?;
        }
        Ok(Row {
            cells: states.into_iter().map(|state| (state, 1)).collect(),
            constant: -1,
            is_equation: false,
        })
    }

    /// `cycle STATE STATE FACTOR ODD...`. Round a closed walk, truth changes an even number of times.
    fn cycle(&self, reader: &mut Reader<'_>) -> Checked<Row> {
        let (mut row, mut ends) = (Row { constant: 1, ..Row::default() }, Vec::new());
        while reader.has_more() {
            let link = [reader.optional(self.state_count())?, reader.optional(self.state_count())?];
            let (factor, odd) =
                (reader.optional(self.problem.factors.len())?, reader.index(2)? as i8);
            let (first, sign) = (ends.len(), 2 * odd - 1);
            ends.extend(link.into_iter().flatten());
            row.constant -= i32::from(odd);
            match (factor, link) {
                (Some(factor), _) => {
                    self.add_cells(&mut row, factor, &ends[first..], sign, reader)?
                }
                (None, [Some(a), Some(b)]) => self.require_conflict(a, b, reader)?,
                (None, _) => {}
            }
            row.cells.extend(
                ends[first..].iter().filter(|_| factor.is_none()).map(|&state| (state, sign)),
            );
        }
        ends.sort_unstable();
        let is_closed = ends.chunks(2).all(|pair| matches!(pair, [a, b] if a == b));
        reader.require(
            is_closed && row.constant % 2 == 0,
            "expected a closed walk with an odd number of odd links",
        )?;
        Ok(row)
    }
}
