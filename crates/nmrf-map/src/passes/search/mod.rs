//! The last stage: the exact methods that suit the core take turns, in rounds that double.
//!
//! Structure tells which methods may suit, but not which is best. So the one that seems nearest to a proof gets
//! most of each round, the others keep a small share, and the incumbents that any of them finds serve all.

mod board;
mod heuristics;
mod turns;

use std::sync::Arc;

use nmrf_core::{Goal, Log, Meter, Network, Reparameterization, Stage, Stopped, Weight, limits};
use nmrf_reduce::{Plan, Planner};
use nmrf_search::{Listener, Search};

use super::elimination::{affordable_order, eliminate};
use super::fold::{Folding, fold, may_fold};
use crate::{Answer, CutSearch, Job, Next, SoftArcSearch, SpinSearch, Task, Technique};
use board::Board;
use heuristics::Heuristics;
use turns::{Runner, Turns};

/// The first round takes this many passes over the tables.
const FIRST_PASSES: u64 = 16;
/// A method that is behind has its share halved each round, this many times at most.
const MOST_HALVINGS: u32 = 3;
/// Cuts need rounds of this many passes before their bound shows what they can do.
const WARMING_PASSES: u64 = 256;
/// A search often ends in a leap that its bound gave no sign of, so it has its full share of rounds below this effort.
const LEAPING_EFFORT: u64 = 1 << 26;
/// Mini-buckets are likely to succeed once exact elimination would take no more than this many rounds.
const NEARLY_EXACT: f64 = 1000.0;
/// Once the gap is this many times smaller, so much can be dropped that it pays to simplify again.
const RESTART: Weight = 8;
/// The bytes that branch and cut may need for each table entry, on each thread.
const CUT_BYTES: usize = 256;
/// Enumeration beats cuts on spins with this many couplings each, if it has to branch on no more than so many.
const DENSE: (usize, usize) = (12, 80);

/// A round of less effort than this is over before a second thread is of use.
const LEAST_SHARED: u64 = 1 << 17;
/// Beside another thread, a runner takes in that one's solutions this many times a round.
const SLICES: u64 = 8;

/// How a method has fared.
#[derive(Clone, Copy)]
struct Standing {
    bound: Weight,
    /// What its last turn took off its bound.
    gain: Weight,
    halvings: u32,
}

impl Standing {
    fn new(bound: Weight) -> Self {
        Self { bound, gain: 0, halvings: 0 }
    }

    fn record(&mut self, bound: Weight) {
        self.gain = self.bound - bound.min(self.bound);
        self.bound -= self.gain;
    }

    /// The rounds that it still needs. A search gains about as much each time that its effort doubles.
    fn distance(&self, goal: &Goal) -> f64 {
        (self.bound - goal.cutoff()) as f64 / (self.gain + 1) as f64
    }

    fn judge(&mut self, goal: &Goal, least_distance: f64, is_promising: bool) {
        let leads = is_promising || self.distance(goal) <= least_distance;
        self.halvings = if leads { 0 } else { MOST_HALVINGS.min(self.halvings + 1) };
    }
}

struct Portfolio<'a> {
    network: &'a Arc<Network>,
    runners: Vec<(Runner, Standing)>,
    /// Mini-buckets start afresh in each round, with larger tables.
    mini_buckets: Option<Standing>,
    heuristics: Option<Heuristics<'a>>,
    planner: Planner,
    board: Board,
    /// The steps that show the bound.
    argument: Log,
    /// The runner that has the best bound, unless the argument has it.
    leader: Option<Stage>,
}

