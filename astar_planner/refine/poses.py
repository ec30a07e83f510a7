"""From points in cell coordinates to poses in the map frame."""

import numpy as np

from astar_planner.deadline import NEVER, Deadline
from astar_planner.grid import Floats, GridMap

_STANDING_STILL = 1e-7, 1e-7, 1e-5


def poses_along(
    grid: GridMap,
    points: Floats,
    start: tuple[float, ...],
    goal: tuple[float, ...],
    deadline: Deadline,
) -> tuple[Floats, float]:
    """Return (N, 3) poses, each facing the next, and their length in metres.

    The first and last take the exact values of `start` and `goal`, each (x, y) or (x, y, yaw).
    """
    poses = _in_metres(grid, points, start, goal, deadline)
    length = 0.0
    for part in deadline.slices(len(poses) - 1):
        dx, dy = (poses[1:][part, :2] - poses[part, :2]).T
        length += float(np.sqrt(dx * dx + dy * dy).sum())
        poses[part, 2] = np.arctan2(dy, dx)
    if not length:
        poses[:, 2] = (*start[2:], *goal[2:], 0.0)[0]
    poses[-1, 2] = poses[-2, 2]
    poses[0, : len(start)], poses[-1, : len(goal)] = start, goal
    return poses, length


def placed_poses(
    grid: GridMap,
    cell_poses: Floats,
    start: tuple[float, ...],
    goal: tuple[float, ...],
    deadline: Deadline,
) -> tuple[Floats, float]:
    """Like `poses_along`, for (N, 3) poses that have yaws of their own."""
    cell_poses = _without_repeats(cell_poses, deadline)
    poses = _in_metres(grid, cell_poses, start, goal, deadline)
    for part in deadline.slices(*poses.shape):
        yaws = cell_poses[part, 2] + grid.origin[2]
        poses[part, 2] = np.arctan2(np.sin(yaws), np.cos(yaws))
        for index, end in ((0, start), (-1, goal)):
            # A turn on the spot at an end must not drift off it by rounding.
            is_there = abs(cell_poses[part, :2] - cell_poses[index, :2]) < 1e-7
            poses[part][is_there[:, 0] & is_there[:, 1], :2] = end[:2]
    poses[0, : len(start)], poses[-1, : len(goal)] = start, goal
    parts = deadline.slices(len(poses) - 1)
    length = sum(np.hypot(*(poses[1:][part, :2] - poses[part, :2]).T).sum() for part in parts)
    return poses, float(length)


def _without_repeats(poses: Floats, deadline: Deadline) -> Floats:
    """Rounding leaves motions of next to nothing, which would repeat a pose."""
    kept = [poses[:1]]
    for part in deadline.slices(len(poses) - 1, 3):
        after = poses[1:][part]
        kept.append(after[(abs(after - poses[part]) > _STANDING_STILL).any(axis=1)])
    return np.concatenate(kept) if sum(map(len, kept)) > 1 else poses[[0, -1]]


def _in_metres(
    grid: GridMap,
    path: Floats,
    start: tuple[float, ...],
    goal: tuple[float, ...],
    deadline: Deadline,
) -> Floats:
    poses = np.empty((len(path), 3))
    for part in deadline.slices(len(path)):
        poses[part, 0], poses[part, 1] = grid.to_metres(path[part, 0], path[part, 1])
    poses[0, :2], poses[-1, :2] = start[:2], goal[:2]
    return poses


def in_cells(grid: GridMap, poses: Floats, deadline: Deadline = NEVER) -> Floats:
    """Return (N, 3) poses of the map frame in cell coordinates, with yaws that never jump."""
    path = np.empty((len(poses), 3))
    for part in deadline.slices(len(poses)):
        path[part, 0], path[part, 1] = grid.to_cells(poses[part, 0], poses[part, 1])
        path[part, 2] = poses[part, 2] - grid.origin[2]
        with_the_last = path[max(part.start - 1, 0) : part.stop, 2]
        with_the_last[:] = np.unwrap(with_the_last)
    return path
