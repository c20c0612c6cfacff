//! An explanation in words, with the user's own names.

use std::fmt::{self, Display};

use nmrf_compile::{Form, Literal};
use nmrf_core::Model;
use nmrf_graph::HoleKind;

use super::{Algorithm, Block, Class, Explanation, NmrfSize, Obstruction};

/// The blocks that are described one by one, and the variables that are named in each.
const BLOCKS: usize = 12;
const VARIABLES: usize = 10;

impl Class {
    /// The class in a word, as the program's JSON has it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Signed(Form::Balanced) => "balanced",
            Self::Signed(Form::T { .. }) => "T",
            Self::Signed(Form::U { .. }) => "U",
            Self::AlmostBalanced { .. } => "almost-balanced",
            Self::Submodular => "submodular",
            Self::Matching => "matching",
            Self::Perfect => "perfect",
            Self::JunctionTree => "junction-tree",
            Self::Hard => "hard",
            Self::Unknown => "unknown",
        }
    }

    fn describe(&self, model: &Model) -> String {
        match self {
            Self::Tree => "part of a tree".to_owned(),
            Self::Signed(Form::Balanced) => "balanced (B_R): no frustrated cycle".to_owned(),
            Self::Signed(book) => format!("{book}: frustrated triangles on one edge"),
            Self::AlmostBalanced { apex } => {
                format!(
                    "almost balanced: every frustrated cycle has {}",
                    model.variable_label(*apex)
                )
            }
            Self::Submodular => "submodular, with its states in some order".to_owned(),
            Self::Matching => "a matching".to_owned(),
            Self::Perfect => "its pruned NMRF is perfect".to_owned(),
            Self::JunctionTree => "it has a small junction tree".to_owned(),
            Self::Hard => "hard: wide, and of no family recognised here".to_owned(),
            Self::Unknown => "not decided within the limits".to_owned(),
        }
    }
}

impl Algorithm {
    /// The algorithm in a word, as the program's JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::DynamicProgramming => "dp",
            Self::MinCut => "min-cut",
            Self::TwoMinCuts => "two-min-cuts",
            Self::Matching => "matching",
            Self::StableSet => "mwss",
            Self::Search => "search",
        }
    }
}

impl Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DynamicProgramming => "dynamic programming",
            Self::MinCut => "one minimum cut",
            Self::TwoMinCuts => "two minimum cuts",
            Self::Matching => "weighted bipartite matching",
            Self::StableSet => "a heaviest stable set of a perfect graph",
            Self::Search => "dual ascent, then cuts and search",
        })
    }
}

impl Display for NmrfSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = if self.is_exact { "" } else { "at most " };
        write!(
            f,
            "{} and {bound}{}",
            counted(self.vertices, "vertex", "vertices"),
            counted(self.edges, "edge", "edges")
        )
    }
}

pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A vertex of the NMRF, such as `rain=yes, grass=wet`.
pub(super) fn literals(model: &Model, literals: &[Literal]) -> String {
    let name = |&(variable, state): &Literal| {
        format!("{}={}", model.variable_label(variable), model.state_label(variable, state))
    };
    Vec::from_iter(literals.iter().map(name)).join(", ")
}

impl Obstruction {
    /// What it is, in a few words.
    pub(super) fn title(&self) -> String {
        match self {
            Self::FrustratedCycle { variables, .. } => {
                format!("a frustrated cycle of {} variables", variables.len())
            }
            Self::OddHole { kind, vertices } => {
                let kind = if *kind == HoleKind::Hole { "hole" } else { "antihole" };
                format!("an odd {kind} of {} vertices in the pruned NMRF", vertices.len())
            }
        }
    }

