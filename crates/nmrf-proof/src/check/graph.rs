//! The reductions of a problem that is a weighted graph.
//!
//! An assignment that counts is a stable set. It scores a constant plus the weights of its vertices.
//! Leaving a vertex out keeps a set stable, so one that weighs nothing is as good as gone.

use nmrf_core::Step;

use super::problem::Problem;
use super::reader::{Checked, Reader};
use super::score::{FORBIDDEN, LOWEST, Score};

struct Graph {
    /// What state 1 of each variable gains over state 0, or zero if that is more.
    weights: Vec<Score>,
    /// In ascending order.
    neighbors: Vec<Vec<usize>>,
}

/// `graph`, its steps, and `end`.
pub fn reduce_graph(problem: &mut Problem, reader: &mut Reader<'_>) -> Checked {
    let mut graph = Graph::of(problem, reader)?;
    loop {
        let step = reader.step()?;
        let vertices = reader.distinct(graph.weights.len())?;
        match (step, &vertices[..]) {
            (Step::Exchange, &[vertex, rival]) if graph.has_edge(vertex, rival) => {
                graph.exchange(vertex, rival, reader)?;
            }
            (Step::Clique, [_, ..]) => problem.total += graph.charge_clique(&vertices, reader)?,
            (Step::End, []) => break,
            _ => return reader.reject("expected `exchange` of two neighbours, `clique` or `end`"),
        }
    }
    for (vertex, &weight) in graph.weights.iter().enumerate() {
        let without = problem.unaries[vertex][0];
        let with = if weight > 0 { Some(without + weight) } else { None };
        problem.rescore(vertex, |state, _| if state == 0 { Some(without) } else { with });
    }
    Ok(())
}

impl Graph {
    fn of(problem: &Problem, reader: &Reader<'_>) -> Checked<Self> {
        let mut weights = Vec::with_capacity(problem.unaries.len());
        for unary in &problem.unaries {
            match unary[..] {
                [without, with] if without != FORBIDDEN => weights.push((with - without).max(0)),
                _ => return reader.reject("a variable is not a vertex"),
            }
        }
        let mut neighbors = vec![Vec::new(); weights.len()];
        for factor in problem.factors.iter().flatten() {
            let is_dense = factor.table.tuples.is_none();
            match (&factor.scope[..], &factor.table.scores[..]) {
                (&[u, v], &[0, 0, 0, both]) if is_dense && both < LOWEST => {
                    neighbors[u].push(v);
                    neighbors[v].push(u);
                }
                _ => return reader.reject("a factor is not an edge"),
            }
        }
        for list in &mut neighbors {
            list.sort_unstable();
            list.dedup();
        }
        Ok(Self { weights, neighbors })
    }

    fn has_edge(&self, u: usize, v: usize) -> bool {
        self.neighbors[u].binary_search(&v).is_ok()
    }

    /// `exchange VERTEX NEIGHBOUR`
    ///
    /// A set that has `vertex` can take `rival` in. It then gives up `vertex`, and at most those
    /// neighbours of `rival` that `vertex` does not exclude. If that loses nothing, some best set lacks `vertex`.
    fn exchange(&mut self, vertex: usize, rival: usize, reader: &mut Reader<'_>) -> Checked {
        reader.tick(self.neighbors[rival].len())?;
        let mut loss = 0;
        for &displaced in &self.neighbors[rival] {
            if !self.has_edge(vertex, displaced) {
                loss += i128::from(self.weights[displaced]);
            }
        }
        reader.require(loss <= self.weights[rival].into(), "the exchange may lose")?;
        self.weights[vertex] = 0;
        Ok(())
    }

    /// `clique VERTEX...`. Returns what each vertex paid, which the total gains.
    ///
    /// A set has at most one vertex of a clique, so it pays at most once. The first vertex pays in full,
    /// so the total is no higher than before once the weights are written back.
    fn charge_clique(&mut self, clique: &[usize], reader: &mut Reader<'_>) -> Checked<i128> {
        let amount = self.weights[clique[0]];
        for (at, &vertex) in clique.iter().enumerate() {
            reader.tick(at)?;
            let is_joined = clique[..at].iter().all(|&other| self.has_edge(vertex, other));
            reader.require(is_joined, "two vertices are not adjacent")?;
            self.weights[vertex] = (self.weights[vertex] - amount).max(0);
        }
        Ok(amount.into())
    }
}
