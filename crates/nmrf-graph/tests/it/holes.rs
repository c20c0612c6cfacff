use std::ops::{ControlFlow, RangeBounds};

use nmrf_graph::*;
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::{all_holes, shuffled, with_ear};

use crate::{run, samples, sorted};

fn listed(graph: &Graph, kind: HoleKind, lengths: impl RangeBounds<usize>) -> Vec<Vec<usize>> {
    let mut found = Vec::new();
    let visit = |cycle: &[usize]| {
        assert!(Hole { kind, vertices: cycle.to_vec() }.holds(graph));
        found.push(sorted(cycle));
        ControlFlow::<()>::Continue(())
    };
    let flow = run(|budget| match kind {
        HoleKind::Hole => holes(graph, lengths, budget, visit),
        HoleKind::Antihole => antiholes(graph, lengths, budget, visit),
    });
    assert!(flow.is_continue());
    sorted(&found)
}

#[test]
fn holes_are_found_and_listed_as_by_enumeration() {
    for graph in samples(1500, 12) {
        let (mut all, complement) = (all_holes(&graph), graph.complement());
        assert_eq!(listed(&graph, HoleKind::Hole, ..), all, "{graph:?}");
        assert_eq!(listed(&complement, HoleKind::Antihole, ..), all);

        let (any, odd) = (!all.is_empty(), all.iter().any(|hole| hole.len() % 2 == 1));
        assert_eq!(find_hole(&graph).map(|hole| hole.holds(&graph)), any.then_some(true));
        let antihole = run(|budget| find_antihole(&complement, budget));
        assert_eq!(antihole.map(|hole| hole.holds(&complement)), any.then_some(true));
        let hole = run(|budget| find_odd_hole(&graph, budget));
        assert_eq!(hole.map(|hole| hole.holds(&graph) && hole.is_odd()), odd.then_some(true));
        let antihole = run(|budget| find_odd_antihole(&complement, budget));
        assert_eq!(antihole.map(|h| h.holds(&complement) && h.is_odd()), odd.then_some(true));

        all.retain(|hole| (5..=6).contains(&hole.len()));
        assert_eq!(listed(&graph, HoleKind::Hole, 5..7), all, "{graph:?}");
    }
}

#[test]
fn antiholes_of_large_sparse_graphs_are_found_without_the_complement() {
    // A long path adds no odd antihole, and makes the complement too large for this memory.
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default().with_memory_limit(1 << 20));
    for graph in samples(300, 12).filter(|graph| graph.vertex_count() >= 2) {
        let odd = all_holes(&graph).iter().any(|hole| hole.len() % 2 == 1);
        let large = shuffled(rng, &with_ear(&graph.complement(), 0, 1, 2000));
        let antihole = find_odd_antihole(&large, &budget).unwrap();
        assert_eq!(antihole.map(|h| h.holds(&large) && h.is_odd()), odd.then_some(true));
        assert!(find_antihole(&large, &budget).unwrap().unwrap().holds(&large));
    }
}

#[test]
fn listing_is_quick_on_large_sparse_graphs_and_can_be_stopped() {
    assert_eq!(listed(&families::hole(200_000), HoleKind::Hole, ..).len(), 1);
    let grid = families::grid(60, 60);
    assert_eq!(listed(&grid, HoleKind::Hole, ..=6).len(), 59 * 59);
    let first = run(|budget| holes(&grid, 8..=8, budget, |hole| ControlFlow::Break(hole.len())));
    assert_eq!(first, ControlFlow::Break(8));
}

#[test]
fn a_false_witness_is_rejected() {
    let graph = families::hole(7).replicate(0);
    for vertices in
        [vec![0, 1, 2, 3, 4, 6, 5], vec![0, 1, 2, 3, 4, 5, 6, 7], vec![0, 1, 7], vec![9; 5]]
    {
        assert!(!Hole { kind: HoleKind::Hole, vertices }.holds(&graph));
    }
    assert!(!Hole { kind: HoleKind::Antihole, vertices: (0..7).collect() }.holds(&graph));
}
