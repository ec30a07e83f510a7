"""Which patches belong on the last whole map, when the two may arrive out of order."""

import time
from collections import deque
from typing import Any

from astar_planner.ros.messages import nanoseconds

PATCH_QUEUE = 1000
# A large map takes longer to arrive than a patch that was sent after it.
_OVERTAKING_SECONDS = 5.0


class PatchLog:
    """Remembers recent patches. A stamp of zero says nothing about order.

    Attributes:
        map_stamp: That of the last whole map, in nanoseconds.
    """

    def __init__(self) -> None:
        self.map_stamp = 0
        self._recent: deque[tuple[float, Any]] = deque(maxlen=PATCH_QUEUE)

    def note_patch(self, patch: Any) -> bool:
        """Return whether to apply a patch that has just arrived."""
        self._recent.append((time.monotonic(), patch))
        self._forget_old()
        return not self._is_stale(patch)

    def note_map(self, stamp: int, is_first: bool) -> list[Any]:
        """Return the patches that overtook a whole map that has just arrived."""
        if stamp < self.map_stamp:
            self._recent.clear()  # the clock went back, so their stamps say nothing
        self.map_stamp = stamp
        self._forget_old()
        if is_first:
            return [patch for _, patch in self._recent if not self._is_stale(patch)]
        return [patch for _, patch in self._recent if nanoseconds(patch.header) > stamp > 0]

    def _forget_old(self) -> None:
        while self._recent and time.monotonic() - self._recent[0][0] > _OVERTAKING_SECONDS:
            self._recent.popleft()

    def _is_stale(self, patch: Any) -> bool:
        """Whether a patch was made before the whole map, which therefore includes it."""
        return 0 < nanoseconds(patch.header) < self.map_stamp
