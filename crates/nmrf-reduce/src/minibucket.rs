//! Mini-bucket elimination: an upper bound from tables of a limited size.
//!
//! A bucket that is too wide is split, and its variable is maximised out of each part on its own.
//! Before that, the parts trade scores until they agree on the variables that they share.
//!
//! # References
//!
//! Dechter and Rish, "Mini-buckets: a general scheme for bounded inference". Ihler, Flerova, Dechter
//! and Otten, "Join-graph based cost-shifting schemes".

use nmrf_core::{
    FORBIDDEN, FactorGraph, Meter, Network, Stopped, TableView, Weight, is_forbidden, limits, sum,
    table_size,
};

use crate::bucket::Bucket;

/// One variable of a [`MiniBuckets`].
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The factors in which it is the first variable to go: the network's own, and earlier nodes' outputs.
    pub inputs: Vec<usize>,
    /// The part of the bucket that each input is in.
    pub parts: Vec<usize>,
    /// The factors that replace them. Their sum is at least that of the inputs, for any state of this variable.
    pub outputs: Vec<usize>,
    /// The later variables that its subtree has factors on, the next to go first. That one is its parent.
    pub context: Vec<usize>,
}

/// The result of mini-bucket elimination.
///
/// The *loss* of an assignment at a node is the node's outputs less its inputs. No loss is negative,
/// and the score of an assignment is the bound less all its losses.
#[derive(Clone, Debug)]
pub struct MiniBuckets {
    /// All the factors. Their tables are dense, and they include unary and constant ones.
    pub graph: FactorGraph<Weight>,
    /// The node of each variable.
    pub nodes: Vec<Node>,
    /// No assignment scores more.
    pub bound: Weight,
}

/// Some factors of a bucket, and their variables.
struct Part {
    factors: Vec<usize>,
    scope: Vec<usize>,
}

