//! Theta on the threads of its budget.

use nmrf_core::{Budget, Weights};
use nmrf_graph::families;
use nmrf_sdp::{Options, theta};

#[test]
fn a_large_graph_leaves_rayons_global_pool_alone() {
    let graph = families::complete_multipartite(&[5; 82]);
    let budget = Budget::default().with_threads(2.try_into().unwrap());
    let found = theta(&graph, &Weights::ones(410), &Options::default(), &budget).unwrap();
    crate::assert_holds(&found, 5.0);
    // This fails once anything has used the global pool.
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
}
