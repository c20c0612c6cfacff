//! Adds each factor into another that has all its variables.

use nmrf_core::{Incidence, Meter, Network, Stopped, Weight, advance, sum};

/// How many factors of a variable are searched for one that contains a factor of higher order.
const LONGEST_SCAN: usize = 32;

/// Merges factors whose scopes are equal or nested, in time linear in the network. Keeps every score.
///
/// # Errors
/// If the meter stops first. What has been merged stays merged.
pub fn merge_factors(network: &mut Network, meter: &mut Meter<'_>) -> Result<(), Stopped> {
    meter.tick(network.graph.slot_variables().len())?;
    let uses = network.graph.table_uses();
    // Whether each factor has a dense table to itself, which may be changed in place.
    let mut is_writable = Vec::from_iter((0..network.graph.factor_count()).map(|factor| {
        let table = network.graph.table_index(factor);
        uses[table] == 1 && network.graph.table(table).as_dense().is_some()
    }));
    let mut merges = find_merges(network, |factor| {
        is_writable[factor] || size(network, factor) <= meter.tuning().largest_copy
    });
    if merges.is_empty() {
        return Ok(());
    }
    // A factor must take in its own guests before it moves.
    merges.sort_unstable_by_key(|&(guest, _)| rank(network, guest));

    let mut is_merged = vec![false; network.graph.factor_count()];
    let mut guest_counts = vec![0; network.graph.factor_count()];
    let mut adder = Adder { states: vec![0; network.variable_count()], ..Adder::default() };
    let mut result = Ok(());
    for &(guest, host) in &merges {
        let host_size = size(network, host);
        if host_size
            > meter
                .tuning()
                .largest_copy
                .max(meter.tuning().most_guests * network.graph.stored_size(guest))
        {
            guest_counts[host] += 1;
            if guest_counts[host] > meter.tuning().most_guests {
                continue;
            }
        }
        result = meter.tick(host_size);
        if result.is_err() {
            break;
        }
        if !is_writable[host] {
            network.graph.unshare(host);
            is_writable[host] = true;
        }
        adder.add(network, guest, host);
        is_merged[guest] = true;
    }
    merges.retain(|&(guest, _)| is_merged[guest]);
    if let Some(log) = meter.log()
        && !merges.is_empty()
    {
        log.merge(merges);
    }
    network.graph.retain_factors(|factor| !is_merged[factor]);
    result
}

#[derive(Default)]
struct Adder {
    /// A state for every variable of the network.
    states: Vec<usize>,
    tuple: Vec<usize>,
    entries: Vec<Weight>,
}

impl Adder {
    /// Adds the entries of `guest` to the dense table of `host`.
    fn add(&mut self, network: &mut Network, guest: usize, host: usize) {
        let (scope, domains) = (network.graph.scope(host), network.domains());
        let guest = network.graph.factor(guest);
        self.tuple.clear();
        self.tuple.resize(scope.len(), 0);
        self.entries.clear();
        loop {
            for (&variable, &state) in scope.iter().zip(&self.tuple) {
                self.states[variable] = state;
            }
            self.entries.push(guest.at(domains, &self.states));
            if !advance(&mut self.tuple, |position| domains[scope[position]]) {
                break;
            }
        }
        let table = network.graph.dense_mut(network.graph.table_index(host));
        for (total, &entry) in table.iter_mut().zip(&self.entries) {
            *total = sum(*total, entry);
        }
    }
}

fn size(network: &Network, factor: usize) -> usize {
    nmrf_core::table_size(network.domains(), network.graph.scope(factor))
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
