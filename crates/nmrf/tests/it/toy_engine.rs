//! A new engine takes one file, such as this, and one row of the table.

use std::sync::Arc;

use nmrf::solver::{Meter, Network};
use nmrf::{Budget, Evidence, Options, Outcome, Stage, Status, Technique};
use nmrf_core::{Log, advance};
use nmrf_map::engines::{ANNEALING, CoreMethod};
use nmrf_search::{Bid, Engine, Findings, Listener, Role, Row};
use nmrf_testkit::Rng;
use nmrf_testkit::catalog::random_factors;
use nmrf_testkit::models::best_score;

/// Scores every assignment in turn.
struct Odometer {
    network: Arc<Network>,
    next: Vec<usize>,
}

impl Engine for Odometer {
    fn advance(
        &mut self,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
        _: &Listener<'_>,
    ) -> bool {
        while meter.tick(self.network.work()).is_ok() {
            findings.offer(self.network.score(&self.next), || self.next.clone());
            if !advance(&mut self.next, |variable| self.network.domains()[variable]) {
                findings.tighten(findings.goal.cutoff());
                return false;
            }
        }
        true
    }
}

const ODOMETER: CoreMethod = CoreMethod {
    row: Row {
        name: "odometer",
        stage: Some(Stage::Enumeration),
        role: Role::Steady,
        proves: false,
    },
    bid: |core, _| Ok(Bid::new(1.0, core.pass, 0)),
    start: |core, _, _, _| {
        let next = vec![0; core.network.variable_count()];
        Ok(Box::new(Odometer { network: Arc::clone(&core.network), next }))
    },
};

/// Solves a frustrated model with `table` in place of the default engines. Also returns the optimum.
fn solve(table: &'static [CoreMethod], is_logged: bool) -> (Outcome<Vec<usize>>, Log, f64) {
    let model = random_factors(&mut Rng::with_seed(3), 8, 3, 60, 2);
    let (network, quantization) = Network::from_model(&model, &Evidence::new());
    let options = Options::default().without(Technique::DynamicProgramming);
    let mut pipeline = nmrf::solver::pipeline(&options);
    pipeline.methods = table;
    let budget = Budget::default();
    let mut meter = budget.meter().logged(is_logged);
    let (found, log) = meter.apart(|meter| pipeline.solve(network, quantization.goal(), meter));
    let outcome = quantization.outcome(&model, found, meter.take_route());
    (outcome, log, best_score(&model, &Evidence::new()).unwrap())
}

#[test]
fn it_gets_turns_a_place_in_the_route_and_statistics() {
    let (outcome, _, best) = solve(&[ANNEALING, ODOMETER], false);
    assert_eq!((outcome.status(), outcome.value().unwrap().to_f64()), (Status::Optimal, best));
    assert!(outcome.route().contains(&Stage::Enumeration));
    let row = outcome.statistics().iter().find(|row| row.name == "odometer").unwrap();
    assert!(row.turns > 1 && row.work > 3_u64.pow(8) && row.bound_gain > 0.0, "{row:?}");
}

#[test]
fn it_stays_off_while_a_proof_is_wanted() {
    let (outcome, log, _) = solve(&[ANNEALING, ODOMETER], true);
    assert!(outcome.status() == Status::Feasible && log.is_whole());
    let row = outcome.statistics().iter().find(|row| row.name == "odometer").unwrap();
    assert_eq!((row.turns, row.declined.as_deref()), (0, Some("it has no steps for a proof")));
}

#[test]
fn a_row_that_promises_a_proof_in_vain_is_found_out() {
    const BOASTFUL: CoreMethod =
        CoreMethod { row: Row { proves: true, ..ODOMETER.row }, ..ODOMETER };
    let (outcome, log, _) = solve(&[BOASTFUL], true);
    assert!(outcome.status() == Status::Optimal && !log.is_whole());
}
