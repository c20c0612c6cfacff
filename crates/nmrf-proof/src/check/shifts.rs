//! The steps that move scores between factors and states, or drop states.

use std::rc::Rc;

use super::problem::{Problem, Saved};
use super::reader::{Checked, Reader};
use super::score::{FORBIDDEN, HIGHEST, LOWEST, SHIFT_LIMIT, Score, highest, vectorized};
use super::table::{Factor, row_offsets, size};

impl Problem {
    /// `shift FACTOR POSITION AMOUNT...`
    ///
    /// Each live state loses what the factor's entries with it gain, so no assignment's score falls. The
    /// factor becomes stale, so `bound` finds its top again.
    pub fn shift(&mut self, reader: &mut Reader<'_>) -> Checked {
        let index = self.read_factor(reader)?;
        let Factor { scope, shifts, .. } = self.factor(index);
        let position = reader.index(scope.len())?;
        if shifts.is_empty() {
            reader.charge(self.state_count(scope))?;
        }
        let limit = SHIFT_LIMIT / scope.len() as Score;
        let mut amounts = self.unaries[scope[position]].clone();
        for amount in &mut amounts {
            if *amount != FORBIDDEN {
                *amount = reader.number()?;
                reader.require(amount.abs() <= limit, "the shift is too large")?;
            }
        }
        self.set_shifts(index, position, |state| amounts[state]);
        Ok(())
    }

    fn state_count(&self, variables: &[usize]) -> usize {
        variables.iter().map(|&variable| self.domains[variable]).sum()
    }

    fn set_shifts(&mut self, index: usize, position: usize, amount: impl Fn(usize) -> Score) {
        let mut shifts = std::mem::take(&mut self.factor_mut(index).shifts);
        let top = self.factor(index).top;
        if let Some(trail) = &mut self.trail {
            trail.push(Saved::Shifts { factor: index, shifts: shifts.clone(), top });
        }
        let scope = &self.factor(index).scope;
        shifts.resize(self.state_count(scope), 0);
        let at_position = &mut shifts[self.state_count(&scope[..position])..];
        self.rescore(scope[position], |state, score| {
            let before = std::mem::replace(&mut at_position[state], amount(state));
            Some(score + before - amount(state))
        });

        let factor = self.factor_mut(index);
        factor.shifts = shifts;
        if !factor.is_stale {
            factor.is_stale = true;
            self.stale.push(index);
        }
        self.is_shifted = true;
    }

    /// `drop VARIABLE FACTOR STATE...`
    ///
    /// An assignment with one of the states lies below the total by at least that state's score, and by
    /// what the best entry with such a state lacks of the factor's top. That bound goes into `dropped`.
    pub fn drop_states(&mut self, reader: &mut Reader<'_>) -> Checked {
        let variable = reader.index(self.domains.len())?;
        let witness = reader.optional(self.factors.len())?;
        let is_dropped = reader.subset(self.domains[variable])?;

        let mut best_dropped = FORBIDDEN;
        for (&score, &is_dropped) in self.unaries[variable].iter().zip(&is_dropped) {
            if is_dropped {
                best_dropped = best_dropped.max(score);
            }
        }
        let mut bound = self.bound() + i128::from(best_dropped);
        if let Some(index) = witness
            && let Some(factor) = &self.factors[index]
            && let Some(position) = factor.scope.iter().position(|&other| other == variable)
        {
            let mut offsets = self.offsets(factor);
            for (offset, &is_dropped) in offsets[position].iter_mut().zip(&is_dropped) {
                if !is_dropped {
                    *offset = FORBIDDEN;
                }
            }
            bound += i128::from(factor.table.best(&offsets)) - i128::from(factor.top);
        }
        self.note_dropped(bound);
        self.remove_states(variable, |state| is_dropped[state]);
        Ok(())
    }

    /// `apply LEAST FACTOR...`. Returns the bound from before the listed factors gave their shifts back.
    ///
    /// Writing shifts into a table, or giving them back, lowers no score. No written entry is positive,
    /// whether it stays or is forbidden. So an assignment with an entry below LEAST scores less than the
    /// total plus LEAST, which goes into `dropped`. No shift is left, and the total is checked.
    pub fn apply(&mut self, reader: &mut Reader<'_>) -> Checked<i128> {
        // Above 1, positive entries would be forbidden before they could be refused.
        let least = reader.number()?.clamp(LOWEST, 1);
        let gives_back = reader.subset(self.factors.len())?;
        self.require_all_factors(reader)?;

        for (index, &gives_back) in gives_back.iter().enumerate() {
            if !gives_back {
                self.write_shifts(index, least, reader)?;
            }
        }
        let bound = self.bound();
        self.note_dropped(bound + i128::from(least) - 1);
        for (index, &gives_back) in gives_back.iter().enumerate() {
            if gives_back {
                self.give_shifts_back(index, reader);
            }
        }
        self.is_shifted = false;
        self.stale.clear();
        reader.require(self.total <= HIGHEST.into(), "the shifts are too large")?;
        Ok(bound)
    }

    fn write_shifts(&mut self, index: usize, least: Score, reader: &mut Reader<'_>) -> Checked {
        self.set_top(index, 0);
        let mut factor = self.take_factor(index);
        reader.room += factor.unshared_size() + factor.shifts.len();
        reader.charge(size(&factor.scope, &self.domains))?;
        factor.table = factor.expanded(&self.domains);

        let offsets = self.offsets(&factor);
        let (starts, columns) = row_offsets(&offsets);
        let scores = &mut Rc::make_mut(&mut factor.table).scores;
        let best = vectorized(
            #[inline(always)]
            || {
                for (row, start) in scores.chunks_exact_mut(columns.len()).zip(starts) {
                    for (score, offset) in row.iter_mut().zip(columns) {
                        let entry = *score + start + offset;
                        *score = if entry < least { FORBIDDEN } else { entry };
                    }
                }
                highest(scores.iter().copied())
            },
        );
        reader.require(best <= 0, "the shifts make an entry positive")?;
        self.factors[index] = Some(Factor::new(factor.scope, factor.table));
        Ok(())
    }

    fn give_shifts_back(&mut self, index: usize, reader: &mut Reader<'_>) {
        if !self.factor(index).shifts.is_empty() {
            for position in 0..self.factor(index).scope.len() {
                self.set_shifts(index, position, |_| 0);
            }
        }
        reader.room += std::mem::take(&mut self.factor_mut(index).shifts).len();
        self.set_top(index, 0);
    }
}
