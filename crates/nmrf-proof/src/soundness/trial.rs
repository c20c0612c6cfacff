//! One invented proof, and the oracles that watch it grow.

use std::fmt;

use fastrand::Rng;
use nmrf_core::{Budget, Evidence, Model, Number, Status};

use super::Coverage;
use super::lines::{damaged, words};
use super::models::{pick, tuples};
use crate::check::problem::Problem;
use crate::check::reader::{Checked, Reader};
use crate::check::rounding::{self, Rounding};
use crate::check::score::{FORBIDDEN, HIGHEST, HOPELESS, LOWEST, Score};
use crate::check::steps::replay;
use crate::check::table::{Factor, place};
use crate::check::verdict::bound_on_model;

pub struct Trial<'a> {
    model: &'a Model,
    evidence: &'a Evidence,
    pub rng: Rng,
    coverage: &'a mut Coverage,
    /// The arguments of the line `rounding`.
    scale: String,
    /// The problem that the steps begin with.
    start: Problem,
    rounding: Rounding,
    /// The assignments that the model and the evidence allow.
    solutions: Vec<Vec<usize>>,
    /// Their best score, with each entry rounded up.
    optimum: Option<i128>,
    /// The lines that were accepted, and the last that was offered.
    steps: String,
    offered: String,
    /// What they show, if every open block ends there.
    shown: Option<Score>,
    open_blocks: Vec<&'static str>,
}

