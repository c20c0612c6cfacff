//! The blocks of a network, and the folding of each into the variable by which it hangs on the rest.

use nmrf_core::{Network, Weight};
use nmrf_graph::Graph;

use crate::lift::{Fold, Record};
use crate::{Lift, restrict};

/// A block other than the largest.
#[derive(Clone, Debug)]
struct Block {
    /// Its cut variable comes last.
    variables: Vec<usize>,
    factors: Vec<usize>,
}

/// A network whose blocks are being folded, from the leaves of the block tree towards the largest block.
#[derive(Clone, Debug)]
pub struct Blocks {
    network: Network,
    /// In reverse order of folding.
    pending: Vec<Block>,
    /// How many blocks that have not been folded each variable is in.
    memberships: Vec<u32>,
    index: Vec<usize>,
    is_folded: Vec<bool>,
    lift: Lift,
}

impl Blocks {
    /// The blocks of a connected `network`, whose [`variable_graph`](crate::variable_graph) is `graph`,
    /// or the network itself if no more than `least_outside` variables are outside its largest block.
    ///
    /// # Errors
    /// Gives the network back if it has no blocks worth folding.
    pub fn new(
        network: Network,
        graph: &Graph,
        least_outside: usize,
    ) -> Result<Self, Box<Network>> {
        let pieces = nmrf_graph::blocks(graph);
        let Some(largest) = (0..pieces.len())
            .max_by_key(|&piece| pieces[piece].vertices().len())
            .filter(|&largest| {
                pieces[largest].vertices().len() + least_outside < network.variable_count()
            })
        else {
            return Err(Box::new(network));
        };
        let mut blocks_of = vec![Vec::new(); network.variable_count()];
        pieces.iter().enumerate().for_each(|(piece, block)| {
            block.vertices().iter().for_each(|&variable| blocks_of[variable].push(piece))
        });
        let memberships = blocks_of.iter().map(|blocks| blocks.len() as u32).collect();
        // Outwards from the largest block. A variable belongs to the first block that reaches it.
        let (mut reached, mut owner) = (vec![(largest, None)], vec![0; network.variable_count()]);
        let mut pending = Vec::new();
        while let Some(&(piece, cut)) = reached.get(pending.len()) {
            let mut variables: Vec<usize> = pieces[piece]
                .vertices()
                .iter()
                .copied()
                .filter(|&variable| Some(variable) != cut)
                .collect();
            variables.sort_unstable();
            for &variable in &variables {
                owner[variable] = pending.len();
                reached.extend(
                    blocks_of[variable]
                        .iter()
                        .filter(|&&other| other != piece)
                        .map(|&other| (other, Some(variable))),
                );
            }
            variables.extend(cut);
            pending.push(Block { variables, factors: Vec::new() });
        }
        for factor in 0..network.graph.factor_count() {
            let outermost =
                network.graph.scope(factor).iter().map(|&variable| owner[variable]).max();
            pending[outermost.unwrap_or(0)].factors.push(factor);
        }
        pending.remove(0);
        let (index, is_folded) =
            (vec![0; network.variable_count()], vec![false; network.graph.factor_count()]);
        Ok(Self { network, pending, memberships, index, is_folded, lift: Lift::default() })
    }

    /// The number of blocks other than the largest.
    pub fn outer_count(&self) -> usize {
        self.pending.len()
    }

    /// Offers each leaf to `solve` as a network whose last variable is its cut variable, with no unary
    /// scores. `solve` returns the leaf's best assignment and score for each state of that variable,
    /// or `None` to leave the leaf, and so the blocks that it hangs on, as they are.
    ///
    /// Returns what is left, and the way back from it.
    pub fn fold(
        mut self,
        mut solve: impl FnMut(Network) -> Option<Vec<(Vec<usize>, Weight)>>,
    ) -> (Network, Lift) {
        while let Some(Block { variables, factors }) = self.pending.pop() {
            let (&cut, inner) = variables.split_last().expect("a block has variables");
            if inner.iter().any(|&variable| self.memberships[variable] > 1) {
                continue;
            }
            variables.iter().enumerate().for_each(|(own, &variable)| self.index[variable] = own);
            let mut leaf = self.network.extract(&variables, factors.iter().copied(), &self.index);
            leaf.unary_mut(inner.len())
                .iter_mut()
                .filter(|score| !nmrf_core::is_forbidden(**score))
                .for_each(|score| *score = 0);
            let Some(best) = solve(leaf) else { continue };
            self.network.add_unary(cut, best.iter().map(|&(_, score)| score));
            for &variable in inner {
                self.network.unary_mut(variable).fill(0);
                self.network.fix(variable, 0);
            }
            factors.into_iter().for_each(|factor| self.is_folded[factor] = true);
            self.memberships[cut] -= 1;
            self.lift.push(Record::Fold(Fold {
                variables,
                best: best.into_iter().map(|(assignment, _)| assignment).collect(),
            }));
        }
        if !self.lift.is_empty() {
            self.network.graph.retain_factors(|factor| !self.is_folded[factor]);
            self.network = restrict(self.network, &mut self.lift, None);
        }
        (self.network, self.lift)
    }
}