impl Portfolio<'_> {
    /// The best plan, if mini-buckets are in play and likely to succeed soon.
    fn near_plan(&self, effort: u64) -> Option<&Plan> {
        self.planner
            .best()
            .filter(|plan| self.mini_buckets.is_some() && plan.work < NEARLY_EXACT * effort as f64)
    }

    /// Ends the runners that `is_over` picks, and keeps the leader's proof if it is one of them.
    fn retire(&mut self, is_over: impl Fn(&mut Runner) -> bool) {
        for (mut runner, _) in self.runners.extract_if(.., |(runner, _)| is_over(runner)) {
            if self.leader.take_if(|stage| *stage == runner.stage).is_some() {
                self.argument = runner.engine.take_log();
            }
        }
    }

    fn finish(mut self, job: &mut Job, meter: &mut Meter<'_>) {
        self.retire(|_| true);
        job.findings.absorb(self.board.answer());
        job.keep_argument(meter, || self.argument);
    }

    /// Sets the shares of the next round.
    fn judge(&mut self, effort: u64) {
        let (goal, is_near) = (&self.board.goal(), self.near_plan(effort).is_some());
        let standings = self.runners.iter().map(|(_, standing)| standing).chain(&self.mini_buckets);
        let least = standings.map(|standing| standing.distance(goal)).fold(f64::INFINITY, f64::min);
        self.mini_buckets.iter_mut().for_each(|standing| standing.judge(goal, least, is_near));
        let is_warming = effort < WARMING_PASSES * self.network.work() as u64;
        for (Runner { stage, .. }, standing) in &mut self.runners {
            let is_promising = match stage {
                Stage::Cuts => is_warming,
                Stage::Search => effort < LEAPING_EFFORT,
                _ => false,
            };
            standing.judge(goal, least, is_promising);
        }
        self.runners.sort_by_key(|(_, standing)| standing.halvings);
    }
}

/// Searches a hard core.
pub fn search(_: &mut Job, _: &mut Meter<'_>) -> Next {
    Next::Task(Box::new(Rounds))
}

struct Rounds;

impl Task for Rounds {
    fn resume(
        &mut self,
        job: &mut Job,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) -> Result<Next, Stopped> {
        Ok(if meter.is_stopped() { Next::Done } else { Self::search(job, meter, listener) })
    }

    fn take_log(&mut self) -> Log {
        Log::default()
    }
}

impl Rounds {
    fn search(job: &mut Job, meter: &mut Meter<'_>, listener: &Listener<'_>) -> Next {
        let network = Arc::new(job.take_network(meter));
        let (goal, answer) = (job.findings.goal, job.findings.bracket.clone());
        let planner = std::mem::take(&mut job.planner);
        let (runners, mini_buckets) = Self::choose_methods(job, &network, goal, meter);
        let heuristics = job
            .pipeline
            .uses(Technique::LocalSearch)
            .then(|| Heuristics::new(&network, job.pipeline));
        let mut portfolio = Portfolio {
            network: &network,
            runners: runners
                .into_iter()
                .map(|runner| (runner, Standing::new(network.constant)))
                .collect(),
            mini_buckets,
            heuristics,
            planner,
            board: Board::new(goal, answer),
            argument: Log::default(),
            leader: None,
        };
        let (first_gap, mut effort) =
            (network.constant - goal.cutoff(), FIRST_PASSES * network.work() as u64);
        let graph = may_fold(job, meter)
            .then(|| nmrf_reduce::variable_graph(&network))
            .filter(|graph| nmrf_graph::blocks(graph).len() > 1);
        loop {
            Self::play_round(&mut portfolio, effort, meter, listener);
            let goal = portfolio.board.goal();
            let room = meter.budget().memory() / 4;
            portfolio.retire(|runner| runner.engine.log_size() > room);
            if portfolio.board.is_settled() || meter.is_stopped() || portfolio.runners.is_empty() {
                portfolio.finish(job, meter);
                return Next::Done;
            }
            effort = effort.saturating_mul(2);
            if network.constant - goal.cutoff() < first_gap / RESTART
                && job.pipeline.uses(Technique::Simplification)
            {
                portfolio.finish(job, meter);
                let tighter = Reparameterization::new(Arc::unwrap_or_clone(network))
                    .into_network(goal.threshold(), meter.log());
                job.put_network(tighter);
                return Next::Again;
            }
            if let Some(graph) = &graph {
                let folding = Folding::Late(effort / network.work() as u64);
                job.findings.absorb(portfolio.board.answer());
                if fold(job, Network::clone(&network), graph, folding, meter).is_ok() {
                    return Next::Again;
                }
            }
            if job.pipeline.uses(Technique::DynamicProgramming)
                && let Some(order) =
                    affordable_order(&mut portfolio.planner, &network, effort, meter)
            {
                let order = order.to_vec();
                portfolio.finish(job, meter);
                job.put_network(Network::clone(&network));
                eliminate(job, &order, meter);
                return Next::Done;
            }
        }
    }

