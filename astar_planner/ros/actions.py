"""Nav2's two planning actions. Fields that a distribution lacks are left alone."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.node import Node

from astar_planner.errors import PlanningError
from astar_planner.ros.executor import Handover
from astar_planner.ros.messages import PathMessages, framed_pose, header_of
from astar_planner.service.dispatcher import Reply
from astar_planner.service.interface import ActionRequest, Answer
from astar_planner.service.planning_service import PlanningService

_RESULT_SECONDS = 10


class ActionServers:
    """Serves both actions. A newer goal of either kind aborts the one before it.

    Requests reach the service by way of `submit`. While it is stopped, goals are rejected.
    """

    def __init__(
        self, node: Node, service: PlanningService, submit: Callable[[ActionRequest, Reply], None]
    ) -> None:
        self._submit = submit
        self._node = node
        self._service = service
        self._newest: Any = None
        try:
            from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
        except ImportError:
            node.get_logger().error("nav2_msgs is not installed, so the actions are off")
            return
        self._servers = [
            self._serve(ComputePathToPose, "compute_path_to_pose"),
            self._serve(ComputePathThroughPoses, "compute_path_through_poses"),
        ]

    def _serve(self, action: Any, name: str) -> ActionServer:
        return ActionServer(
            self._node,
            action,
            name,
            functools.partial(self._execute, action),
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=_RESULT_SECONDS,
        )

    def _on_goal(self, _: Any) -> GoalResponse:
        return GoalResponse.ACCEPT if self._service.is_serving else GoalResponse.REJECT

    def _on_accepted(self, handle: Any) -> None:
        self._newest = handle
        handle.execute()

    async def _execute(self, action: Any, handle: Any) -> Any:
        waypoints = _waypoints(handle.request)
        make_result = functools.partial(_result, action, has_waypoints=bool(waypoints))
        try:
            # The result is made on the service's thread, as a long path takes a while.
            result = Handover(self._node, make_result)
            self._submit(self._request(handle, waypoints), result.deliver)
            message = await result.received()
        except Exception as error:
            message = make_result(self._service.refuse(error))
        if handle.is_cancel_requested:
            handle.canceled()
        elif message.path.poses:
            handle.succeed()
        else:
            handle.abort()
        return message

    def _request(self, handle: Any, waypoints: Sequence[PoseStamped]) -> ActionRequest:
        return ActionRequest(
            goals=[framed_pose(waypoint) for waypoint in waypoints],
            start=framed_pose(handle.request.start) if handle.request.use_start else None,
            cancelled=lambda: handle.is_cancel_requested or handle is not self._newest,
        )


def _waypoints(request: Any) -> Sequence[PoseStamped]:
    if hasattr(request, "goal"):
        return [*getattr(request, "viapoints", ()), request.goal]
    return list(getattr(request.goals, "goals", request.goals))


def _result(action: Any, answer: Answer, *, has_waypoints: bool) -> Any:
    # rclpy keeps a result to send later, so its poses cannot be the reused ones.
    path = PathMessages().build(header_of(answer), answer.poses)
    result = action.Result(path=path, planning_time=Duration(seconds=answer.seconds).to_msg())
    if isinstance(error := answer.outcome, PlanningError) and hasattr(result, "error_code"):
        code = str(error.code) if has_waypoints else "NO_VIAPOINTS_GIVEN"
        result.error_code = getattr(result, code, result.UNKNOWN)
        if hasattr(result, "error_msg"):
            result.error_msg = str(error)
    return result
