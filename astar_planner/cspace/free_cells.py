"""The free cells around a point, nearest first. Everything is in cell coordinates."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy import ndimage

from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Cell, Point, centre


def free_cells_outwards(
    space: Space, point: Point, reach: float, deadline: Deadline
) -> Iterator[Cell]:
    """Yield the free cells whose centres are within `reach` of a point, nearest first."""
    for tried, circle in rings(space, reach):
        cells = chain.from_iterable(free_patches(space, point, circle, deadline))
        by_distance = sorted((math.dist(centre(cell), point), cell) for cell in cells)
        yield from (cell for distance, cell in by_distance if distance > tried)


def rings(space: Space, reach: float) -> Iterator[tuple[float, float]]:
    """Yield inner and outer radii that double, so that a long reach is paid for only if used."""
    reach = min(reach, math.hypot(space.field.rows, space.field.columns))
    inner, outer = -1.0, min(16.0, reach)
    while inner < reach:
        yield inner, outer
        inner, outer = outer, min(2 * outer, reach)


def free_patches(
    space: Space, point: Point, reach: float, deadline: Deadline
) -> Iterator[Iterator[Cell]]:
    """Yield the connected patches of free cells within `reach`; patches and cells nearest first."""
    left, bottom, right, top = space.around(point, reach)
    rows, columns = np.ogrid[bottom:top, left:right]
    distance = np.hypot(columns + 0.5 - point[0], rows + 0.5 - point[1])
    free = (space.field.window(left, bottom, right, top, deadline) < np.inf) & (distance <= reach)
    y, x = np.nonzero(free)
    labels, distance = ndimage.label(free)[0][free], distance[free]
    order = np.lexsort((distance, labels))
    patches = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []
    for patch in sorted(patches, key=lambda patch: distance[patch[0]]):
        deadline.check()
        yield ((int(x[i]) + left, int(y[i]) + bottom) for i in patch)
