//! Marginals and log Z: exact where that fits the budget, and otherwise approximate.

mod bethe;
mod options;

use nmrf_core::{Budget, Evidence, Model, Posterior};
use nmrf_message::{BeliefError, BeliefOptions, Convergence, NotPairwise, sum_product};
use nmrf_reduce::{JunctionError, JunctionTree};

use crate::Options;
use crate::queries::{is_impossible, only_zeros};
pub use options::{MarginalMethod, MarginalOptions};

/// The share of a time limit that the exact method gets, when another has to follow if it fails.
const EXACT_SHARE: f64 = 0.8;

/// Marginals and log Z, with how far they can be trusted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inference {
    /// The answer. Whatever the method, evidence is only called impossible if that is proved.
    pub posterior: Posterior,
    /// The method that gave it, and its guarantee.
    pub accuracy: Accuracy,
}

/// The method behind an [`Inference`], and its guarantee.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accuracy {
    /// A junction tree: exact but for rounding.
    Exact,
    /// Belief propagation: exact without cycles, and otherwise without any guarantee.
    BeliefPropagation {
        /// Whether the messages settled.
        convergence: Convergence,
        /// Why [`MarginalMethod::Auto`] did not use a junction tree.
        instead_of: Option<JunctionError>,
    },
    /// The Bethe optimum. The guarantee covers log Z_B only: not log Z, nor how far the marginals
    /// are from those of the optimum or from the true ones.
    Bethe {
        /// The least and the most that log Z_B can be. If the time ran out, or epsilon is below the
        /// rounding error, they are more than epsilon apart.
        interval: [f64; 2],
    },
}

impl Inference {
    /// The method that gave the answer, which is never [`MarginalMethod::Auto`].
    pub fn method(&self) -> MarginalMethod {
        match self.accuracy {
            Accuracy::Exact => MarginalMethod::Exact,
            Accuracy::BeliefPropagation { .. } => MarginalMethod::BeliefPropagation,
            Accuracy::Bethe { .. } => MarginalMethod::Bethe,
        }
    }

    /// Whether the answer is exact but for rounding.
    pub fn is_exact(&self) -> bool {
        match self.accuracy {
            _ if self.posterior.marginals.is_none() => true,
            Accuracy::Exact => true,
            Accuracy::BeliefPropagation { convergence, .. } => convergence.is_exact,
            Accuracy::Bethe { .. } => false,
        }
    }
}