impl MiniBuckets {
    /// Eliminates all variables in `order`, joining factors only up to `largest` tuples.
    ///
    /// # Errors
    /// If the meter stops first, or the network's own tables would not fit in its memory as dense ones.
    pub fn new(
        network: &Network,
        order: &[usize],
        largest: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stopped> {
        let mut rank = vec![0; order.len()];
        for (position, &variable) in order.iter().enumerate() {
            rank[variable] = position;
        }
        let mut graph = FactorGraph::new(network.domains().to_vec());
        let sizes = network.graph.factors().map(|factor| factor.size(network.domains()));
        let room = meter.budget().memory() / size_of::<Weight>() + 2 * network.work();
        if sizes.fold(0, usize::saturating_add) > room.min(limits::ENTRIES) {
            return Err(Stopped);
        }
        for factor in network.graph.factors() {
            meter.tick(factor.size(network.domains()) / 2)?;
            let table = graph.push_dense(|entries| factor.append_dense(network.domains(), entries));
            graph.push_factor(factor.scope.iter().copied(), table);
        }
        for variable in 0..order.len() {
            let table = graph.push_table(TableView::Dense(network.unary(variable)));
            graph.push_factor([variable], table);
        }
        let mut result =
            Self { graph, nodes: vec![Node::default(); order.len()], bound: network.constant };
        (0..result.graph.factor_count()).for_each(|factor| result.place(factor, &rank));
        let mut bucket = Bucket::default();
        for &variable in order {
            let mut parts = result.partition(variable, largest, &rank, meter)?;
            result.pass_context_on(variable, &parts, &rank);
            result.match_moments(&mut parts, &mut bucket, meter)?;
            for part in parts {
                let output =
                    maximize(&mut result.graph, &part, variable, &mut bucket, meter)?.factors[0];
                result.nodes[variable].outputs.push(output);
                result.place(output, &rank);
            }
        }
        Ok(result)
    }

    /// Fills `scores` with the sum of the inputs of `variable` for each of its states, where `assignment` has its context.
    pub(crate) fn rate(
        &self,
        variable: usize,
        assignment: &[usize],
        scores: &mut Vec<Weight>,
        meter: &mut Meter<'_>,
    ) {
        scores.clear();
        scores.resize(self.graph.domains()[variable], 0);
        for factor in self.nodes[variable].inputs.iter().map(|&input| self.graph.factor(input)) {
            meter.count(8 + 2 * factor.scope.len() + scores.len());
            let position = factor.scope.iter().position(|&member| member == variable);
            factor.along(
                self.graph.domains(),
                position.expect("a bucket's factors are on its variable"),
                |at| assignment[factor.scope[at]],
                |state, entry| scores[state] = sum(scores[state], entry),
            );
        }
    }

    fn place(&mut self, factor: usize, rank: &[usize]) {
        match self.graph.scope(factor).iter().min_by_key(|&&variable| rank[variable]) {
            Some(&first) => self.nodes[first].inputs.push(factor),
            None => {
                self.bound = sum(self.bound, self.graph.dense(self.graph.table_index(factor))[0])
            }
        }
    }

    /// Puts each factor, largest first, into the part that it enlarges least, and notes which that is.
    fn partition(
        &mut self,
        variable: usize,
        largest: usize,
        rank: &[usize],
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Part>, Stopped> {
        let size = |scope: &[usize]| table_size(self.graph.domains(), scope);
        let mut factors = Vec::from_iter(self.nodes[variable].inputs.iter().copied().enumerate());
        factors.sort_by_key(|&(_, factor)| std::cmp::Reverse(size(self.graph.scope(factor))));
        let mut places = vec![0; factors.len()];
        let mut parts: Vec<Part> = Vec::new();
        for (input, factor) in factors {
            meter.tick(64 * parts.len().max(1))?;
            let scope = self.graph.scope(factor);
            let joined = parts.iter().map(|part| union(&part.scope, scope, rank)).enumerate();
            let fitting = joined
                .filter(|(index, joined)| size(joined) <= largest.max(size(&parts[*index].scope)));
            match fitting.min_by_key(|(index, joined)| size(joined) / size(&parts[*index].scope)) {
                Some((index, joined)) => {
                    places[input] = index;
                    parts[index].factors.push(factor);
                    parts[index].scope = joined;
                }
                None => {
                    places[input] = parts.len();
                    parts.push(Part { factors: vec![factor], scope: union(scope, &[], rank) });
                }
            }
        }
        self.nodes[variable].parts = places;
        Ok(parts)
    }

    fn pass_context_on(&mut self, variable: usize, parts: &[Part], rank: &[usize]) {
        let inherited = std::mem::take(&mut self.nodes[variable].context);
        let context =
            parts.iter().fold(inherited, |context, part| union(&context, &part.scope[1..], rank));
        if let [parent, rest @ ..] = &context[..] {
            self.nodes[*parent].context = union(&self.nodes[*parent].context, rest, rank);
        }
        self.nodes[variable].context = context;
    }

    /// Gives each part a factor that makes its max-marginal on the shared variables the mean of them all.
    /// These factors add up to zero.
    fn match_moments(
        &mut self,
        parts: &mut [Part],
        bucket: &mut Bucket,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        let [first, _, ..] = &*parts else { return Ok(()) };
        let shared: Vec<usize> = first
            .scope
            .iter()
            .copied()
            .filter(|variable| parts.iter().all(|part| part.scope.contains(variable)))
            .collect();
        let mut marginals = Vec::new();
        for part in parts.iter() {
            let mut rest = Part { factors: part.factors.clone(), scope: part.scope.clone() };
            for &variable in part.scope.iter().filter(|variable| !shared.contains(variable)) {
                rest = maximize(&mut self.graph, &rest, variable, bucket, meter)?;
            }
            if rest.scope.len() == part.scope.len() {
                // A part that is too large to join has no variables of its own to lose.
                return Ok(());
            }
            marginals.push((
                self.graph.dense_range(self.graph.table_index(rest.factors[0])),
                rest.factors[0],
            ));
        }
        meter.tick(4 * marginals.len() * marginals[0].0.len())?;
        let (stored, count) = (self.graph.dense_storage_mut(), marginals.len() as Weight);
        for index in 0..marginals[0].0.len() {
            let places = marginals.iter().map(|(range, _)| range.start + index);
            let total = places.clone().fold(0, |total, place| sum(total, stored[place]));
            let (mean, mut remainder) = (total / count, total % count);
            for place in places {
                stored[place] = if is_forbidden(total) {
                    FORBIDDEN
                } else {
                    mean + std::mem::take(&mut remainder) - stored[place]
                };
            }
        }
        parts.iter_mut().zip(marginals).for_each(|(part, (_, factor))| part.factors.push(factor));
        Ok(())
    }
}

/// The sum of a part's factors with `variable` maximised out, as a new factor.
fn maximize(
    graph: &mut FactorGraph<Weight>,
    part: &Part,
    variable: usize,
    bucket: &mut Bucket,
    meter: &mut Meter<'_>,
) -> Result<Part, Stopped> {
    let scope: Vec<usize> = part.scope.iter().copied().filter(|&other| other != variable).collect();
    let zeros = vec![0; graph.domains()[variable]];
    let table = bucket.maximize(graph, variable, &zeros, &part.factors, &scope, meter)?;
    Ok(Part { factors: vec![graph.push_factor(scope.iter().copied(), table)], scope })
}

fn union(left: &[usize], right: &[usize], rank: &[usize]) -> Vec<usize> {
    let mut all = [left, right].concat();
    all.sort_unstable_by_key(|&variable| rank[variable]);
    all.dedup();
    all
}
