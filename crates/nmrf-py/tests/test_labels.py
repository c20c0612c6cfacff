"""Labelled input is read by its labels, and ambiguous input is refused."""

import networkx as nx
import nmrf
import numpy as np
import pandas as pd
import pytest
from scipy import sparse


def pair(names="xy"):
    model = nmrf.Model()
    model.add_variables(list(names), ["a", "b"])
    return model


@pytest.mark.parametrize(
    "add",
    [
        lambda m: m.add_tables(["x", "y"], pd.DataFrame({"b": [5, 0], "a": [0, 5]}, index=["y", "x"])),
        lambda m: m.add_tables([("x", "y")], pd.DataFrame({"a": [0, 5], "b": [5, 5]}, index=["b", "a"])),
        lambda m: [m.add_tables(["x"], pd.Series({"b": 0, "a": 5})), m.add_costs("y", {"b": 5, "a": 0})],
        lambda m: m.add_costs(
            ["x", "y"], pd.DataFrame({"a": [5, 5], "b": [0, 5]}, index=["a", "b"]).rename_axis(index="y", columns="x")
        ),
    ],
)
def test_tables(add):
    model = pair()
    add(model)
    assert model.map().assignment == {"x": "b", "y": "a"}


def test_results_of_other_models_capacities_and_records():
    model, other = pair(), pair("yx")
    for own in (model, other):
        own.add_costs(["x", "y"], [[5, 5], [0, 5]])
    assert model.value(other.map()) == model.map({"x": float("nan")}).value == 0
    frame = pd.DataFrame([[1, 2], [3, 4]], index=["a", "b"])
    assert nmrf.assignment(frame, row_capacities=pd.Series({"b": 0, "a": 2})).pairs == [("a", 0), ("a", 1)]
    first = nmrf.grid(np.eye(2))
    assert (
        nmrf.grid(np.eye(2), start=first).value == nmrf.pairwise(np.eye(2), [(0, 1)], start=first).value == first.value
    )


def test_weights_of_edges_and_numbered_spins():
    triples = [("a", "b", 3), ("b", "c", 2), ("c", "a", 1), ("c", "d", 4)]
    graph = nx.Graph()
    graph.add_weighted_edges_from(triples)
    for form in [pd.DataFrame(triples, columns=["u", "v", "w"]), graph.edges(data=True)]:
        assert nmrf.max_cut(form).value == 9
    assert nmrf.ising(None, graph).value == -8
    assert nmrf.qubo({(1, 1): -1, (0, 0): 1}).states.tolist() == [0, 1]
    assert nmrf.qubo(sparse.coo_array((np.int8([-100, -100]), ([0, 0], [0, 0])))).value == -200


@pytest.mark.parametrize(
    "call",
    [
        lambda: nmrf.color(pd.DataFrame(np.ones((4, 4)), columns=list("abcd"))),
        lambda: nmrf.color(pd.DataFrame(np.ones((3, 3)), columns=list("abc"))),
        lambda: nmrf.color([[0, 1, 1], [1, 0, 1], [1, 1, 0]]),
        lambda: nmrf.color(pd.DataFrame([[0, 1, 5], [1, 2, 5], [2, 3, 1]])),
        lambda: nmrf.max_cut(nmrf.Graph([(0, 1, 5)])),
        lambda: nmrf.ising([1, -1], {("a", "b"): 1}),
        lambda: nmrf.from_qubo(np.eye(3)).add_costs(0, pd.Series([0, 5], index=[1, 5])),
        lambda: pair().add_costs("x", [2**70 + 1, 2**70]),
        lambda: pair().add_costs("x", [2**53 + 1, 2.0**53]),
        lambda: nmrf.qubo(np.ma.masked_equal(np.eye(2), 1)),
        lambda: nmrf.max_weight_clique(np.eye(2), np.ma.masked_equal([1, 2], 1)),
    ],
)
def test_what_would_be_misread_is_refused(call):
    with pytest.raises((KeyError, TypeError, ValueError), match="expected|may be|no weights|no entry|digits|masked"):
        call()
