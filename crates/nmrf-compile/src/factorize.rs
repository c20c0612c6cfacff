//! Log-sparse factorisation: writes a table as unary terms plus a table that is mostly zero.
//!
//! The chapter's appendix minimises the sum of the table *and* of the unary terms, within fixed
//! bounds, and so misses the forms that the chapter relies on. Here only the table is charged for.
//! Closed forms come first, since the linear program is tied on a two-by-two table.

use nmrf_core::{Budget, FORBIDDEN, Meter, Scale, Stopped, Unit, Weight, advance, is_forbidden};
use nmrf_lp::{LinearProgram, LpError, LpSolver};

use crate::CompileError;
use crate::solver::Pruning;

/// A table of log-potentials as a sum of three parts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Factorization {
    /// What is left of each entry: none negative, and many exactly zero. Forbidden entries stay so.
    pub table: Vec<f64>,
    /// A term for each state of each variable, the least of them zero.
    pub unaries: Vec<Vec<f64>>,
    /// A term for every tuple.
    pub constant: f64,
}

/// Factorises `log_potentials` over variables with `shape` states, so that the table that is left
/// has few entries above zero. Each of those costs a vertex in the NMRF.
///
/// The parts add up to the input to about 13 digits of its largest entry. A single entry is found
/// in linear time; otherwise a linear program with a row for each entry minimises the table's sum.
///
/// ```
/// use nmrf_compile::{Budget, log_sparse};
///
/// let parts = log_sparse(&[2, 2], &[2.0, 0.0, 0.0, 2.0], &Budget::default())?;
/// assert_eq!(parts.table, [4.0, 0.0, 0.0, 0.0]);
/// assert_eq!((parts.unaries, parts.constant), (vec![vec![0.0, 2.0]; 2], -2.0));
/// # Ok::<(), nmrf_compile::CompileError>(())
/// ```
///
/// # Errors
/// If there is not one entry for each tuple, or an entry is NaN or positive infinity, or the
/// budget runs out.
///
/// # References
///
/// Jebara, "Perfect graphs and graphical modeling", sections 1.6.2, 1.6.3 and 1.9.
pub fn log_sparse(
    shape: &[usize],
    log_potentials: &[f64],
    budget: &Budget,
) -> Result<Factorization, CompileError> {
    let (count, tuples) =
        (log_potentials.len(), shape.iter().copied().fold(1, usize::saturating_mul));
    if count != tuples {
        return Err(CompileError::Invalid(format!("expected {tuples} entries, found {count}")));
    }
    if let Some(number) = Unit::LogPotential.first_refused(log_potentials) {
        return Err(CompileError::Invalid(format!("{number} is not a log-potential")));
    }
    let finite = log_potentials.iter().filter(|score| score.is_finite());
    let scale = Scale::fitting(finite.fold(0.0, |most, score| score.abs().max(most)), 51);
    let entries: Vec<Weight> =
        log_potentials.iter().map(|&score| scale.round_up(score).max(FORBIDDEN)).collect();
    let split = Sparsifier { residue: Pruning::RESIDUE, step: 1, use_lp: true }.split(
        shape,
        &entries,
        &mut budget.meter(),
    )?;

    let real =
        |score: Weight| if is_forbidden(score) { f64::NEG_INFINITY } else { scale.to_f64(score) };
    let (mut constant, mut rest) = (split.constant, &split.unaries[..]);
    let unaries = shape.iter().map(|&states| {
        let own = rest.split_off(..states).expect("a term for each state");
        let least = own.iter().copied().min().unwrap_or(0);
        constant += least;
        own.iter().map(|score| real(score - least)).collect()
    });
    let unaries = unaries.collect();
    Ok(Factorization {
        table: split.table.into_iter().map(real).collect(),
        unaries,
        constant: real(constant),
    })
}

/// A [`Factorization`] in fixed point.
pub(crate) struct Split {
    pub table: Vec<Weight>,
    /// The terms of all variables, end to end.
    pub unaries: Vec<Weight>,
    pub constant: Weight,
    /// The largest residue that was set to zero.
    pub dropped: Weight,
}

impl Split {
    fn nonzeros(&self) -> usize {
        self.table.iter().filter(|&&score| score > 0).count()
    }
}

pub(crate) struct Sparsifier {
    /// What is left of an entry counts as zero up to this.
    pub residue: Weight,
    /// All entries are multiples of this, and so are all terms.
    pub step: Weight,
    pub use_lp: bool,
}

