//! The names of states, as files list them and refer to them.

use rustc_hash::FxHashMap;

use crate::Error;
use crate::text::Scanner;

/// About what a name takes in memory, beyond its letters, while it is held and indexed.
pub(super) const NAME_BYTES: usize = 96;

/// Adds the word that was just read to `names`, which take `bytes` so far.
pub(super) fn push_name(
    scanner: &mut Scanner,
    names: &mut Vec<String>,
    bytes: &mut usize,
) -> Result<(), Error> {
    let name = scanner.name()?;
    *bytes += name.len() + NAME_BYTES;
    names.push(name);
    scanner.fit(*bytes)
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
