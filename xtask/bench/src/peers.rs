//! Runs other solvers through `peers.py`, and compares their answers with ours.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, ensure};
use nmrf::{Number, Outcome, Status};
use serde::Deserialize;

use crate::input::Input;
use crate::table::figure;
use crate::usage::Limits;

/// What one solver found, and how soon.
pub struct Answer {
    pub seconds: f64,
    /// Whether it finished the job: a proof, a full count, or the precision that was asked for.
    pub is_complete: bool,
    /// For each number of the true answer, the least and the most that it can be. Empty if nothing is known.
    pub ranges: Vec<[f64; 2]>,
}

impl Answer {
    /// The true answer is `values` if the job is complete, and otherwise at least that.
    pub fn new(values: impl IntoIterator<Item = f64>, is_complete: bool, seconds: f64) -> Self {
        let range = |value| [value, if is_complete { value } else { f64::INFINITY }];
        Self { seconds, is_complete, ranges: values.into_iter().map(range).collect() }
    }

    /// Of a maximisation.
    pub fn of<S>(outcome: &Outcome<S>, seconds: f64) -> Self {
        let is_complete = matches!(outcome.status(), Status::Optimal | Status::Infeasible);
        let value = outcome.value().map_or(f64::NEG_INFINITY, Number::to_f64);
        let mut answer = Self::new([value], is_complete, seconds);
        answer.ranges[0][1] = outcome.bound().map_or(answer.ranges[0][1], Number::to_f64);
        answer
    }

    pub fn cell(&self) -> String {
        if self.is_complete { figure(self.seconds) } else { "open".to_owned() }
    }

    /// How the two cannot both be right, if so. `tolerance` is relative, for numbers above one.
    pub fn conflict(&self, other: &Self, tolerance: f64) -> Option<String> {
        let (own, others) = (self.ranges.len(), other.ranges.len());
        if own != others && own.min(others) > 0 {
            return Some(format!("{own} numbers against {others}"));
        }
        let fits = |least: f64, most: f64| {
            least <= most || least - tolerance * least.abs().max(1.0) <= most
        };
        let mut pairs = self.ranges.iter().zip(&other.ranges);
        let (own, other) = pairs.find(|(a, b)| !(fits(a[0], b[1]) && fits(b[0], a[1])))?;
        let words = |&[least, most]: &[f64; 2]| {
            if least == most { least.to_string() } else { format!("{least} to {most}") }
        };
        Some(format!("{} against {}", words(own), words(other)))
    }
}

pub struct Peers {
    python: PathBuf,
    known: HashMap<String, Installation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Installation {
    /// The package and its version, or the program.
    Found(String),
    /// What to install.
    Missing(String),
}

#[derive(Deserialize)]
struct Reply {
    seconds: f64,
    complete: bool,
    values: Vec<f64>,
    /// Scored here, in place of `values`. Empty if the peer found none.
    solution: Option<Vec<usize>>,
}

pub fn script(python: &Path, name: &str) -> Command {
    let mut command = Command::new(python);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(name));
    command.envs(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"].map(|name| (name, "1")));
    command
}

impl Peers {
    pub fn find(python: &Path) -> anyhow::Result<Self> {
        let (name, output) = (python.display(), script(python, "peers.py").output());
        let output = output
            .with_context(|| format!("peers are run through Python, but {name} does not start"))?;
        ensure!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(Self { python: python.to_owned(), known: serde_json::from_slice(&output.stdout)? })
    }

    pub fn installation(&self, peer: &str) -> anyhow::Result<&Installation> {
        self.known.get(peer).with_context(|| format!("peers.py does not know {peer}"))
    }

    /// The answer of `peer` on the input that was exported to `folder`; `None` if it takes no such input.
    pub fn ask(
        &self,
        peer: &str,
        input: &impl Input,
        folder: &Path,
        limits: Limits,
    ) -> anyhow::Result<Option<Answer>> {
        let (start, limit) = (Instant::now(), f64::from(limits.seconds));
        let output = script(&self.python, "peers.py")
            .arg(peer)
            .arg(folder)
            .arg(limits.seconds.to_string())
            .output()?;
        // A peer that overruns its limit is ended by a signal.
        if output.status.code().is_none() && start.elapsed().as_secs_f64() > limit {
            return Ok(Some(Answer::new([], false, limit)));
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{}: {}",
            output.status,
            complaint.lines().last().unwrap_or("")
        );
        let reply: Option<Reply> =
            serde_json::from_slice(&std::fs::read(folder.join("reply.json"))?)?;
        let Some(Reply { seconds, complete, values, solution }) = reply else { return Ok(None) };
        let values = match solution.as_deref() {
            None => values,
            Some([]) => vec![f64::NEG_INFINITY],
            Some(solution) => {
                vec![input.score(solution).context("its solution is not an assignment")?]
            }
        };
        let answer = Answer::new(values, complete, seconds);
        Ok(Some(Answer { is_complete: complete && seconds <= limit, ..answer }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_conflict_only_if_no_truth_fits_both() {
        let conflict = |(a, done): (&[f64], bool), (b, also): (&[f64], bool)| {
            Answer::new(a.to_vec(), done, 0.0).conflict(&Answer::new(b.to_vec(), also, 0.0), 1e-6)
        };
        let impossible: (&[f64], _) = (&[f64::NEG_INFINITY], true);
        assert_eq!(conflict((&[100.0], true), (&[100.000_01], true)), None);
        assert_eq!(conflict((&[5.0], true), (&[4.0], false)), None);
        assert_eq!(conflict((&[5.0], true), (&[], false)), None);
        assert_eq!(conflict(impossible, impossible), None);
        assert_eq!(conflict((&[5.0], true), (&[6.0], false)).unwrap(), "5 against 6 to inf");
        assert_eq!(conflict((&[1.0, 5.0], true), (&[1.0, 4.0], true)).unwrap(), "5 against 4");
        assert!(conflict(impossible, (&[-9.0], false)).is_some());
        assert!(conflict((&[1.0], true), (&[f64::NAN], true)).is_some());
        assert!(conflict((&[1.0], true), (&[1.0, 1.0], true)).is_some());
    }
}
