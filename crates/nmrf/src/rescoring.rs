//! Scores assignments that are near one another on the user's own numbers, by the factors that they change.

use nmrf_core::{Incidence, Model, Sum};
use nmrf_reduce::Change;

#[derive(Debug)]
pub(crate) struct Rescorer<'a> {
    model: &'a Model,
    incidence: Incidence,
    /// The reference, and its entry in each factor with their sum.
    assignment: Vec<usize>,
    entries: Vec<f64>,
    score: Sum,
    touched: Vec<usize>,
    is_touched: Vec<bool>,
}

impl<'a> Rescorer<'a> {
    /// No factor may forbid `reference`.
    pub fn new(model: &'a Model, reference: Vec<usize>) -> Self {
        let factors = model.graph().factors();
        let entries = Vec::from_iter(factors.map(|factor| factor.at(model.domains(), &reference)));
        Self {
            model,
            incidence: Incidence::new(model.graph()),
            assignment: reference,
            score: entries.iter().copied().collect(),
            is_touched: vec![false; entries.len()],
            entries,
            touched: Vec::new(),
        }
    }

    /// The [score](Model::fine_score) of the reference with `changes`.
    pub fn score(&mut self, changes: &[Change]) -> Sum {
        let mut replaced = Vec::with_capacity(changes.len());
        for &(variable, state) in changes {
            let variable = variable as usize;
            replaced.push(std::mem::replace(&mut self.assignment[variable], state as usize));
            for slot in self.incidence.of(variable) {
                if !self.is_touched[slot.factor()] {
                    self.is_touched[slot.factor()] = true;
                    self.touched.push(slot.factor());
                }
            }
        }
        let (mut score, mut is_allowed) = (self.score, true);
        for factor in self.touched.drain(..) {
            self.is_touched[factor] = false;
            let entry =
                self.model.graph().factor(factor).at(self.model.domains(), &self.assignment);
            if entry == f64::NEG_INFINITY {
                is_allowed = false;
            } else if entry != self.entries[factor] {
                score.add(entry);
                score.add(-self.entries[factor]);
            }
        }
        for (&(variable, _), state) in changes.iter().zip(replaced) {
            self.assignment[variable as usize] = state;
        }
        if is_allowed && score.to_f64() > self.model.cutoff() {
            score
        } else {
            f64::NEG_INFINITY.into()
        }
    }
}
