use nmrf_graph::*;
use nmrf_testkit::graphs::{graph_where, is_berge, subsets};

use crate::{run, samples, sorted};

/// The maximal connected sets that no clique of up to `largest` vertices disconnects.
fn maximal_uncut_sets(graph: &Graph, largest: usize) -> Vec<Vec<usize>> {
    let all: Vec<_> = subsets(graph.vertex_count()).collect();
    let connected: Vec<_> = all.iter().map(|s| components(&graph.induced(s)).len() <= 1).collect();
    let is_cut = |&at: &usize| all[at].len() <= largest && graph.is_clique(&all[at]);
    let cuts: Vec<_> = (0..all.len()).filter(is_cut).collect();
    let uncut = (1..all.len()).filter(|set| cuts.iter().all(|cut| connected[set & !cut]));
    let uncut: Vec<_> = uncut.collect();
    let maximal = uncut.iter().filter(|&&a| uncut.iter().all(|&b| a == b || a & b != a));
    sorted(&Vec::from_iter(maximal.map(|&at| all[at].clone())))
}

#[test]
fn blocks_and_atoms_match_their_definitions_and_form_trees() {
    for graph in samples(1500, 9) {
        for (pieces, largest) in [(blocks(&graph), 1), (run(|budget| atoms(&graph, budget)), 9)] {
            let sets: Vec<_> = pieces.iter().map(|piece| sorted(piece.vertices())).collect();
            assert_eq!(sorted(&sets), maximal_uncut_sets(&graph, largest), "{graph:?}");
            for (at, piece) in pieces.iter().enumerate() {
                let parent = piece.parent().map_or(&[][..], |parent| &sets[parent]);
                assert!(piece.parent().is_none_or(|parent| parent > at));
                assert!(piece.separator().iter().all(|vertex| parent.contains(vertex)));
                assert!(graph.is_clique(piece.separator()) && !piece.interior().is_empty());
            }
        }
    }
}

#[test]
fn the_module_tree_holds_just_the_strong_modules() {
    for graph in samples(3000, 10) {
        let order = graph.vertex_count();
        let is_module = |set: &Vec<usize>| {
            let seen = |v| set.iter().filter(|&&u| graph.has_edge(u, v)).count();
            !set.is_empty() && (0..order).all(|v| set.contains(&v) || seen(v) % set.len() == 0)
        };
        let modules: Vec<_> = subsets(order).filter(is_module).collect();
        let nest = |a: &[usize], b: &[usize]| {
            [0, a.len(), b.len()].contains(&a.iter().filter(|v| b.contains(v)).count())
        };
        let strong = modules.iter().filter(|a| modules.iter().all(|b| nest(a, b))).cloned();
        let tree = run(|budget| ModuleTree::new(&graph, budget));
        let nodes = (0..tree.node_count()).map(|node| sorted(tree.vertices(node)));
        assert_eq!(sorted(&Vec::from_iter(nodes)), sorted(&Vec::from_iter(strong)), "{graph:?}");
        for node in 0..tree.node_count() {
            let quotient = graph.induced(&tree.representatives(node));
            let kind = match (quotient.edge_count(), quotient.non_edge_count()) {
                (0, 0) => ModuleKind::Leaf,
                (0, _) => ModuleKind::Parallel,
                (_, 0) => ModuleKind::Series,
                _ => ModuleKind::Prime,
            };
            assert_eq!(tree.kind(node), kind);
            assert!(tree.children(node).iter().all(|&child| child > node));
        }
    }
}

