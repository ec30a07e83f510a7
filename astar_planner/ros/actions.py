"""Nav2's two planning actions. Fields that a distribution lacks are left alone."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.node import Node

from astar_planner.errors import PlanningError
from astar_planner.plan import Plan
from astar_planner.planner import Planner
from astar_planner.ros.answers import Answers
from astar_planner.ros.frames import Locate
from astar_planner.ros.messages import PathMessages
from astar_planner.ros.worker import Worker
from astar_planner.waypoints import plan_through

MAX_WAYPOINTS = 1000


class Actions:
    """Serves both actions. A newer goal of either kind aborts the one before it."""

    def __init__(
        self,
        node: Node,
        worker: Worker,
        answers: Answers,
        locate: Locate,
        stopping: Callable[[], bool],
    ) -> None:
        self._worker, self._answers = worker, answers
        self._locate, self._stopping = locate, stopping
        self._newest: Any = None
        try:
            from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
        except ImportError:
            node.get_logger().error("nav2_msgs is not installed, so serve_actions has no effect")
            return
        self._servers = [
            ActionServer(
                node,
                action,
                name,
                functools.partial(self._execute, action),
                callback_group=ReentrantCallbackGroup(),
                handle_accepted_callback=self._on_accepted,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                result_timeout=10,
            )
            for action, name in (
                (ComputePathToPose, "compute_path_to_pose"),
                (ComputePathThroughPoses, "compute_path_through_poses"),
            )
        ]

    def _on_accepted(self, handle: Any) -> None:
        self._newest = handle
        handle.execute()

    async def _execute(self, action: Any, handle: Any) -> Any:
        request, waypoints = handle.request, _waypoints(handle.request)

        def cancelled() -> bool:
            return handle.is_cancel_requested or handle is not self._newest or self._stopping()

        def work(planner: Planner) -> Plan:
            if not 0 < len(waypoints) <= MAX_WAYPOINTS:
                raise ValueError(f"there must be 1 to {MAX_WAYPOINTS} goals, not {len(waypoints)}")
            goals = [self._locate("goal", waypoint) for waypoint in waypoints]
            start = self._locate("start", request.start if request.use_start else None)
            return plan_through(planner, start, goals, cancelled)

        answer, _ = await self._answers.answer(work, may_block=False)
        # rclpy keeps a result to send later, so its poses cannot be the reused ones.
        path = await self._worker.run(lambda: PathMessages().build(answer.header, answer.poses))
        result = action.Result(path=path, planning_time=Duration(seconds=answer.seconds).to_msg())
        if isinstance(error := answer.outcome, PlanningError) and hasattr(result, "error_code"):
            code = str(error.code) if waypoints else "NO_VIAPOINTS_GIVEN"
            result.error_code = getattr(result, code, result.UNKNOWN)
            if hasattr(result, "error_msg"):
                result.error_msg = str(error)
        if handle.is_cancel_requested:
            handle.canceled()
        elif answer.plan:
            handle.succeed()
        else:
            handle.abort()
        return result


def _waypoints(request: Any) -> Sequence[PoseStamped]:
    if hasattr(request, "goal"):
        return [*getattr(request, "viapoints", ()), request.goal]
    return list(getattr(request.goals, "goals", request.goals))
