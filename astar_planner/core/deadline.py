"""The one stopping condition of all long-running work."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from numpy.typing import NDArray

from astar_planner.errors import ErrorCode, PlanningError

Cancelled = Callable[[], bool] | None

_VALUES_PER_SLICE = 1 << 16


class Deadline:
    """Ends work `seconds` from now on the monotonic clock, or once `cancelled()` is true."""

    def __init__(self, seconds: float = math.inf, cancelled: Cancelled = None) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds
        self._cancelled = cancelled

    def share(self, fraction: float) -> "Deadline":
        """Return a deadline that allows a fraction of the time that is left."""
        now = time.monotonic()
        sooner = copy.copy(self)
        sooner._end = now + fraction * (self._end - now)
        return sooner

    def suspended(self) -> Callable[[], "Deadline"]:
        """Return a function that, whenever it is called, allows the time that is left now."""
        left = self._end - time.monotonic()
        return lambda: Deadline(left, self._cancelled)

    def check(self) -> None:
        """Raise `PlanningError` with CANCELLED or TIMEOUT if the work must stop."""
        if self._cancelled is not None and self._cancelled():
            raise PlanningError(ErrorCode.CANCELLED, "the caller cancelled the request")
        if time.monotonic() > self._end:
            raise PlanningError(
                ErrorCode.TIMEOUT,
                f"no answer within {self._seconds:g} s; "
                "raise max_planning_time or heuristic_weight",
            )

    def slices(self, rows: int, row_length: int = 1) -> Iterator[slice]:
        """Yield slices of an array's rows that are each quick to work on, checking in between."""
        step = max(1, _VALUES_PER_SLICE // max(row_length, 1))
        for first in range(0, rows, step):
            if first:
                self.check()
            yield slice(first, min(first + step, rows))

    def copy(self, source: NDArray[Any], target: NDArray[Any]) -> None:
        """Copy a large array to the beginning of another."""
        for rows in self.slices(len(source), source[:1].size):
            target[rows] = source[rows]


NEVER = Deadline()
