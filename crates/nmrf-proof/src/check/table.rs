//! Tables of integer scores, and the few things that the checker computes on them.

use std::cmp::Reverse;
use std::rc::Rc;

use super::reader::{Checked, Reader};
use super::score::{FORBIDDEN, LOWEST, Score, add, highest, sums, vectorized};

/// A sparse table of at most this many tuples in all is made dense.
pub const SMALL: usize = 1024;

/// The variables of all `scopes`, in ascending order.
pub fn union<'a>(scopes: impl IntoIterator<Item = &'a Vec<usize>>) -> Vec<usize> {
    let mut variables = Vec::new();
    for scope in scopes {
        variables.extend_from_slice(scope);
    }
    variables.sort_unstable();
    variables.dedup();
    variables
}

/// The number of tuples over `scope`, or `usize::MAX` if there are more.
pub fn size(scope: &[usize], domains: &[usize]) -> usize {
    scope.iter().fold(1, |size, &variable| size.saturating_mul(domains[variable]))
}

/// How far apart two entries of a dense table are that differ by one state of `variable`.
/// Zero if the scope lacks it.
pub fn stride(scope: &[usize], variable: usize, domains: &[usize]) -> usize {
    match scope.iter().position(|&other| other == variable) {
        Some(position) => size(&scope[position + 1..], domains),
        None => 0,
    }
}

/// The place in a dense table over `scope` of the tuple with these `states`.
pub fn place(scope: &[usize], states: impl Iterator<Item = usize>, domains: &[usize]) -> usize {
    let mut place = 0;
    for (&variable, state) in scope.iter().zip(states) {
        place = place * domains[variable] + state;
    }
    place
}

/// A *dense* table has a score for every tuple, with the last variable changing fastest. A *sparse* one
/// has a score for each listed tuple, and last one for all others.
#[derive(Clone)]
pub struct Table {
    pub scores: Vec<Score>,
    /// The tuples of a sparse table, distinct and in ascending order.
    pub tuples: Option<Vec<Vec<usize>>>,
}

impl Table {
    pub fn dense(scores: Vec<Score>) -> Self {
        Self { scores, tuples: None }
    }

    /// At least the highest sum of an entry and the `offsets` of its states, of which there is a list
    /// for each variable. States whose offset is `FORBIDDEN` may be passed over.
    pub fn best(&self, offsets: &[Vec<Score>]) -> Score {
        match &self.tuples {
            None => best_dense(&self.scores, offsets),
            Some(tuples) => best_sparse(tuples, &self.scores, offsets),
        }
    }
}

/// For the rows of a dense table: the sum of the `offsets` that each row shares, and those along a row.
pub fn row_offsets(offsets: &[Vec<Score>]) -> (Vec<Score>, &[Score]) {
    let (last, others) = offsets.split_last().expect("a factor has variables");
    (sums(others.iter().map(|list| list.iter().copied())), last)
}

fn best_dense(scores: &[Score], offsets: &[Vec<Score>]) -> Score {
    let (starts, columns) = row_offsets(offsets);
    vectorized(
        #[inline(always)]
        || {
            let mut best = FORBIDDEN;
            for (row, start) in scores.chunks_exact(columns.len()).zip(starts) {
                if start >= LOWEST {
                    let entries = row.iter().zip(columns).map(|(score, offset)| score + offset);
                    best = best.max(start + highest(entries));
                }
            }
            best
        },
    )
}

/// An unlisted tuple agrees with some listed ones up to a position, there leaves them all, and is free
/// from then on. So the best one is found without listing any.
fn best_sparse(tuples: &[Vec<usize>], scores: &[Score], offsets: &[Vec<Score>]) -> Score {
    // The runs of listed tuples that agree so far, each with the sum of its offsets so far.
    let mut runs = vec![(0..tuples.len(), 0)];
    // The best sum of offsets so far among the tuples that have left all runs.
    let mut unlisted = FORBIDDEN;
    for (position, offsets) in offsets.iter().enumerate() {
        let mut best_first = Vec::from_iter(0..offsets.len());
        best_first.sort_by_key(|&state| Reverse(offsets[state]));
        unlisted = add(unlisted, offsets[best_first[0]]);
        for (range, sum) in std::mem::take(&mut runs) {
            let mut start = range.start;
            let run = &tuples[range];
            for state in &best_first {
                if run.binary_search_by_key(state, |tuple| tuple[position]).is_err() {
                    unlisted = unlisted.max(sum + offsets[*state]);
                    break;
                }
            }
            for shorter in run.chunk_by(|a, b| a[position] == b[position]) {
                let state = shorter[0][position];
                runs.push((start..start + shorter.len(), add(sum, offsets[state])));
                start += shorter.len();
            }
        }
    }
    // Each run is one tuple by now.
    let listed = highest(runs.iter().map(|(range, sum)| sum + scores[range.start]));
    listed.max(unlisted + scores[tuples.len()])
}

/// An entry of a factor is that of its table plus the shifts of its states.
#[derive(Clone)]
pub struct Factor {
    pub scope: Vec<usize>,
    pub table: Rc<Table>,
    /// For each variable of the scope in turn, one for each state. Empty if all are zero.
    pub shifts: Vec<Score>,
    /// No entry whose states are all alive is higher, unless the factor is stale.
    pub top: Score,
    pub is_stale: bool,
}

impl Factor {
    pub fn new(scope: Vec<usize>, table: Rc<Table>) -> Self {
        Self { scope, table, shifts: Vec::new(), top: 0, is_stale: false }
    }

