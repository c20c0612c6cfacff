//! Of the heaviest stable sets, one with the most vertices, when weights have no bits to spare for a count.

use nmrf_core::{Goal, Meter, Stopped, Weight};
use nmrf_graph::Graph;
use nmrf_search::{Evaluation, Problem, Search};

use crate::answer::set_of;
use crate::engines::{Decision, Nested};
use crate::search::{search, search_aloud};

/// The set, a bound on its weight, and whether both its weight and its size are proved.
pub(crate) fn most_vertices(
    graph: &Graph,
    weights: &[Weight],
    meter: &mut Meter<'_>,
) -> (Vec<usize>, Weight, bool) {
    let heaviest = search_aloud(graph, weights, Goal::exact(-1), meter, &|_, _| {});
    let (total, bound) = (heaviest.value().unwrap_or(0), heaviest.bound);
    let ties = Ties { graph, weights, total, decisions: Vec::new(), nested: Nested::default() };
    let mut search = Search::new(ties, Goal::exact(-1), weights.len() as Weight);
    let set = set_of(heaviest);
    search.offer(set.clone(), set.len() as Weight);
    search.run(meter, &|_, _| {});
    let is_proved = search.is_finished() && total == bound;
    (set_of(search.into_bracket()), bound, is_proved)
}

/// The stable sets that weigh `total`, scored by their size. Each node asks the solver for one, so
/// the nodes are polynomial in the number of ties.
#[derive(Clone)]
struct Ties<'a> {
    graph: &'a Graph,
    weights: &'a [Weight],
    total: Weight,
    decisions: Vec<Decision>,
    nested: Nested,
}

impl Ties<'_> {
    /// A heaviest set by `weights`, if one weighs more than `cutoff`.
    fn solve(
        &mut self,
        weights: &[Weight],
        cutoff: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Vec<usize>>, Stopped> {
        let solve = |meter: &mut Meter| search(self.graph, weights, Goal::exact(cutoff), meter);
        let found = self.nested.run(meter, solve);
        let is_proved = found.value().unwrap_or(cutoff) == found.bound;
        is_proved.then(|| found.best.map(|(set, _)| set)).ok_or(Stopped)
    }
}

impl Problem for Ties<'_> {
    type Decision = Decision;
    type Solution = Vec<usize>;

    fn push(&mut self, decision: Decision) {
        self.decisions.push(decision);
    }

    fn pop(&mut self) {
        self.decisions.pop();
    }

    fn evaluate(
        &mut self,
        threshold: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Evaluation<Self>, Stopped> {
        let (mut weights, mut taken, mut wanted) = (self.weights.to_vec(), Vec::new(), self.total);
        for &decision in &self.decisions {
            let (Decision::Take(vertex) | Decision::Drop(vertex)) = decision;
            let vertex = vertex as usize;
            if let Decision::Take(_) = decision {
                taken.push(vertex);
                wanted -= weights[vertex];
                self.graph.neighbors(vertex).for_each(|other| weights[other] = -1);
            }
            weights[vertex] = -1;
        }
        let Some(heaviest) = self.solve(&weights, wanted - 1, meter)? else {
            return Ok(Evaluation::Pruned);
        };
        let ones: Vec<Weight> = weights.iter().map(|&weight| (weight >= 0).into()).collect();
        let Some(largest) = self.solve(&ones, threshold - taken.len() as Weight, meter)? else {
            return Ok(Evaluation::Pruned);
        };
        // Once no weight is left to gain, the largest set is a tie too.
        let set = [&taken[..], if heaviest.is_empty() { &largest } else { &heaviest }].concat();
        let (size, bound) = (set.len() as Weight, (taken.len() + largest.len()) as Weight);
        Ok(match heaviest.first() {
            None => Evaluation::Solved(set, size),
            Some(&vertex) => {
                let children = Decision::both(vertex as u32);
                Evaluation::Open { bound, children, found: Some((set, size)) }
            }
        })
    }
}
