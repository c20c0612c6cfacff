//! Berge recognition, decompositions and maximal cliques.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use criterion::{Criterion, criterion_group, criterion_main};
use nmrf::Budget;
use nmrf::graph::{ModuleTree, atoms, count_maximal_cliques, polynomial, recognize};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{PerfectClass, preferential_attachment, random_graph};

fn perfect(criterion: &mut Criterion) {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
    let mut group = criterion.benchmark_group("perfect");
    for class in PerfectClass::ALL {
        let graph = class.sample(rng, 300);
        group.bench_function(format!("{class:?}"), |bencher| {
            bencher.iter(|| recognize(&graph, &budget))
        });
    }
    let graph = PerfectClass::LineOfBipartite.sample(rng, 20);
    group.bench_function("polynomial", |bencher| {
        bencher.iter(|| polynomial::recognize(&graph, &budget))
    });
}

fn decompose(criterion: &mut Criterion) {
    let (graph, budget) =
        (PerfectClass::Composite.sample(&mut Rng::with_seed(1), 500), Budget::default());
    let mut group = criterion.benchmark_group("decompose");
    group.bench_function("modules", |bencher| bencher.iter(|| ModuleTree::new(&graph, &budget)));
    group.bench_function("atoms", |bencher| bencher.iter(|| atoms(&graph, &budget)));
}

fn cliques(criterion: &mut Criterion) {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
    let mut group = criterion.benchmark_group("cliques");
    for (name, graph) in [
        ("dense", random_graph(rng, 150, 0.5)),
        ("sparse", preferential_attachment(rng, 50_000, 5)),
    ] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| count_maximal_cliques(&graph, &budget))
        });
    }
}

criterion_group!(benches, perfect, decompose, cliques);
criterion_main!(benches);
