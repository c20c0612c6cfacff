//! Keeps track of the unfinished file, so that a program that ends at once does not leave it behind.

use std::cell::Cell;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use nmrf::Model;
use nmrf::io::{Change, ModelFormat};

use super::lock;
use crate::paths;

/// It is locked from before a draft is created until its path is stored.
static DRAFT: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Refuses a path that cannot be written, which it finds out with an empty draft.
pub fn check_writable(path: &Path) -> anyhow::Result<()> {
    let _draft = lock(&DRAFT);
    Ok(nmrf::io::check_writable(path)?)
}

/// Replaces the file at `path` once `write` is done.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let watch = Watch::new(path);
    let write = |file: &mut dyn Write| {
        watch.release();
        write(file)
    };
    Ok(nmrf::io::write_atomically_noting_draft(path, |draft| watch.remember(draft), write)?)
}

/// Replaces the file at `path` with `model`, and returns what the format changed.
pub fn write_model(path: &Path, model: &Model, format: ModelFormat) -> anyhow::Result<Vec<Change>> {
    let watch = Watch::new(path);
    Ok(nmrf::io::write_model_noting_draft(path, model, Some(format), |draft| {
        watch.remember(draft)
    })?)
}

/// One write, which holds the lock until it has a draft.
struct Watch(Cell<Option<MutexGuard<'static, Option<PathBuf>>>>);

impl Watch {
    fn new(path: &Path) -> Self {
        // A pipe has no draft, and may keep the writer waiting for ever.
        let is_stream = paths::is_standard(path) || (path.exists() && !path.is_file());
        Self(Cell::new((!is_stream).then(|| lock(&DRAFT))))
    }

    fn remember(&self, draft: &Path) {
        *self.0.take().unwrap_or_else(|| lock(&DRAFT)) = Some(draft.to_owned());
    }

    fn release(&self) {
        self.0.set(None);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.release();
        *lock(&DRAFT) = None;
    }
}

/// Removes the draft, if there is one. While the result lives, the writer can neither start another
/// nor report this one as missing.
pub(super) fn discard() -> MutexGuard<'static, Option<PathBuf>> {
    let draft = lock(&DRAFT);
    if let Some(path) = &*draft {
        _ = fs::remove_file(path);
    }
    draft
}

/// Removes the draft for a thread that may hold the lock itself.
#[cfg(target_os = "linux")]
pub fn discard_without_waiting() {
    if let Ok(draft) = DRAFT.try_lock()
        && let Some(path) = &*draft
    {
        _ = fs::remove_file(path);
    }
}
