//! Variables that choose partners: each table is a sum of unary terms but for one entry, the mutual
//! choice, and no state is in two of those.

use nmrf_core::{Meter, Network, TableView, Weight, is_forbidden, sum, table_size};

use super::{Link, MatchingModel, Node};
use crate::solver::Pruning;

/// Departures from a sum of unary terms up to this are rounding residue.
const RESIDUE: Weight = Pruning::RESIDUE;

/// A table with `width` columns.
#[derive(Clone, Copy)]
struct Grid<'a> {
    entries: &'a [Weight],
    width: usize,
}

/// A table as unary terms, and a gain in one entry.
struct Cross {
    cell: [usize; 2],
    terms: [Vec<Weight>; 2],
    gain: Weight,
    /// Whether the rest of that entry's row and column is forbidden.
    is_hard: bool,
    dropped: Weight,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Free,
    Linked,
    /// Allowed only if its link is chosen.
    Tied,
}

pub(super) fn recognize(network: &Network, meter: &mut Meter<'_>) -> Option<MatchingModel> {
    let (graph, slots) = (&network.graph, network.graph.slot_variables().len());
    (slots == 2 * graph.factor_count() && slots <= network.unaries().len()).then_some(())?;
    let index = |(variable, state)| network.states(variable).start + state;
    let (mut unaries, mut uses) = (Vec::new(), vec![Use::Free; network.unaries().len()]);
    let (mut links, mut constant, mut dense) = (Vec::new(), network.constant, Vec::new());
    for factor in graph.factors() {
        let (ends, size) =
            ([factor.scope[0], factor.scope[1]], table_size(graph.domains(), factor.scope));
        let entries = match factor.table {
            TableView::Dense(entries) => entries,
            TableView::Potts { .. } if size > 4 => return None,
            _ => {
                (size <= 1 << 24).then_some(())?;
                dense.clear();
                factor.append_dense(graph.domains(), &mut dense);
                &dense
            }
        };
        meter.tick(size).ok()?;
        let grid = Grid { entries, width: graph.domains()[ends[1]] };
        let literals = |cell: [usize; 2]| [(ends[0], cell[0]), (ends[1], cell[1])];
        let is_free = |cell| literals(cell).iter().all(|&own| uses[index(own)] == Use::Free);
        let cross = grid.suspects().into_iter().find_map(|cell| {
            grid.cross(cell).filter(|cross| (cross.gain == 0 && !cross.is_hard) || is_free(cell))
        })?;
        if unaries.is_empty() {
            unaries.extend_from_slice(network.unaries());
        }
        for (variable, terms) in ends.into_iter().zip(&cross.terms) {
            let own = unaries[network.states(variable)].iter_mut();
            own.zip(terms)
                .filter(|(own, _)| !is_forbidden(**own))
                .for_each(|(own, term)| *own += term);
        }
        constant += cross.dropped;
        if cross.is_hard || cross.gain > 0 {
            let kind = if cross.is_hard { Use::Tied } else { Use::Linked };
            literals(cross.cell).into_iter().for_each(|own| uses[index(own)] = kind);
            links.push(Link::new(ends, cross.gain, literals(cross.cell)));
        }
    }
    (!links.is_empty()).then_some(())?;
    let (mut nodes, mut defaults) = (Vec::new(), Vec::new());
    for variable in 0..network.variable_count() {
        let states = network.states(variable);
        let alone =
            states.clone().filter(|&at| uses[at] != Use::Tied && !is_forbidden(unaries[at]));
        let alone = alone.max_by_key(|&at| unaries[at]);
        let best = alone.map_or(0, |at| unaries[at]);
        nodes.push(Node { capacity: 1, must_be_full: alone.is_none() });
        defaults.push(alone.map_or(0, |at| at - states.start));
        unaries[states].iter_mut().for_each(|score| *score -= best);
        constant = sum(constant, best);
    }
    links.retain_mut(|link| {
        let scores = link.literals.map(|[at, state]| unaries[index((at as usize, state as usize))]);
        link.gain += scores[0] + scores[1];
        !scores.into_iter().any(is_forbidden)
    });
    Some(MatchingModel { nodes, links, defaults, constant, penalty: None })
}

impl Grid<'_> {
    fn at(self, row: usize, column: usize) -> Weight {
        self.entries[row * self.width + column]
    }

    /// The entries that may be the odd one out, going by the first sign that there is one.
    fn suspects(self) -> Vec<[usize; 2]> {
        let height = self.entries.len() / self.width;
        for (row, entries) in self.entries.chunks_exact(self.width).enumerate() {
            if let Some(column) = entries.iter().position(|&entry| is_forbidden(entry)) {
                let across = (0..self.width).find(|&own| !is_forbidden(self.at(row, own)));
                let down = (0..height).find(|&own| !is_forbidden(self.at(own, column)));
                return Vec::from_iter(
                    across.map(|own| [row, own]).into_iter().chain(down.map(|own| [own, column])),
                );
            }
            let shift = entries[0] - self.entries[0];
            let mut pairs = entries.iter().zip(self.entries);
            if let Some(column) = pairs.position(|(own, top)| (own - top - shift).abs() > RESIDUE) {
                return vec![[row, column], [0, 0], [row, 0], [0, column]];
            }
        }
        vec![[0, 0]]
    }

    fn cross(self, cell @ [row, column]: [usize; 2]) -> Option<Cross> {
        let height = self.entries.len() / self.width;
        let (other_row, other_column) = ((row + 1) % height, (column + 1) % self.width);
        let is_hard = is_forbidden(self.at(row, other_column));
        let corner = self.at(other_row, other_column);
        let mut down = Vec::from_iter((0..height).map(|own| self.at(own, other_column) - corner));
        let mut across = self.entries[other_row * self.width..][..self.width].to_vec();
        if is_hard {
            (down[row], across[column]) = (0, 0);
        }
        let finite = down.iter().chain(&across).copied().chain([corner, self.at(row, column)]);
        finite.into_iter().all(|term| !is_forbidden(term)).then_some(())?;
        let mut dropped = 0;
        for (own, entries) in self.entries.chunks_exact(self.width).enumerate() {
            for part in
                [0..column, column + 1..self.width, column..column + usize::from(own != row)]
            {
                let is_crossed = is_hard && (own == row || part.contains(&column));
                let errors =
                    entries[part.clone()].iter().zip(&across[part]).map(|(a, b)| a - b - down[own]);
                let span = errors.fold([Weight::MAX, Weight::MIN], |[least, most], error| {
                    [least.min(error), most.max(error)]
                });
                (if is_crossed {
                    is_forbidden(span[1])
                } else {
                    span[0] >= -RESIDUE && span[1] <= RESIDUE
                })
                .then_some(())?;
                dropped = dropped.max(span[1]);
            }
        }
        let mut gain = self.at(row, column) - down[row] - across[column];
        if !is_hard && gain.abs() <= RESIDUE {
            dropped = dropped.max(std::mem::take(&mut gain));
        }
        (is_hard || gain >= 0).then_some(Cross {
            cell,
            terms: [down, across],
            gain,
            is_hard,
            dropped,
        })
    }
}
