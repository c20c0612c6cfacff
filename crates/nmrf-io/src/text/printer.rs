//! Prints many numbers without the cost of `write!`.

use std::fmt::Display;
use std::io::{self, Write};

use nmrf_core::Number;

use super::decimal::shift_point;

/// Gathers text, and hands it to the writer in large pieces. [`finish`](Self::finish) must follow.
pub(crate) struct Printer<W> {
    writer: W,
    pending: Vec<u8>,
}

impl<W: Write> Printer<W> {
    pub fn new(writer: W) -> Self {
        Self { writer, pending: Vec::new() }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.pending.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub fn integer(&mut self, integer: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(integer))
    }

    /// Prints the digits that it takes to read `number` back exactly.
    pub fn number(&mut self, number: Number) -> &mut Self {
        match number {
            Number::Integer(integer) => self.integer(integer),
            Number::Real(real) => self.text(zmij::Buffer::new().format(real)),
        }
    }

    /// Prints each item with `print`, and `separator` between them.
    #[inline]
    pub fn joined<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T),
    ) -> io::Result<&mut Self> {
        for (position, item) in items.into_iter().enumerate() {
            print(self.text(if position > 0 { separator } else { "" }), item);
            self.pass_on()?;
        }
        Ok(self)
    }

    /// Prints `integers` with spaces between them.
    pub fn integers(&mut self, integers: &[usize]) -> io::Result<&mut Self> {
        self.joined(integers, " ", |printer, &integer| _ = printer.integer(integer))
    }

    /// Prints `integers` with a space before each.
    pub fn spaced_integers(&mut self, integers: &[usize]) -> io::Result<&mut Self> {
        self.text(if integers.is_empty() { "" } else { " " }).integers(integers)
    }

    pub fn display(&mut self, shown: impl Display) -> &mut Self {
        write!(self.pending, "{shown}").expect("a vector takes any text");
        self
    }

    /// Prints `units` of `10^-decimals` exactly, with at least that many decimals and no exponent.
    pub fn decimal(&mut self, units: f64, decimals: u8) -> &mut Self {
        let whole = units as i64;
        if whole as f64 == units && whole != i64::MAX {
            shift_point(itoa::Buffer::new().format(whole), decimals, &mut self.pending);
        } else {
            shift_point(&units.to_string(), decimals, &mut self.pending);
        }
        self
    }

    #[inline]
    pub fn end_line(&mut self) -> io::Result<()> {
        self.pending.push(b'\n');
        self.pass_on()
    }

    /// Hands over what has gathered, if that is much. A long line calls this as it grows.
    #[inline]
    pub fn pass_on(&mut self) -> io::Result<()> {
        if self.pending.len() >= 1 << 16 {
            self.writer.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.write_all(&self.pending)
    }
}