/// Lets `task` read `text` as the checker would.
pub fn read<T>(text: &str, task: impl FnOnce(&mut Reader<'_>) -> Checked<T>) -> Checked<T> {
    thread_local!(static BUDGET: Budget = Budget::default());
    BUDGET.with(|budget| task(&mut Reader::new(&mut text.as_bytes(), budget.meter(), 1 << 24)))
}

impl<'a> Trial<'a> {
    pub fn new(
        model: &'a Model,
        evidence: &'a Evidence,
        mut rng: Rng,
        coverage: &'a mut Coverage,
    ) -> Self {
        let mut reach = f64::INFINITY;
        if rng.u8(..4) == 0 {
            reach = pick(&mut rng, &[0.0, 1e-12, 0.3, 1.0, 2.0, 9.0, 1e10, 1e17, 1e300]);
        }
        let spans = rounding::spans(model, reach, model.cutoff()).unwrap();
        let scale = format!("{} {reach:e}", rounding::exponent(model, &spans));
        let (start, rounding) = read(&scale, |reader| {
            reader.next_line()?;
            rounding::round(model, evidence, reader)
        })
        .unwrap();

        let mut solutions = tuples(model.domains());
        solutions.retain(|states| {
            let agrees = evidence.iter().all(|(variable, state)| states[variable] == state);
            agrees && model.score(states).is_finite()
        });
        let scores = solutions.iter().map(|states| rounded_score(model, states, rounding.exponent));
        Self {
            optimum: scores.max(),
            shown: Some(Score::MAX),
            steps: String::new(),
            offered: String::new(),
            open_blocks: vec!["proof"],
            model,
            evidence,
            rng,
            coverage,
            scale,
            start,
            rounding,
            solutions,
        }
    }

    pub fn run(&mut self) {
        self.shown = self.replay("", 1).unwrap();
        self.require_sound(self.shown);
        let first = self.shown;
        let mut problem = self.start.clone();
        self.transform(&mut problem);
        if self.shown < first && self.shown.map(i128::from) == self.optimum {
            self.coverage.note("a bound that falls to the optimum".to_owned());
        }
        self.try_claims();
    }

    /// The checker's bound after the accepted steps, `lines`, and the `end` of this many `blocks`.
    fn replay(&mut self, lines: &str, blocks: usize) -> Checked<Option<Score>> {
        self.offered = format!("{lines}\n{}", "end\n".repeat(blocks));
        let text = format!("{}{}", self.steps, self.offered);
        let bound = read(&text, |reader| {
            let bound = replay(self.start.clone(), 0, reader)?;
            let is_over = !reader.next_line()?;
            reader.require(is_over, "a block ended early")?;
            Ok(bound)
        })?;
        Ok(bound_on_model(bound, self.model, &self.rounding))
    }

    /// Whether the checker may miss a solution with this rounded `score`: one within rounding of the cutoff.
    fn is_at_cutoff(&self, score: i128) -> bool {
        let cutoff = (self.model.cutoff() * 2_f64.powi(self.rounding.exponent)).floor() as i128;
        let margin = self.model.factor_count() as i128 + 2;
        !self.rounding.is_exact && score <= cutoff.saturating_add(margin)
    }

    fn require_sound(&self, shown: Option<Score>) {
        if let Some(optimum) = self.optimum {
            let holds = shown.is_some_and(|bound| i128::from(bound) >= optimum);
            assert!(holds || self.is_at_cutoff(optimum), "{shown:?} is below {optimum}");
        }
    }

    /// Adds `lines` to the proof if the checker accepts them, and holds its bound against the optimum.
    fn accept(&mut self, lines: &str, blocks: usize) -> bool {
        let Ok(shown) = self.replay(lines, blocks) else {
            self.coverage.note("a refusal".to_owned());
            return false;
        };
        self.require_sound(shown);
        if shown < self.shown {
            let keyword = lines.split([' ', '\n']).next().unwrap_or_default();
            self.coverage.note(format!("{keyword} lowers the bound"));
        }
        self.shown = shown;
        self.steps += lines;
        self.steps += "\n";

        let place = if self.open_blocks.contains(&"part") { " of a part" } else { "" };
        let mut block = self.open_blocks[self.open_blocks.len() - 1];
        for line in lines.lines() {
            let keyword = line.split(' ').next().unwrap_or_default();
            self.coverage.note(format!("{keyword} in {block}{place}"));
            if keyword == "buckets" {
                block = "buckets";
            }
        }
        true
    }

    /// Offers `lines`, now and then with a slip in their numbers. Returns them if they are accepted.
    pub fn offer(&mut self, mut lines: String) -> Option<String> {
        if self.rng.u8(..10) == 0 {
            lines = damaged(&lines, &mut self.rng);
        }
        if self.offer_as_is(&lines) { Some(lines) } else { None }
    }

    pub fn offer_as_is(&mut self, lines: &str) -> bool {
        self.accept(lines, self.open_blocks.len())
    }

    pub fn steps(&self) -> &str {
        &self.steps
    }

    /// Offers the `line` that opens a `block`.
    pub fn open(&mut self, block: &'static str, line: &str) -> bool {
        let is_accepted = self.accept(line, self.open_blocks.len() + 1);
        if is_accepted {
            self.open_blocks.push(block);
        }
        is_accepted
    }

    pub fn close(&mut self) {
        self.open_blocks.pop();
        self.steps += "end\n";
    }

    pub fn depth(&self) -> usize {
        self.open_blocks.len()
    }

    /// Puts true and false heads on the steps, and holds what `check` says against the model's own scores.
    fn try_claims(&mut self) {
        let model = self.model;
        let score = |states: &Vec<usize>| model.score(states);
        let best = self.solutions.iter().max_by(|a, b| score(a).total_cmp(&score(b))).cloned();
        let bound = self.shown.unwrap_or(HOPELESS);
        let mut claims = vec!["infeasible".to_owned(), format!("unknown\nat-most {}", bound - 1)];
        for states in [best.as_ref(), self.rng.choice(&self.solutions)].into_iter().flatten() {
            let status = pick(&mut self.rng, &["optimal", "optimal", "feasible"]);
            let solution = format!("solution{}\nvalue {:e}", words(states), score(states));
            claims.push(format!("{status}\nat-most {bound}\n{solution}"));
        }

        let observed = words(self.evidence.iter().flat_map(<[usize; 2]>::from));
        let size = words([model.variable_count(), model.factor_count()]);
        let head =
            format!("nmrf-proof 1\nmodel{size}\nevidence{observed}\nrounding {}", self.scale);
        let budget = Budget::default();
        for claim in claims {
            let text = format!("{head}\nclaim {claim}\n{}end", self.steps);
            self.offered = format!("claim {claim}");
            let Ok(outcome) = crate::check(model, self.evidence, text.as_bytes(), &budget) else {
                continue;
            };
            self.coverage.note(outcome.status().to_string());
            let Some(best) = &best else { continue };
            if self.optimum.is_some_and(|optimum| self.is_at_cutoff(optimum)) {
                continue;
            }
            let best = score(best);
            let bound = outcome.bound().map_or(f64::NEG_INFINITY, Number::to_f64);
            assert!(bound.next_up() >= best, "the bound {bound:e} is below {best:e}");
            if outcome.status() == Status::Optimal {
                let value = outcome.value().unwrap().to_f64();
                let allowed = 1e-6 * (1.0 + value.abs()) + 1e-12 * affordable_size(model, value);
                assert!(best - value <= allowed, "{value:e} is called optimal beside {best:e}");
            }
        }
    }
}

impl fmt::Display for Trial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "domains {:?}, cutoff {:e}", self.model.domains(), self.model.cutoff())?;
        for factor in self.model.graph().factors() {
            writeln!(f, "{factor:?}")?;
        }
        let Self { evidence, scale, steps, offered, .. } = self;
        write!(f, "{evidence:?}\nrounding {scale}\n{steps}and then\n{offered}")
    }
}

