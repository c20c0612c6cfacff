//! The open nodes, the incumbent and the bound: all that the threads share.

use std::collections::BinaryHeap;

use nmrf_core::{Bracket, Claim, Goal, Meter, Weight};

use crate::Problem;

/// A node of the search tree, as an index into the frontier's links.
pub(crate) type Path = Option<u32>;

/// Ordered by bound, and among equals the deepest first, as it is nearest to a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Node {
    pub bound: Weight,
    pub depth: u32,
    pub path: Path,
}

pub(crate) struct Frontier<P: Problem> {
    pub goal: Goal,
    pub bracket: Bracket<P::Solution>,
    open: BinaryHeap<Node>,
    /// Each node's last decision and its parent, so that nodes share their common prefix.
    links: Vec<(P::Decision, Path)>,
    /// The bounds of the nodes that are being dived from.
    active: Vec<Weight>,
    /// The best bound of a node that was closed within the allowed gap.
    closed: Weight,
    /// A bound that is known from elsewhere. A solution that meets it ends a run.
    pub ceiling: Weight,
    memory: Option<Claim>,
}

impl<P: Problem> Frontier<P> {
    pub fn new(goal: Goal, bound: Weight) -> Self {
        Self {
            goal,
            bracket: Bracket::bounded(bound),
            open: BinaryHeap::from([Node { bound, depth: 0, path: None }]),
            links: Vec::new(),
            active: Vec::new(),
            closed: goal.cutoff(),
            ceiling: Weight::MAX,
            memory: None,
        }
    }

    /// Takes the best open node, and writes its decisions from the root down.
    pub fn take(&mut self, decisions: &mut Vec<P::Decision>) -> Option<Node> {
        let node = self.open.pop()?;
        if self.goal.is_met_by(node.bound) {
            self.close(node.bound);
            self.open.clear();
            return None;
        }
        self.active.push(node.bound);
        decisions.clear();
        let links = std::iter::successors(node.path, |&link| self.links[link as usize].1);
        decisions.extend(links.map(|link| self.links[link as usize].0));
        decisions.reverse();
        Some(node)
    }

    /// Ends the dive from `node`, whose unexplored parts have been opened.
    pub fn release(&mut self, node: Node) {
        let at =
            self.active.iter().position(|&bound| bound == node.bound).expect("the node was taken");
        self.active.swap_remove(at);
    }

    pub fn child(&mut self, parent: Node, decision: P::Decision, bound: Weight) -> Node {
        self.links.push((decision, parent.path));
        Node { bound, depth: parent.depth + 1, path: Some(self.links.len() as u32 - 1) }
    }

    pub fn open(&mut self, node: Node) {
        self.open.push(node);
    }

    pub fn close(&mut self, bound: Weight) {
        self.closed = self.closed.max(bound);
    }

    /// Lowers the bound to the best that any unexplored node has.
    pub fn update_bound(&mut self) {
        self.bracket.tighten(&self.goal, self.open_bound());
    }

    /// The best bound that any unexplored node has, before it is rounded to a score.
    pub fn open_bound(&self) -> Weight {
        let best_open = self.open.peek().map_or(self.closed, |node| node.bound.max(self.closed));
        self.active.iter().copied().fold(best_open, Weight::max)
    }

    pub fn is_divided(&self) -> bool {
        !self.links.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        !self.active.is_empty()
    }

    pub fn is_finished(&self) -> bool {
        self.open.is_empty() && !self.is_busy()
    }

    /// Claims memory for more open nodes, allowing for the vectors' doubling. False if there is none to spare.
    pub fn make_room(&mut self, meter: &Meter<'_>) -> bool {
        let bytes = 2 * (size_of_val(&self.links[..]) + self.open.len() * size_of::<Node>());
        let held = self.memory.as_ref().map_or(0, Claim::bytes);
        if bytes > held && bytes <= meter.room() / 2 {
            self.memory = meter.claim(2 * bytes);
        }
        let has_room = bytes <= self.memory.as_ref().map_or(0, Claim::bytes);
        has_room && self.links.len() <= u32::MAX as usize / 2
    }
}
