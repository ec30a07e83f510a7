"""The narrowest point of the widest way between two places. Everything is in cell coordinates.

A disc cannot get from one place to the other exactly when a ring of obstacles parts them, with no
gap in it as wide as the disc. So obstacles are joined across their gaps, narrowest first. The gap
that first closes such a ring is the bottleneck, and its width is exact.

A ring parts two places when rays going from them towards +x cross it an odd number of times in
all. A union-find structure carries that parity along with each obstacle's set.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.cspace.obstacles import Obstacles, blocked_cells
from astar_planner.geometry import crosses_ray
from astar_planner.grid import Point
from astar_planner.kernels import inlined, kernel


class Bottleneck(NamedTuple):
    """A gap between two obstacle squares. A width of 0 is a solid wall."""

    width: float
    middle: Point


def find_bottleneck(obstacles: Obstacles, a: Point, b: Point, widest: float) -> Bottleneck | None:
    """Return the bottleneck between two free points, or None if it is wider than `widest`."""
    values = obstacles.values
    # One ring of padding stands for all that is off the map; a second gives that ring neighbours.
    blocked = np.pad(blocked_cells(obstacles, values), 2, constant_values=True)
    cells, has_corner = _rim_cells(blocked)
    index_of = np.full(blocked.shape, -1, np.int32)
    index_of[cells[:, 1], cells[:, 0]] = np.arange(len(cells))
    parents, parities = np.arange(len(cells)), np.zeros(len(cells), np.bool_)
    ends = (a[0] + 2, a[1] + 2), (b[0] + 2, b[1] + 2)

    offsets, widths = _offsets_by_gap(min(widest, math.hypot(*values.shape)))
    # Squares that do not touch are nearest where at least one of them has an outer corner.
    for sources, chosen in ((cells, widths == 0), (cells[has_corner], widths > 0)):
        offset, source = _join(index_of, sources, offsets[chosen], ends, parents, parities)
        if offset >= 0:
            middle = sources[source] + offsets[chosen][offset] / 2 - 1.5
            width = float(widths[chosen][offset])
            if width == 0:
                while not np.array_equal(parents, grandparents := parents[parents]):
                    parents = grandparents
                wall = cells[parents == parents[index_of[tuple(sources[source, ::-1])]]] - 1.5
                # Of the wall's cells, show the one that is least out of the way.
                middle = wall[(np.hypot(*(wall - a).T) + np.hypot(*(wall - b).T)).argmin()]
            return Bottleneck(width, (float(middle[0]), float(middle[1])))
    return None


def _rim_cells(blocked: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return the (x, y) of obstacles that have a free side, and which of them have a corner."""
    free_along_x = ~(blocked[1:-1, :-2] & blocked[1:-1, 2:])
    free_along_y = ~(blocked[:-2, 1:-1] & blocked[2:, 1:-1])
    rim = np.flatnonzero(blocked[1:-1, 1:-1] & (free_along_x | free_along_y))
    y, x = np.divmod(rim, free_along_x.shape[1])
    return np.column_stack([x + 1, y + 1]), free_along_x[y, x] & free_along_y[y, x]


def _offsets_by_gap(widest: float) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return the offsets between squares up to `widest` apart, and their gaps, narrowest first."""
    reach = int(widest) + 1
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    widths = np.hypot(*np.maximum(np.abs(offsets) - 1, 0).T)
    # Among equal gaps, squares straight across come first: their midpoint is mid-gap.
    order = np.lexsort((np.abs(offsets).sum(axis=1), widths))[1 : (widths <= widest).sum()]
    return np.ascontiguousarray(offsets[order], np.int64), widths[order]


@kernel
def _join(
    index_of: NDArray[np.int32],
    sources: NDArray[np.int64],
    offsets: NDArray[np.int64],
    ends: tuple[Point, Point],
    parents: NDArray[np.int64],
    parities: NDArray[np.bool_],
) -> tuple[int, int]:
    """Join obstacles until a ring parts the ends; return the offset and source that did, or -1."""
    rows, columns = index_of.shape
    for offset in range(len(offsets)):
        dx, dy = offsets[offset, 0], offsets[offset, 1]
        for source in range(len(sources)):
            x, y = sources[source, 0], sources[source, 1]
            if not (0 <= x + dx < columns and 0 <= y + dy < rows) or index_of[y + dy, x + dx] < 0:
                continue
            root, parity = _root(parents, parities, index_of[y, x])
            other_root, other_parity = _root(parents, parities, index_of[y + dy, x + dx])
            parity ^= other_parity ^ _link_crosses(x, y, dx, dy, ends)
            if root != other_root:
                parents[other_root], parities[other_root] = root, parity
            elif parity:
                return offset, source
    return -1, -1


@inlined
def _link_crosses(x: int, y: int, dx: int, dy: int, ends: tuple[Point, Point]) -> bool:
    """Return the parity of a link from centre to centre by way of the squares' nearest points."""
    out_x, out_y = 0.5 * np.sign(dx), 0.5 * np.sign(dy)
    first, last = (x + 0.5, y + 0.5), (x + dx + 0.5, y + dy + 0.5)
    link = first, (first[0] + out_x, first[1] + out_y), (last[0] - out_x, last[1] - out_y), last
    odd = False
    for end in ends:
        for leg in range(3):
            odd ^= crosses_ray(link[leg], link[leg + 1], end)
    return odd


@kernel
def _root(parents: NDArray[np.int64], parities: NDArray[np.bool_], cell: int) -> tuple[int, bool]:
    parity = False
    while parents[cell] != cell:
        parent = parents[cell]
        parities[cell] ^= parities[parent]
        parents[cell] = parents[parent]
        parity ^= parities[cell]
        cell = parents[cell]
    return cell, parity
