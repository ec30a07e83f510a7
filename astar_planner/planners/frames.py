"""The border between the map frame and cell coordinates, for requests and paths."""

import math

import numpy as np

from astar_planner.core.deadline import NEVER, Deadline
from astar_planner.core.geometry import length_of
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Endpoint, Floats, MapEnd


def endpoint_in_cells(grid: GridMap, end: MapEnd) -> Endpoint:
    """Return a start or a goal, which may be off the map."""
    x, y, *yaw = end
    turned = math.remainder(yaw[0] - grid.origin[2], math.tau) if yaw else None
    return Endpoint(grid.to_cells(x, y), turned)


def path_in_cells(grid: GridMap, poses: Floats, deadline: Deadline = NEVER) -> Floats:
    """Return (N, 3) poses of the map frame in cell coordinates, with yaws that never jump."""
    path = np.empty((len(poses), 3))
    for part in deadline.slices(len(poses)):
        path[part, 0], path[part, 1] = grid.to_cells(poses[part, 0], poses[part, 1])
        path[part, 2] = poses[part, 2] - grid.origin[2]
        with_the_last = path[max(part.start - 1, 0) : part.stop, 2]
        with_the_last[:] = np.unwrap(with_the_last)
    return path


def path_in_metres(
    grid: GridMap, path: Floats, start: MapEnd, goal: MapEnd, deadline: Deadline
) -> tuple[Floats, float]:
    """Return (N, 3) poses in the map frame, and their length in metres.

    The first and the last take the exact values of `start` and `goal`.
    """
    poses = np.empty((len(path), 3))
    for part in deadline.slices(len(path)):
        poses[part, 0], poses[part, 1] = grid.to_metres(path[part, 0], path[part, 1])
        yaws = path[part, 2] + grid.origin[2]
        poses[part, 2] = yaws - math.tau * np.rint(yaws / math.tau)
    _pin(poses, path, start)
    _pin(poses[::-1], path[::-1], goal)
    poses[0, : len(start)] = start
    return poses, length_of(poses)


def _pin(poses: Floats, path: Floats, end: MapEnd) -> None:
    """Make the first pose exact. A turn on the spot there must not drift off it by rounding."""
    place = path[0, :2].tolist()
    for index in range(1, len(path)):
        if math.dist(path[index, :2].tolist(), place) >= 1e-7:
            break
        poses[index, :2] = end[:2]
    poses[0, : len(end)] = end
