//! Reads an assignment from the messages.

use std::collections::VecDeque;

use nmrf_core::{
    Diagram, FORBIDDEN, Marginalizer, Meter, Reparameterization, Slot, Weight, is_forbidden, sum,
};

use super::DualAscent;
use super::long::LongFactors;

const UNDECIDED: usize = usize::MAX;

impl DualAscent {
    /// An assignment and its score. Each variable in turn takes its best state given those before
    /// it, which ties cannot lead astray on a tree. It runs to the end even if the meter has stopped.
    pub fn decode(&self, meter: &mut Meter<'_>) -> (Vec<usize>, Weight) {
        let undecided = vec![UNDECIDED; self.state.network.variable_count()];
        let mut decoder = Decoder::new(self, undecided, meter);
        for variable in self.order() {
            decoder.choose(variable, meter);
        }
        decoder.finish()
    }

    /// Improves `assignment` by changing one variable at a time: iterated conditional modes.
    pub fn polish(&self, assignment: Vec<usize>, meter: &mut Meter<'_>) -> (Vec<usize>, Weight) {
        let (graph, incidence) = (&self.state.network.graph, &self.state.incidence);
        // A variable whose terms are all at their best cannot gain.
        let mut queued: Vec<bool> = assignment
            .iter()
            .enumerate()
            .map(|(variable, &state)| self.state.network.unary(variable)[state] < 0)
            .collect();
        for factor in 0..graph.factor_count() {
            if self.state.residual(factor, &assignment) < 0 {
                for &variable in graph.scope(factor) {
                    queued[variable] = true;
                }
            }
        }
        meter.count(8 * graph.slot_variables().len());
        let mut queue: VecDeque<usize> =
            self.order().filter(|&variable| queued[variable]).collect();
        let mut decoder = Decoder::new(self, assignment, meter);
        for _ in 0..4 * queue.len() {
            let Some(variable) = queue.pop_front() else { break };
            if meter.is_stopped() {
                break;
            }
            if decoder.choose(variable, meter) {
                // Waking all the variables of a long factor for each change would take quadratic time.
                let factors = incidence.of(variable).iter().map(|slot| slot.factor());
                for factor in factors.filter(|&factor| self.long.place(factor).is_none()) {
                    for &neighbor in graph.scope(factor) {
                        if !queued[neighbor] {
                            queued[neighbor] = true;
                            queue.push_back(neighbor);
                        }
                    }
                }
            }
            queued[variable] = false;
        }
        decoder.finish()
    }
}

struct Decoder<'a> {
    state: &'a Reparameterization,
    long: &'a LongFactors,
    /// One for each long factor.
    conditioned: Vec<Conditioned>,
    assignment: Vec<usize>,
    scores: Vec<Weight>,
    marginal: Vec<Weight>,
    offsets: Vec<Weight>,
    marginalizer: Marginalizer,
}

/// A long factor and its shifts, with those that the decided variables rule out forbidden.
struct Conditioned {
    diagram: Diagram,
    offsets: Vec<Weight>,
}

impl<'a> Decoder<'a> {
    fn new(ascent: &'a DualAscent, assignment: Vec<usize>, meter: &mut Meter<'_>) -> Self {
        let state = &ascent.state;
        let mut conditioned = Vec::with_capacity(ascent.long.diagrams.len());
        for (factor, diagram) in &ascent.long.diagrams {
            meter.count(diagram.work() / 4);
            let mut diagram = diagram.clone();
            let mut offsets = state.shifts[state.factor_shifts(*factor)].to_vec();
            for (position, &variable) in state.network.graph.scope(*factor).iter().enumerate() {
                if assignment[variable] != UNDECIDED {
                    diagram.fix(&mut offsets, position, assignment[variable]);
                }
            }
            conditioned.push(Conditioned { diagram, offsets });
        }
        Self {
            state,
            long: &ascent.long,
            conditioned,
            assignment,
            scores: Vec::new(),
            marginal: Vec::new(),
            offsets: Vec::new(),
            marginalizer: Marginalizer::default(),
        }
    }

    /// Gives `variable` its best state, and tells whether that is a change.
    fn choose(&mut self, variable: usize, meter: &mut Meter<'_>) -> bool {
        let slots = self.state.incidence.of(variable);
        self.scores.clear();
        self.scores.extend(self.state.network.unary(variable));
        for &slot in slots {
            meter.count(24 + 2 * self.scores.len());
            match self.long.place(slot.factor()) {
                Some(place) => meter.count(self.add_long_factor(place, slot)),
                None => self.add_factor(slot),
            }
        }
        let current = self.assignment[variable];
        let best = (0..self.scores.len())
            .rev()
            .max_by_key(|&state| (self.scores[state], state == current))
            .expect("a variable has a state");
        self.assignment[variable] = best;
        if best != current && !self.conditioned.is_empty() {
            for slot in slots {
                if let Some(place) = self.long.place(slot.factor()) {
                    let Conditioned { diagram, offsets } = &mut self.conditioned[place];
                    diagram.fix(offsets, slot.position(), best);
                }
            }
        }
        best != current
    }

    /// Does what [`add_factor`](Self::add_factor) does, and returns its ticks.
    fn add_long_factor(&mut self, place: usize, slot: Slot) -> usize {
        let Conditioned { diagram, offsets } = &mut self.conditioned[place];
        self.marginal.resize(self.scores.len(), 0);
        let work = diagram.max_marginal(offsets, slot.position(), &mut self.marginal);
        // A factor that is broken whatever this variable does has no say.
        if !self.marginal.iter().copied().all(is_forbidden) {
            let shifts = &self.state.shifts[self.state.slot_shifts(slot)];
            for ((score, best), shift) in self.scores.iter_mut().zip(&self.marginal).zip(shifts) {
                *score = sum(*score, best + shift);
            }
        }
        work
    }

    /// Adds the best residual for each state, given the decided variables of the factor, if it has any.
    fn add_factor(&mut self, slot: Slot) {
        let (state, position) = (self.state, slot.position());
        let (factor, domains) =
            (state.network.graph.factor(slot.factor()), state.network.domains());
        let chosen = |at: usize| self.assignment[factor.scope[at]];
        let decided = |at: &usize| *at != position && chosen(*at) != UNDECIDED;
        let count = (0..factor.scope.len()).filter(decided).count();
        if count == 0 {
            return;
        }
        let shifts = &state.shifts[state.slot_shifts(slot)];
        let mut add = |index: usize, best: Weight| {
            self.scores[index] = sum(self.scores[index], best + shifts[index]);
        };
        if count + 1 == factor.scope.len() {
            // The decided states' own shifts are the same for every choice.
            return factor.along(domains, position, chosen, add);
        }
        self.offsets.clear();
        for at in 0..factor.scope.len() {
            let shifts = state.shifts[state.position_shifts(slot.factor(), at)].iter().enumerate();
            self.offsets.extend(shifts.map(|(index, &shift)| {
                if !decided(&at) || index == chosen(at) { shift } else { FORBIDDEN }
            }));
        }
        self.marginal.resize(shifts.len(), 0);
        self.marginalizer.max_marginal(
            factor,
            domains,
            &self.offsets,
            position,
            &mut self.marginal,
        );
        for (index, &best) in self.marginal.iter().enumerate() {
            add(index, best);
        }
    }

    fn finish(self) -> (Vec<usize>, Weight) {
        let score = self.state.score(&self.assignment);
        (self.assignment, score)
    }
}
