"""What follows each change to the map, in the background: the costmap, then the preparation."""

import math
import time
from collections.abc import Callable

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.planner import Planner
from astar_planner.ros.background import Background
from astar_planner.ros.messages import grid_message
from astar_planner.ros.qos import LATCHED

_SETTLING_SECONDS = 2.0


class Upkeep:
    """Publishes `~/costmap` and prepares the planner, on the thread of its `background`."""

    def __init__(self, node: Node) -> None:
        self._log, self._last_change = node.get_logger(), -math.inf
        self._costmaps = node.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        self.background = Background(self._on_failure)

    def restart(self, planner: Planner, header: Header) -> None:
        """Drop the work for an older map, and begin that for the planner's present one."""
        now = time.monotonic()
        # While maps keep coming, preparing each would take a whole core and never pay off.
        begin = now + _SETTLING_SECONDS * (now - self._last_change < _SETTLING_SECONDS)
        self._last_change = now

        def job(cancelled: Callable[[], bool]) -> None:
            self._publish_costmap(planner, header, cancelled)
            while time.monotonic() < begin and not cancelled():
                time.sleep(0.01)
            planner.prepare(cancelled=cancelled)
            self._log.info("Prepared the map for fast plans", throttle_duration_sec=10.0)

        self.background.start(job)

    def _publish_costmap(
        self, planner: Planner, header: Header, cancelled: Callable[[], bool]
    ) -> None:
        grid, costmap = planner.grid, planner.costmap(cancelled=cancelled)
        if costmap.shape == grid.occupancy.shape:  # or else a newer job is on its way
            self._costmaps.publish(grid_message(header, grid, costmap))

    def _on_failure(self, error: BaseException) -> None:
        self._log.error(f"Could not prepare the map, so plans are slower: {error!r}")
