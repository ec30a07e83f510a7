"""A robot with inertia and imperfect localisation. Metres and radians, in the map frame."""

import math

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.core.units import Floats, MapPose
from astar_planner.robot.motion import Motion, moved
from astar_planner.simulation.controller import PERIOD, Controller
from astar_planner.simulation.drift import Drift
from astar_planner.simulation.drivetrain import Velocity, responded
from astar_planner.simulation.follower import begins_near

# The pose error drifts as much in a turn of one radian as over this distance.
_METRES_PER_RADIAN = 0.3


class ErringRobot:
    """Is at `pose`, but its controller sees only `believed_pose`. The two start out the same."""

    def __init__(self, config: PlannerConfig, pose: MapPose, seed: int = 0) -> None:
        self.pose = pose
        self.believed_pose = pose
        self.velocity = Velocity()
        self._config = config
        self._drift = Drift(seed)
        self._controller = Controller(config, np.empty((0, 3)))
        self._seconds_owed = 0.0

    @property
    def is_driving(self) -> bool:
        """Whether it is moving, or is about to."""
        is_waiting = self._controller.has_finished or self._controller.is_paused
        return not (is_waiting and self.velocity.is_at_rest)

    def follow(self, path: Floats) -> bool:
        """Take (N, 3) poses, unless they begin somewhere else. An empty path stops the robot."""
        if not begins_near(path, self.believed_pose):
            return False
        if len(path):
            self._controller = Controller(self._config, path)
        else:
            self._controller.abandon()
        return True

    def pause(self) -> None:
        """Brake along the path, and wait for `resume` or for a new path."""
        self._controller.is_paused = True

    def resume(self) -> None:
        """Drive on."""
        self._controller.is_paused = False

    def advance(self, seconds: float) -> None:
        """Drive for a while, in whole periods of the controller."""
        self._seconds_owed += seconds
        while self._seconds_owed > PERIOD - 1e-9:
            self._seconds_owed -= PERIOD
            self._tick()

    def _tick(self) -> None:
        command = self._controller.command(self.believed_pose, self.velocity)
        velocity = self.velocity = responded(self._config, self.velocity, command, PERIOD)
        slide = math.atan2(velocity.left, velocity.forward)
        motion = Motion(velocity.speed * PERIOD, velocity.turn_rate * PERIOD, slide)
        x, y, yaw = self.pose = moved(self.pose, motion, 1.0)
        error = self._drift.after(motion.length + _METRES_PER_RADIAN * abs(motion.turn))
        self.believed_pose = (x + error[0], y + error[1], yaw + error[2])
