//! Arrays, names of options and pickles, between Python and Rust.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::errors::value_error;

/// An array of numpy's usual integers.
pub type Indices = Py<PyArray1<i64>>;

pub fn indices(py: Python<'_>, numbers: Vec<usize>) -> Indices {
    let signed: Vec<i64> = numbers.into_iter().map(|number| number as i64).collect();
    signed.into_pyarray(py).unbind()
}

/// The one of `all` that is called `word`.
pub fn choice<T: Copy, Name: AsRef<str>>(
    what: &str,
    word: &str,
    all: &[T],
    name: impl Fn(T) -> Name,
) -> PyResult<T> {
    let is_named = |each: &T| name(*each).as_ref().eq_ignore_ascii_case(word);
    all.iter().copied().find(is_named).ok_or_else(|| {
        let names = Vec::from_iter(all.iter().map(|&each| name(each).as_ref().to_owned()));
        value_error(format!("{what}: expected one of {}, found `{word}`", names.join(", ")))
    })
}

/// The bytes for a pickle. They carry the release, as no other need read them.
pub fn pack(contents: &impl Serialize) -> PyResult<Vec<u8>> {
    postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), contents)).map_err(value_error)
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    let damaged = |error| value_error(format!("the pickle is damaged: {error}"));
    let (release, rest): (&str, _) = postcard::take_from_bytes(bytes).map_err(damaged)?;
    if release != env!("CARGO_PKG_VERSION") {
        return Err(value_error(format!(
            "the pickle is from nmrf {release}; to keep a model or a graph, `write` it"
        )));
    }
    postcard::from_bytes(rest).map_err(damaged)
}