/// A dense table, with the unary terms numbered variable by variable.
struct Dense<'a> {
    shape: &'a [usize],
    entries: &'a [Weight],
    first_term: Vec<usize>,
    least: Weight,
    range: Weight,
}

impl<'a> Dense<'a> {
    fn new(shape: &'a [usize], entries: &'a [Weight]) -> Self {
        let mut first_term = vec![0];
        shape
            .iter()
            .enumerate()
            .for_each(|(axis, states)| first_term.push(first_term[axis] + states));
        let allowed = entries.iter().copied().filter(|&score| !is_forbidden(score));
        let least = allowed.clone().min().unwrap_or(0);
        Self { shape, entries, first_term, least, range: allowed.max().unwrap_or(0) - least }
    }

    fn term_count(&self) -> usize {
        self.first_term[self.shape.len()]
    }

    /// Calls `visit` with the index, the terms and the score above the least of each allowed entry.
    fn for_each(&self, mut visit: impl FnMut(usize, &[usize], Weight)) {
        let mut terms = self.first_term[..self.shape.len()].to_vec();
        let mut tuple = vec![0; self.shape.len()];
        for (index, &score) in self.entries.iter().enumerate() {
            if !is_forbidden(score) {
                (0..terms.len()).for_each(|axis| terms[axis] = self.first_term[axis] + tuple[axis]);
                visit(index, &terms, score - self.least);
            }
            advance(&mut tuple, |axis| self.shape[axis]);
        }
    }

    /// The terms that zero every entry which differs in at most one place from an anchor. The
    /// anchor has the state `state` throughout, but `last` for the last variable.
    fn anchored(&self, state: usize, last: usize) -> Vec<Weight> {
        let arity = self.shape.len();
        let anchor =
            |axis: usize| (if axis + 1 == arity { last } else { state }) % self.shape[axis];
        let index = |changed: usize, to: usize| {
            let state = |axis: usize| if axis == changed { to } else { anchor(axis) };
            (0..arity).fold(0, |index, axis| index * self.shape[axis] + state(axis))
        };
        let center = self.entries[index(arity, 0)];
        let places = (0..arity).flat_map(|axis| (0..self.shape[axis]).map(move |to| (axis, to)));
        places.map(|(axis, to)| self.entries[index(axis, to)] - center).collect()
    }

    /// The terms that take the least entry out of every slice, one variable after another.
    fn swept(&self) -> Vec<Weight> {
        let mut unaries = vec![0; self.term_count()];
        for axis in 0..self.shape.len() {
            let own = self.first_term[axis]..self.first_term[axis + 1];
            unaries[own].fill(self.range);
            self.for_each(|_, terms, score| {
                let left = score - terms[..axis].iter().map(|&term| unaries[term]).sum::<Weight>();
                unaries[terms[axis]] = unaries[terms[axis]].min(left);
            });
        }
        unaries
    }

    /// Terms that zero the `tight` entries exactly, as far as each entry in turn leaves one term
    /// open. The others are taken from `guess`. For two variables this never fails needlessly.
    fn settled(
        &self,
        tight: impl Fn(&[usize], Weight) -> bool,
        mut guess: Vec<Weight>,
    ) -> Vec<Weight> {
        let mut pending = Vec::new();
        self.for_each(|_, terms, score| {
            pending.extend(tight(terms, score).then(|| (terms.to_vec(), score)))
        });
        let mut known = vec![false; guess.len()];
        while let Some((first, _)) = pending.first() {
            let open = first.iter().copied().find(|&term| !known[term]);
            first.iter().for_each(|&term| known[term] = Some(term) != open);
            let mut before = usize::MAX;
            while pending.len() < std::mem::replace(&mut before, pending.len()) {
                pending.retain(|(terms, score)| {
                    let mut open = terms.iter().copied().filter(|&term| !known[term]);
                    let Some(term) = open.next() else { return false };
                    if open.next().is_some() {
                        return true;
                    }
                    let others = terms.iter().filter(|&&other| other != term);
                    guess[term] =
                        others.fold(*score, |left, &other| left.saturating_sub(guess[other]));
                    known[term] = true;
                    false
                });
            }
        }
        guess
    }

