//! Runs a job on a thread of its own, while the calling thread hears signals and calls the user's
//! functions. So the solver never waits for the interpreter.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use nmrf::report::describe_progress;
use nmrf::{Budget, Interrupt, Number, Objective, Outcome, Progress};
use pyo3::exceptions::PyStopIteration;
use pyo3::prelude::*;

use crate::answer::answer;

/// The times between two looks for a signal, and between two reports of progress.
const POLL: Duration = Duration::from_millis(20);
const REPORT: Duration = Duration::from_millis(500);
/// As a main thread has.
const STACK_BYTES: usize = 8 << 20;
const CAUGHT: &str = "the job catches its panics";

pub struct Watch<'py> {
    pub py: Python<'py>,
    pub objective: Option<Objective>,
    pub on_solution: Option<Bound<'py, PyAny>>,
    pub progress: Option<Bound<'py, PyAny>>,
}

enum Event {
    Found(Box<Outcome<Vec<usize>>>),
    Done,
}

/// The calling thread's hold on a job.
struct Line {
    interrupt: Interrupt,
    events: Receiver<Event>,
    latest: Arc<Mutex<Option<Progress>>>,
}

fn builder() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}

impl Watch<'_> {
    pub fn has_listener(&self) -> bool {
        self.on_solution.is_some() || self.progress.is_some()
    }

    /// An exception from a signal or a listener ends the job. It is raised, unless it is `StopIteration`.
    pub fn run<T: Send>(
        &self,
        budget: Budget,
        job: impl FnOnce(&Budget) -> T + Send,
    ) -> PyResult<T> {
        let (task, line) = self.connect(budget, job);
        thread::scope(|scope| {
            let worker = builder().spawn_scoped(scope, task)?;
            let heard = self.follow(line);
            let result = self.py.detach(|| worker.join()).expect(CAUGHT);
            heard.map(|()| result)
        })
    }

    /// The same, but an exception is raised at once. A large job can take a second to stop, and does so alone.
    pub fn run_owned<T: Send + 'static>(
        &self,
        budget: Budget,
        job: impl FnOnce(&Budget) -> T + Send + 'static,
    ) -> PyResult<T> {
        let (task, line) = self.connect(budget, job);
        let worker = builder().spawn(task)?;
        self.follow(line)?;
        Ok(self.py.detach(|| worker.join()).expect(CAUGHT))
    }

    /// What the job's thread is to run, and the line to it.
    fn connect<T, Job: FnOnce(&Budget) -> T>(
        &self,
        budget: Budget,
        job: Job,
    ) -> (impl FnOnce() -> T + use<T, Job>, Line) {
        let interrupt = Interrupt::default();
        let mut budget = budget.with_interrupt(interrupt.clone());
        let (sender, events) = mpsc::channel();
        if self.on_solution.is_some() {
            let sender = sender.clone();
            budget = budget.with_solutions(move |found| {
                _ = sender.send(Event::Found(Box::new(found.clone())))
            });
        }
        let latest = Arc::new(Mutex::new(None));
        if self.progress.is_some() {
            let latest = Arc::clone(&latest);
            budget = budget.with_progress(move |progress| {
                *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
            });
        }
        let task = move || {
            let result = job(&budget);
            _ = sender.send(Event::Done);
            result
        };
        (task, Line { interrupt, events, latest })
    }

    /// Listens until the job is done, or has been told to stop.
    fn follow(&self, mut line: Line) -> PyResult<()> {
        let heard = self.listen(&mut line.events, &line.latest);
        line.interrupt.trigger();
        match heard {
            Err(error) if error.is_instance_of::<PyStopIteration>(self.py) => Ok(()),
            heard => heard,
        }
    }

    fn listen(
        &self,
        events: &mut Receiver<Event>,
        latest: &Mutex<Option<Progress>>,
    ) -> PyResult<()> {
        let mut reported = Instant::now();
        loop {
            let waiting = &mut *events;
            let first = self.py.detach(move || waiting.recv_timeout(POLL)).ok();
            // A slow listener gets the newest solution, and misses those before it.
            let (mut newest, mut is_done) = (None, false);
            for event in first.into_iter().chain(events.try_iter()) {
                match event {
                    Event::Found(found) => newest = Some(found),
                    Event::Done => is_done = true,
                }
            }
            self.py.check_signals()?;
            if let (Some(listener), Some(found)) = (&self.on_solution, newest) {
                listener.call1((answer(self.py, *found, self.objective.unwrap_or_default()),))?;
            }
            if is_done || reported.elapsed() >= REPORT {
                let progress = latest.lock().unwrap_or_else(PoisonError::into_inner).take();
                if let Some(progress) = progress {
                    self.report(progress)?;
                    reported = Instant::now();
                }
            }
            if is_done {
                return Ok(());
            }
        }
    }

    fn report(&self, progress: Progress) -> PyResult<()> {
        let Some(listener) = &self.progress else { return Ok(()) };
        let value = |score| self.objective.unwrap_or_default().value(Number::Real(score)).to_f64();
        let line = describe_progress(progress, self.objective);
        listener.call1((progress.value.map(value), value(progress.bound), line))?;
        Ok(())
    }
}
