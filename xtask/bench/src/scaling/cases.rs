//! How a case is stated: `cases.on(INPUT, USUAL_SIZE)`, then a line for each call or command on it.

use std::fs::File;
use std::hint::black_box;
use std::path::Path;

use anyhow::Context;
use nmrf::Budget;
use nmrf_testkit::Rng;
use serde::{Deserialize, Serialize};

use crate::input::Save;
use crate::usage::{self, Limits, Whose};

/// A name that says what the size counts, and how to make an input of about that size.
pub struct Family<I>(pub &'static str, pub fn(&mut Rng, usize) -> I);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    pub peak_bytes: Option<u64>,
    /// Whether it met the time limit.
    pub ran_out: bool,
}

type Prepare = Box<dyn Fn(usize, &Path) -> anyhow::Result<()>>;
type Measure = Box<dyn Fn(usize, Limits) -> anyhow::Result<Cost>>;

pub struct Case {
    pub name: String,
    pub input: &'static str,
    pub usual: usize,
    /// Writes the input's files to a folder. The worker does not, since a program that it starts
    /// inherits its peak.
    pub prepare: Prepare,
    pub measure: Measure,
}

#[derive(Default)]
pub struct Cases(pub Vec<Case>);

pub struct On<'a, I> {
    cases: &'a mut Cases,
    family: Family<I>,
    usual: usize,
}

impl Cases {
    pub fn on<I>(&mut self, family: Family<I>, usual: usize) -> On<'_, I> {
        On { cases: self, family, usual }
    }
}

impl<I: 'static> On<'_, I> {
    /// A call of a library, on an input in memory.
    pub fn call<T>(
        self,
        name: &str,
        call: impl Fn(I, &Budget) -> anyhow::Result<T> + 'static,
    ) -> Self {
        let make = self.family.1;
        let measure = move |size, limits| {
            let input = make(&mut Rng::with_seed(SEED), size);
            time_call(limits, |budget| call(input, budget))
        };
        self.add(name, Box::new(|_, _| Ok(())), Box::new(measure))
    }

    fn add(self, name: &str, prepare: Prepare, measure: Measure) -> Self {
        let (name, input, usual) = (format!("`{name}`"), self.family.0, self.usual);
        self.cases.0.push(Case { name, input, usual, prepare, measure });
        self
    }
}

impl<I: Save + 'static> On<'_, I> {
    /// A call of a library, on the input saved as `file`.
    pub fn read<T: 'static>(
        self,
        name: &str,
        file: &'static str,
        read: fn(&str) -> anyhow::Result<T>,
    ) -> Self {
        let prepare = self.saving(file);
        let measure = move |_, limits| time_call(limits, |_| read(file));
        self.add(&format!("{name}({file})"), prepare, Box::new(measure))
    }

    /// A command of the program. The word `in.EXTENSION` is the input, and `...` stands for the
    /// limits on time and threads. Commands before a `&&` are not measured.
    pub fn command(self, line: &'static str) -> Self {
        let (before, last) =
            line.rsplit_once(" && ").map_or((None, line), |(own, last)| (Some(own), last));
        let save =
            line.split(' ').find(|word| word.starts_with("in.")).map(|file| self.saving(file));
        let prepare = move |size, folder: &Path| {
            save.iter().try_for_each(|save| save(size, folder))?;
            before.iter().try_for_each(|line| {
                let output = usage::nmrf()?.current_dir(folder).args(line.split(' ')).output()?;
                anyhow::ensure!(
                    output.status.success(),
                    "{}",
                    String::from_utf8_lossy(&output.stderr)
                );
                Ok(())
            })
        };
        let name = format!("nmrf {}", last.trim_end_matches(" ..."));
        self.add(&name, Box::new(prepare), Box::new(move |_, limits| time_command(last, limits)))
    }

    /// Cases of one family and size share a folder, and so a file.
    fn saving(&self, file: &'static str) -> Prepare {
        let make = self.family.1;
        Box::new(move |size, folder| match folder.join(file) {
            path if path.exists() => Ok(()),
            path => make(&mut Rng::with_seed(SEED), size).save(&path),
        })
    }
}

/// Not the seed of the other suites, whose inputs the solvers were tuned on.
const SEED: u64 = 10;

fn time_call<T>(
    limits: Limits,
    call: impl FnOnce(&Budget) -> anyhow::Result<T>,
) -> anyhow::Result<Cost> {
    let (((result, ran_out), seconds), peak_bytes) =
        usage::with_peak(|| limits.time(|budget| (black_box(call(budget)), budget.is_exhausted())));
    if !ran_out {
        result?;
    }
    Ok(Cost { seconds, peak_bytes, ran_out })
}

fn time_command(line: &str, limits: Limits) -> anyhow::Result<Cost> {
    let mut nmrf = usage::nmrf()?;
    for word in line.split(' ') {
        if word == "..." {
            nmrf.args(limits.flags())
        } else {
            nmrf.arg(word)
        };
    }
    nmrf.stdout(File::create("printed").context("cannot keep the output")?);
    let start = std::time::Instant::now();
    let (_, seconds) = limits.time_program(&mut nmrf)?;
    let ran_out = line.contains("...") && start.elapsed().as_secs() >= limits.seconds.into();
    Ok(Cost {
        seconds,
        peak_bytes: usage::usage(Whose::Children).map(|own| own.peak_bytes),
        ran_out,
    })
}
