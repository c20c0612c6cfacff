//! The methods that take turns on one connected graph, for fewer colours and a higher bound.

use nmrf_core::{Goal, Meter, Weight};
use nmrf_graph::Graph;
use nmrf_search::Search;

use super::classes;
use super::dsatur::Dsatur;
use super::greedy::{self, count};
use super::stripping::Stripping;
use super::tabu::Tabu;
use crate::answer::set_of;
use crate::clique::search_cliques;

/// Bytes that the searches take for each vertex and colour.
const TABLE_BYTES: usize = 24;

/// The largest clique known.
#[derive(Default)]
pub(super) struct Clique {
    pub members: Vec<usize>,
    pub is_proved: bool,
}

impl Clique {
    pub fn improve(&mut self, graph: &Graph, effort: u64, meter: &mut Meter<'_>) {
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
pub(super) struct Part {
    pub vertices: Vec<usize>,
    graph: Graph,
    pub labels: Vec<usize>,
    pub count: usize,
    pub clique: Clique,
    /// The work that each method got in the last turn.
    pub effort: u64,
    tabu: Option<Tabu>,
    exact: Option<Search<Dsatur>>,
    stripping: Option<Stripping>,
}

impl Part {
    /// `graph` is that on `vertices`, and `labels` colour it.
    pub fn new(graph: Graph, vertices: Vec<usize>, labels: Vec<usize>) -> Self {
        Self {
            graph,
            count: count(&labels),
            vertices,
            labels,
            clique: Clique::default(),
            effort: 0,
            tabu: None,
            exact: None,
            stripping: None,
        }
    }

    /// Runs each method with twice the last effort, and returns a bound. `enough` colours will do.
    pub fn take_turn(&mut self, mut enough: usize, meter: &mut Meter<'_>) -> usize {
        let is_first = self.effort == 0;
        self.effort = self.effort.saturating_mul(2).max(64 * self.graph.work() as u64).max(1 << 18);
        if is_first {
            meter.limited(self.effort.saturating_mul(64), |meter| self.color_by_class(meter));
        }
        if self.count > enough {
            self.clique.improve(&self.graph, self.effort.saturating_mul(2), meter);
        }
        enough = enough.max(self.clique.members.len());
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

    /// Down the colours of a comparability graph runs a longest chain, which spares the search for a clique.
    fn color_by_class(&mut self, meter: &mut Meter<'_>) -> Option<()> {
        let labels = classes::color(&self.graph, meter)?;
        let top = (0..labels.len()).max_by_key(|&vertex| labels[vertex])?;
        let members = self.graph.grow_clique(top, |vertex| labels[vertex], meter);
        self.offer(labels);
        self.clique.members = members.ok()?;
        self.clique.is_proved = self.clique.members.len() == self.count;
        Some(())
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
