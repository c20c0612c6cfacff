//! Compiling, solving and decoding against enumeration, and the examples of the papers.

mod compact;
mod factorize;
mod families;
mod recognition;
mod round_trip;
mod signed;

use nmrf_compile::solver::{Nmrf, Pruning};
use nmrf_core::{Budget, Evidence, Model, Network, Outcome, Route, Table};
use nmrf_graph::Graph;

#[derive(Clone, Copy, Debug)]
enum Form {
    Raw,
    Pruned,
}

struct Compiled {
    nmrf: Nmrf,
    graph: Graph,
    outcome: Outcome<Vec<usize>>,
}

fn compile_and_solve(model: &Model, evidence: &Evidence, form: Form) -> Compiled {
    let budget = Budget::default();
    let meter = &mut budget.meter();
    let (network, quantization) = Network::from_model(model, evidence);
    let nmrf = match form {
        Form::Raw => Nmrf::raw(model, evidence, &quantization, meter),
        Form::Pruned => Nmrf::pruned(&network, &Pruning::for_scores(&quantization), meter),
    };
    let (nmrf, goal) = (nmrf.unwrap(), quantization.goal());
    let graph = nmrf.graph(meter).unwrap();
    let sets = nmrf_mwss::solver::search(&graph, &nmrf.weights(), nmrf.goal(&network, goal), meter);
    let outcome = quantization.outcome(model, nmrf.lift(&network, goal, sets), Route::default());
    Compiled { nmrf, graph, outcome }
}

fn compile(model: &Model, form: Form) -> Compiled {
    compile_and_solve(model, &Evidence::new(), form)
}

/// A model of binary variables with these scopes and log-potentials.
fn binary_model(variables: usize, factors: &[(&[usize], &[f64])]) -> Model {
    let mut model = Model::new();
    (0..variables).for_each(|_| _ = model.add_variable(2).unwrap());
    for (scope, scores) in factors {
        model.add_factor(scope, Table::log_potentials(scores)).unwrap();
    }
    model
}
