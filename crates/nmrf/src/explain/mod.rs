//! Why a model is tractable, or what stands in the way.

mod classify;
mod holes;
mod layout;
mod open;
mod picture;
mod size;
mod svg;
mod text;

use nmrf_compile::{Form, Literal};
use nmrf_core::{Budget, Evidence, Model, Network, is_forbidden};
use nmrf_graph::HoleKind;

use crate::map::harden;
use open::Open;
use picture::Picture;
pub use size::NmrfSize;
use size::{compile, size};

/// Edges that must be listed to be counted are listed up to about this many.
const MOST_EDGES: usize = 1 << 22;

/// The structure of a model, from [`explain()`]. All indices are the model's own.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The blocks among the variables that evidence and zeros leave open, largest first.
    pub blocks: Vec<Block>,
    /// False if evidence and zeros alone show that there is no solution. There are then no blocks.
    pub is_consistent: bool,
    /// The NMRF with a vertex for every entry, unless it is too large to list.
    pub raw: Option<NmrfSize>,
    /// The NMRF after reparameterising and pruning, likewise.
    pub pruned: Option<NmrfSize>,
    picture: Picture,
}

/// A part of a model that no single variable cuts in two.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// Its variables, in ascending order.
    pub variables: Vec<usize>,
    /// The first family that it belongs to.
    pub class: Class,
    /// What solves it.
    pub algorithm: Algorithm,
    /// What keeps it out of the families that are tractable at any width.
    pub obstruction: Option<Obstruction>,
}

/// A family of blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// A single factor or variable: a piece of a tree.
    Tree,
    /// Binary and pairwise, in one of the forms of the block theorem.
    Signed(Form),
    /// Binary and pairwise, with one variable on every frustrated cycle.
    AlmostBalanced {
        /// That variable.
        apex: usize,
    },
    /// Pairwise, and submodular in some order of each variable's states.
    Submodular,
    /// A bipartite matching, or another whose line graph is perfect.
    Matching,
    /// The pruned NMRF is perfect.
    Perfect,
    /// None of those, but its junction tree is small.
    JunctionTree,
    /// None of those, and it has an [`Obstruction`].
    Hard,
    /// The budget ran out, or the NMRF is too large to examine.
    Unknown,
}

/// How a block is solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Variable elimination.
    DynamicProgramming,
    /// One minimum cut.
    MinCut,
    /// A minimum cut for each state of the apex.
    TwoMinCuts,
    /// A weighted bipartite matching.
    Matching,
    /// A heaviest stable set of a perfect graph.
    StableSet,
    /// Dual ascent, then cuts and search for whatever that leaves.
    Search,
}

/// Why a block's pruned NMRF is not perfect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstruction {
    /// A cycle with an odd number of repulsive edges. It is a shortest one, unless the budget ran out.
    FrustratedCycle {
        /// Its variables in order.
        variables: Vec<usize>,
        /// Whether the edge from each to the next is repulsive.
        repulsive: Vec<bool>,
    },
    /// An odd hole or antihole of the block's pruned NMRF.
    OddHole {
        /// Which of the two.
        kind: HoleKind,
        /// Its vertices in order, each as the variables and states that it stands for.
        vertices: Vec<Vec<Literal>>,
    },
}

/// Splits `model` into blocks, given `evidence`, and finds the family of each or an obstruction.
///
/// A block is judged as it stands. The solver first eliminates and fixes what it can, so it often
/// has less to do, and many hard blocks are quickly proved all the same. The search for an odd hole
/// is exponential at worst, so it gets some seconds of work for each block; the rest is near-linear.
///
/// ```
/// use nmrf::explain::Class;
/// use nmrf::{Budget, Evidence, Model, Table};
///
/// let mut model = Model::new();
/// let ring = [model.add_variable(2)?, model.add_variable(2)?, model.add_variable(2)?];
/// for at in 0..3 {
///     model.add_factor(&[ring[at], ring[(at + 1) % 3]], Table::costs(&[1.0, 0.0, 0.0, 1.0]))?;
/// }
/// let explanation = nmrf::explain(&model, &Evidence::new(), &Budget::default());
/// assert_eq!(explanation.is_tractable(), Some(true));
/// assert_eq!(explanation.blocks[0].class, Class::Signed(nmrf::compile::Form::T { m: 1, n: 0 }));
/// print!("{}", explanation.display(&model));
/// # Ok::<(), nmrf::ModelError>(())
/// ```
///
/// # Panics
/// If `evidence` was made for a model with other variables.
///
/// # References
///
/// Weller and Jebara, "On MAP inference by MWSS on perfect graphs". Weller, "Revisiting the limits of
/// MAP inference by MWSS on perfect graphs".
pub fn explain(model: &Model, evidence: &Evidence, budget: &Budget) -> Explanation {
    let meter = &mut budget.meter();
    let (network, quantization) = Network::from_model(model, evidence);
    // A coarse scale would round couplings away, so huge penalties count as forbidden, as in `map`.
    let hard = harden(model, evidence, (&network, &quantization));
    let hard =
        hard.filter(|(hard, _)| !is_forbidden(Open::new(hard.clone(), meter).network.constant));
    let (network, quantization) = hard.unwrap_or((network, quantization));
    let open = Open::new(network.clone(), meter);
    let is_consistent = !is_forbidden(open.network.constant);
    let mut blocks = if is_consistent { classify::blocks(&open, meter) } else { Vec::new() };
    if quantization.is_coarse(&network, 1e-3) {
        for block in blocks.iter_mut().filter(|block| block.class != Class::Tree) {
            (block.class, block.algorithm) = (Class::Unknown, Algorithm::Search);
        }
    }
    blocks
        .sort_by(|a, b| (b.variables.len(), &a.variables).cmp(&(a.variables.len(), &b.variables)));
    let [raw, pruned] = compile(model, evidence, (&network, &quantization), meter);
    Explanation {
        picture: Picture::new(&open, &blocks, pruned.as_ref()),
        blocks,
        is_consistent,
        raw: raw.map(|nmrf| size(&nmrf, meter)),
        pruned: pruned.map(|nmrf| size(&nmrf, meter)),
    }
}

impl Explanation {
    /// Whether every block is of a tractable family, or `None` if that is not known.
    pub fn is_tractable(&self) -> Option<bool> {
        let has = |class: Class| self.blocks.iter().any(|block| block.class == class);
        if has(Class::Hard) { Some(false) } else { (!has(Class::Unknown)).then_some(true) }
    }

    /// The obstruction of the largest hard block, or else of the largest that has one.
    pub fn obstruction(&self) -> Option<&Obstruction> {
        worst(&self.blocks)?.obstruction.as_ref()
    }
}

fn worst(blocks: &[Block]) -> Option<&Block> {
    let obstructed = blocks.iter().filter(|block| block.obstruction.is_some());
    obstructed.min_by_key(|block| block.class != Class::Hard)
}