    fn lines(&self, model: &Model) -> Vec<String> {
        match self {
            Self::FrustratedCycle { variables, repulsive } => {
                let name = |at: usize| model.variable_label(variables[at % variables.len()]);
                let verb = |at: usize| if repulsive[at] { "repels" } else { "attracts" };
                (0..variables.len())
                    .map(|at| format!("{} {} {}", name(at), verb(at), name(at + 1)))
                    .collect()
            }
            Self::OddHole { vertices, .. } => {
                vertices.iter().map(|own| literals(model, own)).collect()
            }
        }
    }
}

impl Explanation {
    /// The report for people. `model` must be the one that was explained.
    pub fn display<'a>(&'a self, model: &'a Model) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            writeln!(f, "{:<12} {}", "Tractable", self.verdict())?;
            let size = |size: Option<NmrfSize>| {
                size.map_or("too large to list".to_owned(), |own| own.to_string())
            };
            writeln!(f, "{:<12} {}", "NMRF", size(self.raw))?;
            writeln!(f, "{:<12} {}", "Pruned", size(self.pruned))?;
            let mut described =
                Vec::from_iter(self.blocks.iter().filter(|own| own.class != Class::Tree));
            described.sort_by_key(|block| block.algorithm != Algorithm::Search);
            let rest = described.split_off(BLOCKS.min(described.len()));
            described.iter().try_for_each(|block| write_block(f, block, model))?;
            let trees = self.blocks.iter().filter(|own| own.class == Class::Tree);
            let mut kinds = Vec::from_iter(
                rest.into_iter()
                    .chain(trees)
                    .map(|own| (own.class.name(), own.algorithm.name(), own.algorithm)),
            );
            kinds.sort_by_key(|kind| (kind.0, kind.1));
            for (at, same) in kinds.chunk_by(|a, b| a == b).enumerate() {
                let more = if described.is_empty() { "" } else { "more " };
                let count = counted(same.len(), &format!("{more}block"), &format!("{more}blocks"));
                let gap = if at == 0 { "\n" } else { "" };
                writeln!(f, "{gap}{count} of class {}, by {}", same[0].0, same[0].2)?;
            }
            Ok(())
        })
    }

    pub(super) fn verdict(&self) -> String {
        let count = |class: Class| self.blocks.iter().filter(|block| block.class == class).count();
        let among = |count: usize| match self.blocks.len() {
            1 => "its one block is".to_owned(),
            all => format!("{count} of {all} blocks {}", if count == 1 { "is" } else { "are" }),
        };
        match self.is_tractable() {
            _ if !self.is_consistent => {
                "yes: the zeros and the evidence leave no solution".to_owned()
            }
            _ if self.blocks.is_empty() => "yes: no variable has a choice of states".to_owned(),
            Some(true) => format!("yes: {} of a tractable family", among(self.blocks.len())),
            Some(false) => format!("no: {} hard", among(count(Class::Hard))),
            None => format!("not known: {} undecided", among(count(Class::Unknown))),
        }
    }
}

fn write_block(f: &mut fmt::Formatter<'_>, block: &Block, model: &Model) -> fmt::Result {
    let names = block.variables.iter().take(VARIABLES).map(|&own| model.variable_label(own));
    let more = if block.variables.len() > VARIABLES { ", ..." } else { "" };
    writeln!(
        f,
        "\nBlock of {} variables: {}{more}",
        block.variables.len(),
        Vec::from_iter(names).join(", ")
    )?;
    writeln!(f, "  {:<12} {}", "Class", block.class.describe(model))?;
    writeln!(f, "  {:<12} {}", "Algorithm", block.algorithm)?;
    let Some(obstruction) = &block.obstruction else { return Ok(()) };
    if block.class == Class::JunctionTree {
        writeln!(
            f,
            "  {:<12} tractable only because it is narrow: it has {}",
            "Note",
            obstruction.title()
        )?;
    } else {
        writeln!(f, "  {:<12} {}", "Obstruction", obstruction.title())?;
    }
    obstruction.lines(model).iter().try_for_each(|line| writeln!(f, "{:17}{line}", ""))
}
