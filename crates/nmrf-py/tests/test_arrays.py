"""Grids, matchings and spins against enumeration and other libraries."""

import itertools
import tracemalloc

import networkx as nx
import nmrf
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse


@pytest.mark.parametrize("seed", range(60))
def test_a_grid_agrees_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    shape, labels = [(5,), (2, 3), (3, 2), (2, 1, 3)][seed % 4], int(rng.integers(1, 4))
    unary, cells = rng.integers(0, 9, (*shape, labels)), np.arange(np.prod(shape)).reshape(shape)
    weights = tuple(rng.integers(-(seed % 2), 4, np.diff(cells, axis=axis).shape) for axis in range(len(shape)))
    steps = np.abs(np.subtract.outer(range(labels), range(labels)))
    table = [steps > 0, steps, rng.integers(0, 4, (labels, labels))][seed % 3]
    pairwise = ["potts", "linear", table][seed % 3]
    edges = np.concatenate(
        [
            np.stack([np.delete(cells, -1, axis).ravel(), np.delete(cells, 0, axis).ravel()], axis=1)
            for axis in range(len(shape))
        ]
    )
    flat, factors = unary.reshape(-1, labels), np.concatenate([own.ravel() for own in weights])

    def cost(states):
        states = np.ravel(states)
        return flat[range(len(flat)), states].sum() + factors @ table[states[edges[:, 0]], states[edges[:, 1]]]

    best = min(map(cost, itertools.product(range(labels), repeat=len(flat))))
    results = [nmrf.grid(unary, weights, pairwise), nmrf.GridSolver(unary, weights, pairwise).solve()]
    assert results[0].labels.shape == results[0].proved.shape == shape
    for result in [*results, nmrf.pairwise(flat, edges, factors, pairwise)]:
        assert (result.status, result.value, cost(result.labels)) == ("optimal", best, best)
    assert nmrf.from_grid(unary, weights, pairwise).map().value == best


def test_a_grid_solver_follows_its_changes():
    rng = np.random.default_rng(0)
    unary = rng.integers(0, 9, (20, 30, 2)).astype(float)
    solver = nmrf.GridSolver(unary, 2)
    for where in [(3, 4), np.s_[5:9, -3:], rng.random((20, 30)) < 0.1]:
        unary[where] = [9, 0]
        solver.set_unary(where, [9, 0])
        assert solver.solve().value == nmrf.grid(unary, 2).value


def test_doubles_are_not_copied_and_labels_draw_themselves():
    unary = np.random.default_rng(0).random((300, 300, 2))
    tracemalloc.start()
    result = nmrf.grid(unary, 0.2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < unary.nbytes / 10 and result._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("shape", [(0, 0), (5, 5), (4, 9), (9, 4)])
@pytest.mark.parametrize("maximize", [False, True])
def test_an_assignment_agrees_with_scipy(shape, maximize):
    costs = np.random.default_rng(1).normal(size=shape)
    result = nmrf.assignment(costs, maximize=maximize)
    rows, columns = optimize.linear_sum_assignment(costs, maximize)
    assert (result.rows.tolist(), result.columns.tolist()) == (rows.tolist(), columns.tolist())
    assert result.value == pytest.approx(costs[rows, columns].sum())


def test_assignments_of_frames_sparse_matrices_and_capacities():
    frame = pd.DataFrame([[1, 2], [1, 9]], index=["p", "q"], columns=["x", "y"])
    assert nmrf.assignment(frame).pairs == [("p", "y"), ("q", "x")]
    assert nmrf.assignment(frame, column_capacities=2).value == 2
    assert nmrf.assignment(frame, optional=True).pairs == []
    assert nmrf.assignment(sparse.csr_array([[5, 0], [1, 7]])).value == 12


@pytest.mark.parametrize("seed", range(20))
def test_spins_in_every_form_agree_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    Q, h = rng.integers(-3, 4, (6, 6)), rng.integers(-3, 4, 6)
    bits = np.array(list(itertools.product([0, 1], repeat=6)))
    spins = 2 * bits - 1
    as_dict = {(u, v): Q[u, v] for u in reversed(range(6)) for v in range(6)}
    for form in [Q, Q.tolist(), sparse.csc_array(Q), sparse.coo_matrix(Q), pd.DataFrame(Q).iloc[::-1], as_dict]:
        result = nmrf.qubo(form)
        x = np.array([result.assignment[variable] for variable in range(6)])
        assert result.value == x @ Q @ x == ((bits @ Q) * bits).sum(axis=1).min()
        result = nmrf.ising(dict(enumerate(h)), form)
        s = np.array([result.assignment[variable] for variable in range(6)])
        assert result.value == s @ Q @ s + h @ s == (((spins @ Q) * spins).sum(axis=1) + spins @ h).min()
    assert nmrf.ising(h, Q).value == nmrf.ising(h, as_dict).value == result.value

    upper = np.triu(Q, 1)
    best = ((bits[:, :, None] != bits[:, None, :]) * upper).sum(axis=(1, 2)).max()
    graph = nx.from_numpy_array(upper + upper.T)
    edge_frame = nx.to_pandas_edgelist(graph)
    for form in [upper, upper + upper.T, sparse.csr_array(upper + upper.T), graph, edge_frame]:
        assert nmrf.max_cut(form).value == best
