"""The `get_plan` service."""

import functools
import warnings
from typing import Any

from nav_msgs.srv import GetPlan
from rclpy.node import Node
from rclpy.qos import QoSProfile

from astar_planner.ros.executor import serve_later
from astar_planner.ros.messages import framed_pose, header_of
from astar_planner.ros.responses import response_from
from astar_planner.ros.serialised import path_bytes
from astar_planner.service.interface import Answer, ServiceRequest
from astar_planner.service.planning_service import MAX_BACKLOG, PlanningService
from astar_planner.service.replies import ReplySender

# DDS silently drops requests past this depth, so it must hold a burst that can be refused aloud.
_QOS = QoSProfile(depth=2 * MAX_BACKLOG)


class GetPlanServer:
    """Serves `get_plan`. Call `tick` several times a second."""

    def __init__(self, node: Node, service: PlanningService) -> None:
        self._service = service
        self._replies = ReplySender(node.get_logger())
        server = node.create_service(GetPlan, "get_plan", None, qos_profile=_QOS)
        self._send_response = serve_later(server, self._on_request)

    def tick(self) -> None:
        """Look after replies that were held back."""
        self._replies.tick()

    def _on_request(self, request: GetPlan.Request, header: Any) -> None:
        reply = functools.partial(self._reply, header)
        try:
            self._service.submit(_service_request(request), reply)
        except Exception as error:
            reply(self._service.refuse(error))

    def _reply(self, header: Any, answer: Answer) -> None:
        try:
            response = _response(answer)
        except Exception as error:
            response = _response(self._service.refuse(error, answer.question))
        number = getattr(header, "request_id", header).sequence_number
        self._replies.send(number, functools.partial(self._reaches_caller, response, header))

    def _reaches_caller(self, response: GetPlan.Response, header: Any) -> bool:
        # rclpy warns of an absent caller. Its older releases raise.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                self._send_response(response, header)
            except RuntimeError as error:
                if "will not receive" not in str(error):
                    raise
                return False
        return not (caught and any("send response" in str(item.message) for item in caught))


def _response(answer: Answer) -> GetPlan.Response:
    path = path_bytes(header_of(answer), answer.poses)
    return response_from(path, GetPlan.Response)  # the path is its only field


def _service_request(request: GetPlan.Request) -> ServiceRequest:
    return ServiceRequest(
        goal=framed_pose(request.goal),
        start=framed_pose(request.start) if request.start.header.frame_id else None,
        tolerance=None if request.tolerance <= 0 else request.tolerance,
    )
