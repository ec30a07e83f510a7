"""Keeping to an earlier path, so that a robot does not dither between two good ones."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.deadline import Deadline
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.geometry import distances_along
from astar_planner.grid import Floats
from astar_planner.plan import End, Plan
from astar_planner.refine.poses import in_cells
from astar_planner.refine.terrain import on_terrain, polyline_cost
from astar_planner.trips.world import World
from astar_planner.watch import watching

KEPT_WITHIN = 1.05
_REJOIN_METRES = (0.4, 1.0, 2.0, 0.0)
"""How far along the old path to try rejoining it, past the pose nearest to the robot."""
_MOST_POSES_TO_SKIP = 10_000
_NOWHERE_TO_GO = 1e-4
# In cells: the longest link to a 4-connected path that may leave the axes.
_LONGEST_SLANT = 3.0


def kept_or_fresh(world: World, old: Plan, fresh: Plan, deadline: Deadline) -> Plan:
    """Return the rest of `old` from the start of `fresh`, unless it is blocked or clearly worse.

    If there is no time to find that out, `fresh` will do.
    """
    try:
        with watching(deadline, world.space.watch):
            return _kept_or_fresh(world, old, fresh, deadline)
    except PlanningError as error:
        if error.code != ErrorCode.TIMEOUT:
            raise
    return fresh


def _kept_or_fresh(world: World, old: Plan, fresh: Plan, deadline: Deadline) -> Plan:
    request, grid = fresh.request, world.space.grid
    same_end = math.dist(old.poses[-1, :2], fresh.poses[-1, :2]) <= grid.resolution
    as_near = same_end and old.goal_offset <= fresh.goal_offset * KEPT_WITHIN
    if fresh.clear_from or fresh.escaped or not as_near or old.request.config != request.config:
        return fresh
    best = in_cells(grid, fresh.poses, deadline)
    if (least := _cost(world, best, deadline)) < _NOWHERE_TO_GO:
        return fresh
    start = tuple(best[0].tolist())
    for kept in _rejoinings(
        world, start, in_cells(grid, old.poses, deadline), request.config, deadline
    ):
        if (ratio := max(_cost(world, kept, deadline) / least, 1.0)) <= KEPT_WITHIN:
            goal = (*old.poses[-1, :2].tolist(), *request.goal[2:])
            poses, length = world.pilot.in_map_frame(kept, request.start, goal, deadline)
            return replace(
                fresh,
                poses=poses,
                length=length,
                goal_offset=math.dist(goal[:2], request.goal[:2]),
                cost=fresh.cost * ratio,
                bound=fresh.bound * ratio,
            )
    return fresh


def _rejoinings(
    world: World, start: End, path: Floats, config: PlannerConfig, deadline: Deadline
) -> Iterator[Floats]:
    """Yield clear paths that lead from `start` onto `path` and follow it, in cell coordinates."""
    resolution = world.space.grid.resolution
    lever = world.space.body.outer if config.heading_matters else 0.0
    gaps = np.empty(len(path))
    for part in deadline.slices(len(path)):
        gaps[part] = np.hypot(*(path[part, :2] - start[:2]).T)
        gaps[part] += lever * (1 - np.cos(path[part, 2] - start[2]))
    ahead = path[gaps.argmin() :]
    along = distances_along(ahead[:_MOST_POSES_TO_SKIP])
    for metres in _REJOIN_METRES if config.connectivity == 8 else (resolution,):
        rest = ahead[min(np.searchsorted(along, metres / resolution), len(along) - 1) :]
        gaps = abs(rest[0, :2] - start[:2])
        if config.connectivity == 4 and gaps.min() > 1e-6 and np.hypot(*gaps) > _LONGEST_SLANT:
            continue
        deadline.check()
        kept = world.pilot.join(start, rest, config, deadline)
        if kept is not None and len(kept) > 1 and world.pilot.is_clear(kept):
            yield kept


def _cost(world: World, path: Floats, deadline: Deadline) -> float:
    return on_terrain(world.space, lambda terrain: polyline_cost(terrain, path), deadline)
