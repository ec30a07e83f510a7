"""Points, poses and polylines, in any one unit. Most of it is for kernels."""

import math

import numpy as np

from astar_planner.grid import Floats, Point, Pose
from astar_planner.kernels import inlined


def distances_along(path: Floats) -> Floats:
    """Return how far each row of (x, y, ...) is from the first, by way of those between."""
    return np.cumsum(np.hypot(*np.diff(path[:, :2], axis=0, prepend=path[:1, :2]).T))


@inlined
def point(rows: Floats, index: int) -> Point:
    """Return the x and y of one row."""
    return rows[index, 0], rows[index, 1]


@inlined
def row(rows: Floats, index: int) -> Pose:
    """Return one pose or motion of an (N, 3) array."""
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
def crosses_ray(a: Point, b: Point, origin: Point) -> bool:
    """Whether the segment a-b crosses the ray from `origin` towards +x."""
    (ax, ay), (bx, by), (x, y) = a, b, origin
    return (ay > y) != (by > y) and ax + (bx - ax) * (y - ay) / (by - ay) > x
