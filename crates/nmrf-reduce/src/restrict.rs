//! Rebuilds a network without its dropped states and its fixed variables.

use nmrf_core::{
    FORBIDDEN, Factor, FactorGraph, Log, Network, Scopes, Step, TableView, Weight, advance,
    is_forbidden, sum, table_size,
};

use crate::Lift;
use crate::lift::{Record, Restriction};

/// Copies of tables that cannot be cut down in place may always take this many entries in all.
const FREE_COPIES: usize = 1 << 20;
/// A Potts or sparse table this small is quicker as a dense one.
const SMALL_TABLE: usize = 16;

/// Removes the dropped states, and the variables that have one state left. Keeps every solution.
///
/// Tables are cut down in place. Dropped states stay, still forbidden, if removing them would mean
/// expanding much more of the shared and Potts tables than the network holds already.
pub fn restrict(mut network: Network, lift: &mut Lift, log: Option<&mut Log>) -> Network {
    (0..network.variable_count()).for_each(|variable| network.normalize_unary(variable));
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
    let mut cutter = Cutter::new(&restriction, &old_domains);
    cutter.cut_all(&scopes, &uses, &index, &mut reduced);
    if let Some(log) = log {
        log.step(Step::Restrict).indices([is_compact.into()]).numbers(cutter.amounts);
    }
    (0..reduced.variable_count()).for_each(|variable| reduced.normalize_unary(variable));
    lift.push(Record::Restriction(restriction));
    reduced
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

fn copied_entries(graph: &FactorGraph<Weight>, uses: &[u32], restriction: &Restriction) -> usize {
    let copied = |index: usize| {
        let (factor, table) = (graph.factor(index), graph.table_index(index));
        let kept = factor.scope.iter().map(|&variable| restriction.kept(variable).len());
        let untouched =
            kept.clone().eq(factor.scope.iter().map(|&variable| graph.domains()[variable]));
        match factor.table {
            TableView::Dense(_) | TableView::Sparse { .. } if uses[table] == 1 => 0,
            _ if untouched || kept.clone().filter(|&states| states > 1).count() < 2 => 0,
            TableView::Sparse { values, .. } => values.len(),
            _ => kept.product(),
        }
    };
    (0..graph.factor_count()).map(copied).sum()
}

/// Cuts tables down to the kept states.
struct Cutter<'a> {
    restriction: &'a Restriction,
    old_domains: &'a [usize],
    /// The new scope of the current factor.
    scope: Vec<usize>,
    entries: Vec<Weight>,
    tuples: Vec<usize>,
    counter: Vec<usize>,
    /// What each cut table gave to the constant, or 1 if nothing was left of it.
    amounts: Vec<Weight>,
}

impl<'a> Cutter<'a> {
    fn new(restriction: &'a Restriction, old_domains: &'a [usize]) -> Self {
        Self {
            restriction,
            old_domains,
            scope: Vec::new(),
            entries: Vec::new(),
            tuples: Vec::new(),
            counter: Vec::new(),
            amounts: Vec::new(),
        }
    }

    fn cut_all(&mut self, scopes: &Scopes, uses: &[u32], index: &[usize], reduced: &mut Network) {
        let restriction = self.restriction;
        for (old_scope, table) in scopes.iter() {
            self.scope.clear();
            self.scope.extend(
                old_scope
                    .iter()
                    .filter(|&&old| restriction.kept(old).len() > 1)
                    .map(|&old| index[old]),
            );
            let untouched =
                old_scope.iter().all(|&old| restriction.kept(old).len() == self.old_domains[old]);
            if untouched && self.scope.len() == old_scope.len() {
                reduced.graph.push_factor(self.scope.iter().copied(), table);
                continue;
            }
            let factor = Factor { scope: old_scope, table: reduced.graph.table(table) };
            let in_place = uses[table] == 1 && matches!(factor.table, TableView::Dense(_));
            let size = table_size(reduced.domains(), &self.scope);
            let table = match factor.table {
                TableView::Sparse { default, tuples, values }
                    if self.scope.len() > 1 && size > SMALL_TABLE.max(values.len()) =>
                {
                    self.cut_sparse(old_scope, tuples, values);
                    self.amounts.push(0);
                    let cut =
                        TableView::Sparse { default, tuples: &self.tuples, values: &self.entries };
                    reduced.graph.push_table(cut)
                }
                _ => {
                    self.cut_dense(factor);
                    match self.store_dense(in_place.then_some(table), reduced) {
                        Some(table) => table,
                        None => continue,
                    }
                }
            };
            reduced.graph.push_factor(self.scope.iter().copied(), table);
        }
    }

    /// Gives the entries to the constant, to a variable, or to the table that is returned.
    fn store_dense(&mut self, reusable: Option<usize>, reduced: &mut Network) -> Option<usize> {
        if let [variable] = self.scope[..] {
            reduced.add_unary(variable, self.entries.iter().copied());
            return None;
        }
        let best = self.entries.iter().copied().fold(FORBIDDEN, Weight::max);
        reduced.constant = sum(reduced.constant, best);
        let is_flat = is_forbidden(best) || self.entries.iter().all(|&entry| entry == best);
        if !self.scope.is_empty() {
            self.amounts.push(if is_flat { 1 } else { best });
        }
        if is_flat {
            return None;
        }
        self.entries
            .iter_mut()
            .filter(|entry| **entry != FORBIDDEN)
            .for_each(|entry| *entry -= best);
        let Some(table) = reusable else {
            return Some(reduced.graph.push_table(TableView::Dense(&self.entries)));
        };
        reduced.graph.shorten(table, self.entries.len());
        reduced.graph.stored_mut(table).copy_from_slice(&self.entries);
        Some(table)
    }

    fn cut_dense(&mut self, factor: Factor<'_, Weight>) {
        let (restriction, domains) = (self.restriction, self.old_domains);
        let (&last, others) = factor.scope.split_last().expect("a factor has variables");
        self.entries.clear();
        self.counter.clear();
        self.counter.resize(others.len(), 0);
        loop {
            let state = |position: usize| {
                restriction.kept(others[position])[self.counter[position]] as usize
            };
            let columns = restriction.kept(last).iter().map(|&column| column as usize);
            if let TableView::Dense(entries) = factor.table {
                let row = (0..others.len())
                    .fold(0, |row, position| row * domains[others[position]] + state(position));
                self.entries.extend(columns.map(|column| entries[row * domains[last] + column]));
            } else {
                let entry = |column| {
                    factor.entry(domains, |position| {
                        if position < others.len() { state(position) } else { column }
                    })
                };
                self.entries.extend(columns.map(entry));
            }
            if !advance(&mut self.counter, |position| restriction.kept(others[position]).len()) {
                return;
            }
        }
    }

    fn cut_sparse(&mut self, scope: &[usize], tuples: &[usize], values: &[Weight]) {
        self.entries.clear();
        self.tuples.clear();
        for (tuple, &value) in tuples.chunks_exact(scope.len()).zip(values) {
            let start = self.tuples.len();
            let survives = scope.iter().zip(tuple).all(|(&variable, &state)| {
                let kept = self.restriction.kept(variable);
                let found = kept.binary_search(&(state as u32)).ok();
                self.tuples.extend(found.filter(|_| kept.len() > 1));
                found.is_some()
            });
            if survives { self.entries.push(value) } else { self.tuples.truncate(start) }
        }
    }
}
