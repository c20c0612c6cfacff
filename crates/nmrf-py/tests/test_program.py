"""The installed program, which gives the same answers."""

import signal
import subprocess

import networkx as nx
import nmrf
import numpy as np
import pytest
from conftest import ORCHARD, PROGRAM, ROOT, hard_model, program


@pytest.mark.parametrize("path", [ORCHARD, ROOT / "testdata/blocks.LG"])
def test_models(path):
    model = nmrf.read(path)
    result, printed = model.map(threads=1), program("map", path)
    assert [result.status, result.value, result.bound, result.route, result.states.tolist()] == [
        printed[field] for field in ["status", "value", "bound", "route", "assignment"]
    ]
    for listed, flags in [(model.top(9, threads=1), ["--top", 9]), (model.within(1, threads=1), ["--within", 1])]:
        assert listed.states.tolist() == [own["assignment"] for own in program("map", path, *flags)["solutions"]]
    assert model.count(1).count == program("map", path, "--within", 1, "--count")["count"]
    assert model.marginals(threads=1).log_z == program("marginals", path)["log_z"]
    assert model.explain().details.items() <= program("explain", path).items()


def test_graphs(tmp_path):
    path = tmp_path / "graph.dimacs"
    nmrf.Graph(nx.gnp_random_graph(70, 0.2, 1), np.arange(70) % 9 + 1).write(path)
    graph = nmrf.read_graph(path)
    assert nmrf.max_weight_stable_set(graph, threads=1).nodes == program("graph", "stable", path)["vertices"]
    assert nmrf.max_weight_clique(graph, threads=1).nodes == program("graph", "clique", path)["vertices"]
    assert list(nmrf.color(graph, threads=1).colors.values()) == program("graph", "color", path)["colors"]
    assert nmrf.is_perfect(graph).witness == program("graph", "perfect", path)["witness"]["vertices"]


def test_each_checks_the_proofs_of_the_other(tmp_path, orchard):
    orchard.map(proof=True).proof.write(tmp_path / "python.proof.gz")
    assert program("check", ORCHARD, tmp_path / "python.proof.gz")["valid"]
    program("map", ORCHARD, "--proof", tmp_path / "program.proof")
    assert nmrf.read_proof(tmp_path / "program.proof").check(orchard).status == "optimal"


def test_the_program_has_its_exit_status_and_keeps_its_answer_at_ctrl_c(tmp_path):
    assert subprocess.run([PROGRAM, "map", "missing.uai"], capture_output=True, check=False).returncode == 2
    hard_model().write(tmp_path / "hard.wcsp")
    command = [PROGRAM, "map", tmp_path / "hard.wcsp", "--progress", "--time-limit", "60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        run.stderr.readline()
        run.send_signal(signal.SIGINT)
        printed, complaints = run.communicate()
    assert run.returncode == 0 and "feasible" in printed and "Traceback" not in complaints
