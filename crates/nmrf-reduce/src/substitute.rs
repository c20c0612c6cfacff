//! Where a factor makes one variable a function of another, the other can stand for it everywhere else.
//! That leaves it a leaf, which elimination removes.
//!
//! # References
//!
//! Zhang, Yap, Li and Marisetti, "Efficient algorithms for functional constraints".

use nmrf_core::{Incidence, Meter, Network, TableView, advance, is_forbidden, table_size};

/// Substitutes for variables that another of no more states determines. Keeps every allowed score.
///
/// No table grows, and it stops once it has written twice the entries that the network holds.
pub fn substitute_functional(network: &mut Network, meter: &mut Meter<'_>) {
    let mut incidence = None;
    let mut roles = vec![Role::Free; network.variable_count()];
    // What has become of each factor. A replaced one has a successor further on.
    let mut successors = Vec::from_iter(0..network.graph.factor_count());
    let mut is_replaced = vec![false; successors.len()];
    let most_entries = (1 << 16) + 3 * network.graph.stored_entries();
    for link in 0..successors.len() {
        let &[first, second] = network.graph.scope(link) else { continue };
        if is_replaced[link] || roles[first] == Role::Target || roles[second] == Role::Target {
            continue;
        }
        if meter.tick(1).is_err() {
            break;
        }
        let directions = [[first, second], [second, first]].into_iter().enumerate();
        let mut directions = directions.filter(|&(_, [_, target])| roles[target] == Role::Free);
        let found = directions
            .find_map(|(position, ends)| Some((ends, function(network, link, position, meter)?)));
        let Some(([source, target], images)) = found else { continue };

        let slots = incidence.get_or_insert_with(|| Incidence::new(&network.graph)).of(target);
        let others = slots.iter().map(|slot| slot.factor()).filter(|&factor| factor != link);
        let sizes = others
            .clone()
            .map(|factor| table_size(network.domains(), network.graph.scope(successors[factor])));
        if sizes.fold(network.graph.stored_entries(), usize::saturating_add) > most_entries {
            // A hub would be summed up again for each of its links.
            roles[target] = Role::Kept;
            continue;
        }
        (roles[source], roles[target]) = (Role::Kept, Role::Target);
        for factor in others {
            meter.count(8 * network.factor_work(successors[factor]));
            is_replaced[successors[factor]] = true;
            successors[factor] = rewrite(network, successors[factor], [source, target], &images);
            is_replaced.resize(network.graph.factor_count(), false);
        }
    }
    if is_replaced.contains(&true) {
        network.graph.retain_factors(|factor| !is_replaced[factor]);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Free,
    /// It stands for another variable, or has too many entries to be replaced.
    Kept,
    /// Another variable stands for it.
    Target,
}

/// For each state at `position` of a pair, the one state of the other variable that it allows, if any.
fn function(
    network: &Network,
    factor: usize,
    position: usize,
    meter: &mut Meter<'_>,
) -> Option<Vec<usize>> {
    let (view, domains) = (network.graph.factor(factor), network.domains());
    let [sources, targets] = [position, 1 - position].map(|at| domains[view.scope[at]]);
    let is_quick = view.table.as_dense().is_some()
        || sources * targets <= meter.tuning().largest_functional_table;
    if sources > targets || !is_quick {
        return None;
    }
    let mut images = Vec::new();
    for state in 0..sources {
        let entry =
            |image: usize| view.entry(domains, |at| if at == position { state } else { image });
        let mut allowed = (0..targets).filter(|&image| !is_forbidden(entry(image)));
        let image = allowed.next().unwrap_or(0);
        if allowed.next().is_some() {
            return None;
        }
        meter.count(targets);
        images.push(image);
    }
    Some(images)
}

/// Adds the factor that has `source` in place of `target`, and returns its index. If that leaves one
/// variable, the pair stays, with entries that no longer depend on `target`.
fn rewrite(
    network: &mut Network,
    factor: usize,
    [source, target]: [usize; 2],
    images: &[usize],
) -> usize {
    let (view, domains) = (network.graph.factor(factor), network.domains());
    let stand_in = |variable: usize| if variable == target { source } else { variable };
    let mut scope = view.scope.to_vec();
    if !scope.contains(&source) {
        scope = scope.into_iter().map(stand_in).collect();
    } else if scope.len() > 2 {
        scope.retain(|&variable| variable != target);
    }
    let place = |&old: &usize| scope.iter().position(|&new| new == stand_in(old));
    let places = Vec::from_iter(view.scope.iter().flat_map(place));
    let (mut tuple, mut entries) = (vec![0; scope.len()], Vec::new());
    loop {
        let state = |at: usize| match tuple[places[at]] {
            state if view.scope[at] == target => images[state],
            state => state,
        };
        entries.push(view.entry(domains, state));
        if !advance(&mut tuple, |at| domains[scope[at]]) {
            break;
        }
    }
    let table = network.graph.push_table(TableView::Dense(&entries));
    network.graph.push_factor(scope, table)
}
