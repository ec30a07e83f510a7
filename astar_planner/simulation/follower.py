"""A robot that follows a path exactly, with no inertia or pose error. Metres and radians."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.core.units import Floats, MapPose
from astar_planner.robot.motion import Motion, moved
from astar_planner.simulation.drivetrain import SPEED, TURN_RATE

_LARGEST_START_GAP = 0.3
_STEER_PER_METRE = 3.0
_THERE = 1e-6


class _Motion(NamedTuple):
    """An arc of `length` and `turn`, along which the robot heads `slide` to the left of its yaw."""

    length: float
    turn: float
    slide: float = 0.0
    reaches_target: bool = True
    """Whether that is all there is to do for the next pose of the path."""


def begins_near(path: Floats, pose: MapPose) -> bool:
    """Whether a robot at a pose can take (N, 3) poses as its path. It can always take none."""
    return not len(path) or math.dist(path[0, :2], pose[:2]) <= _LARGEST_START_GAP


class Follower:
    """Moves `pose` only by motions that the robot's model allows, within its limits."""

    def __init__(self, config: PlannerConfig, pose: MapPose) -> None:
        self.pose = pose
        self._config = config
        self._ahead: list[MapPose] = []  # the next pose is the last
        self._rest_of_motion: _Motion | None = None
        self._is_paused = False

    @property
    def believed_pose(self) -> MapPose:
        """Where it thinks that it is, which is where it is."""
        return self.pose

    @property
    def is_driving(self) -> bool:
        """Whether any of the path is left, and is being driven."""
        return bool(self._ahead) and not self._is_paused

    def follow(self, path: Floats) -> bool:
        """Take (N, 3) poses, unless they begin somewhere else. An empty path stops the robot."""
        if not begins_near(path, self.pose):
            return False
        # The robot may have driven on since the path was asked for.
        early = path[:10] - self.pose
        gaps = np.hypot(early[:, 0], early[:, 1])
        if self._config.heading_matters:
            gaps += 1 - np.cos(early[:, 2])
        nearest = int(gaps.argmin()) if len(path) else 0
        # One step may be a whole turn on the spot, which the robot must finish.
        ends_a_spin = nearest > 0 and math.dist(*path[nearest - 1 : nearest + 1, :2]) <= _THERE
        passed = nearest if ends_a_spin else min(nearest + 1, len(path) - 1)
        self._ahead = [(x, y, yaw) for x, y, yaw in path[passed:][::-1].tolist()]
        self._rest_of_motion = None
        self._is_paused = False
        return True

    def pause(self) -> None:
        """Stop, and wait for `resume` or for a new path."""
        self._is_paused = True

    def resume(self) -> None:
        """Drive on."""
        self._is_paused = False

    def advance(self, seconds: float) -> None:
        """Drive for a while."""
        while self.is_driving and seconds > 0:
            motion = self._rest_of_motion or self._motion_to(self._ahead[-1])
            needed = max(abs(motion.length) / SPEED, abs(motion.turn) / TURN_RATE)
            share = min(1.0, seconds / needed) if needed else 1.0
            self.pose = moved(self.pose, Motion(motion.length, motion.turn, motion.slide), share)
            seconds -= needed
            self._rest_of_motion = None
            if not motion.reaches_target:
                continue
            if left := 1 - share:
                rest = _Motion(motion.length * left, motion.turn * left, motion.slide)
                self._rest_of_motion = rest
            else:
                self._ahead.pop()

    def _motion_to(self, target: MapPose) -> _Motion:
        x, y, yaw = self.pose
        length = math.hypot(target[0] - x, target[1] - y)
        bearing = math.atan2(target[1] - y, target[0] - x) - yaw
        turn = math.remainder(target[2] - yaw, math.tau)
        if self._config.motion_model == "omni":
            stretch = turn / 2 / math.sin(turn / 2) if turn else 1.0
            return _Motion(length * stretch, turn, slide=bearing - turn / 2)
        if self._config.heading_matters:
            return self._steer(length, bearing, turn)
        return self._face_then_drive(length, bearing, turn)

    def _face_then_drive(self, length: float, bearing: float, turn: float) -> _Motion:
        """For a round robot, whose yaw matters only at the end."""
        is_last = len(self._ahead) == 1
        if length <= _THERE:
            return _Motion(0.0, turn if is_last else 0.0)
        to_face = math.remainder(bearing, math.tau)
        if abs(to_face) > _THERE:
            return _Motion(0.0, to_face, reaches_target=False)
        return _Motion(length, 0.0, reaches_target=not is_last)

    def _steer(self, length: float, bearing: float, turn: float) -> _Motion:
        config = self._config
        along = length * math.cos(bearing - turn / 2)
        aside = length * math.sin(bearing - turn / 2)
        if abs(along) > config.path_spacing / 10:
            turn += math.atan(_STEER_PER_METRE * aside) * math.copysign(1, along)
        if config.motion_model == "ackermann":
            tightest = abs(along) / config.minimum_turning_radius * 1.001
            turn = max(-tightest, min(turn, tightest))
        return _Motion(along, turn)
