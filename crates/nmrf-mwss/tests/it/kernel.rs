use nmrf_core::Budget;
use nmrf_graph::{Graph, families};
use nmrf_mwss::{Kernel, Rule};
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{
    heaviest_stable_weight, is_stable, random_geometric, random_graph, stable_sets,
};

fn kernel(graph: &Graph, weights: &[i64], rules: &[Rule]) -> Kernel {
    Kernel::new(graph, weights, rules, &mut Budget::default().meter())
}

/// Checks the optimum and the lift of every set, and says whether the rules did anything.
fn check(seed: u64, rules: &[Rule]) -> bool {
    let rng = &mut Rng::with_seed(seed);
    let (order, density) = (rng.usize(..=12), 0.1 + rng.f64() * 0.6);
    let (graph, most) = (random_graph(rng, order, density), [1, 3, 100][seed as usize % 3]);
    let weights: Vec<i64> = (0..order)
        .map(|_| if rng.u8(..8) == 0 { rng.i64(-1..=0) } else { rng.i64(1..=most) })
        .collect();
    let kernel = kernel(&graph, &weights, rules);
    assert_eq!(
        kernel.offset() + heaviest_stable_weight(kernel.graph(), kernel.weights()),
        heaviest_stable_weight(&graph, &weights),
        "{rules:?}, seed {seed}"
    );
    let weight = |set: &[usize], weights: &[i64]| set.iter().map(|&at| weights[at]).sum::<i64>();
    for set in stable_sets(kernel.graph()) {
        let lifted = kernel.lift(set.iter().copied());
        assert!(is_stable(&graph, &lifted) && lifted.is_sorted(), "{rules:?}, seed {seed}");
        assert_eq!(weight(&lifted, &weights), kernel.offset() + weight(&set, kernel.weights()));
    }
    kernel.weights().len() < weights.iter().filter(|&&weight| weight > 0).count()
}

#[test]
fn each_rule_alone_keeps_the_optimum_and_lifts_every_set() {
    for &rule in Rule::ALL {
        let applied = (0..600).filter(|&seed| check(seed, &[rule])).count();
        assert!(applied >= 40, "{rule:?} applied only {applied} times");
    }
}

#[test]
fn so_does_any_mixture_of_rules() {
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        check(seed, &Vec::from_iter(Rule::ALL.iter().copied().filter(|_| rng.bool())));
    }
}

#[test]
fn a_fold_lifts_to_both_ends_of_a_path() {
    let kernel = kernel(&families::path(3), &[3, 4, 3], &[Rule::DegreeTwo]);
    assert_eq!((kernel.offset(), kernel.weights()), (4, &[2][..]));
    assert_eq!((kernel.lift([0]), kernel.lift([])), (vec![0, 2], vec![1]));
}

#[test]
fn a_large_graph_is_lifted_in_its_own_numbering() {
    let rng = &mut Rng::with_seed(1);
    let graph = random_geometric(rng, 70_000, 4.0);
    let weights: Vec<i64> = (0..70_000).map(|_| rng.i64(1..=200)).collect();
    let kernel = kernel(&graph, &weights, Rule::ALL);
    let set = kernel.lift([]);
    assert!(kernel.weights().len() < 700);
    assert!(set.iter().all(|&v| graph.neighbors(v).all(|u| set.binary_search(&u).is_err())));
    assert_eq!(set.iter().map(|&vertex| weights[vertex]).sum::<i64>(), kernel.offset());
}
