"""Leading a robot out of a keepout by the shortest way, and on to its goal."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from astar_planner.config import PlannerConfig
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import length_of
from astar_planner.core.grid_map import OCCUPIED, GridMap
from astar_planner.core.units import MapPoint, centre
from astar_planner.costmap.site import Rules
from astar_planner.costmap.working_map import WorkingMap
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import Plan, Request
from astar_planner.planners.frames import path_in_cells
from astar_planner.planners.grid.routing import departures
from astar_planner.planners.scene import PlanningScene
from astar_planner.search.grid.sweep import Sweep, Targets

_ANOTHER_EXIT_MAY_DO = ErrorCode.START_OCCUPIED, ErrorCode.NO_VALID_PATH
_MOST_EXITS = 32


def plan_or_escape(scene: PlanningScene, request: Request, deadline: Deadline) -> Plan:
    """Like the scene's `plan`, but a start in a keepout is led out if the settings allow it."""
    try:
        return scene.plan(request, deadline)
    except PlanningError as error:
        may_escape = request.config.keepout_escape and scene.map.site.kept_out is not None
        if not (may_escape and error.code == ErrorCode.START_OCCUPIED):
            raise
        if plan := _escaping_plan(scene, request, deadline):
            return plan
        raise


def _escaping_plan(scene: PlanningScene, request: Request, deadline: Deadline) -> Plan | None:
    """Return a plan by the nearest exit that leads on to the goal. None if there is no way out.

    Raises:
        PlanningError: The robot can get out, but not to its goal.
    """
    free = scene.without_keepouts(request.config)
    refusals: list[PlanningError] = []
    for place in _exits(scene, free, request, deadline):
        try:
            way_out = free.plan(request._replace(goal=place, tolerance=0.0), deadline)
        except PlanningError:
            deadline.check()
            continue
        path = path_in_cells(scene.space.grid, way_out.poses, deadline)
        clear = (n for n in range(1, len(path)) if scene.backend.is_clear(path[[n, n]]))
        # The pose after the first that is clear has room to turn in.
        last = min(next(clear, len(path)) + 1, len(path) - 1)
        try:
            rest = scene.plan(request._replace(start=tuple(way_out.poses[last].tolist())), deadline)
        except PlanningError as error:
            if error.code not in _ANOTHER_EXIT_MAY_DO:
                raise
            refusals.append(error)
        else:
            return _joined(way_out, last, rest)
    if refusals:
        raise refusals[0]
    return None


def _exits(
    scene: PlanningScene, free: PlanningScene, request: Request, deadline: Deadline
) -> Iterator[MapPoint]:
    """Yield places just outside the keepouts at any yaw, nearest first and well apart."""
    space = free.space
    start = space.grid.to_cells(*request.start[:2])
    link = next(departures(space, start, deadline), None)
    if link is None:
        return
    rim = _rim(scene, free, request.config, deadline)
    is_promising = _is_in_the_goals_region(scene, rim, request, deadline)
    targets = Targets(space.field, rim, diagonal=request.config.connectivity == 8)
    in_reach = [number for number, _ in Sweep(targets).nearest_first(link.cell, deadline)]
    tried: list[tuple[float, float]] = []
    # Where none is promising, the others at least show what stops the robot once it is out.
    for number in [n for n in in_reach if is_promising[n]] or in_reach:
        point = centre(rim[number].tolist())
        if all(math.dist(point, other) > space.body.circumscribed_radius + 1 for other in tried):
            tried.append(point)
            yield space.grid.to_metres(*point)
        if len(tried) == _MOST_EXITS:
            return


def _rim(
    scene: PlanningScene, free: PlanningScene, config: PlannerConfig, deadline: Deadline
) -> NDArray[np.int64]:
    """Return the (x, y) of the free cells where the robot's bounding circle has just got out."""
    grid = scene.space.grid
    radius = scene.space.body.circumscribed_radius
    kept_out = scene.map.site.kept_out
    assert kept_out is not None
    # With a margin, the map's own edge keeps nothing out.
    margin = math.ceil(radius) + 2
    keepouts = GridMap(np.pad(kept_out, margin) * np.int8(OCCUPIED), grid.resolution)
    circle = PlannerConfig(robot_radius=radius * grid.resolution, cost_weight=0, inflation_radius=0)
    around = PlanningScene(WorkingMap(keepouts, Rules(), OCCUPIED), circle).space.field
    near = slice(margin - 1, 1 - margin)
    is_in = around.whole(deadline)[near, near] == np.inf
    is_beside = is_in[:-2, 1:-1] | is_in[2:, 1:-1] | is_in[1:-1, :-2] | is_in[1:-1, 2:]
    is_rim = is_beside & ~is_in[1:-1, 1:-1] & (free.space.field.whole(deadline) < np.inf)
    return np.argwhere(is_rim)[:, ::-1]


def _is_in_the_goals_region(
    scene: PlanningScene, cells: NDArray[np.int64], request: Request, deadline: Deadline
) -> NDArray[np.bool_]:
    grid = scene.space.grid
    x, y = grid.to_cells(*request.goal[:2])
    regions = scene.backend.search.prepared.regions(deadline)
    region = regions[int(y), int(x)] if grid.contains((x, y)) else 0
    return np.equal(regions[cells[:, 1], cells[:, 0]], region or -1)


def _joined(way_out: Plan, last: int, rest: Plan) -> Plan:
    poses = np.concatenate([way_out.poses[:last], rest.poses])
    driven = way_out.poses[: last + 1]
    share = length_of(driven) / max(way_out.length, 1e-9)
    way_out = replace(way_out, poses=driven, clear_from=min(way_out.clear_from, last))
    return replace(
        rest,
        poses=poses,
        length=length_of(poses),
        cost=share * way_out.cost + rest.cost,
        expanded=way_out.expanded + rest.expanded,
        escaped=True,
        request=rest.request._replace(start=way_out.request.start),
        clear_from=last + rest.clear_from,
        way_out=way_out,
    )
