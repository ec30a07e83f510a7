"""Whether the robot can still drive the rest of a path, as Nav2's `is_path_valid` asks."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.core.geometry import distances_along, distances_to
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Floats
from astar_planner.errors import InvalidInputError, PlanningError
from astar_planner.plan import Plan
from astar_planner.planner import Planner
from astar_planner.service.interface import FramedPose, Frames, PathCheck

# In metres and radians: what a pose may change by on its way through messages.
_SAME_POSE = 1e-6


def poses_ahead(check: PathCheck, frames: Frames, map_frame: str) -> tuple[int, Floats]:
    """Return the index of the pose nearest to the robot, and those from it on, in the map frame.

    Raises:
        PlanningError, InvalidInputError: The path cannot be judged.
    """
    if not len(check.poses) or not np.isfinite(check.poses).all():
        raise InvalidInputError("the path must have poses, and all of them finite")
    poses = _in_map_frame(check, frames, map_frame)
    first = 0
    with suppress(PlanningError):  # with no robot, all of the path counts
        first = int(distances_to(poses, frames.robot_pose(map_frame)).argmin())
    return first, poses[first:]


def invalid_poses(
    check: PathCheck,
    ahead: Floats,
    planner: Planner,
    own_plans: list[Plan],
    cancelled: Callable[[], bool],
) -> list[int]:
    """Return the indices of the poses `ahead` that the robot cannot reach from the one before.

    Poses that lead out of an awkward start, in one of `own_plans`, are judged as they were planned.
    """
    config = _config_for(check, planner.config)
    ways_out = (plan for plan in own_plans if plan.clear_from and plan.request.config == config)
    excused = max((_steps_on_the_way_out(ahead, plan, planner) for plan in ways_out), default=0)
    ahead = ahead[: np.searchsorted(distances_along(ahead), check.lookahead) + 1]
    limit = 1 if check.stops_at_first else None
    indices: set[int] = set()
    if len(rest := ahead[excused:]):
        blocked = planner.blocked_poses(rest, config=config, limit=limit, cancelled=cancelled)
        indices.update(excused + index for index in blocked)
    if check.too_dear is not None:
        indices.update(_on_cells_from(check.too_dear, planner.grid, ahead))
    return sorted(indices)[:limit]


def _steps_on_the_way_out(ahead: Floats, plan: Plan, planner: Planner) -> int:
    """Return how many first steps are the rest of a plan's way out, if that is still open."""
    way_out = plan.poses[: plan.clear_from + 1]
    for passed in range(plan.clear_from):
        rest = way_out[passed : passed + len(ahead)]
        dx, dy, turn = (ahead[: len(rest)] - rest).T
        if (np.hypot(dx, dy) + abs(np.sin(turn / 2))).max() < _SAME_POSE:
            is_open = not planner.is_blocked(replace(plan, poses=way_out, waypoints=()))
            return plan.clear_from - passed if is_open else 0
    return 0


def _in_map_frame(check: PathCheck, frames: Frames, map_frame: str) -> Floats:
    origin = FramedPose((0.0, 0.0, 0.0), check.frame or map_frame)
    x, y, yaw = frames.transform_pose("path", origin, map_frame)
    cosine = math.cos(yaw)
    sine = math.sin(yaw)
    turn = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    moved: Floats = check.poses @ turn + (x, y, yaw)
    return moved


def _config_for(check: PathCheck, config: PlannerConfig) -> PlannerConfig:
    if check.footprint:
        config = replace(config, footprint=check.footprint, footprint_padding=0)
    return replace(config, allow_unknown=False) if check.unknown_blocks else config


def _on_cells_from(least: int, grid: GridMap, poses: Floats) -> list[int]:
    """Return the indices of the poses whose own cell has at least some value."""
    rows, columns = grid.occupancy.shape
    x, y = grid.to_cells(poses[:, 0], poses[:, 1])
    cells = np.clip(y, 0, rows - 1).astype(int), np.clip(x, 0, columns - 1).astype(int)
    return [int(index) for index in np.flatnonzero(grid.occupancy[cells] >= least)]
