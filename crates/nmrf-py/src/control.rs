//! The keywords that every solving call takes, and the run that they set up.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use nmrf::{Budget, Interrupt, Objective, Selection};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{ensure_memory, value_error};
use crate::watch::Watch;

/// A job on an input of at most so many bytes is first tried for so many ticks on the calling
/// thread, which cannot hear signals meanwhile. Starting a thread takes longer than many jobs do.
const SMALL_INPUT: usize = 1 << 16;
const QUICK_TICKS: u64 = 1 << 19;
/// The solver's copies of an input, in all.
const COPIES: usize = 3;
const MOST_THREADS: f64 = 1024.0;

/// The keywords that a call takes. Each kind has those before it too.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Takes {
    Limits,
    /// `gap` and `target`.
    Stops,
    /// `on_solution`.
    Stream,
}

pub struct Control<'py> {
    budget: Budget,
    threads: Option<NonZeroUsize>,
    watch: Watch<'py>,
}

impl<'py> Control<'py> {
    /// The time counts from now. A graph has no `objective`.
    pub fn new(
        keywords: &Bound<'py, PyDict>,
        takes: Takes,
        objective: Option<Objective>,
    ) -> PyResult<Self> {
        let (mut budget, mut threads) = (Budget::default(), None);
        let mut watch = Watch { py: keywords.py(), objective, on_solution: None, progress: None };
        for (key, value) in keywords {
            let key: String = key.extract()?;
            let number = |expected, is_allowed: fn(f64) -> bool| match value.extract() {
                Ok(number) if is_allowed(number) => Ok(number),
                Ok(_) => Err(value_error(format!("{key}: expected {expected}, found {value}"))),
                Err(_) => Err(PyTypeError::new_err(format!(
                    "{key}: expected {expected}, found {value:?}"
                ))),
            };
            let amount = || number("a number that is not negative", |number| number >= 0.0);
            let needs = match key.as_str() {
                "time_limit" | "memory_limit" | "threads" | "progress" => Some(Takes::Limits),
                "gap" | "target" => Some(Takes::Stops),
                "on_solution" => Some(Takes::Stream),
                _ => None,
            };
            if needs.is_none_or(|needs| needs > takes) {
                return Err(PyTypeError::new_err(format!("this call takes no keyword `{key}`")));
            }
            match key.as_str() {
                _ if value.is_none() => {}
                "time_limit" => {
                    let limit = Duration::try_from_secs_f64(amount()?).ok();
                    if let Some(end) = limit.and_then(|limit| Instant::now().checked_add(limit)) {
                        budget = budget.with_deadline(end);
                    }
                }
                "memory_limit" => {
                    budget = budget.with_memory_limit((amount()? * 1_048_576.0) as usize)
                }
                "threads" => {
                    let is_count =
                        |count: f64| (1.0..=MOST_THREADS).contains(&count) && count.fract() == 0.0;
                    threads = NonZeroUsize::new(
                        number("a whole number from 1 to 1024", is_count)? as usize
                    );
                }
                "gap" => budget = budget.with_gap(amount()?),
                "target" => {
                    let target = number("a finite number", f64::is_finite)?;
                    budget = budget.with_target(objective.unwrap_or_default().score(target));
                }
                "progress" => watch.progress = Some(value),
                _ => watch.on_solution = Some(value),
            }
        }
        Ok(Self { budget, threads, watch })
    }

    /// Runs `job`, whose input has about so many `bytes`, without the interpreter's lock.
    /// It may be called a second time, if the first was cut short.
    pub fn run<T: Send>(
        &self,
        bytes: usize,
        mut job: impl FnMut(&Budget) -> T + Send,
    ) -> PyResult<T> {
        match self.try_quickly(bytes, &mut job)? {
            Some(answer) => Ok(answer),
            None => self.run_once(job),
        }
    }

    /// The same for a job that cannot be repeated.
    pub fn run_once<T: Send>(&self, job: impl FnOnce(&Budget) -> T + Send) -> PyResult<T> {
        self.watch.run(self.full_budget(), |budget| guarded(|| job(budget)))?
    }

    /// Like [`run`](Self::run), for a job that owns its input, so that Ctrl-C need not wait for it.
    pub fn run_owned<T: Send + 'static>(
        &self,
        bytes: usize,
        mut job: impl FnMut(&Budget) -> T + Send + 'static,
    ) -> PyResult<T> {
        match self.try_quickly(bytes, &mut job)? {
            Some(answer) => Ok(answer),
            None => {
                self.watch.run_owned(self.full_budget(), move |budget| guarded(|| job(budget)))?
            }
        }
    }

    fn try_quickly<T: Send>(
        &self,
        bytes: usize,
        job: impl FnOnce(&Budget) -> T + Send,
    ) -> PyResult<Option<T>> {
        ensure_memory(bytes.saturating_mul(COPIES))?;
        if bytes > SMALL_INPUT || self.watch.has_listener() {
            return Ok(None);
        }
        let cut = Interrupt::default();
        let quick = self.budget.clone().with_interrupt(cut.clone()).with_tick_limit(QUICK_TICKS);
        let answer = self.py().detach(|| guarded(|| job(&quick)))?;
        Ok(if cut.is_triggered() { None } else { Some(answer) })
    }

    fn full_budget(&self) -> Budget {
        self.budget.clone().with_threads(self.threads.unwrap_or_else(cores))
    }

    pub fn py(&self) -> Python<'py> {
        self.watch.py
    }
}

/// Turns a panic into an exception that `except Exception` catches.
fn guarded<T>(job: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(job)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        PyRuntimeError::new_err(format!("a fault in nmrf: {cause}"))
    })
}

fn cores() -> NonZeroUsize {
    static CORES: OnceLock<NonZeroUsize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
}

pub fn checked_window(window: f64) -> PyResult<f64> {
    if window >= 0.0 {
        return Ok(window);
    }
    Err(value_error(format!("expected a window that is not negative, found {window}")))
}

pub fn selection(most: Option<i64>, window: Option<f64>) -> PyResult<Selection> {
    let most = match most {
        None => Selection::MOST,
        Some(most) if (1..=Selection::MOST as i64).contains(&most) => most as usize,
        Some(most) => {
            let limit = Selection::MOST;
            return Err(value_error(format!("expected 1 to {limit} solutions, found {most}")));
        }
    };
    Ok(match window {
        Some(window) => Selection::within(checked_window(window)?).with_most(most),
        None => Selection::top(most),
    })
}
