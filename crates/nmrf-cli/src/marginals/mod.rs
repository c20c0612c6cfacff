//! `nmrf marginals`: the distribution of each variable, and log Z.

mod report;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{anyhow, bail};
use nmrf::{
    Accuracy, Convergence, Inference, JunctionError, MarginalError, MarginalMethod,
    MarginalOptions, Model, Schedule,
};
use serde::Serialize;

use crate::method_args::one_of;
use crate::model_args::ModelArgs;
use crate::solve_args::SolveArgs;
use crate::{ctrl_c, json, note, paths, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// `exact` is a junction tree; `bp` is belief propagation, which is exact only on trees; `bethe`
    /// is the global Bethe optimum of a balanced binary pairwise model; `auto` is exact if that fits
    /// the memory and time limits, and otherwise bp
    #[arg(long, default_value_t, ignore_case = true, value_parser = one_of(MarginalMethod::ALL, MarginalMethod::name))]
    method: MarginalMethod,
    /// For bethe: the width of the interval for log Z_B [default: 0.01]
    #[arg(long, value_name = "E", value_parser = parse_positive, allow_negative_numbers = true)]
    epsilon: Option<f64>,
    /// Also write the marginals as a UAI result file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    propagation: PropagationArgs,
    #[command(flatten)]
    solve: SolveArgs,
}

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Belief propagation")]
struct PropagationArgs {
    /// The share of its old value that a message keeps [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = parse_damping, allow_negative_numbers = true)]
    damping: Option<f64>,
    /// The order of the updates: the largest changes first, or back and forth [default: sweep]
    #[arg(long, ignore_case = true, value_parser = one_of(Schedule::ALL, Schedule::name))]
    schedule: Option<Schedule>,
    /// The change in messages, in natural logs, that counts as converged [default: 1e-8]
    #[arg(long, value_name = "T", value_parser = parse_positive, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Update no message more often than this [default: 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sweeps: Option<u32>,
}

fn parse_positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_finite());
    number.ok_or("expected a positive number, such as 0.01")
}

fn parse_damping(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..1.0).contains(number));
    number.ok_or("expected a number that is at least 0 and below 1, such as 0.5")
}

impl Args {
    fn options(&self) -> anyhow::Result<MarginalOptions> {
        use MarginalMethod::{Auto, BeliefPropagation, Bethe};
        let (own, default) = (&self.propagation, MarginalOptions::from(self.method));
        if self.epsilon.is_some() && self.method != Bethe {
            bail!("--epsilon is for --method bethe");
        }
        if *own != PropagationArgs::default() && !matches!(self.method, Auto | BeliefPropagation) {
            bail!("--damping, --schedule, --tolerance and --sweeps are for --method bp or auto");
        }
        let usual = default.propagation;
        let propagation = usual
            .with_schedule(own.schedule.unwrap_or(usual.schedule))
            .with_damping(own.damping.unwrap_or(usual.damping))
            .with_tolerance(own.tolerance.unwrap_or(usual.tolerance))
            .with_most_sweeps(own.sweeps.map_or(usual.most_sweeps, |sweeps| sweeps as usize));
        Ok(default
            .with_propagation(propagation)
            .with_epsilon(self.epsilon.unwrap_or(default.epsilon)))
    }
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    let (began, options) = (Instant::now(), args.options()?);
    paths::check(args.model.paths(), &args.output)?;
    let (model, samples, session) = args.model.start(&args.solve, began)?;
    let (mut answers, mut printed) = (Vec::new(), Ok(()));
    for (index, evidence) in samples.iter().enumerate() {
        let (found, seconds) = session.solve_share(samples.len() - index, |budget| {
            nmrf::marginals(&model, evidence, &options, budget)
        });
        let found = found.map_err(advise)?;
        printed = printed.and_then(|()| {
            if args.solve.json {
                json::write_line(out, Answer::new(&model, &found), seconds)?;
            } else {
                text::sample(out, index, samples.len())?;
                report::describe(out, &model, evidence, &found, options.epsilon)?;
                text::times(out, seconds)?;
            }
            out.flush()
        });
        answers.extend(found.posterior.marginals.filter(|_| args.output.is_some()));
    }
    match &args.output {
        Some(path) if answers.len() < samples.len() => note(format_args!(
            "note: {} is not written, as the evidence is impossible",
            path.display()
        )),
        Some(path) => ctrl_c::write_file(path, |file| nmrf::io::write_mar(file, &answers))?,
        None => {}
    }
    Ok(printed?)
}

fn advise(error: MarginalError) -> anyhow::Error {
    match error {
        MarginalError::Junction(JunctionError::TooWide { bytes: Some(_) }) => {
            anyhow!("{error}; raise --memory-limit, or use --method bp for an estimate")
        }
        MarginalError::Junction(_) => anyhow!("{error}; --method bp gives an estimate"),
        _ => error.into(),
    }
}

#[derive(Serialize)]
struct Answer<'a> {
    status: &'static str,
    method: &'static str,
    log_z: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    log_z_bethe: Option<[f64; 2]>,
    #[serde(flatten)]
    propagation: Option<Propagation>,
    marginals: Option<Vec<&'a [f64]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<Option<serde_json::Map<String, serde_json::Value>>>,
}

#[derive(Serialize)]
struct Propagation {
    converged: bool,
    residual: f64,
    updates: u64,
}

impl<'a> Answer<'a> {
    fn new(model: &Model, found: &'a Inference) -> Self {
        let (propagation, log_z_bethe) = match found.accuracy {
            Accuracy::Exact => (None, None),
            Accuracy::BeliefPropagation { convergence, .. } => {
                let Convergence { converged, residual, updates, .. } = convergence;
                (Some(Propagation { converged, residual, updates }), None)
            }
            Accuracy::Bethe { interval } => (None, Some(interval)),
        };
        let marginals = found.posterior.marginals.as_ref();
        let named = |(variable, own): (usize, &[f64])| {
            let states =
                own.iter().enumerate().map(|(state, &p)| (model.state_label(variable, state), p));
            (model.variable_label(variable), states.collect())
        };
        Self {
            status: status(found),
            method: found.method().name(),
            log_z: found.posterior.log_z,
            log_z_bethe,
            propagation,
            marginals: marginals.map(|own| own.iter().collect()),
            states: model
                .has_names()
                .then(|| marginals.map(|own| own.iter().enumerate().map(named).collect())),
        }
    }
}

fn status(found: &Inference) -> &'static str {
    match found.posterior.marginals {
        None => "infeasible",
        Some(_) if found.is_exact() => "exact",
        Some(_) => "approximate",
    }
}
