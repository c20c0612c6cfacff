//! The problem that steps transform, and the steps that move scores or drop states.
//!
//! The score of an assignment is `total`, plus its unary scores, plus how far each factor's entry
//! lies from that factor's `top`. None of those is positive, so `total` is a bound.

use super::reader::{Checked, Reader};
use super::table::{FORBIDDEN, Factor, LOWEST, Score, size, sums, top, vectorized};

/// Without shifts, no total is higher. So what has an entry below `LOWEST` scores less than `HOPELESS`.
const HIGHEST: i128 = 1 << 58;
/// No bound is lower, and no solution is as low.
pub const HOPELESS: Score = -(1 << 59);

/// What to put back when a search leaves a node.
#[derive(Clone)]
pub enum Saved {
    Unary(usize, Vec<Score>),
    Shifts(usize, Vec<Score>, Score),
}

impl Saved {
    pub fn size(&self) -> usize {
        let (Self::Unary(_, scores) | Self::Shifts(_, scores, _)) = self;
        8 + scores.len()
    }
}

#[derive(Clone)]
pub struct Problem {
    pub domains: Vec<usize>,
    /// A state is alive unless its score here is `FORBIDDEN`.
    pub unaries: Vec<Vec<Score>>,
    /// `None` for one that a step has used up.
    pub factors: Vec<Option<Factor>>,
    pub total: i128,
    pub is_shifted: bool,
    /// Nothing that was dropped scores more.
    pub dropped: Score,
    pub trail: Option<Vec<Saved>>,
    stale: Vec<usize>,
}

/// A bound that is too high to hold becomes `Score::MAX`, which stands for none.
pub fn narrow(bound: i128) -> Score {
    bound.clamp(HOPELESS.into(), Score::MAX.into()) as Score
}

impl Problem {
    pub fn new(domains: Vec<usize>) -> Self {
        let unaries = domains.iter().map(|&states| vec![0; states]).collect();
        let (factors, stale) = (Vec::new(), Vec::new());
        Self {
            domains,
            unaries,
            factors,
            total: 0,
            is_shifted: false,
            dropped: HOPELESS,
            trail: None,
            stale,
        }
    }

    /// Reads the index of a factor that has not been used up.
    pub fn read_factor(&self, reader: &mut Reader<'_>) -> Checked<usize> {
        let index = reader.index(self.factors.len())?;
        reader.require(self.factors[index].is_some(), "the factor is used up")?;
        Ok(index)
    }

    pub fn factor(&self, index: usize) -> &Factor {
        self.factors[index].as_ref().expect("the index was checked")
    }

    fn factor_mut(&mut self, index: usize) -> &mut Factor {
        self.factors[index].as_mut().expect("the index was checked")
    }

    /// Changes the score of each live state, or drops it, and moves the best into the total.
    pub fn change(
        &mut self,
        variable: usize,
        mut change: impl FnMut(usize, Score) -> Option<Score>,
    ) {
        let unary = &mut self.unaries[variable];
        self.trail.iter_mut().for_each(|trail| trail.push(Saved::Unary(variable, unary.clone())));
        for (state, score) in unary.iter_mut().enumerate().filter(|own| *own.1 != FORBIDDEN) {
            *score = change(state, *score).map_or(FORBIDDEN, |score| score.max(LOWEST));
        }
        let best = top(unary.iter().copied());
        unary
            .iter_mut()
            .filter(|own| **own != FORBIDDEN)
            .for_each(|own| *own = (*own - best).max(LOWEST));
        self.total += i128::from(best);
    }

    pub fn remove(&mut self, variable: usize, is_removed: impl Fn(usize) -> bool) {
        self.change(variable, |state, score| (!is_removed(state)).then_some(score));
    }

    /// Adds a factor without shifts. One of fewer than two variables goes into a unary score or the total.
    pub fn push(&mut self, factor: Factor) {
        if factor.scope.len() > 1 {
            return self.factors.push(Some(factor));
        }
        let factor = factor.expanded(&self.domains, usize::MAX);
        let scores = &factor.table.scores;
        match factor.scope.first() {
            Some(&own) => self.change(own, |state, score| {
                Some(score + scores[state]).filter(|&sum| sum >= LOWEST)
            }),
            None => self.total += i128::from(scores[0]),
        }
    }

    /// The shifts of each variable of `factor`, with `FORBIDDEN` for the states that are not alive.
    fn offsets(&self, factor: &Factor) -> Vec<Vec<Score>> {
        let mut shifts = factor.shifts.iter().copied();
        let mut offset =
            |&score| [shifts.next().unwrap_or(0), FORBIDDEN][usize::from(score == FORBIDDEN)];
        factor
            .scope
            .iter()
            .map(|&own| self.unaries[own].iter().map(&mut offset).collect())
            .collect()
    }

    fn set_top(&mut self, index: usize, top: Score) {
        self.total +=
            i128::from(top) - i128::from(std::mem::replace(&mut self.factor_mut(index).top, top));
        self.factor_mut(index).is_stale = false;
    }

    /// No assignment of live states scores more.
    pub fn bound(&mut self) -> i128 {
        while let Some(index) = self.stale.pop() {
            if let factor @ Factor { is_stale: true, .. } = self.factor(index) {
                self.set_top(index, factor.best(&self.offsets(factor)));
            }
        }
        self.total
    }

    /// Puts back what was changed since the trail had `length`, when the bound was `total`.
    pub fn undo(&mut self, length: usize, total: i128) {
        while let Some(saved) =
            self.trail.as_mut().filter(|trail| trail.len() > length).and_then(Vec::pop)
        {
            match saved {
                Saved::Unary(variable, unary) => self.unaries[variable] = unary,
                Saved::Shifts(index, shifts, top) => {
                    self.factor_mut(index).shifts = shifts;
                    self.set_top(index, top);
                }
            }
        }
        self.total = total;
    }

