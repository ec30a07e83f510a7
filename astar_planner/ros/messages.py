"""Conversions between ROS messages and the planner's own types."""

import array
import math

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped, Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from std_msgs.msg import Header

from astar_planner.grid import Floats, GridMap

_LARGEST_TILT = 1e-3
_POOL_SIZE = 20_000


def frame_of(header: Header) -> str:
    """Return a header's frame without any leading slash."""
    return str(header.frame_id).lstrip("/")


def nanoseconds(header: Header) -> int:
    """Return a header's stamp."""
    return int(header.stamp.sec * 1_000_000_000 + header.stamp.nanosec)


def planar(pose: Pose) -> tuple[float, ...]:
    """Return (x, y, yaw), or just (x, y) if the quaternion is all zeros."""
    q, place = pose.orientation, (pose.position.x, pose.position.y)
    if not all(map(math.isfinite, (q.x, q.y, q.z, q.w))):
        return (*place, math.nan)
    if not any((q.x, q.y, q.z, q.w)):
        return place
    # This form does not need a quaternion of unit length.
    cosine = q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z
    return (*place, math.atan2(2 * (q.w * q.z + q.x * q.y), cosine))


def with_yaw(pose: Pose) -> tuple[float, ...]:
    """Like `planar`, where a yaw cannot be free: a quaternion of all zeros gives 0."""
    return (*planar(pose), 0.0)[:3]


def pose_message(x: float, y: float, yaw: float = 0.0) -> Pose:
    """Return a pose on the floor, from metres and radians."""
    pose = Pose(orientation=Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2)))
    pose.position.x, pose.position.y = float(x), float(y)
    return pose


def cells_of(data: "array.array[int]", width: int, height: int) -> NDArray[np.int8]:
    """Return a view, [row, column], of a message's cells, or raise `ValueError`."""
    if len(data) != width * height:
        raise ValueError(f"it has {len(data)} values for {width} x {height} cells")
    return np.frombuffer(data, np.int8).reshape(height, width)


def grid_from(message: OccupancyGrid) -> GridMap:
    """Return a message's map, or raise `ValueError` saying what is wrong with it."""
    info, q = message.info, message.info.origin.orientation
    occupancy = cells_of(message.data, info.width, info.height)
    if math.hypot(q.x, q.y) > _LARGEST_TILT * math.hypot(q.z, q.w):
        raise ValueError(f"its origin is tilted: the quaternion has x = {q.x:g} and y = {q.y:g}")
    return GridMap(occupancy, info.resolution, with_yaw(info.origin))


def grid_message(header: Header, grid: GridMap, values: NDArray[np.int8]) -> OccupancyGrid:
    """Return `values`, [row, column], as a message with the geometry of `grid`."""
    message = OccupancyGrid(header=header)
    message.info.height, message.info.width = values.shape
    message.info.resolution = grid.resolution
    message.info.origin = pose_message(*grid.origin)
    message.data = array.array("b")
    message.data.frombytes(values.tobytes())
    return message


def poses_from(path: Path) -> Floats:
    """Return a path's poses as (N, 3): x, y and yaw."""
    return np.array([with_yaw(stamped.pose) for stamped in path.poses]).reshape(-1, 3)


class PathMessages:
    """Builds paths from reused pose messages, since making one costs more than finding it."""

    def __init__(self) -> None:
        self._pool: list[PoseStamped] = []
        # Its stamp stays zero, "latest", so that a controller can always transform the poses.
        self._pose_header = Header()

    def build(self, header: Header, poses: Floats) -> Path:
        """Return (N, 3) poses as a path, which is valid only until the next call."""
        self._pose_header.frame_id = header.frame_id
        missing = len(poses) - len(self._pool)
        self._pool.extend(PoseStamped(header=self._pose_header) for _ in range(missing))
        messages, half_yaws = self._pool[: len(poses)], poses[:, 2] / 2
        del self._pool[_POOL_SIZE:]
        columns = poses[:, 0], poses[:, 1], np.sin(half_yaws), np.cos(half_yaws)
        for message, x, y, z, w in zip(messages, *(c.tolist() for c in columns), strict=True):
            pose = message.pose
            position, orientation = pose.position, pose.orientation
            position.x, position.y, orientation.z, orientation.w = x, y, z, w
        return Path(header=header, poses=messages)
