"""Boxes of cells, each from (left, bottom) up to (right, top)."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.units import TILE, Box

NOWHERE = (0, 0, 0, 0)


def cells_in(box: Box) -> tuple[slice, slice]:
    """Return a box as an index into [row, column]."""
    left, bottom, right, top = box
    return slice(bottom, top), slice(left, right)


def tiles_in(box: Box) -> Iterable[tuple[int, int]]:
    """Return the (x, y) of the tiles that a box overlaps."""
    left, bottom, right, top = box
    return product(range(left // TILE, -(-right // TILE)), range(bottom // TILE, -(-top // TILE)))


def area_of(box: Box) -> int:
    """Count a box's cells."""
    left, bottom, right, top = box
    return (right - left) * (top - bottom)


def joined(a: Box, b: Box) -> Box:
    """Return the least box that holds two others."""
    if NOWHERE in (a, b):
        return max(a, b)
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def box_around(marked: NDArray[np.bool_], left: int = 0, bottom: int = 0) -> Box:
    """Return the least box that holds the marked cells, [row, column], of a window."""
    if not marked.any():
        return NOWHERE
    xs = left + np.flatnonzero(marked.any(axis=0))
    ys = bottom + np.flatnonzero(marked.any(axis=1))
    return int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1


def moved_within(box: Box, dx: int, dy: int, columns: int, rows: int) -> Box:
    """Return what lies on a grid of a box that is moved by some cells."""
    left = max(box[0] + dx, 0)
    bottom = max(box[1] + dy, 0)
    right = min(box[2] + dx, columns)
    top = min(box[3] + dy, rows)
    return (left, bottom, right, top) if left < right and bottom < top else NOWHERE


def boxes_around(changed: NDArray[np.bool_], left: int, bottom: int) -> list[Box]:
    """Cover the changed cells with boxes of up to a tile's height, split at wide gaps."""
    boxes = []
    rows = np.logical_or.reduce(changed, axis=1)
    for first in np.unique(np.flatnonzero(rows) // TILE * TILE).tolist():
        ys = bottom + first + np.flatnonzero(rows[first : first + TILE])
        columns = left + np.flatnonzero(changed[first : first + TILE].any(axis=0))
        for xs in np.split(columns, np.flatnonzero(np.diff(columns) > TILE) + 1):
            boxes.append((int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1))
    return boxes
