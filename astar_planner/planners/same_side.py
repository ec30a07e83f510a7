"""A new path on the same side of each obstacle as an old one, which is now blocked or dear.

On a costmap, a path hugs the edge of the inflation, so one more row of cells makes it much dearer.
Its side of the obstacle may still be as good as the other. That is kept by planning through a pose
of the old path, wherever the new one has left it.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from astar_planner.cell_config import CellConfig
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import length_of
from astar_planner.core.units import Floats, MapEnd
from astar_planner.errors import PlanningError
from astar_planner.plan import Plan, Waypoint
from astar_planner.planners.frames import path_in_cells
from astar_planner.planners.scene import PlanningScene
from astar_planner.planners.waypoints import plan_through

_MOST_ANCHORS = 3
_SAMPLES = 200
_POSES_EITHER_SIDE = 10
_SHIFTS_IN_CELLS = 0, 1, -1, 2, -2, 3, -3
_LEAST_PARTING_IN_CELLS = 6


def same_side_plans(
    scene: PlanningScene, old: Plan, ahead: Floats, fresh: Plan, deadline: Deadline
) -> Iterator[Plan]:
    """Yield plans that follow an old one ever more closely.

    Args:
        old: It has the new request, and waypoints that are counted along `ahead`.
        ahead: What is left of its path, in cells.
        fresh: The best plan.
    """
    request = old.request
    grid = scene.space.grid
    config = scene.in_cells(request.config)
    stops = list(old.waypoints)
    path = path_in_cells(grid, fresh.poses, deadline)

    def plan_leg(start: MapEnd, goal: MapEnd) -> Plan:
        return scene.plan(request._replace(start=start, goal=goal), deadline)

    for _ in range(_MOST_ANCHORS):
        index = _widest_parting(ahead, path, 2 * scene.space.body.inscribed_radius)
        anchor = None if index is None else _anchor(scene, ahead, index, config, deadline)
        if index is None or anchor is None:
            return
        stops = sorted([*stops, Waypoint(anchor, index)], key=lambda stop: stop.pose)
        try:
            plan = plan_through(plan_leg, request.start, [*(s.goal for s in stops), request.goal])
        except PlanningError:
            deadline.check()
            return
        path = path_in_cells(grid, plan.poses, deadline)
        pairs = zip(stops, plan.waypoints, strict=True)
        yield replace(
            plan,
            goal_offset=math.dist(plan.poses[-1, :2], request.goal[:2]),
            waypoints=tuple(reached for stop, reached in pairs if stop in old.waypoints),
        )


def _widest_parting(old: Floats, new: Floats, width: float) -> int | None:
    """Return the old pose that is farthest from the new path, if a robot would fit between them."""
    old_indices, new_indices = (
        np.linspace(0, len(path) - 1, _SAMPLES).astype(int) for path in (old, new)
    )
    offsets = old[old_indices, None, :2] - new[new_indices, :2]
    gaps = np.hypot(offsets[..., 0], offsets[..., 1]).min(axis=1)
    widest = int(gaps.argmax())
    least = max(width, _LEAST_PARTING_IN_CELLS) + length_of(new) / _SAMPLES
    is_an_end = widest in (0, _SAMPLES - 1)
    return None if is_an_end or gaps[widest] < least else int(old_indices[widest])


def _anchor(
    scene: PlanningScene, path: Floats, index: int, config: CellConfig, deadline: Deadline
) -> MapEnd | None:
    """Return a path's pose in the map frame, moved a little aside to where travel is cheapest."""
    around = path[max(index - _POSES_EITHER_SIDE, 0) : index + _POSES_EITHER_SIDE + 1]
    yaw = path[index, 2]
    left = np.array([-math.sin(yaw), math.cos(yaw), 0])
    costs = {
        shift: scene.backend.cost_of(around + shift * left, config, deadline)
        for shift in _SHIFTS_IN_CELLS
        if scene.backend.is_clear(around + shift * left)
    }
    if not costs:
        return None
    grid = scene.space.grid
    x, y, _ = (path[index] + min(costs, key=lambda shift: round(costs[shift], 6)) * left).tolist()
    place = grid.to_metres(x, y)
    return (*place, float(yaw + grid.origin[2])) if config.settings.heading_matters else place
