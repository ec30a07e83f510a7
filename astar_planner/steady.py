"""Keeping to an earlier path, so that a robot does not dither between two good ones."""

import math
from dataclasses import replace

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.cspace.body_check import sweep_is_clear
from astar_planner.cspace.obstacles import polyline_is_clear
from astar_planner.grid import Floats
from astar_planner.plan import End, Plan
from astar_planner.refine.manoeuvres import best_way
from astar_planner.refine.path import with_lead_in
from astar_planner.refine.poses import in_cells, placed_poses, poses_along
from astar_planner.refine.terrain import on_terrain, polyline_cost
from astar_planner.robot.motion import sample
from astar_planner.world import World

KEPT_WITHIN = 1.05
_REJOIN_METRES = (0.4, 1.0, 2.0, 0.0)
"""How far along the old path to try rejoining it, past the pose nearest to the robot."""
# In cells: what a path that only just cleared may lose on its way to metres and back.
_ROUNDING = 1e-6


def kept_or_fresh(world: World, old: Plan, fresh: Plan) -> Plan:
    """Return the rest of `old` from the start of `fresh`, unless it is blocked or clearly worse."""
    config, grid = fresh.request.config, world.space.grid
    same_end = math.dist(old.poses[-1, :2], fresh.poses[-1, :2]) <= grid.resolution
    if fresh.escaped or not fresh.length or not same_end or old.request.config != config:
        return fresh
    path, best = in_cells(grid, old.poses), in_cells(grid, fresh.poses)
    start, least = tuple(best[0].tolist()), _cost(world, best)
    turning = world.space.body.outer * (1 - np.cos(path[:, 2] - start[2])) * config.heading_matters
    ahead = path[(np.hypot(*(path[:, :2] - start[:2]).T) + turning).argmin() :]
    along = np.cumsum(np.hypot(*np.diff(ahead[:, :2], axis=0, prepend=ahead[:1, :2]).T))
    for metres in _REJOIN_METRES if config.connectivity == 8 else (grid.resolution,):
        rest = ahead[min(np.searchsorted(along, metres / grid.resolution), len(ahead) - 1) :]
        kept = _joined(world, config, start, rest)
        if kept is None or not _is_clear(world, config, kept):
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


def is_blocked(world: World, plan: Plan) -> bool:
    """Whether an obstacle is on a plan's way, once it has left any overlap at its start."""
    path, config = in_cells(world.space.grid, plan.poses), plan.request.config
    near_start = np.hypot(*(path[:, :2] - path[0, :2]).T) <= 2 * world.space.body.outer + 1
    for first in range(len(path)):
        if not near_start[first] or _is_clear(world, config, path[[first, first]]):
            break
    return not _is_clear(world, config, path[[first, *range(first, len(path))]])


def _joined(world: World, config: PlannerConfig, start: End, rest: Floats) -> Floats | None:
    """Return poses from `start` to the first of `rest`, then `rest`."""
    if world.pilot is None:
        spacing = config.path_spacing / world.space.grid.resolution
        return with_lead_in(start[:2], np.ascontiguousarray(rest[:, :2]), spacing)
    driver, ends = (
        world.pilot.driver(config),
        ((start[0], start[1], start[2]), tuple(rest[0].tolist())),
    )
    motions, cost = on_terrain(
        world.space, lambda terrain: best_way(driver, terrain, ends, (0, 0), math.inf, True)
    )
    if cost == math.inf:
        return None
    poses = np.concatenate([sample(ends[0], motions, driver.spacing, False)[:-1], rest])
    poses[:, 2] = np.unwrap(poses[:, 2])
    return poses if len(poses) > 1 else None


def _is_clear(world: World, config: PlannerConfig, path: Floats) -> bool:
    if world.pilot:
        return sweep_is_clear(world.pilot.driver(config).world, path)
    return polyline_is_clear(world.space.obstacles, path, world.space.radius - _ROUNDING)


def _cost(world: World, path: Floats) -> float:
    return on_terrain(world.space, lambda terrain: polyline_cost(terrain, path))