/// Why there are no marginals.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MarginalError {
    /// An option of belief propagation is out of range.
    #[error(transparent)]
    Propagation(#[from] BeliefError),
    /// Epsilon is negative or NaN.
    #[error("epsilon is {0}; it must be at least 0")]
    Epsilon(f64),
    /// The exact method does not fit the budget.
    #[error(transparent)]
    Junction(#[from] JunctionError),
    /// The Bethe optimum is for binary pairwise models.
    #[error("the Bethe optimum needs a binary pairwise model without zeros, but {0}")]
    NotPairwise(#[from] NotPairwise),
    /// The Bethe optimum is for balanced models.
    #[error("the Bethe optimum needs a balanced model, but the cycle {} is frustrated: it has an odd number of repulsive edges", labels.join(" - "))]
    Frustrated {
        /// The variables of a cycle with an odd number of repulsive edges, in order.
        cycle: Vec<usize>,
        /// Their names, or else their indices.
        labels: Vec<String>,
    },
    /// The mesh for the Bethe optimum outgrew the budget's memory.
    #[error("the mesh for this epsilon does not fit in memory; epsilon {epsilon} would fit")]
    MeshTooLarge {
        /// An epsilon that the same memory reaches.
        epsilon: f64,
    },
    /// A cutoff ties all factors together, so no method can apply it.
    #[error("the model's cost cutoff may exclude assignments that bear on the marginals")]
    Cutoff,
}

/// The distribution of each variable given `evidence`, and log Z.
///
/// ```
/// use nmrf::{Budget, Evidence, MarginalOptions, Model, Table};
///
/// let mut model = Model::new();
/// let [rain, wet] = [model.add_variable(2)?, model.add_variable(2)?];
/// model.add_factor(&[rain], Table::probabilities(&[0.8, 0.2]))?;
/// model.add_factor(&[rain, wet], Table::probabilities(&[0.75, 0.25, 0.0, 1.0]))?;
/// let mut evidence = Evidence::new();
/// evidence.observe(&model, wet, 1)?;
///
/// let options = MarginalOptions::default();
/// let found = nmrf::marginals(&model, &evidence, &options, &Budget::default())?;
/// assert!(found.is_exact());
/// assert!((found.posterior.log_z.exp() - 0.4).abs() < 1e-12);
/// assert!((found.posterior.marginals.unwrap()[rain][1] - 0.5).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If an option is out of range, or the method does not apply to the model or does not fit the
/// budget. Only a cost cutoff keeps [`MarginalMethod::Auto`] and belief propagation from a model.
///
/// # Panics
/// If `evidence` was made for a model with other variables.
///
/// # References
///
/// Jensen, Lauritzen and Olesen, "Bayesian updating in causal probabilistic networks by local
/// computations". Kschischang, Frey and Loeliger, "Factor graphs and the sum-product algorithm".
/// Weller and Jebara, "Approximating the Bethe partition function".
pub fn marginals(
    model: &Model,
    evidence: &Evidence,
    options: &MarginalOptions,
    budget: &Budget,
) -> Result<Inference, MarginalError> {
    let budget = &budget.start();
    let MarginalOptions { method, propagation, epsilon } = *options;
    let model = &*model.unscaled();
    propagation.check()?;
    if epsilon.is_nan() || epsilon < 0.0 {
        return Err(MarginalError::Epsilon(epsilon));
    }
    let propagate = |instead_of| propagate(model, evidence, &propagation, instead_of, budget);
    let found = match method {
        MarginalMethod::Auto => exact(model, evidence, &budget.share(EXACT_SHARE))
            .or_else(|error| propagate(Some(error)))?,
        MarginalMethod::Exact => exact(model, evidence, budget)?,
        MarginalMethod::BeliefPropagation => propagate(None)?,
        MarginalMethod::Bethe => bethe::optimum(model, evidence, epsilon, budget)?,
    };
    if cutoff_matters(model, found.posterior.log_z) {
        Err(MarginalError::Cutoff)
    } else {
        Ok(found)
    }
}

fn exact(model: &Model, evidence: &Evidence, budget: &Budget) -> Result<Inference, JunctionError> {
    let meter = &mut budget.meter();
    let posterior = JunctionTree::new(model, evidence, meter)?.posterior(meter)?;
    Ok(Inference { posterior, accuracy: Accuracy::Exact })
}

fn propagate(
    model: &Model,
    evidence: &Evidence,
    options: &BeliefOptions,
    instead_of: Option<JunctionError>,
    budget: &Budget,
) -> Result<Inference, BeliefError> {
    let beliefs = sum_product(model, evidence, options, budget)?;
    let accuracy = Accuracy::BeliefPropagation { convergence: beliefs.convergence, instead_of };
    let mut found = Inference { posterior: beliefs.posterior, accuracy };
    if !found.is_exact() && is_refuted(model, evidence, budget) {
        found.posterior = Posterior::IMPOSSIBLE;
    }
    Ok(found)
}

/// Whether a short search proves the evidence impossible. Messages miss contradictions on cycles.
fn is_refuted(model: &Model, evidence: &Evidence, budget: &Budget) -> bool {
    if !model.graph().forbids_any() {
        return false;
    }
    let problem = only_zeros(model, evidence);
    let effort = (1 << 26) + 64 * problem.0.work() as u64;
    budget
        .aside()
        .meter()
        .limited(effort, |meter| is_impossible(problem, &[], &Options::default(), meter))
        == Some(true)
}

/// Whether the assignments at or below the model's cutoff could make up more than rounding of Z.
fn cutoff_matters(model: &Model, log_z: f64) -> bool {
    if model.cutoff() == f64::NEG_INFINITY || log_z == f64::NEG_INFINITY {
        return false;
    }
    let graph = model.graph();
    let least = |table| {
        graph.table(table).scores().filter(|score| score.is_finite()).fold(f64::MAX, f64::min)
    };
    let least = Vec::from_iter((0..graph.table_count()).map(least));
    let worst: f64 = (0..graph.factor_count()).map(|factor| least[graph.table_index(factor)]).sum();
    let log_count: f64 = model.domains().iter().map(|&states| (states as f64).ln()).sum();
    worst <= model.cutoff() && model.cutoff() + log_count > log_z + f64::EPSILON.ln()
}
