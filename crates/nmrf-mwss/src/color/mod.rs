//! Colourings with the fewest colours, and covers by the fewest cliques.

mod classes;
mod cover;
mod dsatur;
mod greedy;
mod stripping;
mod tabu;
#[cfg(test)]
mod tests;

use nmrf_core::{Budget, Goal, Meter, Progress, Status, Weight};
use nmrf_graph::{Graph, bipartition, components, degeneracy_order};
use nmrf_search::Search;

use crate::answer::set_of;
use crate::clique::search_cliques;
pub use cover::clique_cover;
use dsatur::Dsatur;
use greedy::{UNCOLORED, count, first_fit};
use stripping::Stripping;
use tabu::Tabu;

/// Bytes that the searches take for each vertex and colour.
const TABLE_BYTES: usize = 24;

/// A partition of the vertices into stable sets or into cliques, and how far from least it may be.
///
/// It reads like an [`Outcome`](crate::Outcome), but is a minimum, and always has a solution.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Partition {
    labels: Vec<usize>,
    bound: usize,
    witness: Vec<usize>,
}

impl Partition {
    /// The class of each vertex, from 0 and with no number left out.
    pub fn solution(&self) -> &[usize] {
        &self.labels
    }

    /// The number of classes.
    pub fn value(&self) -> usize {
        count(&self.labels)
    }

    /// No partition has fewer classes.
    pub fn bound(&self) -> usize {
        self.bound
    }

    /// Vertices, in ascending order, no two of which can share a class: a clique for a colouring, and
    /// a stable set for a cover. On a perfect graph, given time, there is one for each class.
    pub fn witness(&self) -> &[usize] {
        &self.witness
    }

    /// `Optimal` if the bound meets the value, and otherwise `Feasible`.
    pub fn status(&self) -> Status {
        if self.bound == self.value() { Status::Optimal } else { Status::Feasible }
    }
}

/// A colouring with the fewest colours.
///
/// Perfect graphs take polynomial time: by the algorithm of their class, or else by the method of
/// Grötschel, Lovász and Schrijver. Beside that, a tabu search lowers the count and an exact search
/// raises the bound.
pub fn color(graph: &Graph, budget: &Budget) -> Partition {
    let report = |count: usize, bound: usize| {
        budget.report(Progress { value: Some(count as f64), bound: bound as f64 });
    };
    color_metered(graph, &mut budget.meter(), &report)
}

fn color_metered(graph: &Graph, meter: &mut Meter<'_>, report: &dyn Fn(usize, usize)) -> Partition {
    let mut order = degeneracy_order(graph);
    order.reverse();
    let mut labels = first_fit(graph, &order, Vec::new());
    let mut clique = Clique::default();
    clique.improve(graph, 256 * size(graph) + (1 << 22), meter);
    let (mut bound, mut witness) = (clique.members.len(), clique.members);
    if bound == 2 && bipartition(graph).is_err() {
        bound = 3;
    }
    if bound < count(&labels) {
        let core = &order[..core_size(graph, &order, bound)];
        let mut parts = parts_of(graph, core, &labels);
        while let Some(part) = parts.iter_mut().max_by_key(|part| part.count)
            && part.count > bound
            && !meter.is_stopped()
        {
            report(part.count, bound);
            bound = bound.max(part.take_turn(bound, meter));
            if part.clique.members.len() > witness.len() {
                witness = part.clique.members.iter().map(|&at| part.vertices[at]).collect();
            }
        }
        labels.fill(UNCOLORED);
        for part in &parts {
            part.vertices.iter().zip(&part.labels).for_each(|(&v, &label)| labels[v] = label);
        }
        labels = first_fit(graph, &order[core.len()..], labels);
    }
    if !clique.is_proved && witness.len() < bound {
        // The search for a colouring has ended before that for a clique, which may prove the same.
        let mut last = Clique { members: witness, is_proved: false };
        last.improve(graph, u64::MAX, meter);
        witness = last.members;
    }
    witness.sort_unstable();
    Partition { labels, bound, witness }
}

fn size(graph: &Graph) -> u64 {
    (graph.vertex_count() + 2 * graph.edge_count()) as u64
}

/// How many of `order` to colour first, so that each later one sees fewer than `colors` before it.
fn core_size(graph: &Graph, order: &[usize], colors: usize) -> usize {
    let mut is_later = vec![false; order.len()];
    let is_crowded = |&vertex: &usize| {
        is_later[vertex] = true;
        graph.neighbors(vertex).filter(|&other| !is_later[other]).count() >= colors
    };
    order.iter().rposition(is_crowded).map_or(0, |last| last + 1)
}

