//! A Markdown table that is printed a row at a time.

use std::fmt::Display;
use std::io::{self, Write};

/// The cell of something that was not measured.
pub const BLANK: &str = "-";

struct Cell {
    title: String,
    text: String,
    is_number: bool,
}

/// Cells that know their titles, so that a suite names each column where it fills it.
#[derive(Default)]
pub struct Row(Vec<Cell>);

impl Row {
    /// Adds a cell that is aligned left.
    pub fn text(self, title: &str, text: impl Display) -> Self {
        self.with(title, text, false)
    }

    /// Adds a cell that is aligned right.
    pub fn number(self, title: &str, number: impl Display) -> Self {
        self.with(title, number, true)
    }

    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    fn with(mut self, title: &str, text: impl Display, is_number: bool) -> Self {
        let text = text.to_string().replace('|', "\\|").replace(['\n', '\r'], " ");
        self.0.push(Cell { title: title.to_owned(), text, is_number });
        self
    }
}

/// The first row gives the titles, and the widths of the columns that have none.
#[derive(Default)]
pub struct Table {
    least_widths: Vec<(&'static str, usize)>,
    widths: Vec<usize>,
    lines: Vec<String>,
}

impl Table {
    pub fn new(least_widths: impl IntoIterator<Item = (&'static str, usize)>) -> Self {
        Self { least_widths: Vec::from_iter(least_widths), ..Self::default() }
    }

    pub fn push(&mut self, Row(cells): Row) -> io::Result<()> {
        if self.lines.is_empty() {
            self.widths = Vec::from_iter(cells.iter().map(|cell| self.width(cell)));
            self.print(&cells, |cell, _| cell.title.clone())?;
            self.print(&cells, |cell, width| {
                "-".repeat(width - 1) + if cell.is_number { ":" } else { "-" }
            })?;
        }
        self.print(&cells, |cell, _| cell.text.clone())
    }

    pub fn rows(&self) -> usize {
        self.lines.len().saturating_sub(2)
    }

    pub fn markdown(&self) -> String {
        self.lines.join("\n")
    }

    fn width(&self, cell: &Cell) -> usize {
        let given = self.least_widths.iter().find(|(title, _)| *title == cell.title);
        given.map_or(9, |(_, width)| *width).max(cell.title.len()).max(cell.text.len())
    }

    fn print(&mut self, cells: &[Cell], text: impl Fn(&Cell, usize) -> String) -> io::Result<()> {
        let padded = cells.iter().zip(&self.widths).map(|(cell, &width)| match text(cell, width) {
            text if cell.is_number => format!("{text:>width$}"),
            text => format!("{text:<width$}"),
        });
        let line = format!("| {} |", Vec::from_iter(padded).join(" | "));
        writeln!(io::stdout(), "{line}")?;
        self.lines.push(line);
        Ok(())
    }
}

/// Three significant digits or the whole part, and at most five decimals.
pub fn figure(number: f64) -> String {
    let decimals = (2.0 - number.log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{number:.decimals$}")
}

/// With commas between the thousands.
pub fn count(count: impl Display) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        assert_eq!([0, 999, 1000, 12_345_678].map(count), ["0", "999", "1,000", "12,345,678"]);
        assert_eq!(
            [0.0, 0.012_345, 9.0, 1234.6].map(figure),
            ["0.00000", "0.0123", "9.00", "1235"]
        );
    }
}
