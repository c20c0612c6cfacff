use nmrf_core::{Budget, Goal, Number, Weights};
use nmrf_graph::families;
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{PerfectClass, heaviest_stable_weight, is_stable, shuffled};

fn random_weights(rng: &mut Rng, order: usize) -> Vec<i64> {
    let most = [1, 4, 1000][rng.usize(..3)];
    (0..order)
        .map(|_| if rng.u8(..16) == 0 { -rng.i64(0..2) } else { rng.i64(1..=most) << 36 })
        .collect()
}

#[test]
fn every_class_and_its_complement_agrees_with_enumeration() {
    for seed in 0..2400 {
        let rng = &mut Rng::with_seed(seed);
        let order = rng.usize(..17);
        let graph = PerfectClass::ALL[seed as usize % 8].sample(rng, order);
        let graph = if rng.bool() { graph.complement() } else { graph };
        let weights = random_weights(rng, graph.vertex_count());
        let budget = Budget::default();
        let found = nmrf_mwss::solver::solve_perfect(
            &graph,
            &weights,
            Goal::exact(-1),
            &mut budget.meter(),
        );
        let (bound, (set, value)) = found.map(|own| (own.bound, own.best.unwrap())).unwrap();
        assert!(is_stable(&graph, &set), "seed {seed}");
        assert_eq!([value, bound], [heaviest_stable_weight(&graph, &weights); 2], "seed {seed}");
    }
}

#[test]
fn large_perfect_graphs_are_proved_with_little_work() {
    for seed in 0..64 {
        let rng = &mut Rng::with_seed(seed);
        let graph = PerfectClass::ALL[seed as usize % 8].sample(rng, 150);
        let graph = if rng.bool() { graph.complement() } else { graph };
        let weights = random_weights(rng, graph.vertex_count());
        let found = Budget::default().meter().limited(1 << 28, |meter| {
            nmrf_mwss::solver::solve_perfect(&graph, &weights, Goal::exact(-1), meter).unwrap()
        });
        assert_eq!(found.value(), Some(found.bound), "seed {seed}");
        assert!(is_stable(&graph, &found.best.unwrap().0), "seed {seed}");
    }
}

#[test]
fn the_default_method_finds_the_matching_in_a_rooks_graph() {
    let rng = &mut Rng::with_seed(1);
    let graph = shuffled(rng, &families::rook(30, 30));
    let weights = Weights::from_integers((0..900).map(|_| rng.i64(1..1000)).collect()).unwrap();
    let outcome =
        nmrf_mwss::stable_set(&graph, &weights, &Default::default(), &Budget::default()).unwrap();
    assert_eq!((outcome.solution().unwrap().len(), outcome.value()), (30, outcome.bound()));
    assert!(matches!(outcome.value(), Some(Number::Integer(27_000..))));
}
