"""What a controller aims for along one run of a path. Metres, radians and seconds."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from astar_planner.config import PlannerConfig
from astar_planner.core.geometry import distances_along
from astar_planner.core.units import Floats
from astar_planner.simulation import drivetrain
from astar_planner.simulation.legs import Run, step_directions

EFFORT = 0.6
"""The share of each acceleration and rate that is planned on. The rest is for corrections."""
CREEP = 0.02
"""The least speed that a curve calls for."""
_SPACING = 0.01
_MOST_SAMPLES = 100_000
_ROUNDING = 0.025
"""A change of direction at a pose is spread this far to each side."""
_BLEND = 0.04
"""A change of curvature is spread over this distance."""


class Target(NamedTuple):
    """A point of the run, in the map frame."""

    x: float
    y: float
    yaw: float
    direction: float
    """Of travel."""
    curvature: float
    """The change of yaw for each metre travelled."""
    speed: float
    """The most at which the curves ahead can still be taken."""


class Reference:
    """A run, sampled evenly, with a speed profile.

    Attributes:
        gear: 1 if it is driven forwards, and -1 in reverse.
    """

    def __init__(self, run: Run, config: PlannerConfig) -> None:
        along = distances_along(run.poses)
        self.length = float(along[-1])
        steps = min(math.ceil(self.length / _SPACING), _MOST_SAMPLES)
        self._spacing = self.length / steps
        samples = np.linspace(0, self.length, steps + 1)
        x, y, yaw = (np.interp(samples, along, column) for column in run.poses.T)
        direction = _directions(run.poses, along, samples)
        if not config.heading_matters:
            yaw = direction
        self.gear = -1 if np.cos(direction - yaw).mean() < 0 else 1
        if config.motion_model != "omni":
            direction = yaw + math.pi if self.gear < 0 else yaw
        curvature = _slope(yaw, samples)
        speed = self._speeds(curvature, _slope(direction, samples), samples, config)
        self._rows = np.column_stack([x, y, yaw, direction, curvature, speed]).tolist()

    def at(self, distance: float) -> Target:
        """Return the target this far along, or the nearer end."""
        place = max(0.0, min(distance, self.length)) / self._spacing
        index = min(int(place), len(self._rows) - 2)
        share = place - index
        pairs = zip(self._rows[index], self._rows[index + 1], strict=True)
        return Target(*[a + share * (b - a) for a, b in pairs])

    def _speeds(
        self, curvature: Floats, bend: Floats, samples: Floats, config: PlannerConfig
    ) -> Floats:
        tiny = 1e-9
        change = abs(np.gradient(curvature, self._spacing)) + tiny
        if config.motion_model == "ackermann":
            to_steer = drivetrain.steering_rate(config) / change
        else:
            to_steer = np.sqrt(EFFORT * drivetrain.TURN_ACCELERATION / change)
        to_turn = EFFORT * drivetrain.TURN_RATE / (abs(curvature) + tiny)
        to_grip = np.sqrt(EFFORT * drivetrain.ACCELERATION / (abs(bend) + tiny))
        limits = np.clip(np.min([to_steer, to_turn, to_grip], axis=0), CREEP, drivetrain.SPEED)
        limits = 1 / maximum_filter1d(1 / limits, 3)
        # Braking in time for every later limit: v^2 <= limit^2 + 2 a (its distance - this one).
        braking = 2 * EFFORT * drivetrain.ACCELERATION * samples
        squares = np.minimum.accumulate((limits**2 + braking)[::-1])[::-1] - braking
        speeds: Floats = np.sqrt(squares)
        return speeds


def _directions(poses: Floats, along: Floats, samples: Floats) -> Floats:
    inset = np.minimum(np.diff(along) / 2, _ROUNDING)
    knots = np.column_stack([along[:-1] + inset, along[1:] - inset]).ravel()
    directions: Floats = np.interp(samples, knots, step_directions(poses).repeat(2))
    return directions


def _slope(angles: Floats, samples: Floats) -> Floats:
    behind = np.maximum(samples - _BLEND / 2, 0)
    ahead = np.minimum(samples + _BLEND / 2, samples[-1])
    turns = np.interp(ahead, samples, angles) - np.interp(behind, samples, angles)
    slopes: Floats = turns / (ahead - behind)
    return slopes
