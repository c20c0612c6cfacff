//! The best assignments, each as its difference from the first.

use std::fmt::{self, Formatter};

use nmrf_core::{Model, Objective, Outcome, Status};
use nmrf_reduce::Change;

use super::{summary, text};
use crate::ranking::{self, Ranking};

/// A person is shown no more of one difference than this.
const MOST_CHANGES: usize = 40;

/// Assignments in order, from [`best_assignments`](crate::best_assignments) or [`diverse`](crate::diverse).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Top {
    /// The first rank in full or, if there is none, the outcome of the search for one.
    pub best: Outcome<Vec<usize>>,
    /// The best first.
    pub ranks: Vec<Rank>,
    /// Whether it is proved that there is no other solution of the kind that was asked for.
    pub is_exhaustive: bool,
    kind: Kind,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Best,
    /// Within this window of scores.
    Near(f64),
    Apart,
}

/// One assignment of a [`Top`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rank {
    /// It is optimal if the rank is proved. As there may be many long assignments, its solution is
    /// only the variables that differ from the best, each with its state.
    pub outcome: Outcome<Vec<(usize, usize)>>,
    /// The natural log of its probability given the evidence, if that of the best is known.
    pub log_posterior: Option<f64>,
}

impl Top {
    /// The list of `best`, if it has a solution, and then of `others`, which are changes to that.
    pub(crate) fn new(
        best: Outcome<Vec<usize>>,
        others: Vec<Outcome<Vec<Change>>>,
        is_exhaustive: bool,
    ) -> Self {
        let mut ranks = Vec::with_capacity(1 + others.len());
        if best.solution().is_some() {
            ranks.push(Rank::new(best.clone().map(|_| Vec::new())));
        }
        let widen = |(variable, state): Change| (variable as usize, state as usize);
        for other in others {
            ranks.push(Rank::new(other.map(|changes| changes.into_iter().map(widen).collect())));
        }
        Self { best, ranks, is_exhaustive, kind: Kind::Best }
    }

    pub(crate) fn of_ranking(mut ranking: Ranking<'_>) -> Self {
        let best = ranking.next();
        let mut others = Vec::new();
        if let Some(first) = best.as_ref().and_then(Outcome::solution) {
            let offset = ranking::difference(first, ranking.reference());
            while let Some(ranked) = ranking.next_changes() {
                others.push(ranked.map(|changes| ranking::composed(first, &offset, changes)));
            }
        }
        let rest = ranking.rest();
        let is_exhaustive = rest.is_some_and(|rest| rest.status() == Status::Infeasible);
        Self::new(
            best.or_else(|| rest.cloned()).expect("at least one was asked for"),
            others,
            is_exhaustive,
        )
    }

    pub(crate) fn within(self, window: f64) -> Self {
        Self { kind: Kind::Near(window), ..self }
    }

    pub(crate) fn apart(self) -> Self {
        Self { kind: Kind::Apart, ..self }
    }

    /// Sets the posteriors from the log of the evidence's probability.
    pub(super) fn condition(&mut self, log_z: f64) {
        for rank in &mut self.ranks {
            rank.log_posterior = rank.outcome.value().map(|log| (log.to_f64() - log_z).min(0.0));
        }
    }

    /// The state of every variable in `rank`, which must be one of this list.
    pub fn assignment(&self, rank: &Rank) -> Vec<usize> {
        let mut assignment = self.best.solution().cloned().unwrap_or_default();
        for &(variable, state) in rank.changes() {
            assignment[variable] = state;
        }
        assignment
    }

    pub(super) fn write(&self, f: &mut Formatter<'_>, model: &Model) -> fmt::Result {
        let Some(best) = self.ranks.first() else { return Ok(()) };
        let objective = model.objective();
        let mut rows = vec![headings(objective, best.log_posterior.is_some())];
        for (number, rank) in (1..).zip(&self.ranks) {
            let Some(score) = rank.outcome.value() else { continue };
            let doubt = if rank.is_proved() { "" } else { "?" };
            let mut row = vec![format!("{number}{doubt}")];
            if objective == Objective::LogProduct {
                row.push(text::exponential(score.to_f64()));
                row.extend(rank.log_posterior.map(text::exponential));
            }
            row.push(text::value(objective, score));
            row.push(difference(model, rank.changes()));
            rows.push(row);
        }
        writeln!(f)?;
        text::write_columns(f, &rows)?;

        let unproved = self.ranks.iter().find(|rank| !rank.is_proved());
        match unproved.and_then(|rank| rank.outcome.bound()) {
            Some(bound) => writeln!(
                f,
                "? Stopped before proving this rank. An assignment that is not listed may reach {}.",
                text::value(objective, bound)
            ),
            None => match (self.kind, self.is_exhaustive) {
                (Kind::Best, true) => writeln!(f, "There are no other solutions."),
                (Kind::Apart, true) => {
                    writeln!(f, "No other solution is so far from all of these.")
                }
                (Kind::Near(window), is_all) => {
                    let window = window / objective.scale();
                    let verdict = if is_all { "are no" } else { "may be" };
                    writeln!(f, "There {verdict} other solutions within {window} of the best.")
                }
                (Kind::Best | Kind::Apart, false) => Ok(()),
            },
        }
    }
}

impl Rank {
    fn new(outcome: Outcome<Vec<(usize, usize)>>) -> Self {
        Self { outcome, log_posterior: None }
    }

    fn changes(&self) -> &[(usize, usize)] {
        self.outcome.solution().map_or(&[], Vec::as_slice)
    }

    fn is_proved(&self) -> bool {
        self.outcome.status() == Status::Optimal
    }
}

fn headings(objective: Objective, has_posterior: bool) -> Vec<String> {
    let mut headings = vec!["Rank"];
    if objective == Objective::LogProduct {
        headings.push("Probability");
        if has_posterior {
            headings.push("Posterior");
        }
        headings.push("Natural log");
    } else {
        headings.push(summary::value_label(objective));
    }
    headings.push("Difference from the best");
    headings.into_iter().map(String::from).collect()
}

fn difference(model: &Model, changes: &[(usize, usize)]) -> String {
    let shown = text::literals(model, changes.iter().copied().take(MOST_CHANGES));
    match changes.len().saturating_sub(MOST_CHANGES) {
        0 => shown,
        rest => format!("{shown}, and {rest} more"),
    }
}

#[cfg(feature = "serde")]
mod json {
    use nmrf_core::Objective;
    use serde::ser::{Serialize, SerializeMap, Serializer};

    use super::{Rank, Top};
    use crate::report::json::{Array, Fields};

    struct Solution<'a> {
        top: &'a Top,
        rank: &'a Rank,
        objective: Objective,
    }

    impl Serialize for Solution<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut object = serializer.serialize_map(None)?;
            object.enclosure(&self.rank.outcome, self.objective)?;
            object.optional("posterior", self.rank.log_posterior.map(f64::exp))?;
            object.serialize_entry("assignment", &self.top.assignment(self.rank))?;
            object.end()
        }
    }

    impl Top {
        pub(in crate::report) fn add_to<F: Fields>(
            &self,
            object: &mut F,
            objective: Objective,
        ) -> Result<(), F::Error> {
            let solutions = self.ranks.iter().map(|rank| Solution { top: self, rank, objective });
            object.serialize_entry("solutions", &Array(solutions))?;
            object.serialize_entry("exhaustive", &self.is_exhaustive)
        }
    }
}
