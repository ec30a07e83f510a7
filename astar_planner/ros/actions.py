"""Nav2's two planning actions. Fields that a distribution lacks are left alone."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.duration import Duration
from rclpy.node import Node

from astar_planner.errors import PlanningError
from astar_planner.ros.messages import framed_pose, header_of
from astar_planner.ros.responses import response_from
from astar_planner.ros.serialised import path_bytes
from astar_planner.service.dispatcher import Reply
from astar_planner.service.interface import ActionRequest, Answer
from astar_planner.service.planning_service import PlanningService

_RESULT_SECONDS = 10


class _Server(ActionServer):  # type: ignore[misc]
    """An action server whose results are handed in from any thread, not returned by a callback."""

    def notify_execute(self, goal_handle: Any, execute_callback: Any) -> None:
        """Start no task."""

    def finish(self, handle: Any, status: int, serialised_response: bytes) -> None:
        """Send a goal's result, now or when it is asked for, and then tell of its status."""
        response_type = self.action_type.Impl.GetResultService.Response
        result = self._result_futures[bytes(handle.goal_id.uuid)]
        result.set_result(response_from(serialised_response, response_type))
        if status == GoalStatus.STATUS_SUCCEEDED:
            handle.succeed()
        elif status == GoalStatus.STATUS_CANCELED:
            handle.canceled()
        else:
            handle.abort()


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
        self._serve(ComputePathToPose, "compute_path_to_pose")
        self._serve(ComputePathThroughPoses, "compute_path_through_poses")

    def _serve(self, action: Any, name: str) -> None:
        server: _Server = _Server(
            self._node,
            action,
            name,
            execute_callback=lambda _: None,
            goal_callback=self._on_goal,
            handle_accepted_callback=lambda handle: self._on_accepted(server, handle),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=_RESULT_SECONDS,
        )

    def _on_goal(self, _: Any) -> GoalResponse:
        return GoalResponse.ACCEPT if self._service.is_serving else GoalResponse.REJECT

    def _on_accepted(self, server: _Server, handle: Any) -> None:
        self._newest = handle
        handle.execute()
        reply = functools.partial(self._reply, server, handle)
        try:
            self._submit(self._request(handle), reply)
        except Exception as error:
            reply(self._service.refuse(error))

    def _request(self, handle: Any) -> ActionRequest:
        return ActionRequest(
            goals=[framed_pose(waypoint) for waypoint in _waypoints(handle.request)],
            start=framed_pose(handle.request.start) if handle.request.use_start else None,
            cancelled=lambda: handle is not self._newest or handle.is_cancel_requested,
        )

    def _reply(self, server: _Server, handle: Any, answer: Answer) -> None:
        try:
            outcome = _outcome(server.action_type, handle, answer)
        except Exception as error:
            outcome = _outcome(
                server.action_type, handle, self._service.refuse(error, answer.question)
            )
        server.finish(handle, *outcome)


def _waypoints(request: Any) -> Sequence[PoseStamped]:
    if hasattr(request, "goal"):
        return [*getattr(request, "viapoints", ()), request.goal]
    return list(getattr(request.goals, "goals", request.goals))


def _outcome(action: Any, handle: Any, answer: Answer) -> tuple[int, bytes]:
    """Return a goal's last status, and the serialised response that carries its result."""
    status = GoalStatus.STATUS_SUCCEEDED if answer.plan else GoalStatus.STATUS_ABORTED
    if handle.is_cancel_requested:
        status = GoalStatus.STATUS_CANCELED

    def response(path: Path) -> Any:
        result = action.Result(path=path, planning_time=Duration(seconds=answer.seconds).to_msg())
        if isinstance(error := answer.outcome, PlanningError) and hasattr(result, "error_code"):
            code = str(error.code) if _waypoints(handle.request) else "NO_VIAPOINTS_GIVEN"
            result.error_code = getattr(result, code, result.UNKNOWN)
            if hasattr(result, "error_msg"):
                result.error_msg = str(error)
        return action.Impl.GetResultService.Response(status=status, result=result)

    return status, path_bytes(header_of(answer), answer.poses, response)
