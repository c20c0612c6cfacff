//! Exact marginals, belief propagation and the Bethe optimum.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use criterion::{Criterion, criterion_group, criterion_main};
use nmrf::{Budget, Evidence, MarginalMethod, MarginalOptions};
use nmrf_testkit::Rng;
use nmrf_testkit::families::{self, grid_edges};
use nmrf_testkit::marginals::ferromagnet;

fn marginals(criterion: &mut Criterion) {
    let rng = &mut Rng::with_seed(1);
    let [exact, propagation, bethe] =
        [MarginalMethod::Exact, MarginalMethod::BeliefPropagation, MarginalMethod::Bethe]
            .map(|method| MarginalOptions::from(method).with_epsilon(0.1));
    let cases = [
        ("exact/Bayesian network", exact, families::bayesian_network(rng, 500, 10)),
        ("exact/spin glass", exact, families::spin_glass(rng, 196, grid_edges(14), 0.5)),
        ("bp/binary image", propagation, families::rings(rng, 128, 2, 1.0)),
        ("bp/image of 5 labels", propagation, families::rings(rng, 32, 5, 1.0)),
        ("bethe/two phases", bethe, ferromagnet(rng, (36, grid_edges(6)), [3.0, 0.1, 0.5])),
    ];
    let mut group = criterion.benchmark_group("marginals");
    for (name, options, model) in &cases {
        group.bench_function(*name, |bencher| {
            bencher.iter(|| nmrf::marginals(model, &Evidence::new(), options, &Budget::default()))
        });
    }
}

criterion_group!(benches, marginals);
criterion_main!(benches);
