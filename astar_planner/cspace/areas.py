"""Cells as shapely areas, for exact overlaps with a body. All is in cell coordinates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from shapely.geometry import box
from shapely.ops import unary_union

from astar_planner.cspace.obstacles import Obstacles, blocked_cells
from astar_planner.cspace.space import Space
from astar_planner.grid import Floats, Point
from astar_planner.robot.sweep import outline, row_runs


def unknown_under(space: Space, pose: Floats) -> NDArray[np.int64]:
    """Return the (x, y) of the unknown cells that block the body at an (x, y, yaw)."""
    shape = outline(space.body, pose, 1e-6)
    cells = space.unknown_around((pose[0], pose[1]), space.body.outer + 1)
    return cells[[shape.intersects(box(x, y, x + 1, y + 1)) for x, y in cells.tolist()]]


def obstacles_around(space: Space, obstacles: Obstacles, point: Point, reach: float) -> Any:
    """Return, as one shape, the obstacles within `reach` of a point along both axes."""
    left, bottom, right, top = space.around(point, reach)
    blocked = blocked_cells(obstacles, obstacles.values[bottom:top, left:right])
    runs = row_runs(blocked) + np.array([bottom, left, left])
    window = box(point[0] - reach, point[1] - reach, point[0] + reach, point[1] + reach)
    off_the_map = window.difference(box(0, 0, space.field.columns, space.field.rows))
    return unary_union([off_the_map, *(box(first, y, last, y + 1) for y, first, last in runs)])
