//! The names of states, as files list them and refer to them.

use nmrf_core::Model;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::text::Scanner;

/// About what a name takes in memory, beyond its letters, while it is held and indexed.
pub(super) const NAME_BYTES: usize = 96;

/// Adds `name` to `names`, which take `bytes` so far.
pub(super) fn push_name(
    scanner: &mut Scanner,
    name: String,
    names: &mut Vec<String>,
    bytes: &mut usize,
) -> Result<(), Error> {
    *bytes += name.len() + NAME_BYTES;
    names.push(name);
    scanner.fit(*bytes)
}

/// The variable of this name. toulbar2 calls those that have none `x0`, `x1` and so on.
pub(super) fn toulbar2_variable(model: &Model, name: &[u8]) -> Option<usize> {
    if let Some(variable) = model.find_variable(str::from_utf8(name).ok()?) {
        return Some(variable);
    }
    parse_index(name.strip_prefix(b"x")?).filter(|&variable| {
        variable < model.variable_count() && model.variable_name(variable).is_none()
    })
}

/// The state that toulbar2 gives this name, which is `v0`, `v1` and so on where states have none.
pub(super) fn implicit_state(model: &Model, variable: usize, name: &[u8]) -> Option<usize> {
    parse_index(name.strip_prefix(b"v")?)
        .filter(|&state| state < model.domains()[variable] && model.state_names(variable).is_none())
}

/// A word of digits alone, as a number.
#[inline]
pub(super) fn parse_index(word: &[u8]) -> Option<usize> {
    let mut index = 0_usize;
    for &byte in word {
        if !byte.is_ascii_digit() {
            return None;
        }
        index = index.checked_mul(10)?.checked_add(usize::from(byte - b'0'))?;
    }
    if word.is_empty() { None } else { Some(index) }
}

/// The states by name of the variables that have too many to search.
#[derive(Default)]
pub(super) struct StateIndex(FxHashMap<usize, FxHashMap<Box<[u8]>, usize>>);

impl StateIndex {
    /// The state of `variable` that has this `name`. It is quickest if that is `likely` or the next.
    #[inline]
    pub fn find(
        &mut self,
        variable: usize,
        states: &[String],
        name: &[u8],
        likely: usize,
    ) -> Option<usize> {
        const FEW: usize = 32;
        if states.len() <= FEW {
            let mut likely_first = (likely..states.len()).chain(0..likely);
            return likely_first.find(|&state| states[state].as_bytes() == name);
        }
        let index = || states.iter().map(|state| state.as_bytes().into()).zip(0..).collect();
        self.0.entry(variable).or_insert_with(index).get(name).copied()
    }
}
