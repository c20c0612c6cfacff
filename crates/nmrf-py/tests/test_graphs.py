"""Graphs of each library, in their own nodes."""

import itertools

import igraph
import networkx as nx
import nmrf
import pytest


def forms(graph):
    """The same weighted graph as each library holds it."""
    weights = dict(graph.nodes(data="w"))
    named = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
    yield graph, "w"
    yield nx.MultiDiGraph(graph), "w"
    yield named, "w"
    yield nx.to_pandas_adjacency(graph), list(weights.values())
    yield nx.to_pandas_edgelist(graph), weights
    yield list(graph.edges), weights
    yield nmrf.Graph(graph), weights


@pytest.mark.parametrize("seed", range(25))
def test_answers_agree_with_networkx(seed):
    graph = nx.relabel_nodes(nx.gnp_random_graph(3 + seed % 9, 0.5, seed), lambda node: f"n{node * 7 % 13}")
    nx.set_node_attributes(graph, {node: 1 + int(node[1:]) % 3 for node in graph}, "w")
    heaviest = nx.max_weight_clique(graph, "w")[1]
    other = nx.complement(graph)
    other.add_nodes_from(graph.nodes(data=True))
    for form, weight in forms(graph):
        clique, stable = nmrf.max_weight_clique(form, weight), nmrf.max_weight_stable_set(form, weight)
        assert clique.value == heaviest == sum(graph.nodes[node]["w"] for node in clique.nodes)
        assert all(graph.has_edge(u, v) for u, v in itertools.combinations(clique.nodes, 2))
        assert stable.value == nx.max_weight_clique(other, "w")[1] and not graph.subgraph(stable.nodes).edges
    matrix = nx.to_scipy_sparse_array(graph)
    assert nmrf.max_weight_clique(matrix, [own for _, own in graph.nodes(data="w")]).value == heaviest

    cliques = {frozenset(own) for own in nx.find_cliques(graph)}
    assert set(map(frozenset, nmrf.maximal_cliques(graph))) == cliques
    assert nmrf.count_maximal_cliques(graph) == len(cliques)
    largest = {own for own in cliques if len(own) == max(map(len, cliques))}
    assert {frozenset(own.nodes) for own in nmrf.best_cliques(graph)} == largest
    assert {frozenset(own.nodes) for own in nmrf.best_stable_sets(other)} == largest
    assert bool(nmrf.is_perfect(graph)) == nx.is_perfect_graph(graph)

    coloring = nmrf.color(graph)
    assert all(coloring.colors[u] != coloring.colors[v] for u, v in graph.edges)
    assert coloring.value == len(coloring.classes) == nmrf.clique_cover(other).value
    proved = nmrf.max_weight_stable_set(graph, "w", proof=True)
    assert proved.proof.check(graph, weight="w").value == proved.value <= nmrf.lovasz_theta(graph, "w").upper


def test_empty_graphs():
    for graph in [nx.Graph(), igraph.Graph(), []]:
        assert (nmrf.max_weight_stable_set(graph).nodes, nmrf.color(graph).value) == ([], 0)
        assert nmrf.is_perfect(graph) and len(nmrf.maximal_cliques(graph)) == 0


def test_derived_graphs_and_files(tmp_path):
    graph = nmrf.Graph(nx.path_graph("abc"), {"a": 1, "b": 2**55 + 1, "c": 1})
    assert (graph.complement().edges, graph.line_graph().edges) == ([("a", "c")], [(("a", "b"), ("b", "c"))])
    graph.write(tmp_path / "path.dimacs")
    result = nmrf.max_weight_stable_set(nmrf.read_graph(tmp_path / "path.dimacs"))
    assert (result.nodes, result.value) == ([2], 2**55 + 1)


def test_a_misspelt_attribute_is_not_taken_for_no_weights():
    with pytest.raises(KeyError, match="wieght"):
        nmrf.max_weight_clique(nx.path_graph(3), "wieght")
    with pytest.raises(KeyError, match="wieght"):
        nmrf.max_cut(nx.path_graph(3), "wieght")