    /// Terms that leave the least total, in units of the table's range.
    fn least_total(&self, meter: &mut Meter<'_>) -> Result<Vec<f64>, LpError> {
        // The optimum is often tied, and a model should compile to one graph whatever is built in.
        let mut program = LinearProgram::new(LpSolver::Microlp);
        for (axis, &states) in self.shape.iter().enumerate() {
            for state in 0..states {
                // A constant can move between variables; it stays with the first.
                let reach = if axis > 0 && state == 0 { 0.0 } else { f64::INFINITY };
                program.add_column(1.0 / states as f64, -reach..=reach);
            }
        }
        self.for_each(|_, terms, score| {
            let side = score as f64 / self.range as f64;
            program.add_row(terms.iter().map(|&term| (term, 1.0)), f64::NEG_INFINITY..=side);
        });
        Ok(program.solve(meter)?.values)
    }
}

impl Sparsifier {
    /// The sparsest split that is found. Among equals the simplest wins, so a table that is
    /// already sparse stays as it is.
    pub fn split(
        &self,
        shape: &[usize],
        entries: &[Weight],
        meter: &mut Meter<'_>,
    ) -> Result<Split, Stopped> {
        let dense = Dense::new(shape, entries);
        let none = || vec![0; dense.term_count()];
        let mut best = self.apply(&dense, none());
        if dense.range == 0 {
            return Ok(best);
        }
        if shape.len() == 1 || entries.iter().any(|&score| is_forbidden(score)) {
            // Every allowed entry of a hard factor keeps its vertex, unless no score is left at all.
            meter.tick(8 * entries.len() * shape.len())?;
            let additive = self.checked(&dense, dense.settled(|_, _| true, none()));
            return Ok(additive.filter(|split| split.nonzeros() == 0).unwrap_or(best));
        }
        // The first two leave entry 00 of an attractive pair, or 01 of a repulsive one.
        let anchors = [(1, 1), (1, 0), (0, 0), (2, 2)].map(Some);
        for anchor in anchors.into_iter().chain([None]) {
            if best.nonzeros() <= 1 {
                return Ok(best);
            }
            meter.tick(entries.len() * shape.len())?;
            let unaries =
                anchor.map_or_else(|| dense.swept(), |(state, last)| dense.anchored(state, last));
            self.improve(&mut best, &dense, unaries);
        }
        if self.use_lp && best.nonzeros() > 1 {
            match dense.least_total(meter) {
                Ok(terms) => self.improve(&mut best, &dense, self.exactly(&dense, &terms)),
                Err(LpError::Stopped(stopped)) => return Err(stopped),
                // Any split is a valid one.
                Err(_) => {}
            }
        }
        Ok(best)
    }

    /// Fixed-point terms that zero the entries which the linear program's `terms` nearly do.
    fn exactly(&self, dense: &Dense<'_>, terms: &[f64]) -> Vec<Weight> {
        let steps = dense.range as f64 / self.step as f64;
        let guess =
            terms.iter().map(|term| ((term * steps).round() as Weight).saturating_mul(self.step));
        let tight = |own: &[usize], score: Weight| {
            score as f64 / dense.range as f64 - own.iter().map(|&term| terms[term]).sum::<f64>()
                < 1e-9
        };
        dense.settled(tight, guess.collect())
    }

    fn improve(&self, best: &mut Split, dense: &Dense<'_>, unaries: Vec<Weight>) {
        if let Some(split) =
            self.checked(dense, unaries).filter(|split| split.nonzeros() < best.nonzeros())
        {
            *best = split;
        }
    }

    /// Refuses terms so much larger than the table that sums of them could overflow.
    fn checked(&self, dense: &Dense<'_>, unaries: Vec<Weight>) -> Option<Split> {
        let largest =
            |ends: &[usize]| unaries[ends[0]..ends[1]].iter().map(|term| term.unsigned_abs()).max();
        let reach = dense.first_term.windows(2).filter_map(largest).fold(0, u64::saturating_add);
        (reach / 8 <= dense.range as u64).then(|| self.apply(dense, unaries))
    }

    fn apply(&self, dense: &Dense<'_>, unaries: Vec<Weight>) -> Split {
        let mut table = vec![FORBIDDEN; dense.entries.len()];
        let mut least = Weight::MAX;
        dense.for_each(|index, terms, score| {
            table[index] = score - terms.iter().map(|&term| unaries[term]).sum::<Weight>();
            least = least.min(table[index]);
        });
        let (mut constant, mut dropped) = (0, 0);
        for score in table.iter_mut().filter(|score| !is_forbidden(**score)) {
            constant = dense.least + least;
            *score -= least;
            if *score <= self.residue {
                dropped = dropped.max(std::mem::take(score));
            }
        }
        Split { table, unaries, constant, dropped }
    }
}
