//! Standard output.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use serde::Serialize;

pub type Output = BufWriter<Stdout>;

/// Prints `report` as one line of JSON, or as text for people.
pub fn print(
    out: &mut Output,
    report: &(impl Display + Serialize),
    as_json: bool,
) -> io::Result<()> {
    if as_json {
        serde_json::to_writer(&mut *out, report)?;
        writeln!(out)
    } else {
        write!(out, "{report}")
    }
}
