//! An order of elimination by least degree. The solver's planner finds better ones, but lives above this crate.

use std::collections::BTreeSet;

use crate::{Meter, Stopped, table_size};

/// No table of more variables is listed.
const LONGEST_SCOPE: usize = 24;

/// An order of all variables whose buckets have at most `room` entries together, if one is found.
pub(super) fn within(
    domains: &[usize],
    scopes: &[Vec<usize>],
    mut room: usize,
    meter: &mut Meter<'_>,
) -> Result<Option<Vec<usize>>, Stopped> {
    let mut neighbors = vec![BTreeSet::new(); domains.len()];
    for scope in scopes {
        if scope.len() > LONGEST_SCOPE {
            return Ok(None);
        }
        join(&mut neighbors, scope, meter)?;
    }
    let mut queue = BTreeSet::from_iter(neighbors.iter().map(BTreeSet::len).zip(0..));
    let mut order = Vec::with_capacity(domains.len());
    while let Some((degree, variable)) = queue.pop_first() {
        let clique = Vec::from_iter(std::mem::take(&mut neighbors[variable]));
        let size = table_size(domains, &clique).saturating_mul(domains[variable]);
        if degree >= LONGEST_SCOPE || size > room {
            return Ok(None);
        }
        room -= size;
        order.push(variable);
        for &member in &clique {
            queue.remove(&(neighbors[member].len(), member));
            neighbors[member].remove(&variable);
        }
        join(&mut neighbors, &clique, meter)?;
        queue.extend(clique.iter().map(|&member| (neighbors[member].len(), member)));
    }
    Ok(Some(order))
}

fn join(
    neighbors: &mut [BTreeSet<usize>],
    clique: &[usize],
    meter: &mut Meter<'_>,
) -> Result<(), Stopped> {
    for &member in clique {
        neighbors[member].extend(clique.iter().filter(|&&other| other != member));
    }
    meter.tick(32 * (1 + clique.len() * clique.len()))
}
