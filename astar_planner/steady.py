"""Keeping to an earlier path, so that a robot does not dither between two good ones."""

import math
from dataclasses import replace

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.grid import Floats
from astar_planner.plan import End, Plan
from astar_planner.refine.path import with_lead_in
from astar_planner.refine.poses import in_cells, placed_poses, poses_along
from astar_planner.refine.terrain import on_terrain, polyline_cost
from astar_planner.world import World

KEPT_WITHIN = 1.05
_REJOIN_METRES = (0.4, 1.0, 2.0, 0.0)
"""How far along the old path to try rejoining it, past the pose nearest to the robot."""
_NOWHERE_TO_GO = 1e-4


def kept_or_fresh(world: World, old: Plan, fresh: Plan) -> Plan:
    """Return the rest of `old` from the start of `fresh`, unless it is blocked or clearly worse."""
    config, grid = fresh.request.config, world.space.grid
    same_end = math.dist(old.poses[-1, :2], fresh.poses[-1, :2]) <= grid.resolution
    as_near = same_end and old.goal_offset <= fresh.goal_offset * KEPT_WITHIN
    if fresh.clear_from or fresh.escaped or not as_near or old.request.config != config:
        return fresh
    path, best = in_cells(grid, old.poses), in_cells(grid, fresh.poses)
    start, least = tuple(best[0].tolist()), _cost(world, best)
    if least < _NOWHERE_TO_GO:
        return fresh
    turning = world.space.body.outer * (1 - np.cos(path[:, 2] - start[2])) * config.heading_matters
    ahead = path[(np.hypot(*(path[:, :2] - start[:2]).T) + turning).argmin() :]
    along = np.cumsum(np.hypot(*np.diff(ahead[:, :2], axis=0, prepend=ahead[:1, :2]).T))
    for metres in _REJOIN_METRES if config.connectivity == 8 else (grid.resolution,):
        rest = ahead[min(np.searchsorted(along, metres / grid.resolution), len(ahead) - 1) :]
        kept = _joined(world, config, start, rest)
        if kept is None or len(kept) < 2 or not world.is_clear(kept):
            continue
        if (ratio := _cost(world, kept) / least) <= KEPT_WITHIN:
            goal = (*old.poses[-1, :2].tolist(), *fresh.request.goal[2:])
            to_poses = placed_poses if world.pilot else poses_along
            poses, length = to_poses(grid, kept, fresh.request.start, goal)
            ratio, offset = max(ratio, 1.0), math.dist(goal[:2], fresh.request.goal[:2])
            cost, bound = fresh.cost * ratio, fresh.bound * ratio
            return replace(
                fresh, poses=poses, length=length, goal_offset=offset, cost=cost, bound=bound
            )
    return fresh


def _joined(world: World, config: PlannerConfig, start: End, rest: Floats) -> Floats | None:
    """Return poses from `start` to the first of `rest`, then `rest`."""
    if world.pilot:
        return world.pilot.join((start[0], start[1], start[2]), rest, config)
    if len(rest) > 1 and (rest[0, :2] - start[:2]) @ (rest[1, :2] - rest[0, :2]) < 0:
        return None  # it would have to double back
    spacing = config.path_spacing / world.space.grid.resolution
    return with_lead_in(start[:2], np.ascontiguousarray(rest[:, :2]), spacing)


def _cost(world: World, path: Floats) -> float:
    return on_terrain(world.space, lambda terrain: polyline_cost(terrain, path))
