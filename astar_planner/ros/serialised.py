"""Large messages as the bytes that go on the wire (CDR), laid out by numpy.

rclpy takes longer to convert a path's poses than the planner takes to find them. So it is given a
message with one marked element, and the real ones take that element's place in the bytes.
"""

import array
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from rclpy.serialization import serialize_message
from std_msgs.msg import Header

from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Floats
from astar_planner.ros.messages import pose_message

_COUNT = struct.Struct("=I")
# No text or stamp, and no finite number, holds eight of these bytes.
_MARK = b"\xff" * 8
_MARKED_STAMP = Time(sec=-1, nanosec=0xFFFFFFFF)
# Alignment counts from the end of these first bytes.
_ENCAPSULATION = 4
_POSE_BYTES = 7 * 8


def path_bytes(header: Header, poses: Floats, wrap: Callable[[Path], Any] = lambda p: p) -> bytes:
    """Return (N, 3) poses as a nav_msgs/Path, or as the message that `wrap` makes of one.

    The poses' own stamps are zero, "latest", so that a controller can always transform them.
    """
    if not len(poses):
        return bytes(serialize_message(wrap(Path(header=header))))
    marked = PoseStamped(header=Header(stamp=_MARKED_STAMP, frame_id=header.frame_id))
    template = serialize_message(wrap(Path(header=header, poses=[marked])))
    frame = header.frame_id.encode() + b"\0"
    pose_header = bytes(8) + _COUNT.pack(len(frame)) + frame
    start = template.index(_COUNT.pack(1) + _MARK)
    head = template[:start] + _COUNT.pack(len(poses)) + pose_header
    head += bytes((_ENCAPSULATION - len(head)) % 8)
    pose_header += bytes(-len(pose_header) % 8)
    rows = np.zeros((len(poses), (len(pose_header) + _POSE_BYTES) // 8))
    rows.view(np.uint8)[:, : len(pose_header)] = np.frombuffer(pose_header, np.uint8)
    half_yaws = poses[:, 2] / 2
    rows[:, -7:-5] = poses[:, :2]
    rows[:, -2] = np.sin(half_yaws)
    rows[:, -1] = np.cos(half_yaws)
    body = rows.data.cast("B")[len(pose_header) :]  # the first header is aligned in its own way
    return b"".join([head, body, template[len(head) + _POSE_BYTES :]])


def grid_bytes(header: Header, grid: GridMap, values: NDArray[np.int8]) -> bytes:
    """Return `values`, [row, column], as a nav_msgs/OccupancyGrid with the geometry of `grid`."""
    message = OccupancyGrid(header=header, data=array.array("b", _MARK))
    message.info.height, message.info.width = values.shape
    message.info.resolution = grid.resolution
    message.info.origin = pose_message(*grid.origin)
    head, _, _ = serialize_message(message).rpartition(_COUNT.pack(len(_MARK)) + _MARK)
    return b"".join([head, _COUNT.pack(values.size), np.ascontiguousarray(values).data])
