//! Refuses, before any work, paths that cannot be written or that clash with each other.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

use crate::signals;

/// Checks that each of `outputs` can be written, and would replace neither an input nor another output.
pub fn check<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    let inputs = Vec::from_iter(inputs);
    ensure!(
        inputs.iter().filter(|path| is_standard(path)).count() <= 1,
        "only one file can come from standard input"
    );
    // The shell may have attached standard input to the file that is about to be replaced.
    let source = |path: &Path| place(if is_standard(path) { "/dev/stdin".as_ref() } else { path });
    let mut written = Vec::new();
    for output in outputs.into_iter().filter(|path| !is_standard(path)) {
        signals::check_writable(output)?;
        let Some(target) = place(output) else { continue };
        let name = output.display();
        if inputs.iter().any(|input| source(input).as_ref() == Some(&target)) {
            bail!("{name}: this is also an input, which would be lost; write to another file");
        }
        ensure!(!written.contains(&target), "{name}: two outputs cannot go to the same file");
        written.push(target);
    }
    Ok(())
}

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether both paths lead to one file.
pub fn are_same(first: &Path, second: &Path) -> bool {
    place(first).is_some_and(|file| Some(file) == place(second))
}

/// Where the file at `path` is or would be. Devices and pipes have no place, as nothing replaces them.
fn place(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return path.canonicalize().ok().filter(|place| place.is_file());
    }
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
