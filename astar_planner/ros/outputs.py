"""The paths and grids that the node publishes."""

import numpy as np
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from astar_planner.core.grid_map import GridMap
from astar_planner.core.zone import Zone
from astar_planner.planner import Planner
from astar_planner.ros.markers import zone_markers
from astar_planner.ros.messages import header_of
from astar_planner.ros.reports import Reports
from astar_planner.ros.serialised import grid_bytes, path_bytes
from astar_planner.ros.topics import LATCHED, RELIABLE
from astar_planner.service.faults import log_fault
from astar_planner.service.interface import Answer, Channel

_EXPLORED_SHADE = np.int8(30)


class Publishers:
    """The service's `Outputs`, which publish on the thread that calls them."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._plan = node.create_publisher(Path, "plan", LATCHED)
        self._preview = node.create_publisher(Path, "~/preview", RELIABLE)
        self._costmap = node.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        self._explored = node.create_publisher(OccupancyGrid, "~/explored", RELIABLE)
        self._zones = node.create_publisher(MarkerArray, "~/zones", LATCHED)
        self._shown_zones: tuple[tuple[Zone, ...], str] | None = None
        self._reports = Reports(node)

    def announce(self, answer: Answer, channel: Channel) -> None:
        """Show an answer's path, and report it."""
        try:
            self._show_path(answer, channel)
            self._reports.report(answer)
        except Exception as error:
            log_fault(self._node.get_logger(), "publishing an answer", error)

    def withdraw_path(self, frame: str) -> None:
        """Put an empty path on `plan`."""
        self._plan.publish(Path(header=self._header(frame)))

    def show_search(self, planner: Planner, answer: Answer) -> None:
        """Publish the explored cells, if anyone subscribes."""
        if self._explored.get_subscription_count():
            cells = np.where(planner.explored(), _EXPLORED_SHADE, np.int8(0))
            self._explored.publish(grid_bytes(header_of(answer), planner.grid, cells))

    def show_costmap(self, grid: GridMap, frame: str, costmap: NDArray[np.int8]) -> None:
        """Publish the costs."""
        self._costmap.publish(grid_bytes(self._header(frame), grid, costmap))

    def show_zones(self, zones: tuple[Zone, ...], frame: str) -> None:
        """Publish the zones, unless they are already there."""
        if (zones, frame) != self._shown_zones:
            self._zones.publish(zone_markers(Header(frame_id=frame), zones))
            self._shown_zones = zones, frame

    def _header(self, frame: str) -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)

    def _show_path(self, answer: Answer, channel: Channel) -> None:
        if channel is Channel.PLAN:
            try:
                self._plan.publish(path_bytes(header_of(answer), answer.poses))
            except Exception:
                self.withdraw_path(answer.frame)  # the old one is out of date
                raise
        elif channel is Channel.PREVIEW and self._preview.get_subscription_count():
            self._preview.publish(path_bytes(header_of(answer), answer.poses))
