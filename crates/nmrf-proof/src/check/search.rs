//! Search trees. A *cell* is a state, or an entry of a table; a *term* is a variable or a factor.
//! Every assignment has one cell of each term, and a decision says whether that lies in a range.

use std::ops::RangeInclusive;

use nmrf_core::Step;
use rustc_hash::FxHashMap;

use super::cuts::Cuts;
use super::problem::{HOPELESS, Problem, Saved, narrow};
use super::reader::{Checked, Reader};
use super::table::{Score, size};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Decision {
    pub term: usize,
    pub cells: RangeInclusive<usize>,
    pub is_inside: bool,
}

/// The nodes that any walk has visited. After the root they come in pairs: the two sides of a decision.
pub struct Tree {
    /// The first cell of each term, and last the number of cells.
    pub starts: Vec<usize>,
    /// Nothing that a walk dropped scores more.
    pub dropped: Score,
    bounds: Vec<Score>,
    parents: Vec<usize>,
    pairs: FxHashMap<(usize, RangeInclusive<usize>), usize>,
    node: usize,
}

impl Tree {
    /// `INSIDE FIRST LAST`
    pub fn read_decision(&self, reader: &mut Reader<'_>) -> Checked<Decision> {
        let (is_inside, count) = (reader.index(2)? == 1, self.starts[self.starts.len() - 1]);
        let cells = reader.index(count)?..=reader.index(count)?;
        let term = self.starts.partition_point(|start| start <= cells.start()) - 1;
        Ok(Decision { term, cells, is_inside })
    }

    pub fn enter(&mut self, decision: &Decision) {
        let pair =
            *self.pairs.entry((self.node, decision.cells.clone())).or_insert(self.parents.len());
        if pair == self.parents.len() {
            self.parents.push(self.node);
            self.bounds.extend([Score::MAX; 2]);
        }
        self.node = 1 + 2 * pair + usize::from(decision.is_inside);
    }

    pub fn leave(&mut self, reader: &Reader<'_>) -> Checked {
        reader.require(self.node > 0, "there is no decision to leave")?;
        self.node = self.parents[(self.node - 1) / 2];
        Ok(())
    }

    /// Takes in a bound on what the current node has left.
    pub fn tighten(&mut self, bound: i128) {
        self.bounds[self.node] = self.bounds[self.node].min(narrow(bound));
    }
}

/// `search`: the bound of a tree that one or more walks build.
pub fn search(problem: &Problem, reader: &mut Reader<'_>) -> Checked<Score> {
    reader.require(problem.factors.iter().all(Option::is_some), "`restrict` must come first")?;
    let tables = problem.factors.iter().flatten().map(|own| size(&own.scope, &problem.domains));
    let mut starts = vec![0_usize];
    for cells in problem.domains.iter().copied().chain(tables) {
        starts.push(starts[starts.len() - 1].saturating_add(cells).min(1 << 62));
    }
    let (bounds, pairs) = (vec![Score::MAX], FxHashMap::default());
    let mut tree = Tree { starts, dropped: HOPELESS, bounds, parents: Vec::new(), pairs, node: 0 };
    loop {
        tree.node = 0;
        match reader.step()? {
            Step::Arcs => reader.briefly(|reader| walk_arcs(problem.clone(), &mut tree, reader))?,
            Step::Cuts => reader
                .briefly(|reader| Cuts::new(problem, &tree, reader)?.walk(&mut tree, reader))?,
            Step::End => break,
            _ => return reader.reject("expected `arcs`, `cuts` or `end`"),
        }
    }
    for (pair, &parent) in tree.parents.iter().enumerate().rev() {
        let divided = tree.bounds[1 + 2 * pair].max(tree.bounds[2 + 2 * pair]);
        tree.bounds[parent] = tree.bounds[parent].min(divided);
    }
    Ok(tree.bounds[0].max(tree.dropped))
}

/// `arcs`: a walk that bounds its nodes by shifts.
fn walk_arcs(mut problem: Problem, tree: &mut Tree, reader: &mut Reader<'_>) -> Checked {
    let mut levels = Vec::new();
    loop {
        let (step, saved) = (reader.step()?, problem.trail.as_ref().map_or(0, Vec::len));
        if !matches!(step, Step::Shift | Step::Drop) {
            tree.tighten(problem.bound());
            tree.dropped = tree.dropped.max(problem.dropped);
        }
        match step {
            Step::Shift => problem.shift(reader)?,
            Step::Drop => problem.drop_states(reader)?,
            Step::Branch => {
                let decision @ Decision { term, is_inside, .. } = tree.read_decision(reader)?;
                reader
                    .require(term < problem.domains.len(), "expected the states of a variable")?;
                levels.push((
                    problem.trail.get_or_insert_default().len(),
                    problem.total,
                    reader.room,
                ));
                let is_in = |state| decision.cells.contains(&(tree.starts[term] + state));
                problem.remove(term, |state| is_in(state) != is_inside);
                tree.enter(&decision);
            }
            Step::Back => {
                tree.leave(reader)?;
                let (length, total, room) = levels.pop().expect("below the root there is a level");
                problem.undo(length, total);
                reader.room = room;
            }
            Step::End => return Ok(()),
            _ => return reader.reject("this step cannot stand in `arcs`"),
        }
        let trail = problem.trail.as_ref().and_then(|trail| trail.get(saved..)).unwrap_or_default();
        reader.charge(trail.iter().map(Saved::size).sum())?;
    }
}
