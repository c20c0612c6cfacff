"""Limits, listeners, signals and threads."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import nmrf
import numpy as np
import pytest
from conftest import hard_model

# No run here should come near it.
LONG = 60


def test_a_stopped_run_has_a_gap_and_is_no_worse_than_its_start():
    model = hard_model()
    first = model.map(time_limit=0.3)
    assert first.status == "feasible" and first.bound < first.value == model.value(first)
    assert first.proved.shape == first.states.shape and first.statistics
    for start in [first, first.assignment, first.states]:
        assert model.map(start=start, time_limit=0).value <= first.value


def test_a_gap_or_a_target_ends_a_run():
    model, began = hard_model(), time.monotonic()
    first = model.map(time_limit=0.1, threads=1)
    assert model.map(target=first.value, time_limit=LONG, threads=1).value <= first.value
    near = model.map(gap=0.99, time_limit=LONG)
    assert near.gap <= 0.99 * near.value
    graph = nx.gnp_random_graph(600, 0.1, 1)
    assert nmrf.max_weight_stable_set(graph, target=45, time_limit=LONG).value >= 45
    assert nmrf.color(graph, target=19, time_limit=LONG).value <= 19
    assert time.monotonic() - began < LONG


def test_solutions_improve_and_end_with_the_answer():
    model, found = hard_model(), []
    result = model.map(time_limit=0.5, on_solution=found.append)
    values = [own.value for own in found]
    assert values == sorted(set(values), reverse=True) and values[-1] == result.value
    assert [model.value(own.assignment) for own in found] == values
    grids = []
    assert nmrf.grid([[0, 1], [3, 0]], on_solution=grids.append).value == grids[-1].value == 1


def test_a_slow_listener_does_not_hold_up_the_solver():
    spent = []

    def sleep(_):
        before = time.process_time()
        time.sleep(0.5)
        spent.append(time.process_time() - before)
        raise StopIteration

    assert hard_model().map(on_solution=sleep, time_limit=LONG).status == "feasible"
    assert len(spent) == 1 and spent[0] > 0.02


def test_a_listener_may_fail_or_change_the_model():
    model = hard_model()
    with pytest.raises(ZeroDivisionError):
        model.map(on_solution=lambda _: 1 / 0, time_limit=LONG)
    assert model.map(on_solution=lambda _: model.add_variables(1, 2), time_limit=0.1).states.shape == (70,)


def test_progress_on_request(capsys):
    seen = []
    result = hard_model().map(time_limit=0.2, progress=lambda value, bound: seen.append((value, bound)))
    assert seen[-1][0] == result.value > seen[-1][1]
    hard_model().map(time_limit=0.2, progress=True)
    assert " s  best " in capsys.readouterr().err


@pytest.mark.parametrize(
    "solve",
    [
        lambda: hard_model().map(time_limit=LONG),
        lambda: hard_model().top(5, time_limit=LONG),
        lambda: hard_model().count(time_limit=LONG),
        lambda: nmrf.grid(np.random.default_rng(0).random((100, 100, 9)), 0.5, time_limit=LONG),
        lambda: nmrf.color(nx.gnp_random_graph(300, 0.5, 1), time_limit=LONG),
    ],
)
def test_ctrl_c_is_heard(solve):
    # The timer's thread runs only if the solver has released the interpreter.
    timer, began = threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]), time.monotonic()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        solve()
    assert time.monotonic() - began < LONG


def test_threads_share_a_model(orchard):
    cases = [{"Season": season} for season in orchard.states("Season")] * 20
    with ThreadPoolExecutor(4) as pool:
        assert [own.value for own in pool.map(orchard.map, cases)] == [orchard.map(own).value for own in cases]
