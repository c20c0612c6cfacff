//! Dense tables of [`Sum`]s.

use crate::{Evidence, Meter, Model, Stopped, Sum, table_size};

/// The ticks that one addition takes, with finding its terms.
const ADDITION: usize = 16;

#[derive(Clone)]
pub(super) struct Term {
    pub scope: Vec<usize>,
    pub entries: Vec<Sum>,
}

/// Adds terms up and splits them. It rounds up, and keeps account of that.
pub(super) struct Adder<'a> {
    model: &'a Model,
    /// The observed states, and the tuple that is being visited. Other variables are in state 0.
    assignment: Vec<usize>,
    excess: f64,
}

impl<'a> Adder<'a> {
    pub fn new(model: &'a Model, evidence: &Evidence) -> Self {
        let mut assignment = vec![0; model.variable_count()];
        for (variable, state) in evidence.iter() {
            assignment[variable] = state;
        }
        Self { model, assignment, excess: 0.0 }
    }

    /// The most by which all sums so far overstate any one assignment.
    pub fn excess(&self) -> f64 {
        self.excess
    }

    /// The sum of `terms` and of these `factors` of the model, whose free variables are all in `scope`.
    pub fn sum(
        &mut self,
        scope: Vec<usize>,
        factors: &[usize],
        terms: &[Term],
        meter: &mut Meter<'_>,
    ) -> Result<Term, Stopped> {
        let (graph, domains) = (self.model.graph(), self.model.domains());
        let size = table_size(domains, &scope);
        let (mut entries, mut worst) = (Vec::with_capacity(size), 0.0_f64);
        if factors.is_empty() && terms.is_empty() {
            entries.resize(size, Sum::default());
        }
        while entries.len() < size {
            meter.tick(ADDITION * (2 + factors.len() + terms.len()))?;
            let scores =
                factors.iter().map(|&factor| graph.factor(factor).at(domains, &self.assignment));
            let sums = terms.iter().map(|term| term.entries[self.index(&term.scope)]);
            let (mut total, mut excess) = (Sum::default(), 0.0);
            for addend in scores.map(Sum::from).chain(sums) {
                let (next, raised) = total.plus(addend);
                total = next;
                excess += raised;
            }
            entries.push(total);
            worst = worst.max(excess);
            self.advance(&scope);
        }
        self.excess += worst;
        Ok(Term { scope, entries })
    }

    /// Takes out of `term` its best entry for each tuple over `scope`, a part of its own, and returns those.
    pub fn take_best(&mut self, term: &mut Term, scope: Vec<usize>) -> Term {
        let size = table_size(self.model.domains(), &scope);
        let mut bests = vec![Sum::from(f64::NEG_INFINITY); size];
        if term.entries.iter().all(|&entry| entry == Sum::default()) {
            bests.fill(Sum::default());
            return Term { scope, entries: bests };
        }
        for &entry in &term.entries {
            let best = &mut bests[self.index(&scope)];
            if entry.exceeds(*best) {
                *best = entry;
            }
            self.advance(&term.scope);
        }
        let mut worst = 0.0_f64;
        for entry in &mut term.entries {
            if entry.to_f64().is_finite() {
                let (loss, raised) = entry.plus(-bests[self.index(&scope)]);
                *entry = loss;
                worst = worst.max(raised);
            }
            self.advance(&term.scope);
        }
        self.excess += worst;
        Term { scope, entries: bests }
    }

    fn index(&self, scope: &[usize]) -> usize {
        let mut index = 0;
        for &variable in scope {
            index = index * self.model.domains()[variable] + self.assignment[variable];
        }
        index
    }

    /// Steps to the next tuple over `scope`. After the last, its variables are in state 0 again.
    fn advance(&mut self, scope: &[usize]) {
        for &variable in scope.iter().rev() {
            self.assignment[variable] += 1;
            if self.assignment[variable] < self.model.domains()[variable] {
                return;
            }
            self.assignment[variable] = 0;
        }
    }
}
