"""What counts as an obstacle, and exact distances to it. Everything is in cell coordinates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.config import PlannerConfig
from astar_planner.core.geometry import point
from astar_planner.core.grid_map import OCCUPIED, UNKNOWN
from astar_planner.core.kernels import inlined, kernel, subkernel
from astar_planner.core.units import Floats, Point
from astar_planner.core.watch import Watch, must_stop

UNKNOWN_BYTE = UNKNOWN & 0xFF
INSCRIBED = 99
NO_VALUE = 256


class Obstacles(NamedTuple):
    """The full squares of the cells from `lowest` to `highest`, and all that is off the map.

    Occupancy is read as unsigned bytes, which puts unknown at the top of the range. On a costmap,
    `inscribed` cells block only the robot's centre, so they count as `head_start` farther away.
    Kernels count the cells that they read on `watch`; once it stops them, nothing is clear.
    """

    values: NDArray[np.uint8]
    watch: Watch
    lowest: int
    highest: int
    inscribed: int = NO_VALUE
    head_start: float = 0.0


def obstacles_of(
    occupancy: NDArray[np.int8], config: PlannerConfig, head_start: float, watch: Watch
) -> Obstacles:
    """Return a read-only view of `occupancy` as obstacles."""
    values = occupancy.view(np.uint8)
    values.flags.writeable = False
    highest = OCCUPIED if config.allow_unknown else UNKNOWN_BYTE
    if config.map_type == "costmap":
        return Obstacles(values, watch, OCCUPIED, highest, INSCRIBED, head_start)
    return Obstacles(values, watch, config.occupied_threshold, highest)


def for_the_centre(obstacles: Obstacles) -> Obstacles:
    """Return as plain obstacles all the cells that the robot's centre may not enter."""
    lowest = min(obstacles.lowest, obstacles.inscribed)
    return Obstacles(obstacles.values, obstacles.watch, lowest, obstacles.highest)


def known_only(obstacles: Obstacles) -> Obstacles:
    """Return the obstacles that there would be if unknown cells were free."""
    return obstacles._replace(highest=OCCUPIED)


def clearance_at(obstacles: Obstacles, place: Point, enough: float) -> float:
    """Return the distance from a point to the nearest obstacle, capped at `enough`."""
    reach = min(16.0, enough)
    while (found := clearance(obstacles, place, place, reach, 0.0)) == reach < enough:
        reach = min(4 * reach, enough)
    return found


def blocked_cells(obstacles: Obstacles, values: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Like `blocks`, for an array of occupancy bytes and outside kernels."""
    return (obstacles.lowest <= values) & (values <= obstacles.highest)


@inlined
def solid_only(obstacles: Obstacles) -> Obstacles:
    """In a kernel, return the obstacles that the outline can touch."""
    return Obstacles(
        obstacles.values, obstacles.watch, obstacles.lowest, obstacles.highest, NO_VALUE, 0.0
    )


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
        right = min(int(max(first, last) + least) + 1, columns)
        if must_stop(obstacles.watch, right - left + 8):
            return 0.0
        for x in range(left, right):
            value = obstacles.values[np.uint64(y), np.uint64(x)]
            if blocks(obstacles, value) | (value == obstacles.inscribed):
                distance = _distance_to_square((ax - x - 0.5, ay - y - 0.5), bx - ax, by - ay)
                least = min(least, distance + obstacles.head_start * (value == obstacles.inscribed))
                if least <= too_little:
                    return least
    return least


@inlined
def is_clear(obstacles: Obstacles, a: Point, b: Point, radius: float) -> bool:
    """Whether a disc can move in a straight line from a to b."""
    return clearance(obstacles, a, b, radius, np.nextafter(radius, 0.0)) >= radius


@kernel
def polyline_clearance(
    obstacles: Obstacles, points: Floats, enough: float, too_little: float
) -> float:
    """Like `clearance`, along the x and y of each row in turn."""
    for index in range(1, len(points)):
        a = point(points, index - 1)
        b = point(points, index)
        enough = clearance(obstacles, a, b, enough, too_little)
        if enough <= too_little:
            break
    return enough


@subkernel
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
