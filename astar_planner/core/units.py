"""What a pair or a triple of numbers means.

In *cell coordinates*, cell (x, y) is the unit square from (x, y) to (x + 1, y + 1): x counts
columns and y rows, and a yaw is in radians from the x axis. In the *map frame*, lengths are metres.
A type is in cell coordinates unless its name begins with `Map`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TILE_SHIFT = 6
TILE = 1 << TILE_SHIFT
"""The side of a tile in cells: a row of one fits in the bits of a machine word."""

Cell = tuple[int, int]
Box = tuple[int, int, int, int]
"""The cells from (left, bottom) up to (right, top)."""
Point = tuple[float, float]
Pose = tuple[float, float, float]

MapPoint = tuple[float, float]
MapPose = tuple[float, float, float]
MapEnd = tuple[float, ...]
"""A start or a goal as users give it: (x, y, yaw), or (x, y) if any yaw will do."""


class Endpoint(NamedTuple):
    """A start or a goal."""

    point: Point
    yaw: float | None
    """None if any will do."""


def centre(cell: Cell) -> Point:
    """Return the middle of a cell."""
    return cell[0] + 0.5, cell[1] + 0.5
