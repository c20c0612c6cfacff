use nmrf_graph::*;
use nmrf_testkit::Rng;
use nmrf_testkit::graphs::*;

use crate::{run, samples};

fn certify(class: Class, graph: &Graph) -> Option<Certificate> {
    let certificate = run(|budget| class.certify(graph, budget))?;
    assert!(run(|budget| certificate.holds(graph, budget)), "{certificate:?} for {graph:?}");
    assert_eq!(certificate.class(), class);
    Some(certificate)
}

fn has_induced(graph: &Graph, degrees: [usize; 4]) -> bool {
    subsets(graph.vertex_count()).filter(|set| set.len() == 4).any(|set| {
        let piece = graph.induced(&set);
        crate::sorted(&[0, 1, 2, 3].map(|vertex| piece.degree(vertex))) == degrees
    })
}

/// Gallai: no arc forces its own reverse.
fn is_comparability(graph: &Graph) -> bool {
    let (order, edges) = (graph.vertex_count(), graph.edges());
    let arcs = edges.flat_map(|(u, v)| [(u, v), (v, u)]);
    let forcings = arcs.flat_map(|(u, v)| {
        let others = graph.neighbors(u).filter(move |&w| !graph.has_edge(v, w));
        others.map(move |w| (u * order + v, w * order + u))
    });
    bipartition(&Graph::from_edges(order * order, forcings)).is_ok()
}

#[test]
fn classes_match_their_forbidden_subgraphs() {
    for graph in samples(2500, 9) {
        let (holes, antiholes) = (all_holes(&graph), all_holes(&graph.complement()));
        let no_odd_hole = holes.iter().all(|hole| hole.len() % 2 == 0);
        let no_triangle = all_maximal_cliques(&graph).iter().all(|clique| clique.len() < 3);
        let no_claw_or_diamond =
            [[1, 1, 1, 3], [2, 2, 3, 3]].iter().all(|&d| !has_induced(&graph, d));
        for (class, expected) in [
            (Class::Bipartite, no_odd_hole && no_triangle),
            (Class::LineOfBipartite, no_odd_hole && no_claw_or_diamond),
            (Class::Chordal, holes.is_empty()),
            (Class::Comparability, is_comparability(&graph)),
            (Class::Cograph, !has_induced(&graph, [1, 1, 2, 2])),
            (Class::WeaklyChordal, holes.iter().chain(&antiholes).all(|hole| hole.len() == 4)),
        ] {
            assert_eq!(certify(class, &graph).is_some(), expected, "{class}: {graph:?}");
            let mirrored = run(|budget| class.certify_complement(&graph.complement(), budget));
            assert!(mirrored.is_some_and(|c| run(|budget| c.holds(&graph, budget))) == expected);
        }
        if let Err(cycle) = bipartition(&graph) {
            let hole = Hole { kind: HoleKind::Hole, vertices: cycle };
            assert!(hole.is_odd() && (hole.holds(&graph) || graph.is_clique(&hole.vertices)));
        }
    }
}

#[test]
fn large_members_are_certified_and_no_certificate_survives_an_odd_hole() {
    let mut rng = Rng::with_seed(5);
    for size in 2..14 {
        let members = [
            (Class::Bipartite, PerfectClass::Bipartite.sample(&mut rng, 9 * size)),
            (Class::LineOfBipartite, PerfectClass::LineOfBipartite.sample(&mut rng, 9 * size)),
            (Class::DoubleSplit, random_double_split(&mut rng, size, 2 + size % 5)),
            (Class::DoubleSplit, random_double_split(&mut rng, size, 2).complement()),
            (Class::Chordal, PerfectClass::Chordal.sample(&mut rng, 9 * size)),
            (Class::Comparability, PerfectClass::Comparability.sample(&mut rng, 9 * size)),
            (Class::Cograph, PerfectClass::Cograph.sample(&mut rng, 9 * size)),
            (Class::WeaklyChordal, PerfectClass::Permutation.sample(&mut rng, 9 * size)),
        ];
        for (class, graph) in members {
            let graph = shuffled(&mut rng, &graph);
            let certificate = certify(class, &graph).unwrap();
            let spoiled = graph_where(graph.vertex_count(), |u, v| match v {
                0..5 => [1, 4].contains(&(v - u)),
                _ => graph.has_edge(u, v),
            });
            assert!(!run(|budget| certificate.holds(&spoiled, budget)), "{class}");
            assert_eq!(certify(class, &spoiled), None);
        }
    }
}

#[test]
fn any_change_to_a_double_split_graph_is_noticed() {
    let graph = random_double_split(&mut Rng::with_seed(6), 3, 2);
    let certificate = certify(Class::DoubleSplit, &graph).unwrap();
    for pair in families::complete(10).edges() {
        let changed = graph_where(10, |u, v| graph.has_edge(u, v) ^ ((u, v) == pair));
        assert!(!run(|budget| certificate.holds(&changed, budget)));
        assert_eq!(certify(Class::DoubleSplit, &changed), None);
    }
}

#[test]
fn line_graphs_and_no_others_get_a_root() {
    let explains = |graph: &Graph, root: RootGraph| {
        let meet = |u: usize, v: usize| root.ends[u].iter().any(|end| root.ends[v].contains(end));
        root.graph().edge_count() == root.ends.len() && *graph == graph_where(root.ends.len(), meet)
    };
    let mut rng = Rng::with_seed(7);
    for root in samples(800, 8) {
        let line = shuffled(&mut rng, &root.line_graph());
        assert!(explains(&line, root_graph(&line).unwrap()));
    }
    for graph in labeled_graphs(6) {
        assert!(root_graph(&graph).is_none_or(|root| explains(&graph, root)));
    }
}
