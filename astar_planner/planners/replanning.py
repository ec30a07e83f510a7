"""Keeping to an earlier path, so that a robot does not dither between two good ones."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from astar_planner.cell_config import CellConfig
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import distances_along, distances_to
from astar_planner.core.units import Endpoint, Floats, MapEnd
from astar_planner.core.watch import watching
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import Plan, Request, Waypoint
from astar_planner.planners.frames import endpoint_in_cells, path_in_cells, path_in_metres
from astar_planner.planners.same_side import same_side_plans
from astar_planner.planners.scene import PlanningScene

KEPT_WITHIN = 1.05
_SHARE_FOR_THE_SAME_SIDE = 0.25
_MOST_POSES_TO_SKIP = 10_000
_NOWHERE_TO_GO = 1e-4
# In cells: the longest link to a 4-connected path that may leave the axes.
_LONGEST_SLANT = 3.0
_THE_OLD_PATH_WILL_DO = ErrorCode.NO_VALID_PATH, ErrorCode.TIMEOUT, ErrorCode.MEMORY_LIMIT


def replan(
    scene: PlanningScene,
    old: Plan,
    request: Request,
    plan_afresh: Callable[[Sequence[MapEnd]], Plan],
    deadline: Deadline,
) -> Plan:
    """Return the rest of `old` from the request's start, unless it is blocked or clearly worse.

    If it is, a new path keeps to its side of each obstacle, unless that too is clearly worse.
    `plan_afresh` is given the waypoints that are not yet passed, and then the goal.
    """
    start = endpoint_in_cells(scene.space.grid, request.start)
    config = scene.in_cells(request.config)
    path = path_in_cells(scene.space.grid, old.poses, deadline)
    passed = _progress(scene, path, start, config, old.waypoints, deadline)
    waypoints = [waypoint for waypoint in old.waypoints if waypoint.pose > passed]
    options: list[Plan] = []
    rest = [Waypoint(goal, index - passed) for goal, index in waypoints]
    ahead = replace(old, request=request, waypoints=tuple(rest))
    is_same_robot = old.request.config == request.config
    if is_same_robot and scene.space.grid.contains(start.point):
        options = _in_time(
            scene, _rejoinings(scene, ahead, path[passed:], start, deadline), deadline
        )
    try:
        fresh = plan_afresh([*(waypoint.goal for waypoint in waypoints), request.goal])
    except PlanningError as error:
        if error.code not in _THE_OLD_PATH_WILL_DO or not options:
            raise
        return options[0]
    if fresh.clear_from or fresh.escaped or not is_same_robot:
        return fresh
    if as_good := _in_time(scene, _as_good_as(scene, fresh, options, deadline), deadline):
        return as_good[0]
    if request.config.connectivity == 4:
        return fresh
    deadline = deadline.share(_SHARE_FOR_THE_SAME_SIDE)
    plans = same_side_plans(scene, ahead, path[passed:], fresh, deadline)
    same_side = _in_time(scene, _hardly_worse(scene, fresh, fresh.cost, plans), deadline)
    return same_side[-1] if same_side else fresh


def _in_time(scene: PlanningScene, plans: Iterator[Plan], deadline: Deadline) -> list[Plan]:
    try:
        with watching(deadline, scene.space.watch):
            return list(plans)
    except PlanningError as error:
        if error.code != ErrorCode.TIMEOUT:
            raise
    return []


def _progress(
    scene: PlanningScene,
    path: Floats,
    robot: Endpoint,
    config: CellConfig,
    waypoints: Sequence[Waypoint],
    deadline: Deadline,
) -> int:
    """Return the index of the pose that the robot has come to."""
    # A turn counts by what it does to the end of a lever.
    has_a_side = config.settings.heading_matters or waypoints
    lever = scene.space.body.circumscribed_radius if has_a_side and robot.yaw is not None else 0.0
    gaps = np.empty(len(path))
    for part in deadline.slices(len(path)):
        gaps[part] = distances_to(path[part], robot.point)
        gaps[part] += lever * (1 - np.cos(path[part, 2] - (robot.yaw or 0.0)))
    nearest = int(gaps.argmin())
    # Where the path comes by twice, the robot is taken to be on the earlier leg.
    for _, end in waypoints:
        first = int(gaps[: end + 1].argmin())
        if first < end and gaps[first] <= gaps[nearest] + config.proximity_band:
            return first
    return nearest


def _rejoinings(
    scene: PlanningScene, old: Plan, ahead: Floats, start: Endpoint, deadline: Deadline
) -> Iterator[Plan]:
    """Yield clear plans that lead from `start` onto the rest of a path, and then follow it."""
    request = old.request
    config = scene.in_cells(request.config)
    along_axes = request.config.connectivity == 4
    pose = (*start.point, float(ahead[0, 2]) if start.yaw is None else start.yaw)
    latest = min([_MOST_POSES_TO_SKIP, *(waypoint.pose for waypoint in old.waypoints)])
    along = distances_along(ahead[: latest + 1])
    distances = (1.0,) if along_axes else config.rejoin_distances
    for index in dict.fromkeys(np.minimum(np.searchsorted(along, distances), len(along) - 1)):
        deadline.check()
        rest = ahead[index:]
        gaps = abs(rest[0, :2] - start.point)
        if along_axes and gaps.min() > 1e-6 and np.hypot(*gaps) > _LONGEST_SLANT:
            continue
        kept = scene.backend.rejoin(pose, rest, config, deadline)
        if kept is None or not scene.can_follow(kept):
            continue
        goal = tuple(old.poses[-1, : len(request.goal)].tolist())
        poses, length = path_in_metres(scene.space.grid, kept, request.start, goal, deadline)
        cost = scene.backend.cost_of(kept, config, deadline)
        shift = len(kept) - len(ahead)
        yield Plan(
            poses=poses,
            length=length,
            cost=cost,
            expanded=0,
            bound=max(cost / max(math.dist(start.point, kept[-1, :2]), _NOWHERE_TO_GO), 1.0),
            goal_offset=math.dist(goal[:2], request.goal[:2]),
            escaped=False,
            request=request,
            waypoints=tuple(Waypoint(goal, index + shift) for goal, index in old.waypoints),
        )


def _as_good_as(
    scene: PlanningScene, fresh: Plan, options: list[Plan], deadline: Deadline
) -> Iterator[Plan]:
    """Like `_hardly_worse`, for plans whose costs are those of their poses, not of a search."""
    if options:
        best = path_in_cells(scene.space.grid, fresh.poses, deadline)
        least = scene.backend.cost_of(best, scene.in_cells(fresh.request.config), deadline)
        yield from _hardly_worse(scene, fresh, least, options)


def _hardly_worse(
    scene: PlanningScene, fresh: Plan, least: float, plans: Iterable[Plan]
) -> Iterator[Plan]:
    """Yield the plans that cost hardly more than `least`, with the best's figures to match."""
    resolution = scene.space.grid.resolution
    offset = math.dist(fresh.poses[-1, :2], fresh.request.goal[:2])
    for kept in plans if least >= _NOWHERE_TO_GO else ():
        has_the_same_end = math.dist(kept.poses[-1, :2], fresh.poses[-1, :2]) <= resolution
        ratio = max(kept.cost / least, 1.0)
        if has_the_same_end and kept.goal_offset <= offset * KEPT_WITHIN and ratio <= KEPT_WITHIN:
            cost = fresh.cost * ratio
            yield replace(kept, cost=cost, bound=fresh.bound * ratio, expanded=fresh.expanded)
