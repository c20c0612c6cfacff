//! Writes files so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use bzip2::write::BzEncoder;
use flate2::write::GzEncoder;
use lzma_rust2::{XzOptions, XzWriter};
use tempfile::NamedTempFile;

use crate::Error;
use crate::format::{Compression, Named};

/// Creates the file at `path` with what `write` writes, buffered, and compressed if the name ends
/// in `.gz`, `.xz` or `.bz2`. `-` is standard output.
///
/// An existing file is replaced only once the new one is complete, and keeps its permissions.
/// Symbolic links are followed. Devices and pipes are written in place.
///
/// # Errors
/// If `write` fails, or the file cannot be written.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    write_atomically_noting_draft(path, |_| {}, write)
}

/// Like [`write_atomically`], but tells `note` where the unfinished file lies, if there is one.
/// A program that exits on a signal can then remove it.
///
/// # Errors
/// As [`write_atomically`] gives them.
pub fn write_atomically_noting_draft(
    path: impl AsRef<Path>,
    note: impl FnOnce(&Path),
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    if is_standard_output(path) {
        return buffered(&mut io::stdout().lock(), write)
            .map_err(|error| Error::new(&name_of(path), None, error));
    }
    replace(path, note, |file| compressed(file, Compression::of_extension(path), write))
        .map_err(|error| Error::new(&name_of(path), None, error))
}

/// Refuses a path that [`write_atomically`] could not create or replace, and changes nothing.
/// It is better to hear of that before a long computation than after.
///
/// # Errors
/// If the path cannot be written.
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    let check = || {
        // Opening a pipe would wait for its reader, and closing it would end the stream.
        let is_special = fs::metadata(path).is_ok_and(|about| !about.is_file() && !about.is_dir());
        let target = follow_links(path);
        if !(is_standard_output(path) || is_special) {
            let exists = open_existing(path)?.is_some();
            if !(exists && names_a_descriptor(&target)) {
                draft_beside(&target)?;
            }
        }
        Ok::<_, io::Error>(())
    };
    check().map_err(|error| Error::new(&name_of(path), None, error))
}

/// What messages call the output at `path`.
pub(crate) fn name_of(path: &Path) -> String {
    if is_standard_output(path) { "standard output".to_owned() } else { path.display().to_string() }
}

fn is_standard_output(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

/// Opening a file refuses one that is read-only, which renaming would not.
fn open_existing(path: &Path) -> io::Result<Option<File>> {
    match File::options().append(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    let (folder, text) = (folder_of(target), target.as_os_str().as_encoded_bytes());
    if text.last().is_none_or(|&last| std::path::is_separator(last.into())) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "expected the name of a file"));
    }
    if !folder.is_dir() {
        let message = format!("there is no folder {}", folder.display());
        return Err(io::Error::new(io::ErrorKind::NotFound, message));
    }
    // `File::create_new` gives the usual permissions, where `tempfile` would make the file private.
    tempfile::Builder::new().prefix(".nmrf-").make_in(folder, |draft| File::create_new(draft))
}

fn replace(
    path: &Path,
    note: impl FnOnce(&Path),
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut existing = open_existing(path)?;
    let target = follow_links(path);
    let mut permissions = None;
    if let Some(file) = &mut existing {
        let about = file.metadata()?;
        if !about.is_file() || names_a_descriptor(&target) {
            return write(file);
        }
        permissions = Some(about.permissions());
    }
    drop(existing);
    let mut draft = draft_beside(&target)?;
    note(draft.path());
    if let Some(permissions) = &permissions {
        draft.as_file().set_permissions(permissions.clone())?;
    }
    write(draft.as_file_mut())?;
    if permissions.is_some() {
        draft.as_file().sync_data()?;
    }
    draft.persist(target)?;
    Ok(())
}

/// The end of a chain of links, which need not exist.
fn follow_links(path: &Path) -> PathBuf {
    const LONGEST_CHAIN: usize = 64;
    let next = |link: &PathBuf| {
        let target = fs::read_link(link).ok().filter(|_| !names_a_descriptor(link))?;
        Some(folder_of(link).join(target))
    };
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(LONGEST_CHAIN).last().expect("the chain starts at the path")
}

/// Whether `path` stands for a file that is already open, as `/dev/fd/2` does.
fn names_a_descriptor(path: &Path) -> bool {
    let folder = folder_of(path).canonicalize();
    folder.is_ok_and(|folder| folder.starts_with("/proc") || folder.starts_with("/dev/fd"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|&folder| folder != "").unwrap_or(Path::new("."))
}

fn compressed(
    file: &mut File,
    compression: Option<Compression>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    match compression {
        None => buffered(file, write),
        Some(Compression::Gzip) => {
            let mut encoder = GzEncoder::new(file, flate2::Compression::default());
            buffered(&mut encoder, write)?;
            encoder.try_finish()
        }
        Some(Compression::Bzip2) => {
            let mut encoder = BzEncoder::new(file, bzip2::Compression::default());
            buffered(&mut encoder, write)?;
            encoder.try_finish()
        }
        Some(Compression::Xz) => {
            let mut encoder = XzWriter::new(file, XzOptions::with_preset(3))?;
            buffered(&mut encoder, write)?;
            encoder.finish().map(drop)
        }
    }
}

fn buffered(
    sink: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, sink);
    write(&mut writer)?;
    writer.flush()
}
