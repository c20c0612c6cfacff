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
    while let Some(variable) = queue.pop_front() {
        let slots = incidence.of(variable);
        patience[variable] = 1 + slots.len() / 4;
        let live = network.live_states(variable).count();
        if live <= 1 {
            continue;
        }
        let rival = network.best_state(variable);
        if 4 * comparison.drop_against(network, variable, slots, rival, meter)? < live {
            continue;
        }
        for slot in slots {
            for &neighbor in network.graph.scope(slot.factor()).iter().take(8) {
                if neighbor != variable && patience[neighbor] > 0 {
                    patience[neighbor] -= 1;
                    if patience[neighbor] == 0 {
                        queue.push_back(neighbor);
                    }
                }
            }
        }
    }
    Ok(())
}

/// Tries each state of `variables` as the rival, best first, until one dominates others. Returns how many are dropped.
///
/// Each rival takes a pass over its variable's tables. If the meter stops, the rest are not tried.
pub fn drop_dominated_in(
    network: &mut Network,
    variables: &[usize],
    meter: &mut Meter<'_>,
) -> usize {
    let incidence = Incidence::new(&network.graph);
    let mut comparison = Comparison::default();
    let mut count = 0;
    for &variable in variables {
        let mut rivals = Vec::from_iter(network.live_states(variable));
        rivals.sort_by_key(|&state| -network.unary(variable)[state]);
        for rival in rivals {
            match comparison.drop_against(network, variable, incidence.of(variable), rival, meter) {
                Ok(0) => {}
                Ok(dropped) => {
                    count += dropped;
                    break;
                }
                Err(Stopped) => return count,
            }
        }
    }
    count
}

/// What a state gains where its rival has `entry`, and it has the best entry.
fn loss(entry: Weight) -> Weight {
    (-entry).min(HUGE)
}

#[derive(Default)]
struct Comparison {
    marginalizer: Marginalizer,
    offsets: Vec<Weight>,
    gains: Vec<Weight>,
    totals: Vec<Weight>,
    /// The largest loss in each table that is too long to compare, once it has been needed.
    largest_losses: Vec<Option<Weight>>,
}

impl Comparison {
    /// Drops the states of `variable` that never gain over `rival`, and counts them.
    fn drop_against(
        &mut self,
        network: &mut Network,
        variable: usize,
        slots: &[Slot],
        rival: usize,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Stopped> {
        let gains = self.total_gains(network, variable, slots, rival, meter)?;
        let is_dominated = |&state: &usize| state != rival && gains[state] <= 0;
        let dominated = Vec::from_iter(network.live_states(variable).filter(is_dominated));
        if let Some(log) = meter.log()
            && !dominated.is_empty()
        {
            log.dominated(variable, rival, dominated.iter().copied());
        }
        for &state in &dominated {
            network.unary_mut(variable)[state] = FORBIDDEN;
        }
        Ok(dominated.len())
    }

    /// For each state of `variable`, which has these `slots`, the most that it can gain over `rival`.
    fn total_gains(
        &mut self,
        network: &Network,
        variable: usize,
        slots: &[Slot],
        rival: usize,
        meter: &mut Meter<'_>,
    ) -> Result<&[Weight], Stopped> {
        let unary = network.unary(variable);
        self.totals.clear();
        self.totals.extend(unary.iter().map(|score| score - unary[rival]));
        for &slot in slots {
            let factor = network.graph.factor(slot.factor());
            self.gains.clear();
            self.gains.resize(unary.len(), FORBIDDEN);
            if factor.scope.len() == 2 {
                meter.tick(network.factor_work(slot.factor()))?;
                self.compare_pair(network, slot, rival);
            } else if let Some(entries) = factor.table.as_dense() {
                meter.tick(network.factor_work(slot.factor()))?;
                let width = table_size(network.domains(), &factor.scope[slot.position() + 1..]);
                self.compare_dense(entries, width, rival);
            } else {
                meter.tick(8 + unary.len())?;
                let largest =
                    self.largest_loss(network, network.graph.table_index(slot.factor()), meter);
                self.gains.fill(largest);
            }
            for (total, gain) in self.totals.iter_mut().zip(&self.gains) {
                *total = (*total + gain).clamp(FORBIDDEN, 4 * HUGE);
            }
            // Each state is allowed somewhere that the rival is not, so the other tables cannot matter.
            let is_safe = |state: usize| {
                self.totals[state] > HUGE / 2 || state == rival || is_forbidden(unary[state])
            };
            if (0..unary.len()).all(is_safe) {
                break;
            }
        }
        Ok(&self.totals)
    }

    /// Finds the most that each state can gain over `rival` in a factor on two variables.
    fn compare_pair(&mut self, network: &Network, slot: Slot, rival: usize) {
        let (factor, position) = (network.graph.factor(slot.factor()), slot.position());
        self.offsets.clear();
        self.offsets.extend_from_slice(network.unary(factor.scope[0]));
        self.offsets.extend_from_slice(network.unary(factor.scope[1]));
        let others = &mut self.offsets[if position == 0 { self.gains.len() } else { 0 }..];
        let set_offset = |state: usize, entry: Weight| {
            others[state] = if is_forbidden(others[state]) { FORBIDDEN } else { loss(entry) };
        };
        factor.along(network.domains(), 1 - position, |_| rival, set_offset);
        self.marginalizer.max_marginal(
            factor,
            network.domains(),
            &self.offsets,
            position,
            &mut self.gains,
        );
    }

    /// The same in a dense table, in which each state has runs of `width` entries.
    fn compare_dense(&mut self, entries: &[Weight], width: usize, rival: usize) {
        for block in entries.chunks_exact(self.gains.len() * width) {
            let rival_row = &block[rival * width..][..width];
            for (gain, row) in self.gains.iter_mut().zip(block.chunks_exact(width)) {
                let differences =
                    row.iter().zip(rival_row).map(|(entry, &other)| entry + loss(other));
                *gain = differences.fold(*gain, Weight::max);
            }
        }
    }

    /// No state gains more than this over another in `table`.
    fn largest_loss(&mut self, network: &Network, table: usize, meter: &mut Meter<'_>) -> Weight {
        self.largest_losses.resize(network.graph.table_count(), None);
        *self.largest_losses[table].get_or_insert_with(|| {
            let table = network.graph.table(table);
            meter.count(table.stored_size());
            table.scores().map(loss).max().unwrap_or(0)
        })
    }
}
