//! Branch and reduce: each node is a kernel of its parent, less a vertex or its neighbourhood.
//!
//! All components but the largest are solved apart, so those searches nest `log n` deep at most. The
//! largest is bounded by a cover with cliques.
//!
//! # References
//!
//! Akiba and Iwata, "Branch-and-reduce exponential/FPT algorithms in practice".

use std::sync::Arc;

use nmrf_core::{Goal, Meter, Stage, Stopped, Weight};
use nmrf_graph::components;
use nmrf_search::{Bid, Evaluation, Problem, Role, Row};

use super::{Decision, GraphMethod, Nested, Weighted};
use crate::greedy::{quick_answer, weight_of};
use crate::{Kernel, Rule, search};

pub(super) const BRANCH_AND_REDUCE: GraphMethod = GraphMethod {
    row: Row {
        name: "branch-and-reduce",
        stage: Some(Stage::Search),
        role: Role::Search,
        proves: false,
    },
    bid: |component, _| {
        let hope = if component.is_shallow { 1.0 / 64.0 } else { 1.0 / 8.0 };
        // A kernel for each level of a dive, in which each decision removes a few vertices.
        let bytes = component.passes(4 * component.order as u64) as usize;
        Ok(Bid::new(hope * component.sparseness(16.0), component.passes(512), bytes))
    },
    start: |component, findings, _, _| {
        Ok(component.drive(BranchAndReduce::new(Arc::clone(&component.input)), findings.goal))
    },
};

struct Level {
    kernel: Kernel,
    /// The kernel's largest component, and its vertices there.
    core: Weighted,
    vertices: Vec<usize>,
    /// A heaviest set of the rest of the kernel.
    rest: Vec<usize>,
    /// What a set of the core gains on the way to the root.
    banked: Weight,
}

#[derive(Clone)]
pub(crate) struct BranchAndReduce {
    input: Arc<Weighted>,
    decisions: Vec<Decision>,
    /// The root, and the node after each decision, as far as they have been reduced.
    levels: Vec<Arc<Level>>,
    nested: Nested,
}

impl BranchAndReduce {
    pub fn new(input: Arc<Weighted>) -> Self {
        Self { input, decisions: Vec::new(), levels: Vec::new(), nested: Nested::default() }
    }

    /// Reduces the next level. Its core depends on the decisions alone, as the driver needs.
    fn descend(&mut self, meter: &mut Meter<'_>) -> Result<Level, Stopped> {
        let parent = self.levels.last();
        let Weighted { graph, weights } = parent.map_or(&*self.input, |level| &level.core);
        let (mut weights, mut banked) = (weights.clone(), parent.map_or(0, |level| level.banked));
        match self.levels.len().checked_sub(1).map(|depth| self.decisions[depth]) {
            Some(Decision::Take(vertex)) => {
                graph.neighbors(vertex as usize).for_each(|other| weights[other] = 0);
            }
            Some(Decision::Drop(vertex)) => weights[vertex as usize] = 0,
            None => {}
        }
        let kernel = Kernel::new(graph, &weights, Rule::LOCAL, meter);
        meter.tick(32 * kernel.weights().len() + 16 * kernel.graph().edge_count())?;
        let largest = components(kernel.graph()).into_iter().max_by_key(Vec::len);
        let vertices = largest
            .filter(|largest| largest.len() > meter.tuning().small_kernel)
            .unwrap_or_default();
        let mut rest = Vec::new();
        if vertices.len() < kernel.weights().len() {
            let mut others = kernel.weights().to_vec();
            vertices.iter().for_each(|&vertex| others[vertex] = 0);
            let solve = |meter: &mut Meter| search(kernel.graph(), &others, Goal::exact(-1), meter);
            let found = self.nested.run(meter, solve);
            rest = found.best.filter(|best| best.1 == found.bound).ok_or(Stopped)?.0;
        }
        banked += kernel.offset() + weight_of(&rest, kernel.weights());
        let core = Weighted::induced(kernel.graph(), kernel.weights(), &vertices);
        Ok(Level { kernel, core, vertices, rest, banked })
    }

    fn lift(&self, set: Vec<usize>) -> Vec<usize> {
        self.levels.iter().rev().fold(set, |set, level| {
            let in_kernel = set.into_iter().map(|at| level.vertices[at]);
            level.kernel.lift(in_kernel.chain(level.rest.iter().copied()))
        })
    }
}

impl Problem for BranchAndReduce {
    type Decision = Decision;
    type Solution = Vec<usize>;

    fn push(&mut self, decision: Decision) {
        self.decisions.push(decision);
    }

    fn pop(&mut self) {
        self.decisions.pop();
        self.levels.truncate(self.decisions.len() + 1);
    }

    fn evaluate(
        &mut self,
        threshold: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Evaluation<Self>, Stopped> {
        while self.levels.len() <= self.decisions.len() {
            let level = self.descend(meter)?;
            self.levels.push(Arc::new(level));
        }
        let Level { core: Weighted { graph, weights }, banked, .. } =
            &*self.levels[self.decisions.len()];
        let (set, bound) = quick_answer(graph, weights);
        meter.count(64 * weights.len() + 16 * graph.edge_count());
        let (value, bound) = (banked + weight_of(&set, weights), banked + bound);
        if bound <= threshold {
            return Ok(Evaluation::Pruned);
        }
        let pivot = (0..weights.len()).max_by_key(|&v| (graph.degree(v), weights[v]));
        let Some(pivot) = pivot else { return Ok(Evaluation::Solved(self.lift(set), value)) };
        let [take, drop] = Decision::both(pivot as u32);
        let found = (value > threshold).then(|| (self.lift(set), value));
        Ok(Evaluation::Open { bound, children: [drop, take], found })
    }
}
