"""What counts as an obstacle, and exact distances to it. Everything is in cell coordinates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.grid import OCCUPIED, UNKNOWN, GridMap, Point
from astar_planner.kernels import inlined, kernel

UNKNOWN_BYTE = UNKNOWN & 0xFF


class Obstacles(NamedTuple):
    """The full squares of the cells from `lowest` to `highest`, and all that is off the map.

    Occupancy is read as unsigned bytes, which puts unknown at the top of the range.
    """

    values: NDArray[np.uint8]
    lowest: int
    highest: int


def obstacles_of(grid: GridMap, occupied_threshold: int, allow_unknown: bool) -> Obstacles:
    """Return a view of `grid` as obstacles."""
    highest = OCCUPIED if allow_unknown else UNKNOWN_BYTE
    return Obstacles(grid.occupancy.view(np.uint8), occupied_threshold, highest)


@inlined
def blocks(obstacles: Obstacles, value: int) -> bool:
    """Whether a cell with this occupancy byte is an obstacle."""
    return bool((obstacles.lowest <= value) & (value <= obstacles.highest))


@kernel
def clearance(obstacles: Obstacles, a: Point, b: Point, enough: float, too_little: float) -> float:
    """Return the least distance from the segment a-b to an obstacle, capped at `enough`.

    On finding a distance of `too_little` or less, it returns that one without looking further.
    """
    rows, columns = obstacles.values.shape
    (ax, ay), (bx, by) = (a, b) if a[1] <= b[1] else (b, a)
    least = max(0.0, min(enough, min(ax, bx), ay, columns - max(ax, bx), rows - by))
    if least <= too_little:
        return least
    for y in range(int(ay - least), min(int(by + least) + 1, rows)):
        # Only the part of the segment that is near this row can be near its cells.
        first = last = ax
        if by - ay > 1e-9:
            first += (bx - ax) * max(0.0, min(1.0, (y - least - ay) / (by - ay)))
            last += (bx - ax) * max(0.0, min(1.0, (y + 1 + least - ay) / (by - ay)))
        else:
            last = bx
        left = max(0, int(min(first, last) - least))
        for x in range(left, min(int(max(first, last) + least) + 1, columns)):
            if blocks(obstacles, obstacles.values[np.uint64(y), np.uint64(x)]):
                from_centre = (ax - x - 0.5, ay - y - 0.5)
                least = min(least, _distance_to_square(from_centre, bx - ax, by - ay))
                if least <= too_little:
                    return least
    return least


@inlined
def is_clear(obstacles: Obstacles, a: Point, b: Point, radius: float) -> bool:
    """Whether a disc can move in a straight line from a to b."""
    return clearance(obstacles, a, b, radius, np.nextafter(radius, 0.0)) >= radius


@kernel
def _distance_to_square(start: Point, dx: float, dy: float) -> float:
    """Return the distance from a segment to the unit square that is centred on the origin."""
    x, y = start
    # They overlap unless one of three axes separates them: x, y and the segment's normal.
    if (
        abs(2 * x + dx) <= 1 + abs(dx)
        and abs(2 * y + dy) <= 1 + abs(dy)
        and 2 * abs(x * dy - y * dx) <= abs(dx) + abs(dy)
    ):
        return 0.0
    least = np.inf
    for end_x, end_y in ((x, y), (x + dx, y + dy)):
        least = min(least, max(abs(end_x) - 0.5, 0.0) ** 2 + max(abs(end_y) - 0.5, 0.0) ** 2)
    length_squared = dx * dx + dy * dy
    for corner_x, corner_y in ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)):
        if 0 < (corner_x - x) * dx + (corner_y - y) * dy < length_squared:
            least = min(least, ((corner_x - x) * dy - (corner_y - y) * dx) ** 2 / length_squared)
    return math.sqrt(least)
