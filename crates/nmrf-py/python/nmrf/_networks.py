"""Bayesian and Markov networks of other libraries."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._model import Model
from ._numbers import is_from


def from_pgmpy(network: Any) -> Model:
    """A discrete Bayesian network, Markov network or factor graph of pgmpy, with its own names."""
    is_bayesian = hasattr(network, "get_cpds")
    if not is_bayesian and not hasattr(network, "get_factors"):
        raise TypeError(f"expected a discrete network of pgmpy, found {type(network).__name__}")
    factors = network.get_cpds() if is_bayesian else network.get_factors()
    states: dict[Any, list[Any]] = {}
    for factor in factors:
        if not hasattr(factor, "state_names"):
            raise TypeError(f"expected discrete tables, found {type(factor).__name__}")
        for variable in factor.variables:
            if variable not in states or (is_bayesian and variable == factor.variable):
                states[variable] = list(factor.state_names[variable])
    if is_bayesian:
        missing = set(network.nodes) - {factor.variable for factor in factors}
        if missing:
            raise ValueError(f"variable {missing.pop()!r} has no table")
    model = Model()
    for variable in dict.fromkeys([*(node for node in network.nodes if node in states), *states]):
        model.add_variable(variable, states[variable])
    for factor in factors:
        scope, table = list(factor.variables), np.asarray(factor.values)
        for axis, variable in enumerate(scope):
            # Each table has its own order of states.
            own = list(factor.state_names[variable])
            if set(own) != set(states[variable]):
                raise ValueError(f"variable {variable!r} has the states {states[variable]} and also {own}")
            table = table.take([own.index(state) for state in states[variable]], axis=axis)
        if is_bayesian:
            scope, table = [*scope[1:], scope[0]], np.moveaxis(table, 0, -1)
        model.add_probabilities(scope, table)
    return model


def from_pyagrum(network: Any) -> Model:
    """A `BayesNet` or a `MarkovRandomField` of pyAgrum, with its own names and labels."""
    if is_from(network, "pyagrum", "BayesNet"):
        tables = [network.cpt(node) for node in sorted(network.nodes())]
    elif hasattr(network, "factors") and hasattr(network, "variable"):
        tables = [network.factor(scope) for scope in network.factors()]
    else:
        raise TypeError(f"expected a network of pyAgrum, found {type(network).__name__}")
    model = Model()
    for node in sorted(network.nodes()):
        model.add_variable(network.variable(node).name(), network.variable(node).labels())
    for table in tables:
        # Its first variable, which is the child, is the last axis.
        model.add_probabilities(list(reversed(table.names)), table.toarray())
    return model
