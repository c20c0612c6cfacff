//! Turns a solution of a reduced network into one of the original, with the same score.

use std::ops::Range;

use nmrf_core::{FactorGraph, Weight, sum};

/// The undo records of some reductions.
#[derive(Clone, Debug, Default)]
pub struct Lift {
    records: Vec<Record>,
}

#[derive(Clone, Debug)]
pub(crate) enum Record {
    Restriction(Restriction),
    Elimination(Box<Elimination>),
    Fold(Fold),
}

/// A block, with its best assignment for each state of its last variable. That is empty for a forbidden state.
#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub variables: Vec<usize>,
    pub best: Vec<Vec<usize>>,
}

/// The states that each variable kept. Those with one state were removed.
#[derive(Clone, Debug)]
pub(crate) struct Restriction {
    pub states: Vec<u32>,
    pub starts: Vec<u32>,
}

/// Each eliminated variable with the factors and the unary scores that it had at that moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Elimination {
    pub graph: FactorGraph<Weight>,
    /// The variable, and where its factors are in `factors`.
    pub buckets: Vec<(usize, Range<usize>)>,
    pub factors: Vec<usize>,
    pub unaries: Vec<Weight>,
}

impl Lift {
    /// Whether nothing was reduced.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The assignment of the original network for one of the reduced network.
    pub fn apply(&self, assignment: Vec<usize>) -> Vec<usize> {
        self.records.iter().rev().fold(assignment, |assignment, record| match record {
            Record::Restriction(restriction) => restriction.lift(&assignment),
            Record::Elimination(elimination) => elimination.lift(assignment),
            Record::Fold(fold) => fold.lift(assignment),
        })
    }

    pub(crate) fn last_restriction(&self) -> Option<&Restriction> {
        let Some(Record::Restriction(restriction)) = self.records.last() else { return None };
        Some(restriction)
    }

    pub(crate) fn push(&mut self, record: Record) {
        self.records.push(record);
    }
}

impl Restriction {
    pub fn kept(&self, variable: usize) -> &[u32] {
        &self.states[self.starts[variable] as usize..self.starts[variable + 1] as usize]
    }

    fn lift(&self, reduced: &[usize]) -> Vec<usize> {
        let mut reduced = reduced.iter();
        let state = |variable| match self.kept(variable) {
            [only] => *only,
            kept => kept[*reduced.next().expect("a state for each variable that remains")],
        };
        (0..self.starts.len() - 1).map(state).map(|state| state as usize).collect()
    }
}

impl Fold {
    fn lift(&self, mut assignment: Vec<usize>) -> Vec<usize> {
        let best = &self.best[assignment[self.variables[self.variables.len() - 1]]];
        self.variables
            .iter()
            .zip(best)
            .for_each(|(&variable, &state)| assignment[variable] = state);
        assignment
    }
}

impl Elimination {
    fn lift(&self, mut assignment: Vec<usize>) -> Vec<usize> {
        let (domains, mut unaries) = (self.graph.domains(), &self.unaries[..]);
        for (variable, factors) in self.buckets.iter().rev() {
            let unary;
            (unaries, unary) = unaries.split_at(unaries.len() - domains[*variable]);
            let mut best = (Weight::MIN, 0);
            for (state, &score) in unary.iter().enumerate() {
                assignment[*variable] = state;
                let factors =
                    self.factors[factors.clone()].iter().map(|&factor| self.graph.factor(factor));
                let total = factors.map(|factor| factor.at(domains, &assignment)).fold(score, sum);
                if total > best.0 {
                    best = (total, state);
                }
            }
            assignment[*variable] = best.1;
        }
        assignment
    }
}
