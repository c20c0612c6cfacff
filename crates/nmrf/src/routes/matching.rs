//! A network whose tables spell a matching is solved as one.

use nmrf_compile::solver::MatchingModel;
use nmrf_core::{Meter, Stage, Weight};
use nmrf_map::{Job, Next};

use super::perfect::solve_if_perfect;
use super::{conclude, graph_goal, most_edges};

pub(crate) fn matching(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    let Some(model) = MatchingModel::new(job.network(), meter) else {
        return Next::Declined("the tables do not spell a matching");
    };
    let found = model.solve_bipartite(meter).or_else(|| by_line_graph(&model, job, meter));
    let Some((assignment, bound)) = found else {
        return Next::Declined("the matching is not bipartite, nor is its line graph perfect");
    };
    meter.visit(Stage::Matching);
    conclude(job, assignment, bound, meter)
}

fn by_line_graph(
    model: &MatchingModel,
    job: &Job,
    meter: &mut Meter<'_>,
) -> Option<(Vec<usize>, Weight)> {
    let (graph, weights) = model.line_graph(most_edges(job.network(), meter))?;
    let sets = solve_if_perfect(&graph, &weights, graph_goal(job), meter)?;
    Some(model.decode_stable_set(&sets.best?.0, sets.bound))
}
