"""The keywords that limit and watch a run."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Mapping
from typing import Any, TypedDict


class Limits(TypedDict, total=False):
    """The keywords of every call that solves.

    time_limit: seconds, after which the call returns its best answer and a bound.
    threads: one for each core, unless it is given. With one, answers repeat exactly.
    memory_limit: megabytes of working memory; 2048 unless it is given.
    progress: `True` for lines on standard error, or a function of the best value and the bound.
    """

    time_limit: float | None
    threads: int | None
    memory_limit: float | None
    progress: bool | Callable[[float | None, float], object] | None


class Stops(Limits, total=False):
    """`Limits`, and reasons to stop early.

    gap: stop once the bound is within this fraction of the value.
    target: stop once a solution has this value or a better one.
    """

    gap: float | None
    target: float | None


class Control(Stops, total=False):
    """`Stops`, and a stream of solutions.

    on_solution: is called with better and better results, on the calling thread. The solver does
    not wait for it, so a slow one misses some, but never the last. It may raise `StopIteration` to
    end the run with its best answer.
    """

    on_solution: Callable[[Any], object] | None


def keywords(control: Mapping[str, Any], result: Callable[[Any], object] | None = None) -> dict[str, Any]:
    """`control` for the compiled part. `result` makes what `on_solution` gets of an answer."""
    given = dict(control)
    listener, progress = given.get("on_solution"), given.pop("progress", None)
    if listener is not None and result is not None:
        if not callable(listener):
            raise TypeError(f"on_solution: expected a function, found {listener!r}")
        given["on_solution"] = lambda answer: listener(result(answer))
    if callable(progress):
        given["progress"] = lambda value, bound, _line: progress(value, bound)
    elif progress:
        began = time.monotonic()
        given["progress"] = lambda _value, _bound, line: print(
            f"{time.monotonic() - began:7.1f} s  {line}", file=sys.stderr, flush=True
        )
    return given
