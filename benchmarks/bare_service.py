"""A `get_plan` that does no work: it returns a ready-made path of `tolerance` poses."""

import contextlib
import functools

import rclpy
from nav_msgs.msg import Path
from nav_msgs.srv import GetPlan
from rclpy.executors import ExternalShutdownException

from astar_planner.simulation.client import stamped


@functools.cache
def _response(poses: int) -> GetPlan.Response:
    return GetPlan.Response(plan=Path(poses=[stamped((i, i)) for i in range(poses)]))


if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("bare")
    node.create_service(GetPlan, "get_plan", lambda request, _: _response(int(request.tolerance)))
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
