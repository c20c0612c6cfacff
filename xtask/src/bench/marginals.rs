//! Exact marginals, belief propagation and the Bethe optimum.

use std::path::Path;

use anyhow::Context;
use nmrf::io::{ModelFormat, ModelOptions};
use nmrf::message::{BMatching, sum_product};
use nmrf::{
    Accuracy, BeliefOptions, Evidence, MarginalMethod, MarginalOptions, Marginals, Model, Schedule,
};
use nmrf_testkit::Rng;
use nmrf_testkit::families::{self, grid_edges};
use nmrf_testkit::marginals::ferromagnet;

use super::table::{Table, seconds};
use super::{Bench, Suite, timed};

pub const EXACT: Suite = Suite {
    name: "marginals",
    about: "exact marginals, against the .MAR file beside a model if there is one",
    run: exact,
};

pub const PROPAGATION: Suite = Suite {
    name: "bp",
    about: "belief propagation, with setting up and reading out",
    run: propagation,
};

pub const BETHE: Suite =
    Suite { name: "bethe", about: "the global Bethe optimum of balanced models", run: bethe };

type Generator = (&'static str, fn(&mut Rng) -> Model);

struct Input {
    name: String,
    model: Model,
    evidence: Evidence,
    published: Option<Marginals>,
}

/// Calls `run` with each model of the corpus if there is one, and otherwise each generated one.
fn for_each_input(
    bench: &Bench,
    generators: &[Generator],
    mut run: impl FnMut(Input),
) -> anyhow::Result<()> {
    let Some(files) = bench.corpus_files(|path| ModelFormat::from_path(path).is_some())? else {
        for (name, make) in generators {
            let model = make(&mut Rng::with_seed(1));
            run(Input {
                name: name.to_string(),
                model,
                evidence: Evidence::new(),
                published: None,
            });
        }
        return Ok(());
    };
    for (name, path) in files {
        let model = nmrf::io::read_model(&path, &ModelOptions::default())?;
        let (mut evidence, mut published) = (Evidence::new(), None);
        if let Some(beside) = nmrf::io::evidence_beside(&path) {
            evidence = nmrf::io::read_evidence(&beside, &model)?.swap_remove(0);
            published = read_published(&beside.with_extension("MAR"), &model)?;
        }
        run(Input { name, model, evidence, published });
    }
    Ok(())
}

fn read_published(path: &Path, model: &Model) -> anyhow::Result<Option<Marginals>> {
    let Ok(text) = std::fs::read_to_string(path) else { return Ok(None) };
    let (mut words, mut marginals) =
        (text.split_whitespace().skip(2), Marginals::zeros(model.domains()));
    for variable in 0..model.variable_count() {
        words.next();
        for probability in &mut marginals[variable] {
            *probability =
                words.next().with_context(|| format!("{} ends early", path.display()))?.parse()?;
        }
    }
    Ok(Some(marginals))
}

fn exact(bench: &Bench) -> anyhow::Result<()> {
    let generators: [Generator; 5] = [
        ("Bayesian network", |rng| families::bayesian_network(rng, 2000, 12)),
        ("long Bayesian network", |rng| families::bayesian_network(rng, 200_000, 3)),
        ("spin glass, 16 x 16", |rng| families::spin_glass(rng, 256, grid_edges(16), 0.5)),
        ("spin glass, 20 x 20", |rng| families::spin_glass(rng, 400, grid_edges(20), 0.5)),
        ("tree", |rng| nmrf_testkit::tractable::tree_model(rng, 1_000_000, 4)),
    ];
    let table = Table::new(&[
        ("input", 32),
        ("variables", 0),
        ("solve (s)", 0),
        ("log Z", 16),
        ("error", 8),
    ]);
    for_each_input(bench, &generators, |Input { name, model, evidence, published }| {
        let (found, solve) = timed(|| {
            nmrf::marginals(&model, &evidence, &MarginalMethod::Exact.into(), &bench.budget())
        });
        let found = found.map(|found| found.posterior);
        let log_z =
            found.as_ref().map_or_else(ToString::to_string, |own| format!("{:.6}", own.log_z));
        let both = found.ok().and_then(|own| own.marginals).zip(published);
        let error =
            both.map_or(String::new(), |(own, other)| format!("{:.1e}", own.distance(&other)));
        table.row(&[&name, &model.variable_count(), &seconds(solve), &log_z, &error]);
    })
}

fn propagation(bench: &Bench) -> anyhow::Result<()> {
    let generators: [Generator; 4] = [
        ("binary grid, 1,000 x 1,000", |rng| {
            ferromagnet(rng, (1_000_000, grid_edges(1000)), [1.5, 1.0, 0.5])
        }),
        ("binary image, 1,000 x 1,000", |rng| families::rings(rng, 1000, 2, 1.0)),
        ("image of 8 labels, 200 x 200", |rng| families::rings(rng, 200, 8, 1.0)),
        ("side chains", |rng| families::side_chains(rng, 300, 81)),
    ];
    let table = Table::new(&[
        ("input", 32),
        ("schedule", 0),
        ("converged", 0),
        ("updates", 12),
        ("solve (s)", 0),
        ("million/s", 0),
    ]);
    let row = |name: &str, schedule: &str, converged: bool, updates: u64, solve: f64| {
        let rate = format!("{:.1}", updates as f64 / solve / 1e6);
        table.row(&[&name, &schedule, &converged, &updates, &seconds(solve), &rate]);
    };
    for_each_input(bench, &generators, |Input { name, model, evidence, .. }| {
        for (schedule, label) in [(Schedule::Residual, "residual"), (Schedule::Sweep, "sweep")] {
            let options = BeliefOptions::default().with_schedule(schedule);
            let (found, solve) = timed(|| {
                sum_product(&model, &evidence, &options, &bench.budget()).expect("valid options")
            });
            row(&name, label, found.convergence.converged, found.convergence.updates, solve);
        }
    })?;
    for (side, degree) in [(300, 1), (300, 10)].into_iter().filter(|_| bench.corpus.is_none()) {
        let mut rng = Rng::with_seed(1);
        let edges = Vec::from_iter((0..side * side).map(|at| (at / side, at % side, rng.f64())));
        let degrees = vec![degree; side];
        let (found, solve) = timed(|| {
            BMatching::new([&degrees; 2], &edges)
                .expect("valid edges")
                .max_product(usize::MAX, &bench.budget())
        });
        let updates = (2 * edges.len() * found.iterations) as u64;
        row(&format!("{degree}-matching, {side} x {side}"), "", found.converged, updates, solve);
    }
    Ok(())
}

fn bethe(bench: &Bench) -> anyhow::Result<()> {
    let generators: [Generator; 3] = [
        ("two phases, 15 x 15", |rng| ferromagnet(rng, (225, grid_edges(15)), [2.5, 0.1, 0.5])),
        ("two phases, 30 x 30", |rng| ferromagnet(rng, (900, grid_edges(30)), [2.5, 0.1, 0.5])),
        ("binary image, 200 x 200", |rng| families::rings(rng, 200, 2, 1.0)),
    ];
    let table = Table::new(&[
        ("input", 32),
        ("epsilon", 0),
        ("solve (s)", 0),
        ("log Z_B", 16),
        ("width", 8),
    ]);
    for_each_input(bench, &generators, |Input { name, model, evidence, .. }| {
        for epsilon in [1.0, 0.1, 0.01, 0.001] {
            let options = MarginalOptions::from(MarginalMethod::Bethe).with_epsilon(epsilon);
            let (found, solve) =
                timed(|| nmrf::marginals(&model, &evidence, &options, &bench.budget()));
            let Ok(Accuracy::Bethe { interval: [low, high] }) = found.map(|own| own.accuracy)
            else {
                return table.row(&[&name, &epsilon, &seconds(solve), &"refused", &""]);
            };
            table.row(&[
                &name,
                &epsilon,
                &seconds(solve),
                &format!("{low:.6}"),
                &format!("{:.1e}", high - low),
            ]);
        }
    })
}