    /// `shift FACTOR POSITION AMOUNT...`
    pub fn shift(&mut self, reader: &mut Reader<'_>) -> Checked {
        let index = self.read_factor(reader)?;
        let scope = &self.factor(index).scope;
        let (position, most) = (reader.index(scope.len())?, (1 << 59) / scope.len() as Score);
        if self.factor(index).shifts.is_empty() {
            reader.charge(scope.iter().map(|&own| self.domains[own]).sum())?;
        }
        let mut amounts = self.unaries[scope[position]].clone();
        for amount in amounts.iter_mut().filter(|score| **score != FORBIDDEN) {
            *amount = reader.number()?;
            reader.require(amount.abs() <= most, "the shift is too large")?;
        }
        self.set_shifts(index, position, |state| amounts[state]);
        Ok(())
    }

    fn set_shifts(&mut self, index: usize, position: usize, amount: impl Fn(usize) -> Score) {
        let mut shifts = std::mem::take(&mut self.factor_mut(index).shifts);
        let Factor { scope, top, .. } =
            self.factors[index].as_ref().expect("the index was checked");
        self.trail
            .iter_mut()
            .for_each(|trail| trail.push(Saved::Shifts(index, shifts.clone(), *top)));
        let states = |scope: &[usize]| scope.iter().map(|&own| self.domains[own]).sum::<usize>();
        shifts.resize(states(scope), 0);
        let own = &mut shifts[states(&scope[..position])..];
        self.change(scope[position], |state, score| {
            Some(score + std::mem::replace(&mut own[state], amount(state)) - amount(state))
        });
        self.factor_mut(index).shifts = shifts;
        if !std::mem::replace(&mut self.factor_mut(index).is_stale, true) {
            self.stale.push(index);
        }
        self.is_shifted = true;
    }

    /// `drop VARIABLE FACTOR STATE...`
    pub fn drop_states(&mut self, reader: &mut Reader<'_>) -> Checked {
        let (variable, witness) =
            (reader.index(self.domains.len())?, reader.optional(self.factors.len())?);
        let mut is_dropped = vec![false; self.domains[variable]];
        reader.distinct(is_dropped.len())?.into_iter().for_each(|state| is_dropped[state] = true);
        let unary = self.unaries[variable].iter().zip(&is_dropped);
        let mut bound =
            i128::from(top(unary.filter(|own| *own.1).map(|own| *own.0))) + self.bound();
        if let Some(factor) = witness.and_then(|index| self.factors[index].as_ref())
            && let Some(position) = factor.scope.iter().position(|&own| own == variable)
        {
            let mut offsets = self.offsets(factor);
            offsets[position]
                .iter_mut()
                .zip(&is_dropped)
                .filter(|own| !own.1)
                .for_each(|own| *own.0 = FORBIDDEN);
            bound += i128::from(factor.best(&offsets)) - i128::from(factor.top);
        }
        self.dropped = self.dropped.max(narrow(bound));
        self.remove(variable, |state| is_dropped[state]);
        Ok(())
    }

    /// `apply LEAST FACTOR...`. Returns the bound from before the listed factors gave their shifts back.
    pub fn apply(&mut self, reader: &mut Reader<'_>) -> Checked<i128> {
        // Above 1, it would discard positive entries, which the bound does not cover.
        let least = reader.number()?.clamp(LOWEST, 1);
        let mut is_kept = vec![false; self.factors.len()];
        reader.distinct(is_kept.len())?.into_iter().for_each(|index| is_kept[index] = true);
        reader.require(self.factors.iter().all(Option::is_some), "`restrict` must come first")?;
        for index in (0..is_kept.len()).filter(|&index| !is_kept[index]) {
            reader.room += self.factor(index).own_size() + self.factor(index).shifts.len();
            let entries = size(&self.factor(index).scope, &self.domains);
            reader.charge(entries)?;
            self.set_top(index, 0);
            let factor = self.factors[index].take().expect("none is used up");
            let (mut offsets, mut factor) =
                (self.offsets(&factor), factor.expanded(&self.domains, usize::MAX));
            let last = offsets.pop().expect("a factor has variables");
            let starts = sums(offsets.iter().map(|own| own.iter().copied()));
            let scores = &mut std::rc::Rc::make_mut(&mut factor.table).scores;
            let highest = vectorized(
                #[inline(always)]
                || {
                    for (row, start) in scores.chunks_exact_mut(last.len()).zip(starts) {
                        for (score, own) in row.iter_mut().zip(&last) {
                            *score = if *score + start + own < least {
                                FORBIDDEN
                            } else {
                                *score + start + own
                            };
                        }
                    }
                    top(scores.iter().copied())
                },
            );
            reader.require(highest <= 0, "the shifts make an entry positive")?;
            self.factors[index] = Some(Factor::new(factor.scope, factor.table));
        }
        let bound = self.bound();
        self.dropped = self.dropped.max(narrow(bound + i128::from(least) - 1));
        for index in (0..is_kept.len()).filter(|&index| is_kept[index]) {
            let Factor { scope, shifts, .. } = self.factor(index);
            let positions = 0..if shifts.is_empty() { 0 } else { scope.len() };
            positions.for_each(|position| self.set_shifts(index, position, |_| 0));
            reader.room += std::mem::take(&mut self.factor_mut(index).shifts).len();
            self.set_top(index, 0);
        }
        (self.is_shifted, self.stale) = (false, Vec::new());
        reader.require(self.total <= HIGHEST, "the shifts are too large")?;
        Ok(bound)
    }
}
