//! Variables that must take different values: each table only forbids or penalises pairs of states,
//! and the states that clash fall into cliques, one for each value.

use nmrf_core::{Meter, Network, Weight, is_forbidden};
use nmrf_graph::{Graph, components};

use super::{Link, MatchingModel, Node};

/// What one table forbids or penalises.
struct Clashes {
    /// The pairs of states, or `None` for all pairs of equal ones.
    pairs: Option<Vec<[usize; 2]>>,
    /// The score of the other entries, and the best score of a clash.
    plain: Weight,
    mildest: Weight,
}

pub(super) fn recognize(network: &Network, meter: &mut Meter<'_>) -> Option<MatchingModel> {
    let (graph, variables) = (&network.graph, network.variable_count());
    (graph.slot_variables().len() == 2 * graph.factor_count()).then_some(())?;
    // With two states each, the clashes are a plain conflict graph, and may be very many.
    (network.unaries().len() > 2 * variables).then_some(())?;
    let mut tables = rustc_hash::FxHashMap::default();
    let (mut constant, mut penalty) = (network.constant, Weight::MAX);
    for factor in 0..graph.factor_count() {
        let table = match tables.entry(graph.table_index(factor)) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            unknown => unknown.or_insert(Clashes::of(network, factor, meter)?),
        };
        constant += table.plain;
        if !is_forbidden(table.mildest) {
            penalty = penalty.min(table.plain - table.mildest);
        }
    }
    let is_diagonal = tables.values().all(|table| table.pairs.is_none());
    let complete = variables * variables.saturating_sub(1) / 2;
    (graph.factor_count() > 0 && (!is_diagonal || graph.factor_count() >= complete))
        .then_some(())?;
    let scopes =
        (0..graph.factor_count()).map(|factor| (graph.scope(factor)[0], graph.scope(factor)[1]));
    let values = if is_diagonal {
        // A pair may have several tables, as when it is written both ways round.
        (Graph::from_edges(variables, scopes).edge_count() == complete).then_some(())?;
        (0..variables).flat_map(|variable| 0..network.domains()[variable]).collect()
    } else {
        cliques(network, |factor| tables[&graph.table_index(factor)].pairs.as_deref(), meter)?
    };
    let count = values.iter().max()? + 1;
    (count >= variables || penalty == Weight::MAX).then_some(())?;
    let links = (0..variables).flat_map(|variable| {
        let values = &values[network.states(variable)];
        network.live_states(variable).map(move |state| {
            let gain = network.unary(variable)[state];
            Link::new([variable, variables + values[state]], gain, [(variable, state); 2])
        })
    });
    let nodes =
        (0..variables + count).map(|node| Node { capacity: 1, must_be_full: node < variables });
    Some(MatchingModel {
        nodes: nodes.collect(),
        links: links.collect(),
        defaults: vec![0; variables],
        constant,
        penalty: (penalty < Weight::MAX).then_some(penalty),
    })
}

/// The value of each state, if all states that are linked by clashes clash with one another.
fn cliques<'a>(
    network: &Network,
    pairs: impl Fn(usize) -> Option<&'a [[usize; 2]]>,
    meter: &mut Meter<'_>,
) -> Option<Vec<usize>> {
    let mut edges = Vec::new();
    for factor in 0..network.graph.factor_count() {
        let [rows, columns] = [0, 1].map(|at| network.states(network.graph.scope(factor)[at]));
        let before = edges.len();
        match pairs(factor) {
            Some(pairs) => {
                edges.extend(pairs.iter().map(|[a, b]| (rows.start + a, columns.start + b)))
            }
            None => edges.extend(rows.zip(columns)),
        }
        meter.tick(edges.len() - before).ok()?;
        if 32 * edges.len() > meter.room() {
            return None;
        }
    }
    let clashes = Graph::from_edges(network.unaries().len(), edges.iter().copied());
    let mut values = vec![0; clashes.vertex_count()];
    for (value, states) in components(&clashes).iter().enumerate() {
        states.iter().all(|&state| clashes.degree(state) + 1 == states.len()).then_some(())?;
        states.iter().for_each(|&state| values[state] = value);
    }
    Some(values)
}

impl Clashes {
    /// `None` if a state clashes with two of the other variable.
    fn of(network: &Network, factor: usize, meter: &mut Meter<'_>) -> Option<Self> {
        let factor = network.graph.factor(factor);
        let [height, width] = [0, 1].map(|at| network.domains()[factor.scope[at]]);
        let most = height.min(width);
        if let Some([same, different]) = factor.table.as_potts() {
            let clashes = Self { pairs: None, plain: different, mildest: same };
            return (same < different && !is_forbidden(different)).then_some(clashes);
        }
        let plain;
        let listed: Vec<([usize; 2], Weight)>;
        if let Some(entries) = factor.table.as_dense() {
            plain = entries[..entries.len().min(2)].iter().copied().max()?;
            let others = entries.iter().enumerate().filter(|&(_, &entry)| entry != plain);
            listed = others
                .map(|(at, &entry)| ([at / width, at % width], entry))
                .take(most + 1)
                .collect();
        } else {
            let exceptions = factor.exceptions(network.domains())?;
            plain = exceptions.default;
            let others = exceptions.iter().filter(|&(_, entry)| entry != plain);
            listed =
                others.map(|(pair, entry)| ([pair[0], pair[1]], entry)).take(most + 1).collect();
        }
        let mildest = listed.iter().map(|&(_, entry)| entry).max()?;
        if listed.len() > most || mildest >= plain || is_forbidden(plain) {
            return None;
        }
        meter.tick(listed.len()).ok()?;
        let pairs = Vec::from_iter(listed.into_iter().map(|(pair, _)| pair));
        let is_diagonal = pairs.len() == most && pairs.iter().all(|[a, b]| a == b);
        Some(Self { pairs: (!is_diagonal).then_some(pairs), plain, mildest })
    }
}
