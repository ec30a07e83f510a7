"""The cells around a point, a ring at a time. Everything is in cell coordinates."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import allocating_kernel
from astar_planner.core.units import Point

_FIRST_RADIUS = 8.0
_MOST_CELLS_IN_A_RING = 30_000


def rings(reach: float, skipped: float = 0.0) -> Iterator[tuple[float, float]]:
    """Yield the inner and outer radii of rings that cover a disc, each quick to work on.

    The first begins just inside the radius `skipped`.
    """
    inner = skipped - 1.0
    outer = min(skipped + _FIRST_RADIUS, reach)
    while inner < reach:
        yield inner, outer
        inner = outer
        outer = min(2 * inner, math.sqrt(inner**2 + _MOST_CELLS_IN_A_RING / math.pi), reach)


@allocating_kernel
def ring_cells(
    point: Point, inner: float, outer: float, columns: int, rows: int
) -> NDArray[np.int64]:
    """Return the (x, y) of the cells whose centres are beyond `inner` and within `outer`."""
    hole = max(inner, 0.0) ** 2
    most = min(int(np.pi * (outer**2 - hole) + 16 * outer) + 16, rows * columns)
    cells = np.empty((most, 2), np.int64)
    count = 0
    for y in range(max(int(point[1] - outer), 0), min(int(point[1] + outer) + 1, rows)):
        across = (y + 0.5 - point[1]) ** 2
        half_width = math.sqrt(max(outer**2 - across, 0.0))
        half_hole = math.sqrt(max(hole - across, 0.0))
        x = max(int(point[0] - half_width), 0)
        while x < min(int(point[0] + half_width) + 1, columns):
            distance = math.sqrt((x + 0.5 - point[0]) ** 2 + across)
            if inner < distance <= outer:
                cells[count, 0] = x
                cells[count, 1] = y
                count += 1
            elif distance <= inner:
                x = max(x, int(point[0] + half_hole) - 2)
            x += 1
    return cells[:count]
