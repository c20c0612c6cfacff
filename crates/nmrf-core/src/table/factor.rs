//! A table on its variables: the operations that need to know how many states those have.

use super::{Exceptions, Kind, Shape, TableBuffer, TableView, dispatch};

/// A table over some variables. Its methods take the `domains` of the graph that it is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factor<'a, T> {
    /// The variables, all distinct.
    pub scope: &'a [usize],
    /// The entries.
    pub table: TableView<'a, T>,
}

impl<'a, T: Copy> Factor<'a, T> {
    #[inline]
    pub(super) fn shape<'s>(&'s self, domains: &'s [usize]) -> Shape<'s> {
        Shape { scope: self.scope, domains }
    }

    /// The entry when the variable at each position of the scope has the state `state(position)`.
    #[inline]
    pub fn entry(&self, domains: &[usize], state: impl Fn(usize) -> usize) -> T {
        dispatch!(self.table, table => table.entry(self.shape(domains), state))
    }

    /// The entry that `assignment`, a state for every variable of the model, selects.
    #[inline]
    pub fn at(&self, domains: &[usize], assignment: &[usize]) -> T {
        self.entry(domains, |position| assignment[self.scope[position]])
    }

    /// Calls `visit` with each state of the variable at `position` and its entry, when the variable
    /// at each other position has the state `state(other)`.
    #[inline]
    pub fn along(
        &self,
        domains: &[usize],
        position: usize,
        state: impl Fn(usize) -> usize,
        visit: impl FnMut(usize, T),
    ) {
        dispatch!(self.table, table => table.along(self.shape(domains), position, state, visit))
    }

    /// The number of tuples, or `usize::MAX` if there are more. It may be far more than is stored.
    pub fn size(&self, domains: &[usize]) -> usize {
        self.shape(domains).size()
    }

    /// Appends the entry of every tuple, in table order. Ask for the [`size`](Self::size) first.
    pub fn append_dense(&self, domains: &[usize], entries: &mut Vec<T>) {
        dispatch!(self.table, table => table.append_dense(self.shape(domains), entries))
    }

    /// The table as a default and the tuples that may differ from it, if it is stored in a way that
    /// tells those without a look at every tuple.
    pub fn exceptions(&self, domains: &[usize]) -> Option<Exceptions<'a, T>> {
        dispatch!(self.table, table => table.exceptions(self.shape(domains)))
    }

    /// How many tuples it takes to list the table: its [`exceptions`](Self::exceptions) if it has
    /// them, and otherwise all. Nothing is listed to find this.
    pub fn listing_size(&self, domains: &[usize]) -> usize {
        dispatch!(self.table, table => table.listing_size(self.shape(domains)))
    }

    /// About how many numbers [`restrict`](Self::restrict) writes, if it keeps `size` tuples.
    pub fn restricted_size(&self, size: usize) -> usize {
        dispatch!(self.table, table => table.restricted_size(size))
    }

    /// The table on the states `kept(variable)` of each variable: one or more, in ascending order.
    ///
    /// Variables that keep one state leave the scope. If fewer than two stay, the table is dense.
    pub fn restrict<'b, 'k>(
        &self,
        domains: &[usize],
        kept: impl Fn(usize) -> &'k [u32],
        buffer: &'b mut TableBuffer<T>,
    ) -> TableView<'b, T> {
        dispatch!(self.table, table => table.restrict(self.shape(domains), kept, buffer))
    }
}
