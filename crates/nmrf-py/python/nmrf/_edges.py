"""The nodes and edges of other libraries' graphs."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._numbers import as_array, is_frame, is_from, is_sparse, reals, stored_entries


class Edges(NamedTuple):
    """Each edge is from `nodes[tails[i]]` to `nodes[heads[i]]`."""

    nodes: Sequence[Hashable]
    tails: NDArray[Any]
    heads: NDArray[Any]
    weights: NDArray[np.float64] | None


def is_networkx(graph: object) -> bool:
    return is_from(graph, "networkx", "Graph")


def is_igraph(graph: object) -> bool:
    return is_from(graph, "igraph", "Graph")


def is_edge_list(graph: object) -> bool:
    """Whether only its edges name its nodes."""
    if is_frame(graph):
        return not _is_adjacency(graph)
    return not (is_networkx(graph) or is_igraph(graph) or is_sparse(graph) or isinstance(graph, np.ndarray))


def edges_of(graph: Any, weight: Hashable | None = None) -> Edges:
    """With a `weight`, each edge comes once with that attribute, or with 1. Otherwise it may come twice."""
    if is_networkx(graph):
        return _of_networkx(graph) if weight is None else of_triples(graph.edges(data=weight, default=1), graph)
    if is_igraph(graph):
        nodes = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
        ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.intp, 2 * graph.ecount())
        weights = None
        if weight in graph.es.attributes():
            weights = reals("weights", [1 if own is None else own for own in graph.es[weight]])
        return Edges(nodes if len(set(nodes)) == len(nodes) else range(len(nodes)), ends[::2], ends[1::2], weights)
    if not is_edge_list(graph):
        if is_frame(graph) and list(graph.columns) in ([0, 1], [0, 1, 2]) and not graph.equals(graph.T):
            raise ValueError(
                'this frame may be a matrix or edges; use `to_numpy()`, or the columns "source" and "target"'
            )
        return entries_of(graph) if weight is None else _undirected(entries_of(graph))
    if is_frame(graph):
        return _of_edge_frame(graph, weight)
    if isinstance(graph, str | bytes | Mapping) or not isinstance(graph, Iterable):
        raise TypeError(f"expected a graph, a square matrix or a list of edges, found {type(graph).__name__}")
    edges = list(graph)
    if edges and all(isinstance(edge, list) and len(edge) == len(edges) for edge in edges):
        raise ValueError("these lists may be a matrix or edges; give a matrix as a numpy array, and edges as tuples")
    return of_triples(_as_triple(edge, weight) for edge in edges)


def _as_triple(edge: Any, weight: Hashable | None) -> tuple[Any, Any, Any]:
    if isinstance(edge, str) or len(edge) not in (2, 3):
        raise ValueError(f"expected two nodes and perhaps a weight for each edge, found {edge!r}")
    if len(edge) == 2 or weight is None:
        return edge[0], edge[1], 1
    return edge[0], edge[1], edge[2].get(weight, 1) if isinstance(edge[2], Mapping) else edge[2]


def _of_edge_frame(frame: Any, weight: Hashable | None) -> Edges:
    ends = ["source", "target"]
    if not set(ends) <= set(frame.columns):
        if len(frame.columns) not in (2, 3) or len(frame.columns) == len(frame):
            raise ValueError(
                'expected a frame of edges with the columns "source" and "target", '
                "or a matrix with the same labels as index and columns"
            )
        ends = list(frame.columns[:2])
        if weight == "weight" and len(frame.columns) == 3:
            weight = frame.columns[2]
    if frame[ends].isna().any(axis=None):
        raise ValueError("an edge lacks an end: a cell of the frame is empty")
    numbers = frame[weight].tolist() if weight in frame.columns else [1] * len(frame)
    return of_triples(zip(frame[ends[0]].tolist(), frame[ends[1]].tolist(), numbers, strict=True))


def _is_adjacency(frame: Any) -> bool:
    return len(frame.index) == len(frame.columns) and set(frame.index) == set(frame.columns)


def _of_networkx(graph: Any) -> Edges:
    # Each step is one loop in C: a loop in Python would take longer than most solves.
    nodes = list(graph)
    index = dict(zip(nodes, range(len(nodes)), strict=True))
    adjacency = dict(graph.adjacency())
    rows = list(map(adjacency.__getitem__, nodes))
    degrees = np.fromiter(map(len, rows), np.intp, len(rows))
    heads = np.fromiter(map(index.__getitem__, chain.from_iterable(rows)), np.intp, degrees.sum())
    return Edges(nodes, np.repeat(np.arange(len(nodes)), degrees), heads, None)


def of_triples(triples: Iterable[tuple[Any, Any, Any]], first: Iterable[Hashable] = ()) -> Edges:
    """The nodes are `first`, and then the others as they appear."""
    index = {node: at for at, node in enumerate(first)}
    tails, heads, weights = [], [], []
    for tail, head, weight in triples:
        tails.append(index.setdefault(tail, len(index)))
        heads.append(index.setdefault(head, len(index)))
        weights.append(weight)
    return Edges(list(index), np.array(tails, np.intp), np.array(heads, np.intp), reals("weights", weights))


def entries_of(matrix: Any) -> Edges:
    """The entries of a square matrix that are not zero."""
    nodes: Sequence[Hashable] | None = None
    if is_frame(matrix):
        if not _is_adjacency(matrix):
            raise ValueError("expected a frame with the same labels as index and columns")
        nodes, matrix = matrix.index.tolist(), matrix[list(matrix.index)]
    if not is_sparse(matrix):
        matrix = as_array("matrix", matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"expected a square matrix, found the shape {matrix.shape}")
    if is_sparse(matrix):
        entries = stored_entries("matrix", matrix)
        entries.eliminate_zeros()
        rows, columns, numbers = entries.row, entries.col, entries.data
    else:
        rows, columns = np.nonzero(matrix)
        numbers = matrix[rows, columns]
    weights = reals("matrix", numbers)
    if np.isnan(weights).any():
        raise ValueError("matrix: expected numbers, found NaN")
    return Edges(range(matrix.shape[0]) if nodes is None else nodes, rows, columns, weights)


def _undirected(entries: Edges) -> Edges:
    """A symmetric matrix has each edge twice."""
    nodes, tails, heads, weights = entries
    assert weights is not None
    forth, back = np.lexsort((heads, tails)), np.lexsort((tails, heads))
    is_symmetric = (
        np.array_equal(tails[forth], heads[back])
        and np.array_equal(heads[forth], tails[back])
        and np.allclose(weights[forth], weights[back], rtol=1e-6, atol=0)
    )
    if not is_symmetric:
        return entries
    upper = tails < heads
    return Edges(nodes, tails[upper], heads[upper], weights[upper])
