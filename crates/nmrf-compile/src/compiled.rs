//! A model's NMRF as a weighted graph, in the model's own units.

use nmrf_core::{Budget, Evidence, Model, Network, Weights};
use nmrf_graph::Graph;

use crate::solver::Pruning;
use crate::{CompileError, Literal, Nmrf};

/// A graph is refused if rounding may shift its best score by more than this fraction.
const COARSEST: f64 = 1e-5;

/// How a model is [compiled](compile).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether tables are reparameterised so that few entries need a vertex. Otherwise every entry
    /// has one, as in Algorithm 1.
    pub pruning: bool,
}

impl Default for Options {
    /// With pruning.
    fn default() -> Self {
        Self { pruning: true }
    }
}

impl Options {
    /// Sets [`pruning`](Self::pruning).
    #[must_use]
    pub fn with_pruning(self, pruning: bool) -> Self {
        Self { pruning }
    }
}

/// A model's NMRF: a weighted graph whose heaviest stable set [decodes](Self::decode) to the MAP.
#[derive(Clone, Debug)]
pub struct Compiled {
    nmrf: Nmrf,
    graph: Graph,
    weights: Weights,
    offset: f64,
    feasible_from: Option<f64>,
}

/// Compiles `model`, given `evidence`.
///
/// With pruning, trees, associative models, matchings and the block theorem's [forms](crate::Form)
/// give perfect graphs. The time is about linear in the tables and the edges; a model of up to 65,536
/// entries may also take a [linear program](crate::log_sparse) for each table.
///
/// ```
/// use nmrf_compile::{Budget, Evidence, Model, Options, Table, compile};
///
/// let mut model = Model::new();
/// let pair = [model.add_variable(2)?, model.add_variable(2)?];
/// model.add_factor(&pair, Table::log_potentials(&[1.0, 3.0, 5.0, 2.0]))?;
///
/// let options = Options::default().with_pruning(false);
/// let nmrf = compile(&model, &Evidence::new(), &options, &Budget::default())?;
/// assert!(nmrf.graph().is_clique(&[0, 1, 2, 3]));
/// assert_eq!((nmrf.weights().get(2).to_f64() + nmrf.offset(), nmrf.decode(&[2])), (5.0, vec![1, 0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the graph does not fit in the budget's memory, the budget runs out, or the largest scores
/// leave no precision for the others.
///
/// # Panics
/// If `evidence` was made for a model with other variables.
///
/// # References
///
/// Jebara, "Perfect graphs and graphical modeling", Algorithm 1 and Theorem 1.16.
pub fn compile(
    model: &Model,
    evidence: &Evidence,
    options: &Options,
    budget: &Budget,
) -> Result<Compiled, CompileError> {
    let meter = &mut budget.meter();
    let (network, quantization) = Network::from_model(model, evidence);
    if quantization.is_coarse(&network, COARSEST) {
        return Err(CompileError::Coarse { rounding: quantization.rounding() });
    }
    let nmrf = if options.pruning {
        Nmrf::pruned(&network, &Pruning::for_scores(&quantization), meter)
    } else {
        Nmrf::raw(model, evidence, &quantization, meter)
    }?;
    let resolution = quantization.scale().resolution();
    let unit = resolution * 2_f64.powi(nmrf.shift as i32);
    let weights = nmrf.weights().into_iter().map(|weight| weight as f64 * unit).collect();
    let least = nmrf.all_bonuses() - (nmrf.bonus - nmrf.range) / 2;
    let past_zeros = (!nmrf.hard.is_empty()).then_some(least as f64 * unit);
    let missing = i128::from(quantization.goal().threshold() + 1) - nmrf.wide_score(0);
    let past_cutoff = model.cutoff().is_finite().then_some(missing as f64 * resolution);
    Ok(Compiled {
        graph: nmrf.graph(meter)?,
        weights: Weights::from_reals(weights)?,
        offset: nmrf.wide_score(0) as f64 * resolution,
        feasible_from: past_zeros.into_iter().chain(past_cutoff).reduce(f64::max),
        nmrf,
    })
}

impl Compiled {
    /// The graph. Two vertices are adjacent if their [`literals`](Self::literals) cannot hold together.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The weight of each vertex, in the units of the model's scores.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The best score is the weight of a heaviest stable set plus this.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// For a model whose zeros or cutoff may leave no solution: it has one exactly when a stable set weighs
    /// this much. A lighter set decodes to an assignment that may be forbidden.
    pub fn feasible_from(&self) -> Option<f64> {
        self.feasible_from
    }

    /// What `vertex` says about the variables.
    ///
    /// # Panics
    /// If there is no such vertex.
    pub fn literals(&self, vertex: usize) -> impl Iterator<Item = Literal> + Clone {
        self.nmrf.literals(vertex)
    }

    /// The assignment that agrees with the vertices of `stable_set`. A variable that none of them
    /// names has its default state.
    ///
    /// # Panics
    /// If a vertex is not in the graph.
    pub fn decode(&self, stable_set: &[usize]) -> Vec<usize> {
        self.nmrf.decode(stable_set)
    }
}
