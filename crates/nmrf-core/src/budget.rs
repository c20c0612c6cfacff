//! What a long call may spend, and the meter that counts its work.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::Log;
use crate::pool::{Crew, Pool};

/// A switch that stops solvers from another thread or a signal handler. Clones share the switch.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Asks every call that watches this switch to return its best answer.
    pub fn trigger(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`trigger`](Self::trigger) has been called.
    pub fn is_triggered(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Where a running solver stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The value of the best solution so far.
    pub value: Option<f64>,
    /// No solution is better than this.
    pub bound: f64,
}

/// The time, memory and threads that a call may use. Clones share the interrupt and the threads.
///
/// A call that runs out returns its best solution and bound; it does not fail. A budget can be kept
/// for any number of calls: a [time limit](Self::with_time_limit) is for each of them, and a
/// [deadline](Self::with_deadline) is for all together.
#[derive(Clone)]
pub struct Budget {
    /// `None` once the budget has been started, when the limit is part of the deadline.
    time_limit: Option<TimeLimit>,
    deadline: Option<Instant>,
    memory: usize,
    threads: NonZeroUsize,
    pool: Option<Arc<Pool>>,
    interrupt: Interrupt,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    ticks: u64,
}

#[derive(Clone)]
struct TimeLimit {
    length: Duration,
    /// How often it has been counted from the present: see [`Budget::starts`].
    starts: Arc<AtomicUsize>,
}

impl Default for Budget {
    /// No time limit, one thread, and 2 GiB of working memory.
    fn default() -> Self {
        Self {
            time_limit: None,
            deadline: None,
            memory: 1 << 31,
            threads: NonZeroUsize::MIN,
            pool: None,
            interrupt: Interrupt::default(),
            progress: None,
            ticks: u64::MAX,
        }
    }
}

impl Budget {
    /// Gives each call this long, from its own start. An iterator that takes a budget counts as one
    /// call from when it is made, and so does a [`meter`](Self::meter).
    #[must_use]
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(TimeLimit { length: limit, starts: Arc::default() }), ..self }
    }

    /// Ends every call at `deadline`, or at its time limit if that comes first.
    #[must_use]
    pub fn with_deadline(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// The same budget with its time limit turned into a deadline, counted from now, so that several
    /// calls share it. Starting it again changes nothing.
    ///
    /// A function that uses its budget more than once begins with this.
    #[must_use]
    pub fn start(&self) -> Self {
        Self { time_limit: None, deadline: self.end(), ..self.clone() }
    }

    /// When a call that began now would have to end.
    fn end(&self) -> Option<Instant> {
        let Some(limit) = &self.time_limit else { return self.deadline };
        limit.starts.fetch_add(1, Ordering::Relaxed);
        [self.deadline, Instant::now().checked_add(limit.length)].into_iter().flatten().min()
    }

    /// How often the time limit has been counted afresh. Tests require once for each public call.
    #[doc(hidden)]
    pub fn starts(&self) -> usize {
        self.time_limit.as_ref().map_or(0, |limit| limit.starts.load(Ordering::Relaxed))
    }

    /// The same budget, [started](Self::start), with only this `fraction` of the time that is left.
    ///
    /// # Panics
    /// If `fraction` is not between 0 and 1.
    #[must_use]
    pub fn share(&self, fraction: f64) -> Self {
        assert!((0.0..=1.0).contains(&fraction), "a share is between 0 and 1");
        let started = self.start();
        let Some(left) = started.remaining() else { return started };
        let share = Duration::try_from_secs_f64(left.as_secs_f64() * fraction).unwrap_or(left);
        started.with_time_limit(share).start()
    }

    /// Caps the bytes that a solver allocates beyond its working copy of the input.
    #[must_use]
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Lets solvers use this many threads. With more than one, ties may be broken differently each run.
    ///
    /// The threads start when a solver first needs them, and end with the budget's last clone. If the
    /// system refuses them, the calling thread does all the work.
    #[must_use]
    pub fn with_threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, pool: Some(Arc::new(Pool::new(threads.get()))), ..self }
    }

    /// Ends the budget when `interrupt` is triggered.
    #[must_use]
    pub fn with_interrupt(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

    /// Calls `listener` when the solution or the bound improves. It may be called often, so keep it cheap.
    #[must_use]
    pub fn with_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(listener)), ..self }
    }

    /// Triggers the interrupt once a meter has counted this many ticks: a stop that tests can repeat.
    #[doc(hidden)]
    #[must_use]
    pub fn with_tick_limit(self, ticks: u64) -> Self {
        Self { ticks, ..self }
    }

    /// The same limits for a side task of a solver: one thread and no listener.
    #[doc(hidden)]
    #[must_use]
    pub fn aside(&self) -> Self {
        Self { threads: NonZeroUsize::MIN, progress: None, ..self.clone() }
    }

    /// The cap on working memory, in bytes.
    pub fn memory(&self) -> usize {
        self.memory
    }

    /// The number of threads that a solver may use.
    pub fn threads(&self) -> usize {
        self.threads.get()
    }

    /// Up to `wanted` of the budget's threads, to work beside the calling one.
    #[doc(hidden)]
    pub fn crew(&self, wanted: usize) -> Crew {
        match &self.pool {
            Some(pool) => pool.crew(wanted.min(self.threads() - 1)),
            None => Crew::default(),
        }
    }

    /// The time that a call would have if it began now, unless that is endless.
    pub fn remaining(&self) -> Option<Duration> {
        self.end().map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// Whether no time [remains](Self::remaining) or the interrupt was triggered. Inner loops use a [`Meter`].
    pub fn is_exhausted(&self) -> bool {
        self.interrupt.is_triggered() || self.remaining().is_some_and(|left| left.is_zero())
    }

    /// Tells the listener, if there is one, where the solver stands.
    pub fn report(&self, progress: Progress) {
        if let Some(listener) = &self.progress {
            listener(progress);
        }
    }

    /// A meter for one thread's work under this budget. The time limit counts from now.
    pub fn meter(&self) -> Meter<'_> {
        let is_started = self.time_limit.is_none();
        Meter {
            budget: if is_started { Cow::Borrowed(self) } else { Cow::Owned(self.start()) },
            work: 0,
            limit: u64::MAX,
            log: None,
            next_check: 0,
            threads: self.threads(),
            team: None,
        }
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget")
            .field("time_limit", &self.time_limit.as_ref().map(|limit| limit.length))
            .field("deadline", &self.deadline)
            .field("memory", &self.memory)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}

