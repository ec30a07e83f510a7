"""The one stopping condition of all long-running work."""

import math
import time
from collections.abc import Callable

from astar_planner.errors import ErrorCode, PlanningError


class Deadline:
    """Ends work `seconds` from now on the monotonic clock, or once `cancelled()` is true."""

    def __init__(
        self, seconds: float = math.inf, cancelled: Callable[[], bool] | None = None
    ) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds
        self._cancelled = cancelled

    def share(self, fraction: float) -> "Deadline":
        """Return a deadline that allows a fraction of the time that is left."""
        return Deadline(fraction * (self._end - time.monotonic()), self._cancelled)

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


NEVER = Deadline()
