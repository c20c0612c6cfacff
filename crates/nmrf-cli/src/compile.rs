//! `nmrf compile`: a model's NMRF, as a weighted graph.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, anyhow, bail};
use nmrf::compile::{CompileError, Compiled, Options, compile};
use nmrf::io::GraphFormat;
use nmrf::{Budget, Model, Number};
use serde::Serialize;

use crate::model_args::ModelArgs;
use crate::solve_args::{Seconds, with_megabytes};
use crate::{ctrl_c, json, paths, text};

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

#[derive(Serialize)]
struct Summary {
    vertices: usize,
    edges: usize,
    /// The best score is the weight of a heaviest stable set plus this.
    offset: f64,
    /// A model with zeros or a cutoff has a solution exactly when a stable set weighs at least this.
    feasible_from: Option<f64>,
    /// The value, in the terms of the model's file, of a score of one.
    value_per_score: f64,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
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
    let (graph, weights) = (nmrf.graph(), nmrf.weights());
    let seconds = Seconds { read, solve: began.elapsed().as_secs_f64() - read };
    let summary = Summary {
        vertices: graph.vertex_count(),
        edges: graph.edge_count(),
        offset: nmrf.offset(),
        feasible_from: nmrf.feasible_from(),
        value_per_score: model.objective().value(Number::Integer(1)).to_f64(),
    };

    ctrl_c::write_file(&args.out, |file| match format {
        GraphFormat::Dimacs => {
            nmrf::io::write_dimacs(file, graph, weights, &legend(&model, &nmrf, &summary))
        }
        _ => nmrf::io::write_graph(file, format, graph, weights),
    })?;
    if is_piped {
        return Ok(());
    }
    if args.json {
        return Ok(json::write_line(out, summary, seconds)?);
    }
    text::field(out, "Vertices", summary.vertices)?;
    text::field(out, "Edges", summary.edges)?;
    Ok(meaning(&summary).into_iter().try_for_each(|line| writeln!(out, "{line}"))?)
}

fn meaning(summary: &Summary) -> Vec<String> {
    let &Summary { offset, value_per_score: unit, .. } = summary;
    let shift = match offset {
        0.0 => String::new(),
        ..0.0 => format!(" minus {}", -offset),
        _ => format!(" plus {offset}"),
    };
    let score = format!("The best score is the weight of a heaviest stable set{shift}.");
    let zeros = summary
        .feasible_from
        .map(|least| format!("If that weight is below {least}, there is no solution."));
    let value = match unit {
        1.0 => None,
        -1.0 => Some("The cost is minus the score.".to_owned()),
        ..0.0 => Some(format!("The cost is minus the score, in units of {}.", -unit)),
        _ => Some(format!("The value is the score, in units of {unit}.")),
    };
    [score].into_iter().chain(zeros).chain(value).collect()
}

/// What it takes to read an assignment from a stable set.
fn legend(model: &Model, nmrf: &Compiled, summary: &Summary) -> Vec<String> {
    let name = |(variable, state)| {
        format!(" {}={}", model.variable_label(variable), model.state_label(variable, state))
    };
    let mut lines = meaning(summary);
    lines.push("A variable that no chosen vertex names takes its default state.".to_owned());
    lines.push(format!(
        "defaults:{}",
        nmrf.decode(&[]).into_iter().enumerate().map(name).collect::<String>()
    ));
    lines.extend((0..summary.vertices).map(|vertex| {
        format!("vertex {}:{}", vertex + 1, nmrf.literals(vertex).map(name).collect::<String>())
    }));
    lines
}
