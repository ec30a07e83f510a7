"""A path cut into legs, between which a robot must stop. Metres and radians, in the map frame."""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.core.units import Floats

_NO_MOTION = 1e-6
_SPIN_RADIUS = 0.01
"""A step along an arc tighter than this is a turn on the spot."""
_CORNER = 0.35
"""A greater change of direction at one pose is a corner or a cusp."""
_SHORTEST_LINK = 0.005
"""A round robot does not turn to face a leg shorter than this."""


class Spin(NamedTuple):
    """A turn on the spot, by about `turn`, to `yaw`. If `turn` is 0, it goes the short way."""

    yaw: float
    turn: float = 0.0


class Run(NamedTuple):
    """(N, 3) poses, with unwrapped yaws, that can be driven without a stop."""

    poses: Floats


def legs_of(path: Floats, config: PlannerConfig) -> list[Spin | Run]:
    """Cut (N, 3) poses at each cusp, corner and turn on the spot."""
    if not len(path):
        return []
    poses = np.column_stack([path[:, :2], np.unwrap(path[:, 2])])
    legs: list[Spin | Run] = []
    for spin_side, group in groupby(_steps(poses, config), key=lambda step: step[1]):
        steps = np.array([index for index, _ in group])
        if spin_side:
            yaw = poses[steps[-1] + 1, 2]
            legs.append(Spin(float(yaw), float(yaw - poses[steps[0], 2])))
        else:
            legs += _runs(poses[np.append(steps[0], steps + 1)], config)
    if config.motion_model != "ackermann":
        legs.append(Spin(float(poses[-1, 2])))
    return legs


def step_directions(poses: Floats) -> Floats:
    """Return the unwrapped direction of travel from each pose to the next."""
    dx, dy = np.diff(poses[:, :2], axis=0).T
    directions: Floats = np.unwrap(np.arctan2(dy, dx))
    return directions


def _steps(poses: Floats, config: PlannerConfig) -> list[tuple[int, float]]:
    """Return each step that does something, and the side to which it spins, or 0."""
    spins_as_told = config.heading_matters and config.motion_model != "ackermann"
    steps = []
    for index, (dx, dy, turn) in enumerate(np.diff(poses, axis=0).tolist()):
        length = math.hypot(dx, dy)
        if spins_as_told and abs(turn) > max(length / _SPIN_RADIUS, _NO_MOTION):
            steps.append((index, math.copysign(1, turn)))
        elif length > _NO_MOTION:
            steps.append((index, 0.0))
    return steps


def _runs(poses: Floats, config: PlannerConfig) -> list[Spin | Run]:
    directions = step_directions(poses)
    corners = (np.flatnonzero(abs(np.diff(directions)) > _CORNER) + 1).tolist()
    legs: list[Spin | Run] = []
    for first, last in zip([0, *corners], [*corners, len(directions)], strict=True):
        run = Run(poses[first : last + 1])
        if config.heading_matters:
            legs.append(run)
        elif last - first > 1 or math.dist(*run.poses[:, :2]) > _SHORTEST_LINK:
            legs += [Spin(float(directions[first])), run]
    return legs
