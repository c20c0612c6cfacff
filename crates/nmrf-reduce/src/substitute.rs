//! Where a factor makes one variable a function of another, the other can stand for it everywhere else.
//! That leaves it a leaf, which elimination removes.
//!
//! # References
//!
//! Zhang, Yap, Li and Marisetti, "Efficient algorithms for functional constraints".

use nmrf_core::{Incidence, Meter, Network, TableView, advance, is_forbidden, table_size};

/// A table that is not dense is examined only up to this size, as each pair takes a search.
const LARGEST_SPARSE: usize = 1 << 12;

/// Substitutes for variables that another of no more states determines. Keeps every allowed score.
///
/// No table grows, and it stops once it has written twice the entries that the network holds.
pub fn substitute_functional(network: &mut Network, meter: &mut Meter<'_>) {
    let (mut incidence, mut is_source) = (None, vec![false; network.variable_count()]);
    let mut is_target = is_source.clone();
    // What has become of each factor. A replaced one has a successor further on.
    let mut successors = Vec::from_iter(0..network.graph.factor_count());
    let mut is_replaced = vec![false; successors.len()];
    let most_entries = (1 << 16) + 3 * network.graph.stored_entries();
    for link in 0..successors.len() {
        let &[first, second] = network.graph.scope(link) else { continue };
        if is_replaced[link] || is_target[first] || is_target[second] {
            continue;
        }
        let mut sources = [0, 1].into_iter().filter(|&own| !is_source[[second, first][own]]);
        let found = sources.find_map(|own| Some((own, function(network, link, own)?)));
        let Some((position, images)) = found else { continue };
        let [source, target] = if position == 0 { [first, second] } else { [second, first] };
        let slots = incidence.get_or_insert_with(|| Incidence::new(&network.graph)).of(target);
        let others =
            Vec::from_iter(slots.iter().map(|slot| slot.factor()).filter(|&own| own != link));
        let sizes = others
            .iter()
            .map(|&own| table_size(network.domains(), network.graph.scope(successors[own])));
        if sizes.fold(network.graph.stored_entries(), usize::saturating_add) <= most_entries {
            (is_source[source], is_target[target]) = (true, true);
            for factor in others {
                meter.count(8 * network.factor_work(successors[factor]));
                is_replaced[successors[factor]] = true;
                successors[factor] =
                    rewrite(network, successors[factor], [source, target], &images);
                is_replaced.resize(network.graph.factor_count(), false);
            }
        }
    }
    if is_replaced.contains(&true) {
        network.graph.retain_factors(|factor| !is_replaced[factor]);
    }
}

/// For each state at `position` of a pair, the one state of the other variable that it allows, if any.
fn function(network: &Network, factor: usize, position: usize) -> Option<Vec<usize>> {
    let (view, domains) = (network.graph.factor(factor), network.domains());
    let [own, other] = [position, 1 - position].map(|at| domains[view.scope[at]]);
    let is_quick = matches!(view.table, TableView::Dense(_)) || own * other <= LARGEST_SPARSE;
    (own <= other && is_quick).then_some(())?;
    let image = |state: usize| {
        let entry =
            |image: usize| view.entry(domains, |at| if at == position { state } else { image });
        let mut allowed = (0..other).filter(|&image| !is_forbidden(entry(image)));
        let image = allowed.next().unwrap_or(0);
        allowed.next().is_none().then_some(image)
    };
    (0..own).map(image).collect()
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
    let mut scope = view.scope.to_vec();
    if !scope.contains(&source) {
        scope.iter_mut().filter(|own| **own == target).for_each(|own| *own = source);
    } else if scope.len() > 2 {
        scope.retain(|&own| own != target);
    }
    let place = |&own: &usize| {
        scope.iter().position(|&new| new == if own == target { source } else { own })
    };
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
