//! Awkward shapes take linear time.

use nmrf_core::{Budget, Evidence, Meter, Model, Network};
use nmrf_reduce::{Lift, MiniBuckets, Planner, eliminate, propagate_zeros, simplify};
use nmrf_testkit::Rng;
use nmrf_testkit::awkward::{Family, WITH_HUBS, add_clause, long_clause};
use nmrf_testkit::families::{add_dense, blank};
use nmrf_testkit::models::best_score;

fn network(model: &Model) -> Network {
    Network::from_model(model, &Evidence::new()).0
}

/// Checks that eight times the variables take `task` at most nine times the ticks.
fn assert_linear(name: &str, family: Family, task: impl Fn(Network, &mut Meter<'_>)) {
    let [small, large] = [500, 4000].map(|variables| {
        let budget = Budget::default();
        let mut meter = budget.meter();
        task(network(&family(&mut Rng::with_seed(1), variables)), &mut meter);
        meter.work()
    });
    assert!(0 < small && large <= 9 * small, "{name}: {small} ticks, and then {large}");
}

#[test]
fn hubs_are_planned_and_eliminated_in_linear_time() {
    for (name, family) in WITH_HUBS {
        assert_linear(name, family, |network, meter| {
            let mut planner = Planner::default();
            for _ in 0..4 {
                assert!(planner.advance(&network, f64::INFINITY, meter));
            }
            let plan = planner.best().unwrap();
            assert!(plan.work <= 243.0 * network.variable_count() as f64, "{name}");
            let buckets = MiniBuckets::new(&network, &plan.order, usize::MAX, meter).unwrap();
            let mut lift = Lift::default();
            let rest = eliminate(network.clone(), &plan.order, &mut lift, meter);
            assert_eq!(network.score(&lift.apply(Vec::new())), rest.constant, "{name}");
            assert_eq!(buckets.bound, rest.constant, "{name}");
        });
    }
}

#[test]
fn a_crowded_bucket_has_the_best_score() {
    for seed in 0..50 {
        let mut rng = Rng::with_seed(seed);
        let mut model = blank((0..5).map(|_| rng.usize(1..4)));
        let mut others = [1, 2, 3, 4];
        for _ in 0..60 {
            rng.shuffle(&mut others);
            let mut scope = [&[0], &others[..rng.usize(1..3)]].concat();
            rng.shuffle(&mut scope);
            add_dense(&mut model, &scope, |_| {
                if rng.u8(..150) == 0 { f64::NEG_INFINITY } else { f64::from(rng.i8(..)) }
            });
        }
        let (network, quantization) = Network::from_model(&model, &Evidence::new());
        let rest = eliminate(
            network,
            &[0, 1, 2, 3, 4],
            &mut Lift::default(),
            &mut Budget::default().meter(),
        );
        let found = (!nmrf_core::is_forbidden(rest.constant))
            .then(|| quantization.scale().to_f64(rest.constant));
        assert_eq!(found, best_score(&model, &Evidence::new()), "seed {seed}");
    }
}

#[test]
fn hubs_and_long_clauses_are_simplified_in_linear_time() {
    for (name, family) in WITH_HUBS.into_iter().chain([("clause", long_clause as Family)]) {
        assert_linear(name, family, |network, meter| _ = simplify(network, meter));
    }
}

#[test]
fn a_clause_beside_a_chain_of_implications_is_propagated_in_linear_time() {
    // The last variable is 0, and so is each one before a 0. That leaves the clause only the first.
    let chain: Family = |_, variables| {
        let mut model = blank(vec![2; variables]);
        add_clause(&mut model, &Vec::from_iter(0..variables), f64::INFINITY);
        let forbid =
            |index: usize| move |at: usize| if at == index { f64::NEG_INFINITY } else { 0.0 };
        for variable in 2..variables {
            add_dense(&mut model, &[variable - 1, variable], forbid(2));
        }
        add_dense(&mut model, &[variables - 1], forbid(1));
        model
    };
    assert_linear("chain", chain, |mut network, meter| {
        propagate_zeros(&mut network, meter).unwrap();
        assert_eq!((network.choices(), network.best_state(0)), (0, 1));
    });
}

#[test]
fn a_clause_that_is_satisfied_goes() {
    let mut network = network(&long_clause(&mut Rng::with_seed(1), 40));
    network.fix(7, 1);
    assert_eq!(nmrf_reduce::restrict(network, &mut Lift::default(), None).graph.factor_count(), 0);
}

#[test]
fn mini_buckets_refuse_a_table_that_they_cannot_list() {
    let network = network(&long_clause(&mut Rng::with_seed(1), 40));
    let order = Vec::from_iter(0..40);
    assert!(MiniBuckets::new(&network, &order, 16, &mut Budget::default().meter()).is_err());
}
