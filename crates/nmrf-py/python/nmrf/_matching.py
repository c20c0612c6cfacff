"""Assignments and b-matchings on a matrix of costs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._control import Limits, keywords
from ._numbers import check_shape, in_order, indices, is_frame, is_sparse, reals, spread, stored_entries
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._native import _Answer


class Matching(Result):
    """A `Result` with the indices of the matched `rows` and `columns`, which are empty without a solution."""

    def __init__(self, answer: _Answer, labels: tuple[Sequence[Any], Sequence[Any]]) -> None:
        super().__init__(answer[0])
        pairs = np.zeros(0, np.int64) if answer[1] is None else answer[1]
        self.rows, self.columns, self._labels = pairs[::2], pairs[1::2], labels

    @property
    def pairs(self) -> list[tuple[Any, Any]]:
        """Each row with its column, by their labels if they were of a pandas frame."""
        rows, columns = self._labels
        return [(rows[row], columns[own]) for row, own in zip(self.rows.tolist(), self.columns.tolist(), strict=True)]

    def _solution(self) -> dict[str, object]:
        return {"pairs": self.pairs}


def assignment(
    costs: Any,
    *,
    maximize: bool = False,
    optional: bool = False,
    row_capacities: ArrayLike = 1,
    column_capacities: ArrayLike = 1,
    **limits: Unpack[Limits],
) -> Matching:
    """The pairs of a row and a column with the least total cost, or with the greatest.

    No row or column is in more pairs than its capacity, and no pair repeats. The side with the smaller
    total capacity has to be filled, unless the matching is `optional`.
    A sparse matrix forbids the pairs that it does not store.

    >>> nmrf.assignment([[4, 1, 3], [2, 0, 5], [3, 2, 2]])
    Matching(status='optimal', value=5, pairs=[(0, 1), (1, 0), (2, 2)])
    """
    if is_sparse(costs):
        entries = stored_entries("costs", costs)
        matrix = np.full(entries.shape, -np.inf if maximize else np.inf)
        matrix[entries.row, entries.col] = entries.data
    else:
        matrix = reals("costs", costs)
    check_shape("costs", matrix, None, None)
    height, width = matrix.shape
    labels = (costs.index.tolist(), costs.columns.tolist()) if is_frame(costs) else (range(height), range(width))
    rows = _capacities("row_capacities", row_capacities, labels[0])
    columns = _capacities("column_capacities", column_capacities, labels[1])
    answer = _native.solve_matching(matrix, bool(maximize), bool(optional), rows, columns, keywords(limits))
    return Matching(answer, labels)


def _capacities(what: str, given: Any, labels: Sequence[Any]) -> Any:
    return spread(what, indices(what, in_order("capacity", given, labels)), len(labels))
