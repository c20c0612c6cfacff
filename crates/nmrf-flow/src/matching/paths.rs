//! Shortest augmenting paths, by Dijkstra's algorithm on reduced costs.
//!
//! A pair that is held scores at least its prices, and any other at most. A column with room has
//! its first price. A path ends at such a column, or at a row whose price falls to zero.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nmrf_core::{Meter, Stopped, Weight};
use smallvec::SmallVec;

use super::shortlist::{Entry, NOTHING};
use super::{Bipartite, Matching};

const UNREACHED: Weight = Weight::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    Column(u32),
    Row(u32),
    /// The columns that are not on this row's shortlist may be this near.
    Rest(u32),
}

/// An event at a distance. The nearest is the greatest.
#[derive(PartialEq, Eq)]
struct Due(Weight, Event);

impl Ord for Due {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        Reverse(self.0).cmp(&Reverse(other.0))
    }
}

impl PartialOrd for Due {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// All that a search reads and writes of a row or a column but its price, in one cache line: on a
/// large sparse problem, the time goes on fetching them.
#[repr(align(64))]
struct Node {
    distance: Weight,
    /// The pair by which it was reached.
    way: Entry,
    capacity: usize,
    /// The rows that hold a column.
    holders: SmallVec<[Entry; 1]>,
}

/// The rows or the columns.
struct Shore {
    prices: Vec<Weight>,
    nodes: Vec<Node>,
    reached: Vec<u32>,
}

impl Shore {
    fn new(prices: Vec<Weight>, capacities: &[usize]) -> Self {
        let way = Entry { other: 0, score: 0 };
        let node =
            |&capacity| Node { distance: UNREACHED, way, capacity, holders: SmallVec::new() };
        Self { prices, nodes: capacities.iter().map(node).collect(), reached: Vec::new() }
    }

    #[inline]
    fn reach(&mut self, at: usize, distance: Weight, way: Entry) {
        let node = &mut self.nodes[at];
        if node.distance == UNREACHED {
            self.reached.push(at as u32);
        }
        (node.distance, node.way) = (distance, way);
    }

    /// Ends a search whose path had this `length`, moving prices in the direction `sign`.
    fn reprice(&mut self, length: Weight, sign: Weight) {
        for at in self.reached.drain(..).map(|at| at as usize) {
            let distance = std::mem::replace(&mut self.nodes[at].distance, UNREACHED);
            self.prices[at] += sign * (length - distance).max(0);
        }
    }
}

struct Paths<'a, 'b> {
    problem: &'b mut Bipartite<'a>,
    rows: Shore,
    columns: Shore,
    queue: BinaryHeap<Due>,
    /// The nearest end of a path so far: a column with room, or a row that gives a pair up.
    end: Due,
    /// The search in which each shortlist was last renewed.
    renewed: Vec<usize>,
    searches: usize,
}

/// The best matching from these first prices. `None` if the rows cannot be filled.
pub(super) fn complete(
    problem: &mut Bipartite<'_>,
    column_prices: Vec<Weight>,
    meter: &mut Meter<'_>,
) -> Option<Matching> {
    let rows = problem.row_capacities.len();
    let row_prices = (0..rows).map(|row| {
        let best = problem.lists.rows[row].best_profit(&column_prices);
        if best > 0 || (problem.fills_rows && best > NOTHING) { best } else { 0 }
    });
    let paths = Paths {
        rows: Shore::new(row_prices.collect(), &problem.row_capacities),
        columns: Shore::new(column_prices, &problem.column_capacities),
        queue: BinaryHeap::new(),
        end: Due(UNREACHED, Event::Row(0)),
        renewed: vec![0; rows],
        searches: 0,
        problem,
    };
    paths.run(meter)
}

impl Paths<'_, '_> {
    fn run(mut self, meter: &mut Meter<'_>) -> Option<Matching> {
        for row in 0..self.rows.prices.len() {
            for _ in 0..self.problem.row_capacities[row] {
                if self.search(row, meter).is_err() {
                    return Some(self.into_matching(false));
                }
                let Due(length, end) = self.end;
                if length == UNREACHED {
                    return None;
                }
                self.rows.reprice(length, -1);
                self.columns.reprice(length, 1);
                if end == Event::Row(row as u32) {
                    break;
                }
                self.augment(row, end);
            }
        }
        Some(self.into_matching(true))
    }

