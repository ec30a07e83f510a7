"""The error of a robot's localisation, in metres and radians of the map frame."""

import math

import numpy as np

from astar_planner.core.units import MapPose

POSITION_ERROR = 0.025
YAW_ERROR = math.radians(1)
"""The bounds."""
MOST_SEED = 2**31 - 1
_METRES_BETWEEN_DRAWS = 2.0


class Drift:
    """An error that starts at zero, and wanders between random values as the robot moves."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._last: MapPose = (0.0, 0.0, 0.0)
        self._next = self._draw()
        self._share = 0.0

    def after(self, metres: float) -> MapPose:
        """Return the error once the robot has moved this much farther."""
        self._share += metres / _METRES_BETWEEN_DRAWS
        while self._share >= 1:
            self._share -= 1
            self._last = self._next
            self._next = self._draw()
        blend = (1 - math.cos(math.pi * self._share)) / 2
        x, y, yaw = (a + blend * (b - a) for a, b in zip(self._last, self._next, strict=True))
        return x, y, yaw

    def _draw(self) -> MapPose:
        size = POSITION_ERROR * self._random.uniform(0.6, 1)
        bearing = self._random.uniform(-math.pi, math.pi)
        yaw = self._random.uniform(-YAW_ERROR, YAW_ERROR)
        return size * math.cos(bearing), size * math.sin(bearing), yaw
