//! Variables that choose partners: each table is a sum of unary terms but for one entry, the mutual
//! choice, and no state is in two of those.

use nmrf_core::{Exceptions, Factor, Meter, Network, Weight, is_forbidden, sum};

use super::{Link, MatchingModel, Node};
use crate::solver::Pruning;

/// Departures from a sum of unary terms up to this are rounding residue.
const RESIDUE: Weight = Pruning::RESIDUE;
/// A table that is not dense is expanded to at most this many entries for each state and listed tuple.
const LARGEST_GROWTH: usize = 16;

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
    if slots != 2 * graph.factor_count() || slots > network.unaries().len() {
        return None;
    }
    let index = |(variable, state)| network.states(variable).start + state;
    let (mut unaries, mut uses) = (Vec::new(), vec![Use::Free; network.unaries().len()]);
    let (mut links, mut constant, mut dense) = (Vec::new(), network.constant, Vec::new());
    for factor in graph.factors() {
        let ends = [factor.scope[0], factor.scope[1]];
        let literals = |cell: [usize; 2]| [(ends[0], cell[0]), (ends[1], cell[1])];
        let is_free =
            |cell| literals(cell).iter().all(|&literal| uses[index(literal)] == Use::Free);
        let fits = |cross: &Cross| (cross.gain == 0 && !cross.is_hard) || is_free(cross.cell);
        let cross = find_cross(factor, graph.domains(), fits, &mut dense, meter)?;
        if unaries.is_empty() {
            unaries.extend_from_slice(network.unaries());
        }
        for (variable, terms) in ends.into_iter().zip(&cross.terms) {
            for (score, term) in unaries[network.states(variable)].iter_mut().zip(terms) {
                if !is_forbidden(*score) {
                    *score += term;
                }
            }
        }
        constant += cross.dropped;
        if cross.is_hard || cross.gain > 0 {
            let kind = if cross.is_hard { Use::Tied } else { Use::Linked };
            for literal in literals(cross.cell) {
                uses[index(literal)] = kind;
            }
            links.push(Link::new(ends, cross.gain, literals(cross.cell)));
        }
    }
    if links.is_empty() {
        return None;
    }
    let (mut nodes, mut defaults) = (Vec::new(), Vec::new());
    for variable in 0..network.variable_count() {
        let states = network.states(variable);
        let alone =
            states.clone().filter(|&at| uses[at] != Use::Tied && !is_forbidden(unaries[at]));
        let alone = alone.max_by_key(|&at| unaries[at]);
        let best = alone.map_or(0, |at| unaries[at]);
        nodes.push(Node { capacity: 1, must_be_full: alone.is_none() });
        defaults.push(alone.map_or(0, |at| at - states.start));
        for score in &mut unaries[states] {
            *score -= best;
        }
        constant = sum(constant, best);
    }
    links.retain_mut(|link| {
        let scores = link.literals.map(|[at, state]| unaries[index((at as usize, state as usize))]);
        link.gain += scores[0] + scores[1];
        !scores.into_iter().any(is_forbidden)
    });
    Some(MatchingModel { nodes, links, defaults, constant, penalty: None })
}

/// The first way to write a pairwise `factor` as a cross that `fits`. `dense` is room for its entries.
fn find_cross(
    factor: Factor<'_, Weight>,
    domains: &[usize],
    fits: impl Fn(&Cross) -> bool,
    dense: &mut Vec<Weight>,
    meter: &mut Meter<'_>,
) -> Option<Cross> {
    let [height, width] = [0, 1].map(|position| domains[factor.scope[position]]);
    let listed = factor.listing_size(domains) + height + width;
    let entries = if let Some(entries) = factor.table.as_dense() {
        entries
    } else if factor.table.as_potts().is_some() && height * width > 4 {
        return None;
    } else if height * width > LARGEST_GROWTH * listed {
        meter.tick(listed).ok()?;
        return Cross::of_exceptions(&factor.exceptions(domains)?, height, width).filter(fits);
    } else {
        dense.clear();
        factor.append_dense(domains, dense);
        dense
    };
    meter.tick(entries.len()).ok()?;
    let grid = Grid { entries, width };
    grid.suspects().into_iter().filter_map(|cell| grid.cross(cell)).find(fits)
}

impl Cross {
    /// The cross of a large table in which most entries have the default. Its only unary term is that default.
    fn of_exceptions(
        exceptions: &Exceptions<'_, Weight>,
        height: usize,
        width: usize,
    ) -> Option<Self> {
        if is_forbidden(exceptions.default) {
            return None;
        }
        let mut counts = [vec![0; height], vec![0; width]];
        let others = exceptions.iter().filter(|&(_, entry)| entry != exceptions.default);
        for (pair, _) in others.clone() {
            counts[0][pair[0]] += 1;
            counts[1][pair[1]] += 1;
        }
        // The odd entry is where the fullest row and column meet.
        let cell = counts.map(|counts| (0..counts.len()).max_by_key(|&at| counts[at]).unwrap_or(0));
        let mut entry = exceptions.default;
        let mut forbidden = 0;
        for (pair, other) in others {
            if pair == cell {
                entry = other;
            } else if is_forbidden(other) && (pair[0] == cell[0] || pair[1] == cell[1]) {
                forbidden += 1;
            } else {
                return None;
            }
        }
        let is_hard = forbidden == height + width - 2;
        let gain = entry - exceptions.default;
        if is_forbidden(entry) || (!is_hard && (forbidden > 0 || gain < 0)) {
            return None;
        }
        let terms = [vec![0; height], vec![exceptions.default; width]];
        Some(Self { cell, terms, gain, is_hard, dropped: 0 })
    }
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
                let across = (0..self.width).find(|&line| !is_forbidden(self.at(row, line)));
                let down = (0..height).find(|&line| !is_forbidden(self.at(line, column)));
                return Vec::from_iter(
                    across
                        .map(|line| [row, line])
                        .into_iter()
                        .chain(down.map(|line| [line, column])),
                );
            }
            let shift = entries[0] - self.entries[0];
            let mut pairs = entries.iter().zip(self.entries);
            if let Some(column) =
                pairs.position(|(entry, top)| (entry - top - shift).abs() > RESIDUE)
            {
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
        let mut down = Vec::from_iter((0..height).map(|line| self.at(line, other_column) - corner));
        let mut across = self.entries[other_row * self.width..][..self.width].to_vec();
        if is_hard {
            (down[row], across[column]) = (0, 0);
        }
        let finite = down.iter().chain(&across).copied().chain([corner, self.at(row, column)]);
        finite.into_iter().all(|term| !is_forbidden(term)).then_some(())?;
        let mut dropped = 0;
        for (line, entries) in self.entries.chunks_exact(self.width).enumerate() {
            for part in
                [0..column, column + 1..self.width, column..column + usize::from(line != row)]
            {
                let is_crossed = is_hard && (line == row || part.contains(&column));
                let errors = entries[part.clone()]
                    .iter()
                    .zip(&across[part])
                    .map(|(a, b)| a - b - down[line]);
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
