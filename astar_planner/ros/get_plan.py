"""The `get_plan` service."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from nav_msgs.msg import Path
from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message, serialize_message

from astar_planner.ros.executor import Handover
from astar_planner.ros.messages import framed_pose, header_of
from astar_planner.ros.outputs import Publishers
from astar_planner.service.interface import Answer, ServiceRequest
from astar_planner.service.planning_service import MAX_BACKLOG, PlanningService
from astar_planner.service.replies import ReplySender

# DDS silently drops requests past this depth, so it must hold a burst that can be refused aloud.
_QOS = QoSProfile(depth=2 * MAX_BACKLOG)


class GetPlanServer:
    """Serves `get_plan`. Call `tick` several times a second."""

    def __init__(self, node: Node, service: PlanningService, publishers: Publishers) -> None:
        self._node = node
        self._service = service
        self._publishers = publishers
        self._replies = ReplySender(node.get_logger())
        server = node.create_service(
            GetPlan,
            "get_plan",
            self._on_request,
            qos_profile=_QOS,
            callback_group=ReentrantCallbackGroup(),
        )
        # Only this method is told which request a response belongs to.
        self._send_response = server.send_response
        server.send_response = self._on_response

    def tick(self) -> None:
        """Look after replies that were held back."""
        self._replies.tick()

    async def _on_request(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        try:
            answer: Handover[Answer, Answer] = Handover(self._node, lambda answer: answer)
            self._service.submit(_service_request(request), answer.deliver)
            response.plan = self._publishers.path_of(await answer.received())
        except Exception as error:
            response.plan = Path(header=header_of(self._service.refuse(error)))
        return response

    def _on_response(self, response: GetPlan.Response, header: Any) -> None:
        request_id = getattr(header, "request_id", header)
        reply = _Reply(self._send_response, response, header)
        self._replies.send(request_id.sequence_number, reply)


class _Reply(NamedTuple):
    """An `OutgoingReply`."""

    send_response: Callable[[GetPlan.Response, Any], None]
    response: GetPlan.Response
    header: Any

    def send(self) -> bool:
        # rclpy warns of an absent caller. Its older releases raise.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                self.send_response(self.response, self.header)
            except RuntimeError as error:
                if "will not receive" not in str(error):
                    raise
                return False
        return not (caught and any("send response" in str(item.message) for item in caught))

    def kept(self) -> Callable[[], bool]:
        serialised = serialize_message(self.response)  # its poses will be reused

        def send() -> bool:
            response = deserialize_message(serialised, GetPlan.Response)
            return self._replace(response=response).send()

        return send


def _service_request(request: GetPlan.Request) -> ServiceRequest:
    return ServiceRequest(
        goal=framed_pose(request.goal),
        start=framed_pose(request.start) if request.start.header.frame_id else None,
        tolerance=None if request.tolerance <= 0 else request.tolerance,
    )
