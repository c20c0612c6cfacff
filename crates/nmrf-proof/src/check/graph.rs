//! The reductions of a problem that is a weighted graph. A vertex of weight zero is as good as gone.

use nmrf_core::Step;

use super::problem::Problem;
use super::reader::{Checked, Reader};
use super::table::{FORBIDDEN, LOWEST, union};

/// `graph`, its steps, and `end`.
pub fn reduce(problem: &mut Problem, reader: &mut Reader<'_>) -> Checked {
    let is_vertex = |unary: &Vec<i64>| matches!(unary[..], [out, _] if out != FORBIDDEN);
    reader.require(problem.unaries.iter().all(is_vertex), "a variable is not a vertex")?;
    let mut weights = Vec::from_iter(problem.unaries.iter().map(|own| (own[1] - own[0]).max(0)));
    let mut neighbors = vec![Vec::new(); weights.len()];
    for factor in problem.factors.iter().flatten() {
        match (&factor.scope[..], &factor.table.scores[..], &factor.table.tuples) {
            (&[u, v], &[0, 0, 0, both], None) if both < LOWEST => {
                neighbors[u].push(v);
                neighbors[v].push(u);
            }
            _ => return reader.reject("a factor is not an edge"),
        }
    }
    let neighbors = Vec::from_iter(neighbors.iter().map(|own| union([own].into_iter())));
    let is_edge = |u: usize, v: &usize| neighbors[u].binary_search(v).is_ok();
    loop {
        match (reader.step()?, reader.distinct(weights.len())?.as_slice()) {
            // In a set that has `gone`, `rival` can take the place of all its own neighbours.
            (Step::Exchange, &[gone, rival]) if is_edge(gone, &rival) => {
                reader.tick(neighbors[rival].len())?;
                let lost = neighbors[rival].iter().filter(|own| !is_edge(gone, own));
                let loss: i128 = lost.map(|&own| i128::from(weights[own])).sum();
                reader.require(loss <= weights[rival].into(), "the exchange may lose")?;
                weights[gone] = 0;
            }
            // A set has at most one vertex of a clique, so all may pay what the first one weighs.
            (Step::Clique, clique @ &[first, ..]) => {
                let amount = weights[first];
                for (at, &vertex) in clique.iter().enumerate() {
                    reader.tick(at)?;
                    let is_joined = clique[..at].iter().all(|other| is_edge(vertex, other));
                    reader.require(is_joined, "two vertices are not adjacent")?;
                    weights[vertex] = (weights[vertex] - amount).max(0);
                }
                problem.total += i128::from(amount);
            }
            (Step::End, []) => break,
            _ => return reader.reject("expected `exchange` of two neighbours, `clique` or `end`"),
        }
    }
    for (vertex, weight) in weights.into_iter().enumerate() {
        let out = problem.unaries[vertex][0];
        problem.change(vertex, |state, _| [Some(out), (weight > 0).then_some(out + weight)][state]);
    }
    Ok(())
}
