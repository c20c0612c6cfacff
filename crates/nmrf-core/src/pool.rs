//! The threads of a [`Budget`](crate::Budget).

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The workers that a budget and its clones share. They start on first use, and end with the last clone.
#[derive(Debug)]
pub(crate) struct Pool {
    threads: usize,
    /// The workers that no crew holds. The caller is one of the threads, so at most `threads - 1`.
    idle: AtomicUsize,
    /// `None` if the system refused a thread.
    workers: OnceLock<Option<ThreadPool>>,
}

impl Pool {
    pub fn new(threads: usize) -> Self {
        Self { threads, idle: AtomicUsize::new(threads - 1), workers: OnceLock::new() }
    }

    /// Reserves up to `wanted` idle workers.
    pub fn crew(self: &Arc<Self>, wanted: usize) -> Crew {
        if wanted == 0 || self.workers().is_none() {
            return Crew::default();
        }
        let take = |idle: usize| Some(idle.saturating_sub(wanted));
        let (Ok(idle) | Err(idle)) =
            self.idle.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take);
        Crew { pool: Some(Arc::clone(self)), helpers: idle.min(wanted) }
    }

    fn workers(&self) -> Option<&ThreadPool> {
        // One more than can be reserved: it stands in for the caller, who sleeps during `install`.
        let start = || ThreadPoolBuilder::new().num_threads(self.threads).build().ok();
        self.workers.get_or_init(start).as_ref()
    }
}

/// Workers that one task holds until it drops this, so that what it hands them never waits in a queue.
///
/// It may have fewer than were asked for, or none: if other tasks hold them, or threads cannot start.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Crew {
    pool: Option<Arc<Pool>>,
    helpers: usize,
}

impl Crew {
    /// How many tasks can run beside the calling thread.
    pub fn helpers(&self) -> usize {
        self.helpers
    }

    /// Runs `main` on the calling thread and each of `sides` on a worker, and waits for them all.
    /// Sides beyond the number of [`helpers`](Self::helpers) run on the calling thread, after `main`.
    pub fn beside<A, B: Send>(
        &self,
        main: impl FnOnce() -> A,
        sides: impl IntoIterator<Item = impl FnOnce() -> B + Send>,
    ) -> (A, Vec<B>) {
        let mut sides = sides.into_iter();
        let mut slots: Vec<Option<B>> = (0..self.helpers).map(|_| None).collect();
        let result = match self.workers() {
            None => main(),
            Some(workers) => workers.in_place_scope(|scope| {
                for (slot, side) in slots.iter_mut().zip(&mut sides) {
                    scope.spawn(move |_| *slot = Some(side()));
                }
                main()
            }),
        };
        (result, slots.into_iter().flatten().chain(sides.map(|side| side())).collect())
    }

    /// [`beside`](Self::beside) for one side.
    pub fn join<A, B: Send>(
        &self,
        main: impl FnOnce() -> A,
        side: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let (main, mut sides) = self.beside(main, [side]);
        (main, sides.pop().expect("every side has a result"))
    }

    /// Runs `task` where rayon's calls use these workers, and tells it how many threads it may keep
    /// busy. If that is one it must not call rayon, which would start its global pool.
    pub fn install<T: Send>(&self, task: impl FnOnce(usize) -> T + Send) -> T {
        match self.workers() {
            None => task(1),
            Some(workers) => workers.install(|| task(self.helpers + 1)),
        }
    }

    fn workers(&self) -> Option<&ThreadPool> {
        if self.helpers == 0 { None } else { self.pool.as_ref()?.workers() }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        if let Some(pool) = &self.pool {
            pool.idle.fetch_add(self.helpers, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;
    use std::thread;

    use super::*;
    use crate::Budget;

    fn budget(threads: usize) -> Budget {
        Budget::default().with_threads(threads.try_into().unwrap())
    }

    #[test]
    fn clones_share_the_workers() {
        let budget = budget(4);
        let first = budget.crew(2);
        let second = budget.start().crew(2);
        assert_eq!([first.helpers(), second.helpers(), budget.crew(1).helpers()], [2, 1, 0]);
        drop((first, second));
        assert_eq!(budget.aside().crew(9).helpers(), 0);
        assert_eq!(budget.crew(9).helpers(), 3);
    }

    #[test]
    fn sides_run_at_once_and_those_left_over_run_on_the_caller() {
        let (barrier, caller) = (&Barrier::new(3), thread::current().id());
        let task = |index: usize| {
            move || {
                if index < 3 {
                    barrier.wait();
                }
                thread::current().id()
            }
        };
        let (main, sides) = budget(3).crew(2).beside(task(0), (1..4).map(task));
        assert_eq!([main, sides[2]], [caller; 2]);
        assert_eq!(HashSet::from([main, sides[0], sides[1]]).len(), 3);
    }

    #[test]
    fn installed_tasks_see_the_budgets_pool() {
        let seen = budget(5).crew(4).install(|threads| (threads, rayon::current_num_threads()));
        assert_eq!(seen, (5, 5));
    }

    #[test]
    fn without_threads_the_caller_does_everything() {
        let refused = Arc::new(Pool { workers: OnceLock::from(None), ..Pool::new(4) });
        let (crew, id) = (refused.crew(3), || thread::current().id());
        assert_eq!(crew.helpers(), 0);
        assert_eq!(crew.join(id, id), (id(), id()));
        assert_eq!(crew.install(|threads| (threads, id())), (1, id()));
    }
}
