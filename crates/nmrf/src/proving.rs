//! Answers that come with a proof.

use std::cell::RefCell;
use std::convert::Infallible;

use nmrf_core::{Budget, Evidence, Model, Number, Outcome, Weights};
use nmrf_graph::Graph;
use nmrf_proof::{Proof, StableSetModel, UnprovableWeights};

use crate::map::refined;
use crate::pipeline::Pipeline;
use crate::{Options, Technique};

/// The techniques that do not say why their bounds hold.
const SILENT: [Technique; 5] = [
    Technique::MinCut,
    Technique::Matching,
    Technique::StableSet,
    Technique::RoofDuality,
    Technique::SpinEnumeration,
];

/// Like [`map`](crate::map()), with a proof of the outcome that [`proof::check`](crate::proof::check) can replay.
///
/// Techniques that cannot justify themselves stay off. The proof is held in memory, and a search
/// whose part of it outgrows a quarter of the budget's memory stops with the bound that it has.
///
/// ```
/// use nmrf::{Budget, Evidence, Model, Options, Status, Table};
///
/// let mut model = Model::new();
/// let (x, y) = (model.add_variable(2)?, model.add_variable(2)?);
/// model.add_factor(&[x, y], Table::probabilities(&[0.3, 0.1, 0.2, 0.4]))?;
/// let (evidence, budget) = (Evidence::new(), Budget::default());
///
/// let (_, proof) = nmrf::map_with_proof(&model, &evidence, &Options::default(), &budget);
/// let checked = nmrf::proof::check(&model, &evidence, &proof.to_bytes()[..], &budget)?;
/// assert_eq!((checked.status(), checked.solution()), (Status::Optimal, Some(&vec![1, 1])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// If `evidence` was made for a model with other variables.
pub fn map_with_proof(
    model: &Model,
    evidence: &Evidence,
    options: &Options,
    budget: &Budget,
) -> (Outcome<Vec<usize>>, Proof) {
    let options = SILENT.into_iter().fold(options.clone(), Options::without);
    let attempts = RefCell::new(Vec::new());
    let Ok(outcome) = refined(model, evidence, budget, |network, quantization, budget| {
        let mut pipeline = Pipeline::new(&options, Some(quantization.scale()));
        let meter = &mut budget.meter().logged(true);
        let (bracket, log) =
            meter.apart(|meter| pipeline.solve_from_start(network, quantization.goal(), meter));
        let steps = (bracket.bound, log);
        let outcome = quantization.outcome(model, bracket, pipeline.into_route());
        attempts.borrow_mut().push((outcome.bound().map(Number::to_f64), quantization, steps));
        Ok::<_, Infallible>(outcome.with_work(meter.work()))
    });
    // An attempt without the huge penalties may be infeasible where the model is not.
    let bound = outcome.bound().map(Number::to_f64);
    let shows = |own: Option<f64>| own <= bound && own.is_some() == bound.is_some();
    let attempt = attempts.into_inner().into_iter().rfind(|attempt| shows(attempt.0));
    let (_, quantization, steps) = attempt.expect("the bound is that of an attempt");
    let proof = Proof::new((model, evidence), &outcome, &quantization, steps);
    (outcome, proof)
}

/// A maximum weight stable set, with a proof for the graph's [`StableSetModel`].
///
/// It is solved as that model, which is slower than [`mwss::stable_set`](crate::mwss::stable_set).
///
/// # Errors
/// If integer weights add up to 2^53 or more, or the graph is too large for a model.
///
/// # Panics
/// If there is not one weight for each vertex.
pub fn stable_set_with_proof(
    graph: &Graph,
    weights: &Weights,
    budget: &Budget,
) -> Result<(Outcome<Vec<usize>>, Proof), UnprovableWeights> {
    assert_eq!(graph.vertex_count(), weights.len(), "one weight for each vertex");
    let problem = StableSetModel::new(weights, graph.edges())?;
    let (outcome, proof) =
        map_with_proof(problem.model(), &Evidence::new(), &Options::default(), budget);
    Ok((problem.decode(&outcome), proof))
}
