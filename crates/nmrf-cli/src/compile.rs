//! `nmrf compile`: a model's NMRF, as a weighted graph.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, anyhow, bail};
use nmrf::Budget;
use nmrf::compile::{CompileError, Options, compile};
use nmrf::io::GraphFormat;
use nmrf::report::{CompileReport, Seconds};

use crate::model_args::ModelArgs;
use crate::output::{Output, print};
use crate::solve_args::with_megabytes;
use crate::{paths, signals};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// A DIMACS or METIS file to write; `-` is DIMACS on standard output
    out: PathBuf,
    /// Algorithm 1 as printed: a vertex for every entry, with no reparameterisation or pruning
    #[arg(long)]
    raw: bool,
    /// Print the summary as one line of JSON
    #[arg(long)]
    json: bool,
    /// Refuse a graph that needs more memory than this
    #[arg(long, value_name = "MEGABYTES", default_value_t = 2048)]
    memory_limit: usize,
}

pub fn run(args: &Args, out: &mut Output) -> anyhow::Result<()> {
    let is_piped = paths::is_standard(&args.out);
    let format = GraphFormat::from_path(&args.out).or(is_piped.then_some(GraphFormat::Dimacs));
    let format = format.with_context(|| {
        format!("{}: expected the name of a graph file, such as out.dimacs", args.out.display())
    })?;
    let began = Instant::now();
    paths::check(args.model.paths(), [&args.out])?;
    let budget = with_megabytes(Budget::default(), Some(args.memory_limit));
    let (model, samples) = args.model.read(budget.clone())?;
    let [evidence] = &samples[..] else {
        bail!("the evidence file has {} samples; a graph is compiled for one", samples.len());
    };
    let read = began.elapsed().as_secs_f64();

    let options = Options::default().with_pruning(!args.raw);
    let nmrf = compile(&model, evidence, &options, &budget).map_err(|error| match error {
        CompileError::Coarse { .. } => anyhow!("{}: {error}", args.model.model.display()),
        error => error.into(),
    })?;
    let mut report = CompileReport::new(&model, &nmrf);
    report.seconds = Some(Seconds { read, solve: began.elapsed().as_secs_f64() - read });

    signals::write_file(&args.out, |file| match format {
        GraphFormat::Dimacs => {
            let legend = CompileReport::legend(&model, &nmrf);
            nmrf::io::write_dimacs(file, nmrf.graph(), nmrf.weights(), &legend)
        }
        _ => nmrf::io::write_graph(file, format, nmrf.graph(), nmrf.weights()),
    })?;
    if is_piped {
        return Ok(());
    }
    Ok(print(out, &report, args.json)?)
}