/// The 2-join with `side` on one side, if there is one.
fn two_join_at(graph: &Graph, side: &[usize]) -> Option<TwoJoin> {
    let other: Vec<_> = (0..graph.vertex_count()).filter(|v| !side.contains(v)).collect();
    let across = |u| Vec::from_iter(graph.neighbors(u).filter(|v| other.contains(v)));
    let mut bundles: Vec<_> = side.iter().map(|&u| across(u)).filter(|s| !s.is_empty()).collect();
    bundles.sort();
    bundles.dedup();
    let [a, b] = <[_; 2]>::try_from(bundles).ok()?;
    if a.iter().any(|v| b.contains(v)) || side.len() < 3 || other.len() < 3 {
        return None;
    }
    let seeing = |set: &[usize]| side.iter().copied().filter(|&u| across(u) == set).collect();
    let rest = other.iter().copied().filter(|v| !a.contains(v) && !b.contains(v)).collect();
    let near = JoinSide { a: seeing(&a), b: seeing(&b), rest: seeing(&[]) };
    Some(TwoJoin { sides: [near, JoinSide { a, b, rest }] })
}

#[test]
fn a_two_join_is_found_whenever_there_is_one_and_its_blocks_decide_perfection() {
    let mut found = [0, 0];
    for graph in samples(1200, 10) {
        let mut any = false;
        for join in subsets(graph.vertex_count()).filter_map(|side| two_join_at(&graph, &side)) {
            assert!(join.holds(&graph) && !join.holds(&graph.complement()));
            any |= join.blocks(&graph).iter().all(|block| block.len() < graph.vertex_count());
        }
        let join = run(|budget| find_two_join(&graph, budget));
        assert_eq!(join.is_some(), any, "{graph:?}");
        if let Some(join) = join {
            let verdict = join.blocks(&graph).iter().all(|block| is_berge(&graph.induced(block)));
            assert!(join.holds(&graph) && verdict == is_berge(&graph), "{graph:?}");
            found[usize::from(verdict)] += 1;
        }
    }
    assert!(found[0] > 5 && found[1] > 100, "{found:?}");
}

#[test]
fn skew_partitions_are_checked_for_shape_and_balance() {
    // A hub on a path of rim vertices from 1 to `end`, and a pendant vertex on the hub.
    let fan = |end: usize| graph_where(end + 2, |u, v| u == 0 || (v == u + 1 && v <= end));
    let balanced = |end| run(|budget| is_balanced_skew_partition(&fan(end), &[0, 1, end], budget));
    assert!(is_skew_partition(&fan(4), &[0, 1, 4]) && !balanced(4) && balanced(5));
    let (graph, rest) = (fan(4).complement(), [2, 3, 5]);
    assert!(is_skew_partition(&graph, &rest));
    assert!(!run(|budget| is_balanced_skew_partition(&graph, &rest, budget)));
    for cutset in [&[1, 4][..], &[0], &[0, 1, 1], &[0, 1, 9], &[]] {
        assert!(!is_skew_partition(&fan(4), cutset), "{cutset:?}");
    }
}

#[test]
fn an_m_join_needs_every_one_of_its_edges_and_non_edges() {
    let edges = [(0, 2), (1, 3), (0, 4), (1, 4), (2, 5), (3, 5), (0, 7), (1, 7), (2, 7), (3, 7)];
    let (graph, sets) =
        (Graph::from_edges(8, edges), [&[0, 1][..], &[2, 3], &[4], &[5], &[6], &[7]]);
    assert!(is_m_join(&graph, sets));
    for (x, y) in families::complete(8).edges() {
        let changed = graph_where(8, |u, v| graph.has_edge(u, v) ^ ((u, v) == (x, y)));
        assert_eq!(is_m_join(&changed, sets), x >= 4 || [(0, 1), (2, 3)].contains(&(x, y)));
    }
    assert!(!is_m_join(&graph, [&[0, 1], &[2, 3], &[4], &[5], &[], &[7]]));
}

#[test]
fn a_path_of_a_million_vertices_needs_no_deep_recursion() {
    let path = families::path(1_000_000);
    assert_eq!(run(|budget| atoms(&path, budget)).len(), 999_999);
    assert_eq!(run(|budget| transitive_orientation(&path, budget)).unwrap().len(), 1_000_000);
    assert_eq!(bipartite_root(&path).unwrap().0.order, 1_000_001);
    assert!(perfect_elimination_order(&path).is_ok());
}
