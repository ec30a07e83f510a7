"""The steps from a route's cells to the path's points, in cell coordinates."""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.cell_config import CellConfig
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import length_of
from astar_planner.core.units import Floats, Point
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.terrain import Terrain, on_terrain, polyline_cost, smoothed_in_time
from astar_planner.costmap.traffic import Traffic
from astar_planner.planners.grid.corners import ARC_STEP, round_corners
from astar_planner.planners.grid.shortcuts import shorten
from astar_planner.planners.grid.spacing import space_evenly

_COST_ALLOWANCE = 1.008
_ANY_TURN = 1e-9
_SECOND_PULL_SPACING = 2.0
# In cells: an end this near its cell's centre takes the centre's place.
_SAME_PLACE = 0.05


def join_ends(
    space: ConfigurationSpace,
    start: Point,
    cells: NDArray[np.int64],
    goal: Point,
    deadline: Deadline,
) -> Floats:
    """Return the exact ends with the route's centres between them, less any that make a hook."""
    points = np.empty((len(cells) + 2, 2))
    points[0] = start
    points[-1] = goal
    for part in deadline.slices(len(cells)):
        np.add(cells[part], 0.5, out=points[1:][part])
    for _ in ("start", "goal"):
        while len(points) > 2 and _can_skip(space, *map(tuple, points[:3].tolist())):
            points[1] = points[0]
            points = points[1:]
        points = points[::-1]
    return points


def _can_skip(space: ConfigurationSpace, end: Point, centre: Point, onward: Point) -> bool:
    dx, dy = centre[0] - end[0], centre[1] - end[1]
    doubles_back = dx * (onward[0] - centre[0]) + dy * (onward[1] - centre[1]) <= 0
    return (doubles_back or math.hypot(dx, dy) < _SAME_PLACE) and space.is_clear(end, onward)


def smooth_and_space(
    space: ConfigurationSpace, route: Floats, config: CellConfig, deadline: Deadline
) -> Floats:
    """Return evenly spaced points along a clear route, smoothed if `config` asks for it."""

    def spaced(terrain: Terrain, line: Floats, corner_turn: float) -> Floats:
        config.check_path_length(length_of(line))
        return space_evenly(terrain, line, config.path_spacing, corner_turn)

    def backwards(line: Floats) -> Floats:
        turned = np.empty_like(line)
        deadline.copy(line[::-1], turned)
        return turned

    def smoothed(terrain: Terrain) -> Floats | None:
        # A shortcut tends to run on past the obstacle that bends it, so pull from both ends.
        rough = space_evenly(terrain, shorten(terrain, route), _SECOND_PULL_SPACING, _ANY_TURN)
        rule_of, directions, may_drift = terrain.traffic
        traffic = Traffic(rule_of, -directions, np.zeros_like(may_drift))
        taut = backwards(shorten(terrain._replace(traffic=traffic), backwards(rough)))
        curve = round_corners(terrain, taut, config.widest_corner)
        path = spaced(terrain, curve, 2 * ARC_STEP)
        is_cheap = polyline_cost(terrain, path) <= _COST_ALLOWANCE * polyline_cost(terrain, route)
        return path if is_cheap else None

    if config.settings.smooth and config.settings.connectivity == 8:
        path = smoothed_in_time(space, smoothed, deadline)
        if path is not None:
            return path
    return on_terrain(space, lambda terrain: spaced(terrain, route, _ANY_TURN), deadline)
