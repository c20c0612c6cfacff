//! Begins with the user's assignment as the incumbent.

use nmrf_core::{Goal, Meter, Network, Weight, is_forbidden};

use super::{Answer, Pipeline};

impl Pipeline<'_> {
    /// Like [`solve`](Self::solve), for the network of a whole model, which the options may have a start for.
    pub fn solve_from_start(
        &mut self,
        network: Network,
        mut goal: Goal,
        meter: &mut Meter<'_>,
    ) -> Answer {
        let Some(start) = self.options.start() else { return self.solve(network, goal, meter) };
        let start = adapted(&network, start);
        let mut answer = Answer::bounded(Weight::MAX);
        if answer.offer(&mut goal, network.score(&start), || start) {
            // A part that holds no solution of its own allows no gap, so it gets some room here.
            goal.raise(goal.cutoff() + goal.slack(goal.cutoff()) / 2);
            self.report(&Answer { bound: network.constant, ..answer.clone() }, meter);
        }
        answer.merged(goal, self.solve(network, goal, meter))
    }
}

/// `start`, in which a variable whose state is forbidden, as by evidence, takes its best one instead.
fn adapted(network: &Network, start: &[usize]) -> Vec<usize> {
    let domains = network.domains();
    assert!(
        start.len() == domains.len() && start.iter().zip(domains).all(|(own, size)| own < size),
        "the start is not an assignment of this model"
    );
    let adapt = |(variable, &state): (usize, &usize)| {
        if is_forbidden(network.unary(variable)[state]) {
            network.best_state(variable)
        } else {
            state
        }
    };
    start.iter().enumerate().map(adapt).collect()
}
