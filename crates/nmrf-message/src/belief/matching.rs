//! Max-product for bipartite matching and b-matching.
//!
//! A node's messages take just two values: a neighbour that it would choose competes with the best
//! one that it would not, and any other with the worst one that it would. So an update is one
//! selection among the node's edges, though the node has `C(degree, b)` states.

use nmrf_core::{Budget, Meter, Stopped};

use super::BeliefError;

/// A bipartite b-matching problem: choose the heaviest edges, with a given number at each node.
///
/// ```
/// use nmrf_message::{BMatching, Budget};
///
/// let edges = [(0, 0, 4.0), (0, 1, 3.0), (1, 0, 2.0), (1, 1, 0.5)];
/// let found = BMatching::new([&[1, 1], &[1, 1]], &edges)?.max_product(100, &Budget::default());
/// assert_eq!((found.pairs, found.converged), (vec![(0, 1), (1, 0)], true));
/// # Ok::<(), nmrf_message::BeliefError>(())
/// ```
///
/// # References
///
/// Huang and Jebara, "Loopy belief propagation for bipartite maximum weight b-matching". Bayati,
/// Shah and Sharma, "Maximum weight matching via max-product belief propagation".
#[derive(Clone, Debug)]
pub struct BMatching {
    sides: [Side; 2],
    /// The least that a node can ask of an edge: zero if it may go without.
    least_price: f64,
}

/// What max-product on a [`BMatching`] ends with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MatchingBeliefs {
    /// The pairs of a row and a column that choose each other, by row. No node has too many, but
    /// unless it converged some may have too few.
    pub pairs: Vec<(usize, usize)>,
    /// Their total weight.
    pub value: f64,
    /// Whether all choices are mutual, and dual prices were found that prove them the best to
    /// within 1e-12 of the largest weight on each edge.
    pub converged: bool,
    /// How often every node was updated.
    pub iterations: usize,
}

#[derive(Clone, Debug)]
struct Side {
    degrees: Vec<usize>,
    starts: Vec<usize>,
    edges: Vec<Edge>,
    /// Where each edge is among those of the other side.
    twins: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Edge {
    weight: f64,
    other: u32,
    /// Whether the other end chooses it.
    is_offered: bool,
}

/// What the nodes of one side say.
struct Choices {
    /// What each node gives up for an edge that it does not choose, and for one that it does.
    prices: Vec<[f64; 2]>,
    edges: Vec<usize>,
}

impl BMatching {
    /// The problem in which each row and each column has exactly its number of `degrees` among the
    /// `edges`, which are each a row, a column and a weight.
    ///
    /// # Errors
    /// If an edge is out of range, or its weight is not finite.
    pub fn new(degrees: [&[usize]; 2], edges: &[(usize, usize, f64)]) -> Result<Self, BeliefError> {
        let mut sides = degrees.map(|degrees| Side {
            degrees: degrees.to_vec(),
            starts: vec![0; degrees.len() + 1],
            edges: vec![Edge::default(); edges.len()],
            twins: vec![0; edges.len()],
        });
        for (index, &(row, column, weight)) in edges.iter().enumerate() {
            if row >= degrees[0].len() || column >= degrees[1].len() || !weight.is_finite() {
                return Err(BeliefError::Edge(index));
            }
            sides[0].starts[row] += 1;
            sides[1].starts[column] += 1;
        }
        for side in &mut sides {
            (1..side.starts.len()).for_each(|node| side.starts[node] += side.starts[node - 1]);
        }
        for &(row, column, weight) in edges.iter().rev() {
            sides[0].starts[row] -= 1;
            sides[1].starts[column] -= 1;
            let places = [sides[0].starts[row], sides[1].starts[column]];
            for (own, other) in [column, row].into_iter().enumerate() {
                sides[own].edges[places[own]] =
                    Edge { weight, other: other as u32, is_offered: false };
                sides[own].twins[places[own]] = places[1 - own];
            }
        }
        Ok(Self { sides, least_price: f64::NEG_INFINITY })
    }

    /// Lets nodes have fewer edges than their degrees.
    #[must_use]
    pub fn at_most(self) -> Self {
        Self { least_price: 0.0, ..self }
    }

