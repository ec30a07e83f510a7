"""Nav2's `is_path_valid` service. Fields that a distribution lacks have their defaults."""

import math
from typing import Any

from rclpy.node import Node

from astar_planner.costmap.nav2_scale import NAV2_LETHAL, PUBLISHED_VALUE_OF
from astar_planner.errors import InvalidInputError, PlanningError
from astar_planner.ros.executor import serve_later
from astar_planner.ros.messages import frame_of, poses_from
from astar_planner.service.faults import refusal_for
from astar_planner.service.interface import PathCheck, Verdict
from astar_planner.service.planning_service import PlanningService


def serve_is_path_valid(node: Node, service: PlanningService) -> None:
    """Offer the service, if nav2_msgs is installed. A path that cannot be judged is not valid."""
    try:
        from nav2_msgs.srv import IsPathValid
    except ImportError:
        return

    def on_request(request: Any, header: Any) -> None:
        def reply(verdict: Verdict) -> None:
            if isinstance(verdict, PlanningError):
                node.get_logger().warning(f"Could not check a path. {verdict}")
            send_response(_filled_in(IsPathValid.Response(), verdict), header)

        try:
            service.check_path(_path_check(request), reply)
        except Exception as error:
            reply(refusal_for(error, "checking a path"))

    send_response = serve_later(node.create_service(IsPathValid, "is_path_valid", None), on_request)


def _path_check(request: Any) -> PathCheck:
    """Return what a request asks, or raise `InvalidInputError`."""
    if layer := getattr(request, "layer_name", ""):
        raise InvalidInputError(f"only the whole costmap is known here, not its layer {layer!r}")
    max_cost = getattr(request, "max_cost", NAV2_LETHAL)
    lookahead = getattr(request, "max_lookahead_distance", 0.0)
    return PathCheck(
        poses=poses_from(request.path),
        frame=frame_of(request.path.header),
        too_dear=int(PUBLISHED_VALUE_OF[max_cost]) if max_cost < NAV2_LETHAL else None,
        unknown_blocks=getattr(request, "consider_unknown_as_obstacle", False),
        footprint=getattr(request, "footprint", ""),
        lookahead=lookahead if lookahead > 0 else math.inf,
        stops_at_first=getattr(request, "stop_at_first_collision", True),
    )


def _filled_in(response: Any, verdict: Verdict) -> Any:
    """Return a response that gives a verdict."""
    response.is_valid = verdict == []
    if isinstance(verdict, list):
        response.invalid_pose_indices = verdict
    if hasattr(response, "success"):
        response.success = isinstance(verdict, list)
    return response
