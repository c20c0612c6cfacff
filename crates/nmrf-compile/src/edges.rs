//! The edges of an NMRF: counted without building them, and built once they are known to fit.

use nmrf_core::{Incidence, Meter};
use nmrf_graph::Graph;

use crate::error::admit;
use crate::{CompileError, Literal, Nmrf};

/// An edge is held once as a pair while the graph stores it both ways round.
pub(crate) const BYTES_PER_EDGE: usize = 16;
/// Sorting the edges into rows and a first answer on the graph, neither of which can be interrupted.
const TICKS_PER_EDGE: f64 = 80.0;

/// Numbers the literals, variable by variable.
struct Numbering(Vec<usize>);

impl Numbering {
    fn new(domains: &[usize]) -> Self {
        let mut first = vec![0];
        domains.iter().for_each(|domain| first.push(first[first.len() - 1] + domain));
        Self(first)
    }

    fn of(&self, (variable, state): Literal) -> usize {
        self.0[variable] + state
    }

    fn len(&self) -> usize {
        self.0[self.0.len() - 1]
    }
}

impl Nmrf {
    /// At least the number of edges, in time linear in the vertices. It is exact if no pairs are
    /// forbidden and no two factors share more than one variable.
    pub fn edge_bound(&self) -> usize {
        let numbering = Numbering::new(self.factors.domains());
        let mut with_literal = vec![0_u128; numbering.len()];
        let mut with_variable = vec![0_u128; self.factors.domains().len()];
        let mut edges = 0;
        for factor in 0..self.factors.factor_count() {
            let size = self.vertices(factor).len() as u128;
            edges += size * size.saturating_sub(1) / 2;
            let literals =
                || self.vertices(factor).flat_map(|vertex| self.factor_literals(factor, vertex));
            for literal in literals() {
                edges += with_variable[literal.0] - with_literal[numbering.of(literal)];
            }
            for literal in literals() {
                with_variable[literal.0] += 1;
                with_literal[numbering.of(literal)] += 1;
            }
        }
        for &(own, other) in self.conflicts.iter().filter(|(own, other)| own < other) {
            edges += with_literal[numbering.of(own)] * with_literal[numbering.of(other)];
        }
        let order = self.vertex_count() as u128;
        edges.min(order * order.saturating_sub(1) / 2).try_into().unwrap_or(usize::MAX)
    }

    /// Whether no pairs are forbidden and no two factors share more than one variable, so that
    /// [`edge_bound`](Self::edge_bound) is exact. For each variable it goes through the scopes of
    /// all its factors but the longest.
    pub fn is_edge_bound_exact(&self) -> bool {
        if !self.conflicts.is_empty() {
            return false;
        }
        let incidence = Incidence::new(&self.factors);
        let is_in = |variable: usize, factor: usize| {
            incidence.of(variable).binary_search_by_key(&factor, |slot| slot.factor()).is_ok()
        };
        let mut last_partner = vec![usize::MAX; self.factors.domains().len()];
        for variable in 0..last_partner.len() {
            let factors = incidence.of(variable).iter().map(|slot| slot.factor());
            let longest = factors.clone().max_by_key(|&factor| self.factors.scope(factor).len());
            let Some(longest) = longest else { continue };
            for factor in factors.filter(|&factor| factor != longest) {
                for &other in self.factors.scope(factor).iter().filter(|&&other| other != variable)
                {
                    if last_partner[other] == variable || is_in(other, longest) {
                        return false;
                    }
                    last_partner[other] = variable;
                }
            }
        }
        true
    }

    /// The explicit graph. It is refused at once if [`edge_bound`](Self::edge_bound) edges would
    /// not fit in the budget's memory.
    ///
    /// # Errors
    /// If it does not fit in the budget's memory, or the meter stops.
    pub fn graph(&self, meter: &mut Meter<'_>) -> Result<Graph, CompileError> {
        admit("edges", self.edge_bound(), BYTES_PER_EDGE, meter)?;
        let numbering = Numbering::new(self.factors.domains());
        // The vertices so far that name each literal, and the literals of each variable that have any.
        let mut naming = vec![Vec::<u32>::new(); numbering.len()];
        let mut named = vec![Vec::new(); self.factors.domains().len()];
        let mut last_neighbor = vec![u32::MAX; self.vertex_count()];
        let mut edges = Vec::new();
        for factor in 0..self.factors.factor_count() {
            for vertex in self.vertices(factor) {
                for literal in self.factor_literals(factor, vertex) {
                    let own = numbering.of(literal);
                    let rivals = named[literal.0].iter().copied().filter(|&other| other != own);
                    for other in rivals.chain(self.conflicts_of(literal).map(|l| numbering.of(l))) {
                        meter.tick(1 + naming[other].len())?;
                        for &earlier in &naming[other] {
                            let last = &mut last_neighbor[earlier as usize];
                            if std::mem::replace(last, vertex as u32) != vertex as u32 {
                                edges.push((earlier, vertex as u32));
                            }
                        }
                    }
                    if naming[own].is_empty() {
                        named[literal.0].push(own);
                    }
                    naming[own].push(vertex as u32);
                }
            }
        }
        meter.budget().admit_step(TICKS_PER_EDGE * edges.len() as f64)?;
        let edges = edges.iter().map(|&(u, v)| (u as usize, v as usize));
        Ok(Graph::from_edges(self.vertex_count(), edges))
    }

    fn conflicts_of(&self, literal: Literal) -> impl Iterator<Item = Literal> {
        let first = self.conflicts.partition_point(|&(own, _)| own < literal);
        self.conflicts[first..].iter().take_while(move |pair| pair.0 == literal).map(|pair| pair.1)
    }
}
