//! Tables of integer scores, and the few things that the checker computes on them.

use std::rc::Rc;

use pulp::Arch;

use super::reader::{Checked, Reader};

pub type Score = i64;

/// Stands for minus infinity. Sums stop falling here, which can only overstate them.
pub const FORBIDDEN: Score = -(1 << 61);
/// No table entry that is allowed is lower.
pub const LOWEST: Score = FORBIDDEN / 2;

#[inline(always)]
pub fn add(left: Score, right: Score) -> Score {
    (left + right).max(FORBIDDEN)
}

#[inline(always)]
pub fn top(scores: impl IntoIterator<Item = Score>) -> Score {
    scores.into_iter().fold(FORBIDDEN, Score::max)
}

/// Lets the compiler use this processor's vector instructions in `work`.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// Every sum of one number from each list, with the last list changing fastest.
pub fn sums<L: Iterator<Item = i64> + Clone>(lists: impl IntoIterator<Item = L>) -> Vec<i64> {
    lists.into_iter().fold(vec![0], |totals, list| {
        let mut next = Vec::with_capacity(totals.len() * list.size_hint().0);
        totals.iter().for_each(|&total| next.extend(list.clone().map(|own| add(total, own))));
        next
    })
}

pub fn union<'a>(lists: impl Iterator<Item = &'a Vec<usize>>) -> Vec<usize> {
    let mut all = Vec::from_iter(lists.flatten().copied());
    all.sort_unstable();
    all.dedup();
    all
}

pub fn size(scope: &[usize], domains: &[usize]) -> usize {
    scope.iter().fold(1, |size, &variable| size.saturating_mul(domains[variable]))
}

/// How far apart two entries of a dense table are that differ by one state of `variable`.
pub fn stride(scope: &[usize], variable: usize, domains: &[usize]) -> usize {
    let position = scope.iter().position(|&own| own == variable);
    position.map_or(0, |position| size(&scope[position + 1..], domains))
}

/// With no `tuples`, a score for every tuple. Otherwise one for each of them, and last one for all others.
#[derive(Clone)]
pub struct Table {
    pub scores: Vec<Score>,
    /// Distinct and in ascending order, each with the index of its score.
    pub tuples: Option<Vec<(Vec<usize>, usize)>>,
}

