"""What to show of a robot along a path of (N, 3) poses. Lengths are in metres."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.cell_config import in_cells
from astar_planner.config import PlannerConfig
from astar_planner.core.geometry import distances_along
from astar_planner.core.units import Floats
from astar_planner.robot.body import Body, body_of, corners_at

_CIRCLE_CORNERS = 24


def body_in_metres(config: PlannerConfig) -> Body:
    """Return the padded body, as it is on a map of 1 m cells."""
    return body_of(in_cells(config, 1.0))


def outlines(config: PlannerConfig, poses: Floats) -> Floats:
    """Return [pose, corner, axis]: the robot's outline at each pose, without its padding."""
    body = body_in_metres(config)
    if not config.footprint:
        angles = np.linspace(0, 2 * np.pi, _CIRCLE_CORNERS, endpoint=False)
        circle = config.robot_radius * np.column_stack([np.cos(angles), np.sin(angles)])
        body = body._replace(corners=circle)
    return corners_at(body, poses)


def with_spins_filled_in(poses: Floats) -> Floats:
    """Return the poses with others between them, wherever the yaw changes by much in one step."""
    path = np.column_stack([poses[:, :2], np.unwrap(poses[:, 2])])
    marks = np.append(0, np.cumsum(abs(np.diff(path[:, 2])) // 0.1 + 1))
    return np.column_stack([np.interp(np.arange(marks[-1] + 1), marks, axis) for axis in path.T])


def spread_out(poses: Floats, config: PlannerConfig) -> NDArray[np.int64]:
    """Return the indices of poses about a robot's length apart, with the ends and the cusps."""
    along = distances_along(poses)
    stretch = along // max(2 * body_in_metres(config).circumscribed_radius, along[-1] / 200, 0.2)
    firsts = np.unique(stretch, return_index=True)[1]
    return np.unique(np.concatenate([firsts, cusps(poses), [len(poses) - 1]]))


def cusps(poses: Floats) -> NDArray[np.int64]:
    """Return the indices of the poses at which the robot begins or ceases to drive in reverse."""
    dx, dy = np.diff(poses[:, :2], axis=0).T
    yaws = poses[:-1, 2]
    moving = np.flatnonzero(np.hypot(dx, dy) > 1e-9)
    backwards = (np.cos(np.arctan2(dy, dx) - yaws) < -0.2)[moving]
    return np.compress(np.diff(backwards, prepend=False), moving)
