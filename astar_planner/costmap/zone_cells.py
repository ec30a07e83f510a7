"""The cells of a zone's polygon."""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.boxes import moved_within
from astar_planner.core.grid_map import GridMap
from astar_planner.core.kernels import kernel, subkernel
from astar_planner.core.units import Box, Floats
from astar_planner.core.zone import Zone

# In cells: less overlap than this is the rounding of an edge along a cell's side.
_GRAZE = 5e-5


def box_of(zone: Zone, grid: GridMap) -> Box:
    """Return the box of a map's cells that a zone lies in."""
    x, y = grid.to_cells(*np.transpose(zone.corners))
    box = math.floor(x.min()), math.floor(y.min()), math.ceil(x.max()), math.ceil(y.max())
    rows, columns = grid.occupancy.shape
    return moved_within(box, 0, 0, columns, rows)


def cells_of(zone: Zone, grid: GridMap, box: Box, *, overlapped: bool) -> NDArray[np.bool_]:
    """Return, for a box, the cells whose centres a zone holds, or all that it overlaps."""
    left, bottom, right, top = box
    rings = [
        np.column_stack(grid.to_cells(*np.transpose(ring))) - (left, bottom)
        for ring in (zone.corners, *zone.holes)
    ]
    edges = np.vstack([np.hstack([ring, np.roll(ring, 1, axis=0)]) for ring in rings])
    cells = np.zeros((top - bottom, right - left), np.bool_)
    _fill(edges, cells)
    if overlapped:
        _trace(edges, cells)
    return cells


@kernel
def _fill(edges: Floats, cells: NDArray[np.bool_]) -> None:
    """Mark the centres that have an odd number of edges to their left."""
    rows, columns = cells.shape
    for edge in range(len(edges)):
        ax, ay, bx, by = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        for y in range(_index(min(ay, by) + 0.5, rows), _index(max(ay, by) + 0.5, rows)):
            x = _index(ax + (bx - ax) * (y + 0.5 - ay) / (by - ay) + 0.5, columns)
            if x < columns:
                cells[y, x] = not cells[y, x]
    for y in range(rows):
        is_inside = False
        for x in range(columns):
            is_inside ^= cells[y, x]
            cells[y, x] = is_inside


@kernel
def _trace(edges: Floats, cells: NDArray[np.bool_]) -> None:
    """Mark the cells that an edge passes through."""
    rows, columns = cells.shape
    for edge in range(len(edges)):
        ax, ay, bx, by = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        for y in range(_index(min(ay, by) + _GRAZE, rows), _index(max(ay, by) + 1 - _GRAZE, rows)):
            first = ax
            last = bx
            if ay != by:
                first = ax + (bx - ax) * min(max((y + _GRAZE - ay) / (by - ay), 0.0), 1.0)
                last = ax + (bx - ax) * min(max((y + 1 - _GRAZE - ay) / (by - ay), 0.0), 1.0)
            left = _index(min(first, last) + _GRAZE, columns)
            for x in range(left, _index(max(first, last) + 1 - _GRAZE, columns)):
                cells[y, x] = True


@subkernel
def _index(coordinate: float, size: int) -> int:
    return int(min(max(coordinate, 0.0), size))
