//! The implicit NMRF, and the way from its stable sets back to assignments.

use std::ops::Range;

use nmrf_core::{Bracket, FactorGraph, Goal, Network, Weight, is_forbidden};

/// A variable and one of its states.
pub type Literal = (usize, usize);

/// A nand Markov random field. Each vertex stands for some [`literals`](Self::literals), and two
/// are adjacent if they cannot hold together.
///
/// The vertices of an assignment are a stable set that weighs its score plus a constant, and every
/// stable set that meets all [`required`](Self::required) cliques [`decode`](Self::decode)s to an
/// assignment that is at least as good.
#[derive(Clone, Debug)]
pub struct Nmrf {
    /// The scope of each factor. In place of a table it has the index of its listing.
    pub(crate) factors: FactorGraph<Weight>,
    /// Where the tuples and the scores of each listing's vertices are.
    pub(crate) listings: Vec<(Range<usize>, Range<usize>)>,
    pub(crate) tuples: Vec<usize>,
    pub(crate) scores: Vec<Weight>,
    pub(crate) first_vertex: Vec<usize>,
    /// The factors of which a solution must take a vertex, in ascending order.
    pub(crate) hard: Vec<usize>,
    /// The forbidden pairs, each both ways round, in ascending order.
    pub(crate) conflicts: Vec<(Literal, Literal)>,
    /// The state of each variable when no vertex names it.
    pub(crate) defaults: Vec<usize>,
    /// The score of an assignment with no vertices.
    pub(crate) constant: Weight,
    /// The most that dropping rounding residue took from any assignment.
    pub(crate) dropped: Weight,
    /// Weights are scores shifted right by this much, so that their sum fits.
    pub(crate) shift: u32,
    /// No stable set weighs more than this without its bonuses.
    pub(crate) range: Weight,
    pub(crate) bonus: Weight,
}

impl Nmrf {
    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.first_vertex[self.factors.factor_count()]
    }

    /// What `vertex` says about the variables.
    pub fn literals(&self, vertex: usize) -> impl Iterator<Item = Literal> + Clone {
        let factor = self.first_vertex.partition_point(|&first| first <= vertex) - 1;
        self.factor_literals(factor, vertex)
    }

    /// Whether two vertices give a variable different states, or name a forbidden pair.
    pub fn are_adjacent(&self, u: usize, v: usize) -> bool {
        let others = self.literals(v);
        self.literals(u).any(|own| {
            others.clone().any(|other| {
                (own.0 == other.0 && own.1 != other.1)
                    || self.conflicts.binary_search(&(own, other)).is_ok()
            })
        })
    }

    /// The cliques that every solution meets: the vertices of factors with a zero potential.
    /// If one is empty, there is no solution.
    pub fn required(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.hard.iter().map(|&factor| self.vertices(factor))
    }

    /// What [`weights`](Self::weights) adds in the required cliques. It outweighs all scores together.
    pub fn bonus(&self) -> Weight {
        self.bonus
    }

    /// The weight of each vertex, in fixed point and rounded up. They add up to at most 2^60.
    pub fn weights(&self) -> Vec<Weight> {
        let scores = (0..self.factors.factor_count()).flat_map(|factor| self.listed(factor).1);
        let mut weights: Vec<Weight> = scores.map(|&score| -(-score >> self.shift)).collect();
        self.required().flatten().for_each(|vertex| weights[vertex] += self.bonus);
        weights
    }

    /// The assignment that agrees with the vertices of `stable_set`.
    pub fn decode(&self, stable_set: &[usize]) -> Vec<usize> {
        let mut assignment = self.defaults.clone();
        for (variable, state) in stable_set.iter().flat_map(|&vertex| self.literals(vertex)) {
            assignment[variable] = state;
        }
        assignment
    }

    /// The goal for the stable set problem that answers `goal` for the network that was compiled.
    pub fn goal(&self, network: &Network, goal: Goal) -> Goal {
        let bits = self.weights().into_iter().fold(1 << 60, |bits, weight| bits | weight);
        let scores = goal.cutoff().min(network.constant)..=network.constant;
        goal.for_part(self.cutoff(goal), scores, 1 << self.shift)
            .with_step(1 << bits.trailing_zeros())
    }

    /// Turns an answer to the stable set problem into one for the network that was compiled.
    pub fn lift(
        &self,
        network: &Network,
        mut goal: Goal,
        sets: Bracket<Vec<usize>>,
    ) -> Bracket<Vec<usize>> {
        let bound = if sets.bound <= self.cutoff(goal) {
            goal.cutoff()
        } else {
            (self.wide_score(sets.bound) + i128::from(self.dropped)).min(network.constant.into())
                as Weight
        };
        let mut bracket = Bracket::bounded(Weight::MAX);
        let assignment = self.decode(&sets.best.map(|(set, _)| set).unwrap_or_default());
        let score = network.score(&assignment);
        if !is_forbidden(score) {
            bracket.offer(&mut goal, score, || assignment);
        }
        bracket.tighten(&goal, bound);
        bracket
    }

    /// About the score of a stable set of this weight; `None` if it is too light to meet all
    /// required cliques.
    pub fn score_of(&self, weight: Weight) -> Option<Weight> {
        (weight >= self.all_bonuses())
            .then(|| self.wide_score(weight).min(Weight::MAX.into()) as Weight)
    }

    pub(crate) fn wide_score(&self, weight: Weight) -> i128 {
        i128::from(self.constant) + (i128::from(weight - self.all_bonuses()) << self.shift)
    }

    pub(crate) fn all_bonuses(&self) -> Weight {
        self.bonus * self.hard.len() as Weight
    }

    /// Stable sets that weigh no more than this stand for no solution that `goal` wants.
    fn cutoff(&self, goal: Goal) -> Weight {
        let wanted = (goal.cutoff() - self.constant - self.dropped) >> self.shift;
        self.all_bonuses() + wanted.clamp(-1, 1 << 60)
    }

    pub(crate) fn vertices(&self, factor: usize) -> Range<usize> {
        self.first_vertex[factor]..self.first_vertex[factor + 1]
    }

    /// The tuples of the vertices of `factor`, end to end, and their scores.
    pub(crate) fn listed(&self, factor: usize) -> (&[usize], &[Weight]) {
        let (tuples, scores) = &self.listings[self.factors.table_index(factor)];
        (&self.tuples[tuples.clone()], &self.scores[scores.clone()])
    }

    pub(crate) fn factor_literals(
        &self,
        factor: usize,
        vertex: usize,
    ) -> impl Iterator<Item = Literal> + Clone {
        let scope = self.factors.scope(factor);
        let tuple = &self.listed(factor).0[(vertex - self.first_vertex[factor]) * scope.len()..];
        scope.iter().copied().zip(tuple.iter().copied())
    }
}
