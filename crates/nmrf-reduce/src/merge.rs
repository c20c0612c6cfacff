//! Adds each factor into another that has all its variables.

use nmrf_core::{Incidence, Log, Network, advance, sum, table_size};

/// A table that is shared or not dense is copied to take in another only up to this size.
const LARGEST_COPY: usize = 256;
/// How many factors of a variable are searched for one that contains a factor of higher order.
const LONGEST_SCAN: usize = 32;

/// Merges factors whose scopes are equal or nested, in time linear in the network. Keeps every score.
pub fn merge_factors(network: &mut Network, log: Option<&mut Log>) {
    let graph = &network.graph;
    let mut uses = graph.table_uses();
    let is_own = |network: &Network, uses: &[u32], factor| {
        let table = network.graph.table_index(factor);
        uses.get(table).is_none_or(|&uses| uses == 1)
            && network.graph.table(table).as_dense().is_some()
    };
    let can_take = |factor| {
        table_size(graph.domains(), graph.scope(factor)) <= LARGEST_COPY
            || is_own(network, &uses, factor)
    };
    let mut merges = find_merges(network, can_take);
    if merges.is_empty() {
        return;
    }
    // A factor must take in its own guests before it moves.
    merges.sort_unstable_by_key(|&(guest, _)| rank(network, guest));
    if let Some(log) = log {
        log.merge(merges.iter().copied());
    }
    let mut merged = vec![false; graph.factor_count()];
    let (mut states, mut tuple, mut entries) =
        (vec![0; network.variable_count()], Vec::new(), Vec::new());
    for (guest, host) in merges {
        if !is_own(network, &uses, host) {
            uses[network.graph.table_index(host)] = u32::MAX;
            network.graph.unshare(host);
        }
        let (scope, domains) = (network.graph.scope(host), network.domains());
        tuple.clear();
        tuple.resize(scope.len(), 0);
        entries.clear();
        loop {
            scope.iter().zip(&tuple).for_each(|(&variable, &state)| states[variable] = state);
            entries.push(network.graph.factor(guest).at(domains, &states));
            if !advance(&mut tuple, |position| domains[scope[position]]) {
                break;
            }
        }
        let table = network.graph.dense_mut(network.graph.table_index(host));
        table.iter_mut().zip(&entries).for_each(|(own, &entry)| *own = sum(*own, entry));
        merged[guest] = true;
    }
    network.graph.retain_factors(|factor| !merged[factor]);
}

/// Factors merge only into ones of higher rank.
fn rank(network: &Network, factor: usize) -> (usize, usize) {
    (network.graph.scope(factor).len(), factor)
}

/// Pairs of a guest and a host whose scope contains the guest's.
fn find_merges(network: &Network, can_take: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
    let (graph, incidence) = (&network.graph, Incidence::new(&network.graph));
    let mut merges = Vec::new();
    // For each neighbour of the current variable: that variable, and the best host on the pair.
    let mut hosts = vec![(usize::MAX, 0); network.variable_count()];
    for variable in 0..network.variable_count() {
        let factors = incidence.of(variable).iter().map(|slot| slot.factor());
        for factor in factors.clone().filter(|&factor| can_take(factor)) {
            for &other in graph.scope(factor).iter().filter(|&&other| other > variable) {
                if hosts[other].0 != variable
                    || rank(network, hosts[other].1) < rank(network, factor)
                {
                    hosts[other] = (variable, factor);
                }
            }
        }
        for factor in factors {
            if let &[first, second] = graph.scope(factor)
                && let (owner, host) = hosts[first.max(second)]
                && owner == variable
                && variable == first.min(second)
                && rank(network, host) > rank(network, factor)
            {
                merges.push((factor, host));
            }
        }
    }
    for guest in (0..graph.factor_count()).filter(|&guest| graph.scope(guest).len() > 2) {
        let scope = graph.scope(guest);
        let rarest =
            scope.iter().map(|&variable| incidence.of(variable)).min_by_key(|slots| slots.len());
        let candidates = rarest.into_iter().flatten().take(LONGEST_SCAN).map(|slot| slot.factor());
        let mut hosts =
            candidates.filter(|&host| rank(network, host) > rank(network, guest) && can_take(host));
        merges.extend(
            hosts
                .find(|&host| scope.iter().all(|variable| graph.scope(host).contains(variable)))
                .map(|host| (guest, host)),
        );
    }
    merges
}
