//! Dead-end elimination: drops a state if switching to another never loses, whatever the neighbours do.
//!
//! Tied optima may be lost, so never run this before enumerating solutions.
//!
//! # References
//!
//! Goldstein, "Efficient rotamer elimination applied to protein side-chains and related spin glasses".

use std::collections::VecDeque;

use nmrf_core::{
    FORBIDDEN, Incidence, Marginalizer, Meter, Network, Slot, Stopped, Weight, is_forbidden,
    table_size,
};

/// Stands for the gain of a state where its rival is forbidden: more than any real gain.
const HUGE: Weight = 1 << 59;

/// Compares every state with its variable's best one, and drops those that are dominated.
///
/// Each comparison of a variable takes one pass over its tables. It is repeated once the variable's
/// neighbours have lost a good part of their states.
///
/// # Errors
/// If the meter stops first. What has been dropped stays dropped.
pub fn drop_dominated(network: &mut Network, meter: &mut Meter<'_>) -> Result<(), Stopped> {
    let incidence = Incidence::new(&network.graph);
    let mut queue: VecDeque<usize> = (0..network.variable_count()).collect();
    // How many neighbours must shrink before a variable is worth another look; zero while it is queued.
    let mut patience = vec![0; network.variable_count()];
    let mut comparison = Comparison::default();
    let mut gains = Vec::new();
    let mut dominated = Vec::new();
    while let Some(variable) = queue.pop_front() {
        let (slots, unary) = (incidence.of(variable), network.unary(variable));
        patience[variable] = 1 + slots.len() / 4;
        let live = network.live_states(variable).count();
        if live <= 1 {
            continue;
        }
        let rival = network.best_state(variable);
        gains.clear();
        gains.extend(unary.iter().map(|score| score - unary[rival]));
        for &slot in slots {
            meter.tick(network.factor_work(slot.factor()))?;
            let found = comparison.gains(network, slot, rival);
            gains
                .iter_mut()
                .zip(found)
                .for_each(|(total, gain)| *total = (*total + gain).clamp(FORBIDDEN, 4 * HUGE));
        }
        dominated.clear();
        dominated.extend(
            network.live_states(variable).filter(|&state| state != rival && gains[state] <= 0),
        );
        if dominated.is_empty() {
            continue;
        }
        if let Some(log) = meter.log() {
            log.dominated(variable, rival, dominated.iter().copied());
        }
        for &state in &dominated {
            network.unary_mut(variable)[state] = FORBIDDEN;
        }
        if 4 * dominated.len() >= live {
            for &neighbor in
                slots.iter().flat_map(|slot| network.graph.scope(slot.factor()).iter().take(8))
            {
                if neighbor != variable && patience[neighbor] > 0 {
                    patience[neighbor] -= 1;
                    queue.extend((patience[neighbor] == 0).then_some(neighbor));
                }
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Comparison {
    marginalizer: Marginalizer,
    offsets: Vec<Weight>,
    gains: Vec<Weight>,
}

impl Comparison {
    /// For each state of the slot's variable, the most that it can gain over `rival` in the slot's factor.
    fn gains(&mut self, network: &Network, slot: Slot, rival: usize) -> &[Weight] {
        let (factor, position, domains) =
            (network.graph.factor(slot.factor()), slot.position(), network.domains());
        let states = domains[factor.scope[position]];
        self.gains.clear();
        self.gains.resize(states, FORBIDDEN);
        let loss = |entry: Weight| (-entry).min(HUGE);
        match (factor.scope, factor.table.as_dense()) {
            (&[first, second], _) => {
                self.offsets.clear();
                self.offsets.extend_from_slice(network.unary(first));
                self.offsets.extend_from_slice(network.unary(second));
                let others = &mut self.offsets[if position == 0 { states } else { 0 }..];
                factor.along(
                    domains,
                    1 - position,
                    |_| rival,
                    |state, entry| {
                        others[state] =
                            if is_forbidden(others[state]) { FORBIDDEN } else { loss(entry) };
                    },
                );
                self.marginalizer.max_marginal(
                    factor,
                    domains,
                    &self.offsets,
                    position,
                    &mut self.gains,
                );
            }
            (_, Some(entries)) => {
                let width = table_size(domains, &factor.scope[position + 1..]);
                for block in entries.chunks_exact(states * width) {
                    let rival_row = &block[rival * width..][..width];
                    for (gain, row) in self.gains.iter_mut().zip(block.chunks_exact(width)) {
                        *gain = row
                            .iter()
                            .zip(rival_row)
                            .fold(*gain, |gain, (own, &other)| gain.max(own + loss(other)));
                    }
                }
            }
            _ => {
                self.gains.fill(factor.table.scores().map(loss).max().unwrap_or(0));
            }
        }
        &self.gains
    }
}
