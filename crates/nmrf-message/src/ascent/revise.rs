//! Changes unary scores under the messages, and mends those a variable at a time.

use nmrf_core::{FORBIDDEN, Meter, Weight, is_forbidden};

use super::DualAscent;

impl DualAscent {
    /// Changes the network's own scores of `variable` from `old` to `new`, and keeps the messages.
    /// The bound then holds for the changed network, if no sweep has had a threshold.
    ///
    /// A forbidden state may be allowed again only if no table has a forbidden entry, as states that
    /// went with it stay dropped. False if the variable has no state left, which cannot be undone.
    pub fn revise(
        &mut self,
        variable: usize,
        [old, new]: [&[Weight]; 2],
        meter: &mut Meter<'_>,
    ) -> bool {
        let state = &mut self.state;
        let Some(live) = state.network.live_states(variable).next() else { return false };
        let slots = state.incidence.of(variable).iter();
        let starts = Vec::from_iter(slots.map(|&slot| state.slot_shifts(slot).start));
        // What the variable has given to the constant is the same for all its states.
        let shifted: Weight = starts.iter().map(|start| state.shifts[start + live]).sum();
        let given = old[live] - shifted - state.network.unary(variable)[live];
        for (index, score) in state.network.unary_mut(variable).iter_mut().enumerate() {
            if is_forbidden(new[index]) {
                *score = FORBIDDEN;
            } else if is_forbidden(old[index]) {
                for start in &starts {
                    state.shifts[start + index] = 0;
                }
                *score = new[index] - given;
            } else if !is_forbidden(*score) {
                *score += new[index] - old[index];
            }
        }
        for slot in state.incidence.of(variable) {
            if let Some(diagram) = self.long.diagram(slot.factor()) {
                diagram.invalidate(slot.position());
            }
        }
        self.primed = false;
        _ = self.collect(variable, FORBIDDEN, meter, |_| true);
        !is_forbidden(self.bound())
    }

    /// The step of [`spread`](Self::spread) for one variable. Returns its best state, or `current` if that is one.
    pub fn visit(&mut self, variable: usize, current: usize, meter: &mut Meter<'_>) -> usize {
        self.primed = false;
        _ = self.collect(variable, FORBIDDEN, meter, |_| true);
        let unary = self.state.network.unary(variable);
        let best = (0..unary.len()).max_by_key(|&state| (unary[state], state == current));
        self.distribute(variable, self.state.incidence.of(variable).len() + 1, |_| true);
        best.expect("a variable has a state")
    }
}
