"""From points in cell coordinates to poses in the map frame."""

import numpy as np

from astar_planner.geometry import distances_along
from astar_planner.grid import Floats, GridMap

_STANDING_STILL = 1e-7, 1e-7, 1e-5


def poses_along(
    grid: GridMap, points: Floats, start: tuple[float, ...], goal: tuple[float, ...]
) -> tuple[Floats, float]:
    """Return (N, 3) poses, each facing the next, and their length in metres.

    The first and last take the exact values of `start` and `goal`, each (x, y) or (x, y, yaw).
    """
    poses = np.empty((len(points), 3))
    x, y, yaw = poses.T
    x[:], y[:] = grid.to_metres(points[:, 0], points[:, 1])
    poses[0, :2], poses[-1, :2] = start[:2], goal[:2]
    dx, dy = x[1:] - x[:-1], y[1:] - y[:-1]
    length = float(np.sqrt(dx * dx + dy * dy).sum())
    yaw[:-1] = np.arctan2(dy, dx) if length else (*start[2:], *goal[2:], 0.0)[0]
    yaw[-1] = yaw[-2]
    poses[0, : len(start)], poses[-1, : len(goal)] = start, goal
    return poses, length


def placed_poses(
    grid: GridMap, cell_poses: Floats, start: tuple[float, ...], goal: tuple[float, ...]
) -> tuple[Floats, float]:
    """Like `poses_along`, for (N, 3) poses that have yaws of their own."""
    # Rounding leaves motions of next to nothing, which would repeat a pose.
    moves_on = (abs(np.diff(cell_poses, axis=0)) > _STANDING_STILL).any(axis=1)
    cell_poses = cell_poses[np.append(True, moves_on)] if moves_on.any() else cell_poses[[0, -1]]
    poses, _ = poses_along(grid, cell_poses, start, goal)
    yaws = cell_poses[:, 2] + grid.origin[2]
    poses[:, 2] = np.arctan2(np.sin(yaws), np.cos(yaws))
    for index, end in ((0, start), (-1, goal)):
        # A turn on the spot at an end must not drift off it by rounding.
        poses[abs(cell_poses[:, :2] - cell_poses[index, :2]).max(axis=1) < 1e-7, :2] = end[:2]
    poses[0, : len(start)], poses[-1, : len(goal)] = start, goal
    return poses, float(distances_along(poses)[-1])


def in_cells(grid: GridMap, poses: Floats) -> Floats:
    """Return (N, 3) poses of the map frame in cell coordinates, with yaws that never jump."""
    x, y = grid.to_cells(poses[:, 0], poses[:, 1])
    return np.column_stack([x, y, np.unwrap(poses[:, 2]) - grid.origin[2]])
