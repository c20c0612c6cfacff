//! The driver on knapsacks, against enumeration.

use std::num::NonZeroUsize;

use nmrf_core::{Budget, Goal, Meter, Stopped, Weight};
use nmrf_search::{Evaluation, Problem, Search};
use nmrf_testkit::Rng;

#[derive(Clone)]
struct Knapsack {
    /// Size and worth.
    items: Vec<(Weight, Weight)>,
    capacity: Weight,
    packed: Vec<bool>,
    node_work: usize,
}

impl Knapsack {
    fn random(seed: u64, node_work: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let items = (0..rng.usize(0..=12)).map(|_| (rng.i64(0..9), rng.i64(0..6))).collect();
        Self { items, capacity: rng.i64(-1..30), packed: Vec::new(), node_work }
    }

    fn worth(&self, packed: &[bool]) -> Option<Weight> {
        let chosen = self.items.iter().zip(packed).filter(|(_, packed)| **packed);
        let (size, worth) =
            chosen.fold((0, 0), |total, (item, _)| (total.0 + item.0, total.1 + item.1));
        (size <= self.capacity).then_some(worth)
    }

    fn optimum(&self) -> Option<Weight> {
        let subsets =
            nmrf_testkit::models::assignments(&vec![2; self.items.len()]).collect::<Vec<_>>();
        subsets
            .iter()
            .filter_map(|set| self.worth(&set.iter().map(|&bit| bit == 1).collect::<Vec<_>>()))
            .max()
    }
}

impl Problem for Knapsack {
    type Decision = bool;
    type Solution = Vec<bool>;

    fn push(&mut self, pack: bool) {
        self.packed.push(pack);
    }

    fn pop(&mut self) {
        self.packed.pop().unwrap();
    }

    fn evaluate(&mut self, _: Weight, meter: &mut Meter<'_>) -> Result<Evaluation<Self>, Stopped> {
        let rest = &self.items[self.packed.len()..];
        meter.count(self.node_work);
        Ok(match self.worth(&self.packed) {
            None => Evaluation::Pruned,
            Some(worth) if rest.is_empty() => Evaluation::Solved(self.packed.clone(), worth),
            Some(worth) => {
                let bound = worth + rest.iter().map(|item| item.1).sum::<Weight>();
                Evaluation::Open { bound, children: [false, true], found: None }
            }
        })
    }
}

/// Runs in instalments of `work` ticks, and checks the bracket after each.
fn check(problem: Knapsack, budget: &Budget, work: u64) {
    let optimum = problem.optimum();
    let mut search = Search::new(problem.clone(), Goal::exact(-1), 1000);
    let mut meter = budget.meter();
    while !search.is_finished() {
        meter.limited(work, |meter| {
            search.run(meter, &|value, bound| assert!(value <= optimum && optimum <= Some(bound)))
        });
        assert!(optimum <= Some(search.bracket().bound));
    }
    let bracket = search.into_bracket();
    assert_eq!((bracket.value(), bracket.bound), (optimum, optimum.unwrap_or(-1)));
    assert_eq!(bracket.best.and_then(|(packed, _)| problem.worth(&packed)), optimum);
}

#[test]
fn finds_the_optimum_in_one_run_or_in_many() {
    for seed in 0..300 {
        for work in [u64::MAX, 7] {
            check(Knapsack::random(seed, 1), &Budget::default(), work);
        }
    }
}

#[test]
fn goes_depth_first_without_memory() {
    (0..100).for_each(|seed| {
        check(Knapsack::random(seed, 1), &Budget::default().with_memory_limit(0), u64::MAX)
    });
}

#[test]
fn threads_agree_with_enumeration() {
    let budget = Budget::default().with_threads(NonZeroUsize::new(3).unwrap());
    for seed in 0..60 {
        check(
            Knapsack::random(seed, 1 << 18),
            &budget,
            if seed % 2 == 0 { u64::MAX } else { 1 << 24 },
        );
    }
}
