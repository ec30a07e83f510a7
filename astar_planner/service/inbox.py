"""The newest map, mask, zones and settings, and the patches that wait for that map."""

import threading
from collections import deque

from astar_planner.cell_config import check_reach
from astar_planner.config import PlannerConfig
from astar_planner.core.zone import Zone
from astar_planner.errors import InvalidInputError
from astar_planner.service import patches
from astar_planner.service.interface import Host, Patch, StampedGrid, Unreadable


class PatchedMap:
    """A whole map and the patches that are still to go on it. Thread-safe.

    Attributes:
        loss: Why a patch that may hold an obstacle will never go on it; empty if none.
    """

    def __init__(self, whole: StampedGrid) -> None:
        self.whole = whole
        self.loss = ""
        self._waiting: deque[Patch] = deque()
        self._waiting_cells = 0
        self._lock = threading.Lock()

    def add(self, patch: Patch) -> bool:
        """Queue a patch, unless that would pass the limits."""
        with self._lock:
            cells = self._waiting_cells + patch.cells.size
            if len(self._waiting) >= patches.MAX_PATCHES or cells > patches.MAX_PATCH_CELLS:
                return False
            self._waiting.append(patch)
            self._waiting_cells = cells
            return True

    def waiting(self) -> list[Patch]:
        """Return the queued patches, oldest first."""
        with self._lock:
            return list(self._waiting)

    def drop_oldest(self) -> None:
        """Forget a patch that has been applied."""
        with self._lock:
            self._waiting_cells -= self._waiting.popleft().cells.size


class Inbox:
    """Written by the host's thread, and read by the worker's. A newer item replaces an older one.

    Attributes:
        map: None until the first good one.
        bad_map: A whole map since then that could not be read.
        arrivals: Counts what has arrived, so that a reader can tell that nothing has.
    """

    def __init__(self, config: PlannerConfig, host: Host) -> None:
        self.config = config
        self.map: PatchedMap | None = None
        self.bad_map: Unreadable | None = None
        self.mask: StampedGrid | Unreadable | None = None
        self.zones: tuple[Zone, ...] = ()
        self.arrivals = 0
        self._log = host.log
        self._now = host.now
        self._patch_log = patches.PatchLog()
        self._has_logged_a_skip = False

    def put_config(self, config: PlannerConfig) -> None:
        """Take settings, or raise `InvalidInputError` if they would make the map unusable."""
        # Settings that the map is already too fine for may need several changes to mend.
        if self.map and _is_within_reach(self.config, self.map.whole):
            check_reach(config, self.map.whole.grid.resolution)
        self.config = config
        self.arrivals += 1

    def put_map(self, whole: StampedGrid | Unreadable) -> None:
        """Take a whole map. A repeat of the last one does not undo its patches."""
        if isinstance(whole, Unreadable):
            self._log.error(f"Refused a map: {whole.reason}")
            if whole.may_hold_obstacles or self.map is None:
                self.bad_map = whole
        else:
            if not (self.map and _is_repeat(whole, self.map.whole)):
                patched = PatchedMap(whole)
                for patch in self._patch_log.note_map(whole.stamp, self._now()):
                    self._add_patch(patched, patch)
                self.map = patched
            self.bad_map = None
        self.arrivals += 1

    def drop_map(self) -> None:
        """Be without a map again."""
        self.map = None
        self.bad_map = None
        self.arrivals += 1

    def put_patch(self, patch: Patch | Unreadable) -> None:
        """Take a patch, unless the whole map already includes it."""
        if not self._patch_log.note_patch(patch, self._now()):
            if not self._has_logged_a_skip:
                self._has_logged_a_skip = True
                self._log.info("Skipping patches that were made before the whole map")
        elif self.map:
            self._add_patch(self.map, patch)
            self.arrivals += 1

    def put_mask(self, mask: StampedGrid | Unreadable) -> None:
        """Take a keepout mask."""
        if isinstance(mask, Unreadable):
            self._log.error(f"Refused a keepout mask: {mask.reason}")
        self.mask = mask
        self.arrivals += 1

    def put_zones(self, zones: tuple[Zone, ...]) -> None:
        """Take zones."""
        self.zones = zones
        self.arrivals += 1

    def _add_patch(self, patched: PatchedMap, patch: Patch | Unreadable) -> None:
        if isinstance(patch, Patch):
            patch = _checked(patch, patched.whole)
        if isinstance(patch, Patch):
            if not patch.cells.size or patched.add(patch) or patched.loss:
                return
            patch = Unreadable(
                "patches came faster than they could be applied; the limit is "
                f"{patches.MAX_PATCHES:,} waiting, with {patches.MAX_PATCH_CELLS:,} cells"
            )
        self._log.error(f"Refused a patch: {patch.reason}")
        if patch.may_hold_obstacles:
            patched.loss = patch.reason


def _checked(patch: Patch, whole: StampedGrid) -> Patch | Unreadable:
    """Return a patch, or why it cannot go on a map."""
    is_blank = not patch.cells.any()
    if patch.frame not in ("", whole.frame):
        reason = f"a patch is in the frame {patch.frame!r}, not {whole.frame!r}"
        return Unreadable(reason, may_hold_obstacles=not is_blank)
    height, width = patch.cells.shape
    rows, columns = whole.grid.occupancy.shape
    if 0 <= patch.x <= columns - width and 0 <= patch.y <= rows - height:
        return patch
    reason = (
        f"a patch of {width} x {height} cells at ({patch.x}, {patch.y}) does not fit the map of "
        f"{columns} x {rows} cells"
    )
    # All that is off the map is an obstacle already.
    touches_map = -width < patch.x < columns and -height < patch.y < rows
    return Unreadable(reason, may_hold_obstacles=touches_map and not is_blank)


def _is_repeat(whole: StampedGrid, last: StampedGrid) -> bool:
    return whole.stamp == last.stamp and whole.frame == last.frame and whole.grid.same_as(last.grid)


def _is_within_reach(config: PlannerConfig, whole: StampedGrid) -> bool:
    try:
        check_reach(config, whole.grid.resolution)
    except InvalidInputError:
        return False
    return True
