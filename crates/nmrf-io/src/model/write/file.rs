//! Writes a model to a path.

use std::path::Path;

use nmrf_core::Model;

use super::{Change, Conversion};
use crate::format::Named;
use crate::{Error, ErrorKind, ModelFormat, output};

/// Writes `model` to `path`, in `format` or else that of the extension, and returns how the file
/// differs from the model. A [`Conversion`] tells that beforehand.
///
/// The file is compressed if its name ends in `.gz`, `.xz` or `.bz2`. `-` is standard output. An
/// existing file is replaced only once the new one is complete.
///
/// ```
/// use nmrf_io::{ModelOptions, read_model, read_model_from, write_model};
///
/// let options = ModelOptions::default();
/// let model = read_model_from("MARKOV 1 2 1 1 0 2 3 5".as_bytes(), "coin.uai", &options)?;
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("coin.LG.gz");
/// assert_eq!(write_model(&path, &model, None)?, []);
/// assert_eq!(read_model(&path, &options)?.score(&[1]), model.score(&[1]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the format is unknown or cannot hold the model, or the file cannot be written.
pub fn write_model(
    path: impl AsRef<Path>,
    model: &Model,
    format: Option<ModelFormat>,
) -> Result<Vec<Change>, Error> {
    write_model_noting_draft(path.as_ref(), model, format, |_| {})
}

/// Like [`write_model`], but tells `note` where the unfinished file lies, if there is one.
#[doc(hidden)]
pub fn write_model_noting_draft(
    path: &Path,
    model: &Model,
    format: Option<ModelFormat>,
    note: impl FnOnce(&Path),
) -> Result<Vec<Change>, Error> {
    let refuse = |kind: ErrorKind| Error::new(&output::name_of(path), None, kind);
    let Some(format) = format.or_else(|| ModelFormat::from_path(path)) else {
        return Err(refuse(ErrorKind::UnknownFormat { extensions: ModelFormat::listed(".") }));
    };
    let conversion = Conversion::new(model, format).map_err(|unfit| refuse(unfit.into()))?;
    output::write_atomically_noting_draft(path, note, |file| conversion.write(file))?;
    Ok(conversion.changes)
}
