"""A `get_plan` and a `compute_path_to_pose` that do no work, on rclpy's own executor.

Each returns a ready-made path, of as many poses as `tolerance` or `planner_id` says.
"""

import contextlib
import functools
from typing import Any

import rclpy
from nav2_msgs.action import ComputePathToPose
from nav_msgs.msg import Path
from nav_msgs.srv import GetPlan
from rclpy.action import ActionServer
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor

from astar_planner.simulation.client import stamped


@functools.cache
def _path(poses: int) -> Path:
    return Path(poses=[stamped((i, i)) for i in range(poses)])


def _respond(request: GetPlan.Request, response: GetPlan.Response) -> GetPlan.Response:
    response.plan = _path(int(request.tolerance))
    return response


def _execute(handle: Any) -> Any:
    handle.succeed()
    return ComputePathToPose.Result(path=_path(int(handle.request.planner_id)))


if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("bare")
    node.create_service(GetPlan, "get_plan", _respond)
    ActionServer(node, ComputePathToPose, "compute_path_to_pose", _execute, result_timeout=10)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        executor.spin()