/// An entry of a factor is that of its table, which is never positive, plus the shifts of its states.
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
        Self::new(scope, Rc::new(Table { scores, tuples: None }))
    }

    /// The entries that are freed with this factor.
    pub fn own_size(&self) -> usize {
        if Rc::strong_count(&self.table) == 1 { self.table.scores.len() } else { 0 }
    }

    /// The same factor, with a dense table if that is no larger than `most` or the list of tuples.
    pub fn expanded(self, domains: &[usize], most: usize) -> Self {
        let (Some(tuples), size) = (&self.table.tuples, size(&self.scope, domains)) else {
            return self;
        };
        if size > most.max(tuples.len()) {
            return self;
        }
        let mut scores = vec![self.table.scores[tuples.len()]; size];
        for (tuple, index) in tuples {
            let states = self.scope.iter().zip(tuple);
            scores[states.fold(0, |at, (&own, state)| at * domains[own] + state)] =
                self.table.scores[*index];
        }
        Self { table: Rc::new(Table { scores, tuples: None }), ..self }
    }

    /// The entries of every tuple.
    pub fn entries(&self, domains: &[usize], reader: &mut Reader<'_>) -> Checked<Rc<Table>> {
        if self.table.tuples.is_none() {
            return Ok(Rc::clone(&self.table));
        }
        reader.charge(size(&self.scope, domains))?;
        Ok(self.clone().expanded(domains, usize::MAX).table)
    }

    /// At least the highest sum of a table entry and the `offsets` of its states.
    pub fn best(&self, offsets: &[Vec<Score>]) -> Score {
        let scores = &self.table.scores;
        let Some(tuples) = &self.table.tuples else {
            let (last, others) = offsets.split_last().expect("a factor has variables");
            let starts = sums(others.iter().map(|own| own.iter().copied()));
            return vectorized(
                #[inline(always)]
                || {
                    let mut best = FORBIDDEN;
                    for (row, start) in
                        scores.chunks_exact(last.len()).zip(starts).filter(|row| row.1 >= LOWEST)
                    {
                        best = best
                            .max(start + top(row.iter().zip(last).map(|(score, own)| score + own)));
                    }
                    best
                },
            );
        };
        // An unlisted tuple follows some listed ones up to a position, and there leaves them all.
        let (mut groups, mut unlisted) = (vec![(&tuples[..], 0)], FORBIDDEN);
        for (position, offsets) in offsets.iter().enumerate() {
            let mut ranked = Vec::from_iter(0..offsets.len());
            ranked.sort_by_key(|&state| -offsets[state]);
            unlisted = add(unlisted, offsets[ranked[0]]);
            for (group, start) in std::mem::take(&mut groups) {
                let is_absent = |state: &&usize| {
                    group.binary_search_by_key(*state, |row| row.0[position]).is_err()
                };
                unlisted = top(ranked.iter().find(is_absent).map(|&own| start + offsets[own]))
                    .max(unlisted);
                let runs = group.chunk_by(|a, b| a.0[position] == b.0[position]);
                groups.extend(runs.map(|run| (run, add(start, offsets[run[0].0[position]]))));
            }
        }
        let listed = groups.iter().map(|(run, start)| start + scores[run[0].1]);
        top(listed).max(unlisted + scores[tuples.len()])
    }

    /// The table on the `kept` states, without the variables that keep only one.
    pub fn cut(&self, domains: &[usize], kept: &[Vec<usize>]) -> Table {
        let Some(tuples) = &self.table.tuples else {
            let places = sums(self.scope.iter().map(|&own| {
                let stride = stride(&self.scope, own, domains);
                kept[own].iter().map(move |state| (state * stride) as i64)
            }));
            let scores = places.into_iter().map(|place| self.table.scores[place as usize]);
            return Table { scores: scores.collect(), tuples: None };
        };
        let (mut scores, mut rest) = (Vec::new(), Vec::new());
        for (tuple, index) in tuples {
            let states = self
                .scope
                .iter()
                .zip(tuple)
                .map(|(&own, state)| (&kept[own], kept[own].binary_search(state)));
            if states.clone().all(|(_, found)| found.is_ok()) {
                let renamed =
                    states.filter(|(kept, _)| kept.len() > 1).flat_map(|(_, found)| found);
                rest.push((renamed.collect(), scores.len()));
                scores.push(self.table.scores[*index]);
            }
        }
        scores.push(self.table.scores[tuples.len()]);
        Table { scores, tuples: Some(rest) }
    }
}

/// The sum of the tables of `factors`, maximised over all variables but `keep`.
pub fn project(
    factors: &[Factor],
    keep: Vec<usize>,
    domains: &[usize],
    reader: &mut Reader<'_>,
) -> Checked<Factor> {
    let mut all = union(factors.iter().map(|factor| &factor.scope));
    all.retain(|variable| !keep.contains(variable));
    all.extend(&keep);
    // A tuple's place in each table is that of its slow states plus that of its fast ones.
    let enough = size(&all, domains).isqrt().max(256);
    let split = (0..all.len()).rfind(|&at| size(&all[at..], domains) >= enough).unwrap_or(0);
    let sizes = size(&all[..split], domains).saturating_add(size(&all[split..], domains));
    reader.charge(size(&keep, domains))?;
    let room = reader.room;
    reader.charge(sizes.saturating_mul(factors.len() + 1))?;
    let places = |scope: &[usize]| {
        [&all[..split], &all[split..]].map(|part| {
            sums(part.iter().map(|&own| {
                let stride = stride(scope, own, domains);
                (0..domains[own]).map(move |state| (state * stride) as i64)
            }))
        })
    };
    let dense = factors.iter().map(|own| Ok((own.entries(domains, reader)?, places(&own.scope))));
    let (inputs, [slow, fast]) = (dense.collect::<Checked<Vec<_>>>()?, places(&keep));
    let (mut result, mut totals) = (vec![FORBIDDEN; size(&keep, domains)], vec![0; fast.len()]);
    for (row, &start) in slow.iter().enumerate() {
        reader.tick(fast.len() * inputs.len())?;
        totals.fill(0);
        for (table, [slow, fast]) in &inputs {
            let scores = &table.scores[slow[row] as usize..];
            totals
                .iter_mut()
                .zip(fast)
                .for_each(|(total, &at)| *total = add(*total, scores[at as usize]));
        }
        let result = &mut result[start as usize..];
        totals
            .iter()
            .zip(&fast)
            .for_each(|(&total, &at)| result[at as usize] = total.max(result[at as usize]));
    }
    reader.room = room;
    Ok(Factor::dense(keep, result))
}
