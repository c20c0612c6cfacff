//! Rebuilds a network without its dropped states and its fixed variables.

use nmrf_core::{
    FORBIDDEN, Factor, FactorGraph, Log, Meter, Network, Scopes, TableBuffer, TableView, Weight,
    is_forbidden, sum,
};

use crate::Lift;
use crate::lift::{Record, Restriction};

/// Copies of tables that cannot be cut down in place may always take this many entries in all.
const FREE_COPIES: usize = 1 << 20;

/// Removes the dropped states, and the variables that have one state left. Keeps every solution.
///
/// Tables are cut down in place. Dropped states stay, still forbidden, if removing them would mean
/// expanding much more of the shared and Potts tables than the network holds already.
pub fn restrict(mut network: Network, lift: &mut Lift, log: Option<&mut Log>) -> Network {
    normalize_unaries(&mut network);
    let uses = network.graph.table_uses();
    let mut restriction = kept_states(&network, true);
    let is_compact = copied_entries(&network.graph, &uses, &restriction)
        <= FREE_COPIES.max(network.graph.stored_entries());
    if !is_compact {
        restriction = kept_states(&network, false);
    }
    if restriction.states.len() == network.unaries().len() && !network.domains().contains(&1) {
        return network;
    }
    let remaining =
        (0..network.variable_count()).filter(|&variable| restriction.kept(variable).len() > 1);
    let mut graph = std::mem::take(&mut network.graph);
    let (old_domains, scopes) =
        graph.detach(remaining.map(|variable| restriction.kept(variable).len()).collect());
    let mut reduced = Network::new(graph, network.constant);
    let mut index = Vec::with_capacity(old_domains.len());
    let mut next = 0;
    for variable in 0..old_domains.len() {
        index.push(next);
        if let kept @ [_, _, ..] = restriction.kept(variable) {
            reduced
                .add_unary(next, kept.iter().map(|&state| network.unary(variable)[state as usize]));
            next += 1;
        }
    }
    let cutter =
        Cutter { restriction: &restriction, old_domains: &old_domains, uses: &uses, index: &index };
    let amounts = cutter.cut_all(&scopes, &mut reduced);
    if let Some(log) = log {
        log.restrict(is_compact, amounts);
    }
    normalize_unaries(&mut reduced);
    lift.push(Record::Restriction(restriction));
    reduced
}

/// [`restrict`] with the meter's log, and with its work counted. It cannot be cut short.
pub(crate) fn restrict_metered(
    network: Network,
    lift: &mut Lift,
    meter: &mut Meter<'_>,
) -> Network {
    meter.count(network.unaries().len() + network.graph.slot_variables().len());
    restrict(network, lift, meter.log())
}

fn normalize_unaries(network: &mut Network) {
    for variable in 0..network.variable_count() {
        network.normalize_unary(variable);
    }
}

/// With `compact` false, a variable keeps all its states unless it has only one left.
fn kept_states(network: &Network, compact: bool) -> Restriction {
    let mut restriction =
        Restriction { states: Vec::with_capacity(network.unaries().len()), starts: vec![0] };
    for variable in 0..network.variable_count() {
        let live = network.live_states(variable).map(|state| state as u32);
        match live.clone().take(2).count() {
            // The constant is forbidden by now, so any state will do.
            0 => restriction.states.push(0),
            2 if !compact => restriction.states.extend(0..network.domains()[variable] as u32),
            _ => restriction.states.extend(live),
        }
        restriction.starts.push(restriction.states.len() as u32);
    }
    restriction
}

/// The entries that cutting the tables down would add to those that are stored.
fn copied_entries(graph: &FactorGraph<Weight>, uses: &[u32], restriction: &Restriction) -> usize {
    let mut copied = 0_usize;
    for (index, factor) in graph.factors().enumerate() {
        let is_shared = uses[graph.table_index(index)] > 1;
        if !is_shared && factor.table.as_dense().is_some() {
            continue;
        }
        let kept = factor.scope.iter().map(|&variable| restriction.kept(variable).len());
        let is_untouched =
            kept.clone().eq(factor.scope.iter().map(|&variable| graph.domains()[variable]));
        if is_untouched || kept.clone().filter(|&states| states > 1).count() < 2 {
            continue;
        }
        let size = factor.restricted_size(kept.fold(1, usize::saturating_mul));
        if is_shared || size > factor.table.stored_size() {
            copied = copied.saturating_add(size);
        }
    }
    copied
}

