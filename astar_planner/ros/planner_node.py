"""The planner node: maps and requests come in, paths and reasons go out."""

import contextlib
from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from nav_msgs.srv import GetPlan
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup, ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile

from astar_planner.config import PlannerConfig
from astar_planner.errors import PlanningError
from astar_planner.plan import End, Plan
from astar_planner.planner import Planner
from astar_planner.ros.actions import Actions
from astar_planner.ros.active_goal import ActiveGoal
from astar_planner.ros.answers import MAX_BACKLOG, Answers
from astar_planner.ros.frames import Frames
from astar_planner.ros.map_feed import MapFeed
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.qos import RELIABLE
from astar_planner.ros.settings import PARAMETERS
from astar_planner.ros.upkeep import Upkeep
from astar_planner.ros.worker import Worker

_WATCH_SECONDS = 0.1
# DDS silently drops requests past this depth, so it must hold a burst that can be refused aloud.
_SERVICE_QOS = QoSProfile(depth=2 * MAX_BACKLOG)


class PlannerNode(Node):  # type: ignore[misc]
    """Serves requests on the newest good map, until `stopping()` is true."""

    def __init__(self, stopping: Callable[[], bool]) -> None:
        super().__init__("astar_planner")
        self._stopping = stopping
        self._active: ActiveGoal | None = None
        self._settings = Parameters(self, PARAMETERS, self._on_config)
        self._upkeep = Upkeep(self)
        self._worker = Worker(self, self._upkeep.background)
        # Callbacks that are ready together run in this order, so a goal sees what came before it.
        self._maps = MapFeed(self, self._worker, self._settings.config, self._upkeep.restart)
        self._frames = Frames(self, self._settings)
        self._answers = Answers(self, self._worker, self._maps)
        waiting = ReentrantCallbackGroup()
        self.create_subscription(
            PoseStamped, "goal_pose", self._on_goal, RELIABLE, callback_group=waiting
        )
        self.create_service(
            GetPlan,
            "get_plan",
            self._on_get_plan,
            qos_profile=_SERVICE_QOS,
            callback_group=waiting,
        )
        if self._settings["serve_actions"]:
            self._actions = Actions(self, self._worker, self._answers, self._locate, stopping)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(_WATCH_SECONDS, self._watch, MutuallyExclusiveCallbackGroup(), steady)
        config = self._settings.config
        shape = config.footprint or f"a circle of radius {config.robot_radius:g} m"
        self.get_logger().info(f"The robot is {shape}, {config.motion_model}")
        self.get_logger().info(f"Waiting for a map on {self._maps.topic}")

    def close(self) -> None:
        """Stop the other threads, then the node."""
        self._worker.close()
        self._upkeep.background.close()
        self.destroy_node()

    def _on_config(self, config: PlannerConfig) -> None:
        self._maps.configure(config)

    def _locate(self, name: str, pose: PoseStamped | None) -> End:
        if pose is None:
            return self._frames.robot(self._maps.frame)
        return self._frames.in_map_frame(name, pose.header, pose.pose, self._maps.frame)

    async def _on_get_plan(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        def work(planner: Planner) -> Plan:
            goal = self._locate("goal", request.goal)
            start = self._locate("start", request.start if request.start.header.frame_id else None)
            tolerance = None if request.tolerance <= 0 else request.tolerance
            return planner.plan(start, goal, tolerance=tolerance, cancelled=self._stopping)

        _, response.plan = await self._answers.answer(work)
        return response

    async def _on_goal(self, goal: PoseStamped) -> None:
        self._active = ActiveGoal(goal)
        await self._pursue(self._active)

    async def _pursue(self, active: ActiveGoal) -> None:
        active.is_busy, active.config = True, self._settings.config
        answer, _ = await self._answers.answer(
            lambda planner: active.find_path(
                planner, self._maps.frame, self._locate, self._stopping
            )
        )
        active.plan, active.version, active.is_busy = answer.plan, answer.version, False
        if answer.version and active.goal is None and self._active is active:
            self._active = None  # it cannot be placed on the map

    async def _watch(self) -> None:
        """Keep the active goal's path current, and withdraw any other that is now blocked."""
        if (active := self._active) and not active.is_busy:
            with contextlib.suppress(PlanningError):  # with no pose, wait for one
                robot = self._locate("robot", None)
                if active.has_arrived(robot):
                    self.get_logger().info("Arrived at the goal")
                    self._active = None
                elif active.needs_a_path(robot, self._maps.version, self._settings.config):
                    await self._pursue(active)
        await self._answers.withdraw_if_blocked()
