//! Drops the states that some factor forbids whatever the other variables do: generalised arc consistency.

use std::collections::VecDeque;

use nmrf_core::{
    FORBIDDEN, Incidence, Marginalizer, Meter, Network, Stopped, Weight, Witness, is_forbidden,
};

/// Drops unsupported states until none is left. Keeps every solution.
///
/// A factor is visited again only after one of its variables has lost a state.
///
/// # Errors
/// If the meter stops first. What has been dropped stays dropped.
pub fn propagate_zeros(network: &mut Network, meter: &mut Meter<'_>) -> Result<(), Stopped> {
    let graph = &network.graph;
    let mut table_is_hard = vec![None; graph.table_count()];
    let mut is_hard = |factor| {
        let table = graph.table_index(factor);
        *table_is_hard[table].get_or_insert_with(|| graph.table(table).forbids_any())
    };
    let hard: Vec<bool> = (0..graph.factor_count()).map(&mut is_hard).collect();
    let mut queue: VecDeque<usize> = (0..hard.len()).filter(|&factor| hard[factor]).collect();
    if queue.is_empty() {
        return Ok(());
    }
    let incidence = Incidence::new(graph);
    let mut queued = hard.clone();
    let (mut marginalizer, mut offsets, mut marginal) =
        (Marginalizer::default(), Vec::new(), Vec::new());
    let mut unsupported = Vec::new();
    while let Some(factor) = queue.pop_front() {
        offsets.clear();
        network
            .graph
            .scope(factor)
            .iter()
            .for_each(|&variable| offsets.extend(live_offsets(network, variable)));
        // An unsupported state supports nothing, so one visit leaves this factor consistent.
        for position in 0..network.graph.scope(factor).len() {
            meter.tick(network.factor_work(factor))?;
            let variable = network.graph.scope(factor)[position];
            marginal.resize(network.domains()[variable], 0);
            marginalizer.max_marginal(
                network.graph.factor(factor),
                network.domains(),
                &offsets,
                position,
                &mut marginal,
            );
            unsupported.clear();
            unsupported.extend(
                network.live_states(variable).filter(|&state| is_forbidden(marginal[state])),
            );
            if !unsupported.is_empty() {
                if let Some(log) = meter.log() {
                    log.drop_states(variable, Witness::Factor(factor), unsupported.iter().copied());
                }
                for &state in &unsupported {
                    network.unary_mut(variable)[state] = FORBIDDEN;
                }
                let others = incidence.of(variable).iter().map(|slot| slot.factor());
                queue.extend(
                    others.filter(|&other| {
                        hard[other] && !std::mem::replace(&mut queued[other], true)
                    }),
                );
            }
        }
        queued[factor] = false;
    }
    Ok(())
}

fn live_offsets(network: &Network, variable: usize) -> impl Iterator<Item = Weight> {
    network.unary(variable).iter().map(|&score| if is_forbidden(score) { FORBIDDEN } else { 0 })
}