    fn search(&mut self, start: usize, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        self.searches += 1;
        self.queue.clear();
        self.end.0 = UNREACHED;
        self.rows.reach(start, 0, Entry { other: 0, score: 0 });
        meter.tick(self.scan_row(start))?;
        while let Some(Due(distance, event)) = self.queue.pop()
            && distance < self.end.0
        {
            meter.tick(match event {
                Event::Column(at) if self.columns.nodes[at as usize].distance == distance => {
                    self.scan_column(at as usize)
                }
                Event::Row(at) if self.rows.nodes[at as usize].distance == distance => {
                    self.scan_row(at as usize)
                }
                Event::Rest(at) => self.renew(at as usize) + self.scan_row(at as usize),
                _ => 1,
            })?;
        }
        Ok(())
    }

    /// A list that runs out twice in one search is too short.
    fn renew(&mut self, row: usize) -> usize {
        let is_short = std::mem::replace(&mut self.renewed[row], self.searches) == self.searches;
        let count = self.problem.lists.rows[row].entries.len() << usize::from(is_short);
        self.problem.lists.renew(row, &self.columns.prices, count)
    }

    #[inline]
    fn scan_column(&mut self, column: usize) -> usize {
        let here = self.columns.nodes[column].distance;
        let mut work = self.columns.nodes[column].holders.len();
        for at in 0..self.columns.nodes[column].holders.len() {
            let Entry { other, score } = self.columns.nodes[column].holders[at];
            let row = other as usize;
            let distance = here + (score - self.columns.prices[column] - self.rows.prices[row]);
            if distance < self.rows.nodes[row].distance.min(self.end.0) {
                self.rows.reach(row, distance, Entry { other: column as u32, score });
                if distance == here {
                    work += self.scan_row(row);
                } else {
                    self.queue.push(Due(distance, Event::Row(other)));
                }
            }
        }
        work
    }

    #[inline]
    fn scan_row(&mut self, row: usize) -> usize {
        let (list, columns) = (&self.problem.lists.rows[row], &mut self.columns);
        let base = self.rows.nodes[row].distance + self.rows.prices[row];
        if !self.problem.fills_rows && base < self.end.0 {
            self.end = Due(base, Event::Row(row as u32));
        }
        // A row with a single column was reached through it.
        let may_hold = self.rows.nodes[row].capacity > 1;
        for &Entry { other, score } in &list.entries {
            let column = other as usize;
            let distance = base + columns.prices[column] - score;
            if distance >= self.end.0 {
                continue;
            }
            let node = &columns.nodes[column];
            if distance >= node.distance
                || (may_hold && node.holders.iter().any(|holder| holder.other as usize == row))
            {
                continue;
            }
            let has_room = node.holders.len() < node.capacity;
            columns.reach(column, distance, Entry { other: row as u32, score });
            if has_room {
                self.end = Due(distance, Event::Column(other));
            } else {
                self.queue.push(Due(distance, Event::Column(other)));
            }
        }
        if list.rest != NOTHING && base - list.rest < self.end.0 {
            self.queue.push(Due(base - list.rest, Event::Rest(row as u32)));
        }
        list.entries.len()
    }

    fn augment(&mut self, start: usize, mut at: Event) {
        while at != Event::Row(start as u32) {
            at = match at {
                Event::Column(column) => {
                    let way = self.columns.nodes[column as usize].way;
                    self.columns.nodes[column as usize].holders.push(way);
                    Event::Row(way.other)
                }
                Event::Row(row) | Event::Rest(row) => {
                    let column = self.rows.nodes[row as usize].way.other;
                    self.columns.nodes[column as usize]
                        .holders
                        .retain(|holder| holder.other != row);
                    Event::Column(column)
                }
            };
        }
    }

    fn into_matching(self, is_finished: bool) -> Matching {
        let (row_prices, column_prices) = (self.rows.prices, self.columns.prices);
        let worth = |prices: &[Weight], capacities: &[usize]| -> i128 {
            prices
                .iter()
                .zip(capacities)
                .map(|(&price, &count)| i128::from(price) * count as i128)
                .sum()
        };
        let mut bound = worth(&row_prices, &self.problem.row_capacities)
            + worth(&column_prices, &self.problem.column_capacities);
        let (mut pairs, mut value) = (Vec::new(), 0);
        for (column, node) in self.columns.nodes.iter().enumerate() {
            for &Entry { other, score } in &node.holders {
                pairs.push((other as usize, column));
                value += i128::from(score);
                bound +=
                    i128::from((score - row_prices[other as usize] - column_prices[column]).max(0));
            }
        }
        pairs.sort_unstable();
        Matching { pairs, value, bound, is_finished, row_prices, column_prices }
    }
}
