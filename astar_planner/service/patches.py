"""Which patches belong on which whole map, when the two may arrive out of order."""

import time
from collections import deque
from typing import NamedTuple

from astar_planner.service.interface import Patch, Unreadable

OVERTAKING_SECONDS = 5.0
"""A large map takes longer to arrive than a patch that was sent after it, but only so much."""
MAX_PATCHES = 10_000
MAX_PATCH_CELLS = 200_000_000
_CLOCK_SKEW_NANOSECONDS = 10**9


def cell_count(patch: Patch | Unreadable) -> int:
    """Return how many cells keeping a patch takes."""
    return patch.cells.size if isinstance(patch, Patch) else 0


class _Arrival(NamedTuple):
    monotonic_seconds: float
    patch: Patch | Unreadable


class PatchLog:
    """Remembers recent patches. `now` is the host's clock, in nanoseconds like the stamps."""

    def __init__(self) -> None:
        self._map_stamp = 0
        self._map_arrival: float | None = None
        self._recent: deque[_Arrival] = deque()
        self._recent_cells = 0
        self._newest_forgotten_stamp = 0

    def note_patch(self, patch: Patch | Unreadable, now: int) -> bool:
        """Return whether a patch that has just arrived belongs on the last whole map."""
        if 0 < patch.stamp < self._map_stamp:
            if self._map_could_have_overtaken(now):
                return False
            self._begin_again()
        self._recent.append(_Arrival(time.monotonic(), patch))
        self._recent_cells += cell_count(patch)
        self._forget_old()
        return True

    def note_map(self, stamp: int, now: int) -> list[Patch | Unreadable]:
        """Return the patches that overtook a whole map that has just arrived."""
        is_first = self._map_arrival is None
        if stamp < self._map_stamp:
            self._begin_again()
        self._forget_old()
        recent = [arrival.patch for arrival in self._recent]
        if is_first:
            overtaking = [patch for patch in recent if not 0 < patch.stamp < stamp]
        else:
            overtaking = [patch for patch in recent if 0 < stamp < patch.stamp]
        # Stamps that stand still, or come from a clock ahead of ours, prove nothing.
        if self._map_stamp < stamp < self._newest_forgotten_stamp <= now:
            reason = "the whole map came too late for the patches that were sent after it"
            overtaking.append(Unreadable(reason))
        self._map_stamp = stamp
        self._map_arrival = time.monotonic()
        return overtaking

    def _map_could_have_overtaken(self, now: int) -> bool:
        """If not, an earlier stamp on a patch means that the clock has gone back."""
        is_recent = time.monotonic() - (self._map_arrival or 0.0) <= OVERTAKING_SECONDS
        return is_recent and self._map_stamp <= now + _CLOCK_SKEW_NANOSECONDS

    def _begin_again(self) -> None:
        """Forget the stamps from before the clock went back."""
        self._recent.clear()
        self._recent_cells = 0
        self._map_stamp = 0
        self._newest_forgotten_stamp = 0

    def _forget_old(self) -> None:
        oldest_wanted = time.monotonic() - OVERTAKING_SECONDS
        while self._recent and (
            self._recent[0].monotonic_seconds < oldest_wanted
            or len(self._recent) > MAX_PATCHES
            or self._recent_cells > MAX_PATCH_CELLS
        ):
            patch = self._recent.popleft().patch
            self._recent_cells -= cell_count(patch)
            self._newest_forgotten_stamp = max(self._newest_forgotten_stamp, patch.stamp)
