"""The planner node: maps and requests come in, paths and reasons go out."""

import contextlib
import math
import time
from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.config import PlannerConfig
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import End, Plan
from astar_planner.planner import Planner, same_graph
from astar_planner.ros.active_goal import ActiveGoal
from astar_planner.ros.background import Background
from astar_planner.ros.frames import RobotPose, in_map_frame
from astar_planner.ros.map_feed import MapFeed
from astar_planner.ros.messages import PathMessages, grid_message
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.qos import LATCHED, RELIABLE
from astar_planner.ros.reports import Reports

_SETTLING_SECONDS = 2.0
_WATCH_SECONDS = 0.1


class PlannerNode(Node):  # type: ignore[misc]
    """Serves `get_plan` and `goal_pose` on the newest good map, until `stopping()` is true."""

    def __init__(self, stopping: Callable[[], bool]) -> None:
        super().__init__("astar_planner")
        self._stopping = stopping
        self._last_change = -math.inf
        self._active: ActiveGoal | None = None
        self._published: Plan | None = None
        self._published_is_checked = True
        self._settings = Parameters(self, self._on_config)
        self._background = Background(self._on_background_failure)
        self._paths = PathMessages()
        self._reports = Reports(self)
        self._plan_publisher = self.create_publisher(Path, "plan", LATCHED)
        self._costmap_publisher = self.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        # Callbacks that are ready together run in this order, so a goal sees what came before it.
        self._maps = MapFeed(self, lambda: self._settings.config, self._on_change)
        self._robot = RobotPose(self)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        self.create_service(GetPlan, "get_plan", self._on_get_plan)
        self.create_timer(
            _WATCH_SECONDS, self._watch, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self.get_logger().info(f"Waiting for a map on {self._maps.topic}")

    def close(self) -> None:
        """Stop the background work, then the node."""
        self._background.close()
        self.destroy_node()

    def _on_config(self, config: PlannerConfig) -> None:
        if planner := self._maps.planner:
            old = planner.config
            planner.configure(config)
            if not same_graph(config, old):
                self._on_change()

    def _on_change(self) -> None:
        """Note that paths need another look, and redo the costmap and the preparation."""
        planner, header, now = self._maps.planner, self._header(), time.monotonic()
        if planner is None:
            return
        self._published_is_checked = False
        if self._active:
            self._active.is_stale = True
        # While maps keep coming, preparing each would take a whole core and never pay off.
        begin = now + _SETTLING_SECONDS * (now - self._last_change < _SETTLING_SECONDS)
        self._last_change = now

        def job(cancelled: Callable[[], bool]) -> None:
            grid, costmap = planner.grid, planner.costmap(cancelled=cancelled)
            if costmap.shape == grid.occupancy.shape:  # or else a newer job is on its way
                self._costmap_publisher.publish(grid_message(header, grid, costmap))
            del costmap
            while time.monotonic() < begin and not cancelled():
                time.sleep(0.01)
            planner.prepare(cancelled=cancelled)
            self.get_logger().info("Prepared the map for fast plans", throttle_duration_sec=10.0)

        self._background.start(job)

    def _on_background_failure(self, error: BaseException) -> None:
        self.get_logger().error(f"Could not prepare the map, so plans are slower: {error!r}")

    def _on_get_plan(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        def plan(planner: Planner) -> Plan:
            goal = self._in_map_frame("goal", request.goal)
            has_start = bool(request.start.header.frame_id)
            start = self._in_map_frame("start", request.start) if has_start else self._robot_pose()
            tolerance = None if request.tolerance <= 0 else request.tolerance
            return planner.plan(start, goal, tolerance=tolerance, cancelled=self._stopping)

        response.plan = self._answer(plan)
        return response

    def _on_goal(self, goal: PoseStamped) -> None:
        self._active = ActiveGoal(goal)
        self._pursue(self._active)

    def _pursue(self, active: ActiveGoal) -> None:
        def plan(planner: Planner) -> Plan:
            try:
                goal = self._in_map_frame("goal", active.goal)
            except PlanningError:
                self._active = None
                raise
            active.start = start = self._robot_pose()
            if active.plan:
                return planner.replan(active.plan, start, cancelled=self._stopping)
            return planner.plan(start, goal, cancelled=self._stopping)

        active.is_stale = False
        self._answer(plan)
        active.plan = self._published

    def _watch(self) -> None:
        """Keep the active goal's path current, and withdraw any other that is now blocked."""
        planner, active = self._maps.planner, self._active
        if planner is None:
            return
        if active:
            with contextlib.suppress(PlanningError):  # with no pose, wait for one
                robot = self._robot_pose()
                if active.has_arrived(robot):
                    self.get_logger().info("Arrived at the goal")
                    self._active = None
                elif active.needs_a_path(robot):
                    self._pursue(active)
        if (
            self._published
            and not self._published_is_checked
            and planner.is_blocked(self._published)
        ):
            self.get_logger().warning("The map has changed and blocks the last path")
            self._publish(self._header(), None)
        self._published_is_checked = True

    def _answer(self, work: Callable[[Planner], Plan]) -> Path:
        """Plan, publish and report. The path is empty on failure."""
        with self._background.paused():
            header, began = self._header(), time.monotonic()
            try:
                plan = self._attempt(work)
            except PlanningError as error:
                self._reports.refusal(header, error, time.monotonic() - began)
                return self._publish(header, None)
            self._reports.success(header, plan, time.monotonic() - began)
            return self._publish(header, plan)

    def _attempt(self, work: Callable[[Planner], Plan]) -> Plan:
        if self._maps.planner is None:
            raise PlanningError(
                ErrorCode.NO_MAP,
                f"no map has arrived on {self._maps.topic}. Start a map server, or remap `map`",
            )
        try:
            return work(self._maps.planner)
        except ValueError as error:
            raise PlanningError(ErrorCode.INVALID_REQUEST, str(error)) from error

    def _publish(self, header: Header, plan: Plan | None) -> Path:
        path = self._paths.build(header, plan.poses if plan else np.empty((0, 3)))
        self._plan_publisher.publish(path)
        self._published, self._published_is_checked = plan, True
        return path

    def _in_map_frame(self, name: str, pose: PoseStamped) -> End:
        return in_map_frame(name, pose.header, pose.pose, self._maps.frame)

    def _robot_pose(self) -> End:
        return self._robot.get(self._maps.frame, self._settings.transform_tolerance)

    def _header(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=self._maps.frame)
