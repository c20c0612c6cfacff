//! Exact marginals, belief propagation and the Bethe optimum.

use anyhow::{Context, ensure};
use nmrf::message::sum_product;
use nmrf::{Accuracy, BeliefOptions, MarginalMethod, MarginalOptions, Marginals, Schedule};
use nmrf_testkit::families::{bayesian_network, grid_edges, rings, side_chains, spin_glass};
use nmrf_testkit::marginals::ferromagnet;
use nmrf_testkit::tractable::tree_model;

use crate::input::{Query, large, small};
use crate::peers::Answer;
use crate::run::Run;
use crate::table::{BLANK, Row, figure};

/// Published marginals have six digits.
const PUBLISHED_TOLERANCE: f64 = 1e-5;

pub fn exact(run: &mut Run) -> anyhow::Result<()> {
    let inputs = [
        small("Bayesian network", |rng| bayesian_network(rng, 300, 12)),
        large("Bayesian network, long", |rng| bayesian_network(rng, 2000, 12)),
        large("Bayesian network, narrow", |rng| bayesian_network(rng, 200_000, 3)),
        small("Spin glass, 16 x 16", |rng| spin_glass(rng, 256, grid_edges(16), 0.5)),
        large("Spin glass, 20 x 20", |rng| spin_glass(rng, 400, grid_edges(20), 0.5)),
        large("Tree", |rng| tree_model(rng, 1_000_000, 4)),
    ];
    run.each(inputs, |query @ Query { model, evidence, .. }, limits| {
        let (found, seconds) = limits
            .time(|budget| nmrf::marginals(model, evidence, &MarginalMethod::Exact.into(), budget));
        let posterior = found.ok().map(|found| found.posterior);
        let marginals = posterior.as_ref().and_then(|own| own.marginals.as_ref());
        let error = marginals.zip(published(query)?).map(|(own, other)| own.distance(&other));
        ensure!(
            error.is_none_or(|own| own < PUBLISHED_TOLERANCE),
            "the published marginals differ"
        );
        let probabilities = marginals.iter().flat_map(|own| own.iter().flatten().copied());
        let answer = Answer::new(probabilities, posterior.is_some(), seconds);
        let log_z = posterior.map_or(BLANK.to_owned(), |own| {
            format!("{:.4}", own.log_z).replace("-0.0000", "0.0000")
        });
        let mut row = Row::default().number("log Z", log_z);
        if query.path.is_some() {
            row = row.number(
                "From published",
                error.map_or(BLANK.to_owned(), |own| format!("{own:.1e}")),
            );
        }
        Ok((row, Some(answer)))
    })
}

/// The marginals in the `.MAR` file beside the model's evidence.
fn published(query: &Query) -> anyhow::Result<Option<Marginals>> {
    let path = query
        .path
        .as_ref()
        .and_then(nmrf::io::evidence_beside)
        .map(|own| own.with_extension("MAR"));
    let Some(path) = path.filter(|own| own.is_file()) else { return Ok(None) };
    let text = std::fs::read_to_string(&path)?;
    let (mut words, mut marginals) =
        (text.split_whitespace().skip(2), Marginals::zeros(query.model.domains()));
    for variable in 0..query.model.variable_count() {
        words.next();
        for probability in &mut marginals[variable] {
            let number = words.next().and_then(|word| word.parse().ok());
            *probability =
                number.with_context(|| format!("{} lacks a probability", path.display()))?;
        }
    }
    Ok(Some(marginals))
}

pub fn propagation(run: &mut Run) -> anyhow::Result<()> {
    let inputs = [
        large("Binary grid, random couplings", |rng| {
            ferromagnet(rng, (1_000_000, grid_edges(1000)), [1.5, 1.0, 0.5])
        }),
        small("Binary image, small", |rng| rings(rng, 200, 2, 1.0)),
        large("Binary image, large", |rng| rings(rng, 1000, 2, 1.0)),
        large("Image of 8 labels", |rng| rings(rng, 200, 8, 1.0)),
        small("Side chains of up to 81 states", |rng| side_chains(rng, 300, 81)),
    ];
    run.each(inputs, |Query { model, evidence, .. }, limits| {
        let mut row = Row::default();
        for (schedule, name) in [(Schedule::Sweep, "`sweep`"), (Schedule::Residual, "`residual`")] {
            let options = BeliefOptions::default().with_schedule(schedule);
            let (found, seconds) =
                limits.time(|budget| sum_product(model, evidence, &options, budget));
            let found = found?;
            let time = Answer::new([], found.convergence.converged, seconds).cell();
            let rate = figure(found.convergence.updates as f64 / seconds / 1e6);
            row = row.number(&format!("{name} (s)"), time).number(&format!("{name} (M/s)"), rate);
        }
        Ok((row, None))
    })
}

pub fn bethe(run: &mut Run) -> anyhow::Result<()> {
    let two_phases = [2.5, 0.1, 0.5];
    let inputs = [
        small("Two phases, 8 x 8", |rng| ferromagnet(rng, (64, grid_edges(8)), two_phases)),
        large("Two phases, 15 x 15", |rng| ferromagnet(rng, (225, grid_edges(15)), two_phases)),
        large("Two phases, 30 x 30", |rng| ferromagnet(rng, (900, grid_edges(30)), two_phases)),
        large("Binary image, 200 x 200", |rng| rings(rng, 200, 2, 1.0)),
    ];
    run.each(inputs, |Query { model, evidence, .. }, limits| {
        let (mut row, mut best) = (Row::default(), BLANK.to_owned());
        for epsilon in [1.0, 0.1, 0.01, 0.001] {
            let options = MarginalOptions::from(MarginalMethod::Bethe).with_epsilon(epsilon);
            let (found, seconds) =
                limits.time(|budget| nmrf::marginals(model, evidence, &options, budget));
            let mut cell = "refused".to_owned();
            if let Ok(Accuracy::Bethe { interval: [low, high] }) = found.map(|own| own.accuracy) {
                (cell, best) =
                    (Answer::new([], high - low <= epsilon, seconds).cell(), format!("{low:.4}"));
            }
            row = row.number(&format!("To {epsilon} (s)"), cell);
        }
        Ok((row.number("log Z_B", best), None))
    })
}