fn rounded_score(model: &Model, states: &[usize], exponent: i32) -> i128 {
    let mut total = 0;
    for factor in model.graph().factors() {
        let scaled = factor.at(model.domains(), states) * 2_f64.powi(exponent);
        total += scaled.ceil().max(-1e30) as i128;
    }
    total
}

/// About how large the entries are that an assignment can have and still score `value`.
fn affordable_size(model: &Model, value: f64) -> f64 {
    let mut size = value.abs();
    for factor in model.graph().factors() {
        let mut entries = Vec::new();
        factor.append_dense(model.domains(), &mut entries);
        size += entries.iter().copied().fold(f64::NEG_INFINITY, f64::max).abs();
    }
    size
}

/// The entry of the table of `factor` at an assignment, without shifts.
fn table_entry(factor: &Factor, states: &[usize], domains: &[usize]) -> Score {
    let tuple = factor.scope.iter().map(|&variable| states[variable]);
    let index = match &factor.table.tuples {
        None => place(&factor.scope, tuple, domains),
        Some(listed) => listed.binary_search(&tuple.collect()).unwrap_or(listed.len()),
    };
    factor.table.scores[index]
}

/// The score of an assignment, if it counts.
fn score_in(problem: &Problem, states: &[usize]) -> Option<i128> {
    let mut total = problem.total;
    for (unary, &state) in problem.unaries.iter().zip(states) {
        if unary[state] == FORBIDDEN {
            return None;
        }
        total += i128::from(unary[state]);
    }
    for factor in problem.factors.iter().flatten() {
        let entry = table_entry(factor, states, &problem.domains);
        if entry < LOWEST {
            return None;
        }
        total += i128::from(entry) - i128::from(factor.top);
        let mut first = 0;
        for &variable in &factor.scope {
            total += i128::from(factor.shifts.get(first + states[variable]).copied().unwrap_or(0));
            first += problem.domains[variable];
        }
    }
    Some(total)
}

/// Checks parts 2 and 3 of the invariant. Returns what part 1 says that no step takes below the optimum.
///
/// A step can break the invariant and leave the bound alone, until just the right steps follow.
pub fn kept_optimum(problem: &Problem) -> i128 {
    let best = tuples(&problem.domains).iter().filter_map(|states| score_in(problem, states)).max();
    assert!(best <= Some(problem.clone().bound()), "the total is below {best:?}");
    if !problem.is_shifted {
        assert!(problem.total <= HIGHEST.into(), "the total is too high");
        for factor in problem.factors.iter().flatten() {
            let is_plain = factor.top == 0 && factor.shifts.is_empty();
            let in_range = |score| (FORBIDDEN..=0).contains(score);
            assert!(
                is_plain && factor.table.scores.iter().all(in_range),
                "an entry is out of range"
            );
        }
    }
    best.unwrap_or(i128::MIN).max(problem.dropped.into())
}
