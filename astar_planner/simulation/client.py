"""A client for a planner node that runs in a child process."""

import subprocess
import time
from collections.abc import Callable, Sequence
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Header

from astar_planner.core.grid_map import GridMap
from astar_planner.ros.messages import pose_message
from astar_planner.ros.serialised import grid_bytes
from astar_planner.ros.topics import LATCHED

_PATIENCE = 180.0
"""Seconds; enough for a first compile on a slow computer."""
_RESEND_SECONDS = 10.0


def stamped(pose: Sequence[float], frame: str = "map") -> PoseStamped:
    """Return (x, y) or (x, y, yaw) as a message."""
    return PoseStamped(header=Header(frame_id=frame), pose=pose_message(*pose))


class Client:
    """Talks to the planner that `process` runs."""

    def __init__(self, process: subprocess.Popen[bytes], namespace: str) -> None:
        self.process = process
        self._context = rclpy.Context()
        self._context.init(args=[])
        self.node = rclpy.create_node("client", namespace=namespace, context=self._context)
        # An executor that is kept stays fast; rclpy's helper functions slow down with each call.
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.get_plan = self.node.create_client(GetPlan, "get_plan")
        self._map_publisher: Any = None

    def wait(self, condition: Callable[[], object], seconds: float = _PATIENCE) -> None:
        """Handle messages until `condition()` is true. Raises `RuntimeError` if it never is."""
        end = time.monotonic() + seconds
        while not condition():
            if self.process.poll() is not None:
                raise RuntimeError(f"the planner node exited with status {self.process.returncode}")
            if time.monotonic() > end:
                raise RuntimeError(f"the planner node did not answer within {seconds:g} s")
            self._executor.spin_once(timeout_sec=0.01)

    def call(self, service: Any, request: Any) -> Any:
        """Return a service's response. The request must be safe to repeat."""
        self.wait(service.service_is_ready)
        futures: list[Any] = []
        began = time.monotonic()

        def answered() -> bool:
            # DDS may drop an exchange while the server is still discovering a new client.
            if time.monotonic() - began >= len(futures) * _RESEND_SECONDS:
                futures.append(service.call_async(request))
            return bool(futures[-1].done())

        self.wait(answered)
        return futures[-1].result()

    def listen(self, message_type: type, topic: str) -> list[Any]:
        """Return a list that collects the messages of a latched topic."""
        messages: list[Any] = []
        self.node.create_subscription(message_type, topic, messages.append, LATCHED)
        return messages

    def publish_map(self, grid: GridMap) -> None:
        """Publish a latched map in the frame `map`."""
        if self._map_publisher is None:
            self._map_publisher = self.node.create_publisher(OccupancyGrid, "map", LATCHED)
        self._map_publisher.publish(grid_bytes(Header(frame_id="map"), grid, grid.occupancy))

    def publish_first_map(self, grid: GridMap) -> None:
        """Publish a map and wait for the costmap that shows that it has arrived."""
        costmaps = self.listen(OccupancyGrid, "astar_planner/costmap")
        self.publish_map(grid)
        self.wait(lambda: costmaps)

    def plan(self, start: Sequence[float], goal: Sequence[float], tolerance: float = 0.0) -> Path:
        """Call `get_plan` with poses in the frame `map`."""
        request = GetPlan.Request(start=stamped(start), goal=stamped(goal), tolerance=tolerance)
        return self.call(self.get_plan, request).plan

    def close(self) -> None:
        """Leave the ROS graph."""
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
