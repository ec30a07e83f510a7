"""The bytes that numpy lays out, against rclpy's own serialisation of the same message."""

import array
import math

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from astar_planner import GridMap
from astar_planner.ros.responses import response_from
from astar_planner.ros.serialised import grid_bytes, path_bytes
from astar_planner.simulation.client import stamped

# Each length is padded in another way.
FRAMES = ["m" * length for length in range(10)] + ["étage/地図"]


def assert_same(serialised, message):
    """Padding holds anything, so the bytes are compared by their length and their meaning."""
    assert deserialize_message(serialised, type(message)) == message
    assert len(serialised) == pytest.approx(len(serialize_message(message)), abs=7)


def path_of(frame, count):
    poses = np.random.default_rng(count).uniform(-9, 9, (count, 3))
    header = Header(stamp=Time(sec=1, nanosec=999_999_999), frame_id=frame)
    path = Path(header=header, poses=[stamped(pose, frame) for pose in poses.tolist()])
    for message, half_yaw in zip(path.poses, poses[:, 2] / 2, strict=True):
        orientation = message.pose.orientation
        assert orientation.z == pytest.approx(np.sin(half_yaw), abs=1e-15)
        orientation.z = float(np.sin(half_yaw))  # numpy may round the last bit another way
        orientation.w = float(np.cos(half_yaw))
    return poses, path


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("count", [0, 1, 2, 57])
def test_paths(frame, count):
    poses, path = path_of(frame, count)
    serialised = path_bytes(path.header, poses)
    assert_same(serialised, path)
    stand_in = response_from(serialised, GetPlan.Response)
    assert not stand_in.plan.poses  # no pose was ever made an object
    assert_same(serialize_message(stand_in), GetPlan.Response(plan=path))


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_path_among_other_fields(frame, count):
    actions = pytest.importorskip("nav2_msgs.action", reason="nav2_msgs is not generated")
    action = actions.ComputePathToPose

    def response(path):
        result = action.Result(path=path, error_code=208)
        result.planning_time.nanosec = 12345
        return action.Impl.GetResultService.Response(status=4, result=result)

    poses, path = path_of(frame, count)
    serialised = path_bytes(path.header, poses, response)
    assert_same(serialised, response(path))
    assert_same(serialize_message(response_from(serialised, type(response(path)))), response(path))


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("shape", [(1, 1), (2, 4), (31, 7)])
def test_grids(frame, shape):
    values = np.random.default_rng(0).integers(-1, 101, shape, np.int8).T
    values[0] = -1
    message = OccupancyGrid(header=Header(frame_id=frame), data=array.array("b", values.flat))
    message.info.width, message.info.height = shape
    message.info.resolution = 0.25
    message.info.origin = stamped((1, -2, math.pi / 3)).pose
    grid = GridMap(values, 0.25, (1, -2, math.pi / 3))
    assert_same(grid_bytes(message.header, grid, values), message)
