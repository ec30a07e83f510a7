"""Cells as shapely areas, for exact overlaps with a body. All is in cell coordinates."""

from typing import Any

import numpy as np
from shapely.geometry import Point as ShapelyPoint
from shapely.geometry import Polygon, box
from shapely.ops import unary_union

from astar_planner.collision.obstacles import Obstacles, blocked_cells
from astar_planner.core.units import Floats, Point
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.robot.body import Body, corners_at
from astar_planner.robot.sweep import Stencil, row_runs


def outline(body: Body, pose: Floats, margin: float = 0.0) -> Any:
    """Return the body at one pose, grown by `margin`."""
    corners = corners_at(body, pose[None])[0]
    core = Polygon(corners) if len(corners) > 1 else ShapelyPoint(corners[0])
    return core.buffer((body.padding + margin) / np.cos(np.pi / 32), 8)


def obstacles_around(
    space: ConfigurationSpace, obstacles: Obstacles, point: Point, reach: float
) -> Any:
    """Return, as one shape, the obstacles within `reach` of a point along both axes."""
    left, bottom, right, top = space.around(point, reach)
    blocked = blocked_cells(obstacles, obstacles.values[bottom:top, left:right])
    runs = row_runs(Stencil(left, bottom, blocked))
    window = box(point[0] - reach, point[1] - reach, point[0] + reach, point[1] + reach)
    off_the_map = window.difference(box(0, 0, space.field.columns, space.field.rows))
    return unary_union([off_the_map, *(box(first, y, last, y + 1) for y, first, last in runs)])
