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
from astar_planner.planner import Planner
from astar_planner.service.interface import FramedPose, Frames, PathCheck


def invalid_poses(
    check: PathCheck,
    planner: Planner,
    frames: Frames,
    map_frame: str,
    cancelled: Callable[[], bool],
) -> list[int]:
    """Return the indices of the poses ahead of the robot that it cannot reach from the one before.

    Raises:
        PlanningError, InvalidInputError: The path cannot be judged.
    """
    if not len(check.poses) or not np.isfinite(check.poses).all():
        raise InvalidInputError("the path must have poses, and all of them finite")
    poses = _in_map_frame(check, frames, map_frame)
    first = 0
    with suppress(PlanningError):  # with no robot, all of the path counts
        first = int(distances_to(poses, frames.robot_pose(map_frame)).argmin())
    ahead = poses[first:]
    ahead = ahead[: np.searchsorted(distances_along(ahead), check.lookahead) + 1]
    limit = 1 if check.stops_at_first else None
    config = _config_for(check, planner.config)
    indices = set(planner.blocked_poses(ahead, config=config, limit=limit, cancelled=cancelled))
    if check.too_dear is not None:
        indices.update(_on_cells_from(check.too_dear, planner.grid, ahead))
    return [first + index for index in sorted(indices)[:limit]]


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
