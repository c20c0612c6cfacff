//! One run of one suite: its inputs, its peers, its table and its page.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::input::{Generated, Input};
use crate::options::Options;
use crate::peers::{Answer, Installation, Peers};
use crate::suites::Suite;
use crate::table::{BLANK, Row, Table, figure};
use crate::usage::Limits;
use crate::{docs, note, page};

/// A suite's cells for one input and, if it times a single job, the answer that peers are held against.
pub type Measured = anyhow::Result<(Row, Option<Answer>)>;

pub struct Run<'a> {
    pub options: &'a Options,
    pub limits: Limits,
    pub table: Table,
    suite: &'a Suite,
    peers: Option<&'a Peers>,
    /// The suite's peers that are installed, each with its version.
    rivals: Vec<(&'static str, &'a str)>,
    /// For each input that a peer took: our seconds and the best peer's, infinite if left open.
    races: Vec<[f64; 2]>,
    disagreements: Vec<String>,
}

impl<'a> Run<'a> {
    pub fn new(
        suite: &'a Suite,
        options: &'a Options,
        peers: Option<&'a Peers>,
    ) -> anyhow::Result<Self> {
        writeln!(io::stdout(), "\n## {}: {}\n", suite.name, suite.about)?;
        let mut rivals = Vec::new();
        for &peer in suite.peers {
            match peers.map(|peers| peers.installation(peer)).transpose()? {
                Some(Installation::Found(version)) => rivals.push((peer, version.as_str())),
                Some(Installation::Missing(wanted)) => {
                    note(format_args!("{peer} is skipped: it needs {wanted}"))
                }
                None => {}
            }
        }
        let limits = Limits {
            seconds: options.time_limit.unwrap_or(suite.seconds),
            threads: options.threads,
        };
        let (table, races, disagreements) = Default::default();
        Ok(Self { options, limits, table, suite, peers, rivals, races, disagreements })
    }

