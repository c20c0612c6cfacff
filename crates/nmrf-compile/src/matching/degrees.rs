//! A binary variable for each link, and a table for each node that limits how many are chosen.

use nmrf_core::{Factor, Meter, Network, Weight, advance, is_forbidden, sum};

use super::{Link, MatchingModel, Node};

pub(super) fn recognize(network: &Network, meter: &mut Meter<'_>) -> Option<MatchingModel> {
    let (graph, variables) = (&network.graph, network.variable_count());
    let slots = graph.slot_variables().len();
    if slots > 2 * variables || network.domains().iter().any(|&states| states != 2) {
        return None;
    }
    let (mut nodes, mut constant) = (Vec::new(), network.constant);
    let mut memberships = Vec::new();
    for (at, factor) in graph.factors().enumerate() {
        meter.tick(network.factor_work(at)).ok()?;
        let (node, chosen, score) = limit(factor, network.domains(), meter)?;
        memberships.extend(
            factor.scope.iter().zip(chosen).map(|(&variable, state)| (variable, at, state)),
        );
        nodes.push(node);
        constant += score;
    }
    memberships.sort_unstable();
    let (mut links, mut defaults) = (Vec::new(), Vec::new());
    for ends in memberships.chunk_by(|a, b| a.0 == b.0) {
        let (variable, node, state) = ends[0];
        let other = match ends[1..] {
            [] => {
                nodes.push(Node { capacity: 1, must_be_full: false });
                nodes.len() - 1
            }
            [(_, other, same)] if same == state => other,
            _ => return None,
        };
        let [chosen, left] = [state, 1 - state].map(|state| network.unary(variable)[state]);
        if is_forbidden(left) {
            return None;
        }
        constant = sum(constant, left);
        defaults.push(1 - state);
        if !is_forbidden(chosen) {
            links.push(Link::new([node, other], chosen - left, [(variable, state); 2]));
        }
    }
    (defaults.len() == variables).then_some(MatchingModel {
        nodes,
        links,
        defaults,
        constant,
        penalty: None,
    })
}

/// The limit that a table sets, the state of each variable that counts towards it, and the one
/// score of all the tuples that it allows. The states that count are the rarer ones.
fn limit(
    factor: Factor<'_, Weight>,
    domains: &[usize],
    meter: &mut Meter<'_>,
) -> Option<(Node, Vec<usize>, Weight)> {
    let arity = factor.scope.len();
    let mut score = None;
    let mut allowed = 0;
    let mut ones = vec![0; arity];
    visit_allowed(factor, domains, meter, |tuple, entry| {
        allowed += 1;
        for (count, state) in ones.iter_mut().zip(tuple) {
            *count += state;
        }
        *score.get_or_insert(entry) == entry
    })?;
    let chosen = Vec::from_iter(ones.into_iter().map(|count| usize::from(2 * count < allowed)));

    // How many allowed tuples have each number of chosen states.
    let mut counts = vec![0_u128; arity + 1];
    visit_allowed(factor, domains, meter, |tuple, _| {
        counts[tuple.iter().zip(&chosen).filter(|(a, b)| a == b).count()] += 1;
        true
    })?;
    let capacity = counts.iter().rposition(|&count| count > 0)?;
    let must_be_full = counts[0] == 0;
    let mut subsets = 1_u128;
    for (size, &count) in counts[..=capacity].iter().enumerate() {
        let expected = if must_be_full && size < capacity { 0 } else { subsets };
        if count != expected {
            return None;
        }
        subsets = subsets.checked_mul((arity - size) as u128)? / (size + 1) as u128;
    }
    Some((Node { capacity, must_be_full }, chosen, score?))
}

/// Shows `accept` each tuple of binary variables that `factor` allows, with its entry. `None` if
/// one is not accepted, the table does not store them all, or the meter stops.
fn visit_allowed(
    factor: Factor<'_, Weight>,
    domains: &[usize],
    meter: &mut Meter<'_>,
    mut accept: impl FnMut(&[usize], Weight) -> bool,
) -> Option<()> {
    let mut is_fine = |tuple: &[usize], entry: Weight| {
        is_forbidden(entry) || (meter.tick(tuple.len() / 2).is_ok() && accept(tuple, entry))
    };
    if let Some(entries) = factor.table.as_dense() {
        let mut tuple = vec![0; factor.scope.len()];
        for &entry in entries {
            if !is_fine(&tuple, entry) {
                return None;
            }
            advance(&mut tuple, |_| 2);
        }
        return Some(());
    }
    let exceptions = factor.exceptions(domains)?;
    if !is_forbidden(exceptions.default) {
        return None;
    }
    for (tuple, entry) in exceptions.iter() {
        if !is_fine(tuple, entry) {
            return None;
        }
    }
    Some(())
}
