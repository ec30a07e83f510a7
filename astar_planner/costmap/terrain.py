"""The cost and safety of straight lines across a `ConfigurationSpace`, in cell coordinates."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacles import Obstacles, is_clear
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import distance, point
from astar_planner.core.kernels import inlined, kernel, subkernel
from astar_planner.core.units import TILE_SHIFT, Floats, Point
from astar_planner.core.watch import must_stop, watching
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.cost_field import Costs
from astar_planner.costmap.traffic import Traffic, is_allowed
from astar_planner.errors import ErrorCode, PlanningError

_Result = TypeVar("_Result")

# The rest of the time is for spacing the poses of the route as it is.
_SHARE_FOR_SMOOTHING = 0.8


class Terrain(NamedTuple):
    """A `ConfigurationSpace` for kernels, which mark in `wanted` the tiles that they lack."""

    obstacles: Obstacles
    radius: float
    padded: Costs
    dearest: float
    wanted: NDArray[np.bool_]
    traffic: Traffic


def on_terrain(
    space: ConfigurationSpace, work: Callable[[Terrain], _Result], deadline: Deadline
) -> _Result:
    """Run `work`, and run it again until every tile that it reads is filled."""
    wanted = space.wanted
    wanted[:] = False
    terrain = Terrain(
        space.obstacles, space.radius, space.field.padded, space.dearest, wanted, space.traffic
    )
    while True:
        result = work(terrain)
        if not wanted.any():
            return result
        for tile_y, tile_x in np.argwhere(wanted).tolist():
            deadline.check()
            space.fill(tile_x, tile_y)
        wanted[:] = False


def smoothed_in_time(
    space: ConfigurationSpace, smooth: Callable[[Terrain], _Result], deadline: Deadline
) -> _Result | None:
    """Like `on_terrain`, for work that can be done without: None if there is no time for it."""
    deadline = deadline.share(_SHARE_FOR_SMOOTHING)
    try:
        with watching(deadline, space.watch):
            return on_terrain(space, smooth, deadline)
    except PlanningError as error:
        if error.code != ErrorCode.TIMEOUT:
            raise
    return None


@inlined
def cell_cost(terrain: Terrain, x: int, y: int) -> float:
    """Return a cell's cost. A clear line may clip a blocked cell, which counts as the dearest."""
    cost = float(terrain.padded[np.uint64(y + 1), np.uint64(x + 1)])
    if cost == 0:
        rows, columns = terrain.obstacles.values.shape
        tile_x = min(max(x, 0), columns - 1)
        tile_y = min(max(y, 0), rows - 1)
        terrain.wanted[tile_y >> TILE_SHIFT, tile_x >> TILE_SHIFT] = True
        return 1.0
    return terrain.dearest if cost == np.inf else cost


@inlined
def can_drive(terrain: Terrain, a: Point, b: Point) -> bool:
    """Whether the robot's circle may go straight from a to b."""
    return is_allowed(terrain.traffic, a, b) and is_clear(terrain.obstacles, a, b, terrain.radius)


@subkernel
def line_cost(terrain: Terrain, a: Point, b: Point, ceiling: float) -> float:
    """Integrate the cells' costs along a-b; infinite if it crosses one dearer than `ceiling`."""
    if must_stop(terrain.obstacles.watch, 20 + 4 * int(abs(b[0] - a[0]) + abs(b[1] - a[1]))):
        return np.inf
    x, y = int(a[0]), int(a[1])
    step_x, per_x, next_x = _crossings(a[0], b[0])
    step_y, per_y, next_y = _crossings(a[1], b[1])
    total = done = 0.0
    while done < 1 - 1e-12:
        reached = min(next_x, next_y, 1.0)
        if reached - done > 1e-12:
            cost = cell_cost(terrain, x, y)
            if cost > ceiling:
                return np.inf
            total += cost * (reached - done)
        done = reached
        if next_x < next_y:
            x, next_x = x + step_x, next_x + per_x
        else:
            y = y + step_y
            next_y = next_y + per_y
    return total * distance(a, b)


@kernel
def polyline_cost(terrain: Terrain, points: Floats) -> float:
    """Integrate the cells' costs along (N, 2) points."""
    total = 0.0
    for index in range(1, len(points)):
        total += line_cost(terrain, point(points, index - 1), point(points, index), np.inf)
        if total == np.inf:
            break
    return total


@inlined
def _crossings(start: float, end: float) -> tuple[int, float, float]:
    """Along one axis: the step, the share of the line per cell, and that to the first border."""
    if start == end:
        return 0, np.inf, np.inf
    per_cell = 1 / abs(end - start)
    offset = start - int(start)
    return (
        (1, per_cell, (1 - offset) * per_cell) if end > start else (-1, per_cell, offset * per_cell)
    )
