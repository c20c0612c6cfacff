//! Solves independent components apart.

use std::sync::Mutex;

use nmrf_core::{Goal, Log, Meter, Stage};
use nmrf_reduce::Components;
use nmrf_search::{Division, Engine, Findings, Parts, Total};

use super::fold::{Folding, fold};
use crate::{Answer, Job, Next, Pipeline};

/// Solves components apart, or else folds the outer blocks.
pub fn split(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    if meter.is_stopped() {
        return Next::Declined("the budget has run out");
    }
    let network = job.take_network(meter);
    let constant = network.constant;
    let graph = nmrf_reduce::variable_graph(&network);
    let network = match Components::new(network, &graph) {
        Ok(components) => {
            meter.visit(Stage::Split);
            let count = components.variables().len();
            let division = Divided::new(components, job, meter);
            return Next::engine(Parts::new(
                division,
                Total::Sum(constant),
                vec![Answer::bounded(0); count],
            ));
        }
        Err(network) => *network,
    };
    match fold(job, network, &graph, Folding::Early, meter) {
        Ok(()) => Next::Again,
        Err(network) => {
            job.put_network(*network);
            Next::Declined("the model is connected, and has no small blocks")
        }
    }
}

/// The components of a network, smallest first.
struct Divided {
    /// The components, and how many of them have not been started.
    unstarted: Mutex<(Components, usize)>,
    variables: Vec<Vec<usize>>,
    /// The factors of each, if a proof has to name them.
    factors: Vec<Vec<usize>>,
    pipeline: Pipeline,
    /// Components go on from the pass that made them.
    position: usize,
    folds: usize,
}

impl Divided {
    fn new(components: Components, job: &Job, meter: &Meter<'_>) -> Self {
        let count = components.variables().len();
        let logged = if meter.is_logged() { count } else { 0 };
        Self {
            variables: components.variables().to_vec(),
            factors: (0..logged).map(|part| components.factors(part).to_vec()).collect(),
            unstarted: Mutex::new((components, count)),
            pipeline: job.pipeline,
            position: job.position,
            folds: job.folds,
        }
    }
}

impl Division for Divided {
    fn start(
        &self,
        part: usize,
        _: &Goal,
        findings: &mut Findings,
        _: &mut Meter<'_>,
    ) -> Box<dyn Engine> {
        let (components, left) = &mut *self.unstarted.lock().expect("another thread panicked");
        *left -= 1;
        // The last is the largest, and takes over the tables instead of copying them.
        let network = if *left == 0 { components.take(part) } else { components.copy(part) };
        findings.goal = findings.goal.with_step(network.step());
        let mut job = Job::new(self.pipeline, network, findings.goal);
        job.position = self.position;
        job.folds = self.folds;
        job.settle();
        Box::new(job)
    }

    fn join(&self, solutions: &[&[usize]]) -> Vec<usize> {
        let mut assignment = vec![0; self.variables.iter().map(Vec::len).sum()];
        for (variables, states) in self.variables.iter().zip(solutions) {
            for (&variable, &state) in variables.iter().zip(*states) {
                assignment[variable] = state;
            }
        }
        assignment
    }

    fn log_part(&self, part: usize, log: &mut Log) {
        if let Some(factors) = self.factors.get(part) {
            log.open_part(&self.variables[part], factors);
        }
    }
}
