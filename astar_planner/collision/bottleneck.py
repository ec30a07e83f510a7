"""The narrowest point of the widest way between two places. Everything is in cell coordinates.

A disc cannot get from one place to the other exactly when a ring of obstacles parts them, with no
gap in it as wide as the disc. So obstacles are joined across their gaps, narrowest first, as in
Kruskal's algorithm. The gap that first closes such a ring is the bottleneck.

Windows around the two places are searched before the whole map.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacle_rings import Forest, forest_of, join, unsettled
from astar_planner.collision.obstacles import Obstacles, blocked_cells
from astar_planner.collision.walls import parting_wall
from astar_planner.core.deadline import Deadline
from astar_planner.core.rings import ring_cells, rings
from astar_planner.core.units import Box, Point
from astar_planner.core.watch import Watch, watching

_FIRST_HALF_SIDE = 256
_LARGEST_SHARE_OF_THE_MAP = 1 / 8
# One ring of cells stands for all that is off the map; a second gives that ring neighbours.
_FRAME = 2


class Bottleneck(NamedTuple):
    """A gap between two obstacle squares. A width of 0 is a solid wall."""

    width: float
    middle: Point


def bottlenecks(
    obstacles: Obstacles, a: Point, b: Point, widest: float, deadline: Deadline
) -> Iterator[Bottleneck]:
    """Yield ever narrower gaps, of at most `widest`, such that no way from a to b is wider.

    The last is the bottleneck of the widest way.
    """
    for window in _windows(obstacles, a, b):
        if neck := _bottleneck_within(window, obstacles, (a, b), widest, deadline):
            yield neck
            if neck.width == 0:
                return
            widest = neck.width - 1e-9


def _windows(obstacles: Obstacles, a: Point, b: Point) -> Iterator[Box]:
    rows, columns = obstacles.values.shape
    half = _FIRST_HALF_SIDE
    while (2 * half) ** 2 < _LARGEST_SHARE_OF_THE_MAP * rows * columns:
        for x, y in ((int(end[0]), int(end[1])) for end in (b, a)):
            yield max(x - half, 0), max(y - half, 0), min(x + half, columns), min(y + half, rows)
        half *= 3
    yield 0, 0, columns, rows


def _bottleneck_within(
    window: Box, obstacles: Obstacles, ends: tuple[Point, Point], widest: float, deadline: Deadline
) -> Bottleneck | None:
    """Return the bottleneck that there would be if the rest of the map were free."""
    free = _framed(window, obstacles, deadline)
    corner = np.subtract(window[:2], _FRAME)
    a, b = np.clip(ends - corner, 0.5, np.subtract(free.shape[::-1], 0.5)).tolist()
    with watching(deadline) as watch:
        forest = forest_of(free, (tuple(a), tuple(b)), watch)
        neck = _first_ring(forest, min(widest, math.hypot(*free.shape)), watch, deadline)
    if neck is None:
        return None
    middle = neck.middle if neck.width else parting_wall(free, tuple(a), tuple(b), deadline)
    return Bottleneck(neck.width, (float(middle[0] + corner[0]), float(middle[1] + corner[1])))


def _framed(window: Box, obstacles: Obstacles, deadline: Deadline) -> NDArray[np.bool_]:
    """Return which cells of a window are free, in a frame that is free where it is on the map."""
    left, bottom, right, top = window
    rows, columns = obstacles.values.shape
    values = obstacles.values[bottom:top, left:right]
    free = np.zeros(np.add(values.shape, 2 * _FRAME), np.bool_)
    inside = slice(_FRAME, -_FRAME)
    free[:_FRAME] = bottom > 0
    free[-_FRAME:] = top < rows
    free[inside, :_FRAME] = free[inside, -_FRAME:] = True
    free[:, :_FRAME] &= left > 0
    free[:, -_FRAME:] &= right < columns
    for band in deadline.slices(*values.shape):
        free[inside, inside][band] = ~blocked_cells(obstacles, values[band])
    return free


def _first_ring(
    forest: Forest, widest: float, watch: Watch, deadline: Deadline
) -> Bottleneck | None:
    sources = forest.rim
    for offsets, widths in _offsets_by_gap(widest):
        deadline.check()
        if widths[0] > 0:
            sources = unsettled(forest, int(abs(offsets).max()), watch)
        offset, source = join(forest, sources, offsets, watch)
        if offset >= 0:
            y, x = divmod(source, forest.columns)
            dx, dy = offsets[offset].tolist()
            return Bottleneck(float(widths[offset]), (x + 0.5 + dx / 2, y + 0.5 + dy / 2))
    return None


def _offsets_by_gap(widest: float) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
    """Yield batches of offsets between squares up to `widest` apart, with gaps, narrowest first."""
    small = [(-1.0, 0.0), (0.0, 2.0), (2.0, 4.0), (4.0, 8.0)]
    for inner, outer in [*small, *(ring for ring in rings(widest) if ring[0] >= small[-1][1])]:
        # The gap between two squares is less than that between their centres by 1 to √2.
        reach = int(outer) + 2
        middle = (reach + 0.5, reach + 0.5)
        side = 2 * reach + 1
        offsets = ring_cells(middle, max(inner, 0.0), outer + 1.5, side, side) - reach
        widths = np.hypot(*np.maximum(np.abs(offsets) - 1, 0).T)
        # Among equal gaps, squares straight across come first: their midpoint is mid-gap.
        order = np.lexsort((np.abs(offsets).sum(axis=1), widths))
        order = order[(inner < widths[order]) & (widths[order] <= min(outer, widest))]
        if len(order):
            yield offsets[order], widths[order]
