//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::suites::SUITES;

/// Times nmrf, alone or beside other solvers. Without arguments, it runs the small inputs of
/// every suite, which takes under a minute.
#[derive(clap::Parser)]
#[command(bin_name = "cargo xtask bench", long_about = None)]
pub struct Options {
    /// The suites to run [default: all]
    #[arg(value_name = "SUITE", value_parser = suite_names())]
    pub suites: Vec<String>,
    /// List the suites and their peers
    #[arg(long)]
    pub list: bool,
    /// Run the large generated inputs too
    #[arg(long)]
    pub full: bool,
    /// Run on the files below this folder that a suite can read, not on generated inputs
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<PathBuf>,
    /// Run only the inputs, large ones too, whose names contain this
    #[arg(long, value_name = "TEXT", conflicts_with = "write")]
    pub only: Option<String>,
    /// Run the installed peers too, and fail if an answer disagrees
    #[arg(long)]
    pub peers: bool,
    /// The Python that has the peers
    #[arg(long, value_name = "PATH", default_value = "python3", requires = "peers")]
    pub python: PathBuf,
    /// Replace the tables and plots in docs/; implies --full
    #[arg(long)]
    pub write: bool,
    /// Only draw the plots in docs/ again
    #[arg(long)]
    pub draw: bool,
    /// Seconds for each run [default: 10, or a suite's own]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub time_limit: Option<u32>,
    /// Threads for each run. Peers have one
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::MIN)]
    pub threads: NonZeroUsize,
    /// Build with HiGHS as an LP solver, which takes cmake, a C++ compiler and libclang
    #[arg(long)]
    pub highs: bool,
    /// The index and size of a case that `scaling` wants measured in a process of its own
    #[arg(long, hide = true, num_args = 2)]
    pub scaling_job: Option<Vec<usize>>,
}

fn suite_names() -> PossibleValuesParser {
    SUITES.iter().map(|suite| PossibleValue::new(suite.name)).collect::<Vec<_>>().into()
}

impl Options {
    pub fn wants_large(&self) -> bool {
        self.full || self.write || self.only.is_some()
    }

    pub fn wants(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|text| name.contains(text))
    }
}