    /// Runs max-product for up to `most_iterations`, each in time linear in the edges.
    ///
    /// It converges if there is just one best b-matching, in a number of iterations proportional to
    /// the nodes times the largest weight over the lead of the best. With ties it may never.
    pub fn max_product(mut self, most_iterations: usize, budget: &Budget) -> MatchingBeliefs {
        let mut choices = self
            .sides
            .each_ref()
            .map(|side| Choices { prices: vec![[0.0; 2]; side.degrees.len()], edges: Vec::new() });
        let (meter, mut converged, mut iterations, mut next_proof) =
            (&mut budget.meter(), false, 0, 0);
        while !converged && iterations < most_iterations && !meter.is_stopped() {
            iterations += 1;
            (0..2).for_each(|side| self.update(side, &mut choices, meter));
            let is_mutual = |side: usize| {
                let (own, chosen) = (&self.sides[side], &choices[side].edges);
                (self.least_price == 0.0 || chosen.len() == own.degrees.iter().sum())
                    && chosen.iter().all(|&edge| own.edges[edge].is_offered)
            };
            if iterations >= next_proof && is_mutual(0) && is_mutual(1) {
                converged = self.has_prices(8 + iterations, meter) == Ok(true);
                next_proof = 2 * iterations;
            }
        }
        let (rows, mut pairs, mut value) = (&self.sides[0], Vec::new(), 0.0);
        for &edge in choices[0].edges.iter().filter(|&&edge| rows.edges[edge].is_offered) {
            let row = self.sides[1].edges[rows.twins[edge]].other;
            pairs.push((row as usize, rows.edges[edge].other as usize));
            value += rows.edges[edge].weight;
        }
        pairs.sort_unstable();
        MatchingBeliefs { pairs, value, converged, iterations }
    }

    fn update(&mut self, side: usize, choices: &mut [Choices; 2], meter: &mut Meter<'_>) {
        let [own, other] = self.sides.get_disjoint_mut([side, 1 - side]).expect("two sides");
        let [mine, theirs] = choices.get_disjoint_mut([side, 1 - side]).expect("two sides");
        meter.count(1 + own.edges.len() + own.degrees.len());
        mine.edges.drain(..).for_each(|edge| other.edges[own.twins[edge]].is_offered = false);
        let mut best = Vec::new();
        for (node, &degree) in own.degrees.iter().enumerate() {
            let (start, mut bar) = (own.starts[node], self.least_price);
            // Keeps the `degree + 1` best, and returns the least of them.
            let trim = |best: &mut Vec<(f64, usize)>| {
                let least = best.select_nth_unstable_by(degree, |a, b| b.0.total_cmp(&a.0)).1.0;
                best.truncate(degree + 1);
                least
            };
            best.clear();
            for (index, edge) in (start..).zip(&own.edges[start..own.starts[node + 1]]) {
                let belief =
                    edge.weight - theirs.prices[edge.other as usize][usize::from(edge.is_offered)];
                if belief > bar {
                    best.push((belief, index));
                    if best.len() / 2 > degree {
                        bar = trim(&mut best);
                    }
                }
            }
            let runner_up = if best.len() > degree { trim(&mut best) } else { self.least_price };
            best.truncate(degree);
            let worst = best.iter().map(|&(belief, _)| belief).fold(f64::INFINITY, f64::min);
            mine.prices[node] =
                [if best.len() < degree { self.least_price } else { worst }, runner_up];
            mine.edges.extend(best.iter().map(|&(_, edge)| edge));
        }
        mine.edges.iter().for_each(|&edge| other.edges[own.twins[edge]].is_offered = true);
    }

    /// Whether `passes` of Bellman-Ford find prices that the chosen edges cover and the others do not.
    fn has_prices(&self, passes: usize, meter: &mut Meter<'_>) -> Result<bool, Stopped> {
        let [rows, columns] = &self.sides;
        let slack = 1e-12 * rows.edges.iter().map(|edge| edge.weight.abs()).fold(0.0, f64::max);
        let may_go_without = self.least_price == 0.0;
        // The rows' prices only rise, and the columns' only fall.
        let mut low = vec![0.0; rows.degrees.len()];
        let start =
            |column| if may_go_without && columns.is_full(column) { f64::INFINITY } else { 0.0 };
        let mut high = Vec::from_iter((0..columns.degrees.len()).map(start));
        for _ in 0..passes {
            meter.tick(2 * rows.edges.len())?;
            let mut is_settled = true;
            for (row, low) in low.iter_mut().enumerate() {
                for edge in rows.of(row).iter().filter(|edge| !edge.is_offered) {
                    *low = f64::max(*low, edge.weight - high[edge.other as usize]);
                }
                for edge in rows.of(row).iter().filter(|edge| edge.is_offered) {
                    if edge.weight - *low < high[edge.other as usize] - slack {
                        (high[edge.other as usize], is_settled) = (edge.weight - *low, false);
                    }
                }
            }
            if is_settled {
                let is_free = |row: usize| low[row] <= slack || rows.is_full(row);
                return Ok(!may_go_without
                    || (0..low.len()).all(is_free) && high.iter().all(|&price| price >= -slack));
            }
        }
        Ok(false)
    }
}

impl Side {
    fn of(&self, node: usize) -> &[Edge] {
        &self.edges[self.starts[node]..self.starts[node + 1]]
    }

    fn is_full(&self, node: usize) -> bool {
        self.of(node).iter().filter(|edge| edge.is_offered).count() == self.degrees[node]
    }
}
