//! Tests soundness itself: whatever steps the checker accepts, its bound is at least the optimum.
//!
//! Damaging a solver's proofs seldom finds a forgery, as one needs steps that no solver writes. So this
//! invents them, on models small enough to enumerate. It is a unit test because inventing steps that
//! get accepted needs a look at the checker's problem.
//!
//! `NMRF_SOUNDNESS_SEQUENCES` sets how many sequences are tried, and `NMRF_SOUNDNESS_SEED` the first one.

mod blocks;
mod lines;
mod models;
mod trial;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use nmrf_core::Step;

use trial::Trial;

const SEQUENCES: u64 = 10_000;

/// Each block, and the steps that may stand in it.
const GRAMMAR: [(&str, &str); 8] = [
    ("proof", "shift drop apply merge eliminate dominated restrict split buckets graph search"),
    ("part", "shift drop apply merge eliminate dominated restrict split buckets graph search"),
    ("split", "part"),
    ("buckets", "bucket"),
    ("graph", "exchange clique"),
    ("search", "arcs cuts"),
    ("arcs", "shift drop branch back"),
    ("cuts", "marginal shift clique cycle bound fix score branch back"),
];

/// How often each thing that the test is after has happened.
#[derive(Debug, Default)]
struct Coverage(BTreeMap<String, u64>);

impl Coverage {
    fn note(&mut self, event: String) {
        *self.0.entry(event).or_default() += 1;
    }

    fn require(&self, event: &str, least: u64) {
        let count = self.0.get(event).copied().unwrap_or(0);
        assert!(count >= least, "only {count} of `{event}`: {self:#?}");
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

#[test]
fn no_sequence_of_steps_shows_a_false_bound() {
    let first = setting("NMRF_SOUNDNESS_SEED", 0);
    let count = setting("NMRF_SOUNDNESS_SEQUENCES", SEQUENCES);
    let mut coverage = Coverage::default();
    for seed in first..first + count {
        let mut rng = Rng::with_seed(seed);
        let (model, evidence) = models::random_model(&mut rng);
        let mut trial = Trial::new(&model, &evidence, rng, &mut coverage);
        if catch_unwind(AssertUnwindSafe(|| trial.run())).is_err() {
            panic!("seed {seed}\n{trial}");
        }
    }
    println!("{coverage:#?}");
    if count < SEQUENCES {
        return;
    }

    // Steps that are always refused, or that never show anything, would prove nothing.
    for (block, steps) in GRAMMAR {
        for step in steps.split(' ') {
            if block != "part" {
                coverage.require(&format!("{step} in {block}"), count / 50);
            }
            if block != "proof" {
                coverage.require(&format!("{step} in {block} of a part"), count / 200);
            }
        }
    }
    for step in "shift eliminate restrict buckets exchange clique bound score".split(' ') {
        coverage.require(&format!("{step} lowers the bound"), count / 2000);
    }
    for event in ["a refusal", "a bound that falls to the optimum", "optimal", "infeasible"] {
        coverage.require(event, count / 20);
    }
}

#[test]
fn the_grammar_has_every_step() {
    for &step in Step::ALL {
        let mut listed = GRAMMAR.iter().flat_map(|(_, steps)| steps.split(' '));
        assert!(step == Step::End || listed.any(|word| word == step.keyword()), "{step:?}");
    }
}
