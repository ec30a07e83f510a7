"""Keeping to an earlier path, so that a robot does not dither between two good ones."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from astar_planner.cell_config import CellConfig
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import distances_along, pose_of
from astar_planner.core.units import Floats, Pose
from astar_planner.core.watch import watching
from astar_planner.costmap.terrain import on_terrain, polyline_cost
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import Plan
from astar_planner.planners.frames import path_in_cells, path_in_metres
from astar_planner.planners.scene import PlanningScene

KEPT_WITHIN = 1.05
_MOST_POSES_TO_SKIP = 10_000
_NOWHERE_TO_GO = 1e-4
# In cells: the longest link to a 4-connected path that may leave the axes.
_LONGEST_SLANT = 3.0


def kept_or_fresh(scene: PlanningScene, old: Plan, fresh: Plan, deadline: Deadline) -> Plan:
    """Return the rest of `old` from the start of `fresh`, unless it is blocked or clearly worse.

    If there is no time to find that out, `fresh` will do.
    """
    try:
        with watching(deadline, scene.space.watch):
            return _kept(scene, old, fresh, deadline) or fresh
    except PlanningError as error:
        if error.code != ErrorCode.TIMEOUT:
            raise
    return fresh


def _kept(scene: PlanningScene, old: Plan, fresh: Plan, deadline: Deadline) -> Plan | None:
    request = fresh.request
    grid = scene.space.grid
    if fresh.clear_from or fresh.escaped or old.request.config != request.config:
        return None
    old_path = path_in_cells(grid, old.poses, deadline)
    best = path_in_cells(grid, fresh.poses, deadline)
    has_the_same_end = math.dist(old_path[-1, :2], best[-1, :2]) <= 1
    if not has_the_same_end or old.goal_offset > fresh.goal_offset * KEPT_WITHIN:
        return None
    least = _cost(scene, best, deadline)
    if least < _NOWHERE_TO_GO:
        return None
    config = scene.in_cells(request.config)
    for kept in _rejoinings(scene, pose_of(best[0]), old_path, config, deadline):
        ratio = max(_cost(scene, kept, deadline) / least, 1.0)
        if ratio <= KEPT_WITHIN:
            goal = (*old.poses[-1, :2].tolist(), *request.goal[2:])
            poses, length = path_in_metres(grid, kept, request.start, goal, deadline)
            return replace(
                fresh,
                poses=poses,
                length=length,
                goal_offset=math.dist(goal[:2], request.goal[:2]),
                cost=fresh.cost * ratio,
                bound=fresh.bound * ratio,
            )
    return None


def _rejoinings(
    scene: PlanningScene, start: Pose, path: Floats, config: CellConfig, deadline: Deadline
) -> Iterator[Floats]:
    """Yield clear paths that lead from `start` onto `path` and follow it, in cell coordinates."""
    along_axes = config.settings.connectivity == 4
    lever = scene.space.body.circumscribed_radius if config.settings.heading_matters else 0.0
    ahead = path[_nearest_pose(path, start, lever, deadline) :]
    along = distances_along(ahead[:_MOST_POSES_TO_SKIP])
    for distance in (1.0,) if along_axes else config.rejoin_distances:
        deadline.check()
        rest = ahead[min(np.searchsorted(along, distance), len(along) - 1) :]
        gaps = abs(rest[0, :2] - start[:2])
        if along_axes and gaps.min() > 1e-6 and np.hypot(*gaps) > _LONGEST_SLANT:
            continue
        kept = scene.backend.rejoin(start, rest, config, deadline)
        if kept is not None and len(kept) > 1 and scene.backend.is_clear(kept):
            yield kept


def _nearest_pose(path: Floats, pose: Pose, lever: float, deadline: Deadline) -> int:
    """Return an index into `path`. A turn counts by what it does to the end of a `lever`."""
    gaps = np.empty(len(path))
    for part in deadline.slices(len(path)):
        gaps[part] = np.hypot(*(path[part, :2] - pose[:2]).T)
        gaps[part] += lever * (1 - np.cos(path[part, 2] - pose[2]))
    return int(gaps.argmin())


def _cost(scene: PlanningScene, path: Floats, deadline: Deadline) -> float:
    return on_terrain(scene.space, lambda terrain: polyline_cost(terrain, path), deadline)
