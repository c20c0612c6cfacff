//! The exact search of a sparse graph: each vertex is tried with only its neighbours in deeper cores,
//! which are few. A search that does not end soon takes turns with a local one.

use std::ops::Range;

use nmrf_core::{Bracket, Goal, Meter, Route, Stage, Stopped, Weight};
use nmrf_graph::{BitMatrix, Bits, Graph};
use nmrf_search::{Evaluation, Listener, Problem, Record, Search};

use super::extend;
use super::tabu::Tabu;
use crate::engines::{Nested, Standing, dense};
use crate::greedy::weight_of;
use crate::search;

/// The work that the exact search gets before the local one starts. Each later turn is twice as long.
const FIRST_TURN: u64 = 1 << 25;
/// The local search gets this many times less work: the first while it gains, and up to the second.
const LEAST_LAG: u64 = 4;
const MOST_LAG: u64 = 16;
/// The work that the bit-parallel search gets in a neighbourhood before the whole solver does.
const FIRST_ATTEMPT: u64 = 1 << 23;

/// The vertices of `graph` are numbered from the deepest core out.
pub(super) fn by_neighborhoods(
    graph: &Graph,
    weights: &[Weight],
    goal: Goal,
    route: &mut Route,
    meter: &mut Meter<'_>,
    listener: &Listener<'_>,
) -> Bracket<Vec<usize>> {
    let bounds = &color_bounds(graph, weights);
    let problem = Neighborhoods {
        graph,
        weights,
        bounds,
        step: goal.step(),
        ranges: vec![(0, weights.len() as u32)],
        slots: vec![0; weights.len()],
        nested: Nested::default(),
    };
    let mut search = Search::new(problem, goal, bounds.iter().copied().max().unwrap_or(0));
    let mut first = Vec::new();
    extend(graph, &mut first, |_| true);
    let value = weight_of(&first, weights);
    search.offer(first, value);
    let (mut tabu, mut turn, mut lag) = (None, FIRST_TURN, LEAST_LAG);
    loop {
        meter.limited(turn, |meter| search.run(meter, listener));
        route.visit(Stage::Search);
        if search.is_finished() || meter.is_stopped() {
            break;
        }
        let tabu = tabu.get_or_insert_with(|| Tabu::new(graph, weights, bounds));
        let known = search.bracket().value().unwrap_or(goal.cutoff());
        let found = meter.limited(turn / lag, |meter| tabu.improve(known, meter));
        lag = if found.is_some() { LEAST_LAG } else { MOST_LAG.min(2 * lag) };
        if let Some((clique, value)) = found {
            search.offer(clique, value);
            route.visit(Stage::LocalSearch);
        }
        turn = turn.saturating_mul(2);
    }
    search.into_bracket()
}

fn earlier(graph: &Graph, vertex: usize) -> &[u32] {
    let row = graph.row(vertex);
    &row[..row.partition_point(|&other| (other as usize) < vertex)]
}

/// For each vertex, a bound on the cliques that it is the last of: in a greedy colouring, they have at
/// most one vertex of each colour.
fn color_bounds(graph: &Graph, weights: &[Weight]) -> Vec<Weight> {
    let (mut colors, mut heaviest) = (Vec::<usize>::new(), vec![0; weights.len() + 1]);
    let bound = |vertex: usize| {
        let row = earlier(graph, vertex).iter().map(|&other| other as usize);
        row.clone().for_each(|v| heaviest[colors[v]] = weights[v].max(heaviest[colors[v]]));
        colors.push(heaviest.iter().take_while(|&&weight| weight > 0).count());
        weights[vertex] + row.map(|v| std::mem::take(&mut heaviest[colors[v]])).sum::<Weight>()
    };
    (0..weights.len()).map(bound).collect()
}

/// The cliques whose last vertex is in a range, which each decision halves.
#[derive(Clone)]
struct Neighborhoods<'a> {
    graph: &'a Graph,
    weights: &'a [Weight],
    bounds: &'a [Weight],
    step: Weight,
    ranges: Vec<(u32, u32)>,
    /// For each vertex, one more than its place in the current neighbourhood, or zero.
    slots: Vec<u32>,
    nested: Nested,
}

impl Neighborhoods<'_> {
    /// The pairs of `members` that are not adjacent.
    fn conflicts(&mut self, members: &[usize], meter: &mut Meter<'_>) -> BitMatrix {
        (1..).zip(members).for_each(|(slot, &vertex)| self.slots[vertex] = slot);
        let (mut edges, mut hits) = (BitMatrix::new(members.len()), vec![0; members.len() + 1]);
        for (at, &vertex) in members.iter().enumerate() {
            let (row, mut count) = (earlier(self.graph, vertex), 0);
            for &other in row {
                hits[count] = self.slots[other as usize] as usize;
                count += usize::from(hits[count] != 0);
            }
            for &slot in &hits[..count] {
                edges.row_mut(at).add(slot - 1);
                edges.row_mut(slot - 1).add(at);
            }
            meter.count(32 + row.len() + 4 * count);
        }
        members.iter().for_each(|&vertex| self.slots[vertex] = 0);
        edges.complement()
    }

    /// The heaviest clique among the earlier neighbours of `last`, if it weighs more than `cutoff`.
    fn solve(&mut self, last: usize, cutoff: Weight, meter: &mut Meter<'_>) -> Standing {
        let Self { graph, weights, .. } = *self;
        let members: Vec<usize> = earlier(graph, last).iter().map(|&v| v as usize).collect();
        let goal = Goal::exact(cutoff).with_step(self.step);
        let mut standing = Standing::new(goal, self.bounds[last] - weights[last]);
        let conflicts = (members.len() <= dense::LARGEST).then(|| self.conflicts(&members, meter));
        self.nested.run(meter, |meter| {
            if let Some(conflicts) = conflicts {
                let mut engine = dense::of_matrix(&conflicts, members.clone(), weights, &standing);
                meter.limited(FIRST_ATTEMPT, |meter| {
                    engine.advance(&mut standing, meter, &|_, _| {})
                });
            }
            if !standing.is_settled() && !meter.is_stopped() {
                let own: Vec<Weight> = members.iter().map(|&vertex| weights[vertex]).collect();
                let found =
                    search(&graph.induced(&members).complement(), &own, standing.goal, meter);
                standing.absorb(found.map(|set| set.into_iter().map(|at| members[at]).collect()));
            }
        });
        standing
    }
}

impl Problem for Neighborhoods<'_> {
    type Decision = (u32, u32);
    type Solution = Vec<usize>;

    fn push(&mut self, range: (u32, u32)) {
        self.ranges.push(range);
    }

    fn pop(&mut self) {
        self.ranges.pop();
    }

    fn evaluate(
        &mut self,
        threshold: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Evaluation<Self>, Stopped> {
        let (start, end) = self.ranges[self.ranges.len() - 1];
        let range: Range<usize> = start as usize..end as usize;
        meter.tick(range.len())?;
        let bound = self.bounds[range.clone()].iter().copied().max().unwrap_or(0);
        if bound <= threshold {
            return Ok(Evaluation::Pruned);
        }
        if range.len() > 1 {
            let children = [(start, start.midpoint(end)), (start.midpoint(end), end)];
            return Ok(Evaluation::Open { bound, children, found: None });
        }
        let own = self.weights[range.start];
        let Standing { mut set, value, bound, .. } =
            self.solve(range.start, threshold - own, meter);
        set.push(range.start);
        Ok(Evaluation::Unfinished { bound: own + bound, found: Some((set, own + value)) })
    }
}
