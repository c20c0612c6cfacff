"""What all results share, and lists of them."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._native import _Enclosure, _Summary

Status = Literal["optimal", "feasible", "infeasible", "unknown"]
T = TypeVar("T")
R = TypeVar("R", bound="Result")

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = 12
_brief.maxother = 60


def describe(thing: object, **fields: object) -> str:
    """A `repr` of one line, whatever the size of the fields."""
    shown = ", ".join(f"{name}={_shorten(value)}" for name, value in fields.items())
    return f"{type(thing).__name__}({shown})"


def _shorten(value: object) -> str:
    if isinstance(value, dict):
        # `reprlib` would sort the keys.
        items = [f"{_brief.repr(key)}: {_shorten(value[key])}" for key, _ in zip(value, range(8), strict=False)]
        return "{" + ", ".join(items + ["..."] * (len(value) > 8)) + "}"
    return _brief.repr(value)


class Statistics(NamedTuple):
    """What one technique cost and gained. `work` is in ticks of about a nanosecond."""

    name: str
    turns: int
    work: int
    solutions: int
    bound_gain: float
    removed: int
    declined: str | None


class Result:
    """An answer with its bound, in the caller's own units and direction.

    status: "optimal" if the bound meets the value, "feasible" if a gap is left, "infeasible" if
        there is no solution, and "unknown" if the run stopped before it found one.
    value: that of the solution, or `None` without one. It is an `int` if all numbers were whole.
    bound: no solution is better than this. `None` if there is none at all.
    rounding: the most by which fixed point can overstate a value.
    route: the stages that did work.
    """

    def __init__(self, summary: _Summary) -> None:
        (self.status, self.value, self.bound), self.rounding, self.route, self._rows = summary

    @property
    def gap(self) -> float | None:
        """How far the bound is from the value."""
        if self.value is None or self.bound is None:
            return None
        return abs(self.bound - self.value)

    @property
    def statistics(self) -> list[Statistics]:
        """A row for each technique that was tried."""
        return [Statistics(*row) for row in self._rows]

    def _solution(self) -> dict[str, object]:
        return {}

    def __repr__(self) -> str:
        fields: dict[str, object] = {"status": self.status}
        if self.value is not None:
            fields["value"] = self.value
        if self.status in ("feasible", "unknown"):
            fields["bound"] = self.bound
        return describe(self, **fields, **self._solution())


class Ragged(Sequence[T]):
    """A sequence whose items are made when they are asked for, each of a run of numbers."""

    def __init__(self, runs: tuple[NDArray[np.int64], NDArray[np.int64]]) -> None:
        self._starts, self._numbers = runs

    def _make(self, index: int, numbers: NDArray[np.int64]) -> T:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[at] for at in chosen]
        return self._make(chosen, self._numbers[self._starts[chosen] : self._starts[chosen + 1]])


class Solutions(Ragged[R]):
    """A sequence of results, from the best down.

    Each has a bound on itself and on all that are not listed before it, and is "optimal" if its
    rank is proved. `is_exhaustive` says that there is no other of the kind that was asked for.
    """

    def __init__(
        self, enclosures: list[_Enclosure], runs: tuple[NDArray[np.int64], NDArray[np.int64]], is_exhaustive: bool
    ) -> None:
        super().__init__(runs)
        self._enclosures = enclosures
        self.is_exhaustive = is_exhaustive

    @property
    def values(self) -> list[Any]:
        """The value of each."""
        return [value for _, value, _ in self._enclosures]

    def __repr__(self) -> str:
        return describe(self, length=len(self), is_exhaustive=self.is_exhaustive, values=self.values)
