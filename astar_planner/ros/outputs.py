"""The paths and grids that the node publishes."""

import functools
from collections import deque
from collections.abc import Callable

import numpy as np
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.core.grid_map import GridMap
from astar_planner.planner import Planner
from astar_planner.ros.messages import PathMessages, grid_message, header_of
from astar_planner.ros.reports import Reports
from astar_planner.ros.topics import LATCHED, RELIABLE
from astar_planner.service.faults import log_fault
from astar_planner.service.interface import Answer, Channel

_EXPLORED_SHADE = np.int8(30)


class Publishers:
    """The service's `Outputs`. Paths go out on the executor's thread, after the caller's reply."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._plan = node.create_publisher(Path, "plan", LATCHED)
        self._preview = node.create_publisher(Path, "~/preview", RELIABLE)
        self._costmap = node.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        self._explored = node.create_publisher(OccupancyGrid, "~/explored", RELIABLE)
        self._reports = Reports(node)
        self._paths = PathMessages()
        self._last_built: tuple[Answer, Path] | None = None
        self._outbox: deque[Callable[[], None]] = deque()

    def path_of(self, answer: Answer) -> Path:
        """On the executor's thread, return a message that is valid until the next call."""
        if self._last_built is None or self._last_built[0].outcome is not answer.outcome:
            self._last_built = None  # its poses are about to be reused
            self._last_built = answer, self._paths.build(header_of(answer), answer.poses)
        return self._last_built[1]

    def announce(self, answer: Answer, channel: Channel) -> None:
        """Report an answer and show its path."""
        self._queue(functools.partial(self._announce, answer, channel))

    def withdraw_path(self, frame: str) -> None:
        """Put an empty path on `plan`."""
        self._queue(functools.partial(self._plan.publish, Path(header=self._header(frame))))

    def show_search(self, planner: Planner, answer: Answer) -> None:
        """Publish the explored cells, if anyone subscribes."""
        if self._explored.get_subscription_count():
            cells = np.where(planner.explored(), _EXPLORED_SHADE, np.int8(0))
            self._explored.publish(grid_message(header_of(answer), planner.grid, cells))

    def show_costmap(self, grid: GridMap, frame: str, costmap: NDArray[np.int8]) -> None:
        """Publish the costs."""
        self._costmap.publish(grid_message(self._header(frame), grid, costmap))

    def _header(self, frame: str) -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)

    def _queue(self, publish: Callable[[], None]) -> None:
        # rclpy runs tasks in any order, but `plan` must end on the newest answer.
        self._outbox.append(publish)
        if executor := self._node.executor:
            executor.create_task(self._empty_outbox)

    def _empty_outbox(self) -> None:
        for _ in range(len(self._outbox)):
            try:
                self._outbox.popleft()()
            except Exception as error:
                log_fault(self._node.get_logger(), "publishing an answer", error)

    def _announce(self, answer: Answer, channel: Channel) -> None:
        if channel is Channel.PLAN:
            try:
                self._plan.publish(self.path_of(answer))
            except Exception:
                self._plan.publish(Path(header=header_of(answer)))  # the old one is out of date
                raise
        elif channel is Channel.PREVIEW and self._preview.get_subscription_count():
            self._preview.publish(self.path_of(answer))
        self._reports.report(answer)
