//! The block theorem: the signed graphs whose pruned NMRF is perfect whatever the scores.

use std::fmt;

use nmrf_core::{FactorGraph, Network, TableView, Weight, is_forbidden};
use nmrf_graph::{Graph, blocks};

use super::{Forest, SignedEdge, SignedGraph};
use crate::Literal;

/// The three forms of a block in the block theorem.
///
/// # References
///
/// Weller and Jebara, "On MAP inference by MWSS on perfect graphs".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `B_R`: no frustrated cycle.
    Balanced,
    /// `T_{m,n}`: frustrated triangles on one repulsive edge.
    T {
        /// The vertices that repel both of its ends.
        m: usize,
        /// The vertices that attract both.
        n: usize,
    },
    /// `U_n`: frustrated triangles on one attractive edge. A single triangle is given as a `T`.
    U {
        /// The number of triangles.
        n: usize,
    },
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Balanced => f.write_str("B_R"),
            Self::T { m, n } => write!(f, "T_{{{m},{n}}}"),
            Self::U { n } => write!(f, "U_{n}"),
        }
    }
}

impl SignedGraph {
    /// The form of this graph, if it has one, in linear time. It must have no parallel edges.
    pub fn form(&self) -> Option<Form> {
        if self.is_balanced() {
            return Some(Form::Balanced);
        }
        let SignedEdge { ends: [s, t], is_repulsive } = self.base()?;
        let others = self.vertex_count() - 2;
        let m = self.neighbors(s).filter(|&(v, repels)| repels && v != t).count();
        Some(if is_repulsive { Form::T { m, n: others - m } } else { Form::U { n: others } })
    }

    /// For each edge, the entry of its table that keeps its vertex, so that the NMRF is perfect
    /// whichever unary vertices it has. There is such a choice exactly when every block has a
    /// [`form`](Self::form). The graph must have no parallel edges. The time is linear.
    pub fn perfect_enodes(&self) -> Option<Vec<[Literal; 2]>> {
        let plain = self.edges().map(|edge| edge.ends.into());
        let mut enodes = Vec::new();
        let mut places = vec![(usize::MAX, 0); self.vertex_count()];
        for (at, block) in blocks(&Graph::from_edges(self.vertex_count(), plain)).iter().enumerate()
        {
            let members = block.vertices();
            members.iter().enumerate().for_each(|(own, &vertex)| places[vertex] = (at, own));
            // The cut vertex comes last, so its many other edges are never looked at.
            let edges = block.interior().iter().enumerate().flat_map(|(own, &vertex)| {
                let all = self.neighbors(vertex).map(|(other, sign)| (places[other], sign));
                all.filter(move |&((owner, other), _)| owner == at && own < other).map(
                    move |((_, other), is_repulsive)| SignedEdge {
                        ends: [own, other],
                        is_repulsive,
                    },
                )
            });
            let own = Self::new(members.len(), edges).block_enodes()?;
            enodes.extend(own.iter().map(|enode| enode.map(|(at, state)| (members[at], state))));
        }
        Some(enodes)
    }

    fn is_balanced(&self) -> bool {
        let mut forest = Forest::new(self.vertex_count());
        (0..self.vertex_count()).all(|root| forest.grow(self, root, |_| true, usize::MAX).is_none())
    }

    /// The edge on which the graph is a book of frustrated triangles.
    fn base(&self) -> Option<SignedEdge> {
        let order = self.vertex_count();
        let is_hub = |&vertex: &usize| self.neighbors(vertex).len() + 1 == order;
        let spines = self.edges().filter(|edge| edge.ends.iter().all(is_hub));
        let base = spines.max_by_key(|edge| edge.is_repulsive)?;
        let is_frustrated = |vertex| {
            self.neighbors(vertex).fold(base.is_repulsive, |parity, (_, sign)| parity ^ sign)
        };
        let mut pages = (0..order).filter(|vertex| !base.ends.contains(vertex));
        (self.neighbors.len() == 2 * (2 * order - 3) && pages.all(is_frustrated)).then_some(base)
    }

    /// In a book, the two enodes at each corner of a triangle must disagree. Elsewhere any will do.
    fn block_enodes(&self) -> Option<Vec<[Literal; 2]>> {
        let enode = |[u, v]: [usize; 2], state: usize, is_repulsive: bool| {
            [(u, state), (v, state ^ usize::from(is_repulsive))]
        };
        if self.is_balanced() {
            return Some(self.edges().map(|edge| enode(edge.ends, 0, edge.is_repulsive)).collect());
        }
        let base = self.base()?;
        let spine = enode(base.ends, 0, base.is_repulsive);
        let pages = spine.into_iter().flat_map(|(hub, state)| {
            let others = self.neighbors(hub).filter(|(other, _)| !base.ends.contains(other));
            others.map(move |(other, is_repulsive)| enode([hub, other], 1 - state, is_repulsive))
        });
        Some(pages.chain([spine]).collect())
    }
}

/// The same scores with a single entry in each table, as the block theorem chooses it. `None` if
/// the theorem does not apply, or any choice will do. Couplings up to `residue` are no edges.
pub(crate) fn with_perfect_enodes(network: &Network, residue: Weight) -> Option<Network> {
    let mut rewritten =
        Network::new(FactorGraph::new(network.domains().to_vec()), network.constant);
    let (mut products, mut table) = (Vec::new(), Vec::new());
    for factor in network.graph.factors() {
        let &[u, v] = factor.scope else { return None };
        table.clear();
        (network.domains()[u] == 2 && network.domains()[v] == 2).then_some(())?;
        factor.append_dense(network.domains(), &mut table);
        (!table.iter().copied().any(is_forbidden)).then_some(())?;
        rewritten.add_unary(u, [table[0], table[2]]);
        rewritten.add_unary(v, [0, table[1] - table[0]]);
        products.push(([u.min(v), u.max(v)], table[0] + table[3] - table[1] - table[2]));
    }
    products.sort_unstable();
    products.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
    let strong = products.iter().filter(|product| product.1.abs() > residue);
    let edges = strong.map(|&(ends, product)| SignedEdge { ends, is_repulsive: product < 0 });
    let graph =
        Some(SignedGraph::new(network.variable_count(), edges)).filter(|own| !own.is_balanced())?;
    let mut enodes = graph.perfect_enodes()?;
    enodes.iter_mut().for_each(|enode| enode.sort_unstable());
    enodes.sort_unstable_by_key(|enode| enode.map(|(variable, _)| variable));

    let mut enodes = enodes.into_iter();
    for ([u, v], product) in products {
        let chosen = if product.abs() > residue { enodes.next() } else { None };
        let [a, b] = chosen.map_or([1, usize::from(product > 0)], |enode| enode.map(|own| own.1));
        // The product of the two variables, less the enode, is a sum of unary terms.
        let mut table = [-product.abs(); 4];
        table[2 * a + b] = 0;
        rewritten.add_unary(u, [-table[0], -table[2]]);
        rewritten.add_unary(v, [0, table[0] - table[1]]);
        let table = rewritten.graph.push_table(TableView::Dense(&table));
        rewritten.graph.push_factor([u, v], table);
    }
    for variable in 0..network.variable_count() {
        rewritten.add_unary(variable, network.unary(variable).iter().copied());
        rewritten.normalize_unary(variable);
    }
    Some(rewritten)
}