    pub fn dense(scope: Vec<usize>, scores: Vec<Score>) -> Self {
        Self::new(scope, Rc::new(Table::dense(scores)))
    }

    /// The entries that are freed with this factor.
    pub fn unshared_size(&self) -> usize {
        if Rc::strong_count(&self.table) == 1 { self.table.scores.len() } else { 0 }
    }

    /// Makes the table dense, if it is then no larger than `most` or than its list of tuples.
    pub fn expand_within(&mut self, most: usize, domains: &[usize]) {
        if let Some(tuples) = &self.table.tuples
            && size(&self.scope, domains) <= most.max(tuples.len())
        {
            self.table = self.expanded(domains);
        }
    }

    /// The table in dense form, for which it takes room.
    pub fn dense_table(&self, domains: &[usize], reader: &mut Reader<'_>) -> Checked<Rc<Table>> {
        if self.table.tuples.is_some() {
            reader.charge(size(&self.scope, domains))?;
        }
        Ok(self.expanded(domains))
    }

    /// The table in dense form, for a caller that knows it to fit.
    pub fn expanded(&self, domains: &[usize]) -> Rc<Table> {
        let Some(tuples) = &self.table.tuples else { return Rc::clone(&self.table) };
        let mut scores = vec![self.table.scores[tuples.len()]; size(&self.scope, domains)];
        for (tuple, &score) in tuples.iter().zip(&self.table.scores) {
            scores[place(&self.scope, tuple.iter().copied(), domains)] = score;
        }
        Rc::new(Table::dense(scores))
    }

    /// The table on the `kept` states of each variable, without the variables that keep only one.
    pub fn cut(&self, domains: &[usize], kept: &[Vec<usize>]) -> Table {
        let Some(tuples) = &self.table.tuples else {
            let places = sums(self.scope.iter().map(|&variable| {
                let stride = stride(&self.scope, variable, domains);
                kept[variable].iter().map(move |state| (state * stride) as i64)
            }));
            let scores = places.into_iter().map(|place| self.table.scores[place as usize]);
            return Table::dense(scores.collect());
        };
        let mut scores = Vec::new();
        let mut cut_tuples = Vec::new();
        for (tuple, &score) in tuples.iter().zip(&self.table.scores) {
            if let Some(tuple) = self.cut_tuple(tuple, kept) {
                cut_tuples.push(tuple);
                scores.push(score);
            }
        }
        scores.push(self.table.scores[tuples.len()]);
        Table { scores, tuples: Some(cut_tuples) }
    }

    /// `tuple` with its states numbered among the `kept` ones. `None` if one of them is not kept.
    fn cut_tuple(&self, tuple: &[usize], kept: &[Vec<usize>]) -> Option<Vec<usize>> {
        let mut renumbered = Vec::new();
        for (&variable, state) in self.scope.iter().zip(tuple) {
            let state = kept[variable].binary_search(state).ok()?;
            if kept[variable].len() > 1 {
                renumbered.push(state);
            }
        }
        Some(renumbered)
    }
}

/// Where the tuples of some variables lie in a dense table: the place of a tuple is that of its slow
/// states plus that of its fast ones. Two short lists so stand for one long one.
struct Places {
    slow: Vec<i64>,
    fast: Vec<i64>,
}

impl Places {
    fn new(scope: &[usize], slow: &[usize], fast: &[usize], domains: &[usize]) -> Self {
        let places = |variables: &[usize]| {
            sums(variables.iter().map(|&variable| {
                let stride = stride(scope, variable, domains);
                (0..domains[variable]).map(move |state| (state * stride) as i64)
            }))
        };
        Self { slow: places(slow), fast: places(fast) }
    }
}

/// The sum of the tables of `factors`, maximised over all variables but `keep`.
///
/// At every assignment it is at least that sum, so it can take their place and lose nothing.
pub fn project(
    factors: &[Factor],
    keep: Vec<usize>,
    domains: &[usize],
    reader: &mut Reader<'_>,
) -> Checked<Factor> {
    let mut variables = union(factors.iter().map(|factor| &factor.scope));
    variables.retain(|variable| !keep.contains(variable));
    variables.extend(&keep);
    let row_length = size(&variables, domains).isqrt().max(256);
    let first_fast =
        (0..variables.len()).rfind(|&at| size(&variables[at..], domains) >= row_length);
    let (slow, fast) = variables.split_at(first_fast.unwrap_or(0));

    reader.charge(size(&keep, domains))?;
    let room = reader.room;
    let place_count = size(slow, domains).saturating_add(size(fast, domains));
    reader.charge(place_count.saturating_mul(factors.len() + 1))?;
    let mut inputs = Vec::with_capacity(factors.len());
    for factor in factors {
        let table = factor.dense_table(domains, reader)?;
        inputs.push((table, Places::new(&factor.scope, slow, fast, domains)));
    }

    let targets = Places::new(&keep, slow, fast, domains);
    let mut result = vec![FORBIDDEN; size(&keep, domains)];
    let mut totals = vec![0; targets.fast.len()];
    for (row, &start) in targets.slow.iter().enumerate() {
        reader.tick(totals.len() * inputs.len())?;
        totals.fill(0);
        for (table, places) in &inputs {
            let scores = &table.scores[places.slow[row] as usize..];
            for (total, &place) in totals.iter_mut().zip(&places.fast) {
                *total = add(*total, scores[place as usize]);
            }
        }
        let maxima = &mut result[start as usize..];
        for (&total, &place) in totals.iter().zip(&targets.fast) {
            maxima[place as usize] = total.max(maxima[place as usize]);
        }
    }
    reader.room = room;
    Ok(Factor::dense(keep, result))
}
