//! toulbar2's format for quadratic pseudo-Boolean problems: one triangle of a symmetric matrix.

use nmrf_core::{Model, Sense, limits};

use super::Costs;
use crate::Error;
use crate::text::Scanner;

/// Twice this is still a score that a model takes.
const LARGEST: f64 = 1e289;

pub(in crate::model) fn read(scanner: &mut Scanner) -> Result<Model, Error> {
    scanner.allow_comments(b'#');
    let (has_spins, variables) = scanner.signed("the number of variables")?;
    let (is_maximized, count) = scanner.signed("the number of entries")?;
    scanner.within("factors", count, limits::FACTORS)?;
    scanner.fit(count * 2 * size_of::<u64>())?;
    let sense = if is_maximized { Sense::Max } else { Sense::Min };
    let mut costs = Costs::new(scanner, sense, 0, i128::MAX);
    costs.extend_variables(scanner, variables)?;

    for entry in 1..=count {
        let place = format_args!("entry {entry} of {count}");
        let expected = format_args!("a variable from 1 to {variables} ({place})");
        let mut ends = [0; 2];
        for end in &mut ends {
            *end = scanner.integer(expected)?.wrapping_sub(1);
            if *end >= variables {
                return Err(scanner.unexpected(expected));
            }
        }
        let weight = fast_float2::parse(scanner.word()?).ok().filter(|w: &f64| w.abs() <= LARGEST);
        let weight = weight.ok_or_else(|| scanner.unexpected(format!("a weight ({place})")))?;
        let (scope, products): (_, &[f64]) = match (ends[0] == ends[1], has_spins) {
            (true, false) => (&ends[..1], &[0.0, 1.0]),
            (true, true) => (&ends[..1], &[1.0, -1.0]),
            (false, false) => (&ends[..], &[0.0, 0.0, 0.0, 2.0]),
            (false, true) => (&ends[..], &[2.0, -2.0, -2.0, 2.0]),
        };
        let score = if is_maximized { weight } else { -weight };
        // Adding zero turns a negative zero into the usual one.
        costs.scores.extend(products.iter().map(|product| product * score + 0.0));
        costs.add_dense(scope).map_err(|kind| scanner.error(kind))?;
    }
    if !scanner.word()?.is_empty() {
        return Err(scanner.unexpected(format!("the end of the file after {count} entries")));
    }
    costs.finish(scanner, None)
}
