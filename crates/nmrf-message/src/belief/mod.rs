//! Loopy belief propagation: sum-product and max-product on any factor graph.

mod binary;
mod factors;
mod general;
mod matching;
mod options;
pub(crate) mod schedule;

use nmrf_core::semiring::{LogMax, LogSum};
use nmrf_core::{Budget, Evidence, Model, Posterior};

use crate::Pairwise;
use binary::Odds;
use general::Messages;
pub use matching::{BMatching, MatchingBeliefs};
pub use options::{BeliefError, BeliefOptions};
pub use schedule::{Convergence, Schedule};
use schedule::{Forest, Kernel};

/// What sum-product belief propagation ends with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Beliefs {
    /// The beliefs, and the Bethe estimate of log Z that goes with them. An impossible one is proved.
    pub posterior: Posterior,
    /// Whether the messages settled.
    pub convergence: Convergence,
}

/// What max-product belief propagation ends with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaxBeliefs {
    /// Each state's best assignment, in proportion to those of the variable's other states, and in
    /// `log_z` the estimate of the best score.
    pub max_marginals: Posterior,
    /// An assignment, chosen a variable at a time so that ties are broken consistently. `None` if
    /// that ends in one that is forbidden.
    pub assignment: Option<Vec<usize>>,
    /// Whether the messages settled.
    pub convergence: Convergence,
}

/// Estimates marginals and log Z by belief propagation.
///
/// A factor graph without cycles is solved exactly in two passes, whatever the options. Otherwise
/// nothing is guaranteed: messages may not converge, and may converge far from the truth. The
/// model's cost cutoff is not applied. An update takes time linear in what is stored of its table.
///
/// ```
/// use nmrf_message::{BeliefOptions, Budget, Evidence, Model, Table, sum_product};
///
/// let mut model = Model::new();
/// let ring = [model.add_variable(2)?, model.add_variable(2)?, model.add_variable(2)?];
/// model.add_factor(&[ring[0]], Table::probabilities(&[0.2, 0.8]))?;
/// for at in 0..3 {
///     model.add_factor(&[ring[at], ring[(at + 1) % 3]], Table::costs(&[0.0, 1.0, 1.0, 0.0]))?;
/// }
/// let options = BeliefOptions::default().with_damping(0.5);
/// let beliefs = sum_product(&model, &Evidence::new(), &options, &Budget::default())?;
/// assert!(beliefs.convergence.converged && !beliefs.convergence.is_exact);
/// assert!(beliefs.posterior.marginals.unwrap()[ring[2]][1] > 0.6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If an option is out of range.
///
/// # Panics
/// If `evidence` was made for a model with other variables.
///
/// # References
///
/// Kschischang, Frey and Loeliger, "Factor graphs and the sum-product algorithm". Yedidia, Freeman
/// and Weiss, "Constructing free-energy approximations and generalized belief propagation
/// algorithms".
pub fn sum_product(
    model: &Model,
    evidence: &Evidence,
    options: &BeliefOptions,
    budget: &Budget,
) -> Result<Beliefs, BeliefError> {
    let budget = &budget.start();
    options.check()?;
    let model = &*model.unscaled();
    let meter = &mut budget.meter();
    let pairwise = Pairwise::new(model, evidence).ok();
    if let Some(mut odds) = pairwise.as_ref().and_then(Odds::new) {
        let convergence = options.run(&mut odds, meter);
        return Ok(Beliefs { posterior: odds.posterior(), convergence });
    }
    let mut messages = Messages::<LogSum>::new(model, evidence);
    let convergence = options.run(&mut messages, meter);
    Ok(Beliefs { posterior: messages.posterior(), convergence })
}

/// Estimates max-marginals and the most probable assignment, at the cost of [`sum_product`] and
/// with its guarantees.
///
/// ```
/// use nmrf_message::{BeliefOptions, Budget, Evidence, Model, Table, max_product};
///
/// let mut model = Model::new();
/// let pair = [model.add_variable(2)?, model.add_variable(2)?];
/// model.add_factor(&pair, Table::probabilities(&[0.3, 0.3, 0.4, 0.0]))?;
/// let beliefs = max_product(&model, &Evidence::new(), &BeliefOptions::default(), &Budget::default())?;
/// assert_eq!(beliefs.assignment, Some(vec![1, 0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If an option is out of range.
///
/// # Panics
/// If `evidence` was made for a model with other variables.
pub fn max_product(
    model: &Model,
    evidence: &Evidence,
    options: &BeliefOptions,
    budget: &Budget,
) -> Result<MaxBeliefs, BeliefError> {
    let budget = &budget.start();
    options.check()?;
    let model = &*model.unscaled();
    let mut messages = Messages::<LogMax>::new(model, evidence);
    let convergence = options.run(&mut messages, &mut budget.meter());
    let max_marginals = messages.posterior();
    let order = Forest::new(messages.graph()).order;
    let assignment = messages.decode(&order).filter(|own| model.score(own).is_finite());
    Ok(MaxBeliefs { max_marginals, assignment, convergence })
}
