"""The cells that a body covers as it moves, by scan conversion. All is in cell coordinates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import distance, point
from astar_planner.core.kernels import inlined, kernel, subkernel
from astar_planner.core.units import Floats, Point
from astar_planner.core.watch import Watch, must_stop, watching
from astar_planner.robot.body import Body, corners_at


class Stencil(NamedTuple):
    """Some cells: those where `mask`, [row, column] from the cell (left, bottom), is true."""

    left: int
    bottom: int
    mask: NDArray[np.bool_]

    def part(self, left: int, bottom: int, right: int, top: int) -> NDArray[np.bool_]:
        """Return a view of the mask for a box of cells that lies within it."""
        rows = slice(bottom - self.bottom, top - self.bottom)
        return self.mask[rows, left - self.left : right - self.left]


def swept_cells(body: Body, poses: Floats, margin: float, deadline: Deadline) -> Stencil:
    """Return the cells that come within `margin` of a body moving through (N, 3) poses.

    Between two poses each corner is taken to move in a straight line.
    """
    placed = corners_at(body, poses)
    radius = body.padding + margin
    left, bottom = (math.floor(edge - radius) - 1 for edge in placed.min(axis=(0, 1)))
    right, top = (math.floor(edge + radius) + 2 for edge in placed.max(axis=(0, 1)))
    mask = np.zeros((top - bottom, right - left), np.bool_)
    with watching(deadline) as watch:
        _paint_sweep(mask, placed - (left, bottom), radius, watch)
    return Stencil(left, bottom, mask)


def row_runs(stencil: Stencil) -> NDArray[np.int64]:
    """Return rows of (y, first x, last x + 1) for each run of cells along a row."""
    edges = np.diff(stencil.mask, axis=1, prepend=False, append=False)
    y, x = np.divmod(np.flatnonzero(edges), edges.shape[1])
    return np.column_stack([y[::2] + stencil.bottom, x[::2] + stencil.left, x[1::2] + stencil.left])


def edge_cells(stencil: Stencil, spacing: int) -> NDArray[np.int64]:
    """Return the (x, y) of cells about `spacing` apart round a stencil's edge, corners included."""
    mask = stencil.mask  # its own rim is never painted
    inside = mask[:-2, 1:-1] & mask[2:, 1:-1] & mask[1:-1, :-2] & mask[1:-1, 2:]
    y, x = np.divmod(np.flatnonzero(mask[1:-1, 1:-1] & ~inside), mask.shape[1] - 2)
    outermost_first = np.argsort(-np.hypot(x - x.mean(), y - y.mean()), kind="stable")
    cells = np.column_stack([x, y])[outermost_first]
    kept = np.unique(cells // spacing @ (1, mask.shape[1]), return_index=True)[1]
    return np.ascontiguousarray(cells[kept] + (stencil.left + 1, stencil.bottom + 1))


@kernel
def _paint_sweep(mask: NDArray[np.bool_], placed: Floats, radius: float, watch: Watch) -> None:
    """Paint the first polygon of [pose, corner, axis], and all that each edge passes over."""
    _paint_interior(mask, placed[0])
    for pose in range(len(placed)):
        before = placed[max(pose - 1, 0)]
        after = placed[pose]
        for edge in range(len(after)):
            hull = (
                point(before, edge - 1),
                point(before, edge),
                point(after, edge),
                point(after, edge - 1),
            )
            if must_stop(watch, 200 * _paint_hull(mask, hull, radius)):
                return


@subkernel
def _paint_interior(mask: NDArray[np.bool_], corners: Floats) -> None:
    """Paint, on an empty mask, the cells whose centres are inside a polygon."""
    for edge in range(len(corners)):
        ax, ay = point(corners, edge - 1)
        bx, by = point(corners, edge)
        for y in range(math.ceil(min(ay, by) - 0.5), math.ceil(max(ay, by) - 0.5)):
            crossing = ax + (bx - ax) * (y + 0.5 - ay) / (by - ay)
            mask[y, math.ceil(crossing - 0.5)] ^= True
    for y in range(mask.shape[0]):
        for x in range(1, mask.shape[1]):
            mask[y, x] ^= mask[y, x - 1]


@subkernel
def _paint_hull(
    mask: NDArray[np.bool_], corners: tuple[Point, Point, Point, Point], radius: float
) -> int:
    """Paint the cells within `radius` of the convex hull of four points. Return how many rows."""
    lowest = min(corners[0][1], corners[1][1], corners[2][1], corners[3][1])
    highest = max(corners[0][1], corners[1][1], corners[2][1], corners[3][1])
    bottom = math.floor(lowest - radius)
    top = math.floor(highest + radius) + 1
    for y in range(bottom, top):
        left = np.inf
        right = -np.inf
        for index in range(4):
            a = corners[index]
            rise = max(y - a[1], a[1] - y - 1, 0.0)
            if rise <= radius:
                half_width = math.sqrt(radius**2 - rise**2)
                left = min(left, a[0] - half_width)
                right = max(right, a[0] + half_width)
            for other in range(4):
                first, last = _extent_in_row(a, corners[other], radius, y)
                left = min(left, first)
                right = max(right, last)
        if left <= right:
            for x in range(math.floor(left), math.floor(right) + 1):
                mask[np.uint64(y), np.uint64(x)] = True
    return top - bottom


@inlined
def _extent_in_row(a: Point, b: Point, offset: float, y: int) -> tuple[float, float]:
    """Return the least and greatest x, within a row, of a-b moved `offset` to its left."""
    dx = b[0] - a[0]
    dy = b[1] - a[1]
    if abs(dy) < 1e-12:  # the discs at its ends reach as far
        return np.inf, -np.inf
    scale = offset / distance(a, b)
    x = a[0] - scale * dy
    enters = (y - a[1] - scale * dx) / dy
    leaves = enters + 1 / dy
    first = max(min(enters, leaves), 0.0)
    last = min(max(enters, leaves), 1.0)
    if first > last:
        return np.inf, -np.inf
    return x + min(first * dx, last * dx), x + max(first * dx, last * dx)
