"""One path, driven by the erring robot, without ROS. Metres and radians, in the map frame."""

from typing import NamedTuple

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.core.geometry import pose_of
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Floats
from astar_planner.robot.outlines import body_in_metres
from astar_planner.simulation.controller import PERIOD
from astar_planner.simulation.erring_robot import ErringRobot
from astar_planner.simulation.truth import Truth

_FARTHEST_GAP = 1.0
_PATIENCE_SECONDS = 60.0
"""For each pose and for each metre of a path."""


class Trial(NamedTuple):
    """What happened on a drive."""

    hits: int
    """How often the unpadded body ran into an occupied cell or the map's edge."""
    least_gap: float
    """Between the two, up to 1 m."""
    poses: Floats
    """(N, 3): where the robot was, every 0.05 s."""
    believed_poses: Floats
    """Where it thought that it was."""


def drive_path(grid: GridMap, config: PlannerConfig, path: Floats, seed: int = 0) -> Trial:
    """Drive (N, 3) poses from the first, with the pose error that `seed` draws.

    Raises:
        ValueError: `path` is not such poses.
        RuntimeError: The robot never came to the end.
    """
    path = np.asarray(path, float)
    if path.shape[1:] != (3,) or not len(path) or not np.isfinite(path).all():
        raise ValueError(f"path must be finite (N, 3) poses; this has the shape {path.shape}")
    robot = ErringRobot(config, pose_of(path[0]), seed)
    robot.follow(path)
    poses = [robot.pose]
    believed_poses = [robot.believed_pose]
    most_seconds = _PATIENCE_SECONDS * (len(path) + abs(np.diff(path[:, :2], axis=0)).sum())
    while robot.is_driving:
        if len(poses) * PERIOD > most_seconds:
            raise RuntimeError(f"the robot is still driving after {most_seconds:.0f} s")
        robot.advance(PERIOD)
        poses.append(robot.pose)
        believed_poses.append(robot.believed_pose)
    trail = np.array(poses)
    return Trial(*_hits_and_least_gap(grid, config, trail), trail, np.array(believed_poses))


def _hits_and_least_gap(grid: GridMap, config: PlannerConfig, poses: Floats) -> tuple[int, float]:
    """By conservative advancement: a pose is skipped if it cannot be the nearest so far."""
    truth = Truth(grid, [], config)
    lever = body_in_metres(config).circumscribed_radius if config.footprint else 0.0
    dx, dy, turn = np.diff(poses, axis=0, prepend=poses[:1]).T
    travel = np.cumsum(np.hypot(dx, dy) + lever * abs(turn))
    hits = 0
    least = gap = _FARTHEST_GAP
    index = 0
    while index < len(poses):
        was_clear = gap > 0
        gap = truth.gap(pose_of(poses[index]), _FARTHEST_GAP)
        if was_clear and gap == 0:
            hits += 1
        least = min(least, gap)
        index = max(index + 1, int(np.searchsorted(travel, travel[index] + gap - least)))
    return hits, least
