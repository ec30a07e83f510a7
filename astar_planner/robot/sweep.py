"""The area that a body covers, worked out with shapely. Everything is in cell coordinates."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from shapely.geometry import LineString, MultiLineString, Point, Polygon
from shapely.ops import unary_union

from astar_planner.grid import Floats
from astar_planner.robot.body import Body, corners_at

_ARC_CHORDS = 8
# shapely draws a rounded corner inside the true arc, so the radius is raised to cover that.
_ARC_COVER = 1 / math.cos(math.pi / 4 / _ARC_CHORDS)
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def outline(body: Body, pose: Floats, margin: float = 0.0) -> Any:
    """Return the body at one pose, grown by `margin`."""
    corners = corners_at(body, pose[None])[0]
    core = Polygon(corners) if len(corners) > 1 else Point(corners[0])
    return core.buffer((body.padding + margin) * _ARC_COVER, _ARC_CHORDS)


def swept_cells(body: Body, poses: Floats, margin: float, reach: int) -> NDArray[np.bool_]:
    """Return the cells that come within `margin` of a body moving through (N, 3) poses.

    Poses are relative to a cell's centre, which is [reach, reach] of the [row, column] result.
    Between two poses each corner is taken to move in a straight line.
    """
    placed = corners_at(body, np.concatenate([poses[:1], poses]))
    edges = np.stack([placed, np.roll(placed, 1, axis=1)], axis=2)
    strokes = np.concatenate([edges[:-1], edges[1:]], axis=2).reshape(-1, 4, 1, 2)
    # Grown by half a cell's square, the area holds the centre of every cell that it overlaps.
    grown = (strokes + _SQUARE * (0.5 + margin)).reshape(-1, 16, 2)
    parts = [LineString(points).convex_hull for points in grown]
    area = unary_union([*parts, Polygon(placed[0])] if len(body.corners) > 1 else parts)
    area = area.buffer(body.padding * _ARC_COVER, _ARC_CHORDS)
    rows = range(math.ceil(area.bounds[1]), math.floor(area.bounds[3]) + 1)
    crossings = area.intersection(MultiLineString([[(-reach, y), (reach, y)] for y in rows]))
    cells = np.zeros((2 * reach + 1, 2 * reach + 1), np.bool_)
    for line in getattr(crossings, "geoms", [crossings]):
        left, y, right, _ = line.bounds
        cells[round(y) + reach, math.ceil(left) + reach : math.floor(right) + reach + 1] = True
    return cells


def row_runs(cells: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return rows of (y, first x, last x + 1) for each run of true cells along a row."""
    y, x = np.nonzero(np.diff(cells, axis=1, prepend=False, append=False))
    return np.column_stack([y[::2], x[::2], x[1::2]])
