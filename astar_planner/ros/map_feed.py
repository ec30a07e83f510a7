"""Whole maps, patches and keepout masks, put together into one planner."""

import functools
from collections.abc import Callable
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from astar_planner.config import PlannerConfig
from astar_planner.grid import GridMap
from astar_planner.limits import check_reach
from astar_planner.planner import Planner
from astar_planner.ros.map_subscription import MapSubscription
from astar_planner.ros.messages import cells_of, frame_of, grid_from, nanoseconds
from astar_planner.ros.patches import PATCH_QUEUE, PatchLog
from astar_planner.ros.worker import Worker

_DEFAULT_FRAME = "map"
_EASY_CELLS = 40_000


class MapFeed:
    """Keeps `planner` up to date, and calls `on_change` after each change to what it plans on.

    Messages are taken in, in order, on the worker's thread.

    Attributes:
        planner: None until the first good map.
        why_no_map: What to tell a caller until then.
        frame: The map's frame.
        version: Counts the changes; 0 until there is a map.
    """

    def __init__(
        self,
        node: Node,
        worker: Worker,
        config: PlannerConfig,
        on_change: Callable[[Planner, Header], None],
    ) -> None:
        self.planner: Planner | None = None
        self.frame, self.version = _DEFAULT_FRAME, 0
        self._clock, self._worker = node.get_clock(), worker
        self._log, self._config, self._on_change = node.get_logger(), config, on_change
        self._whole: GridMap | None = None
        self._too_fine: tuple[GridMap, Header] | None = None  # for the present settings
        self._mask: tuple[GridMap, str] | None = None
        self._patches = PatchLog()
        self._maps = MapSubscription(node, "map", self._on_map)
        self._masks = MapSubscription(node, "keepout", self._deferred(self._on_mask))
        self.topic = self._maps.topic
        self.why_no_map = (
            f"no map has arrived on {self.topic} yet. Wait, start a map server, or remap `map`"
        )
        try:
            from map_msgs.msg import OccupancyGridUpdate
        except ImportError:
            self._log.info("map_msgs is not installed, so patches on map_updates are off")
        else:
            patches = QoSProfile(depth=PATCH_QUEUE)
            node.create_subscription(
                OccupancyGridUpdate, "map_updates", self._deferred(self._on_patch), patches
            )

    @property
    def is_easy(self) -> bool:
        """Whether even a search of the whole map takes only milliseconds."""
        is_small = self._whole is None or self._whole.occupancy.size <= _EASY_CELLS
        return is_small and not self._config.heading_matters

    def header(self) -> Header:
        """Return a header in the map's frame, stamped now."""
        return Header(stamp=self._clock.now().to_msg(), frame_id=self.frame)

    def configure(self, config: PlannerConfig) -> None:
        """Take new settings, or raise `ValueError` if they cannot work on the present map."""
        if whole := self._whole:
            check_reach(config, whole.resolution)

        def apply() -> None:
            old, self._config = self._config, config
            if self.planner:
                self.planner.configure(config)
                if not config.same_graph(old):
                    self._note_change()
            if self._too_fine:
                self._take_map(*self._too_fine)

        self._worker.post(apply)

    def _note_change(self) -> None:
        if self.planner:
            self.version += 1
            self._on_change(self.planner, self.header())

    def _deferred(self, callback: Callable[[Any], None]) -> Callable[[Any], None]:
        return lambda message: self._worker.post(functools.partial(callback, message))

    def _refuse_map(self, error: ValueError) -> None:
        kept = "; keeping the last good one" if self.planner else ""
        self._log.error(f"Refused a map on {self.topic}: {error}{kept}")
        self.why_no_map = f"the last map on {self.topic} was refused: {error}"

    def _on_map(self, message: OccupancyGrid) -> None:
        try:
            # It is checked first, so that a malformed map never displaces a good one that waits.
            grid = grid_from(message)
        except ValueError as error:
            self._refuse_map(error)
        else:
            self._worker.post(functools.partial(self._take_map, grid, message.header), "map")

    def _take_map(self, grid: GridMap, header: Header) -> None:
        frame, stamp = frame_of(header) or _DEFAULT_FRAME, nanoseconds(header)
        first, new_frame = self.planner is None, frame != self.frame
        self._too_fine = None
        same_header = stamp == self._patches.map_stamp and not new_frame
        if same_header and self._whole and grid.same_as(self._whole):
            return
        try:
            self.planner = self.planner or Planner(grid, self._config)
            changed = first or self.planner.update(grid) or new_frame
        except ValueError as error:
            self._too_fine = grid, header
            self._refuse_map(error)
            return
        self._whole, self.frame = grid, frame
        if first or new_frame:
            self._log.info(f"Planning on {grid} in {frame!r}")
            self._apply_mask()
        for patch in self._patches.note_map(stamp, first):
            changed |= self._apply_patch(patch)
        if changed:
            self._note_change()

    def _on_patch(self, patch: Any) -> None:
        if self._patches.note_patch(patch) and self._apply_patch(patch):
            self._note_change()

    def _apply_patch(self, patch: Any) -> bool:
        if self.planner is None:
            return False
        try:
            if frame_of(patch.header) not in ("", self.frame):
                raise ValueError(f"its frame is {patch.header.frame_id!r}, not {self.frame!r}")
            cells = cells_of(patch.data, patch.width, patch.height)
            return bool(cells.size) and self.planner.patch(patch.x, patch.y, cells)
        except ValueError as error:
            self._log.error(f"Refused a patch: {error}")
            return False

    def _on_mask(self, message: OccupancyGrid) -> None:
        try:
            mask, frame = grid_from(message), frame_of(message.header) or _DEFAULT_FRAME
            if self.planner and frame != self.frame:
                raise ValueError(f"its frame is {frame!r}, not {self.frame!r}")
        except ValueError as error:
            self._log.error(f"Refused a mask on {self._masks.topic}: {error}")
            return
        if not (self._mask and frame == self._mask[1] and mask.same_as(self._mask[0])):
            self._mask = mask, frame
            self._apply_mask()
            self._note_change()

    def _apply_mask(self) -> None:
        if self.planner and self._mask:
            mask, frame = self._mask
            self.planner.set_keepout(mask if frame == self.frame else None)
            if frame != self.frame:
                self._log.error(
                    f"The keepout mask is off: its frame is {frame!r}, not {self.frame!r}"
                )