/// The budget, or a work limit within it, ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the budget ran out")]
pub struct Stopped;

/// Counts work in ticks, each about one table entry or one machine word visited, and carries the log of a proof.
///
/// Solvers divide their effort by ticks, so a run that ends by itself never depends on the clock.
#[derive(Debug)]
pub struct Meter<'a> {
    budget: Cow<'a, Budget>,
    work: u64,
    limit: u64,
    next_check: u64,
    threads: usize,
    /// Stops the two tasks of a [`join`](Self::join).
    team: Option<Interrupt>,
    log: Option<Log>,
}

impl Meter<'_> {
    /// Ticks between two looks at the clock.
    const CHECK_INTERVAL: u64 = 1 << 16;

    /// The budget that this meter watches, [started](Budget::start) when the meter was made.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The threads that the current task may use.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Runs `task` on at most `threads` threads.
    #[doc(hidden)]
    pub fn narrowed<T>(&mut self, threads: usize, task: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.threads;
        self.threads = threads.clamp(1, outer);
        let result = task(self);
        self.threads = outer;
        result
    }

    /// Runs two tasks, `side` on a thread of its own if there is one to spare.
    #[doc(hidden)]
    pub fn join<A, B: Send>(
        &mut self,
        main: impl FnOnce(&mut Self) -> A,
        side: impl FnOnce(&mut Self) -> B + Send,
    ) -> (A, B) {
        if self.threads == 1 {
            return (main(self), side(self));
        }
        let outer = self.team.replace(Interrupt::default());
        let (team, log) = (self.team.clone(), self.is_logged().then(Log::default));
        let mut fork = Self { budget: self.budget.clone(), threads: 1, team, log, ..*self };
        self.threads -= 1;
        let results = std::thread::scope(|scope| {
            let side = scope.spawn(|| side(&mut fork));
            (main(self), side.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        (self.threads, self.work) = (self.threads + 1, self.work.max(fork.work));
        self.team = outer;
        results
    }

    /// Stops both tasks of the [`join`](Self::join) that this meter is in, if they are on two threads.
    #[doc(hidden)]
    pub fn stop_team(&self) {
        self.team.iter().for_each(Interrupt::trigger);
    }

    /// The ticks counted so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Counts `work` ticks. Once this has failed, it keeps failing.
    ///
    /// # Errors
    /// If the budget, or a limit on work, has run out.
    #[inline]
    pub fn tick(&mut self, work: usize) -> Result<(), Stopped> {
        self.work += work as u64;
        if self.work < self.next_check { Ok(()) } else { self.check() }
    }

    /// Counts `work` ticks in the midst of a task that has to finish.
    #[inline]
    pub fn count(&mut self, work: usize) {
        self.work += work as u64;
    }

    /// Has solvers log the steps of a proof, if `wanted`.
    #[must_use]
    pub fn logged(self, wanted: bool) -> Self {
        Self { log: wanted.then(Log::default), ..self }
    }

    /// Whether steps are logged.
    #[inline]
    pub fn is_logged(&self) -> bool {
        self.log.is_some()
    }

    /// The log, if steps are logged.
    #[inline]
    pub fn log(&mut self) -> Option<&mut Log> {
        self.log.as_mut()
    }

    /// Runs `task`, and returns what it logs instead of keeping it.
    #[doc(hidden)]
    pub fn apart<T>(&mut self, task: impl FnOnce(&mut Self) -> T) -> (T, Log) {
        let outer = self.log().map(std::mem::take);
        let result = task(self);
        (result, std::mem::replace(&mut self.log, outer).unwrap_or_default())
    }

    /// Whether [`tick`](Self::tick) would fail.
    pub fn is_stopped(&mut self) -> bool {
        self.tick(0).is_err()
    }

    /// Runs `task` with at most `work` further ticks.
    pub fn limited<T>(&mut self, work: u64, task: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.limit;
        self.limit = outer.min(self.work.saturating_add(work));
        self.next_check = self.next_check.min(self.limit);
        let result = task(self);
        self.limit = outer;
        result
    }

    #[cold]
    fn check(&mut self) -> Result<(), Stopped> {
        if self.work >= self.budget.ticks {
            self.budget.interrupt.trigger();
        }
        if self.work >= self.limit
            || self.budget.is_exhausted()
            || self.team.as_ref().is_some_and(Interrupt::is_triggered)
        {
            return Err(Stopped);
        }
        self.next_check = self.limit.min(self.work + Self::CHECK_INTERVAL).min(self.budget.ticks);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_work_limit_ends_with_its_task() {
        let budget = Budget::default();
        let mut meter = budget.meter();
        let done =
            meter.limited(10, |meter| (0..100).take_while(|_| meter.tick(1).is_ok()).count());
        assert_eq!(done, 9);
        assert_eq!(meter.tick(1000), Ok(()));
    }

    #[test]
    fn an_interrupt_reaches_every_clone() {
        let interrupt = Interrupt::default();
        let budget = Budget::default().with_interrupt(interrupt.clone());
        let clone = budget.clone();
        assert!(!clone.meter().is_stopped());
        interrupt.trigger();
        assert!(budget.is_exhausted() && clone.meter().is_stopped());
    }

    #[test]
    fn a_time_limit_is_for_each_call_and_a_deadline_for_all() {
        let limit = Duration::from_secs(3600);
        let budget = Budget::default().with_time_limit(limit);
        let first = budget.start();
        std::thread::sleep(Duration::from_millis(1));
        let now = Instant::now();
        assert!(first.deadline < Some(now + limit));
        assert!(budget.meter().budget().deadline >= Some(now + limit));
        assert_eq!(first.start().meter().budget().deadline, first.deadline);
        assert!(budget.share(0.5).deadline < first.deadline);

        let late = budget.with_deadline(now);
        assert!(late.is_exhausted() && late.meter().is_stopped());
        assert!(late.with_deadline(now + 9 * limit).remaining() <= Some(limit));
    }

    #[test]
    fn time_limits_may_be_zero_or_endless() {
        assert!(Budget::default().with_time_limit(Duration::ZERO).is_exhausted());
        assert!(!Budget::default().with_time_limit(Duration::MAX).is_exhausted());
    }
}
