import itertools
import json
import subprocess
import sysconfig
from pathlib import Path

import nmrf
import numpy as np
import pytest

ROOT = Path(__file__).parents[3]
ORCHARD = ROOT / "testdata/orchard.bif"
PROGRAM = Path(sysconfig.get_path("scripts")) / "nmrf"


@pytest.fixture
def orchard():
    return nmrf.read(ORCHARD)


def program(*arguments):
    """The JSON that the installed program prints."""
    command = [PROGRAM, *map(str, arguments), "--json", "--threads", "1"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def random_model(seed):
    """A model of whole costs with ties and zeros, and the cost of every assignment."""
    rng = np.random.default_rng(seed)
    model, domains = nmrf.Model(), rng.integers(1, 4, rng.integers(0, 7)).tolist()
    for variable, states in enumerate(domains):
        model.add_variable(variable, states)
    model.add_costs([], 0)
    costs = dict.fromkeys(itertools.product(*map(range, domains)), 0)
    for _ in range(rng.integers(0, 10)):
        scope = rng.permutation(len(domains))[: rng.integers(1, 4)].tolist()
        table = rng.choice([-2, 0, 1, 1, 3, 5, 5, np.inf], [domains[variable] for variable in scope])
        model.add_costs(scope, table)
        for states in costs:
            costs[states] += table[tuple(states[variable] for variable in scope)]
    return model, costs


def hard_model():
    """Too dense to prove."""
    rng, model = np.random.default_rng(1), nmrf.Model()
    pairs = np.array(list(itertools.combinations(model.add_variables(70, 5), 2)))
    model.add_tables(pairs, rng.integers(0, 100, (len(pairs), 5, 5)))
    return model
