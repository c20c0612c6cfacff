//! The papers' own route to the MAP: compile, find a heaviest stable set, and decode.

use nmrf_compile::CompileError;
use nmrf_compile::solver::{Nmrf, Pruning};
use nmrf_core::{
    Bracket, Budget, Evidence, Meter, Model, Network, Outcome, Progress, Quantization, Refiner,
    Stage,
};
use nmrf_mwss::solver::Instance;
use nmrf_mwss::{MethodError, Options};

/// Why [`map_by_stable_set`] gave no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StableSetError {
    /// The NMRF does not fit in the budget's memory.
    #[error("too large to compile: {0}; use method auto")]
    Compile(CompileError),
    /// The method refused the NMRF.
    #[error(transparent)]
    Method(#[from] MethodError),
}

/// Like [`map`](crate::map()), but by a stable set method on the model's pruned NMRF, and nothing else.
///
/// The LP, the SDP and smoothing are exact when that graph is perfect, as it is for trees,
/// associative models and matchings. Otherwise the outcome may be left with a gap.
///
/// ```
/// use nmrf::mwss::Method;
/// use nmrf::{Budget, Evidence, Model, Status, Table};
///
/// let mut model = Model::new();
/// let pair = [model.add_variable(2)?, model.add_variable(2)?];
/// model.add_factor(&pair, Table::probabilities(&[0.3, 0.2, 0.4, 0.1]))?;
///
/// let options = Method::Lp.into();
/// let outcome = nmrf::map_by_stable_set(&model, &Evidence::new(), &options, &Budget::default())?;
/// assert_eq!((outcome.status(), outcome.solution()), (Status::Optimal, Some(&vec![1, 0])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the graph or the method does not fit in the budget's memory, or the method's solver is not
/// built in or fails.
///
/// # Panics
/// If `evidence` was made for a model with other variables.
///
/// # References
///
/// Jebara, "Perfect graphs and graphical modeling", Algorithms 1 and 2.
pub fn map_by_stable_set(
    model: &Model,
    evidence: &Evidence,
    options: &Options,
    budget: &Budget,
) -> Result<Outcome<Vec<usize>>, StableSetError> {
    let budget = &budget.start();
    let refiner = Refiner::new(model, evidence, budget).without_elimination();
    let outcome = refiner.solve(None, |network, quantization, budget| {
        let meter = &mut budget.meter();
        meter.visit(Stage::StableSet);
        let bracket = solve(&network, &quantization, options, meter)?;
        meter.book_rest("compile");
        let outcome = quantization.outcome(model, bracket, meter.take_route());
        Ok::<_, StableSetError>(outcome.with_work(meter.work()))
    })?;
    budget.report_solution(&outcome);
    Ok(outcome)
}

fn solve(
    network: &Network,
    quantization: &Quantization,
    options: &Options,
    meter: &mut Meter<'_>,
) -> Result<Bracket<Vec<usize>>, StableSetError> {
    let budget = &meter.budget().clone();
    let compiled = Nmrf::pruned(network, &Pruning::for_scores(quantization), meter)
        .and_then(|nmrf| Ok((nmrf.graph(meter)?, nmrf)));
    let (graph, nmrf) = match compiled {
        Ok(compiled) => compiled,
        Err(CompileError::Stopped(_)) => return Ok(guess(network, quantization)),
        Err(error) => return Err(StableSetError::Compile(error)),
    };
    let (weights, required): (_, Vec<_>) = (nmrf.weights(), nmrf.required().collect());
    let instance =
        Instance { graph: &graph, weights: &weights, required: &required, bonus: nmrf.bonus() };
    let real = |weight| nmrf.score_of(weight).map(|score| quantization.scale().to_f64(score));
    let report = |value: Option<_>, bound| {
        budget.report(Progress {
            value: value.and_then(real),
            bound: real(bound).unwrap_or(f64::NEG_INFINITY),
        });
    };
    let goal = quantization.goal();
    let sets =
        nmrf_mwss::solver::solve(instance, options, nmrf.goal(network, goal), meter, &report)?;
    Ok(nmrf.lift(network, goal, sets))
}

/// Each variable in the state that it likes best by itself, and the plainest bound.
fn guess(network: &Network, quantization: &Quantization) -> Bracket<Vec<usize>> {
    let variables = 0..network.variable_count();
    let assignment: Vec<usize> = variables.map(|variable| network.best_state(variable)).collect();
    let mut bracket = Bracket::bounded(network.constant);
    bracket.offer(&mut quantization.goal(), network.score(&assignment), || assignment);
    bracket
}
