//! `nmrf explain`: why a model is tractable, or what stands in the way.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::bail;
use nmrf::Model;
use nmrf::explain::{Block, Class, NmrfSize, Obstruction, explain};
use nmrf::graph::HoleKind;
use serde_json::{Value, json};

use crate::model_args::ModelArgs;
use crate::solve_args::SolveArgs;
use crate::{ctrl_c, json, paths, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Draw the blocks, the signs of the edges and the obstruction, and the NMRF if it is small
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    solve: SolveArgs,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    let is_piped = args.svg.as_deref().is_some_and(paths::is_standard);
    let is_svg =
        |path: &&PathBuf| path.extension().is_some_and(|own| own.eq_ignore_ascii_case("svg"));
    if let Some(path) = args.svg.as_ref().filter(|path| !is_piped && !is_svg(path)) {
        bail!("{}: expected the name of an SVG file, such as model.svg", path.display());
    }
    let began = Instant::now();
    paths::check(args.model.paths(), &args.svg)?;
    let (model, samples, session) = args.model.start(&args.solve, began)?;
    let [evidence] = &samples[..] else {
        bail!("the evidence file has {} samples; a model is explained for one", samples.len());
    };
    let (explanation, seconds) = session.solve(|budget| explain(&model, evidence, budget));
    if let Some(path) = &args.svg {
        ctrl_c::write_file(path, |file| file.write_all(explanation.svg(&model).as_bytes()))?;
    }
    if is_piped {
        return Ok(());
    }
    if !args.solve.json {
        writeln!(out, "{}", explanation.display(&model))?;
        return Ok(text::times(out, seconds)?);
    }
    let answer = json!({
        "tractable": explanation.is_tractable(),
        "blocks": Vec::from_iter(explanation.blocks.iter().map(|own| block(own, &model))),
        "obstruction": explanation.obstruction().map(|own| obstruction(own, &model)),
        "nmrf": { "raw": explanation.raw.map(size), "pruned": explanation.pruned.map(size) },
    });
    Ok(json::write_line(out, answer, seconds)?)
}

fn size(size: NmrfSize) -> Value {
    json!({ "vertices": size.vertices, "edges": size.edges, "exact": size.is_exact })
}

/// `variables` by index and, if the file has names, by name.
fn with_variables(mut object: Value, variables: &[usize], model: &Model) -> Value {
    object["variables"] = variables.into();
    if model.has_names() {
        object["names"] = variables.iter().map(|&own| model.variable_label(own)).collect();
    }
    object
}

fn block(block: &Block, model: &Model) -> Value {
    let mut object = json!({ "class": block.class.name(), "algorithm": block.algorithm.name() });
    match block.class {
        Class::Signed(form) => object["form"] = form.to_string().into(),
        Class::AlmostBalanced { apex } => object["apex"] = apex.into(),
        _ => {}
    }
    if let Some(own) = &block.obstruction {
        object["obstruction"] = obstruction(own, model);
    }
    with_variables(object, &block.variables, model)
}

fn obstruction(obstruction: &Obstruction, model: &Model) -> Value {
    match obstruction {
        Obstruction::FrustratedCycle { variables, repulsive } => with_variables(
            json!({ "kind": "frustrated-cycle", "repulsive": repulsive }),
            variables,
            model,
        ),
        Obstruction::OddHole { kind, vertices } => {
            let vertex = |literals: &Vec<(usize, usize)>| {
                let (variables, states): (Vec<_>, Vec<_>) = literals.iter().copied().unzip();
                let mut object = with_variables(json!({ "states": states }), &variables, model);
                if model.has_names() {
                    object["state_names"] =
                        literals.iter().map(|own| model.state_label(own.0, own.1)).collect();
                }
                object
            };
            let kind = if *kind == HoleKind::Hole { "hole" } else { "antihole" };
            json!({ "kind": kind, "vertices": Vec::from_iter(vertices.iter().map(vertex)) })
        }
    }
}
