//! How the scheduler shares work and memory, among engines whose progress is scripted.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use nmrf_core::{Bracket, Budget, Goal, Meter, Route, StageStatistics, Weight};
use nmrf_search::{
    Bid, Division, Engine, Findings, Listener, Outlook, Parts, Role, Row, Scheduler, Total,
};

const OPTIMUM: Weight = 100;
const STEP: usize = 1 << 10;

/// Finds the optimum at once. Its bound falls evenly with each doubling of its work, and meets the optimum after `needed` ticks.
struct Scripted {
    needed: f64,
    shows_progress: bool,
    spent: f64,
}

impl Scripted {
    fn boxed(needed: f64, shows_progress: bool) -> Box<dyn Engine> {
        Box::new(Self { needed, shows_progress, spent: 1.0 })
    }

    fn bound(&self) -> Weight {
        let spent = if self.shows_progress || self.spent >= self.needed { self.spent } else { 1.0 };
        OPTIMUM + (1000.0 * (self.needed / spent).log2()).max(0.0).ceil() as Weight
    }
}

impl Engine for Scripted {
    fn advance(&mut self, findings: &mut Findings, meter: &mut Meter, _: &Listener) -> bool {
        findings.offer(OPTIMUM, || vec![1]);
        while self.spent < self.needed && meter.tick(STEP).is_ok() {
            self.spent += STEP as f64;
        }
        findings.tighten(self.bound());
        true
    }

    fn outlook(&self) -> Outlook {
        Outlook { bound: Some(self.bound()), ..Outlook::default() }
    }
}

/// Lets the engines take turns until one has a proof.
fn race(engines: Vec<(&'static str, Bid, Box<dyn Engine>)>, budget: &Budget) -> Route {
    let mut scheduler = Scheduler::default();
    for (name, bid, engine) in engines {
        let row = Row { name, stage: None, role: Role::Search, proves: false };
        scheduler.seat(row, bid, |_, _, _| Ok(engine));
    }
    let mut meter = budget.meter();
    let mut findings = Findings::new(Goal::exact(0), Weight::MAX);
    scheduler.advance(&mut findings, &mut meter, &|_, _| {});
    assert_eq!((findings.bracket.value(), findings.bracket.bound), (Some(OPTIMUM), OPTIMUM));
    drop(scheduler);
    assert_eq!(meter.room(), budget.memory(), "all memory is given back");
    meter.take_route()
}

fn row<'a>(route: &'a Route, name: &str) -> &'a StageStatistics {
    route.statistics().iter().find(|row| row.name == name).unwrap()
}

fn bid(share: f64) -> Bid {
    Bid::new(share, 1 << 12, 0)
}

#[test]
fn progress_overrules_a_wrong_first_share() {
    let favourite = ("favourite", bid(1.0), Scripted::boxed(1e40, true));
    let outsider = ("outsider", bid(1.0 / 32.0), Scripted::boxed(1e8, true));
    let route = race(vec![favourite, outsider], &Budget::default());
    assert!(row(&route, "favourite").work < row(&route, "outsider").work / 2, "{route:?}");
}

#[test]
fn an_engine_that_shows_no_progress_is_not_shut_out() {
    let steady = ("steady", bid(1.0), Scripted::boxed(1e11, true));
    let leaping = ("leaping", bid(1.0), Scripted::boxed(1e7, false));
    let route = race(vec![steady, leaping], &Budget::default());
    assert!(row(&route, "steady").work < 32 * row(&route, "leaping").work, "{route:?}");
}

#[test]
fn engines_share_one_account_of_memory() {
    let engine =
        |name, needed| (name, Bid::new(1.0, 1 << 12, 6 << 20), Scripted::boxed(needed, true));
    let budget = Budget::default().with_memory_limit(10 << 20);
    let route = race(vec![engine("first", 1e6), engine("second", 1e4)], &budget);
    let second = row(&route, "second");
    assert_eq!((second.work, second.declined.as_deref()), (0, Some("it does not fit in memory")));
}

/// Parts that need these ticks.
struct Script {
    needs: Vec<f64>,
    starts: AtomicUsize,
}

impl Division for Script {
    fn start(&self, part: usize, _: &Goal, _: &mut Findings, _: &mut Meter) -> Box<dyn Engine> {
        self.starts.fetch_add(1, Ordering::Relaxed);
        Scripted::boxed(self.needs[part], true)
    }

    fn join(&self, solutions: &[&[usize]]) -> Vec<usize> {
        solutions.concat()
    }
}

fn parts(needs: &[f64]) -> Parts<Script> {
    let script = Script { needs: needs.to_vec(), starts: AtomicUsize::new(0) };
    Parts::new(script, Total::Sum(7), vec![Bracket::bounded(1 << 40); needs.len()])
}

#[test]
fn parts_are_resumed_and_not_started_again() {
    for threads in [1, 2] {
        let needs = [3e7; 12];
        let mut parts = parts(&needs);
        let budget = Budget::default().with_threads(NonZeroUsize::new(threads).unwrap());
        let (mut meter, mut findings) =
            (budget.meter(), Findings::new(Goal::exact(0), Weight::MAX));
        while meter.turn(1 << 20, |meter| parts.advance(&mut findings, meter, &|_, _| {})) {}
        assert_eq!(findings.bracket.best, Some((vec![1; 12], 7 + 12 * OPTIMUM)));
        assert!(findings.is_settled());
        assert_eq!(parts.division().starts.load(Ordering::Relaxed), 12);
        assert!((meter.work() as f64) < 1.01 * needs.iter().sum::<f64>());
    }
}

#[test]
fn a_hard_part_does_not_starve_those_behind_it() {
    let mut parts = parts(&[1e30, 2e7, 2e7]);
    let budget = Budget::default().with_tick_limit(1 << 27);
    let mut findings = Findings::new(Goal::exact(0), Weight::MAX);
    assert!(parts.advance(&mut findings, &mut budget.meter(), &|_, _| {}));
    let is_closed = parts.brackets().map(|bracket| bracket.bound == OPTIMUM);
    assert_eq!(Vec::from_iter(is_closed), [false, true, true]);
    assert_eq!(findings.bracket.value(), Some(7 + 3 * OPTIMUM));
}
