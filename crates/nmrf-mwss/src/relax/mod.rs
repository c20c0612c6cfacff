//! The relaxations behind one interface: a bound, and a rounded set with its surest vertices first.

mod lp;
mod passing;
#[cfg(feature = "sdp")]
mod sdp;
mod separate;

use std::borrow::Cow;

use nmrf_core::{Goal, Meter, Stopped, Weight};
use nmrf_graph::{CliqueMatrix, Graph};
use nmrf_message::stable::Scheme;
use nmrf_search::Listener;

use crate::greedy::{positive, quick_answer, weight_of};
use crate::{Instance, Method, MethodError, Options};

/// A share above this counts as one.
const SURE: f64 = 0.999;

/// A graph whose weights are all positive, induced in the graph of an instance.
pub(crate) struct Part<'a> {
    pub graph: Cow<'a, Graph>,
    pub weights: Vec<Weight>,
    /// Each vertex's number in the instance.
    pub vertices: Vec<usize>,
    required: CliqueMatrix,
    bonus: Weight,
    /// Listed once for the whole instance, and inherited.
    cliques: Option<Cliques>,
}

struct Cliques {
    matrix: CliqueMatrix,
    /// Whether every clique of the graph lies within one of these.
    complete: bool,
}

pub(crate) struct Request<'a> {
    pub options: &'a Options,
    /// The relaxation may stop once its bound meets this.
    pub goal: Goal,
    /// Some stable set is known to weigh this much.
    pub known: Weight,
    /// Whether three digits will do.
    pub is_rough: bool,
    pub listener: &'a Listener<'a>,
}

impl Request<'_> {
    /// How near to its optimum a relaxation of about `value` has to be solved.
    fn precision(&self, value: Weight) -> f64 {
        let exact = (self.goal.slack(value) as f64 / 2.0).max(self.goal.step() as f64 / 64.0);
        if self.is_rough { exact.max(1e-3 * value as f64) } else { exact }
    }
}

/// What a relaxation says about a part.
pub(crate) struct Relaxed {
    /// A maximal stable set.
    pub set: Vec<usize>,
    /// How many at the front of `set` have a share of one.
    pub sure: usize,
    /// No stable set weighs more.
    pub bound: Weight,
    /// The relaxation's optimum is thought to be at least this.
    pub reach: Weight,
}

impl Relaxed {
    /// Rounds `point` greedily, largest share first.
    fn from_point(part: &Part<'_>, point: &[f64], bound: Weight, reach: f64) -> Self {
        let mut order: Vec<usize> = (0..point.len()).collect();
        order.sort_by(|&u, &v| {
            point[v].total_cmp(&point[u]).then(part.weights[v].cmp(&part.weights[u]))
        });
        let set = part.graph.greedy_stable_set(order);
        let sure = set.iter().take_while(|&&vertex| point[vertex] > SURE).count();
        Self { set, sure, bound, reach: reach as Weight }
    }

    /// Whether the set, or the goal's own cutoff, leaves nothing to look for under the bound.
    fn is_closed(&self, part: &Part<'_>, mut goal: Goal) -> bool {
        goal.raise(weight_of(&self.set, &part.weights));
        goal.is_met_by(self.bound)
    }
}

/// Why a relaxation has nothing to say.
pub(crate) enum Failure {
    Stopped,
    Refused(MethodError),
}

impl From<Stopped> for Failure {
    fn from(Stopped: Stopped) -> Self {
        Self::Stopped
    }
}

impl<'a> Part<'a> {
    pub fn new(instance: Instance<'a>) -> Self {
        let Instance { graph, weights, bonus, .. } = instance;
        let mut required = CliqueMatrix::new(weights.len());
        instance.required.iter().for_each(|clique| required.push(clique.clone()));
        let vertices = (0..weights.len()).collect();
        let whole = Self {
            graph: Cow::Borrowed(graph),
            weights: weights.to_vec(),
            vertices,
            required,
            bonus,
            cliques: None,
        };
        let live = positive(weights);
        if live.len() == weights.len() { whole } else { whole.induced(&live) }
    }

    /// The part without the vertices that are `gone`.
    pub fn without(&self, gone: &[bool]) -> Part<'static> {
        self.induced(&(0..gone.len()).filter(|&vertex| !gone[vertex]).collect::<Vec<_>>())
    }

    fn induced(&self, kept: &[usize]) -> Part<'static> {
        let cliques = self
            .cliques
            .as_ref()
            .map(|cliques| Cliques { matrix: cliques.matrix.induced(kept), ..*cliques });
        Part {
            graph: Cow::Owned(self.graph.induced(kept)),
            weights: kept.iter().map(|&at| self.weights[at]).collect(),
            vertices: kept.iter().map(|&at| self.vertices[at]).collect(),
            required: self.required.induced(kept),
            bonus: self.bonus,
            cliques,
        }
    }

    pub fn relax(
        &mut self,
        request: &Request<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Relaxed, Failure> {
        request.options.check().map_err(Failure::Refused)?;
        match request.options.method {
            _ if self.graph.edge_count() == 0 => Ok(self.guess()),
            Method::Auto => unreachable!("the exact search has no relaxation"),
            Method::Lp => lp::relax(self, request, meter),
            #[cfg(feature = "sdp")]
            Method::Sdp => sdp::relax(self, request, meter),
            #[cfg(not(feature = "sdp"))]
            Method::Sdp => Err(Failure::Refused(MethodError::Sdp(crate::ThetaError::CompiledOut))),
            Method::Mplp => passing::relax(self, Scheme::Mplp, request, meter),
            Method::Cd2mp => passing::relax(self, Scheme::Cd2mp, request, meter),
            Method::Smooth => passing::relax(self, Scheme::Smooth, request, meter),
        }
    }

    /// A greedy set and bound.
    pub fn guess(&self) -> Relaxed {
        let (set, bound) = quick_answer(&self.graph, &self.weights);
        Relaxed { reach: weight_of(&set, &self.weights), set, sure: 0, bound }
    }

    /// Takes the part's cliques. If it has none yet, they are its maximal cliques, unless their
    /// sizes add up to more than `limit`, and then those of `cover`.
    fn take_cliques(
        &mut self,
        limit: usize,
        cover: fn(&Graph, &mut Meter<'_>) -> Result<CliqueMatrix, Stopped>,
        meter: &mut Meter<'_>,
    ) -> Result<Cliques, Stopped> {
        if let Some(cliques) = self.cliques.take() {
            return Ok(cliques);
        }
        Ok(match CliqueMatrix::maximal(&self.graph, limit.min(meter.room() / 32), meter)? {
            Some(matrix) => Cliques { matrix, complete: true },
            None => Cliques { matrix: cover(&self.graph, meter)?, complete: false },
        })
    }
}