    fn choose_methods(
        job: &Job,
        network: &Arc<Network>,
        goal: Goal,
        meter: &Meter<'_>,
    ) -> (Vec<Runner>, Option<Standing>) {
        let (uses, bound, mut runners) =
            (|technique| job.pipeline.uses(technique), network.constant, Vec::new());
        let copies = meter.budget().memory() / CUT_BYTES / CutSearch::size(network).max(1);
        let fits = copies > 0;
        let cuts = uses(Technique::Cuts) && fits;
        if let Some(spins) = (uses(Technique::SpinEnumeration) && !meter.is_logged())
            .then(|| SpinSearch::new(Arc::clone(network), &goal))
            .flatten()
        {
            let is_dense = 2 * network.graph.factor_count() >= DENSE.0 * network.variable_count();
            let suits = is_dense && (spins.is_lopsided() || spins.depth() <= DENSE.1);
            if suits || !cuts {
                runners.push(Runner::new(Stage::Enumeration, spins));
            }
            // Enumeration takes a forbidden pair for a huge coupling, which ruins its bounds.
            if suits && !network.graph.forbids_any() {
                return (runners, None);
            }
        }
        if cuts {
            let search =
                Search::new(CutSearch::root(Arc::clone(network), meter.is_logged()), goal, bound);
            runners.push(Runner { most_threads: copies, ..Runner::new(Stage::Cuts, search) });
            // With pairs of spins alone, the relaxation is small and nothing else comes near it.
            if network.is_binary_pairwise() {
                return (runners, None);
            }
        }
        if uses(Technique::SoftArcSearch) || runners.is_empty() {
            let root = SoftArcSearch::new(
                Reparameterization::new(Network::clone(network)).logged(meter.is_logged()),
            );
            runners.insert(0, Runner::new(Stage::Search, Search::new(root, goal, bound)));
        }
        (runners, (uses(Technique::MiniBuckets) && fits).then_some(Standing::new(bound)))
    }

    fn play_round(
        portfolio: &mut Portfolio<'_>,
        effort: u64,
        meter: &mut Meter<'_>,
        listener: &Listener<'_>,
    ) {
        let is_shared = meter.threads() > 1 && effort >= LEAST_SHARED;
        let near_plan = portfolio.near_plan(effort).filter(|_| is_shared).cloned();
        let Portfolio {
            network, runners, mini_buckets, heuristics, planner, board, leader, ..
        } = portfolio;
        let bucket_effort = mini_buckets.map_or(0, |standing| effort >> standing.halvings);
        runners.iter_mut().for_each(|(runner, standing)| runner.left = effort >> standing.halvings);
        let runners = runners.iter_mut().map(|(runner, _)| runner).collect();
        let mut turns = Turns { runners, leader, board, listener };
        let mut others = Others { network, heuristics, planner, board, effort, bucket_effort };
        let found = if let Some(plan) = near_plan {
            others.play_with_buckets_aside(&mut turns, &plan, meter)
        } else if is_shared {
            others.play_aside(&mut turns, meter)
        } else {
            turns.take(u64::MAX, meter);
            others.play(meter)
        };
        for (runner, standing) in &mut portfolio.runners {
            runner.reached.take().into_iter().for_each(|bound| standing.record(bound));
        }
        if let (Some(standing), Some((found, steps))) = (&mut portfolio.mini_buckets, found) {
            meter.visit(Stage::MiniBuckets);
            standing.record(found.bound);
            if portfolio.board.absorb(found) {
                portfolio.argument = steps;
                portfolio.leader = None;
            }
        }
        listener(portfolio.board.answer().value(), portfolio.board.bound());
        portfolio.judge(effort);
    }
}

