"""A simple controller that follows a path exactly, for the simulator. Metres and radians."""

import math

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.grid import Floats, Pose
from astar_planner.robot.motion import moved

SPEED = 0.5
TURN_RATE = 1.5
"""The limits, a second."""
_LARGEST_START_GAP = 0.3
_STEER_PER_METRE = 3.0
_THERE = 1e-6


class Follower:
    """Moves `pose` only by motions that the robot's model allows, within its limits."""

    def __init__(self, config: PlannerConfig, pose: Pose) -> None:
        self.pose, self._config = pose, config
        self._ahead: list[Pose] = []
        self._rest_of_motion: Pose | None = None

    @property
    def is_driving(self) -> bool:
        """Whether any of the path is left."""
        return bool(self._ahead)

    def follow(self, path: Floats) -> bool:
        """Take (N, 3) poses, unless they begin somewhere else. An empty path stops the robot."""
        if len(path) and not math.dist(path[0, :2], self.pose[:2]) <= _LARGEST_START_GAP:
            return False
        # The robot may have driven on since the path was asked for.
        early = path[:10] - self.pose
        turning = self._config.heading_matters * (1 - np.cos(early[:, 2]))
        gaps = np.hypot(early[:, 0], early[:, 1]) + turning
        passed = min(int(gaps.argmin()) + 1, len(path) - 1) if len(path) else 0
        self._ahead = [(x, y, yaw) for x, y, yaw in path[passed:][::-1].tolist()]
        self._rest_of_motion = None
        return True

    def advance(self, seconds: float) -> None:
        """Drive for a while."""
        while self._ahead and seconds > 0:
            motion, arrives = self._next_motion(self._ahead[-1])
            needed = max(abs(motion[0]) / SPEED, abs(motion[1]) / TURN_RATE)
            share = min(1.0, seconds / needed) if needed else 1.0
            self.pose, seconds = moved(self.pose, motion, share), seconds - needed
            left = 1 - share
            rest = motion[0] * left, motion[1] * left, motion[2]
            self._rest_of_motion = rest if left and arrives else None
            if arrives and not left:
                self._ahead.pop()

    def _next_motion(self, target: Pose) -> tuple[Pose, bool]:
        """Return (length, turn, slide), and whether that is all there is to do for `target`."""
        if self._rest_of_motion:
            return self._rest_of_motion, True
        config, (x, y, yaw) = self._config, self.pose
        dx, dy = target[0] - x, target[1] - y
        length, bearing = math.hypot(dx, dy), math.atan2(dy, dx)
        turn = math.remainder(target[2] - yaw, math.tau)
        if config.motion_model == "omni":
            stretch = turn / 2 / math.sin(turn / 2) if turn else 1.0
            return (length * stretch, turn, bearing - yaw - turn / 2), True
        if not config.heading_matters:
            to_face = math.remainder(bearing - yaw, math.tau)
            if length <= _THERE:
                return (0.0, turn * (len(self._ahead) == 1), 0.0), True
            if abs(to_face) > _THERE:
                return (0.0, to_face, 0.0), False
            return (length, 0.0, 0.0), len(self._ahead) > 1
        along, aside = (length * f(bearing - yaw - turn / 2) for f in (math.cos, math.sin))
        if abs(along) > config.path_spacing / 10:
            turn += math.atan(_STEER_PER_METRE * aside) * math.copysign(1, along)
        if config.motion_model == "ackermann":
            tightest = abs(along) / config.minimum_turning_radius * 1.001
            turn = max(-tightest, min(turn, tightest))
        return (along, turn, 0.0), True
