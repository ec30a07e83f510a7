"""Conversions between ROS messages and the planner's own types."""

import array
import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, PoseStamped, Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from std_msgs.msg import Header

from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Floats, MapEnd
from astar_planner.errors import InvalidInputError
from astar_planner.service.interface import Answer, FramedPose

_LARGEST_TILT_RADIANS = 2e-3


def frame_of(header: Header) -> str:
    """Return a header's frame without any leading slash."""
    return str(header.frame_id).lstrip("/")


def nanoseconds(header: Header) -> int:
    """Return a header's stamp."""
    return int(header.stamp.sec * 1_000_000_000 + header.stamp.nanosec)


def header_of(answer: Answer) -> Header:
    """Return the header of an answer's messages."""
    seconds, rest = divmod(answer.stamp, 1_000_000_000)
    return Header(stamp=Time(sec=seconds, nanosec=rest), frame_id=answer.frame)


def yaw_of(q: Quaternion) -> float:
    """Return the yaw of a quaternion of any length: 0 if it is all zeros, NaN if not finite."""
    if not all(map(math.isfinite, (q.x, q.y, q.z, q.w))):
        return math.nan
    cosine = q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z
    return math.atan2(2 * (q.w * q.z + q.x * q.y), cosine)


def is_tilted(q: Quaternion, radians: float) -> bool:
    """Whether a rotation leans the z axis by more than an angle."""
    return math.hypot(q.x, q.y) > math.tan(radians / 2) * math.hypot(q.z, q.w)


def planar(pose: Pose) -> MapEnd:
    """Return (x, y, yaw), or just (x, y) if the quaternion is all zeros."""
    q = pose.orientation
    return with_yaw(pose) if any((q.x, q.y, q.z, q.w)) else (pose.position.x, pose.position.y)


def with_yaw(pose: Pose) -> tuple[float, float, float]:
    """Return (x, y, yaw), where a yaw cannot be free."""
    return pose.position.x, pose.position.y, yaw_of(pose.orientation)


def framed_pose(message: PoseStamped) -> FramedPose:
    """Return a start or a goal."""
    return FramedPose(planar(message.pose), frame_of(message.header))


def pose_message(x: float, y: float, yaw: float = 0.0) -> Pose:
    """Return a pose on the floor, from metres and radians."""
    pose = Pose(orientation=Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2)))
    pose.position.x = float(x)
    pose.position.y = float(y)
    return pose


def cells_of(data: "array.array[int]", width: int, height: int) -> NDArray[np.int8]:
    """Return a view, [row, column], of a message's cells, or raise `ValueError`."""
    if len(data) != width * height:
        raise InvalidInputError(f"it has {len(data)} values for {width} x {height} cells")
    return np.frombuffer(data, np.int8).reshape(height, width)


def grid_from(message: OccupancyGrid) -> GridMap:
    """Return a message's map, or raise `ValueError` saying what is wrong with it."""
    info = message.info
    q = info.origin.orientation
    occupancy = cells_of(message.data, info.width, info.height)
    if is_tilted(q, _LARGEST_TILT_RADIANS):
        raise InvalidInputError(
            f"its origin is tilted: the quaternion has x = {q.x:g} and y = {q.y:g}"
        )
    return GridMap(occupancy, info.resolution, with_yaw(info.origin))


def poses_from(path: Path) -> Floats:
    """Return a path's poses as (N, 3): x, y and yaw."""
    return np.array([with_yaw(stamped.pose) for stamped in path.poses]).reshape(-1, 3)
