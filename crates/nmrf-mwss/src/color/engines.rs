//! The engines that take turns on one connected graph, for fewer colours and a higher bound.
//!
//! A colouring scores minus its number of colours.

use std::sync::{Arc, Mutex};

use nmrf_core::{Meter, Stage, Stopped, Weight};
use nmrf_graph::Graph;
use nmrf_search::{Bid, Engine, Findings, Listener, Method, Role, Row, Search};

use super::classes;
use super::dsatur::Dsatur;
use super::greedy::{self, count};
use super::stripping::Stripping;
use super::tabu::Tabu;
use crate::clique::CliqueSearch;

/// Bytes that the searches take for each vertex and colour.
const TABLE_BYTES: usize = 24;

/// A connected graph, and the largest clique that is known in it.
pub(super) struct Component {
    pub graph: Graph,
    pub clique: Arc<Mutex<Vec<usize>>>,
    /// The colours of its first colouring.
    pub colors: usize,
}

impl Component {
    /// The ticks of an engine's first turn.
    pub fn turn(&self, meter: &Meter<'_>) -> u64 {
        (64 * self.graph.work() as u64).max(2 * meter.tuning().graph_turn)
    }

    fn bid(&self, share: f64, bytes: usize, meter: &Meter<'_>) -> Bid {
        Bid::new(share, self.turn(meter), bytes)
    }

    fn table_bytes(&self) -> usize {
        TABLE_BYTES * self.graph.vertex_count() * self.colors
    }

    fn clique(&self) -> Vec<usize> {
        self.clique.lock().expect("another engine panicked").clone()
    }

    fn offer_clique(&self, members: &[usize], findings: &mut Findings) {
        let mut clique = self.clique.lock().expect("another engine panicked");
        if members.len() > clique.len() {
            *clique = members.to_vec();
        }
        findings.tighten(-(members.len() as Weight));
    }

    fn offer(&self, labels: &[usize], findings: &mut Findings) {
        let labels = greedy::recolor(&self.graph, labels, |label| label);
        findings.offer(-(count(&labels) as Weight), || labels);
    }
}

fn labels(findings: &Findings) -> &[usize] {
    findings
        .bracket
        .best
        .as_ref()
        .map(|(labels, _)| &labels[..])
        .expect("a greedy colouring comes first")
}

const fn row(name: &'static str, stage: Stage, role: Role) -> Row {
    Row { name, stage: Some(stage), role, proves: false }
}

/// Of two that are due together, the earlier goes first.
pub(super) const ENGINES: &[Method<Component>] = &[
    Method {
        row: row("perfect-classes", Stage::PerfectClass, Role::Gamble),
        bid: |component, meter| Ok(Bid::new(256.0, 64 * component.turn(meter), 0)),
        start: |component, _, _, _| Ok(Box::new(Classes(Arc::clone(component)))),
    },
    Method {
        row: row("cliques", Stage::Search, Role::Steady),
        bid: |component, meter| Ok(component.bid(3.0, 0, meter)),
        start: |component, _, _, meter| Ok(Box::new(Cliques::new(component, meter))),
    },
    Method {
        row: row("iterated-greedy", Stage::Greedy, Role::Heuristic),
        bid: |component, meter| {
            Ok(Bid { warmup: component.turn(meter) / 4, ..component.bid(0.25, 0, meter) })
        },
        start: |component, _, _, _| Ok(Box::new(IteratedGreedy(Arc::clone(component)))),
    },
    Method {
        row: row("tabu-search", Stage::LocalSearch, Role::Steady),
        bid: |component, meter| Ok(component.bid(0.5, component.table_bytes(), meter)),
        start: |component, _, _, meter| Ok(Box::new(TabuSearch::new(component, false, meter))),
    },
    Method {
        row: row("edge-weighting", Stage::LocalSearch, Role::Steady),
        bid: |component, meter| {
            let weights = size_of::<i32>() * component.graph.work();
            Ok(component.bid(0.5, component.table_bytes() + weights, meter))
        },
        start: |component, _, _, meter| Ok(Box::new(TabuSearch::new(component, true, meter))),
    },
    Method {
        row: row("dsatur", Stage::Search, Role::Search),
        bid: |component, meter| Ok(component.bid(1.0, component.table_bytes(), meter)),
        start: |component, findings, _, _| {
            let problem =
                Dsatur::new(component.graph.clone(), &component.clique(), count(labels(findings)));
            Ok(Box::new(Search::new(problem, findings.goal, findings.bracket.bound)))
        },
    },
];

