"""Other libraries' networks, dimod's tests of a sampler, pickles and Dask."""

import copy
import pickle
import subprocess
import sys
import unittest

import dimod
import dimod.testing
import networkx as nx
import nmrf
import numpy as np
import pytest
from conftest import ORCHARD, hard_model, random_model

EVIDENCE = {"Leaves": "falling", "Fruit": "blemished"}


def assert_same_network(model, orchard):
    found, expected = model.map(EVIDENCE), orchard.map(EVIDENCE)
    assert model.is_bayesian_network and found.assignment == expected.assignment
    assert found.posterior == pytest.approx(expected.posterior)
    for variable, states in orchard.marginals().items():
        assert model.marginals()[variable] == pytest.approx(states)


def test_networks_of_pgmpy(orchard, tmp_path):
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.models import DiscreteMarkovNetwork
    from pgmpy.readwrite import BIFReader

    # Its reader needs each statement on a line of its own.
    orchard.write(tmp_path / "orchard.bif")
    assert_same_network(nmrf.from_pgmpy(BIFReader(str(tmp_path / "orchard.bif")).get_model()), orchard)
    field = DiscreteMarkovNetwork([("a", "b")])
    field.add_factors(
        DiscreteFactor(["a", "b"], [2, 3], [1, 2, 3, 4, 5, 4], {"a": ["x", "y"], "b": [7, 8, 9]}),
        DiscreteFactor(["a"], [2], [1, 10], {"a": ["y", "x"]}),
    )
    assert nmrf.from_pgmpy(field).map().assignment == {"a": "x", "b": 9}


def test_networks_of_pyagrum(orchard):
    import pyagrum

    network = pyagrum.loadBN(str(ORCHARD))
    assert_same_network(nmrf.from_pyagrum(network), orchard)
    field = nmrf.from_pyagrum(pyagrum.MarkovRandomField.fromBN(network))
    assert field.map(EVIDENCE).assignment == orchard.map(EVIDENCE).assignment


@dimod.testing.load_sampler_bqm_tests(nmrf.dimod.Sampler)
class TestSampler(unittest.TestCase):
    def test_interface(self):
        dimod.testing.assert_sampler_api(nmrf.dimod.Sampler())

    def test_the_lowest_energies_are_those_of_enumeration(self):
        for vartype in ["SPIN", "BINARY"]:
            bqm = dimod.generators.gnp_random_bqm("hgfedcba", 0.6, vartype, random_state=1)
            samples = nmrf.dimod.Sampler().sample(bqm, num_reads=7, time_limit=60)
            expected = np.sort(dimod.ExactSolver().sample(bqm).record.energy)[:7]
            assert samples.record.energy == pytest.approx(expected)
            assert samples.info == {"status": "optimal", "bound": pytest.approx(expected[0])}


def test_everything_pickles(orchard):
    ring = nx.cycle_graph("abcde")
    things = [
        orchard,
        orchard.map(EVIDENCE, proof=True),
        orchard.top(3, EVIDENCE),
        orchard.count(),
        orchard.marginals(),
        orchard.explain(),
        orchard.compile(),
        orchard.map({"Rainfall": "high", "Soil": "dry"}),
        nmrf.Graph(ring),
        nmrf.grid(np.eye(2)),
        nmrf.assignment(np.eye(2)),
        nmrf.max_weight_clique(ring),
        nmrf.best_cliques(ring),
        nmrf.color(ring),
        nmrf.is_perfect(ring),
        nmrf.maximal_cliques(ring),
        nmrf.lovasz_theta(ring),
        hard_model(),
    ]
    for thing in things:
        assert repr(pickle.loads(pickle.dumps(thing))) == repr(copy.deepcopy(thing)) == repr(thing)
        assert len(repr(thing)) < 1000 and " at 0x" not in repr(thing)
    model, result = pickle.loads(pickle.dumps(things[:2]))
    assert result.proof.check(model).value == result.value == model.map(EVIDENCE).value
    assert result.posterior == pytest.approx(things[1].posterior)


def test_a_batch_on_a_dask_cluster():
    from distributed import Client

    models = [random_model(seed)[0] for seed in range(40)]
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        results = client.gather(client.map(nmrf.Model.map, models, threads=1, pure=False))
    assert [(own.value, own.assignment) for own in results] == [(m.map().value, m.map().assignment) for m in models]


def test_only_numpy_is_imported():
    check = "import sys, nmrf; nmrf.color([(0, 1)]); nmrf.qubo([[1]]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "pandas", "networkx", "igraph", "dimod", "typing_extensions"} & set(modules)