    /// Adds a row for each file of the corpus if there is one, and otherwise for each `generated` input.
    pub fn each<'g, I: Input>(
        &mut self,
        generated: impl IntoIterator<Item = Generated<'g, I>>,
        measure: impl Fn(&I, Limits) -> Measured,
    ) -> anyhow::Result<()> {
        let options = self.options;
        let Some(folder) = &options.corpus else {
            let mut inputs = Vec::from_iter(generated);
            inputs
                .retain(|own| options.wants(&own.name) && (options.wants_large() || !own.is_large));
            self.start_table(inputs.iter().map(|own| &own.name));
            return inputs
                .into_iter()
                .try_for_each(|own| self.add(&own.name.clone(), &own.make(), &measure));
        };
        let mut files = files_below(folder)?;
        files.retain(|(name, _)| options.wants(name));
        self.start_table(files.iter().map(|(name, _)| name));
        for (name, path) in &files {
            match I::read(path) {
                Some(Ok(input)) => self.add(name, &input, &measure)?,
                Some(Err(error)) => note(format_args!("skipped: {error}")),
                None => {}
            }
        }
        Ok(())
    }

    fn start_table<'n>(&mut self, names: impl Iterator<Item = &'n String>) {
        let input = ("Input", names.map(String::len).max().unwrap_or(0));
        self.table = Table::new([input, ("Value", 13), ("Bound", 13), ("Route", 36)]);
    }

    fn add<I: Input>(
        &mut self,
        name: &str,
        input: &I,
        measure: impl Fn(&I, Limits) -> Measured,
    ) -> anyhow::Result<()> {
        let (cells, answer) = measure(input, self.limits)
            .with_context(|| format!("{}, on {name}", self.suite.name))?;
        let mut row = Row::default().text("Input", name).then(input.size());
        if let Some(ours) = answer {
            row = row.number("nmrf (s)", ours.cell()).then(self.race(name, input, &ours)?);
        }
        Ok(self.table.push(row.then(cells))?)
    }

    /// The peers' cells for one input.
    fn race(&mut self, name: &str, input: &impl Input, ours: &Answer) -> anyhow::Result<Row> {
        let mut row = Row::default();
        let Some(peers) = self.peers.filter(|_| !self.rivals.is_empty()) else { return Ok(row) };
        let folder = tempfile::tempdir()?;
        input.export(folder.path())?;
        let time =
            |answer: &Answer| if answer.is_complete { answer.seconds } else { f64::INFINITY };
        let mut times = Vec::new();
        for (peer, _) in &self.rivals {
            let cell = match peers.ask(peer, input, folder.path(), self.limits) {
                Ok(Some(theirs)) => {
                    let conflict = ours.conflict(&theirs, self.suite.tolerance);
                    let suite = self.suite.name;
                    self.disagreements.extend(
                        conflict.map(|how| format!("{suite}, on {name}: nmrf has {how} of {peer}")),
                    );
                    times.push(time(&theirs));
                    theirs.cell()
                }
                Ok(None) => BLANK.to_owned(),
                Err(error) => {
                    note(format_args!("{peer} failed on {name}: {error:#}"));
                    "failed".to_owned()
                }
            };
            row = row.number(&format!("{peer} (s)"), cell);
        }
        let race = times.into_iter().reduce(f64::min).map(|best| [time(ours), best]);
        self.races.extend(race);
        Ok(row
            .number("Speed-up", race.map_or(BLANK.to_owned(), |race| figure(self.speed_up(race)))))
    }

    /// An open run counts as twice the limit. The shift keeps the shortest runs from deciding the mean.
    fn speed_up(&self, race: [f64; 2]) -> f64 {
        let [ours, theirs] =
            race.map(|own| own.min(2.0 * f64::from(self.limits.seconds)) + self.suite.shift);
        theirs / ours
    }

    pub fn inputs(&self) -> usize {
        self.table.rows()
    }

    /// Sums up, and writes the page if that is wanted and all is well. Returns the disagreements.
    pub fn finish(self) -> anyhow::Result<Vec<String>> {
        if self.inputs() == 0 {
            writeln!(io::stdout(), "No input.")?;
            return Ok(Vec::new());
        }
        let summary = self.summary();
        if let Some(summary) = &summary {
            writeln!(io::stdout(), "\n{summary}")?;
        }
        if self.options.write && self.disagreements.is_empty() {
            self.write_page(summary)?;
        }
        Ok(self.disagreements)
    }

    fn summary(&self) -> Option<String> {
        let ratios = Vec::from_iter(self.races.iter().map(|&race| self.speed_up(race)));
        let least = figure(ratios.iter().copied().reduce(f64::min)?);
        let mean =
            figure((ratios.iter().map(|own| own.ln()).sum::<f64>() / ratios.len() as f64).exp());
        let [ours, theirs] =
            [0, 1].map(|side| self.races.iter().filter(|own| own[side].is_finite()).count());
        let mut versions = Vec::from_iter(self.rivals.iter().map(|(_, version)| *version));
        versions.dedup();
        Some(format!(
            "`nmrf` finishes {ours} of the {} that a peer took, and the peers {theirs}. The speed-up is **{mean}**, \
             and the least is {least}.\nThe peers are from {}.",
            ratios.len(),
            versions.join(", ")
        ))
    }

    fn write_page(&self, summary: Option<String>) -> anyhow::Result<()> {
        let (Suite { name, page, draw, .. }, options) = (self.suite, self.options);
        let corpus = options.corpus.as_ref().map(|folder| folder.canonicalize()).transpose()?;
        let corpus =
            corpus.map(|folder| folder.file_name().unwrap_or_default().display().to_string());
        let flags = [
            Some(
                corpus.as_ref().map_or("--full".to_owned(), |folder| format!("--corpus {folder}")),
            ),
            self.peers.is_some().then(|| "--peers".to_owned()),
            options.highs.then(|| "--highs".to_owned()),
            Some(format!("--time-limit {}", self.limits.seconds)),
            (options.threads.get() > 1).then(|| format!("--threads {}", options.threads)),
        ];
        let flags = Vec::from_iter(flags.into_iter().flatten()).join(" ");
        let command = format!("From `cargo xtask bench {name} {flags}`:");
        let block = Vec::from_iter([command, self.table.markdown()].into_iter().chain(summary));
        let block_name = corpus.map_or(name.to_string(), |folder| format!("{name} on {folder}"));
        page::update(
            &docs().join(format!("benchmarks/{page}.md")),
            &block_name,
            &block.join("\n\n"),
        )?;
        note(format_args!("wrote docs/benchmarks/{page}.md"));
        draw.map_or(Ok(()), |draw| draw())
    }
}

/// Every file in order, each with its name below the folder as Markdown code.
pub fn files_below(folder: &Path) -> anyhow::Result<Vec<(String, PathBuf)>> {
    anyhow::ensure!(folder.is_dir(), "the corpus {} is not a folder", folder.display());
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            files.push((format!("`{}`", path.strip_prefix(folder)?.display()), path));
        }
    }
    Ok(files)
}