/// The algorithms for classes of perfect graphs. They get one turn.
struct Classes(Arc<Component>);

impl Engine for Classes {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let graph = &self.0.graph;
        let Some(labels) = classes::color(graph, meter) else { return false };
        self.0.offer(&labels, findings);
        // Down the colours of a comparability graph runs a longest chain, which spares the search for a clique.
        if let Some(top) = (0..labels.len()).max_by_key(|&vertex| labels[vertex])
            && let Ok(members) = graph.grow_clique(top, |vertex| labels[vertex], meter)
        {
            self.0.offer_clique(&members, findings);
        }
        false
    }
}

/// Finds a largest clique, and then a colouring of that size if the graph is perfect.
struct Cliques {
    component: Arc<Component>,
    search: CliqueSearch,
    cliques: Findings,
    stripping: Option<Stripping>,
}

impl Cliques {
    fn new(component: &Arc<Component>, meter: &mut Meter<'_>) -> Self {
        let (search, mut cliques) =
            meter.unrouted(|meter| CliqueSearch::largest(&component.graph, meter));
        let known = component.clique();
        cliques.offer(known.len() as Weight, || known);
        Self { component: Arc::clone(component), search, cliques, stripping: None }
    }
}

impl Engine for Cliques {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let Self { component, search, cliques, stripping } = self;
        if !cliques.is_settled() {
            meter.unrouted(|meter| search.advance(cliques, meter, &|_, _| {}));
            if let Some((members, _)) = &cliques.bracket.best {
                component.offer_clique(members, findings);
            }
        }
        if !cliques.is_settled() || findings.is_settled() {
            return true;
        }
        let graph = &component.graph;
        let stripping = stripping
            .get_or_insert_with(|| Stripping::new(graph.vertex_count(), component.clique()));
        if let Some(labels) = stripping.run(graph, meter) {
            component.offer(&labels, findings);
        }
        meter.is_stopped()
    }
}

struct IteratedGreedy(Arc<Component>);

impl Engine for IteratedGreedy {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let enough = -findings.bracket.bound as usize;
        let labels = greedy::iterate(&self.0.graph, labels(findings).to_vec(), enough, meter);
        self.0.offer(&labels, findings);
        true
    }
}

struct TabuSearch {
    component: Arc<Component>,
    /// The search for one colour fewer, and the score of the colouring that it began with.
    tabu: Option<(Tabu, Option<Weight>)>,
    /// The steps without a gain after which it starts afresh. They grow each time.
    patience: u64,
    learns: bool,
}

impl TabuSearch {
    fn new(component: &Arc<Component>, learns: bool, meter: &Meter<'_>) -> Self {
        let patience = meter.tuning().tabu_patience * component.graph.vertex_count() as u64;
        Self { component: Arc::clone(component), tabu: None, patience, learns }
    }
}

impl Engine for TabuSearch {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        let graph = &self.component.graph;
        while !findings.is_settled() {
            let value = findings.bracket.value();
            self.tabu.take_if(|(_, start)| *start != value);
            let (tabu, _) = self.tabu.get_or_insert_with(|| {
                let start = greedy::shuffled(graph, labels(findings), meter);
                (Tabu::new(graph, &start, self.learns, meter), value)
            });
            match tabu.run(graph, self.patience, meter) {
                Ok(Some(labels)) => self.component.offer(&labels, findings),
                Ok(None) => {
                    (self.tabu, self.patience) = (None, self.patience + self.patience / 16 + 1)
                }
                Err(Stopped) => break,
            }
        }
        true
    }
}
