"""The planner node: maps and requests come in, paths and reasons go out."""

import math
import time
from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.config import PlannerConfig
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.planner import Plan, Planner, same_graph
from astar_planner.ros.background import Background
from astar_planner.ros.frames import RobotPose, in_map_frame
from astar_planner.ros.map_subscription import MapSubscription
from astar_planner.ros.messages import PathMessages, frame_of, grid_from, grid_message
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.qos import LATCHED, RELIABLE
from astar_planner.ros.reports import Reports

_DEFAULT_FRAME = "map"
_SETTLING_SECONDS = 2.0


class PlannerNode(Node):  # type: ignore[misc]
    """Serves `get_plan` and `goal_pose` on the newest good map, until `stopping()` is true."""

    def __init__(self, stopping: Callable[[], bool]) -> None:
        super().__init__("astar_planner")
        self._stopping = stopping
        self._planner: Planner | None = None
        self._frame = _DEFAULT_FRAME
        self._last_change = -math.inf
        self._settings = Parameters(self, self._on_config)
        self._background = Background(self._on_background_failure)
        self._paths = PathMessages()
        self._reports = Reports(self)
        self._plan_publisher = self.create_publisher(Path, "plan", LATCHED)
        self._costmap_publisher = self.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        # Callbacks that are ready together run in this order, so a goal sees what came before it.
        self._maps = MapSubscription(self, "map", self._on_map)
        self._robot = RobotPose(self)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        self.create_service(GetPlan, "get_plan", self._on_get_plan)
        self.get_logger().info(f"Waiting for a map on {self._maps.topic}")

    def close(self) -> None:
        """Stop the background work, then the node."""
        self._background.close()
        self.destroy_node()

    def _on_map(self, message: OccupancyGrid) -> None:
        frame, old = frame_of(message.header) or _DEFAULT_FRAME, self._planner
        try:
            grid = grid_from(message)
            if old and frame == self._frame and grid.same_as(old.grid):
                return
            self._planner, self._frame = Planner(grid, self._settings.config), frame
        except ValueError as error:
            kept = "; keeping the last good one" if old else ""
            self.get_logger().error(f"Refused a map on {self._maps.topic}: {error}{kept}")
            return
        self.get_logger().info(f"Planning on {grid} in {frame!r}", throttle_duration_sec=10.0)
        self._prepare(self._planner)

    def _on_config(self, config: PlannerConfig) -> None:
        if old := self._planner:
            self._planner = old.with_config(config)
            if not same_graph(config, old.config):
                self._prepare(self._planner)

    def _prepare(self, planner: Planner) -> None:
        header, now = self._header(), time.monotonic()
        # While maps keep coming, preparing each would take a whole core and never pay off.
        begin = now + _SETTLING_SECONDS * (now - self._last_change < _SETTLING_SECONDS)
        self._last_change = now

        def job(cancelled: Callable[[], bool]) -> None:
            costmap = planner.costmap(cancelled=cancelled)
            self._costmap_publisher.publish(grid_message(header, planner.grid, costmap))
            del costmap
            while time.monotonic() < begin and not cancelled():
                time.sleep(0.01)
            planner.prepare(cancelled=cancelled)
            self.get_logger().info("Prepared the map for fast plans", throttle_duration_sec=10.0)

        self._background.start(job)

    def _on_background_failure(self, error: BaseException) -> None:
        self.get_logger().error(f"Could not prepare the map, so plans are slower: {error!r}")

    def _on_goal(self, goal: PoseStamped) -> None:
        self._answer(PoseStamped(), goal, 0.0)

    def _on_get_plan(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        response.plan = self._answer(request.start, request.goal, request.tolerance)
        return response

    def _answer(self, start: PoseStamped, goal: PoseStamped, tolerance: float) -> Path:
        """Plan, publish and report. The path is empty on failure."""
        with self._background.paused():
            header, began = self._header(), time.monotonic()
            try:
                plan = self._plan(start, goal, tolerance)
            except PlanningError as error:
                poses = np.empty((0, 3))
                self._reports.refusal(header, error, time.monotonic() - began)
            else:
                poses = plan.poses
                self._reports.success(header, plan, self._settings.config, time.monotonic() - began)
            path = self._paths.build(header, poses)
            self._plan_publisher.publish(path)
            return path

    def _plan(self, start: PoseStamped, goal: PoseStamped, tolerance: float) -> Plan:
        if self._planner is None:
            raise PlanningError(
                ErrorCode.NO_MAP,
                f"no map has arrived on {self._maps.topic}. Start a map server, or remap `map`",
            )
        last = in_map_frame("goal", goal.header, goal.pose, self._frame)
        if start.header.frame_id:
            first = in_map_frame("start", start.header, start.pose, self._frame)
        else:
            first = self._robot.get(self._frame, self._settings.transform_tolerance)
        try:
            return self._planner.plan(
                first,
                last,
                tolerance=None if tolerance <= 0 else tolerance,
                cancelled=self._stopping,
            )
        except ValueError as error:
            raise PlanningError(ErrorCode.INVALID_REQUEST, str(error)) from error

    def _header(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=self._frame)
