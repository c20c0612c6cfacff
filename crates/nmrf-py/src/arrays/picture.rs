//! A labelling as a picture for a notebook.

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::errors::value_error;

/// The PNG file of an image of grey levels.
#[pyfunction]
pub fn grey_png(greys: PyReadonlyArray2<'_, u8>) -> PyResult<Vec<u8>> {
    let mut file = Vec::new();
    let encoder = png::Encoder::new(&mut file, greys.shape()[1] as u32, greys.shape()[0] as u32);
    let mut writer = encoder.write_header().map_err(value_error)?;
    writer.write_image_data(greys.as_slice()?).map_err(value_error)?;
    writer.finish().map_err(value_error)?;
    Ok(file)
}
