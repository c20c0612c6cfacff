"""Quadratic functions of bits or spins, and cuts."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._assignments import MapResult
from ._control import Control
from ._edges import Edges, edges_of, entries_of, is_igraph, is_networkx, of_triples
from ._graph import Graph
from ._model import Model
from ._numbers import check_shape, is_series, reals

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BITS, _SPINS = (0, 1), (-1, 1)


def _variables(names: Sequence[Hashable], states: tuple[int, int]) -> Model:
    model = Model()
    is_numbered = isinstance(names, range) and names.start == 0
    model.add_variables(len(names) if is_numbered else names, 2 if states == _BITS else states)
    return model


def _quadratic(terms: Edges, linear: NDArray[np.float64], states: tuple[int, int], offset: float = 0) -> Model:
    names, tails, heads, couplings = terms
    if couplings is None:
        couplings = np.ones(len(tails))
    for what, numbers in (("linear", linear), ("quadratic", couplings)):
        if not np.isfinite(numbers).all():
            raise ValueError(f"expected finite {what} terms, found {numbers[~np.isfinite(numbers)][0]}")
    model, values, is_square = _variables(names, states), np.array(states, float), tails == heads
    add = model._native.add_tables
    add("cost", np.arange(len(names), dtype=np.uintp)[:, None], np.outer(linear, values))
    add("cost", tails[is_square].astype(np.uintp)[:, None], np.outer(couplings[is_square], values**2))
    pairs = np.stack([tails[~is_square], heads[~is_square]], axis=1).astype(np.uintp)
    add("cost", pairs, np.multiply.outer(couplings[~is_square], np.outer(values, values)))
    if offset:
        model.add_costs([], offset)
    return model


def _terms(quadratic: Any, first: Sequence[Hashable] = ()) -> Edges:
    if is_networkx(quadratic) or is_igraph(quadratic):
        return edges_of(quadratic, "weight")
    if not isinstance(quadratic, Mapping):
        return entries_of(quadratic)
    for pair in quadratic:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise ValueError(f"expected a pair of variables for each key, found {pair!r}")
    names = {*first, *(name for pair in quadratic for name in pair)}
    if names == set(range(len(names))):
        # An array of states is then in the order of the numbers.
        first = range(len(names))
    return of_triples(((u, v, number) for (u, v), number in quadratic.items()), first)


def from_qubo(Q: Any) -> Model:
    """The model that minimises the sum of `Q[i, j] x[i] x[j]`, over states 0 and 1.

    `Q` is a dict of pairs, a square matrix of numpy, scipy.sparse or pandas, or a graph whose edges
    have a "weight". Both triangles of a matrix count.
    """
    terms = _terms(Q)
    return _quadratic(terms, np.zeros(len(terms.nodes)), _BITS)


def from_ising(h: Any, J: Any) -> Model:
    """The model that minimises the sum of `h[i] s[i]` and `J[i, j] s[i] s[j]`, over states -1 and 1.

    `h` is a dict, an array or `None`, and `J` is as `Q` is for `from_qubo`. A negative `J` aligns its spins.
    """
    J = {} if J is None else J
    if h is None:
        fields: dict[Hashable, Any] = {}
    elif isinstance(h, Mapping) or is_series(h):
        fields = dict(h.items())
    else:
        numbers = reals("h", h)
        check_shape("h", numbers, None)
        if not isinstance(J, Mapping):
            terms = _terms(J)
            check_shape("h", numbers, len(terms.nodes))
            if list(terms.nodes) != list(range(len(numbers))):
                raise TypeError("J names its spins, so give h as a dict")
            return _quadratic(terms, numbers, _SPINS)
        fields = dict(enumerate(numbers.tolist()))
        for name in _terms(J).nodes:
            if name not in fields:
                raise KeyError(f"h has no entry for the spin {name!r} of J; give h as a dict")
    terms = _terms(J, list(fields))
    linear = reals("h", [fields.pop(name, 0) for name in terms.nodes])
    if fields:
        raise KeyError(f"J has no row for the spin {next(iter(fields))!r} of h")
    return _quadratic(terms, linear, _SPINS)


def from_bqm(bqm: Any) -> Model:
    """The model that minimises the energy of a `BinaryQuadraticModel` of dimod."""
    names = list(bqm.variables)
    linear, (tails, heads, couplings), offset = bqm.to_numpy_vectors(variable_order=names)
    terms = Edges(names, tails, heads, reals("biases", couplings))
    return _quadratic(terms, reals("biases", linear), _SPINS if bqm.vartype.name == "SPIN" else _BITS, float(offset))


def from_max_cut(graph: Any, weight: Hashable | None = "weight") -> Model:
    """The model that maximises the weight of the edges between states 0 and 1.

    `graph` is as for `Graph`, and `weight` names an attribute of its edges; one without that
    weighs 1. A matrix gives its entries, and a list its third items. Opposite arcs add up, except
    in a symmetric matrix.
    """
    if isinstance(graph, Graph):
        if weight is not None:
            raise TypeError("a Graph keeps no weights of edges; give the graph that it was made of, or weight=None")
        ends = graph._native.edges()
        names, tails, heads, weights = Edges(graph.nodes, ends[::2], ends[1::2], None)
    else:
        if weight not in (None, "weight") and not _has_attribute(graph, weight):
            raise KeyError(f"no edge has the attribute {weight!r}")
        names, tails, heads, weights = edges_of(graph, "weight" if weight is None else weight)
    if weights is None or weight is None:
        weights = np.ones(len(tails))
    model, is_edge = _variables(names, _BITS), tails != heads
    pairs = np.stack([tails[is_edge], heads[is_edge]], axis=1).astype(np.uintp)
    model._native.add_potts("log_potential", pairs, np.stack([np.zeros(len(pairs)), weights[is_edge]], axis=1))
    return model


def _has_attribute(graph: Any, weight: Hashable) -> bool:
    if is_networkx(graph):
        return graph.number_of_edges() == 0 or any(weight in own for *_, own in graph.edges(data=True))
    return weight in (graph.es.attributes() if is_igraph(graph) else getattr(graph, "columns", ()))


def qubo(Q: Any, *, start: Any = None, proof: bool = False, **control: Unpack[Control]) -> MapResult:
    """The minimum of `from_qubo(Q)`.

    >>> nmrf.qubo({("a", "a"): -1, ("b", "b"): -2, ("a", "b"): 4})
    MapResult(status='optimal', value=-2, assignment={'a': 0, 'b': 1})
    """
    return from_qubo(Q).map(start=start, proof=proof, **control)


def ising(h: Any, J: Any, *, start: Any = None, proof: bool = False, **control: Unpack[Control]) -> MapResult:
    """A ground state of `from_ising(h, J)`. Its `assignment` has the spins, and its `states` are 0 for -1.

    >>> nmrf.ising({"a": 1}, {("a", "b"): 2})
    MapResult(status='optimal', value=-3, assignment={'a': -1, 'b': 1})
    """
    return from_ising(h, J).map(start=start, proof=proof, **control)


def max_cut(
    graph: Any,
    weight: Hashable | None = "weight",
    *,
    start: Any = None,
    proof: bool = False,
    **control: Unpack[Control],
) -> MapResult:
    """A heaviest cut of `from_max_cut(graph, weight)`, with the side of each node as its `assignment`.

    >>> nmrf.max_cut([("a", "b", 3), ("b", "c", 2), ("c", "a", 1)]).value
    5
    """
    return from_max_cut(graph, weight).map(start=start, proof=proof, **control)
