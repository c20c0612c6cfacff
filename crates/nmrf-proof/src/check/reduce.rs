//! The steps that make a problem smaller. They need a problem without shifts, make no score positive,
//! and never raise the total. So only part 1 of the invariant needs a reason.

use std::cmp::Reverse;
use std::rc::Rc;

use super::pairs::SparsePair;
use super::problem::Problem;
use super::reader::{Checked, Reader};
use super::score::{FORBIDDEN, LOWEST, Score, add, highest, sums, vectorized};
use super::table::{Factor, SMALL, project, stride};

/// The gain of a state that some factor always forbids. All other factors cannot make up for it.
const NEVER: i128 = -(1 << 94);

impl Problem {
    fn fill_incidence(&mut self) {
        if !self.incidence.is_empty() {
            return;
        }
        self.incidence = vec![Vec::new(); self.domains.len()];
        for (index, factor) in self.factors.iter().enumerate() {
            let Some(factor) = factor else { continue };
            for &variable in &factor.scope {
                self.incidence[variable].push(index);
            }
        }
    }

    /// `merge GUEST HOST...`
    ///
    /// The projection of two factors is at least their sum, so no score falls.
    pub fn merge(&mut self, reader: &mut Reader<'_>) -> Checked {
        while reader.has_more() {
            let guest = self.take_factor(self.read_factor(reader)?);
            let index = self.read_factor(reader)?;
            let host = self.take_factor(index);
            reader.room += host.unshared_size();
            let scope = host.scope.clone();
            self.factors[index] = Some(project(&[host, guest], scope, &self.domains, reader)?);
        }
        self.factors.retain(Option::is_some);
        self.incidence.clear();
        Ok(())
    }

    /// `eliminate VARIABLE NEIGHBOUR...`
    ///
    /// The projection is at least the sum of all that depends on the variable, in any of its states. So
    /// an assignment loses nothing by taking state 0, which is the one that the variable keeps.
    pub fn eliminate(&mut self, reader: &mut Reader<'_>) -> Checked {
        let mut neighbors = reader.distinct(self.domains.len())?;
        reader.require(!neighbors.is_empty(), "expected a variable")?;
        let variable = neighbors.remove(0);

        self.fill_incidence();
        let mut bucket = Vec::with_capacity(self.incidence[variable].len() + 1);
        for index in self.incidence[variable].drain(..) {
            if let Some(factor) = self.factors[index].take() {
                bucket.push(factor);
            }
        }
        let unary = self.unaries[variable].clone();
        self.unaries[variable].fill(FORBIDDEN);
        self.unaries[variable][0] = 0;

        if let ([factor], &[neighbor]) = (&bucket[..], &neighbors[..])
            && let Some(pair) = SparsePair::new(factor, neighbor)
        {
            reader.tick(factor.table.scores.len() + unary.len() + self.domains[neighbor])?;
            self.push(Factor::dense(
                neighbors,
                best_of_rows(&pair, self.domains[neighbor], &unary),
            ));
            return Ok(());
        }
        bucket.push(Factor::dense(vec![variable], unary));
        if neighbors.len() > 1 {
            for &neighbor in &neighbors {
                self.incidence[neighbor].push(self.factors.len());
            }
        }
        self.push(project(&bucket, neighbors, &self.domains, reader)?);
        Ok(())
    }

    /// `dominated VARIABLE RIVAL STATE...`
    ///
    /// Each state gains nothing over the live rival, even with every factor at its most favourable. So
    /// an assignment that has the state scores no less with the rival in its place.
    pub fn drop_dominated(&mut self, reader: &mut Reader<'_>) -> Checked {
        let variable = reader.index(self.domains.len())?;
        let listed = reader.distinct(self.domains[variable])?;
        self.fill_incidence();
        let unary = &self.unaries[variable];
        let (rival, states) = match listed.split_first() {
            Some((&rival, states)) if unary[rival] != FORBIDDEN => (rival, states),
            _ => return reader.reject("expected a live rival"),
        };

        let mut gains =
            Vec::from_iter(states.iter().map(|&state| i128::from(unary[state] - unary[rival])));
        for &index in &self.incidence[variable] {
            let Some(factor) = &self.factors[index] else { continue };
            if factor.scope.len() > 2 && factor.table.tuples.is_some() {
                // The table may be too large to list, and no two entries differ by more than this.
                let spread = highest(factor.table.scores.iter().map(|score| -score));
                for gain in &mut gains {
                    *gain += i128::from(spread);
                }
                continue;
            }
            if let Some(pair) = SparsePair::new(factor, variable) {
                let columns = &self.unaries[pair.column_variable];
                reader.tick(factor.table.scores.len() + columns.len() + states.len())?;
                add_sparse_gains(&pair, columns, rival, states, &mut gains);
                continue;
            }
            let table = reader.briefly(|reader| factor.dense_table(&self.domains, reader))?;
            let contexts = self.live_contexts(factor, variable);
            reader.tick(contexts.len() * states.len())?;
            let stride = stride(&factor.scope, variable, &self.domains);
            let entry =
                |state: usize, context: i64| table.scores[state * stride + context as usize];
            for (gain, &state) in gains.iter_mut().zip(states) {
                let entries = contexts.iter().map(|&at| [entry(state, at), entry(rival, at)]);
                *gain += largest_gain(entries);
            }
        }
        reader.require(gains.iter().all(|&gain| gain <= 0), "a state is not dominated")?;

        let mut is_dominated = vec![false; unary.len()];
        for &state in states {
            is_dominated[state] = true;
        }
        self.remove_states(variable, |state| is_dominated[state]);
        Ok(())
    }