/// The part of a round that is not the runners': heuristics, planning and mini-buckets.
///
/// Each way to play it returns the answer and the steps of the mini-buckets, if they ran.
struct Others<'a, 'h> {
    network: &'a Network,
    heuristics: &'a mut Option<Heuristics<'h>>,
    planner: &'a mut Planner,
    board: &'a Board,
    effort: u64,
    bucket_effort: u64,
}

impl Others<'_, '_> {
    fn improve(&mut self, meter: &mut Meter<'_>) {
        self.heuristics.iter_mut().for_each(|own| own.improve(self.board, self.effort, meter));
    }

    fn play(&mut self, meter: &mut Meter<'_>) -> Option<(Answer, Log)> {
        self.improve(meter);
        if self.board.is_settled() || self.bucket_effort == 0 {
            return None;
        }
        meter.limited(self.bucket_effort / 8, |meter| {
            plan_for_mini_buckets(self.network, self.planner, self.effort, meter)
        });
        let (plan, goal) = (self.planner.best()?, self.board.goal());
        Some(search_with_mini_buckets(self.network, plan, goal, self.bucket_effort, meter))
    }

    /// Takes one thread from the runners, and gives it back when it is done. If they are done first,
    /// the best of them goes on, so that no thread waits.
    fn play_aside(
        &mut self,
        turns: &mut Turns<'_>,
        meter: &mut Meter<'_>,
    ) -> Option<(Answer, Log)> {
        let slice = (self.effort / SLICES).max(WARMING_PASSES * self.network.work() as u64);
        let runners = |meter: &mut Meter<'_>| {
            turns.take(slice, meter);
            turns.extend(slice, meter);
            meter.stop_team();
        };
        let others = |meter: &mut Meter<'_>| {
            let found = self.play(meter);
            meter.stop_team();
            found
        };
        let found = meter.join(runners, others).1;
        let mut goal = self.board.goal();
        let is_met = found.as_ref().is_some_and(|(found, _)| {
            found.value().into_iter().for_each(|value| _ = goal.raise(value));
            goal.is_met_by(found.bound)
        });
        if !is_met {
            turns.take(u64::MAX, meter);
        }
        found
    }

    /// Mini-buckets use one thread. The rest take their turns meanwhile, and then look for better orders.
    fn play_with_buckets_aside(
        &mut self,
        turns: &mut Turns<'_>,
        plan: &Plan,
        meter: &mut Meter<'_>,
    ) -> Option<(Answer, Log)> {
        let (network, goal, effort) = (self.network, self.board.goal(), self.bucket_effort);
        let rest = |meter: &mut Meter<'_>| {
            turns.take(u64::MAX, meter);
            self.improve(meter);
            if self.board.is_settled() {
                meter.stop_team();
            }
            plan_for_mini_buckets(network, self.planner, self.effort, meter);
        };
        let buckets = |meter: &mut Meter<'_>| {
            let found = search_with_mini_buckets(network, plan, goal, effort, meter);
            meter.stop_team();
            found
        };
        Some(meter.join(rest, buckets).1)
    }
}

/// Looks for better orders until the meter stops, among those that mini-buckets could use with `effort`.
fn plan_for_mini_buckets(
    network: &Network,
    planner: &mut Planner,
    effort: u64,
    meter: &mut Meter<'_>,
) {
    // Mini-buckets that are this much smaller than the exact ones bound no better than dual ascent.
    while planner.advance(network, 1e6 * effort as f64, meter) {}
}

/// Spends `effort` on mini-buckets along `plan`, and on the search that they guide. Their steps are not logged, but returned.
fn search_with_mini_buckets(
    network: &Network,
    plan: &Plan,
    goal: Goal,
    effort: u64,
    meter: &mut Meter<'_>,
) -> (Answer, Log) {
    let room = (meter.budget().memory() / size_of::<Weight>() / 4).min(limits::ENTRIES) as f64;
    let largest = plan.largest_within((effort as f64 / 4.0).min(room));
    let search =
        |meter: &mut Meter<'_>| crate::and_or_search(network, &plan.order, largest, goal, meter);
    meter.apart(|meter| meter.limited(effort, search))
}
