//! `nmrf map --top`: the best assignments, each as its difference from the first.

use std::io::{self, Write};

use nmrf::{Model, Objective, Outcome, Ranking, Sense, Status};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{json, text};

/// A person is shown no more of one difference than this.
const MOST_CHANGES: usize = 40;

/// The ranks from the first on. They are kept as changes, as there may be many long assignments.
pub struct Top {
    first: Vec<usize>,
    ranks: Vec<Outcome<Vec<(usize, usize)>>>,
    /// Whether it is proved that there are no others.
    pub is_exhaustive: bool,
}

impl Top {
    /// The list, and the outcome of its first rank or else of the search for one.
    pub fn new(mut ranking: Ranking<'_>) -> (Outcome<Vec<usize>>, Self) {
        let best = ranking.next();
        let first = best.as_ref().and_then(Outcome::solution).cloned().unwrap_or_default();
        let changes = |assignment: Vec<usize>| {
            assignment.into_iter().enumerate().filter(|&(at, own)| first[at] != own).collect()
        };
        let ranks =
            best.clone().into_iter().chain(&mut ranking).map(|own| own.map(changes)).collect();
        let is_exhaustive = ranking.rest().is_some_and(|rest| rest.status() == Status::Infeasible);
        let outcome = best.or_else(|| ranking.rest().cloned()).expect("at least one was asked for");
        (outcome, Self { first, ranks, is_exhaustive })
    }

    /// The list for JSON. `log_z` is the log of the evidence's probability, if that is known.
    pub fn json(&self, objective: Objective, log_z: Option<f64>) -> impl Serialize {
        let solution = |ranked| Solution { first: &self.first, ranked, objective, log_z };
        Vec::from_iter(self.ranks.iter().map(solution))
    }

    pub fn describe(
        &self,
        out: &mut impl Write,
        model: &Model,
        log_z: Option<f64>,
    ) -> io::Result<()> {
        let mut rows = vec![headings(model.objective(), log_z.is_some())];
        for (index, ranked) in self.ranks.iter().enumerate() {
            let (Some(score), Some(changes)) = (ranked.value(), ranked.solution()) else {
                continue;
            };
            let mark = if ranked.status() == Status::Optimal { "" } else { "?" };
            let mut row = vec![format!("{}{mark}", index + 1)];
            if model.objective() == Objective::LogProduct {
                row.push(text::exponential(score.to_f64()));
                row.extend(log_z.map(|log_z| text::exponential((score.to_f64() - log_z).min(0.0))));
            }
            row.extend([text::value(model.objective(), score), difference(model, changes)]);
            rows.push(row);
        }
        if !self.ranks.is_empty() {
            writeln!(out)?;
            write_columns(out, &rows)?;
            self.conclude(out, model.objective())?;
        }
        Ok(())
    }

    fn conclude(&self, out: &mut impl Write, objective: Objective) -> io::Result<()> {
        let unproved = self.ranks.iter().find(|ranked| ranked.status() != Status::Optimal);
        match unproved.and_then(Outcome::bound) {
            Some(bound) => writeln!(
                out,
                "? Stopped before proving this rank. An assignment that is not listed may reach {}.",
                text::value(objective, bound)
            ),
            None if self.is_exhaustive => writeln!(out, "There are no other solutions."),
            None => Ok(()),
        }
    }
}

struct Solution<'a> {
    first: &'a [usize],
    ranked: &'a Outcome<Vec<(usize, usize)>>,
    objective: Objective,
    log_z: Option<f64>,
}

impl Serialize for Solution<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { first, ranked, objective, log_z } = *self;
        let mut assignment = first.to_vec();
        ranked.solution().into_iter().flatten().for_each(|&(at, state)| assignment[at] = state);
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("status", &ranked.status().to_string())?;
        for (key, score) in [("value", ranked.value()), ("bound", ranked.bound())] {
            object.serialize_entry(key, &json::number(score.map(|own| objective.value(own))))?;
        }
        if let (Some(value), Some(log_z)) = (ranked.value(), log_z) {
            object.serialize_entry("posterior", &(value.to_f64() - log_z).min(0.0).exp())?;
        }
        object.serialize_entry("assignment", &assignment)?;
        object.end()
    }
}

fn headings(objective: Objective, has_posterior: bool) -> Vec<String> {
    let values: &[_] = match objective {
        Objective::LogProduct if has_posterior => &["Probability", "Posterior", "Natural log"],
        Objective::LogProduct => &["Probability", "Natural log"],
        _ if objective.sense() == Sense::Min => &["Cost"],
        _ => &["Value"],
    };
    [&["Rank"], values, &["Difference from the best"]]
        .concat()
        .into_iter()
        .map(Into::into)
        .collect()
}

fn difference(model: &Model, changes: &[(usize, usize)]) -> String {
    let shown = text::states(model, changes.iter().copied().take(MOST_CHANGES));
    match changes.len().saturating_sub(MOST_CHANGES) {
        0 => shown,
        rest => format!("{shown}, and {rest} more"),
    }
}

/// Pads all columns but the last.
fn write_columns(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows[0].len() - 1).map(width));
    rows.iter().try_for_each(|row| {
        let padded = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}  "));
        let line = String::from_iter(padded.chain(row.last().cloned()));
        writeln!(out, "{}", line.trim_end())
    })
}