    /// The places in the dense table of `factor` where `variable` has state 0 and all others are alive.
    fn live_contexts(&self, factor: &Factor, variable: usize) -> Vec<i64> {
        let others = factor.scope.iter().filter(|&&other| other != variable);
        sums(others.map(|&other| {
            let stride = stride(&factor.scope, other, &self.domains);
            live_states(&self.unaries[other]).map(move |state| (state * stride) as i64)
        }))
    }

    /// `restrict COMPACT AMOUNT...`
    ///
    /// Every live state stays, or is the only one of its variable and so has a score of zero. A cut
    /// table has the entries of all live states, and the total gains whatever it loses.
    pub fn restrict(&mut self, reader: &mut Reader<'_>) -> Checked {
        let is_compact = reader.flag()?;
        let domains = std::mem::take(&mut self.domains);
        let unaries = std::mem::take(&mut self.unaries);
        let kept = Vec::from_iter(unaries.iter().map(|unary| kept_states(unary, is_compact)));
        self.incidence.clear();

        let mut new_names = vec![None; domains.len()];
        for (variable, states) in kept.iter().enumerate() {
            if states.len() > 1 {
                new_names[variable] = Some(self.domains.len());
                self.domains.push(states.len());
                self.unaries.push(states.iter().map(|&state| unaries[variable][state]).collect());
            }
        }
        let is_whole =
            |&variable: &usize| domains[variable] > 1 && kept[variable].len() == domains[variable];
        for factor in std::mem::take(&mut self.factors).into_iter().flatten() {
            let scope = factor.scope.iter().filter_map(|&variable| new_names[variable]).collect();
            if factor.scope.iter().all(is_whole) {
                self.push(Factor::new(scope, factor.table));
                continue;
            }
            reader.room += factor.unshared_size();
            let mut cut = Factor::new(scope, Rc::new(factor.cut(&domains, &kept)));
            cut.expand_within(SMALL.max(factor.table.scores.len() - 1), &self.domains);
            reader.charge(cut.table.scores.len())?;
            self.push_cut(cut, reader)?;
        }
        Ok(())
    }

    /// Reads the AMOUNT of a `cut` factor, and moves that from its table to the total.
    fn push_cut(&mut self, mut cut: Factor, reader: &mut Reader<'_>) -> Checked {
        let amount = if cut.scope.len() > 1 { reader.number()? } else { 0 };
        let scores = &mut Rc::make_mut(&mut cut.table).scores;
        let best = vectorized(
            #[inline(always)]
            || highest(scores.iter().copied()),
        );
        if amount == 1 {
            // The factor goes, as if every entry were its best.
            self.total += i128::from(best);
            return Ok(());
        }
        let allowed = best.max(LOWEST)..=0;
        reader.require(allowed.contains(&amount), "the amount makes an entry positive")?;
        for score in scores {
            *score = if *score < LOWEST { FORBIDDEN } else { *score - amount };
        }
        self.total += i128::from(amount);
        self.push(cut);
        Ok(())
    }
}

fn live_states(unary: &[Score]) -> impl Iterator<Item = usize> + Clone {
    (0..unary.len()).filter(|&state| unary[state] != FORBIDDEN)
}

fn kept_states(unary: &[Score], is_compact: bool) -> Vec<usize> {
    let live = Vec::from_iter(live_states(unary));
    if live.is_empty() {
        // No assignment counts, so any state will do.
        vec![0]
    } else if live.len() == 1 || is_compact {
        live
    } else {
        (0..unary.len()).collect()
    }
}

/// For each of so many `rows`, the best sum of an entry and the score of its column in `unary`.
fn best_of_rows(pair: &SparsePair, rows: usize, unary: &[Score]) -> Vec<Score> {
    let mut best_first = Vec::from_iter(0..unary.len());
    best_first.sort_by_key(|&column| Reverse(unary[column]));
    let mut bests = Vec::with_capacity(rows);
    for row in 0..rows {
        let columns = pair.candidates(row, &best_first);
        bests.push(highest(columns.map(|column| add(pair.entry(row, column), unary[column]))));
    }
    bests
}

/// Adds to `gains` the most that each of `states` has over `rival`, in any column that is alive in `unary`.
fn add_sparse_gains(
    pair: &SparsePair,
    unary: &[Score],
    rival: usize,
    states: &[usize],
    gains: &mut [i128],
) {
    let mut worst_for_rival = Vec::from_iter(live_states(unary));
    worst_for_rival.sort_by_cached_key(|&column| pair.entry(rival, column));
    for (gain, &state) in gains.iter_mut().zip(states) {
        let columns = pair.candidates(state, &worst_for_rival);
        let alive = columns.filter(|&column| unary[column] != FORBIDDEN);
        *gain += largest_gain(alive.map(|at| [pair.entry(state, at), pair.entry(rival, at)]));
    }
}

/// The most that the allowed entry of a state has over that of its rival, among these pairs of them.
fn largest_gain(entries: impl Iterator<Item = [Score; 2]>) -> i128 {
    let mut largest = Score::MIN;
    for [with_state, with_rival] in entries {
        if with_state >= LOWEST {
            largest = largest.max(with_state - with_rival);
        }
    }
    if largest == Score::MIN { NEVER } else { largest.into() }
}