/// Cuts tables down to the kept states.
struct Cutter<'a> {
    restriction: &'a Restriction,
    old_domains: &'a [usize],
    /// How many factors have each table.
    uses: &'a [u32],
    /// The new number of each variable that stays.
    index: &'a [usize],
}

impl Cutter<'_> {
    /// Adds what is left of the old factors to `reduced`, which still holds their tables. Returns
    /// what each cut table with two variables or more gave to the constant, or `None` if it went.
    fn cut_all(&self, scopes: &Scopes, reduced: &mut Network) -> Vec<Option<Weight>> {
        let kept = |variable: usize| self.restriction.kept(variable);
        let mut buffer = TableBuffer::default();
        let mut scope = Vec::new();
        let mut amounts = Vec::new();
        for (old_scope, table) in scopes.iter() {
            let staying = old_scope.iter().filter(|&&old| kept(old).len() > 1);
            scope.clear();
            scope.extend(staying.map(|&old| self.index[old]));
            let is_untouched =
                old_scope.iter().all(|&old| kept(old).len() == self.old_domains[old]);
            if is_untouched && scope.len() == old_scope.len() {
                reduced.graph.push_factor(scope.iter().copied(), table);
                continue;
            }
            let factor = Factor { scope: old_scope, table: reduced.graph.table(table) };
            let is_reusable = self.uses[table] == 1 && factor.table.as_dense().is_some();
            let cut = factor.restrict(self.old_domains, kept, &mut buffer);
            match (&scope[..], cut.as_dense()) {
                ([], Some(entries)) => reduced.constant = sum(reduced.constant, entries[0]),
                (&[variable], Some(entries)) => {
                    reduced.add_unary(variable, entries.iter().copied())
                }
                (_, Some(entries)) => {
                    amounts.push(add_dense(reduced, &scope, entries, is_reusable.then_some(table)));
                }
                (_, None) => amounts.push(add_compact(reduced, &scope, cut)),
            }
        }
        amounts
    }
}

/// Gives the best of `entries` to the constant, and adds a factor for the rest, in the room of the
/// `reusable` table if there is one. Returns that best, or `None` if there is no rest.
fn add_dense(
    network: &mut Network,
    scope: &[usize],
    entries: &[Weight],
    reusable: Option<usize>,
) -> Option<Weight> {
    let best = entries.iter().copied().fold(FORBIDDEN, Weight::max);
    network.constant = sum(network.constant, best);
    if is_forbidden(best) || entries.iter().all(|&entry| entry == best) {
        return None;
    }
    let rest = entries.iter().map(|&entry| if entry == FORBIDDEN { entry } else { entry - best });
    let table = match reusable {
        Some(table) => {
            network.graph.shorten(table, entries.len());
            for (stored, entry) in network.graph.dense_mut(table).iter_mut().zip(rest) {
                *stored = entry;
            }
            table
        }
        None => network.graph.push_dense(|stored| stored.extend(rest)),
    };
    network.graph.push_factor(scope.iter().copied(), table);
    Some(best)
}

/// Like [`add_dense`], for a table whose best score may belong to no tuple, and so stays in it.
fn add_compact(
    network: &mut Network,
    scope: &[usize],
    table: TableView<'_, Weight>,
) -> Option<Weight> {
    if let Some([least, best]) = table.allowed_range()
        && least == best
        && !table.forbids_any()
    {
        // Such is a clause that a fixed variable satisfies.
        network.constant = sum(network.constant, best);
        return None;
    }
    let table = network.graph.push_table(table);
    network.graph.push_factor(scope.iter().copied(), table);
    Some(0)
}
