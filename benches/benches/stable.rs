//! Kernels, stable sets, cliques and colourings.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use criterion::{Criterion, criterion_group, criterion_main};
use nmrf::mwss::{Kernel, Options, Rule, clique, color, stable_set};
use nmrf::{Budget, Weights};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{PerfectClass, preferential_attachment, random_geometric, random_graph};

fn weights(rng: &mut Rng, count: usize) -> Weights {
    Weights::from_integers((0..count).map(|_| rng.i64(1..=200)).collect()).expect("a small total")
}

fn stable(criterion: &mut Criterion) {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
    let mut group = criterion.benchmark_group("stable");
    for (name, graph) in [
        ("geometric", random_geometric(rng, 20_000, 8.0)),
        ("random", random_graph(rng, 150, 0.04)),
    ] {
        let weights = weights(rng, graph.vertex_count());
        group.bench_function(format!("kernel, {name}"), |bencher| {
            bencher.iter(|| Kernel::new(&graph, weights.fixed(), Rule::ALL, &mut budget.meter()))
        });
        group.bench_function(name, |bencher| {
            bencher.iter(|| stable_set(&graph, &weights, &Options::default(), &budget))
        });
    }
}

fn cliques(criterion: &mut Criterion) {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
    let mut group = criterion.benchmark_group("clique");
    for (name, graph) in [
        ("dense", random_graph(rng, 150, 0.7)),
        ("sparse", preferential_attachment(rng, 50_000, 5)),
    ] {
        let order = graph.vertex_count();
        for (kind, weights) in [("plain", Weights::ones(order)), ("weighted", weights(rng, order))]
        {
            group.bench_function(format!("{name}, {kind}"), |bencher| {
                bencher.iter(|| clique(&graph, &weights, &budget))
            });
        }
    }
}

fn colorings(criterion: &mut Criterion) {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
    let mut group = criterion.benchmark_group("color");
    for (name, graph) in [
        ("perfect", PerfectClass::Composite.sample(rng, 200)),
        ("random", random_graph(rng, 45, 0.5)),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| color(&graph, &budget)));
    }
}

criterion_group!(benches, stable, cliques, colorings);
criterion_main!(benches);
