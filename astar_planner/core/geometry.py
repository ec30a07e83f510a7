"""Points, poses and polylines, in any one unit. Most of it is for kernels."""

import math

import numpy as np

from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.units import Floats, Point, Pose


def distances_to(poses: Floats, place: tuple[float, ...]) -> Floats:
    """Return how far the x and y of each row are from those of a place."""
    gaps: Floats = np.hypot(poses[:, 0] - place[0], poses[:, 1] - place[1])
    return gaps


def distances_along(path: Floats) -> Floats:
    """Return how far each row of (x, y, ...) is from the first, by way of those between."""
    return np.cumsum(np.hypot(*np.diff(path[:, :2], axis=0, prepend=path[:1, :2]).T))


@kernel
def length_of(path: Floats) -> float:
    """Return the length of the line through rows of (x, y, ...)."""
    length = 0.0
    for index in range(1, len(path)):
        length += distance(point(path, index - 1), point(path, index))
    return length


@inlined
def point(rows: Floats, index: int) -> Point:
    """Return the x and y of one row."""
    return rows[index, 0], rows[index, 1]


@inlined
def row(rows: Floats, index: int) -> Pose:
    """Return one pose of an (N, 3) array."""
    return rows[index, 0], rows[index, 1], rows[index, 2]


@inlined
def put(rows: Floats, index: int, values: tuple[float, ...]) -> None:
    """Write one row. numba takes seconds to compile `rows[index] = values`."""
    for column in range(len(values)):
        rows[index, column] = values[column]


@inlined
def distance(a: Point, b: Point) -> float:
    """Return the length of the segment a-b."""
    return math.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2)


@inlined
def wrapped(angle: float) -> float:
    """Return the same direction, from -pi to pi."""
    return float(angle - 2 * np.pi * np.rint(angle / (2 * np.pi)))


@inlined
def turn_at(before: Point, corner: Point, after: Point) -> float:
    """Return the change of direction at `corner`, in radians, positive to the left."""
    in_x, in_y = corner[0] - before[0], corner[1] - before[1]
    out_x, out_y = after[0] - corner[0], after[1] - corner[1]
    return math.atan2(in_x * out_y - in_y * out_x, in_x * out_x + in_y * out_y)


@inlined
def between(a: Pose, b: Pose, share: float) -> Pose:
    """Return the pose after a share of an even move from a to b."""
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@inlined
def placed(part: Point, pose: Pose) -> Point:
    """Return where a point of a body's frame is, with the body at a pose."""
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    return pose[0] + cos * part[0] - sin * part[1], pose[1] + sin * part[0] + cos * part[1]


@inlined
def relative(place: Point, pose: Pose) -> Point:
    """Return a place in the frame of a body at a pose."""
    return placed((place[0] - pose[0], place[1] - pose[1]), (0.0, 0.0, -pose[2]))


@inlined
def contains(corners: Floats, place: Point) -> bool:
    """Whether a point is inside a polygon."""
    inside = False
    for index in range(len(corners)):
        inside ^= crosses_ray(point(corners, index - 1), point(corners, index), place)
    return inside


@inlined
def crosses_ray(a: Point, b: Point, origin: Point) -> bool:
    """Whether the segment a-b crosses the ray from `origin` towards +x."""
    ax, ay = a
    bx, by = b
    x, y = origin
    return (ay > y) != (by > y) and ax + (bx - ax) * (y - ay) / (by - ay) > x


def pose_of(values: Floats) -> Pose:
    """Like `row`, outside kernels: return one row of an array as a pose."""
    x, y, yaw = values.tolist()
    return x, y, yaw
