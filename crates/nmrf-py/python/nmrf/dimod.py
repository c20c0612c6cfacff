"""A sampler for dimod, which has to be installed."""

from __future__ import annotations

from typing import Any

import dimod
import numpy as np

from ._control import Control
from ._spins import from_bqm


class Sampler(dimod.Sampler):  # type: ignore[misc]
    """Finds the lowest energies exactly. The `info` of its sample set has the `status` and the `bound` of the best.

    >>> samples = nmrf.dimod.Sampler().sample_ising({"a": 1}, {("a", "b"): 2})
    >>> float(samples.first.energy), samples.info["status"]
    (-3.0, 'optimal')
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        """`num_reads`, `initial_state` and the keywords of `nmrf.Control`."""
        return {name: [] for name in ["num_reads", "initial_state", *Control.__annotations__]}

    @property
    def properties(self) -> dict[str, Any]:
        """It has none."""
        return {}

    def sample(self, bqm: Any, num_reads: int | None = 1, initial_state: Any = None, **control: Any) -> Any:
        """The `num_reads` best samples, all different. `gap`, `target` and `on_solution` are for one."""
        model, control = from_bqm(bqm), self.remove_unknown_kwargs(**control)
        control = {name: own for name, own in control.items() if own is not None}
        if num_reads is None or num_reads == 1:
            best = model.map(start=initial_state, **control)
            states = np.zeros((0, len(bqm.variables))) if best.states is None else best.states[None]
        else:
            listed = model.top(num_reads, start=initial_state, **control)
            best, states = listed.best, listed.states
        values = 2 * states - 1 if bqm.vartype is dimod.SPIN else states
        info = {"status": best.status, "bound": best.bound}
        return dimod.SampleSet.from_samples_bqm((values.astype(np.int8), list(bqm.variables)), bqm, info=info)
