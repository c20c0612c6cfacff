//! The bucket of a hub, which has a great many factors on few variables.
//!
//! Eliminating costs the bucket's size in time and a block in memory for each factor. So those on
//! the same variables are added up first, which costs only their own size.

use nmrf_core::{FactorGraph, Meter, Stopped, Weight, sum};
use rustc_hash::FxHashMap;

use crate::bucket::Bucket;

impl Bucket {
    /// Does what [`eliminate`](Self::eliminate) does, in time and memory that suit any number of factors.
    pub fn maximize(
        &mut self,
        graph: &mut FactorGraph<Weight>,
        variable: usize,
        unary: &[Weight],
        factors: &[usize],
        scope: &[usize],
        meter: &mut Meter<'_>,
    ) -> Result<usize, Stopped> {
        if factors.len() <= meter.tuning().crowd {
            return self.eliminate(graph, (variable, unary), factors, scope, meter);
        }
        let variables = [scope, &[variable]].concat();
        let mut sums = add_parallel(graph, factors, &variables, meter)?;
        let factors = Vec::from_iter(0..sums.factor_count());
        let others = Vec::from_iter(0..scope.len());
        let table = self.eliminate(&mut sums, (scope.len(), unary), &factors, &others, meter)?;
        Ok(graph.push_table(sums.table(table)))
    }
}

/// A graph on `variables`, numbered in that order, with the sum of the dense `factors` on each scope.
fn add_parallel(
    graph: &FactorGraph<Weight>,
    factors: &[usize],
    variables: &[usize],
    meter: &mut Meter<'_>,
) -> Result<FactorGraph<Weight>, Stopped> {
    let mut sums =
        FactorGraph::new(variables.iter().map(|&variable| graph.domains()[variable]).collect());
    let place = |variable: &usize| {
        variables.iter().position(|other| other == variable).expect("a variable of the bucket")
    };
    let mut tables = FxHashMap::default();
    for &factor in factors {
        let scope = graph.scope(factor);
        let entries = graph.dense(graph.table_index(factor));
        meter.tick(16 + entries.len())?;
        let table = *tables.entry(scope).or_insert_with(|| {
            let table = sums.push_dense(|stored| stored.resize(stored.len() + entries.len(), 0));
            sums.push_factor(scope.iter().map(place), table);
            table
        });
        for (total, &entry) in sums.dense_mut(table).iter_mut().zip(entries) {
            *total = sum(*total, entry);
        }
    }
    Ok(sums)
}