fn parts_of(graph: &Graph, core: &[usize], labels: &[usize]) -> Vec<Part> {
    let part = |piece: Vec<usize>| {
        let vertices: Vec<usize> = piece.into_iter().map(|at| core[at]).collect();
        let labels: Vec<usize> = vertices.iter().map(|&vertex| labels[vertex]).collect();
        Part {
            graph: graph.induced(&vertices),
            count: count(&labels),
            vertices,
            labels,
            clique: Clique::default(),
            effort: 0,
            tabu: None,
            exact: None,
            stripping: None,
        }
    };
    components(&graph.induced(core)).into_iter().map(part).collect()
}

/// The largest clique known.
#[derive(Default)]
struct Clique {
    members: Vec<usize>,
    is_proved: bool,
}

impl Clique {
    fn improve(&mut self, graph: &Graph, effort: u64, meter: &mut Meter<'_>) {
        if !self.is_proved {
            let (ones, goal) = (vec![1; graph.vertex_count()], self.members.len() as Weight);
            let found = meter
                .limited(effort, |meter| search_cliques(graph, &ones, Goal::exact(goal), meter));
            self.is_proved = found.value().unwrap_or(goal) == found.bound;
            if found.best.is_some() {
                self.members = set_of(found);
            }
        }
    }
}

/// A component of the core, and the work on it.
struct Part {
    vertices: Vec<usize>,
    graph: Graph,
    labels: Vec<usize>,
    count: usize,
    clique: Clique,
    /// The work that each method got in the last turn.
    effort: u64,
    tabu: Option<Tabu>,
    exact: Option<Search<Dsatur>>,
    stripping: Option<Stripping>,
}

impl Part {
    /// Runs each method with twice the last effort, and returns a bound. `enough` colours will do.
    fn take_turn(&mut self, mut enough: usize, meter: &mut Meter<'_>) -> usize {
        let is_first = self.effort == 0;
        self.effort = self.effort.saturating_mul(2).max(64 * size(&self.graph)).max(1 << 18);
        self.clique.improve(&self.graph, self.effort.saturating_mul(2), meter);
        enough = enough.max(self.clique.members.len());
        if is_first && self.count > enough {
            let effort = self.effort.saturating_mul(64);
            let found = meter.limited(effort, |meter| classes::color(&self.graph, meter));
            found.into_iter().for_each(|labels| self.offer(labels));
        }
        let table = self.labels.len() * self.count * TABLE_BYTES;
        let has_room = table * meter.threads() <= meter.budget().memory();
        meter.limited(self.effort, |meter| self.improve(enough, has_room, meter));
        if self.count > enough && self.clique.is_proved {
            let stripping = self.stripping.get_or_insert_with(|| {
                Stripping::new(self.labels.len(), self.clique.members.clone())
            });
            let effort = self.effort.saturating_mul(4);
            let found = meter.limited(effort, |meter| stripping.run(&self.graph, meter));
            found.into_iter().for_each(|labels| self.offer(labels));
        }
        if self.count > enough && has_room {
            enough = enough.max(meter.limited(self.effort, |meter| self.search(enough, meter)));
        }
        enough
    }

    fn offer(&mut self, labels: Vec<usize>) {
        let labels = greedy::recolor(&self.graph, &labels, |label| label);
        if count(&labels) < self.count {
            (self.count, self.labels, self.tabu) = (count(&labels), labels, None);
        }
    }

    /// Looks for better colourings until there are only `enough` colours or the meter stops.
    fn improve(&mut self, enough: usize, has_room: bool, meter: &mut Meter<'_>) {
        let labels = meter.limited(self.effort / 4, |meter| {
            greedy::iterate(&self.graph, self.labels.clone(), enough, meter)
        });
        self.offer(labels);
        while has_room && self.count > enough {
            let tabu = self.tabu.get_or_insert_with(|| Tabu::new(&self.graph, &self.labels, meter));
            let Ok(labels) = tabu.run(&self.graph, meter) else { return };
            self.offer(labels);
        }
    }

    /// Goes on with the exact search, and returns its bound.
    fn search(&mut self, enough: usize, meter: &mut Meter<'_>) -> usize {
        let search = self.exact.get_or_insert_with(|| {
            let problem = Dsatur::new(self.graph.clone(), &self.clique.members, self.count);
            Search::new(problem, Goal::exact(-(self.count as Weight)), -(enough as Weight))
        });
        search.raise(-(self.count as Weight));
        search.run(meter, &|_, _| {});
        let found = search.bracket().clone();
        found.best.into_iter().for_each(|(labels, _)| self.offer(labels));
        -found.bound as usize
    }
}
