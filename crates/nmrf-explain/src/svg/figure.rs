//! The nodes and lines that stand for a model or an NMRF, before they have places.

use std::collections::HashSet;

use nmrf_core::Model;

use super::style::class_color;
use crate::picture::Drawing;
use crate::text::literals;
use crate::{Explanation, Obstruction};

/// With more variables than this, only those of the obstruction are named.
pub(super) const MOST_LABELS: usize = 64;
/// The literals that are named in a vertex of the NMRF.
const MOST_LITERALS: usize = 6;

#[derive(Default)]
pub(super) struct Figure {
    pub nodes: Vec<Node>,
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub(super) struct Node {
    /// Its lines of text.
    pub label: Vec<String>,
    pub is_factor: bool,
    /// On the obstruction.
    pub is_marked: bool,
    /// In several blocks, and drawn with a heavy border.
    pub is_cut: bool,
    /// The colour of a block that is this node alone.
    pub halo: Option<&'static str>,
}

#[derive(Default)]
pub(super) struct Line {
    pub ends: [usize; 2],
    pub is_repulsive: Option<bool>,
    /// On the obstruction.
    pub is_marked: bool,
    /// The colour of its block.
    pub halo: Option<&'static str>,
}

impl Figure {
    /// A node for each variable that is shown, and for each factor on more than two.
    pub fn of_model(explanation: &Explanation, model: &Model) -> Self {
        let picture = &explanation.picture;
        let obstruction = explanation.obstruction();
        let marked: HashSet<usize> =
            obstruction.map(Obstruction::variables).into_iter().flatten().collect();
        let mut figure = Self::default();
        for (&variable, blocks) in picture.variables.iter().zip(&picture.blocks) {
            let is_marked = marked.contains(&variable);
            let mut node = Node { is_marked, is_cut: blocks.len() > 1, ..Node::default() };
            if is_marked || picture.variables.len() <= MOST_LABELS {
                node.label.push(model.variable_label(variable));
            }
            let block = &explanation.blocks[blocks[0]];
            if block.variables.len() == 1 {
                node.halo = Some(class_color(&block.class));
            }
            figure.nodes.push(node);
        }
        for factor in &picture.factors {
            let scope: Vec<usize> = factor.scope.iter().map(|&at| picture.variables[at]).collect();
            let is_marked = obstruction.is_some_and(|obstruction| lies_on(&scope, obstruction));
            let halo = Some(class_color(&explanation.blocks[factor.block].class));
            let line = |ends| Line { ends, is_repulsive: factor.is_repulsive, is_marked, halo };
            if let [u, v] = factor.scope[..] {
                figure.lines.push(line([u, v]));
            } else {
                let center = figure.nodes.len();
                figure.lines.extend(factor.scope.iter().map(|&end| line([end, center])));
                figure.nodes.push(Node { is_factor: true, is_marked, ..Node::default() });
            }
        }
        figure
    }

    pub fn of_nmrf(drawing: &Drawing, model: &Model) -> Self {
        let mut figure = Self::default();
        for vertex in &drawing.vertices {
            let named = vertex.iter().take(MOST_LITERALS);
            let mut label: Vec<String> =
                named.map(|&literal| literals(model, &[literal])).collect();
            if vertex.len() > MOST_LITERALS {
                label.push("…".to_owned());
            }
            figure.nodes.push(Node { label, ..Node::default() });
        }
        figure.lines.extend(drawing.edges.iter().map(|&ends| Line { ends, ..Line::default() }));
        figure
    }

    /// The same figure, all of which is the obstruction.
    pub fn marked(mut self) -> Self {
        for node in &mut self.nodes {
            node.is_marked = true;
        }
        for line in &mut self.lines {
            line.is_marked = true;
        }
        self
    }
}

/// Whether the factor on `scope` gives `obstruction` an edge or a vertex.
fn lies_on(scope: &[usize], obstruction: &Obstruction) -> bool {
    match obstruction {
        Obstruction::FrustratedCycle { variables, .. } => {
            let mut edges = variables.iter().zip(variables.iter().cycle().skip(1));
            edges.any(|(u, v)| scope.contains(u) && scope.contains(v))
        }
        Obstruction::OddHole { vertices, .. } => {
            let is_in_scope = |(variable, _): &(usize, usize)| scope.contains(variable);
            if vertices.iter().all(|vertex| vertex.len() == 1) {
                return vertices.iter().flatten().filter(|literal| is_in_scope(literal)).count()
                    > 1;
            }
            vertices
                .iter()
                .any(|vertex| vertex.len() == scope.len() && vertex.iter().all(is_in_scope))
        }
    }
}
