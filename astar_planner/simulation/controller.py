"""A path-tracking controller: curvature feedforward, with feedback on the offset and the yaw.

Unlike pure pursuit it does not cut corners, so a collision is the path's doing or the pose error's.
It knows nothing of obstacles. Metres, radians and seconds.
"""

import math
from collections import deque

from astar_planner.config import PlannerConfig
from astar_planner.core.units import Floats, MapPose
from astar_planner.robot.outlines import body_in_metres
from astar_planner.simulation import drivetrain
from astar_planner.simulation.drivetrain import Velocity, clamped
from astar_planner.simulation.legs import Run, Spin, legs_of
from astar_planner.simulation.reference import EFFORT, Reference, Target

PERIOD = 0.05
"""The time between two commands."""
_THERE_METRES = 0.001
_THERE_RADIANS = 0.002
_LEAST_SETTLING = 0.2
_SETTLING_PER_REACH = 0.3


class Controller:
    """Drives one path, leg by leg, from the pose that the robot believes it has.

    Attributes:
        is_paused: Set it to have the robot brake along the path, and wait.
    """

    def __init__(self, config: PlannerConfig, path: Floats) -> None:
        self.is_paused = False
        self._is_abandoned = False
        self._config = config
        self._legs = deque(legs_of(path, config))
        self._reference: Reference | None = None
        self._progress = 0.0
        self._turn_left: float | None = None
        # The distance over which an offset decays. A sharp correction would swing a long nose.
        reach = body_in_metres(config).circumscribed_radius
        if config.motion_model == "ackermann":
            reach = max(reach, config.minimum_turning_radius)
        self._settling = max(_LEAST_SETTLING, _SETTLING_PER_REACH * reach)

    @property
    def has_finished(self) -> bool:
        """Whether no leg is left."""
        return not self._legs

    def abandon(self) -> None:
        """Have the robot brake along the path, and drive no more of it."""
        self._is_abandoned = True

    @property
    def _must_stop(self) -> bool:
        return self.is_paused or self._is_abandoned

    def command(self, pose: MapPose, velocity: Velocity) -> Velocity:
        """Return what to do for the next period."""
        if self._is_abandoned and velocity.is_at_rest:
            self._legs.clear()
        while self._legs:
            leg = self._legs[0]
            if isinstance(leg, Spin):
                command = self._spin(leg, pose[2], velocity)
            else:
                command = self._run(leg, pose, velocity)
            if command is not None:
                return command
            if not velocity.is_at_rest:
                break
            self._legs.popleft()
            self._reference = None
            self._turn_left = None
        return Velocity(steering=velocity.steering)

    def _spin(self, spin: Spin, yaw: float, velocity: Velocity) -> Velocity | None:
        # Counting from what was left keeps a turn of over half a circle going the path's way.
        expected = spin.turn if self._turn_left is None else self._turn_left
        left = expected + math.remainder(spin.yaw - yaw - expected, math.tau)
        self._turn_left = left
        if abs(left) < _THERE_RADIANS:
            return None
        if self._must_stop or velocity.speed:
            return Velocity()
        rate = _stoppable(abs(left), EFFORT * drivetrain.TURN_ACCELERATION)
        return Velocity(turn_rate=math.copysign(rate, left))

    def _run(self, run: Run, pose: MapPose, velocity: Velocity) -> Velocity | None:
        if self._reference is None:
            self._reference = Reference(run, self._config)
            self._progress = 0.0
        reference = self._reference
        on_the_run = max(0.0, min(self._progress, reference.length))
        self._progress = on_the_run + _offset(pose, reference.at(on_the_run))[0]
        left = reference.length - self._progress
        if left < _THERE_METRES:
            return None
        target = reference.at(self._progress)
        acceleration = EFFORT * drivetrain.ACCELERATION
        speed = min(
            reference.at(self._progress + velocity.speed * PERIOD).speed,
            _stoppable(left, acceleration),
            velocity.speed + acceleration * PERIOD,
        )
        if self._must_stop:
            speed = min(speed, max(velocity.speed - acceleration * PERIOD, 0.0))
        midway = reference.at(self._progress + speed * PERIOD / 2)
        approach = -math.atan(_offset(pose, target)[1] / (2 * self._settling))
        yaw_error = math.remainder(target.yaw - pose[2], math.tau)
        if self._config.motion_model == "omni":
            turn_rate = speed * (midway.curvature + 2 * yaw_error / self._settling)
            bearing = midway.direction + 2 * approach - pose[2] - turn_rate * PERIOD / 2
            return Velocity(speed * math.cos(bearing), speed * math.sin(bearing), turn_rate)
        curvature = midway.curvature + 2 * (yaw_error + approach) / self._settling
        if self._config.motion_model == "ackermann":
            return self._steer(reference.gear * speed, reference.gear * curvature, velocity)
        if curvature:
            speed = min(speed, drivetrain.TURN_RATE / abs(curvature))
        return Velocity(reference.gear * speed, turn_rate=speed * curvature)

    def _steer(self, forward: float, steering: float, velocity: Velocity) -> Velocity:
        """Set a car's wheels before it moves off."""
        steering = clamped(steering, drivetrain.steering_lock(self._config))
        within_reach = drivetrain.steering_rate(self._config) * PERIOD
        must_wait = velocity.is_at_rest and abs(steering - velocity.steering) > within_reach
        return Velocity(0.0 if must_wait else forward, steering=steering)


def _offset(pose: MapPose, target: Target) -> tuple[float, float]:
    """Return how far the robot is ahead of a target and to its left, in the direction of travel."""
    dx = pose[0] - target.x
    dy = pose[1] - target.y
    cos = math.cos(target.direction)
    sin = math.sin(target.direction)
    return cos * dx + sin * dy, cos * dy - sin * dx


def _stoppable(distance: float, braking: float) -> float:
    """Return the greatest speed, held for a period, from which to stop within a distance."""
    half_step = braking * PERIOD / 2
    return min(math.sqrt(half_step**2 + 2 * braking * distance) - half_step, distance / PERIOD)
